"""Real workers, commands, Redis and files."""

import subprocess
import sys
from collections import Counter
from contextlib import nullcontext, suppress

import pytest
from redis import Redis

from tests.support.processes import redis_server, running, wait_for
from tests.support.provider import Reply
from tests.support.semantic import embedded_texts
from tests.support.stacks import once_for_both
from worker.locks import LockBusy, redis_lock

TWENTY_TRIGGERS = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from django.db import connection
from assistant.broker import BULK, send
from assistant.search.freshness import owe_update
from worker.semantic_index import update

def trigger(number):
    together.wait(60)
    if number % 2:
        send("rebuild_semantic_index", queue=BULK)
    else:
        owe_update()
        update()

def five():
    list(ThreadPoolExecutor(5).map(trigger, range(5)))

connection.close()
if connection.vendor == "postgresql":
    connection.close_pool()  # or the forks would share its sockets
context = multiprocessing.get_context("fork")
together = context.Barrier(20)
processes = [context.Process(target=five) for _ in range(4)]
[process.start() for process in processes]
[process.join() for process in processes]
assert not any(process.exitcode for process in processes)
"""


@pytest.fixture
def instance(new_demo, provider):
    return new_demo(**provider.settings(), AI_ASSISTANT_SEMANTIC_ENABLED="true")


def indexed(instance):
    return instance.sql("SELECT count(*) FROM semantic_embedding")[0][0]


@pytest.mark.parametrize(
    "broker",
    [lambda: nullcontext(""), pytest.param(redis_server, marks=once_for_both)],
    ids=["embedded", "redis"],
)
def test_twenty_triggers_from_several_processes_embed_each_text_once(instance, provider, broker):
    provider.released.clear()
    with broker() as redis_url:
        instance.env["REDIS_URL"] = redis_url
        with instance.start("worker"):
            provider.wait_for(1)  # its start-up rebuild
            instance.run("shell", "-c", TWENTY_TRIGGERS)
            wait_for(lambda: instance.sql("SELECT requested FROM semantic_upkeep")[0] == (21,))
            provider.released.set()
            wait_for(lambda: instance.sql("SELECT completed FROM semantic_upkeep")[0] == (21,))
    assert indexed(instance) == 407
    assert set(Counter(embedded_texts(provider)).values()) == {1}


def test_a_killed_rebuild_frees_the_file_lock_and_is_resumed_where_it_stopped(instance, provider):
    instance.env["REDIS_URL"] = ""
    provider.queue(*[Reply()] * 16, Reply(delay=600))
    with instance.start("rebuild_semantic_index") as process:
        provider.wait_for(17)
        process.kill()
    assert 0 < (kept := indexed(instance)) < 407
    assert instance.run("rebuild_semantic_index").stdout.startswith(f"{407 - kept} embedded; 407 of")


def test_a_killed_holder_frees_the_redis_lock():
    hold = (
        "import sys, redis; from worker.locks import redis_lock\n"
        "with redis_lock(redis.Redis.from_url(sys.argv[1]), 'job', expiry=2): print(flush=True); input()"
    )

    def take():
        with suppress(LockBusy), redis_lock(Redis.from_url(url), "job"):
            return True

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with redis_server() as url, running([sys.executable, "-c", hold, url], **pipes) as holder:
        holder.stdout.readline()
        assert not take()
        holder.kill()
        wait_for(take)

"""`askgrc serve`, on the file queue or, with the production stack, on Redis."""

import os
import re
import shutil
import signal
import subprocess
from base64 import b64decode
from contextlib import ExitStack

import pytest
from redis import Redis

from tests import ON_POSTGRES
from tests.support.instance import palette_answer
from tests.support.processes import is_listening, redis_server, wait_for

QUESTION = "risks owned by Zanzibar"
LONG_AGO = "'2020-01-01 00:00:00'"


@pytest.fixture(scope="module")
def instance(new_demo):
    with ExitStack() as stack:
        redis_url = stack.enter_context(redis_server()) if ON_POSTGRES else ""
        # Far from UTC, where a crontab that follows the wrong zone would fire without end.
        instance = new_demo(REDIS_URL=redis_url, ASKGRC_LOG_LEVEL="INFO", ASKGRC_TIME_ZONE="Pacific/Auckland")
        instance.process = stack.enter_context(instance.start("serve"))
        instance.browser = instance.session("ciso")
        yield instance


def processes():
    """The parent of each, zombies aside."""
    if not shutil.which("ps"):
        pytest.skip("ps is not on the PATH")
    lines = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True).splitlines()
    return {int(pid): int(parent) for pid, parent, state in map(str.split, lines) if "Z" not in state}


def parts(instance):
    return {pid for pid, parent in processes().items() if parent == instance.process.pid}


def test_no_question_reaches_the_broker_the_results_or_the_logs(instance):
    with ExitStack() as stack:
        url = instance.env["REDIS_URL"]
        monitor = url and stack.enter_context(Redis.from_url(url).monitor())
        assert "Zanzibar" in palette_answer(instance.browser, QUESTION)
        [(job,)] = instance.sql("SELECT id FROM jobs_job")
        results = wait_for(lambda: instance.sql("SELECT * FROM django_celery_results_taskresult"))
        wait_for(lambda: str(job)[:8] in instance.log.read_text())

        seen = [str(results), instance.log.read_text()]
        while monitor and not re.match('LPUSH questions.*"task": "ask"', seen[-1]):
            seen.append(monitor.next_command()["command"])
        if monitor:
            seen.append(b64decode(re.search(r'"body": "([^"]+)"', seen[-1])[1]).decode())
            assert str(job)[:8] in seen[-1]
    assert "zanzibar" not in "".join(seen).lower()


def test_beat_purges_old_jobs_and_fires_nothing_early(instance):
    palette_answer(instance.browser, QUESTION)
    wait_for(lambda: instance.sql("SELECT 1 FROM jobs_heartbeat WHERE role = 'beat'"))
    instance.sql(f"UPDATE jobs_job SET created = {LONG_AGO}")
    instance.sql(f"UPDATE django_celery_beat_periodictask SET last_run_at = {LONG_AGO} WHERE name = 'purge'")
    instance.sql("UPDATE django_celery_beat_periodictasks SET last_update = '2100-01-01 00:00:00'")

    wait_for(lambda: not instance.sql("SELECT 1 FROM jobs_job"))
    nightly = "SELECT total_run_count FROM django_celery_beat_periodictask WHERE crontab_id IS NOT NULL"
    assert max(instance.sql(nightly)) <= (1,)


def test_dead_parts_start_again_and_none_outlives_serve(instance):
    killed = parts(instance)
    assert len(killed) == 3
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    if not instance.env["REDIS_URL"]:
        (instance.home / "queue" / "0_torn.questions.msg").touch()
    wait_for(lambda: len(parts(instance) - killed) == 3 and is_listening(instance.port))
    assert "7 risks match" in palette_answer(instance.browser, "critical risks")

    alive = parts(instance)
    instance.process.send_signal(signal.SIGTERM if instance.env["REDIS_URL"] else signal.SIGKILL)
    wait_for(lambda: not alive & processes().keys())

"""Each drill breaks one thing with questions in flight. `Scene.check_promises` follows it."""

import signal
import socket
import time
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from celery import Celery

from ops.drills.scene import MARK, QUEUE_LIMIT, TIMEOUT, Scene
from ops.rig.people import Person
from ops.rig.stack import DAEMONS, SECRETS
from tests.support.processes import wait_for
from tests.support.provider import KEY, Reply, garbage, rate_limited

DRILLS: dict[str, Callable[[Scene], None]] = {}
UNREACHABLE = "assistant_unreachable"


def drill(function: Callable[[Scene], None]) -> Callable[[Scene], None]:
    DRILLS[function.__name__] = function
    return function


@drill
def worker_killed(scene: Scene) -> None:
    calling = scene.ask_until_the_provider_has_them(4)
    with scene.stack.database() as database, database.transaction():
        # With the audit locked, these are claimed and cannot reach the provider.
        database.execute("LOCK TABLE policy_auditentry")
        claimed = scene.ask(4)
        wait_for(lambda: len(scene.stack.rows("SELECT 1 FROM jobs_job WHERE state = 'running'")) >= 8)
        scene.stack["worker"].process.kill()
    scene.provider.released.set()
    meanwhile = scene.ask(4)
    scene.expect(claimed + meanwhile, "answered")
    scene.expect(calling, UNREACHABLE)


@drill
def worker_frozen_then_woken(scene: Scene) -> None:
    """Another worker takes its jobs over. When it wakes, it must not run them too."""
    with scene.stack.database() as database, database.transaction():
        database.execute("LOCK TABLE policy_auditentry")
        claimed = scene.ask(4)
        wait_for(lambda: len(scene.stack.rows("SELECT 1 FROM pg_locks WHERE NOT granted")) >= 4)
        scene.stack["worker"].process.send_signal(signal.SIGSTOP)
    try:
        scene.stack.up("worker.2")
        scene.expect(claimed, "answered")
    finally:
        scene.stack["worker"].process.send_signal(signal.SIGCONT)
        scene.stack["worker.2"].stop()


@drill
def worker_upgraded(scene: Scene) -> None:
    calling = scene.ask_until_the_provider_has_them(6)
    scene.stack["worker"].process.terminate()
    meanwhile = scene.ask(6)
    time.sleep(2)
    scene.provider.released.set()
    scene.expect(calling + meanwhile, "answered")


@drill
def worker_deaf(scene: Scene) -> None:
    """It looks well and consumes nothing, as when Celery outlives its connection."""
    worker = scene.stack["worker"]
    restarts = worker.restarts
    with Celery(broker=scene.stack.env("web")["REDIS_URL"], fixups=[]) as operator:
        assert operator.control.cancel_consumer("questions", reply=True), "no worker heard the order"
    unheard = scene.ask(2)
    wait_for(lambda: worker.restarts > restarts, 70)
    scene.expect(unheard, "answered", UNREACHABLE)


@drill
def web_killed(scene: Scene) -> None:
    calling = scene.ask_until_the_provider_has_them(8)
    scene.stack["web"].process.kill()
    scene.provider.released.set()
    scene.expect(calling, "answered")


def _with_messages_lost(scene: Scene, fault: Callable[[], Any]) -> None:
    """Some questions are with the provider, and some exist only as messages, when the fault comes."""
    calling, worker = scene.ask_until_the_provider_has_them(4), scene.stack["worker"]
    restarts = worker.restarts
    worker.process.send_signal(signal.SIGSTOP)
    try:
        queued = scene.ask(6)
        assert scene.stack.redis().llen("questions")
        fault()
    finally:
        worker.process.send_signal(signal.SIGCONT)
    scene.provider.released.set()
    scene.expect(calling + queued, "answered")
    assert worker.restarts == restarts, "the worker did not survive"


def _expect_a_quick_refusal(scene: Scene) -> None:
    began = time.monotonic()
    refused = scene.ask(3)
    assert time.monotonic() - began < 4, "a request waited for the broker"
    assert all(not each.job and "cannot be reached" in each.page.text for each in refused)
    assert scene.people[0].request("GET", "/api/assistant/search/?q=phishing").status == 200
    assert scene.people[0].request("GET", "/readyz").status == 503
    assert scene.people[0].request("GET", "/healthz").status == 200


@drill
def redis_restarted(scene: Scene) -> None:
    def restart() -> None:
        scene.stack["redis"].stop(signal.SIGKILL)
        scene.stack["worker"].process.send_signal(signal.SIGCONT)
        try:
            _expect_a_quick_refusal(scene)
            time.sleep(3)
        finally:
            scene.stack["redis"].start()

    _with_messages_lost(scene, restart)


@drill
def redis_frozen(scene: Scene) -> None:
    calling = scene.ask_until_the_provider_has_them(6)
    scene.stack["redis"].process.send_signal(signal.SIGSTOP)
    try:
        _expect_a_quick_refusal(scene)
        scene.provider.released.set()
        scene.expect(calling, "answered")
        time.sleep(8)
    finally:
        scene.stack["redis"].process.send_signal(signal.SIGCONT)


@drill
def redis_flushed(scene: Scene) -> None:
    _with_messages_lost(scene, scene.stack.redis().flushall)


@drill
def redis_connections_reset(scene: Scene) -> None:
    def reset() -> None:
        for kind in ("normal", "pubsub"):
            scene.stack.redis().client_kill_filter(_type=kind)

    _with_messages_lost(scene, reset)


@drill
def postgres_restarted(scene: Scene) -> None:
    calling = scene.ask_until_the_provider_has_them(12)
    scene.stack["postgres"].stop()
    scene.provider.released.set()
    time.sleep(3)
    scene.stack["postgres"].start()
    scene.expect(calling, "answered")


@drill
def postgres_crashed_for_longer(scene: Scene) -> None:
    """Down for longer than a request waits for a connection, and than a job's lease."""
    scene.ask_until_the_provider_has_them(6)
    scene.stack["postgres"].stop(signal.SIGQUIT)
    scene.provider.released.set()
    try:
        assert scene.people[0].request("GET", "/healthz").status == 200
        assert scene.people[0].request("GET", "/readyz").status == 503
        time.sleep(12)
    finally:
        scene.stack["postgres"].start()


@drill
def task_delivered_twice(scene: Scene) -> None:
    worker = scene.stack["worker"].process
    with Celery(broker=scene.stack.env("web")["REDIS_URL"], fixups=[]) as sender:

        def repeat() -> None:
            for each in asked * 2:
                sender.send_task("ask", [each.job], queue="questions")

        worker.send_signal(signal.SIGSTOP)
        asked = scene.ask(6)
        repeat()
        worker.send_signal(signal.SIGCONT)
        scene.expect(asked, "answered")
        repeat()
    wait_for(lambda: not scene.stack.redis().llen("questions"))


def _provider_misbehaves(scene: Scene, reply: Reply, *outcomes: str) -> None:
    """Six questions get the reply for their plan, and six for their sentence, which costs them no card."""
    plan, summary = scene.provider.plan, scene.provider.summary
    try:
        scene.provider.plan = reply
        unplanned = scene.ask_until_the_provider_has_them(6)
        scene.provider.plan = lambda request: (
            reply if any(each.text in request.message for each in unplanned) else plan
        )
        scene.provider.summary = reply
        scene.provider.released.set()
        planned = scene.ask(6)
        scene.expect(unplanned, *outcomes)
        scene.expect(planned, "answered")
        assert all(each.has_cards for each in planned)
        assert max(each.seconds for each in unplanned + planned) < TIMEOUT + 5, "a call outlived its limit"
    finally:
        scene.provider.plan, scene.provider.summary = plan, summary


@drill
def provider_hangs(scene: Scene) -> None:
    _provider_misbehaves(scene, Reply("late", delay=600), UNREACHABLE)


@drill
def provider_drips(scene: Scene) -> None:
    _provider_misbehaves(scene, Reply("slow", drip=0.5), UNREACHABLE)


@drill
def provider_answers_429(scene: Scene) -> None:
    scene.calls_allowed = 3
    _provider_misbehaves(scene, rate_limited(retry_after=1), UNREACHABLE)


@drill
def provider_sends_garbage(scene: Scene) -> None:
    _provider_misbehaves(scene, garbage(), "model_error")


@drill
def queue_full(scene: Scene) -> None:
    scene.stack["worker"].process.send_signal(signal.SIGSTOP)
    try:
        waiting, refused = scene.ask(QUEUE_LIMIT), scene.ask(5)
        assert all(not each.job and "too many questions" in each.page.text for each in refused)
    finally:
        scene.stack["worker"].process.send_signal(signal.SIGCONT)
    scene.expect(waiting, "answered")


@drill
def backup_restored(scene: Scene) -> None:
    """The commands of docs/operations.md."""
    stack = scene.stack
    tables = [f"register_{name}" for name in ("record", "link", "columnrow", "valuerow", "person")]
    tables += ["policy_auditentry", "feedback_assistantfeedback"]
    url, dump = stack.env("web")["DATABASE_URL"], str(stack.folder / "askgrc.dump")
    scene.expect(scene.ask(3), "answered")
    wait(scene.flights)
    before = [stack.rows(f"SELECT * FROM {table} ORDER BY id") for table in tables]
    stack.run("-Fc", "--exclude-table-data=jobs_*", "-f", dump, url, program="pg_dump")
    for name in DAEMONS:
        stack[name].stop()
    server = f"--maintenance-db={url.rpartition('/')[0]}/postgres"
    stack.run(server, "askgrc", program="dropdb")
    stack.run(server, "askgrc", program="createdb")
    stack.run("--single-transaction", "-d", url, dump, program="pg_restore")
    stack.run("migrate")
    stack.up(*DAEMONS)
    assert before == [stack.rows(f"SELECT * FROM {table} ORDER BY id") for table in tables]


@drill
def nothing_leaks(scene: Scene) -> None:
    """Last, so that it reads the logs of every fault."""
    stack, visitor = scene.stack, Person(scene.stack.ports["5555"])
    login = "Basic " + b64encode(f"flower:{stack.dotenv['ASKGRC_FLOWER_PASSWORD']}".encode()).decode()

    def flower(path: str) -> str:
        page = visitor.request("GET", path, Authorization=login)
        return page.text if page.status == 200 else ""

    def shows_a_new_question() -> bool:
        [asking] = scene.ask(1)
        time.sleep(1)
        return asking.job in flower("/api/tasks")

    wait_for(shows_a_new_question)
    assert visitor.request("GET", "/").status == 401
    assert visitor.request("POST", "/api/task/async-apply/purge", "{}", Authorization=login).status == 403
    name = f"questions-{stack['worker'].process.pid}@{socket.gethostname()}"
    places = {
        "Flower": flower("/api/tasks")
        + flower("/api/workers?refresh=1")
        + wait_for(lambda: flower(f"/worker/{name}")),
        "task results": str(stack.rows("SELECT * FROM django_celery_results_taskresult")),
        "Redis": str([stack.redis().dump(key) for key in stack.redis().scan_iter()]),
    } | {log.name: log.read_text() for log in stack.folder.glob("*.log")}
    for place, text in places.items():
        for secret in (MARK, "Phishing leads", KEY, *(stack.dotenv[name] for name in SECRETS)):
            assert secret not in text, f"{place} holds a question, a record or a secret"

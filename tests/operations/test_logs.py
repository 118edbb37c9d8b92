import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import AssistantUnreachable
from assistant.jobs.models import Job
from assistant.jobs.questions import submit_question
from assistant.planner.plan import Question
from config import logs
from tests.support.register import person, signed_in
from worker.celery import app
from worker.running import TaskFailed
from worker.tasks.questions import ask as run_task

PRIVATE = "zanzibar"


@pytest.fixture
def lines(caplog):
    """What a production process would have written so far."""
    caplog.handler.setFormatter(logs.Formatter(as_json=True))
    caplog.set_level(logging.INFO, "worker")
    yield lambda: [json.loads(line) for line in caplog.text.splitlines()]
    assert PRIVATE not in caplog.text


def crash(*arguments, **options):
    try:
        int(PRIVATE)
    except ValueError as error:
        raise KeyError(PRIVATE) from error


def test_a_failed_job_logs_its_id_and_frames_and_no_text(builtin, lines, monkeypatch):
    monkeypatch.setattr("assistant.jobs.questions.ask", crash)
    job = submit_question(person("ciso"), Question(text=PRIVATE))
    run_task(str(job.pk))

    failure, ending = lines()
    assert failure["job"] == ending["job"] == str(job.pk)
    assert all(part in failure["traceback"] for part in ("ValueError", "KeyError", "in crash"))
    assert Job.objects.get().result["code"] == "tool_failed"


def test_a_failed_task_hands_celery_no_text(lines):
    with pytest.raises(TaskFailed, match=r"^KeyError$") as failure:
        app.task(name="crash")(crash)()
    assert failure.value.__context__ is None
    assert lines()[0]["task"] == "crash"


def test_a_failed_request_logs_its_route_and_not_its_address(db, lines, monkeypatch):
    monkeypatch.setattr("assistant.web.views.records.readable_list", crash)
    client = signed_in("ciso")
    client.raise_request_exception = False
    assert client.get(f"/register/{PRIVATE}/").status_code == 500
    assert lines()[0]["message"] == "HTTP 500 at /register/<list_name>/"


def test_what_an_operator_needs_is_kept(lines):
    log = logging.getLogger("worker.test")
    log.error("%s", AssistantUnreachable("Check REDIS_URL."))
    log.error("%s", FileNotFoundError(2, "No such file", PRIVATE))
    assert [line["message"].partition(": ")[2] for line in lines()] == [
        "Check REDIS_URL.",
        "No such file or directory",
    ]


@given(st.text().map(lambda text: text + PRIVATE), st.booleans())
def test_no_exception_and_no_unknown_library_is_quoted(text, as_json):
    error = RuntimeError(text)
    error.add_note(text)
    records = [
        {"name": "some_library", "msg": text},
        {"name": "celery.app", "msg": error},
        {"name": "celery.app", "msg": "It raised %r", "args": (error,)},
        {"name": "celery.app", "msg": "It raised %(exc)r", "args": {"exc": error}},
        {"name": "assistant", "msg": "It failed", "exc_info": (RuntimeError, error, None)},
    ]
    for record in records:
        assert PRIVATE not in logs.Formatter(as_json).format(logging.makeLogRecord(record))

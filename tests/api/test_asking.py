"""REST, against a real server and worker."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.processes import wait_for
from tests.support.provider import error, garbage
from tests.support.register import demo_rows

ASK = "/api/v1/assistant/ask/"
ASYNC = {"Prefer": "respond-async"}


def test_a_token_or_a_session_gets_the_answer_with_the_usual_headers(server):
    for client in (server.api(), server.session()):
        response = client.post(ASK, json={"q": "list the risks", "language": "fr"})
        answer = response.json()
        assert (response.status_code, answer["outcome"], answer["language"]) == (200, "answered", "fr")
        assert answer["results"][0]["total"] == len(demo_rows("risks"))
        assert response.headers["Content-Type"] == "application/json"
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_no_credentials_is_401_and_a_session_needs_its_csrf_token(server):
    refused = server.anonymous.post(ASK, json={"q": "risks"})
    assert (refused.status_code, refused.json()["code"]) == (401, "not_authenticated")
    assert refused.headers["WWW-Authenticate"].startswith("Bearer")
    assert server.session().post(ASK, json={"q": "risks"}, headers={"X-CSRFToken": ""}).status_code == 403


def test_declined_and_denied_questions_are_answers(server):
    assert server.ask("risks that smell of lavender").json()["outcome"] == "not_understood"
    denied = server.ask("list the risks", "viewer")
    assert (denied.status_code, denied.json()["outcome"]) == (200, "denied")


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ("{}", 400, "q:"),
        ('{"q": " "}', 400, "q:"),
        ('{"q": 5}', 400, "q:"),
        ('{"q": "a\\u0000"}', 400, "q:"),
        ('{"q": "\\ud800"}', 400, "q:"),
        ('{"q": "%s"}' % ("a" * 2001), 400, "2000"),
        ('{"q": "risks", "language": "de"}', 400, "language:"),
        ('{"q": "risks", "language": "\\ud800"}', 400, "language:"),
        ('{"q": "risks", "previous": "last"}', 400, "previous:"),
        ("[]", 400, "dictionary"),
        ("{", 400, "JSON"),
        ("[" * 100_000, 400, "JSON"),
        ('{"q": "%s"}' % ("a" * 3_000_000), 413, "too large"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_refused_with_its_cause(server, body, status, named):
    response = server.api().post(ASK, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert named in response.json()["detail"]


def test_a_follow_up_builds_on_the_earlier_answer(server):
    first = server.ask("critical risks").json()
    narrowed = server.ask("only the open ones", previous=first["id"]).json()
    assert narrowed["results"][0]["reading"] == ["Priority: critical", "Open"]


def test_someone_else_s_answer_is_404_everywhere(server):
    answer_id = server.ask("list the risks").json()["id"]
    api, session = server.api("admin"), server.session("admin")
    rating = {"answer_id": answer_id, "rating": "up"}
    responses = [
        api.get(f"/api/v1/assistant/answers/{answer_id}/"),
        api.post(ASK, json={"q": "only the open ones", "previous": answer_id}),
        api.post("/api/v1/assistant/feedback/", json=rating),
        session.get(f"/api/assistant/answers/{answer_id}/"),
        session.post(f"/api/assistant/answers/{answer_id}/edit/", data={"step": 0, "argument": "open"}),
        session.post("/api/assistant/feedback/", data=rating),
    ]
    assert [response.status_code for response in responses] == [404] * len(responses)


def test_respond_async_gives_an_address_to_poll(server):
    with server.model() as provider:
        provider.plan = {"steps": [{"tool": "list_suppliers", "arguments": {}}]}  # Some risks are phi.
        provider.released.clear()
        accepted = server.ask("list the suppliers", headers={"Prefer": "wait=0, Respond-Async"})
        url = accepted.json()["url"]
        assert (accepted.status_code, accepted.headers["Location"]) == (202, url)
        provider.wait_for(1)
        assert server.api().get(url).json()["state"] == "running"
        early = server.api().post(
            "/api/v1/assistant/feedback/", json={"answer_id": accepted.json()["id"], "rating": "up"}
        )
        assert (early.status_code, early.json()["code"]) == (409, "not_ready")
        provider.released.set()
        wait_for(lambda: server.api().get(url).status_code == 200)
    assert server.api().get(url).json()["summary_source"] == "model"


def test_each_failure_has_its_code(server):
    def code():
        response = server.ask("list the risks")
        assert response.status_code == 503
        return response.json()["code"]

    with server.settings(AI_ASSISTANT_ENABLED="false"):
        assert code() == "assistant_disabled"
    with server.model() as provider:
        provider.queue(error(401))
        assert code() == "assistant_unreachable"
        provider.queue(error(404, {"error": {"code": "model_not_found", "message": "No such model"}}))
        assert code() == "model_missing"
        provider.queue(garbage())
        assert code() == "model_error"


def test_past_the_rate_limit_is_429(server):
    with server.settings(AI_ASSISTANT_RATE_LIMIT=1):
        assert server.ask("list the risks", "jaubert").status_code == 200
        refused = server.ask("list the risks", "jaubert")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads through /proc")
def test_waiting_requests_hold_no_thread(server):
    sockets = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    listening = (f"0100007F:{int(server.instance.port):04X}", "0A")
    inode = next(each[9] for each in sockets if (each[1], each[3]) == listening)

    def is_web(process):
        try:
            return f"socket:[{inode}]" in map(os.readlink, (process / "fd").iterdir())
        except OSError:
            return False

    web = next(filter(is_web, Path("/proc").glob("[0-9]*")))
    waiters, client = 30, server.api()
    with server.model() as provider, ThreadPoolExecutor(waiters) as threads:
        provider.released.clear()
        replies = [threads.submit(client.post, ASK, json={"q": "list the risks"}) for _ in range(waiters)]
        try:
            provider.wait_for(waiters)
            wait_for(lambda: len(list((web / "task").iterdir())) < waiters / 2, seconds=20)
            assert not any(reply.done() for reply in replies)
        finally:
            provider.released.set()
        assert [reply.result().status_code for reply in replies] == [200] * waiters

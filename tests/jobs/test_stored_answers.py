"""An answer that is read again, after its asker's rights or the register have changed."""

import re
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from assistant.jobs.models import Job, Sight
from assistant.jobs.questions import answer_question, submit_question
from assistant.mcp.tools import OFFERS
from assistant.planner.plan import Question
from assistant.providers import calls
from tests.support.forms import Form, confirm, edit
from tests.support.imports import counts, imported
from tests.support.register import demo_rows, person, signed_in, tool
from worker.tasks.housekeeping import purge

pytestmark = pytest.mark.usefixtures("builtin")

FEEDBACK = "/api/v1/assistant/feedback/"
LABORATORIES, CLINICS = "SCOPE-3", "SCOPE-2"


def answered(text, username="auditor"):
    job = submit_question(person(username), Question(text=text))
    answer_question(job.pk)
    return str(job.pk)


def finished(partial):
    answer_id = re.search(r'data-id="([^"]+)"', partial.text)[1]
    answer_question(answer_id)
    return answer_id


def over_rest(answer_id, username="auditor"):
    return signed_in(username).get(f"/api/v1/assistant/answers/{answer_id}/").json()


def in_palette(answer_id, username="auditor"):
    return signed_in(username).get(f"/api/assistant/answers/{answer_id}/").text


def rate(answer_id, username="auditor"):
    return signed_in(username).post(FEEDBACK, {"answer_id": answer_id, "rating": "up"}, "application/json")


def card(kind, reference):
    return tool(f"list_{kind}", reference=reference)["records"][0]


def give(username, role, *scopes):
    form = {"username": username, "name": person(username).name, "role": role, "is_active": "on"}
    form["scopes"] = [card("scopes", scope)["id"] for scope in scopes]
    assert signed_in("admin").post(f"/administration/people/{person(username).pk}/", form).status_code == 302


def write(kind, reference, **cells):
    content = f"reference,{','.join(cells)}\n{reference},{','.join(cells.values())}\n"
    assert sum(counts(imported(content, name=f"{kind}.csv"))[:2]) == 1


def beyond_the_cards(answer, scope=None):
    """An ordinary risk that the answer counts, and does not show."""
    shown = {each["reference"] for each in answer["results"][0]["records"]}
    return next(
        risk["reference"]
        for risk in demo_rows("risks")
        if risk["reference"] not in shown and risk["sensitivity"] != "phi" and scope in (None, risk["scope"])
    )


def assert_withdrawn(answer_id):
    client, address = signed_in("auditor"), f"/api/assistant/answers/{answer_id}"
    answer = over_rest(answer_id)
    assert (answer["outcome"], answer["code"]) == ("denied", "access_changed")
    assert (answer["results"], answer["plan"]) == ([], [])
    assert not re.search(r"\d", answer["summary"])
    for partial in (in_palette(answer_id), client.post(f"{address}/again/").text):
        assert "no longer shown" in partial
        assert "RISK-" not in partial
    assert client.get(f"{address}/0.csv").status_code == 404
    assert client.post(f"{address}/edit/", {"step": 0, "argument": "priority"}).status_code == 404
    refused = rate(answer_id)
    assert (refused.status_code, refused.json()["code"]) == (409, "access_changed")

    follow_up = {"q": "only the critical ones", "previous": answer_id}
    from_palette = finished(client.post("/api/assistant/ask/", follow_up))
    pending = client.post(
        "/api/v1/assistant/ask/", follow_up, "application/json", headers={"Prefer": "respond-async"}
    )
    for job in (from_palette, pending.json()["id"]):
        assert Job.objects.get(pk=job).request["previous"] == []
    assert over_rest(from_palette)["outcome"] != "answered"


@pytest.mark.parametrize(
    ("scopes", "later"),
    [
        ([], ["viewer"]),
        ([], ["auditor", LABORATORIES]),
        ([LABORATORIES, CLINICS], ["auditor", LABORATORIES]),
    ],
    ids=["made a viewer", "limited to a scope", "a scope taken away"],
)
def test_an_answer_is_withdrawn_everywhere_once_its_asker_loses_rights(scopes, later):
    give("auditor", "auditor", *scopes)
    answer_id = answered("list the risks")
    assert "RISK-" in in_palette(answer_id)

    give("auditor", *later)
    assert_withdrawn(answer_id)


def test_an_answer_is_withdrawn_once_a_record_that_it_only_counts_leaves_the_scope():
    give("auditor", "auditor", LABORATORIES)
    answer_id = answered("list the risks")

    write("risks", beyond_the_cards(over_rest(answer_id), LABORATORIES), scope=CLINICS)
    assert_withdrawn(answer_id)


def test_a_record_that_came_into_view_during_the_planning_is_watched_too(provider, use_provider, monkeypatch):
    use_provider()
    give("auditor", "auditor", LABORATORIES)
    complete = calls.complete

    def while_a_risk_is_added(*arguments):
        if not provider.requests:
            write("risks", "RISK-900", title="Late arrival", scope=LABORATORIES)
        return complete(*arguments)

    monkeypatch.setattr(calls, "complete", while_a_risk_is_added)
    answer_id = answered("list the risks")
    assert over_rest(answer_id)["results"][0]["total"] == tool("list_risks", "auditor")["total"]

    write("risks", "RISK-900", scope=CLINICS)
    assert over_rest(answer_id)["code"] == "access_changed"


def test_an_mcp_client_gets_no_answer_that_counts_a_record_since_marked_phi():
    reader, start = person("auditor").without_phi(), OFFERS["ask_assistant"].start
    asked = start(reader, {"question": "list the risks"})
    asked.work(asked.job.pk)
    asked.job.refresh_from_db()
    follow_up = {"question": "only the critical ones", "previous": str(asked.job.pk)}
    assert start(reader, follow_up).job.request["previous"]

    write("risks", beyond_the_cards(asked.reply(asked.job).content), sensitivity="phi")
    assert "RISK-" not in asked.reply(asked.job).text
    assert start(reader, follow_up).job.request["previous"] == []


def test_changes_that_hide_nothing_only_make_an_answer_stale():
    give("auditor", "auditor", LABORATORIES)
    write("risks", "RISK-899", title="Doomed", scope=LABORATORIES)
    answer_id = answered("list the risks")
    before = over_rest(answer_id)

    write("risks", "RISK-900", title="Ours", scope=LABORATORIES)
    write("risks", "RISK-901", title="Theirs", scope=CLINICS)
    doomed = card("risks", "RISK-899")
    assert signed_in("ciso").post(f"{doomed['url']}delete/").status_code == 302
    purge()

    assert over_rest(answer_id) == before | {"is_stale": True}
    assert rate(answer_id).status_code == 201


def test_an_answer_is_stale_once_its_asker_sees_more():
    give("auditor", "auditor", LABORATORIES)
    answer_id = answered("list the risks")
    before = over_rest(answer_id)

    give("auditor", "auditor")
    assert over_rest(answer_id) == before | {"is_stale": True}


def test_an_answer_says_when_it_was_computed_and_is_run_again_once_its_records_change():
    answer_id = answered("Which action plans are overdue?")
    before = over_rest(answer_id)
    assert timezone.now() - datetime.fromisoformat(before["computed_at"]) < timedelta(minutes=1)
    assert not before["is_stale"]
    assert ("Computed on" in in_palette(answer_id), "Run again" in in_palette(answer_id)) == (True, False)

    closed = before["results"][0]["records"][0]["reference"]
    write("action_plans", closed, status="closed")
    assert over_rest(answer_id)["is_stale"]
    partial = in_palette(answer_id)
    assert "may be out of date" in partial

    again = re.search(r'hx-post="([^"]+)"[^>]*>Run again', partial)[1]
    assert signed_in("ciso").post(again).status_code == 404
    after = over_rest(finished(signed_in("auditor").post(again)))
    assert (after["is_stale"], after["results"][0]["total"]) == (False, before["results"][0]["total"] - 1)
    assert closed not in [each["reference"] for each in after["results"][0]["records"]]


@pytest.mark.parametrize(
    ("question", "change", "is_stale"),
    [
        ("list the risks", ("objectives", "OBJ-1", {"title": "Renamed"}), False),
        ("list the risks", ("risks", "RISK-901", {"title": "Theirs", "scope": CLINICS}), False),
        ("risks of critical suppliers", ("suppliers", "SUP-90", {"title": "New"}), True),
        ("risks of Zelda", ("objectives", "OBJ-1", {"title": "Renamed"}), True),
    ],
    ids=["another list", "a hidden record", "a linked list", "a declined question"],
)
def test_an_answer_is_stale_only_for_a_change_that_could_bear_on_it(question, change, is_stale):
    give("auditor", "auditor", LABORATORIES)
    write("objectives", "OBJ-1", scope=LABORATORIES)
    write("risks", "RISK-901", title="Hidden", scope=CLINICS)
    write("suppliers", "SUP-90", title="Old")
    answer_id = answered(question)

    kind, reference, cells = change
    write(kind, reference, **cells)
    assert (over_rest(answer_id)["is_stale"], over_rest(answer_id)["code"]) == (is_stale, None)


def test_an_answer_is_stale_once_its_list_is_defined_otherwise():
    answer_id = answered("list the risks")

    assert not Form(signed_in("admin"), "/register/risks/settings/").errors(names="perils")
    assert over_rest(answer_id)["is_stale"]


def test_an_answer_is_withdrawn_once_a_record_of_its_list_is_erased():
    write("risks", "RISK-899", title="Typed by mistake")
    address, answer_id = card("risks", "RISK-899")["url"], answered("list the risks")

    for action in ("delete", "erase"):
        assert confirm("admin", f"{address}{action}/").status_code == 302
    assert_withdrawn(answer_id)


def test_feedback_loses_the_answers_that_show_an_erased_record_and_keeps_its_ratings():
    write("suppliers", "SUP-90", title="Typed by mistake")
    write("risks", "RISK-899", title="Linked", supplier="SUP-90")
    for question in ("SUP-90", "supplier of RISK-899", "SUP-3"):
        rate(answered(question))
    address = card("suppliers", "SUP-90")["url"]
    assert sum("by mistake" in str(each) for each in signed_in("ciso").get(FEEDBACK).json()["results"]) == 2

    assert not edit("ciso", "risks", "RISK-899", supplier="")
    for action in ("delete", "erase"):
        assert confirm("admin", f"{address}{action}/").status_code == 302
    kept = signed_in("ciso").get(FEEDBACK)
    assert "by mistake" not in kept.text
    assert sorted(each["outcome"] for each in kept.json()["results"]) == ["answered", "denied", "denied"]
    assert signed_in("ciso").get("/api/assistant/feedback/list/").status_code == 200


def test_feedback_is_kept_from_a_model_once_a_record_that_it_only_counts_is_marked_phi():
    write("objectives", "OBJ-99", title="The last one")
    for question in ("list the objectives", "list the issues"):
        assert "OBJ-99" not in rate(answered(question)).text

    write("objectives", "OBJ-99", sensitivity="phi")
    exported = signed_in("ciso").get(f"{FEEDBACK}export/").json()
    assert ([each["question"] for each in exported["feedback"]], exported["left_out"]) == (
        ["list the issues"],
        1,
    )


def test_yesterdays_answer_is_stale(monkeypatch):
    answer_id = answered("Which action plans are overdue?")
    monkeypatch.setenv("AI_ASSISTANT_ANSWER_TTL", "200000")
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)

    assert over_rest(answer_id)["is_stale"]


def test_feedback_is_hidden_from_a_limited_reviewer_once_a_record_leaves_the_scope():
    give("auditor", "auditor", LABORATORIES)
    rated = rate(answered("list the risks", "contributor"), "contributor").json()
    write("risks", "RISK-900", title="Ours", scope=LABORATORIES)
    answered("list the risks")
    Job.objects.update(created=timezone.now() - timedelta(hours=1))
    purge()
    assert Sight.objects.count() == 1
    assert signed_in("auditor").get(FEEDBACK).json()["count"] == 1

    write("risks", beyond_the_cards(rated, LABORATORIES), scope=CLINICS)
    assert [signed_in(name).get(FEEDBACK).json()["count"] for name in ("auditor", "ciso")] == [0, 1]

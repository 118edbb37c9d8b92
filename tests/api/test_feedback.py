import json

import pytest
from django.core.management import CommandError
from django.utils import timezone

from assistant.feedback.models import AssistantFeedback
from assistant.jobs.models import Job
from assistant.jobs.questions import answer_question, submit_question
from assistant.planner.plan import Question, Step
from assistant.register.models import Person, Record
from tests.support.provider import error
from tests.support.register import person, run_command, signed_in
from tests.support.semantic import write

pytestmark = pytest.mark.usefixtures("builtin")

API, PAGE, ADMIN = (
    "/api/v1/assistant/feedback/",
    "/api/assistant/feedback/",
    "/admin/feedback/assistantfeedback/",
)


def answered(text, username="ciso", **context):
    job = submit_question(person(username), Question(text=text, **context))
    answer_question(job.pk)
    return str(job.pk)


def post(username, **body):
    return signed_in(username).post(API, body, "application/json")


def rated(text, username="ciso", rating="down", comment="", **context):
    return post(
        username, answer_id=answered(text, username, **context), rating=rating, comment=comment
    ).json()


def limit(username, *references):
    person(username).scopes.set(Record.objects.filter(list="scopes", reference__in=references))


def questions(username="auditor", **filters):
    """As the page, its export and REST all give them."""
    client, filters = signed_in(username), {"status": "open"} | filters
    on_page = [item.question for _, item in client.get(f"{PAGE}list/", filters).context["items"]]
    for url, key in [(API, "results"), (f"{API}export/", "feedback"), (f"{PAGE}list/export/", "feedback")]:
        assert [item["question"] for item in client.get(url, filters).json()[key]] == on_page
    return on_page


def test_the_row_is_rebuilt_from_the_stored_answer_and_outlives_it(monkeypatch):
    answer_id = answered("Quels fournisseurs sont suspendus ?")
    answer = signed_in("ciso").get(f"/api/v1/assistant/answers/{answer_id}/").json()
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "ollama")
    created = post(
        "ciso", answer_id=answer_id, rating="up", comment="Merci", summary="Invented", provider="x"
    )
    Job.objects.all().delete()
    kept = signed_in("auditor").get(f"{API}{created.json()['id']}/").json()
    assert created.status_code == 201
    assert kept.items() >= (answer | {"id": kept["id"], "provider": "builtin", "comment": "Merci"}).items()
    assert (kept["question"], kept["language"]) == ("Quels fournisseurs sont suspendus ?", "fr")


def test_an_answer_is_rated_once_across_surfaces():
    rating, client = {"answer_id": answered("suppliers"), "rating": "up"}, signed_in("ciso")
    assert "Thank you" in client.post(PAGE, rating).text
    assert "already rated" in client.post(PAGE, rating).text
    assert post("ciso", **rating).json()["code"] == "already_rated"
    assert "Thank you" in client.get(f"/api/assistant/answers/{rating['answer_id']}/").text
    assert AssistantFeedback.objects.count() == 1


def test_a_comment_that_is_too_long_is_refused_and_not_lost():
    rating = {"answer_id": answered("suppliers"), "rating": "up", "comment": "x" * 5001}
    assert post("ciso", **rating).status_code == 400
    again = signed_in("ciso").post(PAGE, rating).text
    assert "5000 characters" in again
    assert rating["comment"] in again
    assert "Thank you" in signed_in("ciso").post(PAGE, rating | {"comment": "x\r\n" * 2500}).text


def test_anyone_rates_but_only_reviewers_read():
    item, client = rated("frameworks", "viewer"), signed_in("viewer")
    reads = [API, f"{API}export/", f"{API}{item['id']}/", f"{PAGE}list/", f"{PAGE}list/export/"]
    writes = [f"{base}{item['id']}/{verb}/" for base in (API, PAGE) for verb in ("resolve", "unresolve")]
    responses = [
        *map(client.get, reads),
        *map(client.post, writes),
        signed_in("ciso").get(ADMIN, follow=True),
    ]
    assert {response.status_code for response in responses} == {403}
    assert questions() == ["frameworks"]


def test_a_malformed_id_or_another_method_gets_a_json_error():
    client = signed_in("ciso")
    assert client.post(f"{API}7/resolve/").json()["code"] == "not_found"
    assert client.options(API).json()["code"] == client.delete(API).json()["code"] == "method_not_allowed"


def test_filters():
    old = rated("suppliers", rating="up", comment="Très bien")
    rated("frameworks")
    AssistantFeedback.objects.filter(pk=old["id"]).update(created_at=timezone.now().replace(2020, 1, 1))
    assert questions() == ["frameworks", "suppliers"]
    assert questions(search="TRES supplier") == questions(rating="up") == ["suppliers"]
    assert questions(days=7) == questions(rating="down") == ["frameworks"]
    assert "days" in signed_in("ciso").get(API, {"days": "soon"}).json()["errors"]


@pytest.mark.parametrize("base", [API, PAGE])
def test_corrected_feedback_leaves_the_export_until_it_is_reopened(base):
    item, client = rated("suppliers"), signed_in("auditor")
    client.post(f"{base}{item['id']}/resolve/")
    assert (questions(), questions(status="corrected")) == ([], ["suppliers"])
    assert client.get(f"{API}export/").json()["count"] == 0
    assert client.get(f"{API}export/?include_resolved=true").json()["feedback"][0]["resolved_by"] == "auditor"
    client.post(f"{base}{item['id']}/unresolve/")
    assert questions() == ["suppliers"]


def test_a_limited_reviewer_sees_only_answers_asked_within_their_scopes():
    wide = rated("how many suppliers?")
    rated("suppliers", "contributor")
    rated("support assets", "slefevre")
    rated("objectives", "jaubert")
    for username in ("jaubert", "auditor", "admin"):
        limit(username, "SCOPE-3")

    assert questions("auditor") == ["suppliers"]
    assert len(questions("ciso")) == 4
    client = signed_in("admin")
    assert client.get(f"{API}{wide['id']}/").status_code == 404
    assert {client.post(f"{base}{wide['id']}/resolve/").status_code for base in (API, PAGE)} == {404}
    assert [row.question for row in client.get(ADMIN).context["cl"].result_list] == ["suppliers"]


def test_exports_leave_out_phi_even_if_it_was_marked_later():
    items = [rated(text) for text in ("RISK-15", "RISK-3", "treatment plans of RISK-3", "frameworks")]
    write("risks", "RISK-3", sensitivity="phi")
    client, selection = signed_in("admin"), [item["id"] for item in items]
    for response in (
        client.get(f"{API}export/"),
        client.get(f"{PAGE}list/export/"),
        client.post(ADMIN, {"action": "export_as_json", "_selected_action": selection}),
    ):
        assert (response.json()["count"], response.json()["left_out"]) == (1, 3)
        assert "RISK" not in response.text
    assert client.get(API).json()["count"] == 4


def test_exports_leave_out_a_declined_question_that_names_a_phi_record():
    assert [rated(f"zorb of {each}")["outcome"] for each in ("RISK-15", "RISK-3")] == ["not_understood"] * 2
    exported = signed_in("admin").get(f"{API}export/").json()
    assert ([item["question"] for item in exported["feedback"]], exported["left_out"]) == (
        ["zorb of RISK-3"],
        1,
    )


def test_the_admin_shows_feedback_and_marks_it_corrected():
    item, client = rated("suppliers"), signed_in("admin")
    assert "suppliers" in client.get(f"{ADMIN}{item['id']}/change/").text
    client.post(ADMIN, {"action": "mark_corrected", "_selected_action": [item["id"]]})
    assert questions(status="corrected") == ["suppliers"]


def test_replay_tells_a_new_reading_from_a_changed_register(tmp_path):
    rated("suppliers", "contributor")
    rated("only the critical ones", previous=[Step(tool="list_suppliers")])
    rated("how many objectives?")
    rated("frameworks", "viewer")
    rated("issues")
    export = signed_in("ciso").get(f"{API}export/").json()
    export["feedback"][0] |= {"outcome": "not_understood", "results": [], "plan": []}
    (path := tmp_path / "export.json").write_text(json.dumps(export), encoding="utf-8-sig")
    Record.objects.filter(list="objectives").first().delete()
    Person.objects.filter(username="viewer").update(is_active=False)

    replays = [json.loads(line) for line in run_command("replay", path, "--json").splitlines()]
    assert [each["status"] for each in replays] == ["changed", "skipped", "changed", "same", "same"]
    assert "read differently" in replays[0]["reason"]
    assert "register has changed" in replays[2]["reason"]
    assert "now:" in run_command("replay", path)


def test_replay_uses_the_model_that_it_is_given(tmp_path, provider, use_provider):
    rated("suppliers")
    (path := tmp_path / "export.json").write_bytes(signed_in("ciso").get(f"{API}export/").content)
    use_provider()
    provider.queue(error(401))
    with pytest.raises(CommandError, match="no answer"):
        run_command("replay", path)
    assert "suppliers" in provider.received("plan")[0].message


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), (b"{", "JSON"), (b"{}", "required")]
)
def test_replay_names_what_is_wrong_with_a_file(tmp_path, content, cause):
    if content:
        (tmp_path / "export.json").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        run_command("replay", tmp_path / "export.json")

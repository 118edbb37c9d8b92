"""A record's timeline, restoring, erasing, and carrying history to a new register."""

from pathlib import Path

import pytest

from assistant.register import catalog
from assistant.register.column_types import TYPES
from assistant.register.editing import machine_user
from assistant.register.models import Link, ListRow, PastLink, Person, Record, ScopeLimit, Version, Write
from assistant.register.retyping import change_type
from assistant.register.writing import Writer
from tests.support.forms import confirm, edit
from tests.support.imports import counts, imported, limited_editor, linked, record
from tests.support.register import person, run_command, signed_in, tool

pytestmark = pytest.mark.django_db
REMOVED = {"type": "changed", "how": "removed"}


def day(text):
    return {"type": "constant", "value": text}


def found(username="ciso", **query):
    return [card["reference"] for card in tool("query", username, **query)["records"]]


def test_an_edit_shows_on_the_records_page_and_its_earlier_value_can_be_restored():
    risk, client = record("risks", "RISK-1"), signed_in("ciso")
    edit("ciso", "risks", "RISK-1", title="Another title", likelihood="1")
    page = client.get(risk.get_absolute_url())
    [entry, _first] = page.context["entries"]

    assert "<ins>Another title</ins>" in page.text and person("ciso").name in page.text
    client.post(f"{risk.get_absolute_url()}restore/", {"value": f"{entry.before.number}:likelihood"})
    now = record("risks", "RISK-1")
    assert (now.title, now.values["level"]) == ("Another title", risk.values["level"])
    assert Write.objects.latest("pk").means == "restoration"


def test_a_deleted_record_is_found_in_history_and_restored_with_its_links():
    plan, client = record("treatment_plans", "TP-1"), signed_in("ciso")
    address, risks = plan.get_absolute_url(), linked(plan, "risk")
    confirm("ciso", f"{address}delete/")

    assert found(list="treatment_plans", where=REMOVED) == ["TP-1"]
    assert "TP-1" not in found(list="treatment_plans")
    assert "Restore this record" in client.get(address, follow=True).text
    assert signed_in("auditor").post(f"{address}restore/").status_code == 403
    client.post(f"{address}restore/")
    back = record("treatment_plans", "TP-1")
    assert (back.pk, back.cells, back.values, back.scope_id) == (
        plan.pk,
        plan.cells,
        plan.values,
        plan.scope_id,
    )
    assert linked(back, "risk") == risks


def test_a_record_is_not_restored_without_the_parent_that_protects_it():
    imported("ID,Title,Sensitivity\nX-1,Fire,phi\n")
    imported("ID,Title,Risk\nP-1,Sprinklers,X-1\n", name="treatment plans.csv")
    plan = record("treatment_plans", "P-1").get_absolute_url()
    for address in (plan, record("risks", "X-1").get_absolute_url()):
        confirm("ciso", f"{address}delete/")

    assert "Restore that first" in signed_in("ciso").post(f"{plan}restore/", follow=True).text
    assert not Record.objects.filter(reference="P-1").exists()


def test_a_timeline_shows_nothing_of_a_time_in_another_scope_nor_of_a_record_that_has_left():
    limited_editor("SCOPE-2")
    imported("ID,Title,Scope\nX-1,Merger talks,SCOPE-1\n")
    address, client = record("risks", "X-1").get_absolute_url(), signed_in("lab")
    first = Version.objects.get(reference="X-1")
    edit("ciso", "risks", "X-1", title="Plain title", scope="SCOPE-2")

    assert "Merger" not in client.get(f"{address}history/").text + client.get(address).text
    assert client.post(f"{address}restore/", {"value": f"{first.pk}:title"}).status_code == 404
    edit("ciso", "risks", "X-1", scope="SCOPE-1")
    assert client.get(f"{address}history/").status_code == 404


def test_a_past_state_follows_its_columns_new_type(copies):
    for type_ in ("text", "number"):
        writer = Writer(machine_user())
        change_type(writer, writer.catalog["findings"].columns["score"], TYPES[type_])
        writer.save()
    total = {"type": "aggregate", "function": "sum", "of": {"type": "field", "column": "score"}}
    result = tool("query", list="findings", measures=[total], as_of=day("2025-01-31"))

    assert result["figures"][0]["value"] == 24 and Write.objects.latest("pk").pk == copies[-1]


@pytest.mark.parametrize("is_removed_first", [False, True])
def test_an_administrator_erases_a_record_with_its_past_and_only_the_act_stays(is_removed_first):
    imported("ID,Title,Owner\nX-1,Complaint by Zelda,Zelda Quux\n", name="Zelda risks.csv")
    edit("ciso", "risks", "X-1", title="Complaint", owner="Zelda Other")
    address = record("risks", "X-1").get_absolute_url()
    if is_removed_first:
        confirm("ciso", f"{address}delete/")

    assert signed_in("ciso").get(f"{address}erase/").status_code == 403
    assert confirm("admin", f"{address}erase/").status_code == 302
    run_command("export", "out")
    assert not any(b"zelda" in file.read_bytes().lower() for file in Path("out").iterdir())
    assert signed_in("admin").get(address).status_code == 404
    assert signed_in("admin").get("/imports/").context["erasures"][0][0].person == person("admin")


def test_a_deleted_list_takes_its_history_with_it(copies):
    confirm("admin", "/register/findings/delete/")

    assert "findings" not in catalog.current() and not Version.objects.filter(list="findings").exists()


def start_anew():
    ScopeLimit.objects.all().delete()
    Record.objects.update(scope=None, own_scope=None)
    Write.objects.update(undoes=None)
    for model in (Link, Record, ListRow, PastLink, Version, Write, Person):
        model.objects.all().delete()


def test_an_export_carries_history_to_a_new_register(copies, ask):
    edit("ciso", "findings", "F-6", score="7")
    run_command("import", "--undo", copies[2])
    questions = ["findings as of 31 March 2025", "who changed F-6?", "findings closed by month in 2025"]
    before = [ask(question).summary for question in questions]
    run_command("export", "first")
    start_anew()

    assert counts(imported(Path("first")))[1:] == (0, 0)
    assert [ask(question).summary for question in questions] == before
    run_command("export", "second")
    assert Path("second/history.jsonl").read_bytes() == Path("first/history.jsonl").read_bytes()


def test_a_folder_that_was_edited_since_its_export_adds_to_its_history_and_a_damaged_one_is_refused(copies):
    run_command("export", "out")
    start_anew()
    past, sheet = Path("out/history.jsonl"), Path("out/findings.csv")
    whole = past.read_text()
    past.write_text(whole[:-40])
    assert "damaged" in imported(Path("out"))["errors"][0]["message"] and not Record.objects.exists()

    past.write_text(whole)
    sheet.write_text("".join(line for line in sheet.read_text().splitlines(True) if "F-2" not in line))
    imported(Path("out"))
    assert found(list="findings", where=REMOVED) == ["F-2", "F-3"]

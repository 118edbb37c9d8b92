"""A home that the release with a table for each kind made (see earlier_home/make.py) is upgraded whole."""

import json
import os
from collections import defaultdict
from pathlib import Path

import dj_database_url
import pytest
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from assistant.api.models import Token
from assistant.engine.ask import ask
from assistant.planner.plan import Question
from assistant.register import catalog
from assistant.register.models import Record
from tests import ON_POSTGRES
from tests.register.earlier_home.make import SHEETS, seen
from tests.support.imports import counts, imported, linked, record
from tests.support.processes import new_database
from tests.support.register import person, run_command, signed_in, tool

HOME = json.loads(Path(os.environ.get("TEST_EARLIER_HOME", SHEETS.with_name("home.json"))).read_text())
EARLIER = [
    (app, "0001_initial") for app in ("register", "exchange", "semantic", "api", "feedback", "policy", "jobs")
]


def load_earlier_home(connection):
    earlier = MigrationExecutor(connection).migrate(EARLIER).apps
    by_model = defaultdict(list)
    for row in HOME["rows"]:
        model = earlier.get_model(row["model"])
        given = row["fields"] | {model._meta.pk.name: row["pk"]}
        fields = (field for field in model._meta.concrete_fields if not field.generated)
        by_model[model].append(model(**{each.attname: each.to_python(given[each.name]) for each in fields}))
    with transaction.atomic(), connection.cursor() as cursor:
        for model, objects in by_model.items():
            model._base_manager.bulk_create(objects)
        for statement in connection.ops.sequence_reset_sql(no_style(), by_model):
            cursor.execute(statement)


@pytest.fixture(scope="module")
def upgraded(django_db_blocker, tmp_path_factory):
    """For this module, the default database is the upgraded one."""
    usual = connections["default"]
    name = tmp_path_factory.mktemp("earlier") / "askgrc.sqlite3"
    if ON_POSTGRES:
        name = dj_database_url.parse(new_database(os.environ["DATABASE_URL"]))["NAME"]
    options = {key: value for key, value in usual.settings_dict["OPTIONS"].items() if key != "pool"}
    other = type(usual)(usual.settings_dict | {"NAME": name, "OPTIONS": options})
    connections["default"] = other
    try:
        with django_db_blocker.unblock():
            load_earlier_home(other)
            run_command("migrate", "--skip-checks")
            yield
    finally:
        other.close()
        connections["default"] = usual
        ContentType.objects.clear_cache()


@pytest.fixture(autouse=True)
def rolled_back(upgraded, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_ENABLED", "true")
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "builtin")
    monkeypatch.setenv("AI_ASSISTANT_MAX_RECORDS_PER_TOOL", "500")
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def found(question):
    answer = ask(person("ciso"), Question(text=question))
    assert answer.outcome == "answered", answer.summary
    return {card.reference for card in answer.results[0].records} & {*"1234", "V-1", "V-2", "V-3"}


def test_each_person_sees_what_they_saw():
    for username, call, before in HOME["seen"]:
        assert seen(username, call) == before, (username, call)


def test_all_that_is_not_a_record_is_kept():
    kept = ["register.person", "register.scopelimit", "semantic.embedding", "policy.auditentry"]
    for label in (*kept, "api.token", "feedback.assistantfeedback"):
        before = {str(row["pk"]) for row in HOME["rows"] if row["model"] == label}
        assert before and set(map(str, apps.get_model(label).objects.values_list("pk", flat=True))) == before


def test_tokens_feedback_and_the_audit_still_work():
    Token.objects.update(expires="2999-01-01T00:00Z")
    [job] = [row["pk"] for row in HOME["rows"] if row["model"] == "jobs.job"]
    apps.get_model("jobs.job").objects.update(created="2999-01-01T00:00Z")
    bearer = {"Authorization": f"Bearer {Token.objects.get().jwt}"}

    assert "Ransomware" in Client().get("/api/v1/search/?q=ransomware labs", headers=bearer).text
    assert "One is missing" in signed_in("ciso").get("/api/assistant/feedback/list/").text
    assert "test-model" in signed_in("ciso").get("/administration/ai-policy/").text
    assert signed_in("ciso").get(f"/api/v1/assistant/answers/{job}/").status_code == 200


def test_cells_are_kept_as_typed_and_read_as_they_were():
    first, second, third = (record("risks", number) for number in "123")

    assert (first.cells["likelihood"], first.values["level"]) == ("Likely", 20)
    assert (second.cells["status"], second.cells["review_date"], second.values["impact"]) == (
        "Parked",
        "TBD",
        1.125,
    )
    assert "Nobody Ltd" in signed_in("ciso").get(third.get_absolute_url()).text
    french = signed_in("ciso").get("/register/requirements/?search=copies", headers={"Accept-Language": "fr"})
    assert "Sauvegardes" in french.text


def test_extra_columns_are_typed_and_can_be_asked_about():
    columns = catalog.current()["suppliers"].columns.values()
    types = {column.heading: column.type.name for column in columns if not column.declared}

    assert types == {
        "Annual Cost": "number",
        "SOC 2": "yes_no",
        "Data Shared": "choices",
        "Last Assessed": "date",
    }
    assert linked(record("risks", "1"), "backup_vendor") == ["V-3"]
    assert found("suppliers with an annual cost over 40k") == {"V-1", "V-2"}
    assert found("risks in the IT department with a residual above 10") == {"1"}


def test_a_remembered_meaning_holds_in_tools_and_imports():
    assert "3" in [card["reference"] for card in tool("list_risks", status="Handled")["records"]]
    imported("No.,Risk,Status\n77,Meteor strike,Handled\n", name="Risk log.csv")

    assert catalog.current()["risks"].columns["status"].values["handled"].meaning == "closed"


def test_the_same_files_import_again_and_double_nothing():
    stored = Record.objects.order_by("pk").values_list(
        "pk", "reference", "title", "scope", "is_phi", "is_unplaced"
    )
    before = list(stored)
    columns = {name: set(list_.columns) for name, list_ in catalog.current().items()}
    for sheet in sorted(SHEETS.iterdir()):
        assert counts(imported(sheet, "--decimal", "point"))[0] == 0, sheet.name

    assert list(stored.all()) == before
    assert {name: set(list_.columns) for name, list_ in catalog.current().items()} == columns

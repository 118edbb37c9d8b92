"""SQLite has one writer at a time, and every question is a write. So an import's transaction only writes."""

import pytest
from django.db import connection

from assistant.exchange import plan
from assistant.exchange.importer import CHECKING, WRITING, File, Import
from assistant.register import catalog
from assistant.register.models import Person, Record
from tests import ON_POSTGRES
from tests.support.forms import edit
from tests.support.imports import record

pytestmark = pytest.mark.django_db

VISITS = [File("visits.csv", b"Code,Place,Guard\nV-1,Gate,Ann\nV-2,Roof,Bob\n")]


@pytest.mark.skipif(ON_POSTGRES, reason="PostgreSQL locks the register alone")
def test_an_import_that_an_edit_overtakes_is_planned_again_before_its_transaction():
    depth, in_transaction = len(connection.savepoint_ids), []

    def note(execute, sql, *rest):
        if len(connection.savepoint_ids) > depth:
            in_transaction.append(sql)
        return execute(sql, *rest)

    def edit_meanwhile(stage, done, total):
        if stage == WRITING:
            assert not edit("ciso", "risks", "RISK-1", title="Edited meanwhile")
            in_transaction.clear()

    with connection.execute_wrapper(note):
        report = Import(on_progress=edit_meanwhile).of_files(VISITS)

    assert (report.created, record("risks", "RISK-1").title) == (2, "Edited meanwhile")
    assert [sql.split()[0] for sql in in_transaction if "register_record" in sql] == ["INSERT"] * 2


def test_records_that_come_with_their_people_are_checked_before_the_transaction_too(monkeypatch):
    monkeypatch.setattr(plan, "_ROWS_A_STEP", 1)
    files = [
        File("people.csv", b"username,name,role,scopes\nann,Ann Lee,auditor,NEW\n"),
        File("scopes.csv", b"reference,title\nNEW,New site\n"),
        File("risks.csv", b"reference,title,owner\nR-1,Flood,Ann Lee\n"),
    ]
    depth, depths = len(connection.savepoint_ids), []

    def note(stage, done, total):
        if stage == CHECKING:
            depths.append(len(connection.savepoint_ids))
        if stage == WRITING:  # It takes the id that Ann had while the files were checked.
            assert not Person.objects.filter(username="ann").exists()
            Person.objects.bulk_create([Person(username="bob", name="Bob Ray", role="viewer")])

    report = Import(on_progress=note).of_files(files, is_folder=True)

    assert (report.created, report.errors, set(depths)) == (3, [], {depth})
    ann = record("risks", "R-1").owner_account
    assert (ann.username, [scope.reference for scope in ann.scopes.all()]) == ("ann", ["NEW"])


def test_an_import_that_fails_at_its_very_end_leaves_nothing():
    def fail(report):
        raise OSError

    with pytest.raises(OSError):
        Import(on_written=fail).of_files(VISITS)

    assert "visits" not in catalog.current() and not Record.objects.filter(list="visits").exists()

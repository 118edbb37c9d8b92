"""SQLite has one writer at a time, and every question is a write. So an import's transaction only writes."""

import pytest
from django.db import connection

from assistant.exchange.importer import WRITING, File, Import
from assistant.register import catalog
from assistant.register.models import Record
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


def test_an_import_that_fails_at_its_very_end_leaves_nothing():
    def fail(report):
        raise OSError

    with pytest.raises(OSError):
        Import(on_written=fail).of_files(VISITS)

    assert "visits" not in catalog.current() and not Record.objects.filter(list="visits").exists()

"""A column's values, their spelling and order come from records. A `phi` one shapes none that leaves."""

import json
import re

import pytest
from django.db import transaction

from assistant.engine.ask import ask
from assistant.mcp.tools import OFFERS
from assistant.planner.plan import Question
from tests.model.test_phi import as_it_was_read
from tests.support.forms import confirm
from tests.support.imports import counts, imported, record
from tests.support.register import person

HEADER = "Incident No,Summary,Root Cause,Region,Effectiveness,Systems,Loss,Incident Owner,Sensitivity\n"
ORDINARY = """\
INC-1,Cards declined,Supplier failure,Ireland,High,Cards; Ledger,900,Ann Lee,
INC-2,Debits doubled,Software defect,Ireland,Low,Ledger,50,Bob Ray,
INC-3,Codes not sent,Supplier failure,Wales,Medium,Cards; Mobile,200,Ann Lee,
INC-4,Ledger late,Software defect,Wales,Low,Ledger,9,Bob Ray,
"""
PHI = {
    "other spellings": "INC-0,Quokka,SUPPLIER FAILURE,IRELAND,LOW,LEDGER; cards,1,ANN LEE,phi\n",
    "other values": "INC-0,Quokka,Fax,Irelond,Festering,Scanner,pending,Zelda Quist,phi\n",
}
QUESTIONS = [
    "incidents",
    "incidents by root cause",
    "incidents by systems",
    "incidents by owner",
    "incidents by effectiveness",
    "incidents sorted by effectiveness",
    "incidents in Irelnd",
    "incidents with a low effectiveness",
    "total loss of incidents",
]


@pytest.fixture
def what_leaves(ask_model, provider, monkeypatch):
    provider.plan = as_it_was_read

    def with_row(row, is_deleted=False):
        left, reader = {}, person("ciso").without_phi()
        before = transaction.savepoint()
        counts(imported(HEADER + row + ORDINARY, name="incidents.csv"))
        if is_deleted:
            assert (
                confirm("ciso", f"{record('incidents', 'INC-0').get_absolute_url()}delete/").status_code
                == 302
            )
        for text in QUESTIONS:
            provider.requests.clear()
            ask_model(text)
            left |= {(request.purpose, text): request.text for request in provider.requests}
        with monkeypatch.context() as patch:
            patch.setenv("AI_ASSISTANT_PROVIDER", "builtin")
            left |= {("mcp", text): ask(reader, Question(text=text)).model_dump_json() for text in QUESTIONS}
        left["mcp", "lists"] = json.dumps(
            OFFERS["lists"].start(reader, {"list": "incidents"}).content["lists"]
        )
        transaction.savepoint_rollback(before)
        return {call: re.sub(r"[0-9a-f-]{36}", "", text) for call, text in left.items()}

    return with_row


def test_what_leaves_is_as_if_the_phi_row_had_never_been_imported(what_leaves):
    alone = what_leaves("")
    assert all('"outcome":"answered"' in alone["mcp", text] for text in QUESTIONS)

    for row, is_deleted in [(PHI["other spellings"], False), *((row, True) for row in PHI.values())]:
        left = what_leaves(row, is_deleted)
        assert {call for call in alone if call[0] != "text"} <= left.keys()
        assert left == {call: alone[call] for call in left}

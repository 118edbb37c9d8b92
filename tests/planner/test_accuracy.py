"""No question with a known answer is answered wrongly, and few are declined."""

from datetime import date

import pytest
from django.utils import timezone

from ops.benchmarks.accuracy import demo_tables, read_cases, verdict
from tests.support.register import ROOT

# Some rankings would have a tie on another day.
LABELLED_ON = date(2026, 12, 31)


@pytest.mark.parametrize(("name", "most_declined"), [("core", 0), ("colloquial", 6), ("traps", 15)])
def test_questions_with_known_answers(ask, monkeypatch, name, most_declined):
    monkeypatch.setattr(timezone, "localdate", lambda: LABELLED_ON)
    tables, found = demo_tables(), {"right": [], "declined": [], "wrong": []}
    for case in read_cases(ROOT / "ops" / "questions" / f"{name}.jsonl"):
        if case["type"] != "topic":  # these need the embedding model
            answer = ask(case["question"], case["user"]).model_dump()
            found[verdict(case, answer, tables, LABELLED_ON)].append(case["question"])

    assert found["wrong"] == []
    assert len(found["declined"]) <= most_declined, found["declined"]

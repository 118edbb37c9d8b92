"""No question with a known answer is answered wrongly, and few are declined."""

import pytest

from ops.benchmarks.accuracy import demo_tables, read_cases
from ops.benchmarks.judging import verdict
from tests.support.register import ROOT

MOST_DECLINED = {"core": 0, "colloquial": 14, "traps": 8, "varied": 11, "everyday": 4, "follow-ups": 0}


@pytest.mark.parametrize("name", MOST_DECLINED)
def test_questions_with_known_answers(converse, today, name):
    tables, found = demo_tables(), {"right": [], "declined": [], "wrong": []}
    for case in read_cases(ROOT / "ops" / "questions" / f"{name}.jsonl"):
        if case["type"] != "topic":  # these need the embedding model
            answer = converse(*case.get("after", []), case["question"], username=case["user"])
            found[verdict(case, answer.model_dump(), tables, today)].append(case["question"])

    assert found["wrong"] == []
    assert len(found["declined"]) <= MOST_DECLINED[name], found["declined"]

"""Plans as a careless model would write them."""

import pytest

from assistant.engine.ask import execute
from assistant.planner.plan import Plan, Question, Step
from assistant.query import tree
from assistant.query.editing import with_part
from assistant.query.serial import from_json, to_json
from assistant.tools.catalog import NamedTool
from tests.support.imports import record
from tests.support.register import person

pytestmark = pytest.mark.django_db


def run(question, *steps, username="ciso"):
    plan = Plan([Step(tool=name, arguments=arguments) for name, arguments in steps])
    return execute(person(username), Question(text=question), plan, "en")


def references(answer):
    return [card.reference for card in answer.results[-1].records]


def test_a_tool_outside_the_catalog_is_refused_and_nothing_runs():
    answer = run("risks", ("list_risks", {}), ("delete_risk", {}))

    assert (answer.outcome, answer.refused_tools, answer.results) == ("not_understood", ["delete_risk"], [])


def test_an_unknown_argument_is_named_and_not_dropped():
    answer = run("risks", ("list_risks", {"created_by": "Priya"}))

    assert (answer.outcome, answer.not_understood, answer.results) == ("not_understood", ["created_by"], [])


def test_an_id_must_come_from_the_question_or_an_earlier_step():
    risk = str(record("risks", "RISK-3").pk)

    assert references(run(f"show {risk}", ("get_risk", {"id": risk}))) == ["RISK-3"]
    assert references(run("plans of RISK-9", ("list_risk_treatment_plans", {"risk_id": "RISK-9"}))) == [
        "TP-15"
    ]
    for value in (risk, "RISK-3", "$1.id", "$0.id", 3):
        answer = run("show RISK-30", ("get_risk", {"id": value}))
        assert (answer.outcome, answer.refused_tools) == ("not_understood", ["get_risk"])


def test_the_parent_taken_is_named_when_others_matched():
    answer = run(
        "decisions of the annual review",
        ("list_management_reviews", {"search": "annual"}),
        ("list_management_review_decisions", {"review_id": "$1.id"}),
    )

    assert answer.results[-1].total == 4
    assert answer.notices[0].startswith("I used MR-1 “Annual management review 2024”, but 4 matched")


SCRIBEWELL = [
    ("list_suppliers", {"search": "Scribewell", "status": "active"}),
    ("list_risks", {"supplier_id": "$1.id"}),
]


def test_a_status_that_nobody_asked_for_is_dropped_and_the_answer_tells():
    answer = run("risks of Scribewell", *SCRIBEWELL)

    assert references(answer) == ["RISK-22"]
    assert "Status: active" in answer.notices[0]


@pytest.mark.parametrize(
    "question", ["risks of the active supplier Scribewell", "risques de Scribewell s'il est actif"]
)
def test_a_status_that_the_asker_said_is_kept(question):
    answer = run(question, *SCRIBEWELL)

    assert (answer.outcome, references(answer), answer.notices) == ("answered", [], [])


def test_two_calls_of_one_tool_are_both_kept():
    answer = run("both", ("list_risks", {"priority": "critical"}), ("list_risks", {"priority": "low"}))

    assert len({result.total for result in answer.results}) == 2
    assert answer.summary.count("risks match") == 2


def test_empty_denied_and_failed_are_told_apart(monkeypatch):
    step = ("list_risks", {"search": "zzz"})
    empty, denied = run("risks", step), run("risks", step, username="viewer")
    monkeypatch.setattr(NamedTool, "run", lambda *_: 1 / 0)
    failed = run("risks", step)

    assert (empty.outcome, empty.summary) == ("answered", "No risk matches (contains “zzz”).")
    assert (denied.outcome, denied.refused_tools) == ("denied", ["list_risks"])
    assert (failed.outcome, failed.code) == ("unavailable", "tool_failed")


def test_a_partly_denied_answer_says_that_some_results_were_hidden():
    answer = run("both", ("list_risks", {}), ("list_frameworks", {}), username="viewer")

    assert (answer.outcome, answer.summary) == ("answered", "There are 3 frameworks.")
    assert answer.notices == ["Some results were hidden because of your permissions."]


def test_the_plan_is_kept_as_it_was_run_so_that_changing_a_chip_finds_the_same_parent():
    first = run("risks of Scribewell", *SCRIBEWELL)
    question = Question(text="risks of Scribewell", edited=first.plan)

    assert references(execute(person("ciso"), question, Plan(first.plan), "en")) == ["RISK-22"]


def test_the_conditions_of_a_parent_that_was_not_found_are_told_as_its_own():
    answer = run("risks of the active supplier Scribewell", *SCRIBEWELL)

    assert answer.summary == "No risk matches (supplier (Contains “Scribewell”; Status: active))."


def test_a_limit_may_be_written_with_a_decimal_point():
    answer = run("top 2 risks", ("list_risks", {"order_by": "-level", "limit": 2.0}))

    assert references(answer) == ["RISK-3", "RISK-7"]


@pytest.mark.parametrize(("part", "total"), [(tree.Among("reference", ("RISK-7", "RISK-9")), 2), (None, 48)])
def test_a_chip_changes_a_reference_that_was_planned_as_an_id(part, total):
    first = run("RISK-3", ("list_risks", {"id": "RISK-3"}))
    edited = with_part(from_json(first.queries[0].arguments), first.results[0].chips[0].place, part)

    assert run("RISK-3", ("query", to_json(edited))).results[0].total == total

"""Where the built-in planner is sure, a model's plan must give its result."""

import pytest

from assistant.register.kinds import KINDS
from tests.model.plans import aggregate, among, compare, order, query

pytestmark = pytest.mark.usefixtures("with_no_summary")

RISKS, SUPPLIERS, PLANS = "list_risks", "list_suppliers", "list_action_plans"
REVIEWS, DECISIONS = "list_management_reviews", "list_management_review_decisions"
STATUS = KINDS["risks"].columns["status"]
OPEN = [status for status in STATUS.values if status not in STATUS.finished]
LAST_REVIEW = (REVIEWS, {"order_by": "-held_date", "limit": 1})

RIGHT = [
    ("open risks", (RISKS, {"status": OPEN})),
    ("open risks", (RISKS, {"open": True, "limit": 5})),
    ("open risks", query("risks", where=among("status", *OPEN), order=order("level"))),
    ("risks that are not low", (RISKS, {"priority": ["medium", "high", "critical"]})),
    ("risks with an impact of at least 4", query("risks", where=compare("impact", ">", 3))),
    ("who owns RISK-3?", ("get_risk", {"reference": "RISK-3"})),
    ("action plans of Priya", (PLANS, {"owner": "Priya Raman"})),
    ("the last management review", LAST_REVIEW),
    ("top 3 risks", (RISKS, {"order_by": "-level", "limit": 3})),
    ("what is the highest risk level?", query("risks", measures=[aggregate("max", "level")])),
    ("decisions of the last management review", LAST_REVIEW, (DECISIONS, {"review_id": "$1.id"})),
    ("risks of Labtessa", (SUPPLIERS, {"search": "Labtessa"}), (RISKS, {"supplier_id": "$1.id"})),
    ("risks of Labtessa", query("risks", where=among("supplier", "Labtessa"))),
    ("compliance rate of NIST", ("get_framework_compliance_summary", {"reference": "FW-1"})),
    (
        "critical risks and suspended suppliers",
        (RISKS, {"priority": "critical"}),
        (SUPPLIERS, {"status": "suspended"}),
    ),
]
WRONG = [
    # A condition is lacking or contradicted.
    ("critical risks", (RISKS, {})),
    ("critical risks", (RISKS, {"priority": ["low"]})),
    ("critical or high risks", (RISKS, {"priority": ["critical"]})),
    ("risks that are not low", (RISKS, {"priority": ["low"]})),
    ("overdue action plans of Priya", (PLANS, {"overdue": True})),
    ("risks with no treatment plan", (RISKS, {"has": ["treatment_plans"]})),
    ("risks by priority", (RISKS, {})),
    ("top 3 risks", (RISKS, {"order_by": "level", "limit": 3})),
    ("top 3 risks", (RISKS, {"order_by": "-level", "limit": 1})),
    ("who owns RISK-3?", ("get_risk", {"reference": "RISK-4"})),
    ("risks about ransomware", (RISKS, {})),
    ("decisions of the last management review", (DECISIONS, {})),
    ("compliance rate of NIST", ("list_frameworks", {"reference": "FW-1"})),
    ("compliance rate of NIST", ("get_framework_compliance_summary", {"reference": "FW-2"})),
    # A condition or a list is invented.
    ("critical risks", (RISKS, {"priority": ["critical"], "status": ["closed"]})),
    ("list the suppliers", (SUPPLIERS, {"status": ["active"]})),
    ("critical risks", (SUPPLIERS, {"criticality": ["critical"]})),
    ("Mark RISK-7 as closed", ("get_risk", {"reference": "RISK-7"})),
    # A named tool quotes no words, so it needs a reading to be held against.
    ("which suppliers are in the doghouse?", (SUPPLIERS, {"status": ["suspended"]})),
]


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[0])
def test_the_same_thing_said_otherwise_passes(ask_model, case):
    answer = ask_model(*case)
    assert answer.outcome == "answered", answer.summary
    assert [result.tool for result in answer.results] == [tool for tool, _ in case[1:]]


@pytest.mark.parametrize("case", WRONG, ids=lambda case: case[0])
def test_a_wrong_plan_is_not_understood(ask_model, case):
    answer = ask_model(*case)
    assert (answer.outcome, answer.results) == ("not_understood", [])


def test_where_the_two_differ_each_reading_is_a_button(ask_model):
    answer = ask_model("critical risks", (RISKS, {"priority": ["low"]}))
    assert [option.label for option in answer.options] == [
        "Risks · Priority: critical",
        "Risks · Priority: low",
    ]
    assert ask_model("critical risks", edited=answer.options[1].steps).results[0].reading == ["Priority: low"]


def test_where_the_model_finds_nothing_the_built_in_reading_is_a_button(ask_model, provider):
    provider.plan = {"steps": []}
    answer = ask_model("critical risks")
    assert (answer.outcome, [option.label for option in answer.options]) == (
        "not_understood",
        ["Risks · Priority: critical"],
    )


def test_a_yes_or_no_that_the_model_left_out_is_still_given(ask_model):
    answer = ask_model("do we have any critical risks?", query("risks", where=among("priority", "critical")))
    assert answer.results[0].figures[0].value is True


@pytest.mark.parametrize("question", ["critical risks", "festering risks"])
def test_a_denial_stays_a_denial(ask_model, question):
    assert ask_model(question, query("risks"), username="viewer").outcome == "denied"

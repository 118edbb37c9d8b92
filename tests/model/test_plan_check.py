"""A weak model's mistakes are declined, and a strong model's plans pass, whatever the vocabulary knows."""

import pytest

from assistant.register.kinds import KINDS

RISKS, SUPPLIERS, PLANS = "list_risks", "list_suppliers", "list_action_plans"
REVIEWS, DECISIONS = "list_management_reviews", "list_management_review_decisions"
OPEN = [status for status in KINDS["risks"].columns["status"].values if status not in KINDS["risks"].finished]
LAST_REVIEW = (REVIEWS, {"order_by": "-held_date", "limit": 1})

RIGHT = [
    # The same thing, said otherwise.
    ("open risks", (RISKS, {"status": OPEN})),
    ("open risks", (RISKS, {"open": True, "limit": 5, "order_by": "-level"})),
    ("risks that are not low", (RISKS, {"priority": ["medium", "high", "critical"]})),
    ("risks with an impact of at least 4", (RISKS, {"impact_above": 3})),
    ("who owns RISK-3?", ("get_risk", {"reference": "RISK-3"})),
    ("action plans of Priya", (PLANS, {"owner": "Priya Raman"})),
    ("the last management review", LAST_REVIEW),
    ("top 3 risks", (RISKS, {"order_by": "-level", "limit": 3})),
    ("critical versus high risks", (RISKS, {"priority": "critical"}), (RISKS, {"priority": "high"})),
    ("decisions of the last management review", LAST_REVIEW, (DECISIONS, {"review_id": "$1.id"})),
    ("risks of Labtessa", (SUPPLIERS, {"search": "Labtessa"}), (RISKS, {"supplier_id": "$1.id"})),
    ("risks about ransomware", (RISKS, {"search": "ransom"})),
    # Words that the vocabulary does not know.
    ("which suppliers are in the doghouse?", (SUPPLIERS, {"status": ["suspended"]})),
    ("which open risks keep the board awake?", (RISKS, {"open": True, "order_by": "-level"})),
    (
        "quels fournisseurs critiques sont sur la sellette ?",
        (SUPPLIERS, {"criticality": "critical", "status": "under_evaluation"}),
    ),
    ("show me the bogeymen", (RISKS, {})),
    ("critical bogeymen", (RISKS, {"priority": ["critical"]})),
    ("risks barring critical ones", (RISKS, {"priority_not": ["critical"]})),
    ("risks nastier than medium", (RISKS, {"priority": ["high", "critical"]})),
    (
        "antidotes for critical risks",
        ("list_risk_treatment_plans", {"risk_where": {"priority": ["critical"]}}),
    ),
    (
        "antidotes for RISK-3",
        ("get_risk", {"reference": "RISK-3"}),
        ("list_risk_treatment_plans", {"risk_id": "$1.id"}),
    ),
    ("yo, the critical risks", (RISKS, {"priority": ["critical"]})),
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
    ("suspended suppliers", (SUPPLIERS, {"search": "suspended"})),
    ("risks with no treatment plan", (RISKS, {"has": ["treatment_plans"]})),
    ("risks by priority", (RISKS, {})),
    ("top 3 risks", (RISKS, {"order_by": "level", "limit": 3})),
    ("top 3 risks", (RISKS, {"order_by": "-level", "limit": 1})),
    ("who owns RISK-3?", ("get_risk", {"reference": "RISK-4"})),
    ("risks about ransomware", (RISKS, {})),
    ("decisions of the last management review", (DECISIONS, {})),
    ("compliance rate of NIST", ("list_frameworks", {"reference": "FW-1"})),
    # A condition or a kind is invented.
    ("critical risks", (RISKS, {"priority": ["critical"], "status": ["closed"]})),
    ("list the suppliers", (SUPPLIERS, {"status": ["active"]})),
    ("critical risks", (SUPPLIERS, {"criticality": ["critical"]})),
    ("Mark RISK-7 as closed", ("get_risk", {"reference": "RISK-7"})),
    # Unknown words excuse nothing that is clear.
    ("which critical risks are festering?", (RISKS, {"priority": ["low"], "open": True})),
    ("which critical risks are festering?", (RISKS, {"open": True})),
    ("critical bogeymen", (RISKS, {"open": True})),
    ("which suppliers are in the doghouse?", (SUPPLIERS, {"search": "doghouse"})),
    ("which suppliers are in the doghouse?", ("list_objectives", {"status": "active"})),
    ("suppliers with more than 500 lorries", (SUPPLIERS, {})),
    ("suppliers with more than 500 lorries", (SUPPLIERS, {"status": "active"})),
]


@pytest.fixture(autouse=True)
def with_no_summary(ask_model, use_provider):
    use_provider("mistral", data_scope="code_only")


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[0])
def test_a_right_plan_passes(ask_model, case):
    answer = ask_model(*case)
    assert answer.outcome == "answered", answer.summary
    assert [result.tool for result in answer.results] == [tool for tool, _ in case[1:]]


@pytest.mark.parametrize("case", WRONG, ids=lambda case: case[0])
def test_a_wrong_plan_is_not_understood(ask_model, case):
    answer = ask_model(*case)
    assert (answer.outcome, answer.results) == ("not_understood", [])


def test_the_refusal_names_the_condition(ask_model):
    assert "Priorité" in ask_model("risques critiques ouverts", (RISKS, {"open": True})).summary
    assert "Status: active" in ask_model("list the suppliers", (SUPPLIERS, {"status": "active"})).summary


def test_an_unknown_word_is_used_or_owned_up_to(ask_model):
    question, step = "yo, the critical risks", (RISKS, {"priority": ["critical"]})
    assert ask_model(question, step, small_talk=[]).not_understood == ["yo"]
    assert ask_model(question, step, small_talk=["yo"]).notices == ["I took “yo” to add no condition."]


def test_a_denial_stays_a_denial(ask_model):
    assert ask_model("critical risks", (RISKS, {}), username="viewer").outcome == "denied"

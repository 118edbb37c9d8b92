"""How the built-in planner reads a question, on 31 December 2026."""

from datetime import date

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.engine.ask import ask as engine_ask
from assistant.planner.builtin.vocabulary import known_words
from assistant.planner.plan import PageRecord, Question
from assistant.register.models import Risk
from assistant.web.views.home import QUESTIONS_TO_TRY
from tests.support.register import person


@pytest.fixture(autouse=True)
def last_day_of_2026(monkeypatch):
    monkeypatch.setattr(timezone, "localdate", lambda: date(2026, 12, 31))


READINGS = {
    "treatment plans for critical risks": {"risk_where": {"priority": ["critical"]}},
    "Which treatment plans for critical risks are overdue?": {
        "risk_where": {"priority": ["critical"]},
        "overdue": True,
    },
    "suppliers with no open risks": {"lacks_risks": {"open": True}},
    "critical suppliers without risks": {"criticality": ["critical"], "lacks": ["risks"]},
    "support assets from a supplier whose contract has expired": {"supplier_where": {"expired": True}},
    "essential assets with not a single risk": {"lacks": ["risks"]},
    "single biggest risk": {"order_by": "-level", "limit": 1},
    "risks that Priya does not own": {"owner_not": ["Priya Raman"]},
    "risks outside the labs": {"scope_not": ["SCOPE-3"]},
    "risques non critiques et non clos": {"priority_not": ["critical"], "status_not": ["closed"]},
    "les revues sauf celles qui sont annulées": {"status_not": ["cancelled"]},
    "risks of at least high priority": {"priority": ["high", "critical"]},
    "risks with a level above 9": {"level_above": 9},
    "action plans less than 50% done": {"progress_below": 50},
    "action plans due in March": {"due_date_from": "2027-03-01", "due_date_to": "2027-03-31"},
    "measurements since July": {"date_from": "2026-07-01"},
    "action plans due by the end of Q1 2027": {"due_date_to": "2027-03-31"},
    "plans d'action à échéance avant le 01/02/2027": {"due_date_to": "2027-01-31"},
    "action plans more than 30 days overdue": {"due_date_to": "2026-11-30", "overdue": True},
    "fournisseurs allemands": {"country": ["Germany"]},
    "combien dexigences conformes": {"status": ["compliant"]},
    "decisions from the 2025 annual review": {"review": ["MR-3"]},
    "Is RISK-3 critical?": {"reference": ["RISK-3"], "show": ["priority"]},
    "critical versus high risks": {"priority": ["critical", "high"], "group_by": "priority"},
    "cyber risks": {},
    "management reviews scoped to Laboratories": {"scope": ["SCOPE-3"]},
    "acceptances marked active even though they have expired": {"status": ["active"], "expired": True},
    "ISMS changes not yet implemented": {"status_not": ["implemented"]},
    "who's running CA-5?": {"reference": ["CA-5"], "show": ["owner", "status"]},
    "ISMS changes bucketed by kind of change": {"group_by": "change_type"},
    "next risk acceptance to run out": {
        "valid_until_from": "2026-12-31",
        "order_by": "valid_until",
        "limit": 1,
    },
    "security training completion measurments": {"indicator": ["IND-4"]},
    "risques où on n'a pas mis de date de revue": {"empty": ["review_date"]},
    "suppliers that finished the contract in 2026": {
        "contract_end_date_from": "2026-01-01",
        "contract_end_date_to": "2026-12-31",
    },
    "requirements that do not belong to the NIST framework": {"framework_not": ["FW-1"]},
    "plans d'action non assignés": {"empty": ["owner"]},
    "les risques de Claire": {"owner": ["Claire Fontaine"]},
    "action plans due in 2027 and under 30% done": {
        "due_date_from": "2027-01-01",
        "due_date_to": "2027-12-31",
        "progress_below": 30,
    },
    "action plans due in January or February 2027": {
        "due_date_from": "2027-01-01",
        "due_date_to": "2027-02-28",
    },
    "which action plans are overdue today?": {"overdue": True},
    "requirements that have not been assessed": {"status": ["not_assessed"]},
    "applicable controls": {"status_not": ["not_applicable"]},
    "the essential assets available to me": {},
    "la valeur la plus haute jamais relevée pour IND-1": {
        "order_by": "-value",
        "limit": 1,
        "indicator": ["IND-1"],
    },
    "les deux dernières revues tenues": {"held_date_to": "2026-12-31", "order_by": "-held_date", "limit": 2},
    "donne la liste complète des biens essentiels": {},
    "Je ne veux que les décisions critiques": {"priority": ["critical"]},
    "the risks that I can see": {},
    "What action plans has Priya got on her plate?": {"owner": ["Priya Raman"]},
    "risks in Genomics": {"scope": ["SCOPE-5"]},
    "scopes directly under Orvelane Health Group": {"parent": ["SCOPE-1"]},
    "Which scope is the Genomics Unit under?": {"has_scopes": {"reference": ["SCOPE-5"]}},
    "biens essentiels visés par les risques de Jérôme": {"has_risks": {"owner": ["Jérôme Aubert"]}},
    "decisions of the last review that were cancelled": {"status": ["cancelled"], "review_id": "$1.id"},
    "risks without a treatment plan or an acceptance": {"lacks": ["risk_acceptances", "treatment_plans"]},
    "acceptations du risque 29": {"risk": ["RISK-29"]},
    "contracts ending in Q1 '27": {
        "contract_end_date_from": "2027-01-01",
        "contract_end_date_to": "2027-03-31",
    },
    "acceptations actives mais dont la validité est dépassée": {"status": ["active"], "expired": True},
}


@pytest.mark.parametrize("question", READINGS)
def test_a_question_is_read_as(ask, question):
    assert ask(question).plan[-1].arguments == READINGS[question]


@pytest.mark.parametrize(
    "question",
    [
        "risks closed in 2026",
        "high impact risks",
        "open and closed risks",
        "risks and suppliers",
        "risks that are critical or overdue",
        "suppliers with more than 2 risks",
        "which supplier has the most risks",
        "suppliers that keep records",
        "suppliers that use AI",
        "suppliers outside Europe",
        "supplier contacts",
        "who approved CHG-6",
        "changes approved by Priya",
        "risks we have never reviewed",
        "action plans due 01/02/2027",
        "action plans due on 31 February 2027",
        "biens supports sous garantie",
        "mandatory controls",
        "How many security incidents did we have last month?",
        "close RISK-7",
        "RISK-999",
        "high-risk suppliers",
        "mesures sur les sauvegardes",
        "Show the risks. I only want the expensive ones.",
        "operational risks",
        "risks raised by Priya",
        "contracts ending in 2026 and 2028",
        "objectifs en retard ou sans responsable",
        "fournisseurs soit critiques, soit basés en Suisse",
        "risques dont la probabilité et l'impact valent 2",
        "Who used to own RISK-12?",
        "risks by site visit",
    ],
)
def test_a_question_that_the_register_cannot_answer_is_declined(ask, question):
    answer = ask(question)

    assert (answer.outcome, answer.results) == ("not_understood", [])


def test_a_declined_question_names_its_words_and_offers_ones_that_work(ask):
    answer = ask("critical risks with a big budget")

    assert answer.not_understood == ["big budget"]
    assert answer.suggestions[0] == "Critical risks"
    assert {ask(each).outcome for each in answer.suggestions} == {"answered"}


@pytest.mark.parametrize(
    ("question", "choices"),
    [
        ("Sophie's risks", ["Sophie Brennan's risks", "Sophie Lefèvre's risks"]),
        ("how many assets", ["how many essential assets", "how many support assets"]),
    ],
)
def test_an_ambiguous_name_asks_which(ask, question, choices):
    assert ask(question).suggestions == choices
    assert {ask(each).outcome for each in choices} == {"answered"}


def test_a_slip_is_mended_and_told(ask):
    assert ask("critcal suppliers").notices == ["I read “critcal” as “critical”."]


def test_a_sentence_that_is_only_chat_is_left_aside_and_told(ask):
    answer = ask("Which decisions are overdue? I'd like to chase them.")

    assert answer.plan[0].arguments == {"overdue": True}
    assert answer.notices == ["I left “I'd like to chase them” aside."]


def test_a_hidden_name_is_not_recognised(ask):
    hidden, absent = ask("risks of Nuvelis", "contributor"), ask("risks of Zorbatex", "contributor")

    assert hidden.summary.replace("Nuvelis", "Zorbatex") == absent.summary


def test_a_status_typed_as_open_does_not_change_what_open_means(ask):
    Risk.objects.create(reference="R-A", title="Imported", status="Open")
    answer = ask("open risks")

    assert answer.plan[0].arguments == {"open": True}
    assert "“Open”" in answer.notices[0]
    assert ask("risks with the status Open").results[0].total == 1


def test_a_new_record_is_known_at_once_and_captures_no_ordinary_question(ask):
    assert ask("Quokka escape").outcome == "not_understood"
    Risk.objects.create(reference="R-A", title="Quokka escape")
    Risk.objects.create(reference="R-B", title="Open risks")

    assert ask("Quokka escape").results[0].records[0].reference == "R-A"
    assert ask("open risks").plan[0].arguments == {"open": True}


@pytest.mark.parametrize(
    ("first", "then", "arguments"),
    [
        ("critical risks", "only the overdue ones", {"priority": ["critical"], "overdue": True}),
        ("critical risks", "what about high?", {"priority": ["high"]}),
        ("risques ouverts des laboratoires", "et pour les cliniques ?", {"open": True, "scope": ["SCOPE-2"]}),
        ("late decisions", "who owns them?", {"overdue": True, "show": ["owner"], "group_by": "owner"}),
        ("top 3 risks", "who owns them?", {"order_by": "-level", "limit": 3, "show": ["owner"]}),
        ("active suppliers", "seulement les archivés", {"status": ["archived"]}),
        (
            "NIST controls",
            "only the non-compliant ones",
            {"framework": ["FW-1"], "status": ["non_compliant"]},
        ),
        ("open risks", "by priority", {"open": True, "group_by": "priority"}),
        ("open risks", "those with no treatment plan", {"open": True, "lacks": ["treatment_plans"]}),
        ("critical risks", "and their treatment plans?", {"risk_where": {"priority": ["critical"]}}),
        (
            "decisions of the last review",
            "only the pending ones",
            {"review_id": "$1.id", "status": ["pending"]},
        ),
        ("critical risks", "overdue risks", {"overdue": True}),
        ("critical risks", "who owns AP-7?", {"reference": ["AP-7"], "show": ["owner"]}),
    ],
)
def test_a_follow_up_refines_the_last_plan(ask, first, then, arguments):
    answer = ask(then, previous=ask(first).plan)

    assert (answer.outcome, answer.plan[-1].arguments) == ("answered", arguments)


def test_a_follow_up_with_nothing_before_it_is_declined(ask):
    assert ask("only the non-compliant ones").outcome == "not_understood"


def test_this_risk_is_the_one_on_the_page(ask):
    page = PageRecord(kind="risks", reference="RISK-3")

    assert ask("treatment plans for this risk", record=page).results[0].total == 4
    assert "Claire Fontaine" in ask("qui est responsable de ce risque ?", record=page).summary
    assert ask("treatment plans for this risk").outcome == "not_understood"
    assert ask("risks of this supplier", record=page).outcome == "not_understood"


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_questions_that_the_overview_offers_work(ask, settings, language):
    settings.LANGUAGE_CODE = language
    for question, kind in QUESTIONS_TO_TRY:
        answer = ask(str(question))
        assert (answer.outcome, answer.language, answer.results[-1].kind) == ("answered", language, kind)


WORDS = sorted({*known_words("en").values(), *known_words("fr").values()})
NOUNS = [
    "risks",
    "suppliers",
    "plans d'action",
    "revue",
    "controls",
    "RISK-3",
    "Priya",
    "2027",
    "3",
    "50%",
    "Clinics",
]
salads = st.lists(
    st.sampled_from(WORDS) | st.sampled_from(NOUNS) | st.text(max_size=4), min_size=1, max_size=7
)


@settings(max_examples=80)
@given(words=salads)
def test_any_words_give_an_answer_or_a_refusal_and_an_unknown_one_is_never_passed_over(builtin, words):
    asker = person("ciso")

    assert engine_ask(asker, Question(text=" ".join(words))).outcome in ("answered", "not_understood")
    assert engine_ask(asker, Question(text=" ".join(["zxqv", *words]))).outcome == "not_understood"

"""A follow-up edits the query before it."""

import pytest

from assistant.planner.plan import PageRecord


def references(answer):
    return {card.reference for card in answer.results[-1].records}


@pytest.mark.parametrize(
    ("first", "then", "as_one_question"),
    [
        ("critical risks", "only the overdue ones", "overdue critical risks"),
        ("critical risks", "what about high?", "high priority risks"),
        ("overdue action plans", "only in the laboratories", "overdue action plans in the laboratories"),
        ("overdue action plans", "except the laboratories", "overdue action plans outside the laboratories"),
        ("overdue critical action plans", "also the high ones", "overdue critical or high action plans"),
        ("risques ouverts des laboratoires", "et pour les cliniques ?", "risques ouverts des cliniques"),
        ("active suppliers", "seulement les archivés", "archived suppliers"),
        ("open risks", "by priority", "open risks by priority"),
        ("open risks", "those with no treatment plan", "open risks with no treatment plan"),
        ("critical risks", "and their treatment plans?", "treatment plans for critical risks"),
        ("top 5 risks", "and their treatment plans?", "treatment plans of the top 5 risks"),
        ("Priya's action plans", "and her risks?", "Priya's risks"),
        ("overdue critical decisions", "whatever the priority", "overdue decisions"),
        ("action plans due in 2026", "2027?", "action plans due in 2027"),
        ("critical risks in the labs", "now across the whole group", "critical risks"),
        ("overdue action plans", "les exigences correspondantes", "requirements with overdue action plans"),
        (
            "medium priority risks",
            "how many of those have a supplier?",
            "medium priority risks with a supplier",
        ),
        ("Priya's treatment plans", "oh and Jérôme's as well", "treatment plans of Priya or Jérôme"),
        ("RISK-7", "which supplier?", "suppliers linked to RISK-7"),
        ("critical risks in the labs", "any scope", "critical risks"),
        (
            "plans d'action de Jérôme",
            "ils répondent à quelles exigences ?",
            "requirements with Jérôme's action plans",
        ),
        ("critical risks", "overdue risks", "overdue risks"),
        ("critical risks", "who owns AP-7?", "who owns AP-7?"),
    ],
)
def test_a_follow_up_gives_what_one_question_would(converse, first, then, as_one_question):
    followed, whole = converse(first, then), converse(as_one_question)

    assert followed.outcome == "answered"
    assert references(followed) == references(whole)
    assert followed.results[-1].total == whole.results[-1].total
    assert len(followed.results[-1].groups) == len(whole.results[-1].groups)


def test_a_ranking_is_narrowed_among_its_own_records(converse):
    top, overdue = converse("top 5 risks"), converse("overdue risks")

    narrowed = converse("top 5 risks", "which of them are overdue?")

    assert references(narrowed) == references(top) & references(overdue)


def test_a_link_that_does_not_exist_is_declined(converse):
    assert converse("overdue action plans", "and their risks?").outcome == "not_understood"


def test_the_previous_review_is_the_one_before(converse):
    last = converse("the last review's decisions")

    before = converse("the last review's decisions", "and the previous review?")

    assert references(before) and references(before).isdisjoint(references(last))


def test_this_risk_is_the_one_on_the_page(ask):
    page = PageRecord(kind="risks", reference="RISK-3")

    assert ask("what are its treatment plans?", record=page).results[0].total == 4
    assert "Claire Fontaine" in ask("qui est responsable de ce risque ?", record=page).summary
    assert ask("treatment plans for this risk").outcome == "not_understood"
    assert ask("risks of this supplier", record=page).outcome == "not_understood"

import pytest


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("how many suppliers are there?", "There are 22 suppliers."),
        ("critical suppliers in France", "3 suppliers match (criticality: critical; country: France)."),
        ("Who owns RISK-12?", "RISK-12 “Backups cannot be restored in time”: owner is Daniel Achterberg."),
        ("When is AP-7 due?", "AP-7 “Clear the backlog of critical patches”: due date is 30 Oct 2026."),
        ("who owns DEC-14", "DEC-14 “Publish a vulnerability disclosure page”: owner is not set."),
        ("biggest risk", "Level, highest first: RISK-3 “Ransomware halts clinical systems” (25)."),
        ("latest measurement of IND-2", "(20 Dec 2026, 86)"),
        ("issues by type", "By type: Internal (5), External (5)."),
        ("compliance rate of FW-3", "compliance rate is 30% (3 of 10)."),
        ("combien de décisions annulées ?", "1 décision correspond (statut\xa0: annulé)."),
        ("exigences de Tom Whitaker", "Aucune exigence ne correspond (responsable\xa0: Tom Whitaker)."),
        ("quelle est l'échéance de AP-7 ?", "30 oct. 2026"),
    ],
)
def test_the_sentence_says_what_was_asked_in_the_askers_language(ask, question, sentence):
    answer = ask(question)

    assert sentence in answer.summary
    assert answer.summary_source == "local"


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("average level of risks", "Average level: "),
        ("top 10 risks", "First 10 of 48 risks. Level, highest first: RISK-3 “Ransomware halts"),
        ("which country has the most suppliers?", "By country, the most suppliers: France ("),
        ("owners with more than 3 risks", "By owner, number of risks > 3: "),
        ("biggest risk of each owner", "For each owner, level, highest first: RISK-3 "),
        ("is RISK-3 critical?", "Yes. RISK-3 “Ransomware halts clinical systems”: priority is Critical."),
        ("measurements by month", "There are 96 measurements. By month of date, from Jul 2024 to Dec 2026, "),
        ("everything overdue", "Found: "),
    ],
)
def test_the_answer_comes_first(ask, question, sentence):
    assert ask(question).summary.startswith(sentence)


@pytest.mark.parametrize(
    ("question", "ending"),
    [("top 10 risks", "; 7 more."), ("review dates of the critical risks", " And 2 more.")],
)
def test_a_sentence_that_names_only_some_records_counts_the_others(ask, question, ending):
    assert ask(question).summary.endswith(ending)

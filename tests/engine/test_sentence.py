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

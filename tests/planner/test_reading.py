"""How the built-in planner reads a question about the demo."""

import pytest

from tests.support.imports import imported

READINGS = {
    "risk acceptances expiring between now and the end of June": (
        "risk_acceptances · Valid until: from today to 30 Jun 2027"
    ),
    "lowest and highest level of risks": "risks · Lowest level · Highest level",
    "Which treatment plans for critical risks are overdue?": (
        "treatment_plans · Risk (Priority: critical) · Overdue"
    ),
    "suppliers with no open risks": "suppliers · Without risks (Open)",
    "support assets from a supplier whose contract has expired": "support_assets · Supplier (Expired)",
    "essential assets with not a single risk": "essential_assets · Without risks",
    "single biggest risk": "risks · Level, highest first · First 1",
    "risks that Priya does not own": "risks · Owner: not Priya Raman",
    "risks outside the labs": "risks · Scope: not Laboratories",
    "risks of at least high priority": "risks · Priority ≥ High",
    "action plans less than 50% done": "action_plans · Progress < 50%",
    "action plans due in March": "action_plans · Due date: from 1 Mar 2027 to 31 Mar 2027",
    "measurements since July": "measurements · Date: from 1 Jul 2026",
    "action plans due by the end of Q1 2027": "action_plans · Due date: until 31 Mar 2027",
    "treatment plans that aren't due until 2028": "treatment_plans · Due date: from 1 Jan 2028",
    "action plans more than 30 days overdue": "action_plans · Overdue · Due date: before 1 Dec 2026",
    "which action plans are overdue today?": "action_plans · Overdue",
    "contracts ending in Q1 '27": "suppliers · Contract end date: from 1 Jan 2027 to 31 Mar 2027",
    "critical versus high risks": "risks · Priority: critical or high · By priority",
    "acceptances marked active even though they have expired": "risk_acceptances · Status: active · Expired",
    "requirements that nobody has assessed": "requirements · Status: not assessed",
    "security training completion measurments": "measurements · Indicator: Security training completion",
    "What action plans has Priya got on her plate?": "action_plans · Owner: Priya Raman",
    "nist controls": "requirements · Framework: NIST Cybersecurity Framework",
    "risks in Genomics": "risks · Scope: Genomics Unit",
    "scopes directly under Orvelane Health Group": "scopes · Parent: Orvelane Health Group",
    "risks that are critical or overdue": "risks · Priority: critical or Overdue",
    "suppliers with more than 2 risks": "suppliers · Number of risks > 2",
    "which supplier has the most risks": "suppliers · Number of risks, highest first · First 1",
    "risks with only one treatment plan": "risks · Number of treatment plans = 1",
    "risques non critiques et non clos": "risks · Priorité : sauf critique · Statut : sauf clos",
    "risques dont la probabilité et l'impact valent 2": "risks · Vraisemblance = 2 · Impact = 2",
    "Je ne veux que les décisions critiques": "decisions · Priorité : critique",
    "fournisseurs ayant au moins un risque critique": "suppliers · Avec risques (Priorité : critique)",
    "Identify the risks that have a risk acceptance": "risks · With risk acceptances",
    "could you make me a list of open action plans": "action_plans · Open",
    "quels indicateurs ne sont pas à l'objectif": "indicators · Hors cible",
    "reviews held on the planned date": "management_reviews · Held date = Planned date",
    "which suppliers' contracts have already run out": "suppliers · Expired",
    "treatment plans in progress today": "treatment_plans · Status: in progress",
    "fournisseurs allemands": "suppliers · Pays : Germany",
}


@pytest.mark.parametrize("question", READINGS)
def test_a_question_is_read_as(read, question):
    assert read(question) == READINGS[question]


@pytest.mark.parametrize(
    "question",
    [
        "risks closed in 2026",
        "indicateurs en pourcentage qui n'atteignent pas leur cible",
        "what's Daniel's mobile number? need to call him",
        "high impact risks",
        "cyber risks",
        "conduct risks by owner",
        "operational risks",
        "suppliers that keep records",
        "suppliers that use AI",
        "suppliers outside Europe",
        "supplier contacts",
        "who approved CHG-6",
        "changes approved by Priya",
        "risks raised by Priya",
        "Who used to own RISK-12?",
        "risks we have never reviewed",
        "action plans due 01/02/2027",
        "action plans due on 31 February 2027",
        "biens supports sous garantie",
        "How many security incidents did we have last month?",
        "close RISK-7",
        "RISK-999",
        "high-risk suppliers",
        "Show the risks. I only want the expensive ones.",
        "only the non-compliant ones",
        "total annual spend on critical suppliers",
        "On what date was RISK-12 first entered in the register?",
        "which KPIs are we missing?",
        "Welche Risiken sind überfällig?",
    ],
)
def test_a_question_that_the_register_cannot_answer_is_declined(ask, question):
    answer = ask(question)

    assert (answer.outcome, answer.results) == ("not_understood", [])


@pytest.mark.parametrize(
    ("question", "plainly"),
    [
        ("who's sitting on the most overdue action plans", "which owner has the most overdue action plans"),
        ("each person's most advanced objective", "objective with the highest progress for each owner"),
        ("le niveau moyen des risques de chaque personne", "average risk level by owner"),
        ("niveau maximal de risque par actif essentiel", "maximum risk level by asset"),
        ("taux d'exigences conformes dans FW-3", "what share of FW-3 requirements are compliant"),
        ("how many different people own at least one action plan", "how many distinct action plan owners"),
        ("on a des fournisseurs en Espagne ou pas ?", "do we have any suppliers in Spain?"),
        ("risks that have a supplier but no asset", "risks with a supplier and without an asset"),
        (
            "risks whose impact is at least 3 above their likelihood",
            "risks whose impact exceeds likelihood by 3 or more",
        ),
        ("actifs essentiels liés à un seul risque", "essential assets with exactly one risk"),
        ("hang on, is Scribewell still an active supplier?", "is Scribewell an active supplier?"),
    ],
)
def test_two_wordings_give_one_query(ask, question, plainly):
    def figures(answer):
        [result] = answer.results
        return result.total, [each.value for each in result.figures], sorted(g.count for g in result.groups)

    assert figures(ask(question)) == figures(ask(plainly))


def test_a_question_across_lists_gives_a_result_for_each(ask):
    kinds = {result.kind for result in ask("tout ce qui est en retard").results}

    assert {"action_plans", "treatment_plans", "decisions"} <= kinds


def test_a_quantifier_is_kept(ask):
    every = ask("risks whose treatment plans are all completed").results[0]
    some = ask("risks with a completed treatment plan").results[0]

    assert 0 < every.total < some.total


def test_the_group_with_the_most_counts_only_what_was_said(ask):
    tied = ask("which scope has the most critical risks").results[0].groups
    counts = [group.count for group in ask("critical risks by scope").results[0].groups]

    assert {group.count for group in tied} == {max(counts)}


def test_the_latest_of_each_group_is_one_for_each(ask):
    assert ask("latest measurement per indicator").results[0].total == 8


def test_a_declined_question_names_its_words_and_offers_ones_that_work(ask):
    answer = ask("critical risks with a big budget")

    assert answer.not_understood == ["big budget"]
    assert {ask(each).outcome for each in answer.suggestions} == {"answered"}


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("Sophie's risks", {"Risks · Owner: Sophie Brennan", "Risks · Owner: Sophie Lefèvre"}),
        ("how many assets", {"Essential assets", "Support assets"}),
    ],
)
def test_two_readings_are_both_offered(ask, question, labels):
    options = ask(question).options

    assert {option.label for option in options} == labels
    assert {ask(question, edited=option.steps).outcome for option in options} == {"answered"}


def test_a_slip_is_mended_and_told(ask):
    assert ask("critcal suppliers").notices == ["I read “critcal” as “critical”."]


def test_a_sentence_that_is_only_chat_is_left_aside_and_told(ask, read):
    question = "I am preparing a slide. Which decisions are overdue?"

    assert read(question) == "decisions · Overdue"
    assert ask(question).notices[0] == "I left “I am preparing a slide” aside."


def test_a_hidden_name_is_not_recognised(ask):
    hidden, absent = ask("risks of Nuvelis", "contributor"), ask("risks of Zorbatex", "contributor")

    assert hidden.summary.replace("Nuvelis", "Zorbatex") == absent.summary


def test_a_status_typed_as_open_does_not_change_what_open_means(ask, read):
    imported("reference,title,status\nR-A,Imported,Open\n")

    assert read("open risks") == "risks · Open"
    assert ask("risks with the status Open").results[0].total == 1


def test_a_new_record_is_known_at_once_and_captures_no_ordinary_question(ask, read):
    assert ask("Quokka escape").outcome == "not_understood"
    imported("reference,title\nR-A,Quokka escape\nR-B,Open risks\n")

    assert ask("Quokka escape").results[0].records[0].reference == "R-A"
    assert read("open risks") == "risks · Open"


def test_a_column_is_not_given_to_a_change_of_a_linked_record(ask):
    answer = ask("progress of treatment plans for risks that got worse")

    assert (answer.outcome, "No change to the risks" in answer.summary) == ("not_understood", True)

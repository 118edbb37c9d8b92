"""Questions in which one small word, or the order of the words, decides the answer."""

import pytest

from tests.support.answers import references_found
from tests.support.imports import import_as_lists

SHEETS = {
    "Kilns.csv": """\
Kiln No,Kiln,Works,Fuel,Status,Keeper,Shelves,Burners,Last Calibrated,Cal Due
K1,Ash,Hull,Gas,In use,Ann Lee,10,2,2025-03-05,2026-03-05
K2,Birch,Hull,Wood,Out of service,Ann Lee,20,30,2026-06-05,2029-06-05
K3,Cedar,York,Gas,In use,Bob Ray,30,4,2026-01-10,2029-01-10
K4,Deal,Bath,Wood,In use,Cy Dunn,40,5,2026-12-10,2029-12-10
""",
    "Repairs.csv": """\
Repair No,Repair,Kiln No,Trade,Owner,Status,Due,Cost (£),Response Time (days)
W1,Reline door,K1,Masonry,Ann Lee,Done,2026-03-10,100,5
W2,Swap valve,K1,Plumbing,Bob Ray,Not started,2026-06-10,200,40
W3,Patch roof,K2,Masonry,Ann Lee,Done,2026-12-10,300,100
W4,Seal flue,K3,Masonry,Bob Ray,In progress,2026-08-10,400,20
W5,Fit fan,K3,Wiring,Bob Ray,Done,2029-03-10,900,10
""",
    "Cases.csv": """\
Ref,Summary,Kiln No,Sort,Status,Report Filed,Opened,Resolved On,Delay (min),H&S Mark,Last Review,Next Review
C1,Tripped on a hose,K1,Fall,Resolved,Yes,2025-05-01,2025-05-04,30,80,2026-01-01,2026-06-01
C2,Flue blocked,K2,Smoke,Resolved,No,2025-06-01,2025-09-01,90,,2026-01-01,2029-06-01
C3,Slid off a step,K2,Fall,Open,Yes,2026-02-01,,120,60,2026-01-01,2029-06-01
C4,Soot in the yard,K3,Smoke,Resolved,Yes,2026-03-01,2026-03-20,10,70,2026-01-01,2029-06-01
""",
    "Plan d'assainissement.csv": """\
Réf,Chantier,Kiln No,Porteur,Secteur,Budget (€),Dépensé (€),Tonnage évacué (t),Date cible,Dernière visite
A1,Curage,K1,Eva Roux,Nord,100,150,60,2026-03-01,2025-04-01
A2,Drainage,K1,Luc Petit,Nord,200,100,10,2026-06-01,2024-04-01
A3,Pompage,K2,Luc Petit,Sud,300,300,20,2026-09-01,2025-05-01
""",
}
RECORDS = {
    "kilns hors service": {"K2"},
    "kilns overdue for calibration": {"K1"},
    "repairs that are Not started and not Done": {"W2"},
    "kilns not in Hull or with shelves under 15": {"K1", "K3", "K4"},
    "kilns, Hull excluded": {"K3", "K4"},
    "repairs that are Wiring rather than Masonry": {"W5"},
    "kilns with shelves over 10 but under 40": {"K2", "K3"},
    "kilns with shelves below 20 or above 30": {"K1", "K4"},
    "kilns with shelves not between 15 and 35": {"K1", "K4"},
    "kilns with shelves 20-30": {"K2", "K3"},
    "kilns with shelves of 10 or 40": {"K1", "K4"},
    "kilns with shelves from 30": {"K3", "K4"},
    "kilns with neither shelves nor burners above 25": {"K1"},
    "repairs with a maximum cost of 200": {"W1", "W2"},
    "repairs with a minimum cost of 400": {"W4", "W5"},
    "repairs whose cost reaches 400": {"W4", "W5"},
    "repairs that took more than 30 days to answer": {"W2", "W3"},
    "repairs W2 to W4": {"W2", "W3", "W4"},
    "kilns not covered by any repair": {"K4"},
    "kilns missing from the repairs": {"K4"},
    "kilns not covered by a Plumbing repair": {"K2", "K3", "K4"},
    "kilns that have repairs but no open ones": {"K2"},
    "kilns with repairs, but none overdue": {"K2"},
    "repairs due in March or June 2026": {"W1", "W2"},
    "repairs due in 2026 except December": {"W1", "W2", "W4"},
    "repairs due in Q1 and Q3 2026": {"W1", "W4"},
    "repairs due in the first 6 months of 2026": {"W1", "W2"},
    "repairs due more than 3 months from now": {"W5"},
    "which kilns have an open case against them?": {"K2"},
    "kilns that have repairs, none of which is overdue": {"K2"},
    "kilns that had a case in 2025 but none in 2026": {"K1"},
    "Masonry repairs that have yet to be Done": {"W4"},
    "repairs that are not due yet": {"W5"},
    "repairs more than 5 months past their due date": {"W2"},
    "repairs that are either Masonry and Done, or Plumbing and Not started": {"W1", "W2", "W3"},
    "repairs that are Wiring, cost under 150, or both": {"W1", "W5"},
    "cases resolved within a week": {"C1"},
    "which case took the longest to resolve?": {"C2"},
    "cases with more than an hour of delay": {"C2", "C3"},
    "cases with no H&S mark": {"C2"},
    "when is C1 next due for review?": {"C1"},
    "chantiers qui dépassent leur budget de plus de 20": {"A1"},
    "which falls have yet to be resolved?": {"C3"},
    "repairs due in 2026, whether or not they are Masonry": {"W1", "W2", "W3", "W4"},
    "Wiring repairs and those of Ann Lee": {"W1", "W3", "W5"},
    "repairs, leaving out Wiring ones and anything of Ann Lee": {"W2", "W4"},
    "of the two repairs with the highest cost, which are Masonry?": {"W4"},
    "kilns with some but not all of their repairs Done": {"K1", "K3"},
    "kilns with repairs whose total cost is over 1,000": {"K3"},
    "cases opened in March 2026 but not resolved until 2026": {"C4"},
    "repairs over 150 days past their due date": {"W2"},
    "which kilns have had a fall?": {"K1", "K2"},
    "repairs due at least 30 days from now": {"W5"},
    "besides Ash, which kilns have had a Smoke case?": {"K2", "K3"},
    "cases opened at least 30 days before their resolved on date": {"C2"},
    "chantiers qui n'ont pas été visités l'an dernier": {"A2"},
    "kilns qui ne sont couverts par aucun chantier": {"K3", "K4"},
    "kilns qui n'ont qu'un chantier": {"K2"},
    "kilns qui n'ont que des repairs Masonry": {"K2"},
    "chantiers que Luc Petit ne porte pas": {"A1"},
    "chantiers avec date cible au plus tôt le 2026-06-01": {"A2", "A3"},
    "chantiers avec date cible le 2026-06-01 ou avant": {"A1", "A2"},
    "chantiers dont le dépensé ne dépasse pas le budget": {"A2", "A3"},
    "chantiers avec plus de 50 tonnes évacuées": {"A1"},
}
GROUPS = {
    "which trade has a total cost over 500?": {"Masonry", "Wiring"},
    "who has more than £1,000 of cost in total?": {"Bob Ray"},
    "in which works are all the kilns In use?": {"York", "Bath"},
    "quels secteurs cumulent plus de 250 € de dépensé ?": {"Sud"},
    "trade with at least 2 repairs": {"Masonry"},
    "which trade has no open repairs?": {"Wiring"},
    "which works has only Gas kilns?": {"York"},
    "which works has the highest percentage of Wood kilns?": {"Bath"},
}
VERDICTS = {
    "is the total cost of repairs above 1,000?": True,
    "is the average cost of repairs below 300?": False,
    "did we file a report for every fall?": True,
    "are Smoke cases always resolved?": True,
    "does every kiln have a repair?": False,
    "are W1 and W2 both Masonry?": False,
}
DECLINED = (
    "kilns in service",
    "chantiers avec un budget d'environ 200",
    "top 10% of repairs by cost",
    "what share of total cost comes from Masonry repairs?",
    "ratio of Gas to Wood kilns",
    "kilns with the same fuel as K1",
    "is K1 the kiln with the most shelves?",
    "who has more repairs than Ann Lee?",
    "is Ann Lee the only person who owns Masonry repairs?",
    "repairs at kilns we don't own",
    "kilns with burners under half their shelves",
    "kilns with a case in 2025 and again in 2026",
    "chantiers qui ont dépensé plus de 75 % de leur budget",
    "combien de budget non dépensé au total sur les chantiers ?",
    "billable hours by keeper",
)


@pytest.fixture(autouse=True)
def sheets(builtin):
    import_as_lists(SHEETS)


def test_records(ask):
    assert references_found(ask, RECORDS) == RECORDS


def test_groups(ask):
    assert {q: {group.label for each in ask(q).results for group in each.groups} for q in GROUPS} == GROUPS


def test_verdicts(ask):
    figures = {q: [figure.value for each in ask(q).results for figure in each.figures] for q in VERDICTS}

    assert {q: [v for v in values if isinstance(v, bool)] for q, values in figures.items()} == {
        q: [verdict] for q, verdict in VERDICTS.items()
    }


def test_two_counts(ask):
    answer = ask("how many repairs does Bob Ray own, and how many of those are open?")

    assert [result.total for result in answer.results] == [3, 2]


def test_a_value_that_could_be_a_verb_is_what_is_counted(ask):
    assert ask("how many falls happened at Wood kilns?").results[0].total == 1


def test_a_total_of_the_first_few(ask):
    assert ask("total cost of the top 2 repairs by cost").results[0].figures[0].value == 1300


def test_what_cannot_be_computed_is_not_answered_with_something_near(ask):
    assert [q for q in DECLINED if ask(q).outcome != "not_understood"] == []

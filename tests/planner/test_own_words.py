"""Questions in the words of a sheet that askgrc has never met."""

import pytest

from tests.support.answers import references_found
from tests.support.imports import imported

SHIPS = """Vessel Code,Vessel Name,Flag,Year Built
V1,Aurora,Panama,1998
V2,Borealis,Malta,2015
V3,Corsair,Panama,2009
"""
NCS = """NC No,Description,Vessel Code,Area,Status,Date Raised,Budget (£k),Spent (£k),Port Told
N-1,Fire door wedged open,V1,Fire safety,Closed,2026-02-03,10,12,Yes
N-2,Lifeboat winch seized,V1,Lifesaving,Open,2026-05-20,40,5,No
N-3,Oil record book gaps,V2,Pollution,Open,2026-05-28,2,3,Yes
N-4,Extinguishers out of date,V1,Fire safety,Open,2025-11-02,1,0,No
N-5,Radar display faulty,V2,Lifesaving,Closed,2026-09-14,25,25,No
N-6,Bilge alarm silenced,V2,Pollution,Closed,2026-09-30,4,1,No
"""
RECORDS = {
    "open NCs": {"N-2", "N-3", "N-4"},
    "non-conformités ouvertes en 2026": {"N-2", "N-3"},
    "fire safety or pollution NCs that are closed": {"N-1", "N-6"},
    "NCs with a budget over £20,000": {"N-2", "N-5"},
    "NCs that are over budget": {"N-1", "N-3"},
    "NCs with a higher budget than N-1": {"N-2", "N-5"},
    "NCs where the port was not told": {"N-2", "N-4", "N-5", "N-6"},
    "open NCs on Panama vessels": {"N-2", "N-4"},
    "vessels with no NCs": {"V3"},
    "vessels with more than one open NC": {"V1"},
    "which vessels have no NC at all?": {"V3"},
    "vessels with no linked NC": {"V3"},
    "the two oldest vessels": {"V1", "V3"},
}
FIGURES = {"total spent on closed NCs": 38, "what share of NCs are open?": 50, "N-2 is closed?": False}


@pytest.fixture(autouse=True)
def fleet(builtin):
    imported(SHIPS, name="Vessels.csv")
    imported(NCS, name="NC Log.csv")


def test_records(ask):
    assert references_found(ask, RECORDS) == RECORDS


CALLS = """Call No,Summary,Source,Opened,Delay (mins),HiPo,Status
C-1,Engine would not start,Internal audit,2026-01-05,30,Yes,Open
C-2,Ramp jammed,Crew,2026-02-11,150,No,Closed
C-3,Fog in the channel,Crew,2026-05-02,200,Yes,Closed
"""


@pytest.mark.parametrize(
    ("question", "references"),
    [
        ("calls that weren't found by internal audit", {"C-2", "C-3"}),
        ("calls delayed by more than two hours", {"C-2", "C-3"}),
        ("HiPo calls", {"C-1", "C-3"}),
        ("calls opened per quarter", {"C-1", "C-2", "C-3"}),
    ],
)
def test_a_headings_words_in_other_forms(ask, question, references):
    imported(CALLS, name="Calls.csv")
    [result] = ask(question).results

    assert result.total == len(references)
    assert {card.reference for card in result.records} <= references


def test_figures(ask):
    assert {question: ask(question).results[0].figures[0].value for question in FIGURES} == FIGURES


def test_groups(ask):
    groups = ask("open NCs by area").results[0].groups

    assert {group.label: group.count for group in groups} == {
        "Fire safety": 1,
        "Lifesaving": 1,
        "Pollution": 1,
    }


def test_a_state_that_the_list_cannot_have_is_declined_with_the_reason(ask):
    answer = ask("overdue vessels")

    assert (answer.outcome, "no due dates" in answer.summary) == ("not_understood", True)


def test_a_list_of_partners_is_not_a_list_of_people(ask):
    imported(
        "Partner ref,Partner name,Standards\nP-1,Acme Aid,IFS + BRC\nP-2,Acme Care,IFS\n", name="Partners.csv"
    )
    imported(
        "Concern ref,Summary,Partner ref\nC-1,Cash missing,P-1\nC-2,Late return,P-1\n", name="Concerns.csv"
    )

    assert ask("concerns against Acme Aid").results[0].total == 2
    assert [card.title for card in ask("partners without BRC").results[0].records] == ["Acme Care"]


def test_a_mitigated_action_is_not_overdue(ask):
    before = ask("overdue action plans").results[0].total
    imported("ID,Action,Status,Due date\nA-1,Fit a lock,Mitigated,2021-08-13\n", name="action plans.csv")

    assert ask("overdue action plans").results[0].total == before


def test_a_first_column_of_keys_is_the_reference_of_a_built_in_kind_too(ask):
    imported(
        "Party ID,Company,Country\nTP001,Acme Haulage,Ireland\nTP002,Acme Cloud,Malta\n",
        name="Third Parties.csv",
    )

    assert [card.title for card in ask("TP002").results[0].records] == ["Acme Cloud"]


def test_words_that_a_heading_shares_with_grammar_or_a_status(ask):
    imported(
        """Defect #,Title,State,Cost to Fix,Found,Fixed On,Last Review
F1,Door,Fixed,"£1,200",2026-01-01,2026-01-10,2026-11-01
F2,Lock,Assessing,"£30,500",2026-02-01,,2024-01-15
F3,Gate,Fixed,"£4,000",2026-03-01,2026-05-01,2026-06-01
F4,Wall,Fixed,"£2,000",2026-03-01,2026-03-05,2026-06-01
""",
        name="Snags.csv",
    )
    expected = {
        "costliest defect to fix": ["F2"],
        "defects costing more than £3,000": ["F2", "F3"],
        "open defects": ["F2"],
        "defects fixed within 14 days of being found": ["F1", "F4"],
        "defects pas revus depuis plus d'un an": ["F2"],
    }

    assert {
        q: [card.reference for each in ask(q).results for card in each.records] for q in expected
    } == expected


def test_a_unit_agrees_with_its_number(ask):
    imported("Ref,Title,Lag,Délai\nL1,Mail,1 day,1 jour\nL2,Chat,2 days,2 jours\n", name="Outages.csv")
    expected = {
        "total lag of outages": "3 days",
        "average lag of outages": "1.5 days",
        "total lag of L1": "1 day",
        "total délai of outages": "3 jours",
        "average délai of outages": "1.5 jour",
    }

    assert {question: ask(question).results[0].figures[0].text for question in expected} == expected


def test_a_column_that_names_each_row_is_its_title_though_the_names_look_like_peoples(ask):
    imported(
        "Partner Code,Partner,Sector\nP1,Amani Health,Food\nP2,Baraka Works,Health\n", name="Vetting.csv"
    )

    assert [card.title for card in ask("health partners").results[0].records] == ["Baraka Works"]

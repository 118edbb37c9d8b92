"""Sheets and wordings that once gave the answer to another question, or none."""

import pytest

from tests.support.answers import references_found
from tests.support.imports import import_as_lists, imported

SHEETS = {
    "Depots.csv": """\
Depot Code,Depot Name,Region,No. of Bays,RTO (hrs),Retention (months),Trend,State,Next Review
D1,Hull yard,North,4,4,12,Increasing,Validated,2026-03-01
D2,York yard,North,12,48,60,Stable,Validated,2028-03-01
D3,Bath yard,South,7,8,120,Increasing,Retired,2026-03-01
""",
    "Mishaps.csv": """\
Ref,Summary,Depot Code,Stn,Kind,MOR Filed,Investigator,Status,Raised,Fix By,Fixed On,Spend to Date £
M-1,Door struck,D1,MAN,Vehicle damage,Yes,Ann Lee,Fixed,2026-01-01,2026-03-01,2026-01-11,41000
M-2,Mirror lost,D1,MAN,Vehicle damage,Yes,Ann Lee & Bob Ray,Fixed,2026-02-01,2026-04-01,2026-02-21,42000
M-3,Back strained,D2,EDI,Injury,No,Bob Ray,Triaged,2026-03-01,2026-05-01,,43000
M-4,Fire door propped,D3,EDI,Injury,No,Cy Dunn,Triaged,2026-04-01,2028-06-01,,44000
""",
    "NC Log.csv": """\
NC No,Issue,Buyer,Status,Mishap,Extensions,Duration (mins),Batches,Cost,Within Appetite?
N1,Seal split,Nina Partridge,Complete,M-3,0,30,2,£100,Yes
N2,Label wrong,Nina Partridge,In progress,M-1,2,300,3,£200,No
N3,Pallet wet,Sean Tierney,In progress,M-4,0,500,4,£400,Yes
N4,Lid loose,Sean Tierney,Complete,M-4,1,20,5,£800,Yes
N5,Tape short,Sean Tierney,Complete,M-4,1,10,6,£1600,Yes
""",
    "Site Improvement Plan.csv": """\
Item,Improvement,Family,Critical,By when,Done?,Mins Down,Recovered,Price
I1,Plan the rota,Staff,Yes,2026-01-01,Yes,30,£0,£500
I2,Mend the roof,Estate,Yes,2026-01-01,No,200,£20,£300
I3,Paint the hall,Estate,No,2028-01-01,No,100,£0,£400
""",
    "Mesures QSE.csv": """N°,Intitulé,Thème,Mise en œuvre,Détectée le,Geste commercial (€)
Q1,Badges,Physique,En place,2026-05-01,"€1,200"
Q2,Clôture,Physique,En place,2026-02-01,"€2,300"
Q3,Charte,Humain,En cours,2026-03-01,"€4,000"
""",
}
RECORDS = {
    "depots with more than 10 bays": {"D2"},
    "depots with an RTO under 24 hours": {"D1", "D3"},
    "depots with a retention over 3 years": {"D2", "D3"},
    "north depots that are increasing": {"D1"},
    "depots overdue for review": {"D1"},
    "which mishap has been open the longest?": {"M-3"},
    "mishaps investigated by Bob Ray": {"M-2", "M-3"},
    "mishaps of Bob, open or closed": {"M-2", "M-3"},
    "I need the injury mishaps for the audit committee": {"M-3", "M-4"},
    "what does Nina Partridge own?": {"N1", "N2"},
    "NCs that Sean still has to complete": {"N3"},
    "NCs whose mishap is fixed": {"N2"},
    "NCs with no extensions": {"N1", "N3"},
    "NCs longer than 4 hours": {"N2", "N3"},
    "NCs out of appetite": {"N2"},
    "how long did N2 last?": {"N2"},
    "mishaps that took more than 2 weeks to fix": {"M-2"},
    "overdue improvement plan items": {"I2"},
    "improvements longer than two hours": {"I2"},
    "improvements where we recovered nothing": {"I1", "I3"},
    "mishaps still to be fixed": {"M-3", "M-4"},
    "mishaps from 2026 that are not fixed": {"M-3", "M-4"},
    "la plus ancienne mesure QSE": {"Q2"},
}
FIGURES = {
    "was an MOR filed for every vehicle damage mishap?": True,
    "how many days does it take us on average to fix a mishap?": 15,
    "what is the cost of the open NCs?": 600,
    "average price per critical improvement": 400,
    "total spend to date of mishaps": 170_000,
    "toutes les mesures QSE du thème Physique sont-elles en place ?": True,
    "montant total des gestes commerciaux": 7500,
}
GROUPS = {
    "mishaps by station": {"MAN": 2, "EDI": 2},
    "who has the most NCs?": {"Sean Tierney": 3},
    "which family of improvements costs the most?": {"Estate": 2},
    "mishaps by region": {"North": 3, "South": 1},
    "how many mishaps did we fix each month?": {"2026-01": 1, "2026-02": 1},
}
DECLINED = ["overdue fire mishaps", "quel est le cours du thème Humain ?"]


@pytest.fixture(autouse=True)
def sheets(builtin):
    import_as_lists(SHEETS)


def test_records(ask):
    assert references_found(ask, RECORDS) == RECORDS


def test_figures(ask):
    found = {q: [figure.value for result in ask(q).results for figure in result.figures][:1] for q in FIGURES}

    assert found == {question: [value] for question, value in FIGURES.items()}


def test_groups(ask):
    found = {q: {g.value: g.count for each in ask(q).results for g in each.groups if g.value} for q in GROUPS}

    assert found == GROUPS


def test_what_has_no_sure_reading_is_declined(ask):
    assert {ask(question).outcome for question in DECLINED} == {"not_understood"}


def test_a_value_comes_before_a_word_of_grammar(ask):
    imported(
        """Ref,Duty,Frequency,Stage,Received On,Suivi par
O1,File the return,Quarterly,Draft,2026-01-05,Ann Lee
O2,Pay the levy,Quarterly,Received,2026-02-05,
O3,Renew the permit,Monthly,Closed,2026-05-05,Bob Ray
""",
        "--list",
        "Duties",
        name="Duties.csv",
    )
    totals = {
        "count of quarterly duties": 2,
        "draft duties": 1,
        "duties received by quarter": 3,
        "quels duties ne sont suivis par personne ?": 1,
    }

    assert [each.total for each in ask("open mishaps and closed duties for Bob Ray").results] == [1, 1]
    assert {q: sum(result.total for result in ask(q).results) for q in totals} == totals


def test_a_value_comes_before_another_name_for_its_list(ask):
    imported("Vendor,Kind,Gets data\nAcme,Outsourcer,No\nBolt,SDK,Yes\nCog,SDK,Yes\n", name="Vendors.csv")

    assert ask("do any outsourcers get data?").results[0].figures[0].value is False


@pytest.mark.parametrize(
    ("name", "header"),
    [("Audit findings.csv", "NC Ref,Audit,Finding"), ("écarts audit.csv", "Réf. écart,Origine,Constat")],
)
def test_the_findings_of_audits_are_not_audits(ask, name, header):
    before = ask("how many compliance assessments?").results[0].total
    rows = "".join(f"N{at},Internal,Door {at} was left open,Open\n" for at in range(4))

    assert imported(f"{header},Status\n{rows}", name=name)["created"] == 4
    assert ask("how many compliance assessments?").results[0].total == before

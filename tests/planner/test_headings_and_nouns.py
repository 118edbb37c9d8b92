"""Sheets whose headings share words with their lists' names, with grammar, or with each other."""

import pytest

from tests.support.answers import references_found
from tests.support.imports import import_as_lists

SHEETS = {
    "Fleet.csv": """\
Fleet No,Van Type,Station,Squad,Tier,SoF,Storeys,Output 2026,Last MOT,Next MOT Due,Uptime SLO,Uptime Actual
V1,Box,Hull,Ravens,Gold,Verified,1,100,2024-03-01,2027-02-01,99,98
V2,Box,York,Otters,Gold,Pending,2,300,2026-03-01,2028-02-01,99,99.5
V3,Flat,Hull,Otters,Iron,Verified,3,500,2026-06-01,2028-06-01,95,96
V4,Flat,Hull,Otters,Iron,Verified,1,600,2026-07-01,2028-06-01,95,96
V5,Flat,Bath,Otters,Iron,Verified,0,550,2026-07-01,2028-06-01,95,96
""",
    "MOT Snags.csv": """\
Ref,Summary,Fleet No,Snag Type,Class,Snag Owner,Status,Opened,Fix By,Fixed On,Amount Claimed £
S1,Door struck,V1,Collision,Minor,Ann Lee,Fixed,2026-01-01,2026-03-01,2026-01-01,100
S2,Mirror lost,V1,V&A,Minor,Ann Lee,Fixed,2026-02-01,2026-04-01,2026-04-01,200
S3,Lamp out,V2,V&A,Major,Bob Ray,Parts ordered,2026-03-01,2027-02-01,,900
S4,Seat torn,V3,Collision,Major,,CAPA raised,2026-04-01,2028-06-01,,400
S5,Horn stuck,V3,Wear,Minor,Bob Ray,Fixed,2026-04-01,2026-05-01,2026-06-01,50
""",
    "Couriers.csv": """\
Code,Courier,Country,SLA cible (%),SLA constaté (%)
K1,Acme,Poland,99,98
K2,Bolt,Ireland,99,99.5
K3,Cog,Poland,95,97
""",
    "Checks.csv": "Code,Check,Score %,Target %\nH1,Hands,80,90\nH2,Floors,95,90\n",
    "Partner Vetting.csv": """\
Partner Code,Partner Name,Region,ISO 14001,PCI Scope,Cover (£m),Insurance Expiry,H&S Audit Score,Audit Target
P1,Amani Trust,North,Y,In,2,2026-01-01,70,80
P2,Baraka Works,North,N,Out,10,2028-01-01,90,80
P3,Chege Haulage,South,N,Out,10,2028-01-01,95,80
P4,Dalia Homes,South,Y,In,10,2028-01-01,85,80
""",
    "Case Log.csv": """\
Case Ref,What Happened,Partner Code,Sort,Phase,Target Close,Actual Close,Days Lost,Budget USD,Spent USD
C1,Fell off a ladder,P1,Slip,Closed,2026-02-01,2026-03-01,3,100,150
C2,Wet floor,P1,Slip,Closed,2026-02-01,2026-01-15,4,100,20
C3,Cash missing,P2,Fraud,Investigation,2026-02-01,,0,100,90
C4,False invoice,P3,Fraud,With police,2028-02-01,,0,100,90
""",
}
RECORDS = {
    "where is V2 based?": {"V2"},
    "vans with more than 2 storeys": {"V3"},
    "vans owned by Ravens": {"V1"},
    "which squad owns V1?": {"V1"},
    "vans whose source of funds is pending": {"V2"},
    "vans missing their uptime SLO": {"V1"},
    "MOTs due in the next 90 days": {"V1"},
    "which van has gone longest since its last MOT?": {"V1"},
    "which vans have had a collision?": {"V1", "V3"},
    "V&A snags": {"S2", "S3"},
    "snags raised against vans in York": {"S3"},
    "snags fixed the same day they were opened": {"S1"},
    "snags fixed on or before the deadline": {"S1", "S2"},
    "Polish couriers": {"K1", "K3"},
    "quels couriers ne tiennent pas leur SLA ?": {"K1"},
    "checks below target": {"H1"},
    "partners that missed their audit target": {"P1"},
    "partners without ISO 14001 certification": {"P2", "P3"},
    "what's in PCI scope?": {"P1", "P4"},
    "partners with under £5m cover": {"P1"},
    "partners in any region but North": {"P3", "P4"},
    "which cases involve our North partners?": {"C1", "C2", "C3"},
    "cases we closed late": {"C1"},
    "overdue cases": {"C3"},
    "overspent cases": {"C1"},
    "cases that have spent less than half their budget": set(),
    "snags fixed later than the fix by date": {"S5"},
}
FIGURES = {
    "does every snag have an owner?": [False],
    "how many storeys do we look after in total?": [7],
    "days lost to slips": [7],
    "is P1's insurance still in date?": [False],
}
GROUPS = {
    "2026 output for each station": {"Hull": [1200, 400], "York": [300, 300], "Bath": [550, 550]},
    "average output of vans by tier": {"Gold": [200], "Iron": [550]},
    "which type of snag has claimed the most money in total?": {"V&A": [1100]},
    "for each snag owner, what percent of their snags are fixed?": {"Ann Lee": [100], "Bob Ray": [50]},
}


@pytest.fixture(autouse=True)
def sheets(builtin):
    import_as_lists(SHEETS)


def values(part):
    return [figure.value for figure in part.figures]


def test_records(ask):
    assert references_found(ask, RECORDS) == RECORDS


def test_figures(ask):
    assert {q: [value for each in ask(q).results for value in values(each)] for q in FIGURES} == FIGURES


def test_groups(ask):
    found = {
        q: {g.label: values(g) for each in ask(q).results for g in each.groups if g.value} for q in GROUPS
    }

    assert found == GROUPS

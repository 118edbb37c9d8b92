"""For each role and kind, tools, search and pages show the same records: those that the rules say."""

import re

import pytest
from django.db.models import ProtectedError

from assistant.register.kinds import KINDS
from assistant.register.models import Record
from assistant.tools.catalog import list_tool_name
from assistant.tools.search import search_everywhere
from tests.support.forms import Form, edit
from tests.support.imports import imported, record
from tests.support.register import demo_rows, person, signed_in, tool

pytestmark = pytest.mark.django_db

REVIEWS = {"management_reviews", "decisions", "isms_changes"}
READS = {
    "admin": set(KINDS),
    "ciso": set(KINDS),
    "auditor": set(KINDS),
    "contributor": set(KINDS) - REVIEWS,
    "viewer": {"frameworks", "requirements"},
    "coding": {"frameworks", "requirements"},
    "operator": set(),
}
PARENTS = {
    "decisions": ("review", "management_reviews"),
    "isms_changes": ("review", "management_reviews"),
    "treatment_plans": ("risk", "risks"),
    "risk_acceptances": ("risk", "risks"),
    "requirements": ("framework", "frameworks"),
    "measurements": ("indicator", "indicators"),
}


def scope_of(kind, row):
    if kind in PARENTS:
        link, parent = PARENTS[kind]
        return next(each["scope"] for each in demo_rows(parent) if each["reference"] == row[link])
    return row["reference"] if kind == "scopes" else row["scope"]


def expected(username, kind):
    rows = demo_rows(kind) if kind in READS[username] else []
    if username == "contributor":
        rows = [row for row in rows if scope_of(kind, row) in ("", "SCOPE-3", "SCOPE-5")]
    return {row["reference"] for row in rows}


def listed(client, kind):
    references, address = set(), f"/register/{kind}/"
    while address:
        page = client.get(address).text
        references |= set(re.findall(r'<td class="reference">([^<]+)', page))
        following = re.search(r'href="(\?page=\d+)" rel="next"', page)
        address = following and f"/register/{kind}/{following[1]}"
    return references


@pytest.mark.parametrize("username", READS)
def test_tools_search_and_pages_agree(username, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_MAX_RECORDS_PER_TOOL", "500")
    client = signed_in(username)
    for name, kind in KINDS.items():
        wanted = expected(username, name)
        result = tool(list_tool_name(name), username)
        found = {card.reference for card in search_everywhere(person(username), kind.prefix, limit=1000)}

        assert (result["error"] == "denied") == (name not in READS[username])
        assert ({card["reference"] for card in result["records"]}, result["total"]) == (wanted, len(wanted))
        assert {each for each in found if each.startswith(f"{kind.prefix}-")} == wanted
        assert listed(client, name) == wanted
        for each in {each.reference in wanted: each for each in Record.objects.filter(list=name)}.values():
            status = 200 if each.reference in wanted else 404 if name in READS[username] else 403
            assert client.get(each.get_absolute_url()).status_code == status


def test_a_link_to_a_hidden_record_shows_nothing_of_it():
    risk = record("risks", "RISK-20")  # in Laboratories; its supplier is not

    assert "Valdoré" in signed_in("ciso").get(risk.get_absolute_url()).text
    assert "Valdoré" not in signed_in("contributor").get(risk.get_absolute_url()).text
    assert "SUP-7" not in str(tool("list_risks", "contributor", group_by="supplier", show=["supplier"]))
    assert tool("list_risks", "contributor", reference="RISK-20", empty="supplier")["total"] == 1


def test_a_hidden_name_is_as_unknown_as_one_that_does_not_exist():
    hidden, absent = (tool("list_risks", "contributor", supplier=name) for name in ("SUP-7", "SUP-99"))

    assert hidden["error"] == "not_understood"
    assert str(hidden).replace("SUP-7", "SUP-99") == str(absent)


@pytest.mark.parametrize(
    "arguments",
    [
        {"has": "action_plans"},
        {"lacks_action_plans": {"open": True}},
        {"scope": "Clinics"},
        {"group_by": "scope"},
        {"framework_where": {"has": "compliance_assessments"}},
    ],
)
def test_filtering_through_an_unreadable_kind_is_denied(arguments):
    assert tool("list_requirements", "ciso", **arguments)["error"] is None
    assert tool("list_requirements", "viewer", **arguments)["error"] == "denied"


def test_a_child_is_phi_if_its_parent_is():
    [card] = tool("list_risk_treatment_plans", risk="RISK-9")["records"]

    assert card["phi"]
    assert not any(card["phi"] for card in tool("list_risk_treatment_plans", risk="RISK-3")["records"])


def test_what_decides_access_cannot_be_deleted():
    edit("ciso", "scopes", None, reference="SCOPE-X", title="Unused")
    limit = record("scopes", "SCOPE-X")
    person("viewer").scopes.add(limit)

    for each in (limit, record("risks", "RISK-3")):
        with pytest.raises(ProtectedError):
            each.delete()


def test_an_own_list_is_absent_for_a_role_until_it_is_opened(incidents, ask):
    address = record("incidents", "INC-001").get_absolute_url()
    for username in READS:
        client, reads = signed_in(username), username in ("admin", "ciso", "auditor")
        pages = (address, "/register/incidents/", "/register/incidents/export.csv")

        assert {client.get(page).status_code for page in pages} == {200 if reads else 404}
        assert ("/register/incidents/" in client.get("/").text) == reads
        assert ("incidents" in str(tool("lists", username)).lower()) == reads
        assert bool(search_everywhere(person(username), "debits doubled")) == reads
    closed, absent = (tool("query", "contributor", list=name) for name in ("incidents", "mishaps"))
    assert str(closed).replace("incidents", "mishaps") == str(absent)
    assert "INC-001" not in signed_in("contributor").get(record("suppliers", "SUP-2").get_absolute_url()).text


def test_an_own_list_has_scopes_and_sensitivity(incidents, ask):
    Form(signed_in("admin"), "/register/incidents/settings/").send(readers=["contributor", "ciso"])
    edit("ciso", "incidents", "INC-001", scope="SCOPE-5", sensitivity="phi")
    edit("ciso", "incidents", "INC-002", scope="SCOPE-2")
    cards = tool("query", "contributor", list="incidents")["records"]

    assert {card["reference"]: card["phi"] for card in cards} == {
        "INC-001": True,
        "INC-003": False,
        "INC-004": False,
    }
    assert listed(signed_in("contributor"), "incidents") == {"INC-001", "INC-003", "INC-004"}
    assert ask("incidents in York", "contributor").outcome == "not_understood"
    assert "York" not in signed_in("contributor").get("/register/incidents/").text


def plans_seen():
    """By the contributor, who is limited to SCOPE-3 and below: whether each is phi."""
    cards = tool("list_risk_treatment_plans", "contributor", search="zebra")["records"]
    return {card["reference"]: card["phi"] for card in cards}


@pytest.fixture
def plans():
    imported("ID,Title,Scope,Sensitivity\nA,a,SCOPE-3,\nB,b,SCOPE-3,phi\nC,c,SCOPE-2,\nD,d,,\n")
    rows = {"ONE": "A", "SAME": "A; B", "APART": "A; C", "PARTLY": "C; D", "LOST": "Z"}
    lines = "".join(f"{reference},Zebra {reference},{risks}\n" for reference, risks in rows.items())
    imported(f"ID,Title,Risk\n{lines}", name="treatment_plans.csv")


def test_a_child_of_several_parents_has_the_protection_of_each(plans):
    assert plans_seen() == {"ONE": False, "SAME": True}
    assert set(edit("ciso", "treatment_plans", "APART", risk="")) == {"scope"}
    assert set(edit("ciso", "treatment_plans", "LOST", risk="")) == {"scope"}


def test_children_follow_a_parent_that_moves(plans):
    edit("ciso", "risks", "C", scope="SCOPE-3", sensitivity="phi")
    assert plans_seen() == {"ONE": False, "SAME": True, "APART": True, "PARTLY": True}

    imported("ID,Scope,Sensitivity\nA,SCOPE-2,ordinary\n")
    assert plans_seen() == {"PARTLY": True}

    imported("ID,Title,Scope,Sensitivity\nZ,Found at last,SCOPE-5,phi\n")
    assert plans_seen() == {"PARTLY": True, "LOST": True}

"""For each role and kind, tools, search and pages show the same records: those that the rules say."""

import re

import pytest
from django.db.models import ProtectedError

from assistant.register.kinds import KINDS
from assistant.register.models import Risk, Scope
from assistant.tools.catalog import list_tool_name
from assistant.tools.search import search_everywhere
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
    found = {card.reference for card in search_everywhere(person(username), "-", limit=1000)}
    for name, kind in KINDS.items():
        wanted = expected(username, name)
        result = tool(list_tool_name(kind), username)

        assert (result["error"] == "denied") == (name not in READS[username])
        assert ({card["reference"] for card in result["records"]}, result["total"]) == (wanted, len(wanted))
        assert {each for each in found if each.startswith(f"{kind.prefix}-")} == wanted
        assert listed(client, name) == wanted
        for record in {record.reference in wanted: record for record in kind.model.objects.all()}.values():
            status = 200 if record.reference in wanted else 404 if name in READS[username] else 403
            assert client.get(record.get_absolute_url()).status_code == status


def test_a_link_to_a_hidden_record_shows_nothing_of_it():
    risk = Risk.objects.get(reference="RISK-20")  # in Laboratories; its supplier is not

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
    limit = Scope.objects.create(reference="SCOPE-X", title="Unused")
    person("viewer").scopes.add(limit)

    for record in (limit, Risk.objects.get(reference="RISK-3")):
        with pytest.raises(ProtectedError):
            record.delete()

"""`query` and `lists` through `askgrc tool`, on lists that were imported."""

import pytest
from django.db import connection

from assistant.query import limits
from assistant.query.errors import NotUnderstood
from assistant.register.models import Record
from assistant.tools.catalog import REGISTER_TOOLS
from tests.support.imports import counts, imported
from tests.support.register import person, tool
from tests.support.semantic import write

pytestmark = pytest.mark.django_db

COUNTING_TO_A_BILLION = (
    "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1e9) SELECT count(*) FROM up"
)
OUTAGES = """\
Outage ID,Summary,Severity,Status,Cost,Vendor,Scope
OUT-1,Mail was down,High,Open,100,SUP-1,SCOPE-2
OUT-2,Lab results were late,Low,Closed,300,SUP-1; SUP-2,SCOPE-6
OUT-3,Phones were down,High,Closed,300,SUP-2,SCOPE-6
OUT-4,Printers jammed,Medium,Open,50,,SCOPE-6
OUT-5,Badges failed,,Open,Unknown yet,SUP-3,SCOPE-6
OUT-6,Wi-Fi dropped,Low,Open,20,SUP-3,SCOPE-6
OUT-7,Scanner stalled,Medium,Open,30,SUP-3,SCOPE-6
"""


def field(column, *via):
    return {"type": "field", "column": column, "via": via}


def among(column, *values):
    return {"type": "among", "column": column, "values": values}


def compare(left, operator, constant):
    right = {"type": "constant", "value": constant}
    return {"type": "compare", "left": left, "operator": operator, "right": right}


def outages(username="ciso", **query):
    return tool("query", username, list="outages", **query)


def references(result):
    return [card["reference"] for card in result["records"]]


@pytest.fixture
def own_list(db):
    assert counts(imported(OUTAGES, "--list", "Outages", name="outages.csv"))[0] == 7


def test_lists_gives_the_names_that_a_query_takes(own_list):
    [described] = tool("lists", list="Outages")["lists"]
    columns = {column["name"]: column for column in described["columns"]}

    assert (described["records"], described["states"]) == (7, ["open", "finished"])
    assert (columns["severity"]["values"], columns["severity"]["ranked"]) == (["Low", "Medium", "High"], True)
    assert (columns["cost"]["type"], columns["vendor"]["target"]) == ("number", "suppliers")
    assert "outages.vendor" in tool("lists", list="suppliers")["lists"][0]["linked_from"]
    assert references(outages(where=compare(field("Severity"), ">", "medium"))) == ["OUT-1", "OUT-3"]


def test_a_closed_list_is_as_unknown_as_one_that_does_not_exist(own_list):
    closed, absent = (tool("query", "viewer", list=name) for name in ("outages", "outlays"))

    assert [each["name"] for each in tool("lists", "viewer")["lists"]] == ["frameworks", "requirements"]
    assert closed["notices"] == [absent["notices"][0].replace("outlays", "outages")]
    assert tool("query", "viewer", list="risks")["error"] == "denied"
    through = {"type": "linked", "link": "action_plans"}
    assert tool("query", "viewer", list="requirements", where=through)["error"] == "denied"


def test_an_answer_tells_of_ties_empty_cells_and_strays(own_list):
    top = outages(order={"by": field("cost"), "descending": True}, limit=1)
    others = outages(where={"type": "not", "of": among("severity", "High")})

    assert (references(top), top["total"], top["matching"]) == (["OUT-2"], 1, 7)
    assert top["notices"] == [
        "1 more is tied with the last one shown.",
        "1 cell of “Cost” could not be read, and counts as empty.",
    ]
    assert (others["total"], others["notices"]) == (5, ["This includes 1 record with no “Severity”."])


def test_several_links_are_each_compared_and_never_reduced_to_one(own_list):
    assert references(outages(where=compare(field("reference", "vendor"), "=", "SUP-2"))) == [
        "OUT-2",
        "OUT-3",
    ]
    assert "no one value" in outages(order={"by": field("criticality", "vendor")})["notices"][0]


@pytest.mark.parametrize(
    ("name", "arguments", "count"),
    [
        ("query", {"list": "suppliers"}, 22),
        ("query", {"list": "requirements", "limit": 120}, 120),
        ("list_suppliers", {"group_by": "status", "order_by": "-criticality"}, 22),
    ],
)
def test_pages_give_each_record_once(name, arguments, count):
    found, offset = [], 0
    while offset is not None:
        page = tool(name, **arguments, offset=offset)
        found, offset = found + references(page), page["next_offset"]

    assert len(found) == len(set(found)) == page["total"] == count
    assert tool(name, **arguments, offset=count)["records"] == []


def test_the_pages_of_a_yes_or_no_end_with_its_last_witness(own_list):
    high = {"type": "aggregate", "where": among("severity", "High")}
    answer = outages(test=compare(high, ">", 0))

    assert answer["figures"][0]["value"] is True
    assert (references(answer), answer["next_offset"]) == (["OUT-1", "OUT-3"], None)


def test_a_query_is_stopped_at_the_time_limit_and_the_next_one_runs(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SECONDS", 0.05)
        with pytest.raises(NotUnderstood, match="too long"), limits.time_limit():
            connection.cursor().execute(COUNTING_TO_A_BILLION)
        patch.setattr(limits, "SECONDS", 1e-9)
        stopped = tool("query", list="risks")

    assert (stopped["error"], stopped["records"]) == ("not_understood", [])
    assert "too long" in stopped["notices"][0]
    assert tool("query", list="risks")["total"] == 48


def nested(depth):
    return {"type": "not", "of": nested(depth - 1)} if depth else {"type": "is", "state": "open"}


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ({"where": nested(30)}, "too large"),
        ({"where": {"type": "any", "of": [among("title", *map(str, range(500)))] * 5}}, "too large"),
        ({"colour": "red"}, "colour"),
        ({"limit": 10**30}, "limit"),
        ({"offset": -1}, "offset"),
        ({"by": [field("status")], "order": {"by": field("level")}}, "order"),
        (
            {"where": compare({"type": "part", "part": "month", "of": field("review_date")}, "=", "May")},
            "May",
        ),
        ({"where": compare(field("owner"), "<", "Marc")}, "no order"),
        ({"measures": [{"type": "aggregate", "function": "sum", "of": field("status")}]}, "no numbers"),
        ({"where": {"type": "is", "state": "expired"}}, "no expiry dates"),
    ],
)
def test_what_cannot_be_honoured_is_said(query, told):
    result = tool("query", list="risks", **query)

    assert result["error"] == "not_understood"
    assert told in result["notices"][0]


def test_a_hidden_record_does_not_change_what_a_word_means():
    write("issues", "ISS-A", title="Seen", status="Resolved")
    write("issues", "ISS-B", title="Hidden", status="closed", sensitivity="phi")
    Record.objects.filter(list="issues").exclude(reference__in=["ISS-A", "ISS-B"]).delete()
    query = {"list": "issues", "where": among("status", "closed")}

    [card] = REGISTER_TOOLS["query"].run(person("ciso").without_phi(), query, 5).records
    assert card.reference == "ISS-A"


def test_a_result_is_phi_if_it_names_a_phi_record_or_value_even_to_leave_it_out():
    write("suppliers", "SUP-A", title="Hospice", owner="Zoé Quéroult", sensitivity="phi")
    ordinary = {"sensitivity": "ordinary"}

    assert not tool("list_suppliers", **ordinary)["phi"]
    assert tool("list_suppliers", reference_not="hospice", **ordinary)["phi"]
    assert tool("list_suppliers", owner_not="Zoé", **ordinary)["phi"]
    assert tool("list_risks", supplier_where={"owner": "Zoé"})["phi"]

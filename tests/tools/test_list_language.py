"""The tools against the demo's CSV files, filtered in plain Python."""

import re
import unicodedata
from collections import Counter
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from assistant.tools.catalog import REGISTER_TOOLS
from tests.support.imports import counts, imported
from tests.support.register import demo_rows, person, signed_in, tool

pytestmark = pytest.mark.django_db

RISKS = demo_rows("risks")
PLANS = demo_rows("treatment_plans")
CRITICAL_SUPPLIERS = {row["reference"] for row in demo_rows("suppliers") if row["criticality"] == "critical"}
BELOW = {"SCOPE-2": {"SCOPE-2", "SCOPE-4"}, "SCOPE-3": {"SCOPE-3", "SCOPE-5"}, "SCOPE-6": {"SCOPE-6"}}


def plain(text):
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def is_open(row):
    return row["status"] not in ("treated", "accepted", "closed")


def is_overdue(row):
    return is_open(row) and "" < row["review_date"] < timezone.localdate().isoformat()


def plans_of(row):
    return [plan for plan in PLANS if plan["risk"] == row["reference"]]


def add(kind, *lines):
    counts(imported("\n".join(lines), "--kind", kind, name=f"{kind}.csv"))


def some(column):
    return st.lists(st.sampled_from(sorted({row[column] for row in RISKS} - {""})), min_size=1, max_size=3)


days = st.dates(date(2026, 6, 1), date(2027, 12, 31)).map(date.isoformat)
optional = st.lists(st.sampled_from(["owner", "supplier", "review_date", "treatment_decision"]), min_size=1)
FILTERS = {
    "search": (
        st.sampled_from(["PATIENT", "donnees", "électrique bloc", "100%", "_"]),
        lambda row, text: all(
            re.search(rf"\b{word}", plain(row["title"] + " " + row["description"]))
            for word in re.findall("[a-z0-9]+", plain(text)) or ["no such word"]
        ),
    ),
    "status": (some("status"), lambda row, values: row["status"] in values),
    "priority_not": (some("priority"), lambda row, values: row["priority"] not in values),
    "treatment_decision_not": (some("treatment_decision"), lambda row, v: row["treatment_decision"] not in v),
    "open": (st.booleans(), lambda row, wanted: is_open(row) == wanted),
    "overdue": (st.booleans(), lambda row, wanted: is_overdue(row) == wanted),
    "level_min": (st.integers(0, 12), lambda row, bound: int(row["level"]) >= bound),
    "impact_below": (st.integers(2, 6), lambda row, bound: int(row["impact"]) < bound),
    "review_date_from": (days, lambda row, day: row["review_date"] >= day),
    "review_date_to": (days, lambda row, day: "" < row["review_date"] <= day),
    "owner": (some("owner"), lambda row, names: row["owner"] in names),
    "owner_not": (some("owner"), lambda row, names: row["owner"] not in names),
    "scope": (st.sampled_from(list(BELOW)), lambda row, scope: row["scope"] in BELOW[scope]),
    "scope_not": (st.sampled_from(list(BELOW)), lambda row, scope: row["scope"] not in BELOW[scope]),
    "supplier_not": (some("supplier"), lambda row, values: row["supplier"] not in values),
    "asset": (some("asset"), lambda row, values: row["asset"] in values),
    "supplier_where": (
        st.just({"criticality": "critical"}),
        lambda row, _: row["supplier"] in CRITICAL_SUPPLIERS,
    ),
    "empty": (optional, lambda row, columns: not any(row[column] for column in columns)),
    "filled": (optional, lambda row, columns: all(row[column] for column in columns)),
    "lacks": (st.just("treatment_plans"), lambda row, _: not plans_of(row)),
    "has_treatment_plans": (
        st.just({"status": "planned"}),
        lambda row, _: any(plan["status"] == "planned" for plan in plans_of(row)),
    ),
}
filters = st.lists(st.sampled_from(list(FILTERS)), max_size=3, unique=True).flatmap(
    lambda names: st.fixed_dictionaries({name: FILTERS[name][0] for name in names})
)


@settings(max_examples=60)
@given(filters, st.sampled_from(["status", "owner", "supplier", "scope"]))
def test_results_equal_a_plain_filter(arguments, column):
    rows = [row for row in RISKS if all(FILTERS[name][1](row, value) for name, value in arguments.items())]
    rows.sort(key=lambda row: -int(row["level"]))

    result = REGISTER_TOOLS["list_risks"].run(
        person("ciso"), arguments | {"order_by": "-level", "group_by": column}, 5
    )

    assert result.total == len(rows)
    assert [card.reference for card in result.records] == [row["reference"] for row in rows[:5]]
    assert {group.value or "": group.count for group in result.groups} == Counter(row[column] for row in rows)


@pytest.mark.parametrize("column", ["priority", "owner", "supplier", "scope", "treatment_decision", "impact"])
def test_each_link_opens_a_page_with_the_very_same_records(column):
    client = signed_in("ciso")
    result = tool("list_risks", open=True, has_treatment_plans={"open": True}, level_above=4, group_by=column)

    for url, count in [(result["url"], result["total"]), *((g["url"], g["count"]) for g in result["groups"])]:
        assert client.get(url).text.count('<td class="reference">') == count


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"budget": 5}, "budget"),
        ({"priority": "urgent"}, "urgent"),
        ({"priority": [["high"]]}, "priority"),
        ({"open": "yes"}, "open"),
        ({"level_min": float("nan")}, "level_min"),
        ({"review_date_to": "2027-02-30"}, "review_date_to"),
        ({"owner": "Nobody Known"}, "Nobody Known"),
        ({"owner": "Sophie"}, "Sophie Brennan, Sophie Lefèvre"),
        ({"supplier": "Unheard Of"}, "Unheard Of"),
        ({"supplier_where": {"limit": 1}}, "limit"),
        ({"search": "a\0b"}, "search"),
        ({"limit": 0}, "limit"),
    ],
)
def test_an_argument_that_cannot_be_honoured_is_named(arguments, named):
    result = tool("list_risks", **arguments)

    assert (result["error"], result["records"]) == ("not_understood", [])
    assert named in result["notices"][0]


def test_names_are_blind_to_case_and_accents_and_may_be_partial():
    assert tool("list_risks", owner="helene")["total"] == sum(r["owner"] == "Hélène Marchand" for r in RISKS)
    assert tool("list_risks", owner="me")["total"] == sum(r["owner"] == "Claire Fontaine" for r in RISKS)
    assert tool("list_support_assets", supplier="telecom valdore")["total"] == 2
    assert tool("list_suppliers", country="FRANCE")["total"] == 10
    assert tool("get_requirement", reference="a.5.3")["records"][0]["title"] == "Segregation of duties"


def test_a_link_by_name_takes_all_that_fit():
    assert tool("list_management_review_decisions", review="annual management review")["total"] == 18


def test_the_limit_is_clamped_and_the_total_stays_true():
    result = tool("list_risks", limit=1000)

    assert (len(result["records"]), result["total"]) == (5, 48)
    assert result["notices"] == ["An answer shows 5 records at most."]


def test_a_level_is_given_or_else_derived():
    add("risks", "reference,title,likelihood,impact,level", "R-A,Derived,6,7,", "R-B,Given,6,7,30")

    assert [card["reference"] for card in tool("list_risks", level_min=26, order_by="-level")["records"]] == [
        "R-A",
        "R-B",
    ]


def test_the_compliance_rate_leaves_out_what_does_not_apply():
    result = tool("get_framework_compliance_summary", reference="FW-2")

    assert result["records"][0]["facts"][-1]["text"] == "48.3% (14 of 29)"
    assert sum(group["count"] for group in result["groups"]) == 30


def test_an_unknown_status_declines_only_the_questions_that_depend_on_it():
    add("risks", "reference,title,status,priority", "R-A,Odd,Zorbed,low")
    declined = tool("list_risks", open=True)

    assert declined["error"] == "not_understood"
    assert "“Zorbed”" in declined["notices"][0]
    assert not tool("list_risks", open=True, priority="critical")["error"]
    assert tool("list_risks", status="zorbed")["total"] == 1


def test_the_number_of_queries_does_not_depend_on_the_records():
    def queries(limit):
        with CaptureQueriesContext(connection) as captured:
            REGISTER_TOOLS["list_risk_treatment_plans"].run(
                person("contributor").without_phi(), {"group_by": "risk"}, limit
            )
        return len(captured)

    queries(1)  # which may read the lists' definitions
    assert queries(1) == queries(100)


def test_there_are_25_tools_beside_semantic_search_each_with_a_valid_schema():
    assert len(REGISTER_TOOLS) == 25
    for each in REGISTER_TOOLS.values():
        Draft202012Validator.check_schema(each.schema)


def test_a_link_with_no_condition_of_its_own_is_still_a_filter():
    result = tool("list_risks", lacks_treatment_plans={})

    assert result["total"] == sum(not plans_of(row) for row in RISKS)
    assert result["reading"] == ["Without treatment plans"]


def test_values_that_differ_only_by_a_sign_are_told_apart():
    graded = (f"R-{at},Graded {at},{priority}" for at, priority in enumerate(("A", "A+", "a+", "++")))
    add("risks", "reference,title,priority", *graded)

    assert [tool("list_risks", priority=each)["total"] for each in ("A", "A+", "++")] == [1, 2, 1]
    assert tool("list_risks", priority="-")["error"] == "not_understood"


def test_a_compliance_rate_that_counts_a_phi_requirement_is_classed_as_phi():
    assert not tool("get_framework_compliance_summary")["phi"]
    first = next(row for row in demo_rows("requirements") if row["framework"] == "FW-1")
    add("requirements", "reference,title,sensitivity", f'{first["reference"]},"{first["title"]}",phi')

    classes = [
        tool("get_framework_compliance_summary", reference=each)["phi"] for each in ("FW-1", "FW-2", None)
    ]
    assert classes == [True, False, True]

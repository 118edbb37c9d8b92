"""What holds of every tree, on registers made by chance. EXAMPLES=50 tries fifty times as many."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from assistant.mcp.tools import OFFERS
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.serial import to_json
from assistant.register.editing import machine_user
from assistant.tools.catalog import REGISTER_TOOLS
from tests import ON_POSTGRES
from tests.query import registers
from tests.query.naive import Naive, key_of
from tests.query.registers import Reader, some_reader, some_row, some_rows, stored
from tests.query.trees import Trees

ALL_CARDS = 100


def examples(count):
    """Each is a source of chance, from which a register, a reader and several trees are made."""
    count *= int(os.environ.get("EXAMPLES", 1))
    unshrunk = settings(max_examples=count, phases=[Phase.generate])  # A smaller seed is no simpler.
    return lambda test: unshrunk(given(chance=st.randoms(use_true_random=True))(test))


@pytest.fixture(autouse=True)
def lists(db):
    registers.define()


def result_of(person, query):
    note(json.dumps(arguments := query if isinstance(query, dict) else to_json(query)))
    return REGISTER_TOOLS["query"].run(person, arguments, ALL_CARDS)


def links_deep(node):
    own = len(getattr(node, "via", ())) + bool(
        isinstance(node, tree.Linked | tree.Within) or getattr(node, "over", None)
    )
    return own + max(map(links_deep, tree.children(node)), default=0)


def answered(person, naive, queries):
    """Those that are not declined, for one of the two reasons that a well-formed tree may be."""
    for query in queries:
        try:
            yield query, result_of(person, query)
        except NotUnderstood as error:
            if "too deep" in error.message:
                assert not ON_POSTGRES and links_deep(query) > 2
            else:
                assert "no one value" in error.message and naive.has_several_links


def references(found):
    return [each["reference"] if isinstance(each, dict) else each.reference for each in found]


def behind(person, url):
    address = urlsplit(url)
    query = json.loads(parse_qs(address.query).get("query", ["{}"])[0])
    return references(result_of(person, query | {"list": address.path.split("/")[-2]}).records)


def scene(chance):
    rows, reader = some_rows(chance), some_reader(chance)
    naive = Naive(rows, reader)
    note(f"{reader} {rows}")
    return rows, reader, naive, Trees(chance, naive.rows, naive.scopes)


def assert_figures(naive, query, rows, figures):
    measures = [each for each in query.measures if each != tree.COUNT or not query.by]
    expected = [naive.figure(query.list, rows, measure) for measure in measures]
    assert [figure.value for figure in figures[: len(measures)]] == pytest.approx(expected, abs=0.006)


def members(naive, query, groups, expected, depth=0):
    """Each group, at either depth, with the rows that it should hold."""
    by_key = {str(float(key) if isinstance(key, int) else key): rows for key, rows in expected.items()}
    is_number = getattr(query.by[depth], "column", "") in ("cost", "goal")
    keys = [str(float(g.value) if is_number and g.value else key_of(g.value)) for g in groups]
    if depth == 0 and query.limit and not query.order:
        assert len(keys) == min(query.limit, len(by_key))
    else:
        assert sorted(keys) == sorted(by_key)
    for key, group in zip(keys, groups, strict=True):
        yield group, by_key[key]
        if query.by[depth + 1 :]:
            yield from members(
                naive, query, group.groups, naive.groups(query.list, by_key[key], query.by[1]), 1
            )


@examples(12)
def test_results_equal_a_naive_evaluation(chance):
    rows, reader, naive, trees = scene(chance)
    with stored(rows):
        for query, result in answered(reader.person(), naive, [trees.query() for _ in range(12)]):
            found = naive.records(query)
            assert result.total == len(found)
            assert references(result.records) == references(naive.cards(query, found))
            if query.test:
                assert result.figures.pop(0).value == naive.passes(query.list, found, query.test)
            if not query.by:
                assert_figures(naive, query, found, result.figures)
                continue
            for group, its_rows in members(naive, query, result.groups, naive.shown_groups(query, found)):
                assert group.count == len(its_rows)
                assert_figures(naive, query, its_rows, group.figures)


@examples(5)
def test_a_condition_and_its_negation_partition_the_visible_records(chance):
    rows, reader, naive, trees = scene(chance)
    with stored(rows):
        person = reader.person()
        queries = [tree.Query(on, trees.condition(on, 3)) for on in registers.LISTS * 3]
        for query, result in answered(person, naive, queries):
            others = result_of(person, tree.Query(query.list, tree.Not(query.where)))
            both = references(result.records + others.records)
            assert sorted(both) == sorted(references(naive.rows[query.list]))


@examples(5)
def test_an_address_gives_the_very_records_of_its_result_or_group(chance):
    rows, reader, naive, trees = scene(chance)
    with stored(rows):
        person = reader.person()
        queries = [trees.groups("incidents", 1), trees.groups("sites", 1), trees.listing("sites", 2)]
        for query, result in answered(person, naive, queries):
            found = naive.records(query)
            assert sorted(behind(person, result.url)) == sorted(references(found))
            if query.by:
                for group, its_rows in members(naive, query, result.groups, naive.shown_groups(query, found)):
                    assert behind(person, group.url) == references(its_rows)
            else:
                assert all(len(behind(person, group.url)) == group.count for group in result.groups)


def with_others_changed(chance, rows, is_kept):
    """The other records are deleted, or say something else. They stay among the others."""
    gone = {row["reference"] for found in rows.values() for row in found if not is_kept(row)}
    gone = {reference for reference in sorted(gone) if chance.random() < 0.4}
    sites = [row["reference"] for row in rows["sites"] if row["reference"] not in gone]

    def changed(row):
        if is_kept(row):
            return row | {"site": [site for site in row["site"] if site not in gone]}
        return some_row(chance, row["reference"], sites, 2) | {k: row[k] for k in ("scope", "sensitivity")}

    return {on: [changed(row) for row in found if row["reference"] not in gone] for on, found in rows.items()}


def without_ids(told):
    """A record's id is drawn anew each time that a register is stored."""
    return re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "ID", told)


def told(person, query):
    try:
        return without_ids(result_of(person, query).model_dump_json())
    except NotUnderstood as error:
        return error.message


@examples(5)
def test_hidden_records_change_no_result_and_no_refusal(chance):
    rows, reader = (
        some_rows(chance),
        Reader(chance.choice([("Z1",), ("Z2",), ("Z3",)]), chance.random() < 0.5),
    )
    queries = [Trees(chance, rows).query() for _ in range(8)]

    def everything(rows):
        with stored(rows):
            person = reader.person()
            return [told(person, query) for query in queries] + [
                REGISTER_TOOLS["lists"].run(person, {"list": "sites"}, 1)
            ]

    assert everything(rows) == everything(with_others_changed(chance, rows, reader.sees))


def is_ordinary(row):
    return row["sensitivity"] != "phi"


@examples(5)
def test_a_result_that_is_not_classed_as_phi_would_be_the_same_with_no_phi_record(chance):
    rows, reader = some_rows(chance), Reader(some_reader(chance).scopes)
    ordinary = tree.Among("sensitivity", ("ordinary",))
    trees = Trees(chance, rows)
    queries = [trees.query() for _ in range(8)]
    queries = [replace(q, where=tree.all_of(q.where, trees.maybe(lambda: ordinary, 0.7))) for q in queries]
    with stored(rows):
        person = reader.person()
        for query in queries:
            said = told(person, query)
            assert '"phi":false}' not in said[-12:] or said == told(person.without_phi(), query)


@examples(4)
def test_phi_records_change_nothing_over_mcp_but_the_notice_that_some_are_withheld(chance):
    rows, reader = some_rows(chance), Reader(some_reader(chance).scopes, sees_phi=False)
    calls = [("query", to_json(Trees(chance, rows).query())) for _ in range(6)] + [
        ("lists", {"list": "incidents"})
    ]

    def replies(rows):
        with stored(rows):
            person = reader.person()
            for name, arguments in calls:
                content = OFFERS[name].start(person, arguments).content
                assert content["error"] != "failed"
                content["notices"] = list(
                    takewhile(lambda n: "PHI are left out" not in n, content["notices"])
                )
                yield without_ids(json.dumps(content))

    changed = with_others_changed(chance, rows, is_ordinary)
    for before, after in zip(list(replies(rows)), list(replies(changed)), strict=True):
        assert before == after


ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    1e308,
    5e-324,
    10**30,
    float("nan"),
    "",
    " ",
    "%",
    "\0",
    "\ud800",
    "é" * 2001,
    [],
    {},
]
NAMES = [*registers.COLUMNS, "reference", "scope", "sensitivity", "source_sheet", "sites", "scopes", "risks"]
NAMES += [
    "sites.site",
    "incidents.scope",
    "me",
    "2027-02-30",
    "0001-01-01",
    "9999-12-31",
    "High",
    "<",
    "latest",
]


def places(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(part, dict | list):
            yield from places(part)


def spoilt(chance, trees):
    """A sound tree, with one part put where it does not belong."""
    given = to_json(trees.query())
    holder, key = chance.choice(list(places(given)))
    if isinstance(holder, dict) and chance.random() < 0.3:
        key = chance.choice(["of", "over", "where", "by", "per", "test", "having", "limit", "offset", "show"])
    values = [trees.grouping("sites"), trees.number("sites", 1), trees.measure("sites", 1), tree.Today()]
    values += [tree.Constant(chance.choice([*NAMES, 1e18, 5e-324])), trees.condition("sites", 1)]
    is_a_node = isinstance(holder[key] if isinstance(holder, list) else holder.get(key, {}), dict)
    fitting = list(map(to_json, values)) if is_a_node else NAMES
    holder[key] = chance.choice(ODD if chance.random() < 0.2 else fitting)
    return given


@examples(4)
def test_a_spoilt_tree_gives_a_result_or_is_not_understood(chance):
    rows = some_rows(chance)
    with stored(rows):
        person = some_reader(chance).person()
        for _ in range(40):
            told(person, spoilt(chance, Trees(chance, rows)))


@settings(max_examples=50)
@given(
    st.recursive(
        st.sampled_from(ODD + NAMES),
        lambda part: (
            st.lists(part) | st.dictionaries(st.sampled_from(["list", "where", "type", "of", "\ud800"]), part)
        ),
    )
)
def test_any_json_gives_a_result_or_is_not_understood(given):
    with suppress(NotUnderstood):
        REGISTER_TOOLS["query"].run(machine_user(), given, 1)

import gzip
import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.exchange.frameworks import documents
from assistant.exchange.frameworks.documents import read_editions
from assistant.exchange.frameworks.edition import FrameworkError
from tests.support.frameworks import catalog, control, library, node, part, props


def read(document):
    [edition] = read_editions(json.dumps(document).encode())
    return edition


def only_clause(*controls):
    [clause] = read(catalog(*controls)).clauses
    return clause


@pytest.mark.parametrize(
    "save",
    [
        lambda document: json.dumps(document, ensure_ascii=False).encode("utf-8-sig"),
        lambda document: json.dumps(document, ensure_ascii=False).encode("utf-16"),
        lambda document: gzip.compress(json.dumps(document).encode()),
        lambda document: yaml.safe_dump(document).encode(),
        lambda document: gzip.compress(yaml.safe_dump(document).replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_a_catalog_reads_the_same_however_it_is_saved(save):
    document = catalog(control("a-1", "Clés", "Changer les clés."))
    assert read_editions(save(document)) == [read(document)]


def test_the_number_is_the_label_with_no_class():
    labels = [{"name": "label", "value": "AC-02(01)", "class": "zero-padded"}, *props(label="AC-2(1)")]
    assert only_clause(control("ac-2.1", props=labels)).number == "AC-2(1)"


def test_a_missing_or_repeated_label_gives_way_to_the_id():
    controls = [
        control("x-1"),
        control("y-1", props=props(label="a")),
        control("z-1", props=props(label="a")),
    ]
    assert [clause.number for clause in read(catalog(*controls)).clauses] == ["X-1", "y-1", "z-1"]


def test_parameters_are_rendered_as_printed():
    parameters = [
        {
            "id": "act",
            "select": {"how-many": "one-or-more", "choice": ["alert", "wait {{ insert: param, t }} "]},
        },
        {"id": "t", "label": "time period"},
        {"id": "n", "label": "number", "values": ["three"]},
        {"id": "loop", "select": {"choice": ["{{ insert: param, loop }}"]}},
    ]
    statement = "After {{ insert: param, n }} tries, {{ insert: param, act }} . {{ insert: param, loop }}"
    assert only_clause(control("a", statement=statement, params=parameters)).description == (
        "After three tries, [Selection (one or more): alert; wait [Assignment: time period]]. "
        "[Selection: [Assignment: loop]]"
    )


def test_a_statement_keeps_its_outline_and_loses_its_markup_and_assessment():
    inner = part("item", "As in [AU-2](#au-2).", props=props(label="1."))
    parts = [
        part("statement", "", parts=[part("item", "Log:", props=props(label="a."), parts=[inner])]),
        part("guidance", r"See \[this\] [guide](https://example.org/g)."),
        part("assessment-objective", "Logs exist."),
    ]
    clause = only_clause(control("a", parts=parts))
    assert clause.description == "a. Log:\n  1. As in AU-2."
    assert clause.guidance == "See [this] guide (https://example.org/g)."


def test_an_enhancement_is_titled_after_its_parent_and_a_withdrawn_one_is_left_out():
    children = [control("a.1", "Automation"), control("a.2", props=props(status="withdrawn"))]
    edition = read(catalog(control("a", "Accounts", controls=children)))
    assert [clause.title for clause in edition.clauses] == ["Accounts", "Accounts | Automation"]
    assert edition.withdrawn == ["A.2"]


def test_a_title_that_is_only_the_number_comes_from_the_statement():
    assert (
        only_clause(control("ism-7", "Control: ISM-7", "Cables are labelled.")).title == "Cables are labelled"
    )


def test_nested_groups_are_read_in_printed_order():
    controls = [control(name, props=props(**{"sort-id": name})) for name in "ba"]
    document = catalog(groups=[{"title": "Outer", "groups": [{"title": "Inner", "controls": controls}]}])
    assert [clause.number for clause in read(document).clauses] == ["A", "B"]


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("NIST Special Publication 800-53 Revision 4: Controls", "Electronic NIST SP 800-53 Rev 5.1.1", True),
        ("Acme Controls v1.2 (2024)", "Acme Controls, Version 2 (2026-03)", True),
        (
            "NIST SP 800-53 Rev 5",
            "NIST Special Publication 800-53 Revision 5.1.1 HIGH IMPACT BASELINE",
            False,
        ),
        ("NIST SP 800-53 Rev 5", "NIST SP 800-171 Rev 3", False),
        ("Acme 27001", "Acme 27002", False),
        ("Acme Level 1", "Acme Level 2", False),
    ],
)
def test_editions_of_one_framework_share_a_reference(old, new, same):
    references = {read(catalog(control("a"), title=title)).reference for title in (old, new)}
    assert (len(references) == 1) is same


def test_yaml_numbers_stay_as_typed():
    text = yaml.safe_dump(library(node("x", ref_id="REF", name="NAME"))).replace("REF", "3.10")
    [edition] = read_editions(text.replace("NAME", "No").encode())
    assert (edition.clauses[0].number, edition.clauses[0].title) == ("3.10", "No")


def test_a_library_gives_its_assessable_nodes_with_their_translations():
    edition = read(
        library(
            node("i", assessable=False, name="Réseau", translations={"en": {"name": "Network"}}),
            node(
                "1",
                ref_id="1",
                name=None,
                description="Filtrer.",
                translations={"en": {"description": "Filter."}},
            ),
            node("node7", parent_urn=node("i")["urn"]),
        )
    )
    assert [(clause.number, clause.title, clause.translations) for clause in edition.clauses] == [
        ("1", "Filtrer", {"en": {"title": "Filter", "description": "Filter."}}),
        ("node7", "Réseau", {"en": {"title": "Network"}}),
    ]


def test_a_nodes_questions_are_its_wording_or_else_its_guidance():
    asked = {
        "urn:q:1": {"text": "Sauvegardez-vous ?", "translations": {"en": {"text": "Do you back up?"}}},
        "urn:q:2": {"text": "Où ?", "type": "unique_choice", "choices": [{"value": "Ici"}]},
    }
    bare, numbered, worded, older = read(
        library(
            node("i", assessable=False, name="Réseau"),
            node("1", ref_id="1", name=None, questions=asked, parent_urn=node("i")["urn"]),
            node("2", ref_id="Q2", name="Q2", questions=asked),
            node("3", name="Copies", annotation="Testez.", questions=asked),
            node("4", name="4.1", question={"questions": [{"urn": "urn:q:3", "text": "Qui ?"}]}),
        )
    ).clauses

    for clause in (bare, numbered):
        assert (clause.title, clause.description) == ("Sauvegardez-vous ?", "Sauvegardez-vous ?\nOù ?")
        assert (clause.guidance, clause.translations["en"]["title"]) == ("", "Do you back up?")
    assert (worded.title, worded.guidance) == ("Copies", "Testez.\n\nSauvegardez-vous ?\nOù ?")
    assert worded.translations == {"en": {"guidance": "Do you back up?\nOù ?"}}
    assert older.title == "Qui ?"


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "neither an OSCAL catalog nor"),
        (b'{"catalog": ', "line 1 column 13"),
        (b"a: [", "line 2"),
        (b'{"profile": {}}', "OSCAL profile, not a catalog"),
        (b'{"catalog": {"metadata": {"title": "T"}, "controls": [{}]}}', "controls.0.id"),
        (b'{"catalog": {"metadata": {"title": "T"}}}', "no requirement in force"),
        (b"urn: x\nobjects: {threats: []}", "holds no framework"),
        (gzip.compress(b"{}")[:-9], "damaged"),
        (gzip.compress(b" " * 2**21), "larger than 1 MB"),
        (b"[" * 100_000, "nested too deeply"),
        (b"a: " + b"[" * 500 + b"]" * 500, "nested too deeply"),
        (ALIASES.encode(), "more than 5000000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 2**20)
    with pytest.raises(FrameworkError, match=cause):
        read_editions(content)


SAMPLES = [
    yaml.safe_dump(catalog(control("a", "T", "S"))).encode(),
    yaml.safe_dump(library(node("1"))).encode(),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 200), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(sample, at, cut, noise):
    with suppress(FrameworkError):
        editions = read_editions(sample[:at] + noise + sample[at + cut :])
        assert all(edition.clauses for edition in editions)

import json
import re

import pytest

from assistant.query.serial import json_schema
from assistant.register.catalog import BUILT_IN
from assistant.tools.arguments import arguments_of
from ops import reference
from tests.support.register import ROOT, tool

PAGES = [ROOT / "README.md", *sorted(reference.DOCS.glob("*.md"))]


def text_of(name):
    return (reference.DOCS / name).read_text(encoding="utf-8")


def test_derived_tables_are_up_to_date():
    stale = [page.name for page in PAGES[1:] if reference.refreshed(text_of(page.name)) != text_of(page.name)]

    assert stale == [], "run: python -m ops.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in (
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        )


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text("utf-8")] == []


def test_every_form_of_argument_is_explained():
    written = re.findall(r"`([a-z_<>]+)`", text_of("tools.md").partition("## The list language")[2])
    for list_ in BUILT_IN.values():
        names = "|".join([*list_.columns, *BUILT_IN])
        forms = "|".join(re.sub(r"<\w+>", f"({names})", form) for form in written)
        assert [name for name in arguments_of(list_) if not re.fullmatch(forms, name)] == []


def test_every_node_of_the_tree_is_explained():
    nodes = (each["properties"] for each in json_schema()["$defs"].values())
    types = {node["type"]["const"] for node in nodes if "type" in node}

    assert {name for name in types if f"| `{name}`" not in text_of("queries.md")} == set()


def test_the_sample_queries_find_records(db):
    queries = re.findall(r"^```json\n(.*?)^```", text_of("queries.md"), re.MULTILINE | re.DOTALL)

    assert len(queries) > 3
    assert [query for query in queries if not tool("query", **json.loads(query))["total"]] == []


def test_the_sample_questions_are_answered(ask):
    questions = re.findall(r"^\| [\w ]+ \| `(.+)` \|$", text_of("asking.md"), re.MULTILINE)

    assert len(questions) > 10
    assert [question for question in questions if not any(r.total for r in ask(question).results)] == []

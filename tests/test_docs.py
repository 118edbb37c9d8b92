import re

import pytest

from assistant.register.kinds import KINDS
from assistant.tools.arguments import arguments_of
from ops import reference
from tests.support.register import ROOT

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
    forms = {argument.form for kind in KINDS.values() for argument in arguments_of(kind).values()}

    assert {form for form in forms if f"`{form}`" not in text_of("tools.md")} == set()


def test_the_sample_questions_are_answered(ask):
    questions = re.findall(r"^\| [\w ]+ \| `(.+)` \|$", text_of("asking.md"), re.MULTILINE)

    assert len(questions) > 10
    assert [question for question in questions if not any(r.total for r in ask(question).results)] == []

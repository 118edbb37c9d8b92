"""Search by words, from the database's own index."""

import pytest
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.register.text import words
from assistant.search.inflections import forms
from tests.support.forms import confirm
from tests.support.imports import record
from tests.support.register import tool
from tests.support.semantic import write


def holding(text, **options):
    result = tool("query", list="risks", where={"type": "words", "text": text, **options}, limit=100)
    return {card["reference"] for card in result["records"]}


@pytest.mark.parametrize(
    ("written", "asked", "is_found"),
    [
        ("Quokka fencing", "QUOKKAS", True),
        ("Clôtures électrifiées", "cloture electrifiee", True),
        ("One cookie", "cookies", True),
        ("Zoo policies", "zoo policy", True),
        ("Journaux", "journal", True),
        ("Quokka maintenance", "quokka ai", False),
        ("Quokka", "quok", False),
        ("Clause Z.8.1", "Z.8.1", True),
        ("Clause Z.8.1", "Z.1.8", False),
        ("Quokka OR NOT", 'quokka" OR "x', False),
        ("Quokka's 1e5", "quokka's:* & 1e5", True),
        ("q" * 3000 + "a", "q" * 120, False),
        ("q" * 150, "q" * 150, True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_whole_words_and_their_inflections(db, written, asked, is_found):
    write("risks", "NEW", title=written)

    assert ("NEW" in holding(asked)) == is_found


def test_the_word_being_typed_and_the_owner_are_found(db):
    write("risks", "NEW", title="Quokka fencing", owner="Zelda Quux")

    assert holding("quok", prefix=True) == holding("zelda") == {"NEW"}


def test_the_index_follows_an_edit_and_keeps_nothing_of_an_erased_record(db):
    write("risks", "NEW", title="Quokka fencing")
    write("risks", "NEW", title="Wombat fencing")
    assert (holding("quokka"), holding("wombat")) == (set(), {"NEW"})

    confirm("admin", record("risks", "NEW").get_absolute_url() + "erase/")
    assert holding("wombat") == set()
    if connection.vendor == "sqlite":
        blocks = connection.cursor().execute("SELECT block FROM semantic_words_data").fetchall()
        assert not any(b"mbat" in block or b"okka" in block for (block,) in blocks)


TEXTS = st.lists(
    st.sampled_from(["zorg", "zorgs", "Zórg", "zorgy", "zorgies", "q7", "ßz", "漢字", "x-y", "y-x"])
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(TEXTS.map(" ".join), min_size=1, max_size=4), TEXTS.filter(bool).map(lambda said: said[:2]))
def test_the_index_finds_what_reading_each_record_would(db, titles, asked):
    def has(title, term):
        *first, last = words(term)
        return any(" ".join(["", *first, form, ""]) in f" {' '.join(words(title))} " for form in forms(last))

    with transaction.atomic():
        for at, title in enumerate(titles):
            write("risks", f"N{at}", title=f"New {title}")
        found = holding(" ".join(asked))
        transaction.set_rollback(True)

    assert found == {f"N{at}" for at, title in enumerate(titles) if all(has(title, term) for term in asked)}

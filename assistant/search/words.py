"""Whole words and their inflections, from the database's own index. "AI" is not in "maintenance".

Both indexes hold the set of words in `Record.search_text`, which is already folded and split. Neither
database parses or stems anything, so they give the same records.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from assistant.register.models import Record
from assistant.register.text import words
from assistant.search.inflections import forms
from assistant.search.thesaurus import key_words

_LONGEST = 100
"""PostgreSQL's index keeps this much of a word."""
_IN_SQLITE = (
    "SELECT record_id FROM semantic_wordrow WHERE id IN "
    "(SELECT rowid FROM semantic_words WHERE semantic_words MATCH %s)"
)
_IN_POSTGRESQL = "SELECT id FROM register_record WHERE semantic_words(search_text) @@ %s::tsquery"


class _Form(NamedTuple):
    text: str
    is_beginning: bool = False


def has_words(text: str, prefix: bool = False) -> Q:
    """With `prefix`, a word may also be the beginning of one."""
    wanted: list[Sequence[_Form]] = []
    in_order = Q()
    for *first, last in filter(None, map(words, text.split())):
        endings = [_Form(form, prefix and form == last) for form in forms(last)]
        wanted += [*([_Form(word)] for word in first), endings]
        if first or len(last) >= _LONGEST:  # The index knows no order, and "A.8.1" is not "A.1.8".
            in_order &= _phrase(first, last, prefix)
    return _indexed(wanted) & in_order


def holding_or_near(topic: str, list_name: str, near: Sequence[str]) -> Q:
    """The records that hold all of a topic's key words, and those with these references."""
    holding = Record.objects.filter(has_words(" ".join(key_words(topic)))).order_by().values("pk")
    found = Record.objects.filter(list=list_name, reference__in=near).order_by().values("pk")
    return Q(pk__in=holding.union(found, all=True))


def held_words(text: str, prefix: bool = False) -> Q:
    """As `has_words`, for past states, which no index holds."""
    tests = [_phrase(first, last, prefix) for *first, last in filter(None, map(words, text.split()))]
    return Q(*tests) if tests else Q(pk__in=[])


def has_a_word_beginning(beginnings: Iterable[str]) -> Q:
    return _indexed([[_Form(word, True) for each in beginnings for word in words(each)[:1]]])


def drop_removed_words(**_: object) -> None:
    """FTS5 only marks them as deleted, until its segments are merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO semantic_words (semantic_words) VALUES ('optimize')")


def _phrase(first: list[str], last: str, prefix: bool) -> Q:
    """These words in a row, the last in any of its forms."""
    phrases = (" ".join(["", *first, form]) + " " * (not prefix or form != last) for form in forms(last))
    return Q(*(Q(search_text__contains=each) for each in phrases), _connector=Q.OR)


def _indexed(wanted: list[Sequence[_Form]]) -> Q:
    """The records that hold one form of each. A form has only letters and digits, so it needs no escaping."""
    if not wanted or not all(wanted):
        return Q(pk__in=[])
    if connection.vendor == "sqlite":
        statement, whole, beginning, either, both = _IN_SQLITE, '"{}"', '"{}"*', " OR ", " AND "
    else:
        statement, whole, beginning, either, both = _IN_POSTGRESQL, "'{}'", "'{}':*", " | ", " & "

    def written(form: _Form) -> str:
        is_beginning = form.is_beginning or len(form.text) >= _LONGEST
        return (beginning if is_beginning else whole).format(form.text[:_LONGEST])

    expression = both.join(f"({either.join(map(written, each))})" for each in wanted)
    return Q(pk__in=RawSQL(statement, [expression]))

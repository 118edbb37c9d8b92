"""A saved question as one reader may run it today: the very question that was saved, or none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.digests.dates import Queries
from assistant.digests.models import SavedQuestion
from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import columns_used, lists_used, uses
from assistant.query.names import ME, Names
from assistant.query.paths import column_behind
from assistant.query.selection import Selection
from assistant.register import catalog
from assistant.register.access import visible
from assistant.register.column_types import CHOICE, TEXT
from assistant.register.lists import List
from assistant.register.models import Person, Version

OUT_OF_REACH = "out_of_reach"

ByList = dict[str, dict[str, str]]


class Unanswerable(Exception):
    """To all but its author, it tells nothing of the question, nor whether a thing is gone or hidden."""

    def __init__(self, detail: str = "") -> None:
        message = _("This question is not run: something that it names is gone, changed or hidden from you.")
        super().__init__(f"{message} {detail}".strip())


def queries_for(question: SavedQuestion, reader: Person, only_their_own: bool = False) -> Queries:
    """Raises Unanswerable. They are safe to show to this reader, in words or in an address."""
    if not question.queries:
        raise Unanswerable
    queries = question.queries_on(timezone.localdate())
    try:
        checked = [_checked(question, reader, query) for query in queries]
        return tuple(_own(reader, query) if only_their_own else query for query in checked)
    except Denied:
        raise Unanswerable from None
    except NotUnderstood as error:
        has_seen_it_all = reader.pk == question.author_id and reader.sees_phi
        raise Unanswerable(error.message if has_seen_it_all else "") from None


def columns_of(selections: Iterable[Selection]) -> ByList:
    found: ByList = {}
    for each in selections:
        for list_ in lists_used(each.list, each.asked):
            found.setdefault(list_.name, {})
        for column in columns_used(each.list, each.asked):
            found[column.of.name][column.key] = f"{column.type.name} {column.target}".strip()
    return found


def records_of(selections: Iterable[Selection]) -> ByList:
    found: ByList = {}
    for each in selections:
        for list_, references in _references(each):
            named = visible(each.person, list_, with_removed=True).filter(reference__in=references)
            found.setdefault(list_.name, {}).update({record.reference: str(record.pk) for record in named})
    return found


def _references(selection: Selection) -> Iterator[tuple[List, tuple[str, ...]]]:
    for list_, node in uses(selection.list, selection.asked):
        match node:
            case tree.Among("reference", values):
                yield list_, values
            case tree.Among(key, values) if list_.columns[key].is_link:
                yield list_.columns[key].linked, values
            case tree.About(reference, like) if like:
                yield list_.catalog[like], (reference,)


def _checked(question: SavedQuestion, reader: Person, query: tree.Query) -> tree.Query:
    if reader.reach is not None or not reader.sees_phi:
        query = _without_hidden_choices(reader, query)
    selection = Selection(reader, query, is_dry=True)
    # A name that is gone may still fit something else: a column by its role, a record by its title.
    if selection.asked != query:
        raise Unanswerable
    if _differ(question.columns, columns_of([selection])) or _differ(
        question.records, records_of([selection])
    ):
        raise Unanswerable
    if not all(_may_be_shown(question, selection, *typed) for typed in _typed_texts(selection)):
        raise Unanswerable
    return query


def _differ(then: ByList, now: ByList) -> bool:
    """Where both have an entry."""
    entries = ((name, key, value) for name, by_key in now.items() for key, value in by_key.items())
    return any(then.get(name, {}).get(key, value) != value for name, key, value in entries)


def _without_hidden_choices(reader: Person, query: tree.Query) -> tree.Query:
    """A value that none of their records holds is unknown to them. Leaving it out changes no result."""
    names = Names(reader)
    list_ = names.list_named(query.list)
    whole = catalog.current()[list_.name]

    def known(test: tree.Among) -> tuple[str, ...]:
        column = list_.columns.get(test.column)
        if not column or column.type is not CHOICE or tree.reads_history(query):
            return test.values
        existing = [name for name in test.values if column.key_of(name) in whole.columns[column.key].values]
        hidden = [name for name in existing if not names.values_named(column, name)]
        return tuple(name for name in test.values if name not in hidden)

    def pruned(condition: tree.Condition) -> tree.Condition | None:
        match condition:
            case tree.Among() if values := known(condition):
                return replace(condition, values=values)
            case tree.Not(tree.Among() as test):
                return tree.Not(replace(test, values=values)) if (values := known(test)) else None
        return condition

    conditions = tree.conjuncts(query.where)
    kept = tuple(map(pruned, conditions))
    return query if kept == conditions else replace(query, where=tree.all_of(*kept))


def _typed_texts(selection: Selection) -> Iterator[tuple[List, tree.Condition]]:
    """The free texts in it, each as the condition that a record holds it. The resolver vouches for none."""
    for list_, node in uses(selection.list, selection.asked):
        match node:
            case tree.Words() | tree.Starts():
                yield list_, node
            case tree.About(topic, ""):
                yield list_, tree.Words(topic)
            case tree.Among(key, values) if key != "reference" and list_.columns[key].type is TEXT:
                yield from ((list_, tree.Among(key, (value,))) for value in values)
            case tree.Compare(left, _, tree.Constant(str()) as text):
                column = column_behind(list_, left)
                if column and column.type is TEXT:
                    yield column.of, tree.Compare(tree.Field(column.key), "=", text)


def _may_be_shown(question: SavedQuestion, selection: Selection, list_: List, holds: tree.Condition) -> bool:
    """A text that its author typed may come from a record that is hidden from this reader."""
    reader = selection.person
    misses_phi = not reader.sees_phi and Version.objects.filter(list=list_.name, is_phi=True).exists()
    if not misses_phi and (reader.reach is None or reader.pk == question.author_id):
        return True
    return selection.compiler.matching(list_, holds).exists()


def _own(reader: Person, query: tree.Query) -> tree.Query:
    """Those of its records that the reader owns."""
    if not (owner := Names(reader).list_named(query.list).role("owner")):
        raise Unanswerable
    own = tree.narrowed(query, tree.Among(owner.key, (ME,)))
    return replace(own, order=None if query.by else query.order, show=query.show)

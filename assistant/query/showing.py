"""The records that a result shows: one page of cards, each with what brought it there."""

from typing import Any

from django.db.models import QuerySet, lookups
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.cards import cards
from assistant.query.computed import computed_columns
from assistant.query.describe_past import add_change_facts
from assistant.query.footing import columns_used, uses
from assistant.query.passages import add_passages
from assistant.query.paths import column_behind, hop_named
from assistant.query.results import Card, Fact, Figure, Group, Result
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register.access import records_on, visible_past
from assistant.register.lists import Column
from assistant.register.models import Record


def add_cards(result: Result, selection: Selection, most_cards: int, offset: int) -> None:
    query, list_ = selection.query, selection.list
    is_top = bool(query.limit and not query.per and not query.by)
    size = min(query.limit or 0, tree.MOST_SHOWN) if is_top else most_cards
    if is_top:
        _tell_of_the_rest(result, selection)
    if not size or offset >= result.total:
        return
    page = _page(selection, result.total, offset, size + 1)
    result.next_offset = offset + size if page[size:] else None
    result.records = cards(selection.person, list_, page[:size], _columns_asked_about(selection))
    add_passages(result.records, page, list_, query.where)
    _add_history(result.records, page, selection)
    names = _add_computed_facts(result.records, selection)
    if query.order and not query.by and isinstance(query.order.by, tree.Aggregate):
        result.groups = _as_groups(selection, query.order.by, result.records, names[query.order.by])


def _add_history(shown: list[Card], records: list[Record], selection: Selection) -> None:
    list_, query = selection.list, selection.query
    asked = [node for of, node in uses(list_, query) if of is list_ and isinstance(node, tree.Changed)]
    if asked:
        add_change_facts(shown, selection.compiler.history(list_), asked)
    if asked or any(isinstance(node, tree.Was) for node in tree.walk(query)):  # Its facts tell of its past.
        states = visible_past(selection.person, list_).filter(pk__in=[card.id for card in shown])
        once_phi = set(map(str, states.filter(is_phi=True).values_list("pk", flat=True)))
        for card in shown:
            card.phi |= card.id in once_phi
    for card, record in zip(shown, records, strict=False):
        if record.is_removed:
            card.facts.insert(0, Fact(name="removed", label="", value=None, text=_("Removed"), tone="bad"))


def _page(selection: Selection, total: int, offset: int, size: int) -> list[Record]:
    witnesses = _witnesses(selection)
    records = selection.records if witnesses is None else witnesses
    # Knowing the total, the database can stop at the last match.
    return list(records.defer("search_text", "imported")[offset : min(offset + size, total)])


def _witnesses(selection: Selection) -> QuerySet[Record] | None:
    """For yes or no, the records that settle it, if there are any."""
    tested = tree.compared(selection.query.test)
    counts = (each for each in tested if isinstance(each, tree.Aggregate) and each.function == "count")
    witness = next((count.where for count in counts if count.where), None)
    if not witness:
        return None
    records = selection.records.filter(selection.compiler.condition(selection.list, witness))
    return records if records.exists() else None


def _columns_asked_about(selection: Selection) -> list[Column]:
    """A card shows why it is there: the columns that were filtered, sorted or asked for."""
    list_, query = selection.list, selection.query
    shown = {list_.columns[key] for key in query.show} | {column_behind(list_, query.per)}
    naming = ("reference", list_.roles.get("title"), "source_sheet")

    def is_worth_showing(column: Column) -> bool:
        if column in shown:
            return column.key != "reference"
        return not column.is_link and column.key not in naming

    return [each for each in columns_used(list_, query) if each.of is list_ and is_worth_showing(each)]


def _add_computed_facts(shown: list[Card], selection: Selection) -> dict[tree.Value, str]:
    """Gives the name of each value's fact."""
    names = {}
    for at, computed in enumerate(computed_columns(selection)):
        name = names[computed.value] = f"computed_{at}"
        found = _of_each(selection, shown, computed.expression)
        for card in shown:
            stored = found.get(card.reference)
            card.facts.append(
                Fact(name=name, label=computed.label, value=computed.cell(stored), text=computed.text(stored))
            )
    return names


def _of_each(selection: Selection, shown: list[Card], expression: Any) -> dict[str, Any]:
    records = records_on(selection.person.day).filter(pk__in=[card.id for card in shown]).order_by()
    return dict(records.values_list("reference", expression))


def _as_groups(selection: Selection, aggregate: tree.Aggregate, shown: list[Card], name: str) -> list[Group]:
    """Records that are ranked by what is linked to them are also bars, which open those linked records."""
    hop = hop_named(selection.list, aggregate.over or "")
    counter = tree.Aggregate("count", where=aggregate.where, over=aggregate.over)
    counts = _of_each(selection, shown, selection.compiler.value(selection.list, counter))
    groups = []
    for card in shown:
        linked = tree.Linked(hop.back.name, "some", tree.Among("reference", (card.reference,)))
        group = Group(value=card.reference, label=card.title, count=counts.get(card.reference, 0))
        group.url = url_of(
            tree.Query(hop.to.name, tree.all_of(aggregate.where, linked), as_of=selection.query.as_of)
        )
        if aggregate != counter:
            fact = next(fact for fact in card.facts if fact.name == name)
            group.figures = [Figure(label=fact.label, value=fact.value, text=fact.text)]
        groups.append(group)
    return groups


def _tell_of_the_rest(result: Result, selection: Selection) -> None:
    """How many records a limit cut the result from, and how many of them are tied with its last."""
    query, list_, compiler = selection.query, selection.list, selection.compiler
    matching = compiler.matching(list_, query.where)
    is_cut = result.total == query.limit
    result.matching = matching.count()
    if not (query.order and is_cut):
        return
    *shown, following = (place for _pk, place in compiler.ranking(list_, query))
    if len(shown) == query.limit and following == shown[-1]:
        tied = matching.filter(lookups.In(compiler.sort_key(list_, query.order.by), [following]))
        count = tied.count() - shown.count(following)
        notice = ngettext(
            "{count} more is tied with the last one shown.",
            "{count} more are tied with the last one shown.",
            count,
        )
        result.notices.append(notice.format(count=count))

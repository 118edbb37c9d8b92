"""A query's result: its cards, total, figures and groups."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.cards import cards
from assistant.query.errors import NotUnderstood
from assistant.query.footing import caveats, columns_used, lists_used, uses
from assistant.query.groups import Grouper, format_figure
from assistant.query.paths import column_behind, hop_named
from assistant.query.results import Fact, Figure, Group, Result
from assistant.query.selection import Selection
from assistant.query.serial import to_json, url_of
from assistant.query.sql import time_limit
from assistant.register.access import visible
from assistant.register.display import format_value
from assistant.register.lists import Column
from assistant.register.models import Record

QUERY = "query"


def run(selection: Selection, most_cards: int, offset: int = 0) -> Result:
    """A limit in the query shows that many records, up to a hundred. Otherwise `most_cards` does."""
    with time_limit():
        result = _result(selection, most_cards, offset)
        result.phi = _rests_on_phi(selection, result, most_cards, offset)
    return result


def outcome_of(selection: Selection) -> Any:
    """What two queries must share to be the same answer: their records, order, groups and figures."""
    with time_limit():
        query, records = selection.query, selection.records
        references = list(
            (records if query.order and not query.by else records.order_by("pk")).values_list(
                "reference", flat=True
            )
        )
        result = _result(selection, 0, 0) if query.by or query.measures or query.test else Result(tool=QUERY)

    def told(part: Result | Group) -> Any:
        figures = [figure.value for figure in part.figures]
        return figures, [(group.value, group.count, told(group)) for group in part.groups]

    return query.list, references, told(result), sorted(query.show)


def _result(selection: Selection, most_cards: int, offset: int) -> Result:
    query, list_ = selection.query, selection.list
    result = Result(tool=QUERY, kind=list_.name, query=to_json(selection.asked), chips=selection.chips)
    result.arguments, result.reading = result.query or {}, [chip.text for chip in result.chips]
    result.total = result.matching = selection.tally.count
    result.url = url_of(selection.of_records) if result.total or not selection.topics.found else None
    grouper = Grouper(selection.describer, list_, query)
    if query.by:
        _add_groups(result, selection, grouper)
    elif query.limit and not query.per:
        most_cards = min(query.limit, tree.MOST_SHOWN)
        result.matching = selection.compiler.matching(list_, query.where).count()
    if not (query.by and (query.limit or query.having)):
        result.figures = grouper.figures(selection.tally)
    if query.test:
        holds = selection.tally.passes(query.test)
        result.figures.insert(0, Figure(label=_("Answer"), value=holds, text=_("Yes") if holds else _("No")))
    _add_cards(result, selection, most_cards, offset)
    result.notices += [*selection.topics.notices, *caveats(selection.compiler, list_, query)]
    return result


def _add_groups(result: Result, selection: Selection, grouper: Grouper) -> None:
    query, whole = selection.query, selection.tally
    keys = grouper.keys(whole)
    shown = keys[: min(query.limit or tree.MOST_SHOWN, tree.MOST_SHOWN)]
    if query.order and query.limit and grouper.is_ranking and shown:
        last = whole.parts[shown[-1]].figure(query.order.by)
        tied = [key for key in keys[len(shown) :] if whole.parts[key].figure(query.order.by) == last]
        shown = (shown + tied)[: tree.MOST_SHOWN]
    result.groups = grouper.groups(whole, shown)
    if len(keys) > len(shown) == tree.MOST_SHOWN:
        notice = _("Only the first {shown} of {total} groups are shown.")
        result.notices.append(notice.format(shown=len(shown), total=len(keys)))


def _add_cards(result: Result, selection: Selection, most_cards: int, offset: int) -> None:
    query, list_, compiler = selection.query, selection.list, selection.compiler
    computed = _computed_values(selection)
    extra = {f"computed_{at}": compiler.value(list_, value) for at, value in enumerate(computed)}
    records = list(
        _witnesses_first(selection).annotate(**extra).defer("search_text")[offset : offset + most_cards]
    )
    result.records = cards(selection.person, list_, records, _columns_asked_about(selection))
    result.next_offset = offset + len(records) if offset + len(records) < result.total else None
    for value, name in zip(computed, extra, strict=True):
        label, column = selection.describer.value(list_, value), column_behind(list_, value)
        for card, record in zip(result.records, records, strict=True):
            card.facts.append(_fact(name, label, column, getattr(record, name)))
    if query.order and not query.by and records:
        if isinstance(query.order.by, tree.Aggregate):
            result.groups = _as_groups(selection, query.order.by, result, computed.index(query.order.by))
        if query.limit and not query.per and result.total == query.limit:
            _tell_of_tie(result, selection)


def _witnesses_first(selection: Selection) -> Any:
    """For yes or no, the records that settle it."""
    counted = (node.where for node in tree.walk(selection.query.test) if isinstance(node, tree.Aggregate))
    if witness := next(filter(None, counted), None):
        is_witness = selection.compiler.condition(selection.list, witness)
        if selection.records.filter(is_witness).exists():
            return selection.records.filter(is_witness)
    return selection.records


def _columns_asked_about(selection: Selection) -> list[Column]:
    """A card shows why it is there: the columns that were filtered, sorted or asked for."""
    list_, query = selection.list, selection.query
    shown = {list_.columns[key] for key in query.show} | {column_behind(list_, query.per)}
    used = [column for column in columns_used(list_, query) if column.of is list_]
    naming = ("reference", list_.roles.get("title"), "source_sheet")
    return [c for c in used if (c in shown and c.key != "reference") or not (c.is_link or c.key in naming)]


def _computed_values(selection: Selection) -> list[tree.Value]:
    """Those that are in no cell of the record: a count of linked records, a column of one, a difference."""
    own = (node for of, node in uses(selection.list, selection.query.where) if of is selection.list)
    compared = [side for node in own if isinstance(node, tree.Compare) for side in (node.left, node.right)]
    order = selection.query.order
    values = [*compared, *([order.by] if order and not selection.query.by else [])]
    return [
        value
        for value in dict.fromkeys(values)
        if isinstance(value, tree.Difference) or getattr(value, "over", None) or getattr(value, "via", None)
    ]


def _fact(name: str, label: str, column: Column | None, value: Any) -> Fact:
    is_word = column and not column.type.is_ordered
    text = (
        ""
        if value is None
        else format_value(column, value)
        if column and is_word
        else format_figure(column, value)
    )
    return Fact(name=name, label=label, value=text if is_word else value, text=text)


def _as_groups(selection: Selection, aggregate: tree.Aggregate, result: Result, at: int) -> list[Group]:
    """Records that are ranked by what is linked to them are also bars, which open those linked records."""
    hop = hop_named(selection.list, aggregate.over or "")
    counter = tree.Aggregate("count", where=aggregate.where, over=aggregate.over)
    records = Record.objects.filter(pk__in=[card.id for card in result.records])
    counts = dict(records.values_list("reference", selection.compiler.value(selection.list, counter)))
    groups = []
    for card in result.records:
        fact = next(fact for fact in card.facts if fact.name == f"computed_{at}")
        linked = tree.Linked(hop.back.name, "some", tree.Among("reference", (card.reference,)))
        url = url_of(tree.Query(hop.to.name, tree.all_of(aggregate.where, linked)))
        figures = [] if aggregate == counter else [Figure(label=fact.label, value=fact.value, text=fact.text)]
        groups.append(
            Group(
                value=card.reference, label=card.title, count=counts[card.reference], url=url, figures=figures
            )
        )
    return groups


def _tell_of_tie(result: Result, selection: Selection) -> None:
    query, list_, compiler = selection.query, selection.list, selection.compiler
    assert query.order and query.limit
    ranked = compiler.records(list_, replace(query, limit=None)).annotate(
        place=compiler.sort_key(list_, query.order.by)
    )
    last, *following = ranked.values_list("place", flat=True)[query.limit - 1 : query.limit + 1]
    if following == [last]:
        count = ranked.filter(place=last).exclude(pk__in=selection.records.values("pk")).count()
        notice = ngettext(
            "{count} more is tied with the last one shown.",
            "{count} more are tied with the last one shown.",
            count,
        )
        result.notices.append(notice.format(count=count))


def _rests_on_phi(selection: Selection, result: Result, most_cards: int, offset: int) -> bool:
    person, query = selection.person, selection.query
    lists = lists_used(selection.list, query)
    if any(card.phi for card in result.records):
        return True
    if not visible(person, *lists).filter(is_phi=True).exists():
        return False
    if selection.compiler.matching(selection.list, query.where).filter(is_phi=True).exists():
        return True
    is_plain = not any(isinstance(node, tree.Overall | tree.Within) for node in tree.walk(query))
    if is_plain and not any(
        column.is_link or column.has_strays for column in columns_used(selection.list, query)
    ):
        return False
    try:
        without = _result(
            Selection(person.without_phi(), query, is_lenient=selection.is_lenient), most_cards, offset
        )
    except NotUnderstood:
        return True
    told = {
        "total",
        "matching",
        "figures",
        "groups",
        *(() if selection.topics.found else ("reading", "records", "notices")),
    }
    return without.model_dump(include=told) != result.model_dump(include=told)

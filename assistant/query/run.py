"""A query's result: its cards, total, figures and groups."""

from typing import Any

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.footing import caveats, columns_used, lists_used, uses
from assistant.query.groups import Grouper
from assistant.query.limits import time_limit
from assistant.query.results import Figure, Group, Result
from assistant.query.selection import Selection
from assistant.query.serial import to_json, url_of
from assistant.query.showing import add_cards
from assistant.register import ordinary
from assistant.register.access import visible_past
from assistant.register.lists import List

QUERY = "query"


def run(selection: Selection, most_cards: int, offset: int = 0) -> Result:
    """A limit in the query shows that many records, up to a hundred. Otherwise `most_cards` does."""
    with time_limit():
        result = _result(selection, most_cards, offset)
        result.phi = _rests_on_phi(selection, result, most_cards, offset)
    return result


def outcome_of(selection: Selection) -> Any:
    """What two queries must share to be the same answer: their records, order, groups and figures."""
    query = selection.query
    with time_limit():
        records = selection.records if query.order and not query.by else selection.records.order_by("pk")
        references = list(records.values_list("reference", flat=True))
        result = Result(tool=QUERY)
        if query.by or query.measures or query.test:
            _add_figures(result, selection)

    def told(part: Result | Group) -> Any:
        figures = [figure.value for figure in part.figures]
        return figures, [(group.value, group.count, told(group)) for group in part.groups]

    return query.list, references, told(result), sorted(query.show)


def _result(selection: Selection, most_cards: int, offset: int) -> Result:
    query, list_ = selection.query, selection.list
    result = Result(tool=QUERY, kind=list_.name, query=to_json(selection.asked), chips=selection.chips)
    result.arguments, result.reading = result.query or {}, [chip.text for chip in result.chips]
    result.total = result.matching = selection.tally.count
    result.url = url_of(selection.of_records) if result.total or not selection.topics.searched else None
    result.is_doubtful = selection.topics.are_doubtful
    _add_figures(result, selection)
    add_cards(result, selection, most_cards, offset)
    result.notices += [
        *selection.topics.notices,
        *dict.fromkeys(selection.notices),
        *caveats(selection.compiler, list_, query),
    ]
    return result


def _add_figures(result: Result, selection: Selection) -> None:
    query = selection.query
    grouper = Grouper(selection.describer, selection.list, query, tree.MOST_SHOWN)
    if query.by:
        _add_groups(result, selection, grouper)
    shows_some_groups = query.by and (query.limit or query.having)
    if not shows_some_groups:
        result.figures = grouper.figures(selection.tally)
    if query.test:
        holds = selection.tally.passes(query.test)
        result.figures.insert(0, Figure(label=_("Answer"), value=holds, text=_("Yes") if holds else _("No")))


def _add_groups(result: Result, selection: Selection, grouper: Grouper) -> None:
    query, whole = selection.query, selection.tally
    keys = grouper.keys(whole)
    shown = keys[: min(query.limit or tree.MOST_SHOWN, tree.MOST_SHOWN)]
    if query.order and query.limit and grouper.is_ranking and shown:
        last = whole.parts[shown[-1]].figure(query.order.by)
        tied = [key for key in keys[len(shown) :] if whole.parts[key].figure(query.order.by) == last]
        shown = (shown + tied)[: tree.MOST_SHOWN]
    result.groups = grouper.groups(whole, shown)
    cut = [len(keys)] if len(shown) == tree.MOST_SHOWN else []
    most = max([*cut, *(len(whole.parts[key].parts) for key in shown)], default=0)
    if most > tree.MOST_SHOWN:
        notice = _("Only the first {shown} of {total} groups are shown.")
        result.notices.append(notice.format(shown=tree.MOST_SHOWN, total=most))


def _rests_on_phi(selection: Selection, result: Result, most_cards: int, offset: int) -> bool:
    """Whether someone who sees no `phi` record would get anything else. The quick signs come first."""
    person, list_, query = selection.person, selection.list, selection.query
    if any(card.phi for card in result.records):
        return True
    if not person.sees_phi or not ordinary.has_phi():
        return False
    # One that was removed has left its values in the catalog.
    marked = visible_past(person, *lists_used(list_, query)).filter(is_phi=True)
    if not marked.exists():
        return False
    # Each record has a say in which others are near a topic.
    if selection.topics.searched or marked.filter(reference__in=_references(selection)).exists():
        return True
    if selection.compiler.matching(list_, query.where).filter(is_phi=True).exists():
        return True
    try:
        without = Selection(person.without_phi(), selection.given, is_lenient=selection.is_lenient)
        if reads_other_records(list_, query) or not ordinary.reads_alike(list_, without.list):
            return _result(without, most_cards, offset) != result
        return (without.asked, without.chips) != (selection.asked, selection.chips)
    except NotUnderstood:
        return True


def _references(selection: Selection) -> list[str]:
    """Those that the query names. It may have got them from an id, or from a title."""
    tests = ((of, node) for of, node in uses(selection.list, selection.query) if isinstance(node, tree.Among))
    naming = (node for of, node in tests if node.column == "reference" or of.columns[node.column].is_link)
    return [reference for node in naming for reference in node.values]


def reads_other_records(list_: List, query: tree.Query) -> bool:
    """Beside those that it selects."""
    compares = any(isinstance(node, tree.Overall | tree.Within) for node in tree.walk(query))
    if query.by or compares or tree.reads_history(query):
        return True
    return any(column.is_link or column.has_strays for column in columns_used(list_, query))

"""An answer's chips: one for each part of its query, which can be changed or removed."""

from dataclasses import dataclass, field, replace

from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.editing import part_at, with_part
from assistant.query.results import Chip
from assistant.query.selection import Selection
from assistant.query.serial import from_json, to_json
from assistant.register.access import visible
from assistant.web import editors
from assistant.web.controls import Control
from assistant.web.editors import Editor, Editors

_VALUE = "value"
_TITLES_SHOWN = 3


@dataclass(frozen=True)
class EditableChip:
    place: str
    text: str
    detail: str = ""
    controls: list[Control] = field(default_factory=list)


def chips_of(selection: Selection, chips: list[Chip]) -> list[EditableChip]:
    """`chips` are the result's own. What is tested and what is shown get one too."""
    query, list_ = selection.asked, selection.list
    parts = {chip.place: (chip.text, chip.detail or titles_behind(selection, chip.place)) for chip in chips}
    if query.limit:  # A named tool's limit is in its arguments.
        parts.setdefault("limit", (_("First {count}").format(count=query.limit), ""))
    if query.test:
        parts.setdefault("test", (_test_in_words(selection, query.test), ""))
    if query.show:
        columns = ", ".join(list_.columns[key].label for key in query.show)
        parts.setdefault("show", (_("Showing: {columns}").format(columns=columns), ""))
    return [
        EditableChip(
            place, text, detail, _editor(selection, place).controls if has_part(query, place) else []
        )
        for place, (text, detail) in parts.items()
    ]


def titles_behind(selection: Selection, place: str) -> str:
    """Of the records that a chip names by their references."""
    match part_at(selection.asked, place):
        case tree.Among("reference", references) | tree.Not(tree.Among("reference", references)):
            named = visible(selection.person, selection.list).filter(reference__in=references)
            return ", ".join(record.shown_title for record in named[:_TITLES_SHOWN])
    return ""


def has_part(query: tree.Query, place: str) -> bool:
    return bool(getattr(query, place)) if place in ("test", "show") else part_at(query, place) is not None


def changed(selection: Selection, place: str, posted: QueryDict) -> tree.Query:
    """With no value posted, the part is removed. Raises NotUnderstood."""
    is_removed = not any(name.partition(".")[0] == _VALUE for name in posted)
    part = None if is_removed else _editor(selection, place).read(posted)
    if place == "show":
        query = replace(selection.asked, show=part or ())
    else:
        query = with_part(selection.asked, place, part)
    return from_json(to_json(query))  # which checks its bounds


def _editor(selection: Selection, place: str) -> Editor:
    query, of_list = selection.asked, Editors(selection, selection.list)
    name, _dot, position = place.partition(".")
    if name == "where":
        return of_list.condition(_VALUE, tree.conjuncts(query.where)[int(position)])
    if name == "by":
        return of_list.grouping(_VALUE, query.by[int(position)])
    if name == "measures":
        return of_list.measure(_VALUE, query.measures[int(position)])
    if name == "as_of" and query.as_of:
        return editors.day(_VALUE, _("Value"), query.as_of)
    if name == "order":
        return of_list.order(_VALUE, query)
    if name == "limit" and query.limit:
        return editors.limit(_VALUE, query.limit)
    if name == "per" and query.per:
        return of_list.grouping(_VALUE, query.per)
    if name == "having" and query.having:
        return of_list.condition(_VALUE, query.having)
    if name == "test" and query.test:
        rule = _rule_of(query.test)
        return (
            of_list.condition(_VALUE, rule).then(_for_all) if rule else of_list.condition(_VALUE, query.test)
        )
    return of_list.shown_columns(_VALUE, query.show)


_ANY = tree.Compare(tree.COUNT, ">", tree.Constant(0))


def _for_all(rule: tree.Condition) -> tree.Condition:
    """There are some records, and none breaks the rule."""
    return tree.All((_ANY, tree.Compare(tree.Aggregate(where=tree.negation(rule)), "=", tree.Constant(0))))


def _rule_of(test: tree.Condition) -> tree.Condition | None:
    match test:
        case tree.All((_, tree.Compare(tree.Aggregate(where=exception)))) if exception:
            rule = tree.negation(exception)
            return rule if _for_all(rule) == test else None
    return None


def _test_in_words(selection: Selection, test: tree.Condition) -> str:
    if test == _ANY:
        return _("Yes or no: is there any?")
    condition = selection.describer.condition(selection.list, _rule_of(test) or test)
    return _("Yes or no ({condition})").format(condition=condition)

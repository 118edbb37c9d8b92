"""What the home page says of the lists that a person has."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from assistant.planner.builtin.suggestions import questions_about
from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.results import Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.query.serial import url_of
from assistant.register import words
from assistant.register.column_types import CHOICE
from assistant.register.lists import List
from assistant.register.models import Person

OPEN = tree.Is("open")
_OVERDUE, _OFF_TARGET = tree.Is("overdue"), tree.Is("off_target")
_CRITICAL = tree.Among("priority", ("critical",))
_USUAL_TILES: list[tuple[object, str, tree.Condition]] = [
    (gettext_lazy("Open critical risks"), "risks", tree.All((OPEN, _CRITICAL))),
    (gettext_lazy("Risks overdue for review"), "risks", _OVERDUE),
    (gettext_lazy("Overdue action plans"), "action_plans", _OVERDUE),
    (gettext_lazy("Overdue decisions"), "decisions", _OVERDUE),
    (gettext_lazy("Non-compliant requirements"), "requirements", tree.Among("status", ("non_compliant",))),
    (gettext_lazy("Suppliers with an expired contract"), "suppliers", tree.Is("expired")),
    (gettext_lazy("Indicators off target"), "indicators", _OFF_TARGET),
]
_USUAL_QUESTIONS = [
    (gettext_lazy("Which critical action plans are overdue?"), "action_plans"),
    (gettext_lazy("What are our top 5 risks?"), "risks"),
    (gettext_lazy("Decisions from the last management review"), "decisions"),
    (gettext_lazy("Open risks with no treatment plan"), "treatment_plans"),
    (gettext_lazy("Which supplier contracts end in the next 90 days?"), "suppliers"),
    (gettext_lazy("Requirements by status"), "requirements"),
]
_MOST_QUESTIONS = 8
_MOST_BARS = 8


@dataclass(frozen=True)
class Tile:
    """Its number is the answer to its label, asked as a question."""

    label: str
    total: int
    url: str


@dataclass(frozen=True)
class Breakdown:
    title: str
    result: Result


def selected(person: Person, query: tree.Query) -> Selection | None:
    """None if the register cannot answer it."""
    with suppress(Denied, NotUnderstood):
        selection = Selection(person, query)
        check_data(selection.compiler, selection.list, selection.query)
        return selection
    return None


def tiles(person: Person, list_: List) -> list[Tile]:
    labels: dict[tree.Condition | None, str] = dict(_tiles_of_any_list(list_)) if list_.is_imported else {}
    labels |= {where: str(label) for label, name, where in _USUAL_TILES if name == list_.name}
    found = [tile for where, label in labels.items() if (tile := _tile(person, list_, where, label))]
    if not found and list_.is_imported and (whole := _tile(person, list_, None, list_.plural)):
        return [whole]
    return found


def _tile(person: Person, list_: List, where: tree.Condition | None, label: str) -> Tile | None:
    if not (selection := selected(person, tree.Query(list_.name, where))):
        return None
    return Tile(capfirst(label), selection.records.count(), url_of(selection.query))


def _tiles_of_any_list(list_: List) -> Iterator[tuple[tree.Condition, str]]:
    name = lower_first(list_.plural)
    is_work = list_.role("due") or list_.role("closed") or (list_.role("event") and not list_.kind)
    if is_work:  # A supplier or an asset may be "open" too, but nobody asks so.
        yield OPEN, _open_pattern(list_).format(list=name)
    yield _OVERDUE, _("Overdue {list}").format(list=name)
    yield _OFF_TARGET, _("{list} off target").format(list=name)


def _open_pattern(list_: List) -> str:
    if not list_.kind:
        return pgettext("of unknown gender", "Open {list}")
    if words.kind_entry(list_.name).get("feminine"):
        return pgettext("feminine", "Open {list}")
    return pgettext("masculine", "Open {list}")


def breakdown(person: Person, list_: List) -> Breakdown | None:
    """By the first column of its cards that has a few values, a ranked one if there is one."""
    columns = [column for column in list_.card if column.type is CHOICE]
    for column in sorted(columns, key=lambda column: not column.is_ranked):
        used = [value for value in column.values.values() if value.is_used]
        query = tree.Query(list_.name, by=(tree.Field(column.key),))
        if 1 < len(used) <= _MOST_BARS and (selection := selected(person, query)):
            title = _("{list} by {column}").format(list=list_.plural, column=lower_first(column.label))
            return Breakdown(capfirst(title), run(selection, most_cards=0))
    return None


def questions(lists: list[List]) -> list[str]:
    """One about each list, then a second, and so on."""
    as_declared = {list_.name for list_ in lists if not list_.is_imported}
    usual = [str(text) for text, name in _USUAL_QUESTIONS if name in as_declared]
    about_each = [questions_about([list_]) for list_ in lists if list_.is_imported]
    in_turn = (text for texts in zip_longest(*about_each, usual) for text in texts if text)
    return list(in_turn)[:_MOST_QUESTIONS]

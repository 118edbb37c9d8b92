"""The preview's menus, and what was changed in them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.exchange import accounts, dates, numbers
from assistant.exchange.choices import SKIP, Choices, SheetChoices
from assistant.exchange.tables import PEOPLE
from assistant.register.kinds import KINDS
from assistant.register.models import Person
from assistant.register.roles import MANAGE_PEOPLE


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: dict[str, str]
    value: str

    def change(self, posted: Mapping[str, Any]) -> str | None:
        chosen = posted.get(self.name)
        return chosen if chosen in self.options and chosen != self.value else None


@dataclass(frozen=True)
class Heading:
    menu: Menu
    samples: list[str]
    values: list[Menu] = field(default_factory=list)


@dataclass(frozen=True)
class SheetPanel:
    name: str
    rows: int
    kind: Menu
    headings: list[Heading]


class Preview:
    def __init__(self, person: Person, result: dict[str, Any], choices: Choices):
        self.choices = choices
        kinds = {kind.name: capfirst(kind.plural) for kind in KINDS.values()}
        kinds |= {PEOPLE: _("People")} if person.has_perm(MANAGE_PEOPLE) else {}
        kinds = {SKIP: _("Skip this sheet") if len(result["sheets"]) > 1 else _("Choose…")} | kinds
        self.sheets = [_panel(str(index), sheet, kinds) for index, sheet in enumerate(result["sheets"])]
        self.questions = [menu for menu in _questions(choices) if menu.value or menu.name in result["asks"]]

    def revised(self, posted: Mapping[str, Any]) -> Choices:
        answers = {menu.name: answer for menu in self.questions if (answer := menu.change(posted))}
        choices = self.choices.model_copy(update=answers, deep=True)
        for panel in self.sheets:
            chosen = choices.sheets.get(panel.name, SheetChoices())
            if kind := panel.kind.change(posted):
                chosen = SheetChoices(kind=kind)
            else:
                _revise_columns(chosen, panel, posted)
            if chosen != SheetChoices():
                choices.sheets[panel.name] = chosen
        return choices


def _revise_columns(chosen: SheetChoices, panel: SheetPanel, posted: Mapping[str, Any]) -> None:
    for heading in panel.headings:
        if (name := heading.menu.change(posted)) is not None:
            # A column has one heading: the one that had it becomes an extra column.
            chosen.columns |= {other: "" for other, taken in chosen.columns.items() if taken == name}
            chosen.columns[heading.menu.label] = name
        for menu in heading.values:
            if (value := menu.change(posted)) is not None:
                chosen.values.setdefault(heading.menu.value, {})[menu.label] = value


def _panel(key: str, sheet: dict[str, Any], kinds: dict[str, str]) -> SheetPanel:
    columns = KINDS[sheet["kind"]].columns if sheet["kind"] in KINDS else {}
    options = {"": _("Extra column")} | {name: column.label for name, column in columns.items()}
    if sheet["kind"] == PEOPLE:
        options = {"": _("Not imported")} | {name: name for name in accounts.COLUMNS}
    headings = []
    for position, found in enumerate(sheet["columns"]):
        menu = Menu(f"column-{key}-{position}", found["heading"], options, found["column"] or "")
        headings.append(Heading(menu, found["samples"]))
        for index, (text, value) in enumerate(sorted(found["values"].items())):
            column = columns[menu.value]
            meanings = {"": _("Choose…") if column.name == "sensitivity" else _("Keep as typed")}
            meanings |= {known: column.value_label(known) for known in column.values}
            headings[-1].values.append(Menu(f"value-{key}-{position}-{index}", text, meanings, value))
    kind = Menu(f"kind-{key}", _("Import as"), kinds, sheet["kind"] or SKIP)
    return SheetPanel(sheet["sheet"], sheet["rows"], kind, headings)


def _questions(choices: Choices) -> list[Menu]:
    orders = {dates.DAY_FIRST: _("1 February 2027"), dates.MONTH_FIRST: _("January 2, 2027")}
    marks = {numbers.COMMA: _("A little more than one"), numbers.POINT: _("More than a thousand")}
    return [
        Menu("dates", _("In this file, 01/02/2027 is"), {"": _("Choose…")} | orders, choices.dates),
        Menu("decimal", _("In this file, 1,234 is"), {"": _("Choose…")} | marks, choices.decimal),
    ]

"""The preview's menus, and what was changed in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.exchange import accounts
from assistant.exchange.choices import FINISHED, NEW_LIST, OPEN, SKIP, Choices, SheetChoices
from assistant.exchange.tables import PEOPLE
from assistant.register import dates, numbers
from assistant.register.access import readable_lists
from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import TYPES
from assistant.register.kinds import OF_EVERY_LIST
from assistant.register.lists import Column, role_labels
from assistant.register.models import Person
from assistant.register.roles import MANAGE_PEOPLE


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: dict[str, str]
    value: str
    key: Any = None
    """What the choices know its subject by."""

    def change(self, posted: Mapping[str, Any]) -> str | None:
        chosen = posted.get(self.name)
        return chosen if chosen in self.options and chosen != self.value else None


@dataclass(frozen=True)
class Day:
    """The one of which a file is a copy."""

    name: str
    file: str
    value: str

    def chosen(self, posted: Mapping[str, Any]) -> str:
        text = posted.get(self.name, self.value)
        try:
            return text and date.fromisoformat(text).isoformat()
        except ValueError:
            return self.value


@dataclass(frozen=True)
class Heading:
    menu: Menu
    samples: list[str]
    type: Menu | None
    about: str
    """A built-in column's type, a link's target, and the column's roles."""
    values: list[Menu]


@dataclass(frozen=True)
class SheetPanel:
    key: str
    name: str
    label: str
    rows: int
    kind: Menu
    title: str | None
    """Of the own list that it goes to."""
    headings: list[Heading]
    renamings: list[Menu]
    doubts: list[Menu]

    @property
    def questions(self) -> list[Menu]:
        return self.renamings + self.doubts


class Preview:
    def __init__(self, person: Person, result: dict[str, Any], choices: Choices):
        self.choices = choices
        kinds = {SKIP: _("Skip this sheet"), NEW_LIST: _("A list of its own")}
        kinds |= {list_.name: capfirst(list_.plural) for list_ in readable_lists(person)}
        kinds |= {PEOPLE: _("People")} if person.has_perm(MANAGE_PEOPLE) else {}
        self.sheets = [_panel(str(index), sheet, kinds) for index, sheet in enumerate(result["sheets"])]
        self.questions = [menu for menu in _questions(choices) if menu.value or menu.name in result["asks"]]
        files = dict.fromkeys([*choices.as_of, *(sheet["file"] for sheet in result["sheets"])])
        self.days = [Day(f"as-of-{at}", file, choices.as_of.get(file, "")) for at, file in enumerate(files)]
        if (result.get("missing") and not all(day.value for day in self.days)) or choices.missing == "remove":
            options = {"keep": _("Keep them"), "remove": _("Remove them")}
            self.questions.append(
                Menu("missing", _("Some records are no longer in the file."), options, choices.missing)
            )

    def revised(self, posted: Mapping[str, Any]) -> Choices:
        answers = {menu.name: answer for menu in self.questions if (answer := menu.change(posted))}
        choices = self.choices.model_copy(update=answers, deep=True)
        choices.as_of = {day.file: text for day in self.days if (text := day.chosen(posted))}
        for panel in self.sheets:
            chosen = choices.sheets.get(panel.name, SheetChoices())
            if kind := panel.kind.change(posted):
                chosen = SheetChoices(kind=kind)
            else:
                _revise(chosen, panel, posted)
            choices.sheets[panel.name] = chosen
            if chosen == SheetChoices():
                del choices.sheets[panel.name]
        return choices


def _revise(chosen: SheetChoices, panel: SheetPanel, posted: Mapping[str, Any]) -> None:
    title = " ".join(posted.get(f"title-{panel.key}", "").replace("\0", "").split())[:80]
    if panel.title and title and title != panel.title:
        chosen.kind, chosen.title = "", title
    for menu in panel.renamings:
        if answer := menu.change(posted):
            _map(chosen, menu.key["heading"], menu.key["key" if answer == "yes" else "otherwise"])
    for heading in panel.headings:
        if (name := heading.menu.change(posted)) is not None:
            _map(chosen, heading.menu.label, name)
        if heading.type and (type_ := heading.type.change(posted)):
            chosen.types[heading.menu.label] = type_
        for menu in heading.values:
            if (value := menu.change(posted)) is not None:
                chosen.values.setdefault(menu.key, {})[menu.label] = value
    for menu in panel.doubts:
        if reference := menu.change(posted):
            chosen.same[menu.key] = reference
        elif reference is not None:
            chosen.same.pop(menu.key, None)


def _map(chosen: SheetChoices, heading: str, name: str) -> None:
    """A column has one heading: the one that had it becomes a column of its own."""
    chosen.columns |= {other: "" for other, taken in chosen.columns.items() if taken == name}
    chosen.columns[heading] = name


def _panel(key: str, sheet: dict[str, Any], kinds: dict[str, str]) -> SheetPanel:
    kind = sheet["kind"] or SKIP
    is_new = kind not in kinds
    headings = [_heading(f"{key}-{position}", kind, found) for position, found in enumerate(sheet["columns"])]
    doubts = [
        Menu(
            f"same-{key}-{doubt['row']}",
            _("Is row {row}, “{title}”, the same as {reference} “{other_title}”?").format(**doubt),
            {"": _("No, it is a new record"), doubt["reference"]: _("Yes, update that record")},
            doubt["reference"] if doubt["is_settled"] else "",
            doubt["row"],
        )
        for doubt in sheet["doubts"]
    ]
    menu = Menu(f"kind-{key}", _("Import as"), kinds, NEW_LIST if is_new else kind)
    label = " / ".join(filter(None, [sheet["file"], sheet["sheet"]]))
    renamings = [_renaming(f"{key}-{at}", found) for at, found in enumerate(sheet.get("renamings", []))]
    title = sheet["list"] if is_new else None
    return SheetPanel(key, sheet["name"], label, sheet["rows"], menu, title, headings, renamings, doubts)


def _renaming(key: str, found: dict[str, Any]) -> Menu:
    answer = {True: "yes", False: "no", None: ""}[found["is_same"]]
    options = {} if answer else {"": _("Choose…")}
    options |= {"yes": _("Yes, it is the same column"), "no": _("No, it is another column")}
    label = _("Is “{heading}” the column “{was}” under a new heading?").format(**found)
    return Menu(f"renamed-{key}", label, options, answer, found)


def _heading(key: str, kind: str, found: dict[str, Any]) -> Heading:
    columns = {column.key: column for column in _built_in_columns(kind)}
    options = {"": _("A column of its own")} | {name: column.label for name, column in columns.items()}
    if kind == PEOPLE:
        options = {"": _("Not imported")} | {name: name for name in accounts.COLUMNS}
    menu = Menu(f"column-{key}", found["heading"], options, found["column"] or "")
    types = {name: str(each.label) for name, each in TYPES.items()}
    target = f"→ {found['target']}" if found.get("target") else ""
    if "type" in found and not found["column"]:
        label = _("Type of {column}").format(column=found["heading"])
        type_menu = Menu(f"type-{key}", label, types, found["type"])
        about = [target, *(role_labels()[role] for role in found["roles"])]
    else:
        type_menu, about = None, [types.get(found.get("type", ""), ""), target]
    meanings = _meanings(kind, found, columns.get(found["column"]))
    values = [
        Menu(f"value-{key}-{index}", text, meanings, value, found["key"])
        for index, (text, value) in enumerate(sorted(found["values"].items()))
    ]
    return Heading(menu, found["samples"], type_menu, " · ".join(filter(None, about)), values)


def _built_in_columns(kind: str) -> list[Column]:
    if kind in BUILT_IN:
        return BUILT_IN[kind].shown
    return [BUILT_IN["risks"].columns[key] for key in OF_EVERY_LIST]


def _meanings(kind: str, found: dict[str, Any], column: Column | None) -> dict[str, str]:
    is_status = "status" in found.get("roles", []) and kind != "requirements"
    must_be_settled = is_status or found["column"] == "sensitivity"
    meanings = {"": _("Choose…") if must_be_settled else _("Keep as typed")}
    if is_status:
        meanings |= {OPEN: _("Still open"), FINISHED: _("Finished")}
    if column:
        meanings |= {known: column.value_label(known) for known in column.built_in_values}
    return meanings


def _questions(choices: Choices) -> list[Menu]:
    orders = {dates.DAY_FIRST: _("1 February 2027"), dates.MONTH_FIRST: _("January 2, 2027")}
    marks = {numbers.COMMA: _("A little more than one"), numbers.POINT: _("More than a thousand")}
    return [
        Menu("dates", _("In this file, 01/02/2027 is"), {"": _("Choose…")} | orders, choices.dates),
        Menu("decimal", _("In this file, 1,234 is"), {"": _("Choose…")} | marks, choices.decimal),
    ]

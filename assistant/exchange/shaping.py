"""A sheet's headings as columns of its list: those that the list has, built-in ones, and new ones."""

from collections.abc import Sequence
from functools import cached_property

from assistant.exchange import column_roles
from assistant.exchange.choices import SheetChoices
from assistant.exchange.inference import MOST_CHOICES, describe_numbers, infer_type, is_unique
from assistant.exchange.layout import Layout
from assistant.exchange.link_finding import LINKABLE, find_target
from assistant.exchange.matching import match_columns
from assistant.exchange.phi_rows import ordinary_rows
from assistant.exchange.renaming import Comparison
from assistant.exchange.tables import Renaming, column_texts
from assistant.exchange.vocabulary import column_labels
from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import CHOICE, LINK, PERSON, PROSE, TEXT, TYPES, ColumnType
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.lists import Column, List
from assistant.register.models import Record
from assistant.register.retyping import change_type
from assistant.register.text import unused
from assistant.register.translations import is_translation
from assistant.register.writing import Writer


def _by_heading(layout: Layout) -> dict[str, list[str]]:
    return {heading: column_texts(layout.rows, at) for at, heading in enumerate(layout.header)}


class Shaper:
    def __init__(
        self, writer: Writer, list_: List, layout: Layout, title: str, chosen: SheetChoices, is_strict: bool
    ):
        self.writer, self.list, self.layout = writer, list_, layout
        self.title, self.chosen, self.is_strict = title, chosen, is_strict
        self.texts = self._all_texts = _by_heading(layout)
        """Of the rows that guesses rest on."""
        self.columns: dict[str, Column] = {}
        self.guessed_from_phi: list[str] = []
        self.renamings: list[Renaming] = []

    def shape(self) -> dict[str, Column]:
        """By heading, its column. The list gains what it lacked."""
        self._take({heading: key for heading, key in self.chosen.columns.items() if key})
        if self.is_strict:
            self._take({heading: heading for heading in self._free() if heading in self.list.declared})
        self._take_remembered()
        self._take_renamed()
        self._take_built_in_without_phi()
        types = {heading: self._type(heading) for heading in self._free()}
        roles = self._roles(types)
        for heading in self._free():
            self.columns[heading] = self._add(heading, types[heading], heading in roles.values())
        for role, heading in roles.items():
            if not (self.list.role(role) and self._holds_something(self.list.columns[self.list.roles[role]])):
                self.list.roles[role] = self.columns[heading].key
        for heading, column in self.columns.items():
            self._keep(heading, column, is_new=heading in types)
        column_roles.pair_with_target(self.list)
        columns = {heading: self.columns[heading] for heading in self.layout.header}
        if not self.is_strict and not self._was_built_in:
            headed = [column for column in self.list.columns.values() if column.heading]
            order = list(columns.values()) if set(headed) <= set(columns.values()) else headed
            self.list.columns = {column.key: column for column in (*order, *self.list.columns.values())}
        return columns

    def _free(self) -> list[str]:
        return [heading for heading in self.layout.header if heading not in self.columns]

    def _take(self, keys: dict[str, str]) -> None:
        for heading, key in keys.items():
            column = self.list.columns.get(key)
            if column and heading in self.texts and column not in self.columns.values():
                self.columns.setdefault(heading, column)

    def _take_remembered(self) -> None:
        """A column's present heading comes before those that it once had."""
        known = [(heading, column) for heading in self._free() for column in self.list.column_headed(heading)]
        for heading, column in sorted(known, key=lambda pair: pair[1].heading != pair[0]):
            if not (self.chosen.columns.get(heading) == "" and column.declared):
                self._take({heading: column.key})

    def _take_renamed(self) -> None:
        """Before the `phi` rows are set aside, since the column that marks them may be one."""
        told, settled = self.chosen.columns, dict(self.columns)
        known = {h: c for h, c in settled.items() if h not in told or c in self.list.column_headed(h)}
        if len(known) == len(self.layout.header) or not Record.objects.filter(list=self.list.name).exists():
            return
        self._take_built_in()
        built_in = {h: c for h, c in self.columns.items() if h not in known and c.declared}
        self.columns = settled
        comparison = Comparison(
            self.writer.directory, self.list, self.layout, self.title, known, built_in, told
        )
        self.renamings = comparison.renamings()
        for renaming in (renaming for renaming in self.renamings if renaming.is_same):
            column = self.list.columns[renaming.key]
            self._take({renaming.heading: column.key})
            column.names = [*dict.fromkeys(filter(None, [*column.names, column.heading]))]
            column.heading = renaming.heading

    def _take_built_in_without_phi(self) -> None:
        """All the rows tell which columns protect a record. The ordinary ones tell the rest."""
        settled = dict(self.columns)
        self._take_built_in()
        layout, borrowed = ordinary_rows(self.layout, self.columns, self.chosen, self.writer.directory)
        if layout is self.layout:
            return
        protecting = {h: c for h, c in self.columns.items() if c.protects or c.key == "sensitivity"}
        self.layout, self.texts, self.columns = layout, _by_heading(layout), settled | protecting
        self.guessed_from_phi = [h for h in self._free() if h in borrowed and h not in self.chosen.types]
        self._take_built_in()

    def _take_built_in(self) -> None:
        if self.list.kind:
            settled = {h: (c.key if c.declared and c.key != SHEET else "") for h, c in self.columns.items()}
            settled |= {heading: "" for heading, key in self.chosen.columns.items() if not key}
            self._take(match_columns(self.layout, BUILT_IN[self.list.name], self._is_known, settled))
            self._take_reference(self.layout.header[:1])
            return
        # Any kind would do: they all match a scope and a sensitivity alike.
        matched = match_columns(self.layout, BUILT_IN["issues"], self._is_known)
        free = [heading for heading in self._free() if heading not in self.chosen.columns]
        self._take({h: key for h, key in matched.items() if key in ("scope", "sensitivity") and h in free})
        self._take_reference(self.layout.header)

    def _take_reference(self, headings: Sequence[str]) -> None:
        """By what a column holds, where no heading says "reference": `Party ID`, `N° constat`."""
        if self.list.columns["reference"] in self.columns.values():
            return
        texts = {h: self.texts[h] for h in self._free() if h in headings and h not in self.chosen.columns}
        size = len(self.layout.rows)
        if heading := column_roles.reference_heading(self.list.title, texts, size, self._is_link):
            self._take({heading: "reference"})

    def _is_known(self, list_name: str, text: str | None) -> bool:
        list_ = self.writer.catalog[list_name]
        if text is None:
            return Record.objects.filter(list=list_name).exists()
        return bool(self.writer.directory.of(list_).resolve(text)[0])

    def _target(self, heading: str, among: Sequence[List]) -> tuple[str, str] | None:
        is_wanted = self.chosen.types.get(heading) == LINK.name
        return find_target(self.writer.directory, self.list, heading, self.texts[heading], among, is_wanted)

    @cached_property
    def _others(self) -> list[List]:
        filled = set(Record.objects.order_by().values_list("list", flat=True).distinct())
        return [
            each for each in self.writer.catalog.values() if each is not self.list and each.name in filled
        ]

    def _is_link(self, heading: str) -> bool:
        """Two lists may number their records alike, so its heading must name the other."""
        found = self._target(heading, self._others)
        return bool(found) and column_roles.names_something_else(heading, self.list.title)

    def _type(self, heading: str) -> ColumnType:
        if is_translation(heading):
            return PROSE
        if chosen := TYPES.get(self.chosen.types.get(heading, "")):
            return chosen
        type_ = infer_type(heading, self.texts[heading])
        if (
            type_ in (CHOICE, PERSON)
            and self.texts is not self._all_texts
            and self._outgrows_its_choices(heading)
        ):
            self.guessed_from_phi.append(heading)
            return TEXT
        # In a list of partners, `Partner name` is the title.
        nouns = (self.list.title, *(h for h, column in self.columns.items() if column.key == "reference"))
        names_its_rows = type_ is PERSON and not all(
            column_roles.names_something_else(heading, each) for each in nouns
        )
        is_a_name = "name" in heading.lower() or not heading.split()[1:]
        return TEXT if names_its_rows and is_a_name and is_unique(self.texts[heading]) else type_

    def _roles(self, types: dict[str, ColumnType]) -> dict[str, str]:
        types = {heading: type_ for heading, type_ in types.items() if not is_translation(heading)}
        filled = {
            role for role, key in self.list.roles.items() if self.list.columns[key] in self.columns.values()
        }
        roles = column_roles.roles_by_heading(self.texts, types)
        is_described = self.list.kind and any(c.key == "description" for c in self.columns.values())
        rest = {heading: type_ for heading, type_ in types.items() if heading not in roles.values()}
        title = column_roles.title_heading(self.list.title, self.texts, rest)
        if title and not is_described and not self._only_updates():
            roles[ColumnRole.TITLE] = title
        roles = {role: heading for role, heading in roles.items() if role not in filled}
        if self.list.name == "risks" and {"likelihood", "impact"} <= {c.key for c in self.columns.values()}:
            roles.pop(ColumnRole.RANK, None)  # Their product is the level.
        for role, heading in list(roles.items()):
            plain = self.list.roles.get(role)
            if self.list.kind and plain in column_roles.PLAIN_COLUMNS and heading not in self.chosen.columns:
                self._take({heading: str(plain)})
                del roles[role]
        return roles

    def _only_updates(self) -> bool:
        """A sheet of known references with no title means to change a few columns, and not the titles."""
        heading = next((h for h, column in self.columns.items() if column.key == "reference"), "")
        return any(self._is_known(self.list.name, text) for text in self.texts.get(heading, [])[:20])

    def _holds_something(self, column: Column) -> bool:
        stored = Record.objects.filter(list=self.list.name, values__has_key=column.key)
        return bool(column.heading) or stored.exists()

    def _add(self, heading: str, type_: ColumnType, has_role: bool) -> Column:
        is_guessed = heading not in self.chosen.types
        is_linkable = type_ is LINK or (type_ in LINKABLE and is_guessed and not has_role)
        target = self._target(heading, self._others) if is_linkable else None
        taken = {column.heading for column in self.list.columns.values() if not column.declared}
        unlinked = TEXT if type_ is LINK else type_
        column = self.list.add_column(unused(heading, taken), LINK if target else unlinked)
        column.target, column.target_key = target or ("", "")
        column.is_type_chosen = not is_guessed
        return column

    def _keep(self, heading: str, column: Column, is_new: bool) -> None:
        """The list remembers the heading, and what was chosen for it."""
        for other in (other for other in self.list.column_headed(heading) if other is not column):
            other.names = [name for name in other.names if name != heading]
            if other.declared and other not in self.columns.values():
                other.heading = "" if other.heading == heading else other.heading
        is_ours = column.declared and (heading == column.key or self._is_an_export(heading, column))
        if not is_ours and not column.heading:
            column.heading = heading
        elif not is_ours and column not in self.list.column_headed(heading):
            column.names.append(heading)
        if column.key == self.list.roles.get(ColumnRole.TITLE) and is_new and column.type is CHOICE:
            column.type = TEXT
        if not is_new and not column.declared:
            self._reconsider_type(heading, column)
        describe_numbers(column, self.texts[heading], self.layout.units.get(heading, ""))

    def _is_an_export(self, heading: str, column: Column) -> bool:
        """askgrc's own label, over a list that already has records in askgrc's own columns."""
        return heading in column_labels(column) and self._was_built_in

    @cached_property
    def _was_built_in(self) -> bool:
        stored = Record.objects.filter(list=self.list.name)
        return bool(self.list.kind) and stored.exclude(cells__has_key=SHEET).exists()

    def _reconsider_type(self, heading: str, column: Column) -> None:
        chosen = TYPES.get(self.chosen.types.get(heading, ""))
        column.is_type_chosen |= bool(chosen)
        wanted = chosen if column.is_type_chosen else self._better_type(heading, column)
        target = self._target(heading, self._others) if wanted is LINK else ("", "")
        if wanted and target and wanted is not column.type and not self.is_strict:
            change_type(self.writer, column, wanted, *target)

    def _outgrows_its_choices(self, heading: str) -> bool:
        """Every row counts, since the catalog would have to list each value."""
        return len(set(self._all_texts[heading])) > 4 * MOST_CHOICES

    def _better_type(self, heading: str, column: Column) -> ColumnType | None:
        """For a column that has outgrown its choices, or that was empty until now."""
        if column.type is CHOICE and self._outgrows_its_choices(heading):
            return TEXT
        if not self.texts[heading] or column.key in self.list.roles.values():
            return None
        was_empty = not Record.objects.filter(list=self.list.name, cells__has_key=column.key).exists()
        return self._type(heading) if was_empty else None

"""A list, its columns and their values: one interface for built-in kinds and the user's own lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.register import meanings, words
from assistant.register.column_types import CHOICE, LINK, PERSON, YES_NO, ColumnType
from assistant.register.formats import format_number
from assistant.register.kinds import KINDS, OF_EVERY_LIST, SHEET, ColumnRole, Declared, Kind, choice
from assistant.register.text import identifier, term_key, value_key
from assistant.register.translations import is_translation

if TYPE_CHECKING:
    from assistant.register.catalog import Catalog

NUMBERED = re.compile(r"(?P<prefix>.*?)(?P<digits>[0-9]{1,15})")
_MADE_UP = re.compile(r"-(?=[0-9]*[A-F])[0-9A-F]{10}(-[0-9]+)?$")
_LONGEST_VALUE = 255
_CARD_SIZE = 5
# The list tools' own arguments, which no column may shadow.
_RESERVED = {"id", "search", "open", "overdue", "expired", "empty", "filled", "has", "lacks", "order_by"}
_RESERVED |= {"group_by", "show", "limit", "offset", "page", "query"}


@dataclass(eq=False)
class Value:
    key: str
    text: str = ""
    """As first typed. A built-in value has none, unless it was."""
    meaning: str = ""
    """The built-in value that it stands for, or `yes` or `no`."""
    rank: float | None = None
    is_finished: bool | None = None
    """For a status. None until someone settles it."""
    is_used: bool = True
    names: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Column:
    of: "List" = field(repr=False)
    key: str
    type: ColumnType
    heading: str = ""
    """Its owner's. A built-in column has none until a sheet gives it one."""
    names: list[str] = field(default_factory=list)
    unit: str = ""
    bounds: list[float] = field(default_factory=list)
    convention: str = ""
    """How 01/02/2027 or 1,234 is read in it."""
    target: str = ""
    target_key: str = ""
    """The column of the target whose cells a link holds, if not its references or titles."""
    has_strays: bool = False
    """Some cell has been one that its type could not read."""
    is_type_chosen: bool = False
    """By a person, so no later import changes it."""
    values: dict[str, Value] = field(default_factory=dict, repr=False)
    declared: Declared | None = field(default=None, repr=False)
    _by_text: dict[str, Value] = field(default_factory=dict, repr=False)

    @property
    def label(self) -> str:
        return self.heading or self.built_in_names()[0]

    def built_in_names(self, language: str | None = None) -> list[str]:
        return words.column_names(self.of.name, self.key, self.target, language) if self.declared else []

    @property
    def is_link(self) -> bool:
        return self.type is LINK

    @property
    def names_one_scope(self) -> bool:
        """A record's scope, or a scope's parent."""
        return self.target == "scopes" and self.declared is not None

    @property
    def protects(self) -> bool:
        """A link that decides who sees its record."""
        return self.names_one_scope or self is self.of.parent

    @property
    def linked(self) -> "List":
        return self.of.catalog[self.target]

    @property
    def built_in_values(self) -> tuple[str, ...]:
        return self.declared.values if self.declared else ()

    @property
    def is_ranked(self) -> bool:
        if self.declared and self.declared.is_ranked:
            return True
        ranks = [v.rank for v in self.values.values() if v.is_used and not meanings.is_placeholder(v.text)]
        return self.type is CHOICE and len(set(ranks)) > 1 and None not in ranks

    @property
    def is_flag(self) -> bool:
        """Its name alone is a condition: "internet facing"."""
        return self.type is YES_NO or (self.type is CHOICE and "yes" in self.values)

    def value_label(self, key: str) -> str:
        value = self.values.get(key)
        if value and value.meaning == key and (value.text in ("", key) or not self.heading):
            return self.built_in_label(key)
        return value.text if value else key

    def built_in_label(self, key: str) -> str:
        return words.value_names(self.of.name, key)[0]

    def key_of(self, text: str) -> str:
        """A built-in value's labels in either language are spellings of it."""
        answer = meanings.yes_or_no(text) if self.type in (CHOICE, YES_NO) and not self.declared else None
        if answer and (len(text) > 1 or self.type is YES_NO):  # N and O may be grades
            return answer
        label_of = meanings.labelled(self.of.name, self.built_in_values).get(term_key(text))
        return label_of or value_key(text)[:_LONGEST_VALUE]

    def learn(self, text: str) -> Value:
        """The value that a cell holds, which is added if it is new."""
        if text not in self._by_text:
            key = self.key_of(text)
            value = self._by_text[str(text)] = self.values.get(key) or self._new_value(key, str(text))
            self.values[key], value.is_used, value.text = value, True, value.text or str(text)
        return self._by_text[text]

    def forget_values(self) -> None:
        self.values, self._by_text = {}, {}

    def _new_value(self, key: str, text: str) -> Value:
        kind, declared = self.of.name, self.declared
        if key in ("yes", "no") and not declared:
            return Value(key, text, key)
        value = Value(key, text, rank=meanings.rank_of(text), is_finished=meanings.is_finished(kind, text))
        due = self.of.role(ColumnRole.DUE)
        if due and not self.of.kind and meanings.outlives(text, due.heading):
            value.is_finished = False
        if declared and declared.values:
            for built_in in filter(None, map(self.values.get, declared.values)):
                if key in map(value_key, built_in.names):  # Someone has said what it means.
                    self.give_meaning(value, built_in.key)
                    return value
            meaning = meanings.built_in_value(kind, declared.values, text)
            if declared.is_ranked and not meaning:
                meaning = meanings.step_among(declared.values, self.heading, text)
            self.give_meaning(value, meaning or "", keeps_what_is_known=True)
        return value

    def give_meaning(self, value: Value, meaning: str, keeps_what_is_known: bool = False) -> None:
        value.meaning = meaning
        if like := self.values.get(meaning):
            if value.rank is None or not keeps_what_is_known:
                value.rank = like.rank
            if value.is_finished is None or not keeps_what_is_known:
                value.is_finished = like.is_finished


@dataclass(eq=False)
class List:
    catalog: "Catalog" = field(repr=False)
    name: str
    title: str = ""
    """An own list's, as its owner calls it."""
    names: list[str] = field(default_factory=list)
    readers: list[str] = field(default_factory=list)
    """The roles that read an own list, beside administrators."""
    roles: dict[str, str] = field(default_factory=dict)
    better: str = ""
    """`lower` or `higher`: the side of its target on which a record should be."""
    last_number: int = 0
    """The highest that a deleted record's reference had, so that no new record takes it."""
    conditions: dict[str, Any] = field(default_factory=dict)
    """By the words that were taught for it, a condition of the query tree."""
    columns: dict[str, Column] = field(default_factory=dict, repr=False)

    @property
    def kind(self) -> Kind | None:
        return KINDS.get(self.name)

    @property
    def declared(self) -> dict[str, Declared]:
        return (self.kind.columns if self.kind else OF_EVERY_LIST) | {SHEET: choice()}

    @property
    def prefix(self) -> str:
        return self.kind.prefix if self.kind else self.name[:4].strip("_").upper()

    @property
    def parent(self) -> Column | None:
        return self.columns[self.kind.parent] if self.kind and self.kind.parent else None

    @property
    def plural(self) -> str:
        return words.kind_entry(self.name)["many"] if self.kind else self.title

    @property
    def singular(self) -> str:
        return words.kind_entry(self.name)["one"] if self.kind else self.title

    def counted(self, count: int) -> str:
        number = format_number(count)
        if self.kind or (count > 1 and self.title.endswith("s")):
            return f"{number} {self.singular if count == 1 else self.plural}"
        pattern = ngettext("{count} record of “{list}”", "{count} records of “{list}”", count)
        return pattern.format(count=number, list=self.title)

    def retire(self, reference: str) -> None:
        """No new record will be given it."""
        numbered = NUMBERED.fullmatch(reference)
        if numbered and not _MADE_UP.search(reference):
            self.last_number = max(self.last_number, int(numbered["digits"]))

    def role(self, role: str) -> Column | None:
        return self.columns.get(self.roles.get(role, ""))

    def columns_of(self, *types: ColumnType) -> list[Column]:
        return [column for column in self.columns.values() if column.type in types]

    @property
    def shown(self) -> list[Column]:
        """The columns of its pages and exports."""
        unshown = {SHEET, "scope"} if self.name == "scopes" else {SHEET}
        return [c for c in self.columns.values() if c.key not in unshown and not is_translation(c.heading)]

    @property
    def in_use(self) -> list[Column]:
        """Those that are shown, without the built-in ones that its sheets do without."""
        if not self.is_imported:
            return self.shown
        return [column for column in self.shown if column.heading or column.key in self.roles.values()]

    @property
    def is_imported(self) -> bool:
        """Its owner's sheet says which columns matter, and not askgrc."""
        headed = (column.declared for column in self.columns.values() if column.heading)
        return not self.kind or any(declared and not declared.yields for declared in headed)

    @property
    def card(self) -> list[Column]:
        if self.kind and not self.is_imported:
            return [self.columns[key] for key in self.kind.card]
        headed = [c for c in self.shown if c.heading and c.key not in ("reference", self.roles.get("title"))]
        leading = [self.role(role) for role in ("status", "rank", "owner", "due", "expiry", "event")]
        usual = [self.columns[key] for key in self.kind.card] if self.kind else []
        brief = [c for c in headed if c.is_ranked] + [c for c in headed if c.type in (CHOICE, PERSON)]
        wanted = [c for c in (*leading, *usual) if c and (c.heading or c.key == "level")]
        wanted += brief + [c for c in headed if c.type.is_ordered]
        return list(dict.fromkeys(wanted))[:_CARD_SIZE]

    @property
    def incoming(self) -> list[Column]:
        """The links that lead here. Being in a scope does not count as linking to it."""
        return [link for link in self.catalog.links() if link.target == self.name and link.key != "scope"]

    @property
    def can_finish(self) -> bool:
        if self.kind and "status" in self.kind.columns and not self.kind.columns["status"].finished:
            return False
        return any(map(self.role, (ColumnRole.STATUS, ColumnRole.CLOSED, ColumnRole.ACTIVE)))

    def add_column(self, heading: str, type_: ColumnType) -> Column:
        key = identifier(heading, "column", {*self.columns, *_RESERVED})
        self.columns[key] = Column(self, key, type_, heading)
        return self.columns[key]

    def column_headed(self, heading: str) -> Iterator[Column]:
        """Those that have had this heading."""
        wanted = value_key(heading)
        return (c for c in self.columns.values() if wanted in map(value_key, (c.heading, *c.names)))


def role_labels() -> dict[str, str]:
    return {
        ColumnRole.TITLE: _("Title"),
        ColumnRole.OWNER: _("Owner"),
        ColumnRole.STATUS: _("Status"),
        ColumnRole.DUE: _("Due date"),
        ColumnRole.EXPIRY: _("Expiry"),
        ColumnRole.EVENT: _("Date of the event"),
        ColumnRole.CLOSED: _("Closing date"),
        ColumnRole.ACTIVE: _("Still active"),
        ColumnRole.RANK: _("Rank, for “top”"),
        ColumnRole.TARGET: _("Target"),
        ColumnRole.ACTUAL: _("Actual value"),
    }

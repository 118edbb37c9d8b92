"""What a name or a constant stands for in a column, in the one spelling that a resolved tree has."""

import re

from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood, impossible
from assistant.query.names import Names
from assistant.query.paths import as_day, column_behind, sort_of
from assistant.query.tree import Operator, Part, Value
from assistant.register import lists, numbers
from assistant.register.column_types import NUMBER, PERSON, TEXT
from assistant.register.countries import country_names, holds_countries
from assistant.register.lists import Column, List
from assistant.register.text import name_key

_MOST_MEMBERS = 500
_PERIODS = {"year": r"[0-9]{4}", "quarter": r"[0-9]{4}-Q[1-4]", "month": r"[0-9]{4}-(0[1-9]|1[0-2])"}


class Members:
    """A named tool is lenient: a free value that no record has selects nothing, and is no error."""

    def __init__(self, names: Names, is_lenient: bool):
        self.names, self.is_lenient = names, is_lenient

    def among(self, column: Column, names: tuple[str, ...]) -> tuple[str, ...]:
        found: dict[str, None] = {}
        for name in names:
            found |= dict.fromkeys(self._named(column, name))
            if len(found) > _MOST_MEMBERS:
                raise NotUnderstood(_("“{name}” fits too many records.").format(name=name), [name])
        return tuple(found)

    def constants(
        self, list_: List, left: Value, operator: Operator, given: float | str
    ) -> list[float | str]:
        """To compare `left` with. There are several where one of askgrc's words stands for several values."""
        sort, column = sort_of(list_, left), column_behind(list_, left)
        text = given if isinstance(given, str) else numbers.plain(given)
        if sort == "number" and not isinstance(given, str):
            return [given]
        if sort == "date" and (day := as_day(text)):
            return [day]
        if isinstance(left, Part) and re.fullmatch(_PERIODS[left.part], text):
            return [text]
        if column and column.type is TEXT:
            return [text]
        values = self.names.values_named(column, text) if column else []
        ranks = [value.rank for value in values if value.rank is not None]
        if sort == "number" and ranks:
            return [ranks[0]]
        if values and operator in ("=", "!="):
            return list(map(spelling, values))
        if ranks:
            ranked = sorted((value for value in values if value.rank is not None), key=lambda v: v.rank or 0)
            return [spelling(ranked[0 if operator in ("<", ">=") else -1])]
        raise impossible(text, column.key if column else left.type)

    def _named(self, column: Column, name: str) -> list[str]:
        if column.key == "reference":
            found = self._references(column.of, name)
            if not found and not self.is_lenient:
                raise _unknown(column.of, name)
            return found or [name]
        if column.is_link:
            unmatched = [value.text for value in self.names.values_named(column, name)]
            found = self._references(column.linked, name, column.target_key) + unmatched
            if not found:
                raise _unknown(column.linked, name)
            return found
        if column.type is PERSON:
            return [self.names.person_named(column, name)]
        if column.type is TEXT:
            return [name]
        if column.type.has_values or column.type is NUMBER:
            if values := self.names.values_named(column, name):
                return list(map(spelling, values))
            if self._may_be_absent(column, name):
                return [name]
        raise impossible(name, column.key)

    def _may_be_absent(self, column: Column, name: str) -> bool:
        if self.is_lenient and column.type.has_values and not column.built_in_values:
            return True
        return name_key(name) in country_names() and holds_countries(column)

    def _references(self, list_: List, name: str, key: str = "") -> list[str]:
        records = self.names.records(list_, name, key)
        return list(records.values_list("reference", flat=True)[: _MOST_MEMBERS + 1])


def spelling(value: lists.Value) -> str:
    return value.key if value.meaning == value.key else value.text


def _unknown(list_: List, name: str) -> NotUnderstood:
    message = _("I found nothing named “{name}” among the {kinds} that you can see.")
    return NotUnderstood(message.format(name=name, kinds=list_.plural), [name])

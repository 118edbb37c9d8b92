"""A query on its way from a subject, and what was said that is still to be used."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from assistant.planner.builtin import columns
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Key, Subject
from assistant.planner.builtin.merging import is_finished
from assistant.query import tree
from assistant.register.column_types import DATE
from assistant.register.lists import Column


class Unusable(Exception):
    pass


class Draft:
    def __init__(self, context: Context, subject: Subject, is_yes_or_no: bool):
        self.context, self.subject, self.list = context, subject, subject.list
        self.is_one_record = subject.head == "record"
        # "RISK-7 is closed?" asks as much as "is RISK-7 closed?".
        is_a_statement = (
            self.is_one_record and subject.predicate and subject.is_plain() and "?" in context.text
        )
        self.is_yes_or_no = is_yes_or_no or bool(is_a_statement and not context.has_operator("which"))
        self.marks, self.mentions = subject.marks, list(subject.mentions)
        self.by, self.each = list(subject.by), list(subject.each)
        self.query = tree.Query(self.list.name, subject.where, measures=subject.measures)

    def set(self, **changes: Any) -> None:
        self.query = replace(self.query, **changes)

    def take(self, fits: Callable[[Column], bool]) -> list[Column]:
        """The mentioned columns that fit, which are then used up."""
        taken = [mention for mention in self.mentions if fits(mention.column)]
        self.mentions = [mention for mention in self.mentions if mention not in taken]
        return list(dict.fromkeys(mention.column for mention in taken))

    def take_keys(self) -> list[Key]:
        keys, self.by, self.each = self.each + self.by, [], []
        return list(dict.fromkeys(keys))

    def the_date(self, looks_ahead: bool = False) -> Column:
        """The one that the question names or tests, or else the list's own."""
        list_, dates = self.list, columns.dates_of(self.list)
        fields = (value for value in tree.compared(self.subject.where) if isinstance(value, tree.Field))
        tested = [list_.columns[field.column] for field in fields if not field.via]
        if not looks_ahead:
            own = [list_.role("closed" if list_.role("closed") and self.is_of_finished else "event")]
        elif list_.name == "management_reviews":
            own = [list_.columns["planned_date"]]
        else:
            own = [list_.role("due"), list_.role("expiry")]
        others = [each for each in dates if not columns.looks_back(each) and each is not list_.role("expiry")]
        only = others if len(dates) == 1 else dates
        for candidates in (self.take(lambda column: column.type is DATE), tested, own, only):
            found = [column for column in dates if column in candidates]
            if len(found) == 1:
                return found[0]
            if found:
                break
        raise Unusable

    @property
    def names_one(self) -> bool:
        named = (each for each in self.subject.conditions if isinstance(each, tree.Among))
        return any(each.column == "reference" and not each.values[1:] for each in named)

    @property
    def is_of_finished(self) -> bool:
        return any(is_finished(self.list, each) for each in self.subject.all_conditions)


def value_of(key: Key) -> tree.Value:
    assert key.column
    field = tree.Field(key.column.key, key.via)
    return tree.Part(key.unit, field) if key.unit else field

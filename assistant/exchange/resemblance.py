"""Whether a new heading stands over a column that a sheet had before: surely, perhaps, or not."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from assistant.exchange.column_roles import roles_by_heading
from assistant.exchange.inference import infer_type
from assistant.exchange.vocabulary import listed, place_in, terms
from assistant.register import meanings
from assistant.register.column_types import DATE, NUMBER, PERSON, PROSE, TEXT, YES_NO
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column

_SOME, _MOST, _NEARLY_ALL = 0.3, 0.5, 0.8
_LUCK = 0.01
_DIGITS_OF_A_SCORE = 2


class Verdict(IntEnum):
    UNRELATED = 0
    DOUBTFUL = 1
    SAME = 2


class NewHeading:
    def __init__(self, text: str, cells: Sequence[str], built_in: Column | None):
        self.text, self.cells, self.built_in = text, cells, built_in
        """`built_in` is the column that its words would make it."""
        self.type = infer_type(text, cells)
        self.roles = set(roles_by_heading({text: cells}, {text: self.type}))
        if place_in(text, listed(ColumnRole.EVENT, "roles")) is None:  # Any lone date is taken for one.
            self.roles.discard(ColumnRole.EVENT)


class Resemblance:
    """`held` is what the column has, and `pairs` are its cell and the heading's in each matched row."""

    def __init__(
        self,
        new: NewHeading,
        column: Column,
        held: set[str],
        pairs: Sequence[tuple[str, str]],
        is_in_place: bool,
    ):
        self.new, self.column, self.held, self.is_in_place = new, column, held, is_in_place
        values = ((value_of(column, old), value_of(column, text)) for old, text in pairs)
        self.pairs = [pair for pair in values if pair[0]]
        self.same = sum(old == text for old, text in self.pairs)
        self.share = self.same / max(len(self.pairs), 1)
        self.roles = {role for role, key in column.of.roles.items() if key == column.key}

    @property
    def strength(self) -> tuple[Verdict, float, bool, bool]:
        return self.verdict, self.share, self.is_in_place, self._means_the_same

    @cached_property
    def verdict(self) -> Verdict:
        if self._rows_prove_it() or self._values_prove_it():
            return Verdict.DOUBTFUL if self._means_another_thing else Verdict.SAME
        return Verdict.DOUBTFUL if self._rows_suggest_it() or self._looks_like_it() else Verdict.UNRELATED

    def _rows_prove_it(self) -> bool:
        if self.share <= _MOST:
            return False
        if self._means_the_same:
            return True
        if self._is_a_scale:
            return self._beats_chance and (self.is_in_place or self._chance**self.same < _LUCK)
        return self.is_in_place or (self.share >= _NEARLY_ALL and self.same > 1)

    def _values_prove_it(self) -> bool:
        is_telling = self._means_the_same or self._has_values_of_its_own
        return self.is_in_place and is_telling and self._has_its_type and self._overlap >= _NEARLY_ALL

    def _rows_suggest_it(self) -> bool:
        if self._is_a_scale:
            return self._beats_chance
        return self.share > _MOST or (self.is_in_place and self.share >= _SOME)

    def _looks_like_it(self) -> bool:
        if not (self._has_its_type and (self.column.heading or self.is_in_place)):
            return False
        if self._means_the_same or (self._has_values_of_its_own and self._overlap >= _NEARLY_ALL):
            return True
        is_free_text = {self.column.type, self.new.type} <= {TEXT, PROSE}
        may_all_change = self.held and self.new.cells and (self.column.type.is_ordered or is_free_text)
        shares_a_word = set(terms(self.column.label)) & set(terms(self.new.text))
        return self.is_in_place and bool(may_all_change or shares_a_word or self._overlap >= _SOME)

    @property
    def _means_the_same(self) -> bool:
        return self.new.built_in is self.column or bool(self.roles & self.new.roles)

    @property
    def _means_another_thing(self) -> bool:
        """Work is often closed on the day that it is due."""
        is_another_built_in = self.new.built_in and self.column.declared
        return not self._means_the_same and bool(is_another_built_in or (self.roles and self.new.roles))

    @property
    def _has_its_type(self) -> bool:
        """One kind of words passes for another, since a few cells decide between them."""
        types = {self.column.type, self.new.type}
        return len(types) == 1 or not (self.held and self.new.cells and types & {DATE, NUMBER, YES_NO})

    @cached_property
    def _is_a_scale(self) -> bool:
        """Any two columns of Yes and No, of High and Low, or of 1 to 5 look alike."""
        if self.column.type is NUMBER:
            return all(len(value) <= _DIGITS_OF_A_SCORE for value in self.held)
        steps = (meanings.yes_or_no(value) or meanings.rank_of(value) is not None for value in self.held)
        return self.column.is_ranked or self.column.is_flag or all(steps)

    @property
    def _has_values_of_its_own(self) -> bool:
        """The same people own, review and approve."""
        return not self._is_a_scale and self.new.type is not PERSON

    @cached_property
    def _overlap(self) -> float:
        values = [value_of(self.column, text) for text in self.new.cells]
        return sum(value in self.held for value in values) / max(len(values), 1)

    @cached_property
    def _chance(self) -> float:
        """The share of rows in which two unrelated columns with these values would agree."""
        new = Counter(text for _old, text in self.pairs)
        return sum(new[old] for old, _text in self.pairs) / max(len(self.pairs), 1) ** 2

    @property
    def _beats_chance(self) -> bool:
        return self.share - self._chance > _MOST * (1 - self._chance)


def value_of(column: Column, text: str) -> str:
    """The same for two ways of writing it. A placeholder says nothing."""
    if not text or meanings.is_placeholder(text):
        return ""
    if column.type is DATE and (days := DATE.readings(column, text)):
        return str(days.get(column.convention) or min(days.values()))
    if column.type is NUMBER and (amounts := NUMBER.readings(column, text)):
        return f"{amounts.get(column.convention) or min(amounts.values()):.15g}"
    return column.key_of(text)

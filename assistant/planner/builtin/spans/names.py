"""The runs of words that name the register's lists, columns and values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from assistant.planner.builtin import columns, likeness
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.index import Found
from assistant.planner.builtin.items import Col, Cond, Noun, Val
from assistant.planner.builtin.lexicon import RELATING, stem
from assistant.planner.builtin.spans.initials import spelt_out
from assistant.planner.builtin.tokens import Keys, key_of, keys_of
from assistant.planner.builtin.vocabulary import vocabulary
from assistant.query import tree
from assistant.query.serial import condition_from_json
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON
from assistant.register.countries import country_names, holds_countries
from assistant.register.joint_names import people_in
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List, Value
from assistant.register.text import name_key

_EMPTY_LIST = 30
_LONGEST_COUNTRY = 4
_A_SYNONYM_IN_PART = 9
_ONE_WORD_OFF = (likeness.OTHER_FORM, likeness.SYNONYM, likeness.LOOK_ALIKE)


class Namer:
    def __init__(self, context: Context, operators: list[Span], passable: list[bool]):
        self.context, self.operators, self.passable = context, operators, passable
        self.tokens, self.index = context.tokens, vocabulary(context.catalog, context.language)

    def spans(self) -> list[Span]:
        found = [*self._named(self.index.find(self.tokens, self.passable)), *self._other_countries()]
        denials = {span.places for span in self.operators if span.value == "not"}
        # "Pas" is not the plural of a `Plan d'actions`.
        found = [span for span in found if span.places not in denials or isinstance(span.value, Val)]
        return [
            replace(span, cost=span.cost + 10) if _is_in_a_longer_name(span, found) else span
            for span in found
            if not isinstance(span.value, Noun)
            or not (_is_a_part_of_its_list(span, found) or self._is_taken_by_a_kept_list(span, found))
        ]

    def _is_taken_by_a_kept_list(self, noun: Span, others: list[Span]) -> bool:
        """Beside an `Equipment List`, "equipment" is not the assets, of which there are none."""
        context = self.context
        rivals = (each for each in others if isinstance(each.value, Noun) and each.places == noun.places)
        kept = (each for each in rivals if each.value.list in context.filled)
        return self._is_empty(noun.value.list) and any(each.cost <= WORD + 3 for each in kept)

    def _is_empty(self, list_: List) -> bool:
        return list_ in self.context.readable and list_ not in self.context.filled

    def affirmed(self, at: int) -> Iterator[Span]:
        """ "Assessed" is any value but `Not assessed`."""
        denied = (
            name for word in ("not", "non") for name in self.index.fixed.get((word, self.tokens[at].key), ())
        )
        for name in denied:
            match name.meaning:
                case Column() as column, Value() as value if column.of in self.context.filled:
                    if value in self.context.names.values(column):
                        others = tree.Not(tree.Among(column.key, (value.key,)))
                        yield Span(at, at + 1, Cond.on(column, others), WORD + 4)

    def by_initials(self, clues: list[int]) -> Iterator[Span]:
        return self._named(spelt_out(self.index, self.tokens, self.passable, set(clues)))

    def _named(self, names: Iterable[Found]) -> Iterator[Span]:
        values = defaultdict(list)
        for found in names:
            match found.name.meaning:
                case List() as list_ if self._may_name(list_) and not self._has_a_joint(found):
                    yield self._noun(found, list_)
                case Column() as column if self._may_name(column.of):
                    yield from self._column(found, column)
                case List() as list_, str(phrase) if self._may_name(list_):
                    taught = Cond(list_, condition_from_json(list_.conditions[phrase]))
                    yield Span(found.start, found.end, taught, WORD + found.cost)
                case Column() as column, _ if self._may_name(column.of):
                    values[found.start, found.end, column].append(found)
        for (start, end, column), matches in values.items():
            yield from self._values(start, end, column, matches)

    def _may_name(self, list_: List) -> bool:
        """That a built-in kind exists is no secret, so the asker can be told that it is closed to them."""
        return bool(list_.kind) or list_ in self.context.readable

    def _has_a_joint(self, found: Found) -> bool:
        """ "Waivers per policy" is not the sheet `policy-waivers`."""
        inner = range(found.start + 1, found.end - 1)
        joints = (span for span in self.operators if span.value in ("by", "each") and span.start in inner)
        return any(self.tokens[span.start].key not in map(key_of, found.name.words) for span in joints)

    def _is_plural(self, found: Found) -> bool:
        said = self.tokens[found.start : found.end]
        long = (each for each in said if len(each.text) > 3 or each.text[:-1].isupper())  # "NCs" too
        return any(each.text.endswith(("s", "x")) or each.word[3:].endswith("s") for each in long)

    def _only_qualifies(self, found: Found, list_: List) -> bool:
        """Beside a column `Next FRA Due`, "FRAs" are not the `FRA Actions`."""
        said = self.tokens[found.end - 1].key
        if found.share == 1 or not self._is_plural(found) or said == key_of(found.name.words[-1]):
            return False
        others = (each for each in self.context.filled if each is not list_)
        dates = (column for other in others for column in other.columns_of(DATE))
        return any(said in keys_of(column.heading) for column in dates)

    def _noun(self, found: Found, list_: List) -> Span:
        last = self.tokens[found.end - 1]
        is_a_verb = last.text.endswith(("ed", "ing", "é", "és")) and not found.is_whole
        is_a_verb &= last.key != key_of(found.name.words[-1])  # the "training" of `Security Training`
        cost = WORD + found.cost + _EMPTY_LIST * self._is_empty(list_) + 12 * is_a_verb
        cost += 22 * self._only_qualifies(found, list_)
        return Span(found.start, found.end, Noun(list_, not self._is_plural(found)), cost)

    def _column(self, found: Found, column: Column) -> Iterator[Span]:
        said = tuple(token.key for token in self.tokens[found.start : found.end])
        lists = set() if found.is_whole else self._lists_named(said, column.of)
        is_a_noun = bool(lists)
        is_its_records = column.of in lists and not column.is_link and self._is_plural(found)
        if is_its_records or (is_a_noun and (column.is_flag or columns.is_an_identifier(column))):
            return
        is_a_multiplier = said[0] in ("k", "m") and self._is_after_a_figure(
            found.start
        )  # £5m, of `Cover (£m)`
        if is_a_multiplier or self._is_a_clause(found, column):
            return
        is_elided = self.context.text[self.tokens[found.end - 1].end :][:1] in ("'", "’") and said == ("n",)
        is_itself = column.key == "scope" and column.of.name == "scopes"
        if (
            is_itself
            or is_elided
            or self._ends_in_a_negation(found)
            or (column.is_flag and self._is_another_verb(found))
        ):
            return
        is_the_default = column is column.of.role("rank") and not found.is_whole
        cost = (
            WORD + found.cost - 2 * is_the_default + 8 * is_a_noun + 12 * self._is_past_doing(found, column)
        )
        yield Span(found.start, found.end, Col(column, is_loose=not found.is_whole), cost)

    def _lists_named(self, said: Keys, own: List) -> set[List]:
        named = {name.meaning for name in self.index.fixed.get(said, ()) if isinstance(name.meaning, List)}
        return named | ({own} if set(said) <= set(keys_of(own.title)) else set())

    def _is_a_clause(self, found: Found, column: Column) -> bool:
        """ "Every risk has an owner" does not say `Risk Owner`."""
        first, verb = self.tokens[found.start], found.start + 1
        return (
            verb < found.end - 1
            and self.context.has_at("copulas", verb)
            and self.tokens[verb].key not in map(key_of, found.name.words)
            and bool(self._lists_named((first.key,), column.of))
        )

    def _is_past_doing(self, found: Found, column: Column) -> bool:
        """What "did we fix" is not dated by `Fix By`."""
        is_a_deadline = column is column.of.role("due") and found.name.words[-1].lower() == "by"
        last = self.context.words[found.end - 1]
        return is_a_deadline and last != "by" and (self.context.says("past") or last.endswith("ed"))

    def _ends_in_a_negation(self, found: Found) -> bool:
        """ "Risks have no…" is not `Risk No.`"""
        last = found.end - 1
        is_apart = last == found.start or self.passable[last - 1]
        return is_apart and any(span.start == last and span.value == "not" for span in self.operators)

    def _is_another_verb(self, found: Found) -> bool:
        """ "Logged" may stand for `Date Raised`, but only its own word for `Reported to FCA`."""
        word, language = self.tokens[found.start].text, self.context.language
        is_a_verb = found.end == found.start + 1 and self.context.lexicon.relates(word)
        return is_a_verb and stem(word, language) not in (stem(each, language) for each in found.name.words)

    def _values(self, start: int, end: int, column: Column, matches: list[Found]) -> Iterator[Span]:
        """The values that fit best. "Windows" takes each of `Windows 7` and `Windows 10`."""
        seen = self.context.names.values(column)
        has_a_verb = self.context.has("copulas", self.context.words[start + 1 : end - 1])
        matches = [
            each for each in matches if each.name.meaning[1] in seen and (each.is_whole or not has_a_verb)
        ]
        is_a_verb = start == 0 and end == 1 and self.context.has_at("definite", 1)  # "Identify the risks"
        is_a_verb |= self.context.words[:start] == ["qui"] and self.tokens[start].text.endswith(
            "e"
        )  # réalise
        if not matches or (is_a_verb and not self._is_as_written(start, matches)):
            return
        best = min(found.cost for found in matches)
        is_clear = best in _ONE_WORD_OFF or any(found.is_whole and found.cost == best for found in matches)
        fitting = (f.name.meaning[1] for f in matches if f.cost == best or not (is_clear or f.is_whole))
        names = tuple(dict.fromkeys(each.key if each.meaning == each.key else each.text for each in fitting))
        doubt = self._doubt(start, end, column, names)
        is_in_part = all(found.share < 1 for found in matches)
        is_in_part |= self.context.words[start - 1 : start] == ["to"] and not any(f.is_whole for f in matches)
        is_status = column is column.of.role("status")
        may_relate = self.context.lexicon.relates(self.context.typed(start, end))
        if doubt is not None and is_in_part and is_status:
            # "To fix" is not the status `Fix in hand`, nor "raised" `CAPA raised`.
            doubt += 8 + 8 * may_relate
        best += 8 * all(found.share < 1 and found.cost >= _A_SYNONYM_IN_PART for found in matches)
        best += 15 * self._is_an_average(start, end, column)
        verbs = (span for span in self.operators if span.value == RELATING and span.start == start)
        best += 15 * (is_in_part and any(span.end > end for span in verbs))  # accounts for
        is_only_a_verb = may_relate and best >= likeness.SYNONYM  # "Spend" is not `Pass`, as "passé" is.
        is_only_a_verb |= is_in_part and self.context.words[start - 1 : start] == ["we"]
        if (
            (is_only_a_verb and not is_status)
            or (is_in_part and self._is_counted(start))
            or self.context.words[start - 1 : start + 1] == ["nombre", "moyen"]
            or all(map(self._lacks_its_preposition, matches))
        ):
            doubt = None
        options = [(name,) for name in self._people(start, end, names)] if column.type is PERSON else [names]
        start -= column.type is PERSON and self.context.has_at("honorifics", start - 1)
        for each in options:
            yield Span(start, end, Val(column, each, doubt), WORD + best)

    def _people(self, start: int, end: int, cells: tuple[str, ...]) -> list[str]:
        """Of a cell that names several, the one who is meant."""
        said, found = {token.key for token in self.tokens[start:end]}, []
        for cell in cells:
            found += [name for name in people_in(cell) if said <= set(keys_of(name))] or [cell]
        return list(dict.fromkeys(found))

    def _lacks_its_preposition(self, found: Found) -> bool:
        """ "Le cours" is not `En cours`, nor "progress" `In progress`."""
        first, *rest = map(key_of, found.name.words)
        said = [token.key for token in self.tokens[max(found.start - 1, 0) : found.end]]
        leading = likeness.listed("leading")
        return first in leading and rest == said[-1:] and leading.isdisjoint(said)

    def _is_as_written(self, at: int, matches: list[Found]) -> bool:
        return any(found.name.words[0].lower() == self.tokens[at].text.lower() for found in matches)

    def _is_an_average(self, start: int, end: int, column: Column) -> bool:
        """As the "moyen" of "niveau moyen" is, and not a medium priority."""
        before = self.context.words[start - 1] if start else ""
        numbers = (each for each in column.of.columns_of(NUMBER) if each is not column)
        is_of_a_number = any(
            before in map(name_key, (each.label, *each.built_in_names())) for each in numbers
        )
        averages = (span for span in self.operators if span.value == "average" and span.end == end)
        return any(span.start < start or is_of_a_number for span in averages)

    def _is_counted(self, at: int) -> bool:
        """ "10,000 customers" is not the value `Customer App`."""
        return self._is_after_a_figure(at) and self.context.words[at].endswith("s")

    def _is_after_a_figure(self, at: int) -> bool:
        return at > 0 and self.tokens[at - 1].text[0].isdigit()

    def _doubt(self, start: int, end: int, column: Column, names: tuple[str, ...]) -> int | None:
        """Some values say nothing without their column: `Yes`, `A`, `3`, and `Open`, which is a state."""
        typed, list_ = self.context.typed(start, end), column.of
        tags = {span.value for span in self.operators if (span.start, span.end) == (start, end)}
        is_status = column is list_.role("status")
        is_a_state = is_status and "open" in tags and list_.can_finish
        is_slight = len(typed) < 2 or typed.isdigit() or "they" in tags
        is_slight |= all(self.passable[start:end]) and end == start + 1  # but `En place` is a value
        is_slight |= "day" in tags and typed.lower() != names[0].lower()  # "Days" is not the `Day` shift.
        if column.type is NUMBER or set(names) <= {"yes", "no"} or is_a_state or is_slight:
            return None
        if column.type is PERSON:
            return 0 if column is list_.role("owner") else 8
        if is_status and tags & {"overdue", "expired"}:
            is_as_typed = column.heading and names[0].lower() == typed.lower()
            return 0 if is_as_typed and "expired" in tags else 12
        is_main = is_status or column is list_.role("rank") or column.key in ("priority", "criticality")
        return 0 if is_main else 12 if column.key == SHEET else 3

    def _other_countries(self) -> Iterator[Span]:
        """In a column of countries, one that no record has is still a country: the answer is "none"."""
        context = self.context
        for start in range(len(self.tokens)):
            for end in range(start + 1, min(start + _LONGEST_COUNTRY, len(self.tokens)) + 1):
                names = country_names().get(name_key(context.typed(start, end)), ())
                names = () if context.has_at("indefinite", start - 1) else names  # une réunion
                for column in self._lacking(names) if names and not all(self.passable[start:end]) else ():
                    yield Span(start, end, Val(column, (names[context.language == "fr"],), 3), WORD + 4)

    def _lacking(self, country: Sequence[str]) -> Iterator[Column]:
        keys = set(map(name_key, country))
        for list_ in self.context.filled:
            for column in filter(holds_countries, list_.columns_of(CHOICE)):
                if not any(name_key(value.text) in keys for value in self.context.names.values(column)):
                    yield column


def _is_in_a_longer_name(span: Span, others: list[Span]) -> bool:
    """Then its column is less likely meant: "in progress" is a status."""
    if isinstance(span.value, Noun):  # `Risk Tier` has no noun in it.
        headings = (other for other in others if isinstance(other.value, Col) and other.cost == WORD)
        return span.cost > WORD + 2 and any(_is_no_noun(span, heading) for heading in headings)
    if isinstance(span.value, Val) and span.cost > WORD:  # "Opened" is that heading, and not `Open`.
        rivals = (
            other for other in others if (other.places, other.value.list) == (span.places, span.value.list)
        )
        if span.cost >= WORD + 4 and any(
            isinstance(each.value, Noun) and each.cost <= WORD + 6 for each in rivals
        ):
            return True  # In a log of errors, "error" is not the type `Pricing error`.
        return any(
            isinstance(other.value, Col)
            and (other.places, other.cost, other.value.list) == (span.places, WORD, span.value.list)
            and other.value.column.type is DATE
            for other in others
        )
    return isinstance(span.value, Col) and any(
        isinstance(other.value, Col | Val)
        and span.is_inside(other)
        and other.cost <= WORD + (2 if span.cost == WORD and span.places[1:] else 7)
        and other.value.list is span.value.list
        and other.value.column is not span.value.column
        for other in others
    )


def _is_a_part_of_its_list(noun: Span, others: list[Span]) -> bool:
    """Where a vendor's kind can be `Outsourcer`, that word is no other name for them all."""
    for other in (
        each for each in others if (each.places, each.value.list) == (noun.places, noun.value.list)
    ):
        match other.value:
            case Val(column) if column.key != SHEET and other.cost == WORD:
                return noun.cost > WORD + 4
            case Col(column) if column is columns.duration_of(column.of) and other.cost <= WORD + 2:
                return noun.cost > WORD + 4
            case Col(column) if column.type is CHOICE and other.cost == WORD:
                return noun.cost > WORD + 7
    return False


def _is_no_noun(noun: Span, heading: Span) -> bool:
    """ "Tier" is a column of the suppliers, before it is the French for them."""
    column = heading.value.column
    is_its_own = column.of is noun.value.list and not (columns.is_naming(column) or column.is_link)
    return (noun.is_inside(heading) and noun.start > heading.start) or (
        is_its_own and noun.places == heading.places
    )

"""Of a question's readings, the likeliest that the register can answer."""

from dataclasses import dataclass, replace

from django.utils.text import capfirst

from assistant.planner.builtin.reading import Reading
from assistant.query import tree
from assistant.query.errors import BeyondHistory, Denied, NoHistory, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.names import Names
from assistant.query.run import outcome_of
from assistant.query.selection import Selection

_NEAR = 6
"""Past this, a reading is no stand-in for a likelier one that the register cannot answer."""
_WITHOUT_HISTORY = 16
"""The same, where nothing has ever changed: "fell due" and "extended" then have their everyday sense."""
_UNSAID = 4
"""For a list that the question does not name."""
_PLAIN, _PLAIN_IF_EMPTY = 20, 10
"""The strain from which a model, if there is one, is asked for a second opinion."""
_FAR_FETCHED, _FAR_FETCHED_IF_EMPTY = 46, 30
"""The strain from which a reading is offered, and not answered. A false "none" does the most harm."""


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    selections: list[Selection]
    """Empty where it cannot be run yet: the asker may not read the list."""

    @property
    def has_records(self) -> bool:
        return all(each.records.exists() for each in self.selections)

    @property
    def is_plain(self) -> bool:
        strain = self.reading.strain
        return strain < _PLAIN_IF_EMPTY or (strain < _PLAIN and self.has_records)

    @property
    def is_far_fetched(self) -> bool:
        strain, unsaid = self.reading.strain, _UNSAID * (self.reading.subject.head == "none")
        return strain + unsaid >= _FAR_FETCHED or (strain >= _FAR_FETCHED_IF_EMPTY and not self.has_records)


def candidates(names: Names, readings: list[Reading]) -> list[Candidate]:
    """One for each different answer that the likeliest readings give."""
    valid: dict[tuple[tree.Query, ...], Candidate] = {}
    problems, highest = [], readings[0].cost + _NEAR
    for reading in readings:
        if reading.cost > highest:
            break
        try:
            candidate = _checked(names, reading)
        except Denied:
            if not valid:
                return [Candidate(reading, [])]
        except NotUnderstood as error:
            if isinstance(error, NoHistory) and not valid:
                highest = readings[0].cost + _WITHOUT_HISTORY
            elif isinstance(error, BeyondHistory) and not valid:  # No other reading stands in for it.
                raise
            problems.append(error)
        else:
            valid.setdefault(candidate.reading.queries, candidate)
            highest = reading.cost
    if not valid:
        raise problems[0]
    tied = list(valid.values())
    distinct = _distinct(tied) if tied[1:] else tied
    return distinct if distinct[1:] else [_showing_all(distinct[0], tied)]


def _checked(names: Names, reading: Reading) -> Candidate:
    """Across lists, those that cannot answer, or have nothing, are left out."""
    selections, problems = [], []
    for query in reading.queries:
        try:
            selection = Selection(names.person, query, may_embed=True, names=names)
            check_data(selection.compiler, selection.list, selection.query)
            selections.append(selection)
        except NotUnderstood as error:
            if not reading.is_across or type(error) not in (NotUnderstood, BeyondHistory, NoHistory):
                raise
            problems.append(error)
    if not selections:
        raise problems[0]
    if reading.is_across:
        selections = [each for each in selections if each.records.exists()] or selections
    return Candidate(replace(reading, queries=tuple(each.asked for each in selections)), selections)


def _distinct(tied: list[Candidate]) -> list[Candidate]:
    by_outcome: dict[str, Candidate] = {}
    for each in tied:
        outcome = [outcome_of(selection)[:-1] for selection in each.selections] or each.reading.queries
        by_outcome.setdefault(repr(outcome), each)
    if len({each.reading.queries[0].list for each in tied}) > 1:
        # Where the words fit several lists, one that has no such record was not meant.
        found = [each for each in by_outcome.values() if each.has_records]
        if len(found) == 1:
            return found
    return list(by_outcome.values())


def _showing_all(chosen: Candidate, tied: list[Candidate]) -> Candidate:
    """Readings that differ only in the column that they show are answered together."""
    [query, *others] = chosen.reading.queries
    alike = (each.reading.queries[0] for each in tied if each.reading.queries[0].list == query.list)
    shown = replace(query, show=tuple(dict.fromkeys(key for each in alike for key in each.show)))
    return chosen if others else replace(chosen, reading=replace(chosen.reading, queries=(shown,)))


def label_of(selections: list[Selection]) -> str:
    return " + ".join(
        " · ".join([capfirst(each.list.plural), *(chip.text for chip in each.chips)]) for each in selections
    )

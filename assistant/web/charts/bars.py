"""Groups as bars, side by side or end to end."""

from dataclasses import dataclass
from itertools import accumulate

from assistant.engine.sentence import amount_of
from assistant.query.results import Group

_TONES = ("good", "warn", "bad", "")


@dataclass(frozen=True)
class Bar:
    group: Group
    start: str
    length: str
    """Percentages."""


def bars(groups: list[Group]) -> list[Bar]:
    """One that is below zero points left."""
    amounts = [amount_of(group) or 0 for group in groups]
    lowest = min([0, *amounts])
    span = (max([0, *amounts]) - lowest) or 1
    return [
        _bar(group, min(amount, 0) - lowest, abs(amount), span)
        for group, amount in zip(groups, amounts, strict=True)
    ]


def stacked(groups: list[Group]) -> list[Bar]:
    groups = sorted(groups, key=lambda group: _TONES.index(group.tone))
    counts = [group.count for group in groups]
    starts = accumulate(counts, initial=0)
    return [
        _bar(group, start, group.count, sum(counts)) for group, start in zip(groups, starts, strict=False)
    ]


def _bar(group: Group, start: float, length: float, whole: float) -> Bar:
    return Bar(group, f"{100 * start / whole:.2f}", f"{100 * length / whole:.2f}")

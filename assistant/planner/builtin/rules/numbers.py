"""Numbers against a column: "impact of at least 4", "less than 50% done"."""

from dataclasses import dataclass

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target, first_column, has, naming, naming_any
from assistant.register.kinds import Column, Kind, Type

BOUNDS = {Role.AT_LEAST: "min", Role.AT_MOST: "max", Role.ABOVE: "above", Role.BELOW: "below"}
_OPPOSITES = {"min": "below", "max": "above", "above": "max", "below": "min"}


@dataclass
class _Quantity:
    """One number, or two that are joined, with the words around them."""

    positions: list[int]
    end: int
    words: dict[str, int]


def bound_of(phrase: Phrase) -> str:
    roles = BOUNDS | {Role.OR_MORE: "min", Role.OR_LESS: "max"}
    return next(suffix for role, suffix in roles.items() if phrase.has(role))


def bind_numbers(sentence: Sentence) -> None:
    previous: Column | None = None
    for at in sentence.free(_is_number):
        for target in sentence.targets(at):
            quantity = _quantity(sentence, at, target.kind)
            column = _column_for(sentence, quantity, target.kind, previous)
            if column and (bounds := _bounds(sentence, quantity)):
                _bind(sentence, quantity, target, column, bounds)
                previous = column
                break


def _is_number(phrase: Phrase) -> bool:
    return phrase.meaning.number is not None and not phrase.has(Role.ARTICLE)


def _quantity(sentence: Sentence, at: int, kind: Kind) -> _Quantity:
    def past_percent(position: int) -> int:
        return position + sentence.next_to(position, 1, has(Role.PERCENT))

    is_column = naming_any(kind, Type.NUMBER)
    words = sentence.gather(
        at, -1, bound=has(*BOUNDS), between=has(Role.BETWEEN), negation=has(Role.NOT), column=is_column
    )
    positions, end = [at], past_percent(at)
    if sentence.next_to(end + 1, 1, _is_number) and sentence[end + 1].has(Role.AND, Role.OR, Role.UNTIL):
        positions.append(end + 2)
        end = past_percent(end + 2)
    if "bound" not in words and sentence.open_end(end):
        words["bound"] = end = end + 1
    is_a_limit = sentence.next_to(at, -1, has(Role.BIGGEST, Role.MOST, Role.LEAST, Role.LATEST))
    if not is_a_limit and (after := sentence.beside(end, 1, is_column)) is not None:
        words.setdefault("column", after)
    return _Quantity(positions, end, words)


def _column_for(
    sentence: Sentence, quantity: _Quantity, kind: Kind, previous: Column | None
) -> Column | None:
    at, words = quantity.positions[0], quantity.words
    if sentence[at].meaning.period and "bound" not in words:
        return None  # a year
    if "column" in words:
        return sentence[words["column"]].column_in(kind, Type.NUMBER)
    if any(phrase.has(Role.PERCENT) for phrase in sentence.phrases[at : quantity.end + 1]):
        return next((c for c in kind.columns_of(Type.NUMBER) if c.is_percent or c.name == "value"), None)
    counts_records = sentence.next_to(quantity.end, 1, lambda phrase: phrase.meaning.kinds)
    if "bound" not in words or counts_records:
        return None
    return previous if previous and previous.kind is kind else first_column(kind, kind.rank)


def _bounds(sentence: Sentence, quantity: _Quantity) -> dict[str, float] | None:
    words = quantity.words
    numbers = sorted(_whole(sentence[at].meaning.number or 0) for at in quantity.positions)
    if len(numbers) == 1 and "bound" in words:
        suffix = bound_of(sentence[words["bound"]])
        return {_OPPOSITES[suffix] if "negation" in words else suffix: numbers[0]}
    is_a_range = "between" in words or sentence[quantity.positions[-1] - 1].has(Role.UNTIL)
    leaves_a_gap = numbers[-1] - numbers[0] > 1 and not is_a_range  # "2 or 5"
    if leaves_a_gap or words.keys() & {"bound", "negation"}:
        return None
    return {"min": numbers[0], "max": numbers[-1]}


def _bind(
    sentence: Sentence, quantity: _Quantity, target: Target, column: Column, bounds: dict[str, float]
) -> None:
    for suffix, value in bounds.items():
        target.set(f"{column.name}_{suffix}", value)
    start, end = min([*quantity.positions, *quantity.words.values()]), quantity.end
    sentence.take(*quantity.words.values(), *range(quantity.positions[0], end + 1))
    sentence.take(sentence.beside(end, 1, naming(column)))
    if column.name == "progress":  # in "50% done" and "terminés à 50 %", the verb is no status
        if sentence.next_to(end, 1, has(Role.FINISHED)):
            sentence.take(end + 1)
        elif "column" not in quantity.words:
            sentence.take(sentence.beside(start, -1, has(Role.FINISHED)))


def _whole(number: float) -> float:
    return int(number) if number == int(number) else number

"""Numbers against a column: "impact of at least 4", "less than 50% done"."""

from assistant.planner.builtin.meaning import Phrase, Role
from assistant.planner.builtin.sentence import Sentence, Target, has, naming, naming_any
from assistant.register.kinds import Column, Type

BOUNDS = {Role.AT_LEAST: "min", Role.AT_MOST: "max", Role.ABOVE: "above", Role.BELOW: "below"}
_OPPOSITES = {"min": "below", "max": "above", "above": "max", "below": "min"}


def bound_of(phrase: Phrase) -> str:
    roles = BOUNDS | {Role.OR_MORE: "min", Role.OR_LESS: "max"}
    return next(suffix for role, suffix in roles.items() if phrase.has(role))


def _is_number(phrase: Phrase) -> bool:
    return phrase.meaning.number is not None and not phrase.has(Role.ARTICLE)


def bind_numbers(sentence: Sentence) -> None:
    previous: Column | None = None
    for at in sentence.free(_is_number):
        for target in sentence.targets(at):
            if column := _bind(sentence, at, target, previous):
                previous = column
                break


def _bind(sentence: Sentence, at: int, target: Target, previous: Column | None) -> Column | None:
    kind = target.kind
    is_column = naming_any(kind, Type.NUMBER)
    words = sentence.gather(
        at, -1, bound=has(*BOUNDS), between=has(Role.BETWEEN), negation=has(Role.NOT), column=is_column
    )
    end = at + sentence.next_to(at, 1, has(Role.PERCENT))
    is_percent = sentence[end].has(Role.PERCENT)
    if has_second := sentence.next_to(end + 1, 1, _is_number) and sentence[end + 1].has(
        Role.AND, Role.OR, Role.UNTIL
    ):
        second = end + 2
        end = second + sentence.next_to(second, 1, has(Role.PERCENT))
        is_percent |= end > second
    if "bound" not in words and sentence.open_end(end):
        words["bound"] = end = end + 1

    is_ranking = sentence.next_to(at, -1, has(Role.BIGGEST, Role.MOST, Role.LEAST, Role.LATEST))
    if "column" not in words and not is_ranking and (after := sentence.beside(end, 1, is_column)) is not None:
        words["column"] = after
    column = sentence[words["column"]].column_in(kind, Type.NUMBER) if "column" in words else None
    if column is None and is_percent:
        column = next((c for c in kind.columns_of(Type.NUMBER) if c.is_percent or c.name == kind.rank), None)
    if (
        column is None
        and "bound" in words
        and not sentence.next_to(end, 1, lambda phrase: phrase.meaning.kinds)
    ):
        column = previous if previous and previous.kind is kind else kind.columns.get(kind.rank or "")
    is_year = sentence[at].meaning.period is not None
    if column is None or (is_year and "bound" not in words) or (is_percent and column.name == "level"):
        return None

    number = _whole(sentence[at].meaning.number)
    if has_second:
        low, high = sorted([number, _whole(sentence[second].meaning.number)])
        is_range = "between" in words or sentence[second - 1].has(Role.UNTIL) or high - low == 1
        if not is_range or "bound" in words or "negation" in words:
            return None
        bounds = {"min": low, "max": high}
    elif "bound" in words:
        suffix = bound_of(sentence[words["bound"]])
        bounds = {_OPPOSITES[suffix] if "negation" in words else suffix: number}
    elif "negation" in words:
        return None
    else:
        bounds = {"min": number, "max": number}

    for suffix, value in bounds.items():
        target.set(f"{column.name}_{suffix}", value)
    sentence.take(*words.values(), *range(at, end + 1), sentence.beside(end, 1, naming(column)))
    if column.name == "progress":  # "50% done" is no status
        first = min([at, *words.values()])
        after, before = (sentence.beside(*start, has(Role.FINISHED)) for start in ((end, 1), (first, -1)))
        sentence.take(after if after == end + 1 else None if "column" in words else before)
    return column


def _whole(number: float | None) -> float:
    assert number is not None
    return int(number) if number == int(number) else number

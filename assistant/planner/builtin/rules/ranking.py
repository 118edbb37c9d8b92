"""Order and limit: "top 5", "the last review", "least advanced"."""

from django.utils import timezone

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.date_words import find_date_word
from assistant.planner.builtin.sentence import Sentence, Target, first_column, has
from assistant.register.kinds import Column, Kind, Type

_BY_SIZE = (Role.MOST, Role.LEAST, Role.BIGGEST, Role.WORST)
_BY_TIME = (Role.LATEST, Role.CURRENT, Role.EARLIEST, Role.NEXT)


def bind_superlatives(sentence: Sentence) -> None:
    for at in sentence.free(has(*_BY_SIZE, *_BY_TIME)):
        for target in _nearest_first(sentence, at):
            by_size = sentence[at].has(*_BY_SIZE)
            if order := (_size_order if by_size else _time_order)(sentence, at, target):
                target.set("order_by", order)
                sentence.take(at)
                if not _take_limit(sentence, at, target) and target.is_singular:
                    target.set("limit", 1)
                break
        else:
            if sentence[at].has(Role.CURRENT):
                sentence.take(at)


def _nearest_first(sentence: Sentence, at: int) -> list[Target]:
    return [target for target in sentence.targets(at) if not target.is_negated]


def _size_order(sentence: Sentence, at: int, target: Target) -> str | None:
    kind, phrase = target.kind, sentence[at]
    sign = "" if phrase.has(Role.LEAST) else "-"
    if sentence.next_to(at, 1, has(Role.OVERDUE)) and phrase.has(Role.MOST):
        return kind.due
    if name := _take_adjective(sentence, at, kind):
        return sign + name
    column = _take_measure(sentence, at, kind)
    if column is None or column.name == kind.rank:
        if kind.happened and phrase.has(Role.WORST):
            return None  # whether more is worse depends on the indicator
        # "The most risks" counts them, and ranks none.
        counts = column is None and phrase.text.lower() in ("most", "least", "plus", "moins")
        if counts or not kind.rank:
            return None
        return kind.rank if phrase.has(Role.WORST) and not phrase.has(Role.BIGGEST) else sign + kind.rank
    return column.name if phrase.has(Role.WORST) and column.is_percent else sign + column.name


def _take_adjective(sentence: Sentence, at: int, kind: Kind) -> str | None:
    """The column behind "least complete" or "most critical"."""
    for following in sentence.phrases[at + 1 : at + 2]:
        names = ["progress"] if following.has(Role.FINISHED) and "progress" in kind.columns else []
        for column, values in following.values_in(kind).items():
            if column.is_ranked and values == [column.values[-1]]:
                names.append(kind.rank or column.name)
        if names:
            sentence.take(at + 1)
            return names[0]
    return None


def _take_measure(sentence: Sentence, at: int, kind: Kind) -> Column | None:
    """The column said after the superlative, before it, or with "by"."""

    def measure(phrase: Phrase) -> Column | None:
        column = phrase.column_in(kind, Type.NUMBER, Type.DATE, Type.CHOICE)
        return column if column and (column.type is not Type.CHOICE or column.is_ranked) else None

    with_by = (each for each in sentence.free(measure) if sentence.beside(each, -1, has(Role.BY)) is not None)
    for word in (sentence.beside(at, 1, measure), sentence.beside(at, -1, measure), *with_by):
        if word is not None:
            sentence.take(word)
            return measure(sentence[word])
    return None


def _time_order(sentence: Sentence, at: int, target: Target) -> str | None:
    kind, phrase, today = target.kind, sentence[at], timezone.localdate().isoformat()
    if phrase.has(Role.CURRENT) and not (kind.happened and kind.rank and target.is_singular):
        return None
    column = find_date_word(sentence, at, target)
    if phrase.has(Role.NEXT):
        column = first_column(
            kind, "planned_date", column.name if column else None, kind.due, kind.expiry, kind.happened
        )
        if column and not sentence.says(Role.OVERDUE):
            target.arguments.setdefault(f"{column.name}_from", today)
        return column.name if column else None
    deadlines = (kind.due, kind.expiry) if sentence.says(Role.OVERDUE, Role.EXPIRED) else ()
    column = column or first_column(kind, kind.happened, *deadlines)
    if column is None:
        return None
    if column.name == kind.happened:
        target.arguments.setdefault(f"{column.name}_to", today)
    return column.name if phrase.has(Role.EARLIEST) else f"-{column.name}"


def _is_count(phrase: Phrase) -> bool:
    number = phrase.meaning.number
    is_other = phrase.meaning.period or phrase.has(Role.ARTICLE, Role.PERCENT)
    return number is not None and number >= 1 and number == int(number) and not is_other


def _take_limit(sentence: Sentence, at: int, target: Target) -> bool:
    def leads_to_target(position: int) -> bool:
        between = sentence.phrases[position + 1 : target.at]
        return position < target.at and not any(p.has(Role.VERB, Role.WITH, Role.COMMA) for p in between)

    for position in sentence.free(_is_count):
        if (
            abs(position - at) == 1
            or leads_to_target(position)
            or sentence.next_to(position, -1, has(Role.WHICH))
        ):
            target.set("limit", int(sentence[position].meaning.number or 0))
            sentence.take(position)
            return True
    return False


def bind_plain_limit(sentence: Sentence) -> None:
    """As in "show 3 risks", but not "more than 3 risks", whose comparison stays unexplained."""
    if "limit" not in sentence.subject.arguments:
        _take_limit(sentence, -2, sentence.subject)

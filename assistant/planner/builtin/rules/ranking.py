"""Order and limit: "top 5", "the last review", "least advanced", "sorted by due date"."""

from django.utils import timezone

from assistant.planner.builtin.meaning import Phrase, Role
from assistant.planner.builtin.rules.dates import find_date_word
from assistant.planner.builtin.sentence import Sentence, Target, has
from assistant.register.kinds import Column, Type
from assistant.tools.arguments import is_sortable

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


def _measure(phrase: Phrase, target: Target) -> Column | None:
    column = phrase.column_in(target.kind, Type.NUMBER, Type.DATE) or phrase.column_in(
        target.kind, Type.CHOICE
    )
    return column if column and (column.type is not Type.CHOICE or column.is_ranked) else None


def _size_order(sentence: Sentence, at: int, target: Target) -> str | None:
    kind, phrase = target.kind, sentence[at]
    sign = "" if phrase.has(Role.LEAST) else "-"
    following = sentence[at + 1] if at + 1 < len(sentence.phrases) else phrase
    if following.has(Role.OVERDUE) and kind.due and phrase.has(Role.MOST):
        return kind.due
    if following.has(Role.FINISHED) and "progress" in kind.columns:  # "least complete"
        sentence.take(at + 1)
        return sign + "progress"
    for ranked, values in following.values_in(kind).items():
        if ranked.is_ranked and values == [ranked.values[-1]]:  # "most critical"
            sentence.take(at + 1)
            return sign + (kind.rank or ranked.name)

    def is_measure(other: Phrase) -> Column | None:
        return _measure(other, target)

    after_by = (
        each for each in sentence.free(is_measure) if sentence.beside(each, -1, has(Role.BY)) is not None
    )
    word = next(
        (
            w
            for w in (sentence.beside(at, 1, is_measure), sentence.beside(at, -1, is_measure))
            if w is not None
        ),
        None,
    )
    word = next(after_by, None) if word is None else word
    if word is not None and (column := is_measure(sentence[word])):
        sentence.take(word)
        if phrase.has(Role.WORST) and column.name == kind.rank and kind.happened:
            return None  # whether more is worse depends on the indicator
        return ("" if phrase.has(Role.WORST) and column.is_percent else sign) + column.name
    if kind.rank and not (kind.happened and phrase.has(Role.BIGGEST, Role.WORST)):
        # "The most risks" counts them, and ranks none.
        counts = len(phrase.tokens) == 1 and phrase.tokens[0].folded in ("most", "least", "plus", "moins")
        is_bottom = phrase.has(Role.WORST) and not phrase.has(Role.BIGGEST)
        return None if counts else ("" if is_bottom else sign) + kind.rank
    return None


def _time_order(sentence: Sentence, at: int, target: Target) -> str | None:
    kind, phrase, today = target.kind, sentence[at], timezone.localdate().isoformat()
    if phrase.has(Role.CURRENT) and not (kind.happened and kind.rank and target.is_singular):
        return None
    column = find_date_word(sentence, at, target)
    if phrase.has(Role.NEXT):
        upcoming = ("planned_date", kind.due, kind.expiry, kind.happened)
        column = column or next((kind.columns[name] for name in upcoming if name in kind.columns), None)
        if column and column.name == kind.happened and "planned_date" in kind.columns:
            column = kind.columns["planned_date"]
        if column and not sentence.says(Role.OVERDUE):
            target.arguments.setdefault(f"{column.name}_from", today)
        return column.name if column else None
    is_late = sentence.says(Role.OVERDUE, Role.EXPIRED)
    column = column or kind.columns.get(kind.happened or (is_late and (kind.due or kind.expiry)) or "")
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


def bind_sorting(sentence: Sentence) -> None:
    subject = sentence.subject
    direction = next(sentence.free(has(Role.ASCENDING, Role.DESCENDING)), None)
    for at in sentence.free(lambda phrase: (c := phrase.column_in(subject.kind)) and is_sortable(c)):
        words = sentence.gather(
            at, -1, by=has(Role.BY), sort=has(Role.SORT), way=has(Role.ASCENDING, Role.DESCENDING)
        )
        column = sentence[at].column_in(subject.kind)
        assert column
        is_quantity = column.type in (Type.NUMBER, Type.DATE)
        is_counted = sentence.says(Role.GROUP, Role.COUNT) and column.type is not Type.DATE
        says_sort = "sort" in words or direction is not None or any(True for _ in sentence.free(_only_sorts))
        if words and (says_sort or (is_quantity and not is_counted)):
            descends = column.type is Type.NUMBER or column.is_ranked
            if direction is not None:
                descends = sentence[direction].has(Role.DESCENDING)
            subject.set("order_by", "-" * descends + column.name)
            sentence.take(at, direction, *sentence.free(has(Role.SORT)))
    if "order_by" in subject.arguments:
        sentence.take(*sentence.free(has(Role.SORT)))
        agreeing = Role.DESCENDING if subject.arguments["order_by"].startswith("-") else Role.ASCENDING
        sentence.take(*sentence.free(has(agreeing)))


def _only_sorts(phrase: Phrase) -> bool:
    return phrase.has(Role.SORT) and not phrase.is_soft


def bind_plain_limit(sentence: Sentence) -> None:
    """As in "show 3 risks", but not "more than 3 risks", whose comparison stays unexplained."""
    if "limit" not in sentence.subject.arguments:
        _take_limit(sentence, -2, sentence.subject)

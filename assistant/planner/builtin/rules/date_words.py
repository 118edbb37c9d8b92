"""Which date column a question means."""

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target, first_column
from assistant.register.kinds import Column, Kind, Type

SIDES = (Role.BEFORE, Role.AFTER, Role.SINCE, Role.UNTIL, Role.BETWEEN)


def date_column(phrase: Phrase, kind: Kind) -> Column | None:
    """The date that a phrase names, or points to with a verb: "due", "expires", "held"."""
    if column := phrase.column_in(kind, Type.DATE):
        return column
    if phrase.has(Role.PLANNED) and "planned_date" not in kind.columns and phrase.values_in(kind):
        return None  # "planned" is this kind's status
    pointed = {
        Role.PLANNED: ["planned_date", kind.due],
        Role.HAPPENED: [kind.happened],
        Role.DUE: [kind.due, kind.expiry, "planned_date", "end_date"],
        Role.ENDS: [kind.expiry, "end_date", kind.due],
        Role.EXPIRED: [kind.expiry],
    }
    return first_column(
        kind, *(name for role, names in pointed.items() if phrase.has(role) for name in names)
    )


def find_date_word(sentence: Sentence, at: int, target: Target) -> Column | None:
    """The column of the nearest date word about `target`. It is taken, with any that repeat it."""
    kind = target.kind
    columns = {
        word: date_column(sentence[word], kind)
        for word in sentence.free(lambda phrase: date_column(phrase, kind))
        if target in sentence.targets(word)
        # A state that is not said right beside the date is a condition of its own.
        and (not _is_state(sentence[word], kind) or _is_joined(sentence, word, at, target))
    }
    if not columns:
        return None
    nearest = columns[min(columns, key=lambda word: abs(word - at))]
    for word, column in columns.items():
        says_expired_too = (
            kind.expiry and sentence[word].has(Role.EXPIRED) and _is_state(sentence[word], kind)
        )
        if column is nearest and not says_expired_too:
            sentence.echo(word)
    return nearest


def take_date_words(sentence: Sentence, column: Column) -> None:
    """Once a column is bound, other words for it add nothing: "overdue for review"."""
    kind = column.kind
    sentence.echo(*sentence.free(lambda p: date_column(p, kind) is column and not _is_state(p, kind)))


def _is_state(phrase: Phrase, kind: Kind) -> bool:
    values = [value for values in phrase.values_in(kind).values() for value in values]
    if any(kind.happened == f"{value}_date" for value in values):
        return False  # a review that was "held" may be closed by now
    return bool(values) or (phrase.has(Role.EXPIRED, Role.FINISHED) and not phrase.has(Role.ENDS))


def _is_joined(sentence: Sentence, word: int, at: int, target: Target) -> bool:
    def joins(position: int) -> bool:
        phrase = sentence[position]
        is_bound = position in sentence.taken and position != target.at
        return is_bound or phrase.is_soft or phrase.has(*SIDES) or bool(date_column(phrase, target.kind))

    return sentence.says(Role.WHEN) or all(map(joins, range(min(word, at) + 1, max(word, at))))

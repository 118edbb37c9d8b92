"""Values of a column ("critical or high", "in France") and states ("open", "overdue")."""

from django.utils import timezone

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.date_words import take_date_words
from assistant.planner.builtin.rules.numbers import BOUNDS, bound_of
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has, naming, naming_any
from assistant.register.kinds import Column, Kind, Type


def bind_values(sentence: Sentence) -> None:
    for at in sentence.free(lambda phrase: phrase.meaning.values):
        if sentence[at].has(Role.FILLER) and (at == 0 or at < sentence.subject.at - 1):
            continue  # a mere verb, as in "on a prévu quels plans ?"
        for target in sentence.targets(at):
            if column := _column_for(sentence, at, target.kind):
                _bind(sentence, at, target, column)
                break


def bind_opposites(sentence: Sentence) -> None:
    for at in sentence.free(lambda phrase: phrase.meaning.opposites):
        pairs = (
            (t, c, v)
            for t in sentence.targets(at)
            for c, v in sentence[at].meaning.opposites
            if c.kind is t.kind
        )
        if found := next(pairs, None):
            target, column, value = found
            if sentence.take_negation(at):
                target.set(column.name, [value])
            elif sentence[at].is_soft:
                continue
            else:
                target.add(f"{column.name}_not", value)
            sentence.take(at)


def _column_for(sentence: Sentence, at: int, kind: Kind) -> Column | None:
    phrase = sentence[at]
    candidates = list(phrase.values_in(kind))
    for column in candidates:
        if _column_word(sentence, at, column) is not None:
            return column
    # A status typed as "Open" does not change what "open" means.
    if phrase.has(Role.OPEN, Role.FINISHED, Role.OVERDUE, Role.NOT, Role.WITHOUT, Role.ARTICLE):
        candidates = [c for c in candidates if set(phrase.values_in(kind)[c]) <= set(c.values)]
    # "High impact" is no priority, and "expired" is decided by the date unless a status is asked for.
    is_measure = naming_any(kind, Type.NUMBER)
    of_a_number = any(at + s not in sentence.taken and sentence.next_to(at, s, is_measure) for s in (-1, 1))
    if (
        not candidates
        or (of_a_number and candidates[0].is_ranked)
        or (phrase.has(Role.EXPIRED) and kind.expiry)
    ):
        return None
    return candidates[0]


def _column_word(sentence: Sentence, at: int, column: Column) -> int | None:
    before = sentence.gather(
        at, -1, column=naming(column), negation=has(Role.NOT, Role.WITHOUT), bound=has(*BOUNDS)
    )
    if "column" in before and not sentence.next_to(before["column"], -1, _groups):
        return before["column"]
    after = sentence.gather(at, 1, column=naming(column), by=has(Role.BY))
    return after.get("column") if after.get("by", len(sentence.phrases)) > after.get("column", 0) else None


def _groups(phrase: Phrase) -> bool:
    return phrase.has(Role.BY) and not phrase.has(Role.PREPOSITION)


def _bind(sentence: Sentence, at: int, target: Target, column: Column) -> None:
    def values_of(phrase: Phrase) -> list[str]:
        return phrase.values_in(target.kind).get(column, [])

    word = _column_word(sentence, at, column)
    if word is not None:
        sentence.echo(word)
    # "Pas de" denies a value only through its column: "pas de type matériel".
    deniers = (Role.NOT, Role.WITHOUT) if word is not None else (Role.NOT,)
    words = sentence.gather(
        at, -1, negation=has(*deniers), **({"bound": has(*BOUNDS)} if column.is_ranked else {})
    )
    listed = sentence.chain(at, values_of, past=naming(column))
    values = [value for position in listed for value in values_of(sentence[position])]
    if (after := _column_word(sentence, listed[-1], column)) is not None:
        sentence.echo(after)
    if column.is_ranked and (more := sentence.beside(listed[-1], 1, _extends)) is not None:
        words["bound"] = more
    if "bound" in words:
        values = _from_rank(column, values, bound_of(sentence[words["bound"]]))
    sentence.take(*words.values())

    if "negation" in words:
        target.add(f"{column.name}_not", *values)
    else:
        target.set(column.name, list(dict.fromkeys(values)))
    is_counted_twice = sum(phrase.has(Role.COUNT) for phrase in sentence.phrases) > 1
    if len(listed) > 1 and (is_counted_twice or sentence.says(Role.VERSUS, Role.COMPARE)):
        target.set("group_by", column.name)
        sentence.take(*sentence.free(has(Role.COMPARE)))


def _extends(phrase: Phrase) -> bool:
    return phrase.has(Role.OR_MORE, Role.OR_LESS) and not phrase.has(Role.AND)


def _from_rank(column: Column, values: list[str], bound: str) -> list[str]:
    if len(values) != 1 or values[0] not in column.values:
        raise Unbindable
    rank = column.values.index(values[0])
    spans = {
        "min": slice(rank, None),
        "above": slice(rank + 1, None),
        "max": slice(rank + 1),
        "below": slice(rank),
    }
    if not (chosen := column.values[spans[bound]]):
        raise Unbindable
    return list(chosen)


def bind_states(sentence: Sentence) -> None:
    for at in sentence.free(has(Role.OVERDUE, Role.EXPIRED, Role.VALID, Role.OPEN, Role.FINISHED)):
        for target in sentence.targets(at):
            if state := _state(sentence[at], target.kind):
                name, wanted, date = state
                if date:
                    take_date_words(sentence, target.kind.columns[date])
                elif (word := sentence.around(at, naming(target.kind.columns["status"]))) is not None:
                    sentence.echo(word)
                target.set(name, wanted != sentence.take_negation(at))
                sentence.take(at)
                break
    for target in (sentence.subject, *sentence.linked):
        _check_agreement(target)


def _state(phrase: Phrase, kind: Kind) -> tuple[str, bool, str | None] | None:
    if phrase.has(Role.OVERDUE) and kind.due:
        return "overdue", True, kind.due
    if phrase.has(Role.EXPIRED, Role.VALID) and kind.expiry:
        return "expired", phrase.has(Role.EXPIRED), kind.expiry
    if phrase.has(Role.OPEN, Role.FINISHED) and kind.finished:
        return "open", phrase.has(Role.OPEN), None
    return None


def _check_agreement(target: Target) -> None:
    """No record is both open and closed, so whoever says so means something else."""
    kind, arguments = target.kind, target.arguments
    wanted = arguments.get("overdue") or arguments.get("open")
    if wanted is not None and any((each in kind.finished) == wanted for each in arguments.get("status", [])):
        raise Unbindable
    if any(set(arguments.get(name, [])) & set(arguments.get(f"{name}_not", [])) for name in kind.columns):
        raise Unbindable
    for state, date in (("overdue", kind.due), ("expired", kind.expiry)):
        if arguments.get(state) and arguments.get(f"{date}_from", "") >= timezone.localdate().isoformat():
            raise Unbindable

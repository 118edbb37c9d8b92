"""Columns named on their own: empty ones, ones to count by, and ones that are asked about."""

from itertools import takewhile

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.date_words import date_column, find_date_word
from assistant.planner.builtin.sentence import Sentence, Unbindable, has, naming, naming_any
from assistant.register.kinds import Column, Type
from assistant.tools.arguments import is_groupable

_INDEFINITE = ("a", "an", "any", "de", "d")


def bind_blanks(sentence: Sentence) -> None:
    """As in "without a due date" and "whose owner is missing"."""
    for target in (sentence.subject, *sentence.linked):
        kind = target.kind
        for at in sentence.free(naming_any(kind)):
            column = sentence[at].column_in(kind)
            if not column or target not in sentence.targets(at):
                continue
            denials = [
                sentence.beside(at, -1, has(Role.WITHOUT, Role.BLANK)),
                sentence.beside(at, 1, has(Role.BLANK)),
                _denied_having(sentence, at),
            ]
            if (denial := next((each for each in denials if each is not None), None)) is not None:
                target.add("empty", column.name)
                sentence.take(denial, at, *sentence.free(naming(column)))


def _denied_having(sentence: Sentence, at: int) -> int | None:
    words = sentence.gather(at, -1, having=has(Role.WITH), denial=has(Role.NOT))
    is_indefinite = sentence.next_to(at, -1, lambda phrase: phrase.tokens[-1].folded in _INDEFINITE)
    denies_having = is_indefinite or words.get("denial", at) < words.get("having", -1)
    return (
        words.get("denial")
        if denies_having or (sentence[at].has(Role.OWNS) and not sentence[at].is_soft)
        else None
    )


def bind_groups(sentence: Sentence) -> None:
    subject, kind = sentence.subject, sentence.subject.kind
    words = list(sentence.free(has(Role.GROUP)))
    for at in sentence.free(naming_any(kind)):
        column, by = sentence[at].column_in(kind), sentence.beside(at, -1, has(Role.BY))
        is_grouped = by is not None or (words and not sentence[at].is_soft)
        if column and is_groupable(column) and is_grouped and not sentence[at].has(Role.OWNS):
            subject.set("group_by", column.name)
            sentence.take(by, *sentence.free(naming(column)))
    # With no column said, a breakdown is by the values listed, or else by status.
    is_column_missed = any(
        sentence[at].tokens[0].folded in ("by", "par") for at in sentence.free(has(Role.BY))
    )
    if words and not is_column_missed:
        listed = (name for name in kind.columns if len(subject.arguments.get(name, [])) > 1)
        if default := next(listed, "status" if "status" in kind.columns else None):
            subject.arguments.setdefault("group_by", default)
    if "group_by" in subject.arguments:
        sentence.take(*words)


def bind_asked(sentence: Sentence) -> None:
    subject, kind = sentence.subject, sentence.subject.kind
    for at in sentence.free(has(Role.WHEN)):
        column = find_date_word(sentence, at, subject)
        dates = [column] if column else kind.columns_of(Type.DATE)
        is_of_one_day = column or kind.happened or "order_by" in subject.arguments
        if dates and is_of_one_day:
            subject.add("show", *(each.name for each in dates))
            sentence.take(at)
    if kind.name == "frameworks" and (rates := list(sentence.free(has(Role.RATE)))):
        sentence.asks_rate = True
        sentence.take(*rates)

    for at in sentence.free(lambda phrase: _column(phrase, sentence)):
        column = _column(sentence[at], sentence)
        assert column
        if _is_asked(sentence, at, column):
            subject.add("show", column.name)
            sentence.take(at)
        elif _is_had(sentence, at):
            subject.add("filled", column.name)
            sentence.take(at)
    _bind_who(sentence)


def _is_had(sentence: Sentence, at: int) -> bool:
    """As in "with a due date". In "with likelihood and impact of 2", more is said of it."""
    following = next((p for p in sentence.phrases[at + 2 :] if not p.has(Role.ARTICLE)), None)
    is_listed = sentence.next_to(at, 1, has(Role.AND)) and following and following.meaning.columns
    return not (sentence[at].is_soft or is_listed) and sentence.beside(at, -1, has(Role.WITH)) is not None


def _column(phrase: Phrase, sentence: Sentence) -> Column | None:
    kind = sentence.subject.kind
    return phrase.column_in(kind) or (
        date_column(phrase, kind) if "show" in sentence.subject.arguments else None
    )


def _is_asked(sentence: Sentence, at: int, column: Column) -> bool:
    subject = sentence.subject
    if "reference" in subject.arguments or sentence.next_to(at, -1, has(Role.THEIR)):
        return True
    if column.name == "owner" and _opening_who(sentence) is not None:
        return True
    if at < subject.at:  # "the due dates of…", "which countries are…"
        leads_on = sentence.next_to(at, 1, has(Role.PREPOSITION, Role.VERB, Role.AND))
        return leads_on and all(p.is_soft or p.column_in(subject.kind) for p in sentence.phrases[:at])
    is_noun = not sentence[at].has(Role.OWNS) and sentence[at].tokens[-1].folded.endswith("s")
    return sentence.language == "en" and at == subject.at + 1 == len(sentence.phrases) - 1 and is_noun


def _bind_who(sentence: Sentence) -> None:
    subject = sentence.subject
    if (who := _opening_who(sentence)) is not None and "owner" not in subject.arguments.get("show", []):
        if sentence.next_to(who, 1, has(Role.WITH)) and "reference" not in subject.arguments:
            subject.add("show", "owner")  # "who has overdue plans?"
        elif not sentence.next_to(who, 1, has(Role.VERB, Role.ARTICLE, Role.FILLER)):
            raise Unbindable  # the register does not say who approved or wrote a record
        elif subject.arguments.keys() > {"reference"}:
            subject.add("show", "owner")  # "who's running CA-5?"
    shown = [subject.kind.columns[name] for name in subject.arguments.get("show", [])]
    is_many = not subject.arguments.keys() & {"reference", "limit", "group_by"}
    if is_many and len(shown) == 1 and is_groupable(shown[0]) and shown[0].type is not Type.NUMBER:
        subject.set("group_by", shown[0].name)
        if shown[0].name == "owner":  # "who owns the most risks?"
            sentence.take(sentence.beside(subject.at, -1, has(Role.MOST)))


def _opening_who(sentence: Sentence) -> int | None:
    """Later in a question, "who" is a relative pronoun."""
    opening = takewhile(
        lambda at: sentence[at].is_soft or sentence[at].has(Role.WHO), range(len(sentence.phrases))
    )
    return next((at for at in opening if sentence[at].has(Role.WHO)), None)

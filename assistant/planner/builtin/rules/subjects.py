"""A subject, and how it takes in the parts on either side of it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from assistant.planner.builtin.chart import Costly, Match, rule
from assistant.planner.builtin.items import (
    Bound,
    Col,
    Cond,
    Mention,
    Noun,
    Nouns,
    Num,
    Part,
    Rank,
    Rec,
    Several,
    Subject,
    Val,
)
from assistant.planner.builtin.rules.logic import contradict
from assistant.query import tree
from assistant.register.kinds import SHEET

_IMPLIED = 14
_MARKS = (
    "count",
    "how_much",
    "distinct",
    "share",
    "grouped",
    "every",
    "only",
    "also",
    "instead",
    "when",
    "previous",
    "compare",
)
_PREPOSITIONS = {"of", "for", "on", "in", "de", "du", "des", "d", "pour", "sur", "dans"}


@rule(Noun)
def of_a_noun(match: Match, noun: Noun) -> Iterator[Any]:
    yield Subject(noun.list, is_singular=noun.is_singular)


@rule(Noun, Noun)
def noun_said_twice(match: Match, first: Noun, second: Noun) -> Iterator[Any]:
    """Jira issues, exception requests."""
    if first.list is second.list and len(match.gap(1)) < 2:
        yield Noun(first.list, first.is_singular and second.is_singular)


@rule((Noun, Nouns), ("and", "comma", "or"), Noun)
def several_nouns(match: Match, first: Noun | Nouns, _and: str, last: Noun) -> Iterator[Any]:
    lists = (*first.lists, last.list) if isinstance(first, Nouns) else (first.list, last.list)
    if len(set(lists)) == len(lists):
        yield Nouns(lists)


@rule(Nouns)
def of_several_nouns(match: Match, nouns: Nouns) -> Iterator[Any]:
    yield from (Subject(list_, head="everything", beside=nouns.lists) for list_ in nouns.lists)


@rule(Subject, "comma", Nouns)
def everything_of_these(match: Match, subject: Subject, _comma: str, nouns: Nouns) -> Iterator[Any]:
    """What is due next month, risks and decisions?"""
    if subject.list in nouns.lists and subject.head in ("everything", "none") and not subject.beside:
        yield replace(subject, head="everything", beside=nouns.lists)


@rule(Noun, Rec)
@rule(Rec, Noun)
@rule("named", Rec)
def record_with_its_noun(match: Match, first: Any, second: Any) -> Iterator[Any]:
    rec, noun = (first, second) if isinstance(first, Rec) else (second, first)
    if noun == "named" or (
        noun.list is rec.list
        and len(match.gap(1)) <= 2
        and (noun.is_singular or rec.is_exact or rec.list.name == "scopes")
    ):
        yield Costly(replace(rec, is_vague=False), -3)


@rule(Noun, ("named", "equals"), Num)
@rule(Noun, Num)
def record_by_number(match: Match, noun: Noun, *rest: Any) -> Iterator[Any]:
    typed = match.context.typed(match.spans[-1].start, match.spans[-1].end)
    if (
        noun.is_singular
        and not match.gap(1)
        and typed.isdigit()
        and match.context.names.records(noun.list, typed).filter(reference=typed).exists()
    ):
        yield Costly(Rec(noun.list, (typed,)), 6)


@rule(Rec, ("or", "and", "comma", "versus"), Rec)
def several_records(match: Match, first: Rec, _joint: str, second: Rec) -> Iterator[Any]:
    if first.list is second.list and first != second and not (first.is_vague or second.is_vague):
        yield Rec(first.list, first.references + second.references, first.is_exact and second.is_exact)


@rule(Rec)
def of_a_record(match: Match, rec: Rec) -> Iterator[Any]:
    if rec.is_exact or (len(rec.references) == 1 and not rec.is_vague):
        yield Costly(
            Subject(rec.list, (tree.Among("reference", rec.references),), head="record", is_singular=True),
            3 - 2 * (rec.list.name == "scopes"),
        )


@rule("except", Rec)
def all_but_a_record(match: Match, _except: str, rec: Rec) -> Iterator[Any]:
    if not rec.is_vague:
        yield Cond(rec.list, tree.Not(tree.Among("reference", rec.references)))


@rule("everything")
def of_everything(match: Match, _tag: str) -> Iterator[Any]:
    for list_ in match.context.filled:
        yield Subject(list_, head="everything")
        yield Part(list_, marks=frozenset(["everything"]))


@rule(Part)
def implied(match: Match, part: Part) -> Iterator[Any]:
    """Only what begins a question implies its subject."""
    if match.context.is_first(match.spans[0].start):
        is_plural = match.context.words[match.spans[0].end - 1].endswith("s")
        if part == Part(part.list, mentions=part.mentions) and is_plural:  # "list the root causes"
            part = replace(part, mentions=tuple(replace(each, is_asked=True) for each in part.mentions))
        yield Costly(merged(Subject(part.list, head="none"), part), _IMPLIED)


@rule(Cond)
def implied_by_a_condition(match: Match, cond: Cond) -> Iterator[Any]:
    if match.context.is_first(match.spans[0].start) and _is_introduced(match, cond, 0):
        yield Costly(Subject(cond.list, predicate=(cond.condition,), head="none"), _IMPLIED)


def _is_introduced(match: Match, cond: Cond, at: int) -> bool:
    """Without "with" or the like before it, a list's noun is a subject, and no condition on an unsaid one."""
    start, tags = match.spans[at].start, match.context.tags
    since = match.spans[at - 1].end if at else 0
    is_topic = isinstance(cond.condition, tree.About | tree.Words)
    openers = {
        "with",
        "not",
        "except",
        "neither",
        *(("about",) if is_topic and match.context.previous else ()),
    }
    return not cond.follows or any(tags[place] & openers for place in range(since, start + 1))


@rule(_MARKS)
def mark(match: Match, tag: str) -> Iterator[Any]:
    span, said = match.spans[0], match.context.words
    is_also_a_verb = tag == "share" and said[span.start] in ("share", "rate", "part", "taux")
    if is_also_a_verb and not {*said[span.end : span.end + 1], *said[: span.start][-1:]} & {
        *_PREPOSITIONS,
        "what",
        "quelle",
        "quel",
    }:
        return
    for list_ in match.context.lists:
        yield Costly(
            Part(list_, marks=frozenset([tag])), 3 if tag in ("every", "only", "also", "instead") else 1
        )


@rule(Col)
def mention(match: Match, col: Col) -> Iterator[Any]:
    yield Costly(
        Part(col.list, mentions=(Mention(col.column, bool(col.asks), col.asks, col.is_a_noun),)),
        3 if col.asks else 6,
    )


@rule(("which", "their", "how_much", "when", "where", "distinct"), Col)
def asked_for(match: Match, tag: str, col: Col) -> Iterator[Any]:
    if tag != "where" or col.column.type.has_values:
        yield Costly(Part(col.list, mentions=(Mention(col.column, True, tag, col.is_a_noun),)), 3)


@rule(Part, ("and", "comma"), Part)
def several_mentions(match: Match, first: Part, _and: str, second: Part) -> Iterator[Any]:
    if (
        first.list is second.list
        and all(each == Part(each.list, mentions=each.mentions) for each in (first, second))
        and len(second.mentions) == 1
    ):
        is_asked = first.mentions[0].is_asked
        yield Part(
            first.list,
            mentions=(
                *first.mentions,
                replace(second.mentions[0], is_asked=is_asked or second.mentions[0].is_asked),
            ),
        )


@rule(Cond, Subject)
def condition_before(match: Match, cond: Cond, subject: Subject) -> Iterator[Any]:
    if (
        cond.list is subject.list
        and subject.head != "none"
        and not cond.follows
        and not _opens_another_clause(match)
    ):
        yield _checked(replace(subject, conditions=(cond.condition, *subject.conditions)))


def _opens_another_clause(match: Match) -> bool:
    """In "what is due, risk reviews too?" the risks are not the subject of what comes before the comma."""
    return "," in match.gap(1) and "which" in match.context.tags[0]


@rule(Subject, Cond)
@rule(Subject, "and", Cond)
def condition_after(match: Match, subject: Subject, *rest: Any) -> Iterator[Any]:
    cond, gap, context = rest[-1], match.gap(len(rest)), match.context
    is_joined = len(rest) == 2
    if cond.list is not subject.list or (is_joined and not subject.predicate):
        return
    is_unsaid = subject.head == "none" and not subject.mentions
    if (
        (is_unsaid or is_joined)
        and not _is_introduced(match, cond, len(rest))
        and not any(map(context.lexicon.relates, gap))
    ):
        return
    own = context.words[match.spans[-1].start]
    if (
        cond.follows
        and not gap
        and not is_joined
        and context.language == "en"
        and context.begins_a_noun(match.spans[-1].start)
    ):
        return  # "supplier risks" are risks
    has_verb = context.has("copulas", [*gap, own]) or any(map(context.lexicon.relates, gap))
    if is_joined or (subject.has_verb and not has_verb):
        changed = replace(subject, predicate=(*subject.predicate, cond.condition))
    else:
        changed = replace(
            subject,
            conditions=subject.conditions + subject.predicate,
            predicate=(cond.condition,),
            has_verb=has_verb,
        )
    # A condition goes with the nearest noun, unless it is the question's own verb.
    is_main_verb = context.has("copulas", gap) and not context.has("relatives", gap)
    is_past_a_link = any(isinstance(each, tree.Linked) for each in subject.predicate)
    yield Costly(
        _checked(changed),
        (-3 if is_main_verb and not subject.has_verb else 3) * is_past_a_link + 5 * (subject.base == ()),
    )


@rule(Part, Subject)
@rule(Subject, Part)
@rule(Subject, "and", Part)
def with_a_part(match: Match, first: Any, *rest: Any) -> Iterator[Any]:
    is_before = not isinstance(first, Subject)
    subject, part = (rest[-1], first) if is_before else (first, rest[-1])
    if part.list is not subject.list or (is_before and subject.head == "none"):
        return
    if is_before and part.mentions and (_PREPOSITIONS & set(match.gap(1))):  # the owner of…
        part = replace(part, mentions=tuple(replace(each, is_asked=True) for each in part.mentions))
    if (
        not is_before
        and part.marks & {"every"}
        and match.context.language == "en"
        and subject.head == "noun"
        and not match.context.is_yes_or_no
    ):
        return
    yield merged(subject, part)


@rule("and", Subject)
def following_on(match: Match, _and: str, subject: Subject) -> Iterator[Any]:
    if match.context.is_first(match.spans[0].start) and subject.head != "none":
        yield replace(subject, marks=subject.marks | {"instead"})


@rule("and")
def opening_and(match: Match, _and: str) -> Iterator[Any]:
    if match.context.previous and match.context.is_first(match.spans[0].start):
        yield from (Part(list_, marks=frozenset(["and"])) for list_ in match.context.lists)


@rule(Num)
def another_limit(match: Match, num: Num) -> Iterator[Any]:
    """After a ranking: "make that six"."""
    previous = match.context.previous
    if previous and previous.limit and previous.list in match.context.catalog:
        if part := limit_of(num, Part(match.context.catalog[previous.list])):
            yield Costly(part, 8)


@rule(Num, Subject)
def so_many(match: Match, num: Num, subject: Subject) -> Iterator[Any]:
    if (
        (part := limit_of(num, subject))
        and subject.head in ("noun", "them")
        and match.gap(1) in ([], ["des"], ["of"], ["of", "the"])
    ):
        yield merged(subject, part)


def limit_of(num: Num, of: Part) -> Part | None:
    is_a_count = num == Num(num.value) and num.value == int(num.value) and 1 <= num.value <= 1000
    return Part(of.list, limit=int(num.value)) if is_a_count else None


@rule(Bound, Subject)
def more_than_so_many(match: Match, bound: Bound, subject: Subject) -> Iterator[Any]:
    if (
        subject.head == "noun"
        and not subject.threshold
        and not any(num.unit for _operator, num in bound.limits)
    ):
        yield replace(subject, threshold=bound)


@rule(("most", "fewest"), Subject)
@rule(("highest", "lowest"), "count", Subject)
def most_of(match: Match, tag: str, *rest: Any) -> Iterator[Any]:
    subject = rest[-1]
    if subject.head == "noun" and not subject.rank and not subject.is_singular:
        yield Costly(replace(subject, rank=Rank("count", tag in ("most", "highest"))), -2)


@rule(Subject, ("most", "fewest"))
def the_most(match: Match, subject: Subject, tag: str) -> Iterator[Any]:
    if not subject.rank:
        yield Costly(replace(subject, rank=Rank("count", tag == "most")), 6)


@rule("among", Subject)
def among(match: Match, _among: str, subject: Subject) -> Iterator[Any]:
    is_weak = match.context.words[match.spans[0].start] in ("of", "sur", "dans")
    if is_plain(subject, "every") and subject.head in ("noun", "them"):
        part = Part(subject.list, base=subject.all_conditions, marks=frozenset([subject.head]))
        yield Costly(part, 9 if is_weak and not match.context.is_first(match.spans[0].start) else 0)


@rule("except", Subject)
def except_those(match: Match, _except: str, subject: Subject) -> Iterator[Any]:
    if is_plain(subject) and (where := tree.all_of(*subject.all_conditions)) and subject.head != "none":
        yield Costly(Cond(subject.list, tree.negation(where)), 1)


@rule("not", Subject)
def not_those(match: Match, _not: str, subject: Subject) -> Iterator[Any]:
    if subject.head == "them":
        yield from except_those(match, "", subject)


@rule(Subject, ("or", "and"), Subject)
def two_subjects(match: Match, first: Subject, joint: str, second: Subject) -> Iterator[Any]:
    if not (
        is_plain(second)
        and {first.head, second.head} <= {"noun", "record"}
        and is_plain(first, "count", "every")
    ):
        return
    wheres = [tree.all_of(*each.all_conditions) for each in (first, second)]
    if first.list is not second.list:
        if all(wheres):
            yield Costly(Several((first, second)), 4)
    elif all(wheres):
        yield Costly(replace(first, conditions=(tree.any_of(*wheres),), predicate=()), 5)  # type: ignore[arg-type]


@rule(Val, Noun)
def sheet_with_its_noun(match: Match, val: Val, noun: Noun) -> Iterator[Any]:
    """Strategic risks."""
    if val.column.key == SHEET and val.column.of is noun.list:
        yield Costly(Subject(noun.list, (tree.Among(SHEET, val.values),), is_singular=noun.is_singular), 5)


def is_plain(subject: Subject, *marks: str) -> bool:
    """It is a list and conditions, and nothing more."""
    shaping = (subject.mentions, subject.by, subject.each, subject.functions, subject.measures)
    return not (
        any(shaping) or subject.rank or subject.limit or subject.threshold or subject.marks - set(marks)
    )


def merged(subject: Subject, part: Part) -> Subject | None:
    rank = _joined_ranks(subject.rank, part.rank)
    is_twice = (subject.limit and part.limit) or (subject.base is not None and part.base is not None)
    if (
        is_twice
        or (subject.rank and part.rank and not rank)
        or len(subject.by + subject.each + part.by + part.each) > 3
    ):
        return None
    return _checked(
        replace(
            subject,
            conditions=subject.conditions + part.conditions,
            base=subject.base if part.base is None else part.base,
            mentions=tuple(dict.fromkeys(subject.mentions + part.mentions)),
            by=subject.by + part.by,
            each=subject.each + part.each,
            functions=subject.functions + part.functions,
            measures=subject.measures + part.measures,
            rank=rank,
            limit=subject.limit or part.limit,
            marks=subject.marks | part.marks,
        )
    )


def _joined_ranks(first: Rank | None, second: Rank | None) -> Rank | None:
    """ "Top 5 … with the earliest due date", "sorted … descending"."""
    if not (first and second):
        return first or second
    if first.by and second.by:
        return None
    vague, precise = sorted(
        (first, second), key=lambda rank: (rank.sort != "sorted", bool(rank.by), rank.sort != "size")
    )
    if vague.sort == "sorted":
        return replace(
            precise,
            by=precise.by or vague.by,
            descending=vague.descending if precise.descending is None else precise.descending,
        )
    return precise if vague == Rank("size", True) else None


def _checked(subject: Subject) -> Subject | None:
    return None if contradict(subject.list, subject.all_conditions) else subject

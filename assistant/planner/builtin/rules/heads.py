"""What a question is about: a list, several, some records, everything, or a list that goes unsaid."""

from dataclasses import replace
from string import digits

from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Cond,
    Noun,
    Nouns,
    Num,
    Part,
    Rec,
    Subject,
    Val,
)
from assistant.planner.builtin.merging import merged
from assistant.query import tree
from assistant.register.access import visible
from assistant.register.kinds import SHEET
from assistant.register.text import natural_key

_IMPLIED = 14


@rule(Noun)
def of_a_noun(match: Match, noun: Noun) -> Meanings:
    yield Subject(noun.list, is_singular=noun.is_singular)


@rule(Noun, Noun)
def noun_said_twice(match: Match, first: Noun, second: Noun) -> Meanings:
    """Jira issues; actions in the treatment plan."""
    longest_gap = 1 + (second.is_singular and match.gap_has("prepositions"))
    if first.list is second.list and len(match.gap()) <= longest_gap and not match.gap_has("relatives"):
        yield Noun(first.list, first.is_singular and second.is_singular)


@rule(Noun, "paperwork")
def noun_of_its_paperwork(match: Match, noun: Noun) -> Meanings:
    """Exception requests."""
    if noun.is_singular and not match.gap():
        yield Costly(Noun(noun.list, not match.typed(1).endswith("s")), 8)


@rule(Val, Noun)
def sheet_with_its_noun(match: Match, val: Val, noun: Noun) -> Meanings:
    """Strategic risks, where that is one sheet of the risks."""
    if val.column.key == SHEET and val.column.of is noun.list:
        yield Costly(Subject(noun.list, (tree.Among(SHEET, val.values),), is_singular=noun.is_singular), 5)


@rule((Noun, Nouns), ("and", "comma", "or"), Noun)
def several_nouns(match: Match, first: Noun | Nouns, last: Noun) -> Meanings:
    lists = (*first.lists, last.list) if isinstance(first, Nouns) else (first.list, last.list)
    if len(set(lists)) == len(lists):
        yield Nouns(lists)


@rule(Nouns)
def of_several_nouns(match: Match, nouns: Nouns) -> Meanings:
    yield from (Subject(list_, head="everything", beside=nouns.lists) for list_ in nouns.lists)


@rule(Subject, "comma", Nouns)
def everything_of_these(match: Match, subject: Subject, nouns: Nouns) -> Meanings:
    """What is due next month, risks and decisions?"""
    if subject.list in nouns.lists and subject.head in ("everything", "none") and not subject.beside:
        yield replace(subject, head="everything", beside=nouns.lists)


@rule("everything")
def of_everything(match: Match) -> Meanings:
    for list_ in match.context.filled:
        yield Subject(list_, head="everything")
        yield Part(list_, marks=frozenset(["everything"]))


@either_way(Noun, Rec)
def record_with_its_noun(match: Match, noun: Noun, rec: Rec) -> Meanings:
    is_close = len(match.gap()) <= 2 and not match.gap_has("copulas") and not match.gap_has("beneath")
    is_one = noun.is_singular or rec.is_exact or rec.list.name == "scopes"
    if noun.list is rec.list and is_close and is_one:
        yield from named_record(match, rec)


@rule("named", Rec)
def named_record(match: Match, rec: Rec) -> Meanings:
    yield Costly(replace(rec, is_vague=False), -3)


@rule("about", Rec)
def about_a_record(match: Match, rec: Rec) -> Meanings:
    """Was the regulator told about INC-7?"""
    if rec.is_exact and match.context.is_yes_or_no and not match.context.nouns:
        yield Costly(rec, 4)


@rule(Noun, ("named", "equals"), Num)
@rule(Noun, Num)
def record_by_number(match: Match, noun: Noun, _num: Num) -> Meanings:
    typed = match.typed(-1)
    is_a_label = noun.is_singular and not match.gap() and typed.isdigit()
    for reference in (typed, f"{noun.list.prefix}-{typed}") if is_a_label else ():
        if match.context.names.records(noun.list, reference).filter(reference=reference).exists():
            yield Costly(Rec(noun.list, (reference,)), 6)


@rule(Rec, ("or", "and", "comma", "versus"), Rec)
def several_records(match: Match, first: Rec, second: Rec) -> Meanings:
    if first.list is second.list and first != second and not (first.is_vague or second.is_vague):
        yield Rec(first.list, first.references + second.references, first.is_exact and second.is_exact)


@either_way(Rec, "both")
def both_records(match: Match, rec: Rec) -> Meanings:
    if len(rec.references) == 2 and rec.is_exact:
        yield rec


@rule(Rec, "to", Rec)
@rule("between", Rec, "to", Rec)
def run_of_records(match: Match, first: Rec, last: Rec) -> Meanings:
    """RISK-3 to RISK-8."""
    is_a_run = "between" in match.tags or "and" not in match.context.tags[match.spans[-2].start]
    ends = [each.references[0] for each in (first, last) if each.is_one and each.list is first.list]
    are_typed = all(each.lower() in match.context.text.lower() for each in ends)
    if not (is_a_run and ends[1:] and are_typed and len({each.rstrip(digits) for each in ends}) == 1):
        return
    alike = visible(match.context.person, first.list).filter(reference__startswith=ends[0].rstrip(digits))
    low, high = map(natural_key, ends)
    run = [each for each in alike.values_list("reference", flat=True) if low <= natural_key(each) <= high]
    if 1 < len(run) <= tree.MOST_VALUES:
        yield Costly(Rec(first.list, tuple(sorted(run, key=natural_key))), -4)


@rule(Rec)
def of_a_record(match: Match, rec: Rec) -> Meanings:
    if rec.is_exact or rec.is_one:
        subject = Subject(rec.list, (rec.condition,), head="record", is_singular=True)
        yield Costly(subject, 1 if rec.list.name == "scopes" else 3)


@rule("subscopes", Rec)
def scopes_under(match: Match, rec: Rec) -> Meanings:
    if rec.list.name == "scopes" and rec.is_one:
        yield Costly(Subject(rec.list, (tree.Among("parent", rec.references),)), -6)


@rule("except", Rec)
def all_but_a_record(match: Match, rec: Rec) -> Meanings:
    if not rec.is_vague:
        yield Cond(rec.list, tree.Not(rec.condition))


@rule(Part)
def implied(match: Match, part: Part) -> Meanings:
    """Only what begins a question implies its subject."""
    if match.opens_the_question:
        is_plural = match.context.words[match.end - 1].endswith("s")
        said = part.with_mentions_asked() if part.is_only("mentions") and is_plural else part
        yield Costly(merged(Subject(part.list, head="none"), said), _IMPLIED)


@rule(Cond)
def implied_by_a_condition(match: Match, cond: Cond) -> Meanings:
    if match.opens_the_question and is_introduced(match, cond):
        yield Costly(Subject(cond.list, predicate=(cond.condition,), head="none"), _IMPLIED)


def is_introduced(match: Match, cond: Cond) -> bool:
    """Without "with" or the like before it, a list's noun is a subject, and no condition on an unsaid one."""
    since = match.spans[-2].end if match.spans[1:] else 0
    openers = {"with", "not", "except", "neither"}
    if match.context.previous and isinstance(cond.condition, tree.About | tree.Words):
        openers.add("about")
    before = range(since, match.spans[-1].start + 1)
    return not cond.follows or any(match.context.tags[at] & openers for at in before)

"""Words that bear on a whole question, and columns that are named without being tested."""

from dataclasses import replace

from assistant.planner.builtin.grammar import Costly, Match, Meanings, rule
from assistant.planner.builtin.items import Col, Cond, Mention, Noun, Num, Part, Subject
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.merging import limit_of
from assistant.planner.builtin.tokens import keys_of
from assistant.query import tree
from assistant.register.column_types import NUMBER, PERSON
from assistant.register.text import name_key

_WEAK_MARKS = ("every", "only", "also", "instead")
_MARKS = (
    "count",
    "how_much",
    "distinct",
    "share",
    "grouped",
    "when",
    "previous",
    "compare",
    "yearly",
    "monthly",
    *_WEAK_MARKS,
)


def marked(match: Match, mark: str, cost: int) -> Meanings:
    return (Costly(Part(list_, marks=frozenset([mark])), cost) for list_ in match.context.lists)


@rule(_MARKS)
def mark(match: Match) -> Meanings:
    context = match.context
    is_a_noun = any(
        context.has_at("prepositions", at) or "which" in context.tags[at]
        for at in (match.start - 1, match.end)
    )
    is_of_a_noun = context.has_at("of", match.end) and any(
        n.start == match.end + 1 for n in context.plain_nouns
    )
    if match.tag == "how_much" and is_of_a_noun and context.language == "fr":  # "Combien d'incidents" counts.
        return
    if "same" in context.tags[match.end - 1] and not context.previous and not match.opens_the_question:
        return  # "With the same owner as…" sets nothing in another's place.
    is_of_two = match.typed(0).lower() == "ratio" and "to" in context.words  # Neither is the whole.
    if match.tag == "share" and (is_of_two or _is_a_unit(match) or _ends_a_heading(match)):
        return
    is_a_noun |= match.end == len(context.words) or match.start == 0
    is_a_noun |= bool(context.tags[match.end] & {"by", "each"}) and match.typed(0).lower() == "rate"
    if match.tag != "share" or is_a_noun or not match.begins_with("also_verbs"):
        is_a_test = match.tag == "every" and _quantifies(match)
        yield from marked(match, match.tag, (3 if match.tag in _WEAK_MARKS else 1) + 24 * is_a_test)


def _quantifies(match: Match) -> bool:
    """In "which blocks have completed every action", the word is a test, and cannot be idle."""
    context, before = match.context, range(match.start)
    is_asked_of = any("which" in context.tags[at] or "them" in context.tags[at] for at in before)
    has_a_verb = context.has("copulas", context.words[match.start - 2 : match.start])
    has_a_head = any(place in before for place in context.places.values()) or any(
        noun.stop <= match.start for noun in context.nouns
    )
    is_a_test = is_asked_of and has_a_head and has_a_verb and not context.is_yes_or_no
    return is_a_test and not context.has_at("prepositions", match.start - 1)


def _ends_a_heading(match: Match) -> bool:
    """The "pass rate" is the column `Pass %`."""
    before = match.context.tokens[match.start - 1].key if match.start else ""
    return any(keys_of(column.heading)[-2:] == (before, "%") for column in match.context.columns)


def _is_a_unit(match: Match) -> bool:
    """Indicators in % that miss their target. At a question's end, "in %" asks for a share."""
    context = match.context
    said = context.words[match.start - 1 : match.start + 1]
    follows_a_noun = any(0 <= match.start - noun.stop <= 2 for noun in context.plain_nouns)
    is_inside = match.end < len(context.words) and not context.has_at("of", match.end)
    return follows_a_noun and is_inside and not {"in", "en"}.isdisjoint(said)


@rule(("more", "less"))
def more_of_which(match: Match) -> Meanings:
    """Who has more risks, Hélène or Daniel?"""
    if match.context.has_operator("or"):
        yield from marked(match, "compare", 6)


@rule(("each", "by"), Noun)
def apiece(match: Match, noun: Noun) -> Meanings:
    """The average loss per incident."""
    if noun.is_singular and not match.begins_with("weak_by") and match.context.has_operator("average"):
        yield Costly(Part(noun.list, marks=frozenset(["noun"])), 6)


@rule("each", Subject)
def apiece_of_some(match: Match, subject: Subject) -> Meanings:
    """The average spend per critical supplier."""
    is_one = subject.head == "noun" and subject.is_singular and subject.is_plain() and subject.where
    if is_one and match.context.has_operator("average"):
        yield Costly(Part(subject.list, subject.all_conditions, marks=frozenset(["noun"])), 6)


@rule("compliance")
def compliance(match: Match) -> Meanings:
    requirements = match.context.catalog["requirements"]
    if requirements in match.context.lists:
        yield Costly(Part(requirements, marks=frozenset(["compliance"])), 4)


@rule(Col)
def mention(match: Match, col: Col) -> Meanings:
    if match.context.tags[match.start - 1] & {"above", "below"} and col.column.type is NUMBER:
        return  # "Under target" compares.
    said = Mention(col.column, bool(col.asks), col.asks, col.is_a_noun)
    is_a_verb = match.typed(0).lower().endswith(PARTICIPLES) and match.start > 0
    names_an_agent = name_key(col.column.heading).endswith((" by", " par"))
    names_an_agent |= col.column.type is PERSON and match.context.has_at("agents", match.end)
    if not (is_a_verb and names_an_agent) or match.context.has_operator("who"):
        yield Costly(Part(col.list, mentions=(said,)), 3 if col.asks else 6)


@rule(("which", "their", "how_much", "when", "where", "distinct"), Col)
def asked_for(match: Match, col: Col) -> Meanings:
    before = match.context.tags[match.start - 1] | match.context.tags[match.spans[1].start - 1]
    if before & {"above", "below"} and col.column.type is NUMBER:
        return  # "Under their target" compares.
    if match.typed(-1).lower().endswith("ed") and match.context.begins_a_noun(match.end):
        return  # which approved suppliers
    is_about_its_contents = match.tag == "which" and match.gap()[-1:] == ["in"]  # What's in scope?
    if match.tag != "where" or col.column.type.has_values:
        asked = Mention(col.column, True, match.tag, col.is_a_noun)
        yield Costly(Part(col.list, mentions=(asked,)), 3 + 8 * is_about_its_contents)


@rule(Part, ("and", "comma"), Part)
def several_mentions(match: Match, first: Part, second: Part) -> Meanings:
    if first.list is second.list and len(second.mentions) == 1 and first.mentions:
        last = second.with_mentions_asked() if first.mentions[0].is_asked else second
        if first.is_only("mentions") and second.is_only("mentions"):
            yield Part(first.list, mentions=first.mentions + last.mentions)


@rule("among", "them", Cond)
def among_those(match: Match, cond: Cond) -> Meanings:
    """The worst risk among those with no plan."""
    if not match.context.previous and not match.begins_with("of"):
        yield Part(cond.list, base=(cond.condition,))


@rule("every", Cond)
def every_such(match: Match, cond: Cond) -> Meanings:
    """Did we file a report for every incursion?"""
    context = match.context
    is_a_noun = isinstance(cond.condition, tree.Among) and match.end == len(context.words) and not match.gap()
    if context.is_yes_or_no and is_a_noun and context.has_at("prepositions", match.start - 1):
        yield Costly(Part(cond.list, base=(cond.condition,), marks=frozenset(["every"])), -2)


@rule("among", Subject)
def among(match: Match, subject: Subject) -> Meanings:
    if subject.is_plain("every") and subject.head in ("noun", "them"):
        is_weak = match.begins_with("prepositions") and not match.opens_the_question
        part = Part(subject.list, base=subject.all_conditions, marks=frozenset([subject.head]))
        yield Costly(part, 9 * is_weak)


# After an answer


@rule("their", Part)
def their_figure(match: Match, part: Part) -> Meanings:
    if part.list is match.context.previous_list and part.is_only("measures"):
        yield replace(part, marks=frozenset(["them"]))


@rule("and")
def opening_and(match: Match) -> Meanings:
    if match.context.previous and match.opens_the_question and "also" not in match.context.tags[match.start]:
        yield from marked(match, "and", 0)


@rule("whatever", Col)
@rule("whatever", "their", Col)
@rule("whatever", Col, "filter")
@rule("whatever", "filter", Col)
def whatever_its_value(match: Match, col: Col) -> Meanings:
    if col.asks or col.is_a_noun or col.column.is_flag:
        return
    if match.context.previous:
        yield Costly(Part(col.list, dropped=(col.column,)), 0 if "filter" in match.tags else 4)
    elif not match.context.tags[match.start] & {"not", "except", "every"} and not match.begins_with(
        "yes_or_no"
    ):
        yield Costly(Part(col.list), 14)


@rule(Cond, "or_not")
def either_way_round(match: Match, cond: Cond) -> Meanings:
    """Overdue or not. After "is", it only asks which."""
    previous = match.context.previous
    if match.context.is_yes_or_no:
        yield cond
    elif previous and cond.condition in tree.conjuncts(previous.where):
        yield cond.column and Part(cond.list, dropped=(cond.column,))
    else:
        yield Part(cond.list)


@rule("whether_or_not", Cond)
def whether_or_not(match: Match, cond: Cond) -> Meanings:
    yield Costly(Part(cond.list), -8)


@rule(("anyone", "everywhere"))
def whoever_or_wherever(match: Match) -> Meanings:
    list_ = match.context.previous_list
    if list_ and (column := list_.role("owner") if match.tag == "anyone" else list_.columns["scope"]):
        yield Part(list_, dropped=(column,))


@rule("everywhere")
def everywhere(match: Match) -> Meanings:
    if not match.context.previous:
        yield from (Part(list_) for list_ in match.context.lists)


@rule(Num)
def another_limit(match: Match, num: Num) -> Meanings:
    """After a ranking: "make that six"."""
    previous = match.context.previous
    if previous and previous.limit and limit_of(num):
        yield Costly(Part(match.context.catalog[previous.list], limit=limit_of(num)), 8)

"""How a subject takes in the conditions and parts on either side of it, and other subjects."""

from dataclasses import replace

from assistant.planner.builtin.building import narrowed_to
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import (
    Bound,
    Cond,
    Part,
    Several,
    Subject,
)
from assistant.planner.builtin.merging import checked, contradict, either, merged
from assistant.planner.builtin.rules.heads import is_introduced
from assistant.planner.builtin.rules.numbers import FIRST_YEAR
from assistant.query import tree


@rule(Cond, Subject)
def condition_before(match: Match, cond: Cond, subject: Subject) -> Meanings:
    if cond.list is not subject.list or subject.head == "none" or cond.follows:
        return
    # "What is pending from the review" and "what is due, risks too?" have another subject.
    is_a_source = subject.is_singular and match.gap_has("sources")
    opens_a_clause = "," in match.gap() and "which" in match.context.tags[0]
    if not is_a_source and not opens_a_clause:
        # In "risques ouverts ayant un plan", it goes with the noun before.
        is_taken = match.gap() and any(noun.stop == match.start for noun in match.context.plain_nouns)
        # In "how many of those have a supplier", they are the subject.
        is_related = match.gap_has("copulas") or any(map(match.context.lexicon.relates, match.gap()))
        is_the_subject = isinstance(cond.condition, tree.Linked) and is_related
        if "every" in subject.marks and match.context.is_yes_or_no and not subject.predicate:
            changed = replace(subject, predicate=(cond.condition,))  # Was a report filed for every fire?
        else:
            changed = replace(subject, conditions=(cond.condition, *subject.conditions))
        yield Costly(checked(changed), 6 * bool(is_taken or is_the_subject))


@rule(Subject, Cond)
@rule(Subject, "and", Cond)
def condition_after(match: Match, subject: Subject, cond: Cond) -> Meanings:
    is_joined = bool(match.tags)
    if cond.list is not subject.list or (is_joined and not subject.predicate):
        return
    if cond.condition in subject.all_conditions:  # Those words meant something else the second time.
        return
    context, gap = match.context, match.gap(-1)
    relates = any(map(context.lexicon.relates, gap))
    is_unsaid = subject.head == "none" and not subject.mentions
    if (is_unsaid or is_joined) and not relates and not is_introduced(match, cond):
        return
    is_bare_link = isinstance(cond.condition, tree.Linked) and cond.condition == tree.Linked(
        cond.condition.link
    )
    if is_bare_link and gap and context.has("agents", gap[-1:]):  # "By asset" groups.
        return
    is_a_compound = context.language == "en" and not gap and context.begins_a_noun(match.spans[-1].start)
    if cond.follows and is_a_compound and not is_joined:  # "supplier risks" are risks
        return
    has_verb = relates or match.gap_has("copulas", -1) or match.begins_with("copulas", -1)
    if is_joined or (subject.has_verb and not has_verb):
        changed = replace(subject, predicate=(*subject.predicate, cond.condition))
    else:
        earlier = subject.conditions + subject.predicate
        changed = replace(subject, conditions=earlier, predicate=(cond.condition,), has_verb=has_verb)
    disagrees = subject.is_singular and subject.head == "noun" and match.gap_has("plural_verbs", -1)
    cost = _cost_of_distance(match, subject) + 5 * (subject.base == ()) + 8 * disagrees
    yield Costly(checked(changed), cost)


def _cost_of_distance(match: Match, subject: Subject) -> int:
    """A condition goes with the nearest noun, unless it is the question's own verb."""
    nodes = (node for each in subject.predicate for node in tree.walk(each))
    if not any(isinstance(node, tree.Linked) or getattr(node, "over", None) for node in nodes):
        return 0
    is_bare = isinstance(last := subject.predicate[-1], tree.Linked) and not last.where
    if is_bare and match.context.has("possessives", match.context.words[match.start : match.spans[0].end]):
        return 10  # In "risks whose plan is closed", it is the plan's.
    if match.gap_has("copulas", -1) and not match.gap_has("relatives", -1) and not subject.has_verb:
        return -3
    return 10 if len(match.gap(-1)) == 1 and match.gap_has("of", -1) else 3


@rule(Part, Subject)
def part_before(match: Match, part: Part, subject: Subject) -> Meanings:
    if part.list is subject.list and subject.head != "none":
        is_asked = part.mentions and match.gap_has("prepositions")  # the owner of…
        yield merged(subject, part.with_mentions_asked() if is_asked else part)


@rule(Subject, Part)
@rule(Subject, "and", Part)
def part_after(match: Match, subject: Subject, part: Part) -> Meanings:
    context = match.context
    is_a_quantifier = "every" in part.marks and subject.head == "noun" and context.language == "en"
    is_of_what_they_have = "only" in part.marks and any(
        "with" in context.tags[match.spans[-1].start - back] for back in (1, 2)
    )
    if match.tags and "count" in subject.marks & part.marks and not subject.rank:
        return  # "…and how many are open?" is another count.
    if part.list is subject.list and (context.is_yes_or_no or not is_a_quantifier):
        yield Costly(merged(subject, part), 10 * is_of_what_they_have)


@rule("and", Subject)
def following_on(match: Match, subject: Subject) -> Meanings:
    if match.opens_the_question and subject.head != "none" and "also" not in match.context.tags[match.start]:
        yield replace(subject, marks=subject.marks | {"instead"})


@rule(Bound, Subject)
def more_than_so_many(match: Match, bound: Bound, subject: Subject) -> Meanings:
    is_a_year = len(match.spans[0].places) == 1 and bound.last.value >= FIRST_YEAR  # "2027 reviews"
    is_beside = not match.gap() or match.context.has("of_any", match.gap()[:1])
    is_of_a_figure = subject.measures or subject.functions  # over 35 days on average to close a case
    if (
        subject.head == "noun"
        and is_beside
        and not is_of_a_figure
        and not (subject.threshold or bound.has_a_unit or is_a_year)
    ):
        yield replace(subject, threshold=bound)


@rule(("more", "less"), Subject, "than", Cond)
def more_than_another(match: Match, subject: Subject, cond: Cond) -> Meanings:
    if cond.list is subject.list and subject.head == "noun" and subject.is_plain() and cond.column:
        yield replace(subject, rival=(">" if match.tag == "more" else "<", cond))


@rule(Subject, Subject)
def is_it_one_of(match: Match, record: Subject, sort: Subject) -> Meanings:
    """Is Bookamed a critical supplier?"""
    is_asked = match.context.is_yes_or_no and record.head == "record" and not record.predicate
    if is_asked and record.list is sort.list and sort.head == "noun" and sort.is_plain() and sort.where:
        yield replace(record, predicate=sort.all_conditions, has_verb=True)


@rule(("except", "not"), Subject)
def except_those(match: Match, subject: Subject) -> Meanings:
    is_said = subject.head == "them" or (match.tag == "except" and subject.head != "none")
    if is_said and subject.is_plain() and subject.where:
        yield Costly(Cond(subject.list, tree.negation(subject.where)), 1)


@rule(Subject, ("or", "and"), Subject)
def two_subjects(match: Match, first: Subject, second: Subject) -> Meanings:
    are_said = {first.head, second.head} <= {"noun", "record"}
    if not (are_said and second.is_plain("every") and first.is_plain("count", "every")):
        return
    is_had = second.head == "noun" and match.gap_has("indefinite", -1)  # …and still have an open action
    if first.where and second.where and first.list is second.list:
        yield Costly(replace(first, conditions=(either(first.where, second.where),), predicate=()), 5)
    elif first.where and second.where and not (is_had or match.begins_with("contrasts", 1)):
        yield Costly(Several((_for_the_same_person(first, second), second)), 4)


@rule(Subject, ("and", "or"), "them", Cond)
def and_those(match: Match, first: Subject, cond: Cond) -> Meanings:
    """Unapproved systems, and those of the Safety department."""
    is_a_pronoun = match.typed(2).lower() in ("those", "ceux", "celles") and not match.begins_with(
        "contrasts", 1
    )
    if is_a_pronoun and first.list is cond.list and first.is_plain("count", "every") and first.where:
        yield replace(first, conditions=(either(first.where, cond.condition),), predicate=())


@rule(Subject, ("which", "count"), Cond)
@rule(Subject, "them", Cond)
def which_of_the_first(match: Match, top: Subject, cond: Cond) -> Meanings:
    """Of the five largest risks, which are open? The five are chosen first."""
    is_said_first = "among" in match.context.tags[0] and "," in match.gap()
    if not (top.list is cond.list and top.rank and top.limit and is_said_first):
        return
    if (first := narrowed_to(match.context, top)) and first.where:
        marks = frozenset({match.tag} & {"count"})
        yield Costly(Subject(top.list, (first.where,), (cond.condition,), marks=marks), -16)


def _for_the_same_person(first: Subject, second: Subject) -> Subject:
    """Open risks and late actions for Ann."""
    owner, their_owner = first.list.role("owner"), second.list.role("owner")
    match second.predicate[-1:]:
        case (tree.Among(key, names),) if owner and their_owner and key == their_owner.key:
            if not any(getattr(each, "column", None) == owner.key for each in first.all_conditions):
                return replace(first, conditions=(*first.conditions, tree.Among(owner.key, names)))
    return first


@rule(Subject, "and", Subject)
def counted_apart(match: Match, first: Subject, second: Subject) -> Meanings:
    """How many internal issues, and how many external?"""
    are_counts = all(each.marks == {"count"} and each.is_plain("count") for each in (first, second))
    match first.where, second.where:
        case tree.Among(key, some), tree.Among(other_key, others) if are_counts and first.list is second.list:
            if key == other_key and some != others:
                both = (tree.Among(key, some + others),)
                yield replace(first, conditions=both, predicate=(), marks=first.marks | {"compare"})


@rule(Subject, "and", "count", Cond)
@rule(Subject, "and", "count", "them", Cond)
def counted_again(match: Match, first: Subject, cond: Cond) -> Meanings:
    """How many plans has Ann, and how many of those are open?"""
    if cond.list is first.list and first.marks == {"count"} and first.is_plain("count"):
        rivals = [each for each in first.all_conditions if contradict(first.list, (each, cond.condition))]
        kept = tuple(each for each in first.all_conditions if each not in rivals)
        yield Several((first, replace(first, conditions=kept, predicate=(cond.condition,))))


@either_way(Several, "every")
def all_of_several(match: Match, several: Several) -> Meanings:
    yield several

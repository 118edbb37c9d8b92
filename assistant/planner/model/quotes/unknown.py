"""What the model made of a word that askgrc does not know cannot be checked, so the asker is told."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.model.quotes.claims import Claim, Quoting, Search
from assistant.planner.model.quotes.wording import Places, places_of, runs
from assistant.query import tree

_OPEN_A_CONDITION = {"that", "which", "who", "whose", "with", "qui", "dont", "avec"}


def account_for(plan: Quoting) -> list[str]:
    """The notices. Raises NotUnderstood if the plan ignores a word that may narrow the question."""
    unknown = plan.unexplained
    readings = list(_readings(plan, unknown))
    read = frozenset(at for places, _meant in readings for at in places)
    sought = frozenset(
        at for claim in plan.conditions if isinstance(claim.node, Search) for at in claim.words
    )
    left = unknown - read - sought
    ignored = [at for run in runs(left) if not _may_be_small_talk(plan, run) for at in run]
    if ignored:
        raise refusals.unknown_words(plan.wording.typed(ignored))

    notices = [
        _("I read “{typed}” as “{meant}”.").format(typed=" … ".join(plan.wording.typed(places)), meant=meant)
        for places, meant in readings
    ]
    if plan.small_talk - plan.wording.glue - plan.explained:
        words = [text.strip(",;: ") for text in plan.wording.typed(plan.small_talk)]
        notices.append(_("I took {words} to add no condition.").format(words=refusals.quoted(words)))
    return notices


def _readings(plan: Quoting, unknown: Places) -> Iterator[tuple[Places, str]]:
    parts = [claim for claim in plan.claims if not isinstance(claim.node, tree.Query)]
    for claim in parts:
        is_as_typed = isinstance(claim.node, tree.Words) and plan.wording.find(claim.node.text)
        if claim.quoted & unknown and not (is_as_typed or isinstance(claim.node, tree.About)):
            yield claim.quoted & unknown, plan.described(_with_its_negation(claim))
    unknown = unknown.difference(*(claim.quoted for claim in parts))
    for query in plan.of_type(tree.Query):
        if query.quoted & unknown and (meant := _left_to_name(plan, query)):
            yield query.quoted & unknown, meant


def _with_its_negation(claim: Claim[tree.Node]) -> Claim[tree.Node]:
    return claim.parent if claim.parent and isinstance(claim.parent.node, tree.Not) else claim


def _left_to_name(plan: Quoting, query: Claim[tree.Query]) -> str:
    """What a query's own quote can stand for. Once its list is named, "cyber risks" are not all the risks."""
    is_named = any(noun.meaning.list is query.of and noun.is_plain for noun in plan.nouns)
    if not is_named:
        return query.of.plural
    qualifies_the_noun = any(_qualifies_a_noun(plan, run) for run in runs(query.quoted & plan.unknown))
    return "" if qualifies_the_noun else ", ".join(query.of.columns[key].label for key in query.node.show)


def _may_be_small_talk(plan: Quoting, run: range) -> bool:
    wording = plan.wording
    inner = (at for at in run if at not in plan.remarks and not wording.is_break(at))
    has_a_proper_name = any(wording.context.tokens[at].text[0].isupper() for at in inner)
    return set(run) <= plan.small_talk and not has_a_proper_name and not _qualifies_a_noun(plan, run)


def _qualifies_a_noun(plan: Quoting, run: range) -> bool:
    """As in "cyber risks", "risques cyber", "risks that fester" and "risks of labtessa"."""
    wording = plan.wording
    nouns = [noun for noun in plan.nouns if not noun.places <= plan.remarks]
    if any(noun.start == run.stop for noun in nouns) and not wording.is_break(run.stop):
        return True
    for noun in (each for each in nouns if each.end <= run.start):
        between = range(noun.end, run.start)
        is_in_its_clause = not any(map(wording.is_break, range(noun.end, run.start + 1)))
        if is_in_its_clause and set(between) <= wording.glue:
            is_an_adjective = not between and wording.context.language == "fr"
            opens_a_condition = bool(between) and wording.words[noun.end] in _OPEN_A_CONDITION
            if is_an_adjective or opens_a_condition or run.start in places_of(wording.names):
                return True
    return False

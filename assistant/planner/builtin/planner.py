"""Question to plan, with no model. A clear reading is answered, and a doubtful one is offered."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin import mood
from assistant.planner.builtin.choosing import Candidate, candidates, label_of
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.glosses import Glosses, glosses_of
from assistant.planner.builtin.items import Col, Noun
from assistant.planner.builtin.lexicon import detect_language
from assistant.planner.builtin.reading import Parse, Reading
from assistant.planner.builtin.searching import is_a_poor_search, searches
from assistant.planner.builtin.tokens import split
from assistant.planner.plan import Option, Plan, Question, Step, TwoReadings, Unsure, nearest_records
from assistant.query import tree
from assistant.query.errors import NoHistory, NotUnderstood
from assistant.query.names import Names
from assistant.query.run import QUERY
from assistant.query.selection import Selection
from assistant.query.serial import from_json
from assistant.register import catalog, words
from assistant.register.column_types import NUMBER
from assistant.register.models import Person
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.compliance import compliance_rate

MOST_WORDS = 60
_TOO_FEW_TO_TELL_THE_LANGUAGE = 6
_MOST_OPTIONS = 4


class BuiltInPlanner:
    def __init__(self, person: Person, question: Question, can_embed: bool = False):
        self.person, self.question, self.can_embed = person, question, can_embed
        self.language = detect_language(question.text, default=words.active_language())
        self.is_too_long = len(split(question.text)) > MOST_WORDS
        self.names = Names(person)
        self.sure_queries: tuple[tree.Query, ...] = ()
        """Those of the plan, once there is one, unless it is only a search for the question's words."""
        self.sure_plan: Plan | None = None
        self._read_as_typed: Candidate | None = None

    @property
    def is_certain(self) -> bool:
        """No word had to be bent, mended or left aside for the sure plan, so it needs no second opinion."""
        return self._read_as_typed is not None and self._read_as_typed.is_plain

    @cached_property
    def previous(self) -> tree.Query | None:
        steps = self.question.previous
        with suppress(NotUnderstood):
            return from_json(steps[0].arguments) if len(steps) == 1 and steps[0].tool == QUERY else None
        return None

    @cached_property
    def parse(self) -> Parse:
        return self._parse(self.language)

    def _parse(self, language: str, glosses: Glosses | None = None) -> Parse:
        context = Context(self.names, self.question, language, self.previous, self.can_embed)
        return Parse(context, glosses.meant if glosses else {})

    @cached_property
    def _glosses(self) -> Glosses:
        return glosses_of(self.parse.spans)

    def plan(self) -> Plan:
        """Raises NotUnderstood unless every word that carries meaning is accounted for."""
        if self.is_too_long:
            message = _("That is too long for me. Ask one thing, in {count} words at most.")
            raise NotUnderstood(message.format(count=MOST_WORDS))
        if mood.is_an_order(self.parse.spans):
            raise refusals.read_only()
        for parse, widely in self._attempts():
            if readings := parse.readings(widely):
                return self._choose(parse, readings, widely)
        search, refusal = searches(self.parse.spans), self._refusal()
        if search.queries and search.is_clear:
            return self._searching(self.parse, search.queries)
        options = self._guesses()
        options += [nearest_records(list(map(_step, search.queries)))] if search.queries else []
        raise Unsure(refusal.message, options, refusal.words) if options else refusal

    def _guesses(self) -> list[Option]:
        """What the question would mean, were its unknown words the headings that they resemble."""
        if self._glosses.are_translations or not self._glosses.meant:  # Translations were already tried.
            return []
        readings = self._parse(self.language, self._glosses).readings(widely=False)
        with suppress(NotUnderstood):
            return _options(candidates(self.names, readings)) if readings else []
        return []

    def _attempts(self) -> Iterator[tuple[Parse, bool]]:
        yield self.parse, False
        has_foreign_words = any(map(str.isalpha, "".join(self.parse.unknown_words)))
        if len(self.parse.context.tokens) <= _TOO_FEW_TO_TELL_THE_LANGUAGE and has_foreign_words:
            yield self._parse(next(each for each in words.LANGUAGES if each != self.language)), False
        if self._glosses.are_translations:
            yield self._parse(self.language, self._glosses), False
        yield self.parse, True

    def _choose(self, parse: Parse, readings: list[Reading], widely: bool) -> Plan:
        try:
            found = candidates(self.names, readings)
        except NoHistory:  # "Un risque sur le taux de change"
            if plan := self._clear_search(parse):
                return plan
            raise
        is_unsure = widely and (bool(found[1:]) or found[0].is_far_fetched)
        prefers_a_search = is_unsure or is_a_poor_search(parse.spans, found[0].reading)
        if prefers_a_search and (plan := self._clear_search(parse)):
            return plan
        if found[1:]:
            raise TwoReadings(_("That can be read in more than one way. Which do you mean?"), _options(found))
        is_doubtful = found[0].is_far_fetched or (widely and _lacks_only_words(parse, found[0]))
        if is_doubtful and found[0].selections:
            raise Unsure(_("I am not sure that I understood. Do you mean this?"), _options(found))
        reading = found[0].reading
        self.sure_queries, self.sure_plan = reading.queries, self._plan(parse, reading, found[0].selections)
        self._read_as_typed = None if widely or reading.asides or parse.spans.slips else found[0]
        return self.sure_plan

    def _clear_search(self, parse: Parse) -> Plan | None:
        search = searches(parse.spans)
        return self._searching(parse, search.queries) if search.queries and search.is_clear else None

    def _searching(self, parse: Parse, queries: tuple[tree.Query, ...]) -> Plan:
        return Plan([_step(query) for query in queries], self._of_search(parse, queries))

    def _of_search(self, parse: Parse, queries: tuple[tree.Query, ...]) -> list[str]:
        has_words = any(isinstance(node, tree.Words) for query in queries for node in tree.walk(query))
        if has_words and not parse.context.wants_the_very_words and not self.can_embed:
            return [_("Search by meaning is not available, so I looked for these very words.")]
        return []

    def _plan(self, parse: Parse, reading: Reading, selections: list[Selection]) -> Plan:
        notices = [
            _("I read “{typed}” as “{meant}”.").format(typed=t, meant=m) for t, m in parse.spans.slips.items()
        ]
        notices += [_("I left “{text}” aside.").format(text=text) for text in reading.asides]
        notices += [_("This follows on from your last question.")] if reading.follows_on else []
        notices += self._of_search(parse, reading.queries)
        plan = Plan([_step(query) for query in reading.queries], notices)
        if len(selections) == 1:
            self._offer_the_other_rank(plan, parse, selections[0])
        return plan

    def _offer_the_other_rank(self, plan: Plan, parse: Parse, selection: Selection) -> None:
        """Where two columns could give "top" its meaning, the answer says which did."""
        query, list_ = selection.asked, selection.list
        rank = list_.role("rank")
        if not (rank and rank.type is NUMBER and query.order and query.order.by == tree.Field(rank.key)):
            return
        if any(span.value == Col(rank) and not span.value.is_loose for span in parse.spans.names):
            return
        last = rank.label.lower().split()[-1]
        for other in list_.columns_of(NUMBER):
            is_a_score = {last, "score"} & set(other.heading.lower().split()) and other is not list_.role(
                "target"
            )
            if other is not rank and is_a_score:
                changed = replace(query, order=replace(query.order, by=tree.Field(other.key)), measures=())
                label = _("By {column}").format(column=other.label)
                plan.options.append(Option(label=label, steps=[Step.of(changed)]))
        if plan.options:
            plan.notices.append(_("I ranked them by “{column}”.").format(column=rank.label))

    def _refusal(self) -> NotUnderstood:
        parse = self.parse
        if unknown := parse.unknown_words:
            return refusals.unknown_words(unknown)
        if any(isinstance(span.value, Noun) for span in parse.spans.names):
            return NotUnderstood(
                _("I know those words, but cannot turn them into one search of the register.")
            )
        return NotUnderstood(
            _("I could not tell which records you mean. Name a kind, such as risks or suppliers.")
        )


def _lacks_only_words(parse: Parse, candidate: Candidate) -> bool:
    """Records may be on a topic without having its words, so that "none" would be unfounded."""
    nodes = (node for query in candidate.reading.queries for node in tree.walk(query))
    is_by_words = any(isinstance(node, tree.Words) for node in nodes)
    return is_by_words and not parse.context.wants_the_very_words and not candidate.has_records


def _is_the_rate(query: tree.Query) -> bool:
    return query.list == "requirements" and query.measures == (
        compliance_rate(catalog.current()["requirements"]),
    )


def _step(query: tree.Query) -> Step:
    """One framework's rate has a tool of its own, whose card and bar say more than the figure."""
    match query.where:
        case tree.Among("framework", (name,)) if _is_the_rate(query) and not query.by:
            return Step(tool=COMPLIANCE_SUMMARY, arguments={"reference": [name]})
    return Step.of(query)


def _options(found: list[Candidate]) -> list[Option]:
    return [
        Option(label=label_of(each.selections), steps=list(map(_step, each.reading.queries)))
        for each in found[:_MOST_OPTIONS]
        if each.selections
    ]

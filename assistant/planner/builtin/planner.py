"""Question to plan, with no model: find the phrases, bind them to columns, account for every word."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin import follow_ups
from assistant.planner.builtin.asides import asides
from assistant.planner.builtin.binding import bind
from assistant.planner.builtin.directory import directory_of
from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.phrases import Lattice
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence
from assistant.planner.builtin.steps import steps_of
from assistant.planner.builtin.subjects import subjects
from assistant.planner.builtin.tokens import split
from assistant.planner.builtin.topic_plans import finds_its_words, topic_plans
from assistant.planner.builtin.vocabulary import detect_language
from assistant.planner.plan import Plan, Question
from assistant.query.errors import Ambiguous, NotUnderstood
from assistant.register import words
from assistant.register.models import Person
from assistant.tools.catalog import Tool
from assistant.tools.names import ambiguous

MOST_WORDS = 60
_SUBJECTS_TRIED = 5


class Reading:
    """One question, as the built-in planner reads it for one asker."""

    def __init__(self, person: Person, question: Question, tools: Mapping[str, Tool]):
        self.person, self.question, self.tools = person, question, tools
        self.language = detect_language(question.text, default=words.active_language())
        self.is_too_long = len(split(question.text)) > MOST_WORDS
        text = "" if self.is_too_long else question.text
        self.lattice = Lattice(text, self.language, directory_of(person), question.record)
        self.cuts = self.lattice.whole_cuts

    def plan(self) -> Plan:
        """Raises NotUnderstood unless every word that carries meaning is accounted for."""
        if self.is_too_long:
            message = _("That is too long for me. Ask one thing, in {count} words at most.")
            raise NotUnderstood(message.format(count=MOST_WORDS))
        if is_an_order(self.cuts[0]):
            raise refusals.read_only()
        for way in self._ways(self.cuts[0]):
            if plan := next(way(), None):
                return plan
        raise self._refusal()

    def _refusal(self) -> NotUnderstood:
        if self.unexplained:
            return refusals.unknown_words(self.unexplained)
        if any(phrase.meaning.kinds for phrase in self.cuts[0]):
            message = _("I know those words, but cannot turn them into one search of the register.")
        else:
            message = _("I could not tell which records you mean. Name a kind, such as risks or suppliers.")
        return NotUnderstood(message)

    @cached_property
    def closest(self) -> Sentence | None:
        """The binding that leaves the fewest words over."""
        bound = (sentence for rivals in self._bindings() for sentence in rivals)
        return min(bound, key=lambda sentence: sum(len(p.tokens) for p in sentence.leftover), default=None)

    @cached_property
    def unexplained(self) -> list[str]:
        phrases = self.closest.leftover if self.closest else [p for p in self.cuts[0] if p.is_unknown]
        phrases = phrases or [phrase for phrase in self.cuts[0] if phrase.has(Role.FOREIGN)]
        return list(dict.fromkeys(self.lattice.runs(phrases)))

    def _ways(self, phrases: list[Phrase]) -> list[Callable[[], Iterator[Plan]]]:
        if follow_ups.needs_the_last_answer(phrases):
            return [self._following_on]
        if phrases and follow_ups.points_back(phrases):
            return [self._following_on, self._whole, self._on_a_topic]
        return [self._whole, self._following_on, self._on_a_topic, self._without_asides]

    def _bindings(self) -> Iterator[list[Sentence]]:
        for phrases in self.cuts:
            for rivals in islice(filter(None, subjects(phrases, self.language)), _SUBJECTS_TRIED):
                yield [sentence for subject in rivals if (sentence := bind(phrases, self.language, subject))]

    def _whole(self) -> Iterator[Plan]:
        if any(phrase.has(Role.FOREIGN) for phrase in self.cuts[0]):
            return
        for rivals in self._bindings():
            whole = (s for s in rivals if not s.leftover and finds_its_words(self.person, s.subject))
            plans = {sentence: steps for sentence in whole if (steps := steps_of(sentence))}
            if len(plans) > 1:
                raise _which_kind(list(plans))
            yield from (Plan(steps, self._slips()) for steps in plans.values())

    def _following_on(self) -> Iterator[Plan]:
        previous = self.question.previous
        if not (previous and (tool := self.tools.get(previous[-1].tool))):
            return
        for phrases in self.cuts:
            for steps in follow_ups.follow_ups(phrases, self.language, previous, tool):
                yield Plan(steps, [_("This follows on from your last question."), *self._slips()])

    def _on_a_topic(self) -> Iterator[Plan]:
        return topic_plans(self.person, self.lattice, self.tools)

    def _without_asides(self) -> Iterator[Plan]:
        rest, notices = self.lattice.text, []
        for aside in (self.lattice.span(span.start, span.stop) for span in asides(self.lattice)):
            rest = rest.replace(aside, "", 1)
            notices.append(_("I left “{text}” aside.").format(text=aside))
        if notices:
            with suppress(NotUnderstood):
                plan = Reading(
                    self.person, self.question.model_copy(update={"text": rest}), self.tools
                ).plan()
                yield Plan(plan.steps, [*notices, *plan.notices])

    def _slips(self) -> list[str]:
        notice = _("I read “{typed}” as “{meant}”.")
        return [notice.format(typed=token.text, meant=meant) for token, meant in self.lattice.slips.items()]


def is_an_order(phrases: list[Phrase]) -> bool:
    """It opens with a verb of change, as in "please close RISK-7", and not with a noun like it."""
    for at, phrase in enumerate(phrases):
        if phrase.has(Role.CHANGE) and not (at and phrase.has(Role.GENERIC)):
            is_also_a_name = phrase.meaning.kinds or phrase.meaning.values or phrase.meaning.columns
            rest = phrases[at + 1 : at + 2]
            has_object = any(p.has(Role.ARTICLE, Role.THEM, Role.THIS) or p.meaning.records for p in rest)
            return has_object or not is_also_a_name
        if not phrase.has(Role.FILLER, Role.COMMA, Role.AND):
            break
    return False


def _which_kind(sentences: list[Sentence]) -> Ambiguous:
    first = sentences[0]
    phrase, options = first[first.subject.at], list[str]()
    for subject in (sentence.subject for sentence in sentences):
        if subject.kind in phrase.meaning.kinds:
            options.append(
                words.kind_entry(subject.kind, first.language)["one" if subject.is_singular else "many"]
            )
        else:
            options += subject.arguments.get("reference", [])
    return ambiguous(phrase.text, options)

"""What the vocabulary finds in a question. A model is told of it, and its plan is held against it."""

from dataclasses import dataclass, field, replace
from typing import Any

from assistant.planner.builtin.binding import bind
from assistant.planner.builtin.meaning import Fit, Meaning, Phrase
from assistant.planner.builtin.planner import Reading, is_an_order
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target
from assistant.planner.builtin.steps import steps_of
from assistant.planner.builtin.topics import stands_alone
from assistant.planner.plan import Step
from assistant.query.errors import Ambiguous, NotUnderstood
from assistant.register.kinds import Kind

_DECISIVE = (Role.NOT, Role.WITHOUT, Role.OVERDUE, Role.EXPIRED, Role.UNOWNED)


@dataclass(frozen=True)
class Findings:
    reading: Reading
    steps: list[Step] = field(default_factory=list)
    """The kind and the conditions that were found. The last step is the one asked for."""
    sentence: Sentence | None = None
    """How they were bound, if some words were left over."""
    leftover: list[Phrase] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_whole: bool = False
    """Every word is accounted for."""

    @property
    def kind(self) -> Kind | None:
        return self.reading.tools[self.steps[-1].tool].kind if self.steps else None

    @property
    def phrases(self) -> list[Phrase]:
        return self.sentence.phrases if self.sentence else self.reading.cuts[0]

    @property
    def asks_for_a_change(self) -> bool:
        return is_an_order(self.reading.cuts[0])

    @property
    def unplaced(self) -> list[str]:
        """The words left over, as typed, with neighbours joined."""
        return list(dict.fromkeys(self.reading.lattice.runs(self.leftover)))

    @property
    def unplaced_conditions(self) -> list[Phrase]:
        """Left over, and yet surely no small talk."""
        return [phrase for phrase in self.leftover if _states_a_condition(phrase)]

    @property
    def named_kinds(self) -> list[Kind]:
        meanings = [phrase.meaning for phrase in self.phrases]
        of_records = [named.kind for each in meanings for named in each.records if named.fit > Fit.WEAK]
        return list(dict.fromkeys([*(kind for each in meanings for kind in each.kinds), *of_records]))

    def is_beside_a_leftover(self, at: int) -> bool:
        return any(phrase in self.leftover for phrase in self.phrases[max(at - 1, 0) : at + 2])

    def sure_arguments(self) -> dict[str, Any]:
        """Those that no leftover word is next to: one could turn "critical" into "all but critical"."""
        if not self.sentence:
            return self.steps[-1].arguments if self.steps else {}
        subject = self.sentence.subject
        meaningful = [p for at, p in enumerate(self.phrases) if not p.is_soft or at == subject.at]
        doubted = {
            neighbour
            for at, phrase in enumerate(meaningful)
            if phrase in self.leftover
            for neighbour in meaningful[at + 1 : at + 2]
        } | {phrase for at, phrase in enumerate(self.phrases) if self.is_beside_a_leftover(at)}
        phrases = [
            replace(phrase, meaning=Meaning()) if phrase in doubted and at != subject.at else phrase
            for at, phrase in enumerate(self.phrases)
        ]
        sure = bind(phrases, self.reading.language, Target(subject.kind, subject.at, subject.is_singular))
        steps = steps_of(sure) if sure else None
        return steps[-1].arguments if steps else {}

    def about(self, kind: Kind) -> "Findings":
        """The question read again, supposing that it asks for this kind, perhaps by an unknown name."""
        phrases, language = self.phrases, self.reading.language
        places = [at for at, phrase in enumerate(phrases) if kind in phrase.meaning.kinds]
        places = places or [at for at, phrase in enumerate(phrases) if phrase in self.leftover][:3] or [-1]
        bound = (bind(phrases, language, Target(kind, at)) for at in places)
        best = min(filter(None, bound), key=lambda sentence: len(sentence.leftover), default=None)
        return _partial(self.reading, best)


def find(reading: Reading) -> Findings:
    """Raises Ambiguous: no model can know which of two people is meant."""
    if stands_alone(reading.cuts[0]):  # the built-in planner would guess at a topic, and embed it to see
        return _partial(reading, None)
    try:
        plan = reading.plan()
    except Ambiguous:
        raise
    except NotUnderstood:
        closest = reading.closest
        return _partial(reading, closest if closest and _has_a_clear_subject(closest) else None)
    return Findings(reading, plan.steps, notices=plan.notices, is_whole=True)


def _partial(reading: Reading, sentence: Sentence | None) -> Findings:
    if sentence and (steps := steps_of(sentence)):
        return Findings(reading, steps, sentence, sentence.leftover)
    phrases = reading.cuts[0]
    return Findings(reading, leftover=[p for p in phrases if not p.is_soft and not p.meaning.kinds])


def _has_a_clear_subject(sentence: Sentence) -> bool:
    """Part of a title may be in a question by chance."""
    subject = sentence.subject
    meanings = [phrase.meaning for phrase in sentence.phrases[subject.at : subject.at + 1]]
    named = [each.kind for meaning in meanings for each in meaning.records if each.fit is Fit.FULL]
    return subject.kind in named or any(subject.kind in meaning.kinds for meaning in meanings)


def _states_a_condition(phrase: Phrase) -> bool:
    meaning = phrase.meaning
    has_figures = any(character.isdigit() for character in phrase.text)
    return bool(has_figures or meaning.people or meaning.period or meaning.values or phrase.has(*_DECISIVE))

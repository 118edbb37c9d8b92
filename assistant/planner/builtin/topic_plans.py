"""Plans for a question that names a subject matter: by meaning for requirements, else by its words."""

from collections.abc import Iterator, Mapping
from itertools import islice

from django.utils.translation import gettext as _

from assistant.planner.builtin import topics
from assistant.planner.builtin.binding import bind
from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.phrases import Lattice
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target
from assistant.planner.builtin.subjects import said_subjects
from assistant.planner.plan import Plan, Step
from assistant.register.access import may_read
from assistant.register.kinds import KINDS
from assistant.register.models import Person
from assistant.tools.catalog import SEMANTIC_SEARCH, Tool, list_tool_name
from assistant.tools.selection import select

_TOPICS_TRIED, _CUTS_TRIED = 24, 3


def topic_plans(person: Person, lattice: Lattice, tools: Mapping[str, Tool]) -> Iterator[Plan]:
    best = lattice.whole_cuts[0]
    for topic in islice(topics.topics(best, lattice.language), _TOPICS_TRIED):
        for phrases in lattice.cuts(without=topic.span)[:_CUTS_TRIED]:
            for subject in _subjects(phrases, lattice.language, topic):
                sentence = bind(phrases, lattice.language, subject)
                if sentence and _leaves_room(sentence) and _uses_the_rest(sentence, topic, lattice):
                    yield from _plans(person, sentence, topic, lattice, tools)

    query = lattice.text.strip(" ?")
    if topics.stands_alone(best) and _is_near_something(person, tools, query):
        notice = _("I read this as a topic to find among the requirements.")
        yield Plan([Step(tool=SEMANTIC_SEARCH, arguments={"query": query})], [notice])


def _is_near_something(person: Person, tools: Mapping[str, Tool], query: str) -> bool:
    tool = tools.get(SEMANTIC_SEARCH)
    return bool(tool and may_read(person, tool.kind) and tool.run(person, {"query": query}, 1).total)


def finds_its_words(person: Person, subject: Target) -> bool:
    """Words that no record holds were probably no topic, and "none" would then be a wrong answer."""
    terms = subject.arguments.get("search")
    if not terms or not may_read(person, subject.kind):
        return True
    return select(person, subject.kind, {"search": terms}).records.exists()


def _subjects(phrases: list[Phrase], language: str, topic: topics.Topic) -> Iterator[Target]:
    requirements, frameworks = KINDS["requirements"], KINDS["frameworks"]
    said = [target for rivals in said_subjects(phrases, language) for target in rivals]
    yield from (target for target in said if target.kind is requirements)
    if topic.implies_requirements:
        yield Target(requirements, -1)
    # "What do our frameworks say about…" asks for their requirements.
    for at, phrase in enumerate(phrases):
        if phrase.has(Role.RULEBOOK) or frameworks in phrase.meaning.kinds:
            yield Target(requirements, at)
        if any(named.kind is frameworks for named in phrase.meaning.records):
            yield Target(requirements, -1)
    if topic.follows_its_kind:
        yield from (target for target in said if target.kind not in (requirements, frameworks))


def _leaves_room(sentence: Sentence) -> bool:
    is_bound = all(phrase.has(Role.ABOUT, Role.RULEBOOK) for phrase in sentence.leftover)
    is_taken = sentence.subject.arguments.keys() & {"search", "reference", "show", "group_by", "order_by"}
    return is_bound and not (is_taken or sentence.linked or sentence.doubt)


def _uses_the_rest(sentence: Sentence, topic: topics.Topic, lattice: Lattice) -> bool:
    """A topic is cut short only for a condition: words that merely could be skipped belong to it."""
    rest = lattice.tokens[topic.span.stop :]
    return not rest or any(phrase.tokens[0] in rest and not phrase.is_soft for phrase in sentence.phrases)


def _plans(
    person: Person, sentence: Sentence, topic: topics.Topic, lattice: Lattice, tools: Mapping[str, Tool]
) -> Iterator[Plan]:
    subject, notices = sentence.subject, []
    if subject.kind.name == "requirements":
        if SEMANTIC_SEARCH in tools:
            query = lattice.text[topic.words[0].tokens[0].start : topic.words[-1].tokens[-1].end]
            is_a_topic = not topic.is_a_guess or _is_near_something(person, tools, query)
            # Nearness in meaning has no sharp edge, so it cannot be counted.
            if is_a_topic and not sentence.says(Role.COUNT):
                yield Plan([Step(tool=SEMANTIC_SEARCH, arguments={"query": query, **subject.arguments})])
            return
        notices.append(_("Search by meaning is not available, so I looked for these very words."))
    subject.arguments["search"] = topics.search_terms(topic.words)
    if subject.arguments["search"] and finds_its_words(person, subject):
        yield Plan([Step(tool=list_tool_name(subject.kind), arguments=subject.arguments)], notices)

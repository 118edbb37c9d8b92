"""Which words of a question describe what it looks for: "stolen laptop", "which vendor shreds our files?".

Such a question has no structure to compose. It must ask for nothing that a search cannot give.
"""

from dataclasses import dataclass
from functools import cached_property

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import Col, Noun, Period, Rec, Val
from assistant.planner.builtin.lexicon import GLUE
from assistant.planner.builtin.spans.all import Spans, places_of
from assistant.planner.builtin.spelling import is_real_word
from assistant.register.column_types import PERSON
from assistant.register.countries import holds_countries
from assistant.register.lists import List
from assistant.search.thesaurus import Term, has_a_figure, terms_of

_FRAME = (GLUE, "about", "everything", "request", "with", "which")
_MOST_WORDS, _LONGEST_LEAD_IN, _MOST_STRANGE_WORDS = 20, 8, 2


@dataclass(frozen=True)
class Sought:
    topic: str
    list: List | None
    may_be_a_filter: bool = False
    """As "electric buses" may, where `Electric` is a value, and nothing says which records are buses."""


def sought(spans: Spans) -> Sought | None:
    reader = _Reader(spans)
    return reader.announced() or reader.implied()


class _Reader:
    def __init__(self, spans: Spans):
        self.spans, self.context, concepts = spans, spans.context, words.load("concepts")
        self.names = [span for span in spans.names if span.cost <= WORD + 2]
        self.nouns = [s for s in spans.names if isinstance(s.value, Noun) and s.cost <= WORD + 5]
        self.computing = [*spans.tagged(*concepts["computing"]), *_breakdowns(spans)]
        self.testing = [*spans.tagged(*concepts["testing"]), *spans.figures, *filter(_is_a_test, self.names)]
        self.frame = places_of(spans.tagged(*_FRAME))
        self.framing = {at for at in range(len(self.context.words)) if self.context.has_at("framing", at)}

    def announced(self) -> Sought | None:
        """After "about", or after one record's noun: "didn't we have a risk of…".

        Within such a description, operators are only words: "the risk of telling the regulator too late".
        """
        context = self.context
        cues = [
            s for s in self.spans.tagged("about", "everything") if not context.has_at("prepositions", s.start)
        ]
        cues += [s for s in self.spans.tagged("about") if self._is_a_bare_cue(s)]
        cues = [cue for cue in cues if not context.has_at("of", cue.end) or context.language == "fr"]
        singular = [noun for noun in self.nouns if noun.value.is_singular and self._is_described(noun)]
        anchors = [span for span in (*singular, *cues) if span.start <= _LONGEST_LEAD_IN]
        if not anchors:
            return None
        anchor = min(anchors, key=lambda span: (span.start, span not in singular, -span.end))
        head = self._likeliest([noun for noun in self.nouns if noun.start <= anchor.start])
        run = self._to_the_end(_first_beyond(self.frame | self.framing, range(anchor.end, self.end)))
        reach = run[:1] if any(cue.end <= run.start for cue in cues) else run
        if not self._is_a_lead_in(range(anchor.start)) or _begins_in(reach, self.computing):
            return None
        if _begins_in(run[:1], self.testing) and not self._terms(run)[0].subjects:
            return None
        is_of_several = head and not head.value.is_singular
        if is_of_several and _begins_in(run, (*self.computing, *filter(_is_a_test, self.names))):
            return None
        return self._sought(run, head)

    def implied(self) -> Sought | None:
        """By the bare words, or by a noun that they qualify: "stolen laptop", "DDoS incidents"."""
        context = self.context
        whole = range(_first_beyond(self.frame, range(self.end)), self.end)
        loose = range(_first_beyond(self.frame | self.framing | self._verbs, whole), self.end)
        head = self._head(whole) or self._head(loose)
        if head and head.start <= loose.start:
            run = range(_first_beyond(self.frame, range(head.end, self.end)), self.end)
        else:
            run = range(whole.start, head.start) if head else loose
        is_of_several = bool(head and not head.value.is_singular)
        flags = (s for s in self.spans.names if isinstance(s.value, Col) and s.value.column.is_flag)
        if not head and _begins_in(
            run, [*(s for s in flags if s.places[1:]), *self.spans.tagged("every"), *self._times]
        ):
            return None
        if _begins_in(run, [*self.computing, *self.spans.tagged("comma", "which", "not", "each")]):
            return None
        if _begins_in(
            run if is_of_several or len(run) < 3 else run[:1], self.testing
        ) and not self._is_one_subject(run):
            return None
        if context.previous and not (
            head and any(term.subjects for term in self._terms(run))
        ):  # It may be a follow-up.
            return None
        if not head:
            return self._sought(run, None) if run and self._stands_alone(run) else None
        # "Risks of flooding" describes them. "Suppliers that signed an NDA" and "risky suppliers" test each.
        if not is_of_several or (head.end < run.start and context.has_at("of_any", head.end)):
            return self._sought(run, head)
        endings = tuple(words.load("concepts")["adjective_endings"])
        is_a_compound = run and head.start >= run.stop and not context.words[run.stop - 1].endswith(endings)
        return self._sought(run, head) if is_a_compound else None

    def _sought(self, run: range, head: Span | None) -> Sought | None:
        context = self.context
        if not run or len(run) > _MOST_WORDS or any(token.quote for token in context.tokens):
            return None
        topic = context.typed(run.start, run.stop)
        others = [term.said[0] for term in self._terms(run) if not term.subjects]
        has_news = context.unknown.union(places_of(self.spans.in_part)) & set(run)
        is_foreign = sum(word.isalpha() and not is_real_word(word) for word in others) > _MOST_STRANGE_WORDS
        if is_foreign or not (has_news or len(others) < len(self._terms(run))):
            return None
        if _begins_in(run, [*filter(self._names_someone, self.spans.names)]) or has_a_figure(topic):
            return None
        list_ = head.value.list if head else None
        is_asked_for = (
            head and head.value.is_singular and _begins_in(range(head.start), self.spans.tagged("which"))
        )
        if (
            list_ and list_.name == "frameworks" and not is_asked_for
        ):  # What they say is in their requirements.
            list_ = context.catalog["requirements"]
        return Sought(topic, list_, not head and self._has_a_value_then_a_plural(run))

    def _has_a_value_then_a_plural(self, run: range) -> bool:
        values = (span for span in self.names if isinstance(span.value, Val) and span.value.doubt is not None)
        nouns = (span.end for span in values if span.start == run.start and span.end in run)
        return any(self.context.words[at].endswith("s") for at in nouns)

    @cached_property
    def end(self) -> int:
        """Before "…, please" and "…covered anywhere?"."""
        context, end = self.context, len(self.context.words)
        idle = places_of(self.spans.tagged("comma", "everything")) | self.framing
        idle |= {at for at in self._verbs if context.words[at].endswith("ed")}
        while end and (end - 1 in idle or context.has_at("politeness", end - 1)):
            end -= 1
        return end

    def _to_the_end(self, start: int) -> range:
        """Or to a last clause that says nothing: "…, can you find it?"."""
        for comma in self.spans.tagged("comma"):
            rest = range(comma.start, self.end)
            if comma.start > start and not _begins_in(rest, [*self.computing, *self.names]):
                is_an_apposition = any(term.subjects for term in self._terms(rest))
                return range(start, self.end if is_an_apposition else comma.start)
        return range(start, self.end)

    @cached_property
    def _verbs(self) -> set[int]:
        """Those that are no subject in themselves, as "hosting" is."""
        subjects = {word for term in terms_of(self.context.text) if term.subjects for word in term.said}
        return {at for at in places_of(self.spans.verbs) if self.context.words[at] not in subjects}

    @property
    def _times(self) -> list[Span]:
        return [span for span in self.spans.figures if isinstance(span.value, Period)]

    def _terms(self, run: range) -> tuple[Term, ...]:
        return terms_of(self.context.typed(run.start, run.stop)) if run else ()

    def _is_one_subject(self, run: range) -> bool:
        return any(term.subjects for term in self._terms(run)[:1])

    def _is_a_bare_cue(self, cue: Span) -> bool:
        """ "On" is one after a noun, or after nothing that has a meaning: "where are we on MFA?"."""
        return (self.frame.issuperset(range(cue.start)) and cue.start > 1) or any(
            n.end == cue.start for n in self.nouns
        )

    def _is_described(self, noun: Span) -> bool:
        """By what follows it, and not the first word of a compound: "supplier invoice scam"."""
        if any(other.start == noun.end for other in self.nouns):
            return False
        is_asked_for = any(span.end == noun.start for span in self.spans.tagged("which"))
        has_an_article = noun.start in (0, *(at + 1 for at in self.frame))
        return is_asked_for or (has_an_article and noun.end in self.frame | self._verbs)

    def _is_a_lead_in(self, run: range) -> bool:
        """It asks for records, and for none in particular."""
        context = self.context
        asks = [*self.computing, *self.spans.tagged("when", "owner"), *self.names]
        asks = [span for span in asks if span not in self.nouns and span.value != "me"]
        tests = [span for span in asks if not isinstance(span.value, Col | Val) or _is_a_test(span)]
        tests += [span for span in asks if isinstance(span.value, Col) and len(span.places) > 1]
        states = self.spans.tagged("open", "finished", "expired", "except")
        has_subjects = any(term.subjects for term in self._terms(run)) or 0 in context.unknown & set(run)
        may_follow_on = context.previous and not (self.nouns or self.spans.tagged("everything"))
        return not (
            _begins_in(run, [*tests, *states])
            or has_subjects
            or may_follow_on
            or context.has("reasoning", context.words[: run.stop])
            or any(map(str.isdigit, "".join(context.words[: run.stop])))
        )

    def _head(self, run: range) -> Span | None:
        """The list's noun that the rest describes. In English it may come last: "DDoS risk"."""
        nouns = [noun for noun in self.nouns if noun.places != run]
        is_a_compound = self.context.language == "en" and not any(self.spans.passable[at] for at in run)
        last = [noun for noun in nouns if noun.end == run.stop and is_a_compound]
        return self._likeliest(last or [noun for noun in nouns if noun.start == run.start])

    def _likeliest(self, nouns: list[Span]) -> Span | None:
        """A kind that this register does not keep, such as incidents, may be in any of its lists."""
        kept = [noun for noun in nouns if noun.value.list in self.context.filled]
        closed = [noun for noun in nouns if noun.value.list not in self.context.readable]
        return min(kept or closed, key=lambda span: (-span.end, span.start, span.cost), default=None)

    def _stands_alone(self, run: range) -> bool:
        """It asks for no judgement, amount or fact that no column holds."""
        context, opening = self.context, self.context.words[: run.start]
        is_anywhere = any(span.start >= run.stop for span in self.spans.tagged("everything"))
        asks_for_a_fact = context.has("being", opening) and not context.has("existence", opening)
        asks_for_a_fact &= not _begins_in(range(1), self.spans.tagged("who")) and not context.has_at(
            "yes_or_no", 0
        )
        # "Which employees…", "list the CVEs…" and "what did it cost?" ask for something other than records.
        asks_which = _begins_in(range(run.start), self.spans.tagged("which")) and not context.has(
            "us", opening
        )
        names_a_sort = context.has_at("definite", run.start - 1) and context.words[run.start].endswith("s")
        asks_for_a_fact |= asks_which or (names_a_sort and run.start > 1 and not context.has("us", opening))
        of_several = [
            noun for noun in self.nouns if not noun.value.is_singular and noun.value.list in context.filled
        ]
        return not (
            (not is_anywhere and (asks_for_a_fact or context.says("reasoning")))
            or any(likeness.means(word, "money") for word in context.words[run.start : run.stop][:2])
            or (_begins_in(run, of_several) and not self._is_one_subject(run) and len(run) > 3)
            or all(context.tokens[at].key in likeness.listed("sorts_of_record") for at in run)
            or self._is_of_a_record(run)
            or self._selects_records(run)
        )

    def _selects_records(self, run: range) -> bool:
        """It has a list's noun and one of that list's values, so the rest asks something of those records."""
        lists = {noun.value.list for noun in self.nouns if noun.start in run}
        values = (span for span in self.names if isinstance(span.value, Val) and span.cost == WORD)
        return any(span.start in run and span.value.list in lists for span in values)

    def _names_someone(self, span: Span) -> bool:
        """Then the question is about that person, site or record, and no longer about a topic."""
        match span.value:
            case Val(column) if span in self.names and column.type is PERSON and span.places[1:]:
                return True
            case Val(column) if span in self.names and holds_countries(column):
                return True
            case Rec(is_exact=True) if span in self.names and not span.places[1:]:
                return True
            case Rec(is_exact=True) if span in self.spans.names and "who" in self.context.tags[0]:
                return True
        return self.spans.is_a_proper_name(span)

    def _is_of_a_record(self, run: range) -> bool:
        """As "the IP address of the firewalls" is, or "Acme's credit rating"."""
        named = [s for s in (*self.spans.names, *self.spans.in_part) if isinstance(s.value, Rec)]
        ends = (self.context.tokens[span.end - 1].end for span in named if span.value.is_one)
        return any(self.context.text[end : end + 1] == "'" for end in ends) or any(
            self.context.has("of_a_record", self.context.words[max(span.start - 2, run.start) : span.start])
            for span in named
            if span.value.is_one and span.end == run.stop and span.value.list.name != "scopes"
        )


def _breakdowns(spans: Spans) -> list[Span]:
    """By quarter, per site. "Caused by a supplier" is none."""
    keys = {span.start for span in spans.tagged("month", "quarter", "year")}
    headings = (span for span in spans.names if isinstance(span.value, Col) and span.cost <= WORD + 4)
    keys |= {span.start for span in headings if span.end == len(spans.context.words)}
    joints = (span for span in spans.tagged("by", "each") if not spans.context.has_at("weak_by", span.start))
    return [span for span in joints if span.end in keys]


def _begins_in(run: range, spans: list[Span] | tuple[Span, ...]) -> bool:
    return any(span.start in run for span in spans)


def _first_beyond(frame: set[int], run: range) -> int:
    return next((at for at in run if at not in frame), run.stop)


def _is_a_test(span: Span) -> bool:
    match span.value:
        case Val(column):
            return column.type is PERSON or column.is_ranked or column is column.of.role("status")
        case Col(column):
            return column.type.is_ordered or column.type is PERSON
    return False

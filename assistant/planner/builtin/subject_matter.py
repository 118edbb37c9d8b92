"""A question that only describes what it looks for: "stolen laptop", "which vendor shreds our files?".

It has no structure to compose, so it is tried last. It must ask for nothing that a search cannot give.
"""

from dataclasses import dataclass

from assistant.planner.builtin import likeness, words
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import Col, Noun, Rec, Val
from assistant.planner.builtin.lexicon import GLUE
from assistant.planner.builtin.spans.all import Spans, places_of
from assistant.planner.builtin.spelling import is_real_word
from assistant.query import tree
from assistant.query.topics import lists_about
from assistant.register.access import visible
from assistant.register.column_types import PERSON
from assistant.register.lists import List
from assistant.search.thesaurus import key_words, terms_of
from assistant.search.words import has_words

_FRAME = (GLUE, "about", "everything", "request", "with", "which")
_MOST_WORDS, _MOST_STRANGE_WORDS = 16, 2


@dataclass(frozen=True)
class Sought:
    topic: str
    list: List | None


def searches(spans: Spans) -> tuple[tree.Query, ...]:
    """One for each list that has something on it. Raises Unavailable."""
    context, wanted = spans.context, sought(spans)
    if not wanted:
        return ()
    lists = [wanted.list] if wanted.list else context.filled
    if context.can_embed:
        found = lists if wanted.list else lists_about(context.person, lists, wanted.topic)
        return tuple(tree.Query(each.name, tree.About(wanted.topic)) for each in found)
    said = " ".join(key_words(wanted.topic))
    holding = (
        visible(context.person, *lists).filter(has_words(said)).order_by().values_list("list", flat=True)
    )
    return tuple(tree.Query(name, tree.Words(said)) for name in sorted(set(holding.distinct())))


def is_of_another_list(spans: Spans, query: tree.Query) -> bool:
    """ "Payroll provider" is a supplier, though a risk's title has those words."""
    match query:
        case tree.Query(name, tree.Among("reference")) if query == tree.Query(name, query.where):
            wanted = sought(spans)
            return bool(
                wanted and wanted.list and wanted.list in spans.context.filled and wanted.list.name != name
            )
    return False


def sought(spans: Spans) -> Sought | None:
    context, frame = spans.context, _frame(spans)
    run = range(_first_beyond(frame, range(len(context.tokens))), _end(spans))
    loose = range(_first_beyond(frame | _framing(spans) | _verbs(spans), run), run.stop)
    head = _head(spans, run) or _head(spans, loose)
    if head and head.start <= loose.start:
        run = range(_first_beyond(frame | _framing(spans), range(head.end, run.stop)), run.stop)
    else:
        run = range(run.start, head.start) if head else loose
    if not run or len(run) > _MOST_WORDS or not context.unknown.union(places_of(spans.in_part)) & set(run):
        return None
    is_announced = any(
        span.end <= run.start or span.start >= run.stop for span in spans.tagged("about", "everything")
    )
    is_announced |= context.has("literally", context.words[: run.start])
    if _asks_for_more(spans, head, run, is_announced) or not _is_a_description(
        spans, head, run, is_announced
    ):
        return None
    list_ = head.value.list if head else None
    if list_ and list_.name == "frameworks":  # What they say is in their requirements.
        list_ = context.catalog["requirements"]
    return Sought(context.typed(run.start, run.stop), list_)


def _frame(spans: Spans) -> set[int]:
    return places_of(spans.tagged(*_FRAME))


def _framing(spans: Spans) -> set[int]:
    """ "Has management considered…", "any problem with…"."""
    return {at for at in range(len(spans.context.words)) if spans.context.has_at("framing", at)}


def _verbs(spans: Spans) -> set[int]:
    """Those that are no subject in themselves, as "hosting" is."""
    context = spans.context
    subjects = {word for term in terms_of(context.text) if term.subjects for word in term.said}
    return {at for at in places_of(spans.verbs) if context.words[at] not in subjects}


def _first_beyond(frame: set[int], run: range) -> int:
    return next((at for at in run if at not in frame), run.stop)


def _end(spans: Spans) -> int:
    """Before "…, please" and "…covered anywhere?"."""
    context, end = spans.context, len(spans.context.words)
    idle = places_of(spans.tagged("comma", "everything")) | _framing(spans)
    idle |= {at for at in _verbs(spans) if context.words[at].endswith("ed")}
    while end and (end - 1 in idle or context.has_at("politeness", end - 1)):
        end -= 1
    return end


def _head(spans: Spans, run: range) -> Span | None:
    """The list's noun that the rest describes. In English it may come last: "DDoS risk"."""
    context = spans.context
    nouns = [s for s in spans.names if isinstance(s.value, Noun) and s.cost <= WORD + 5 and s.places != run]
    first = [noun for noun in nouns if noun.start == run.start]
    is_a_compound = context.language == "en" and not any(spans.passable[at] for at in run)
    last = [noun for noun in nouns if noun.end == run.stop and is_a_compound]
    found = last or first
    return min(
        found, key=lambda s: (s.value.list not in context.filled, -len(s.places), s.cost), default=None
    )


def _is_a_description(spans: Spans, head: Span | None, run: range, is_announced: bool) -> bool:
    context = spans.context
    if _has_clauses(spans, run) or _is_in_another_language(context, run) or _asks_about_a_record(spans, run):
        return False
    if head is None:
        opening = context.words[: run.start]
        asks_for_a_fact = context.has("being", opening) and not context.has("existence", opening)
        may_follow_on = context.previous and not spans.tagged("everything")
        return not may_follow_on and (is_announced or not (asks_for_a_fact or context.says("reasoning")))
    if head.value.is_singular:
        return True
    # "Risks of flooding" describes them. "Suppliers that signed an NDA" and "risky suppliers" test each.
    if head.start >= run.stop:
        return not context.words[run.stop - 1].endswith(tuple(words.load("concepts")["adjective_endings"]))
    return is_announced or (head.end < run.start and context.has_at("of_any", head.end))


def _has_clauses(spans: Spans, run: range) -> bool:
    return any(span.start in run for span in spans.tagged("comma", "which"))


def _is_in_another_language(context: Context, run: range) -> bool:
    terms = terms_of(context.typed(run.start, run.stop))
    strange = [t for t in terms if not t.subjects and t.said[0].isalpha() and not is_real_word(t.said[0])]
    return len(strange) > _MOST_STRANGE_WORDS


def _asks_about_a_record(spans: Spans, run: range) -> bool:
    """As "the IP address of the firewalls" does, for something that no column holds."""
    context = spans.context
    records = (s for s in (*spans.names, *spans.in_part) if isinstance(s.value, Rec) and s.value.is_one)
    records = (span for span in records if span.value.list.name != "scopes")
    return any(
        span.end == run.stop
        and context.has("of_a_record", context.words[max(span.start - 2, run.start) : span.start])
        for span in records
    )


def _asks_for_more(spans: Spans, head: Span | None, run: range, is_announced: bool) -> bool:
    """A figure, a date, a person, a state or a column, which the nearest records would not answer.

    Within the description of one record, such words are only words: "the risk of telling the regulator late".
    """
    concepts, names = words.load("concepts"), [span for span in spans.names if span.cost <= WORD + 2]
    terms = terms_of(spans.context.typed(run.start, run.stop))
    if any(c.isdigit() for term in terms if not term.subjects for c in "".join(term.said)):
        return True
    if any(span.start in run for span in filter(_names_someone, names)):
        return True
    computing = spans.tagged(*concepts["computing"])
    if not head and not is_announced:
        plurals = (s for s in names if isinstance(s.value, Noun) and not s.value.is_singular)
        is_of_money = any(
            likeness.means(word, "money") for word in spans.context.words[run.start : run.stop][:2]
        )
        if is_of_money or any(
            span.end == run.stop and span.value.list in spans.context.filled for span in plurals
        ):
            return True
    testing = [*spans.tagged(*concepts["testing"]), *spans.figures, *filter(_is_a_test, names)]
    if head and not head.value.is_singular:
        return any(span.start in run for span in (*computing, *testing))
    reach = 2 if is_announced else len(run)
    return any(s.start in run[:reach] for s in computing) or any(s.start == run.start for s in testing)


def _names_someone(span: Span) -> bool:
    match span.value:
        case Val(column):
            return column.type is PERSON and len(span.places) > 1
        case Rec(is_exact=is_exact):
            return is_exact and len(span.places) == 1
    return False


def _is_a_test(span: Span) -> bool:
    match span.value:
        case Val(column):
            return column.type is PERSON or column.is_ranked or column is column.of.role("status")
        case Col(column):
            return column.type.is_ordered or column.type is PERSON
    return False

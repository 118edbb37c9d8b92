"""The queries for a question that only describes what it looks for. They are tried last."""

from dataclasses import dataclass

from assistant.planner.builtin.describing import sought
from assistant.planner.builtin.reading import Reading
from assistant.planner.builtin.spans.all import Spans
from assistant.query import tree
from assistant.query.topics import lists_about
from assistant.register.access import visible
from assistant.search.thesaurus import key_words
from assistant.search.words import has_words


@dataclass(frozen=True)
class Searches:
    queries: tuple[tree.Query, ...] = ()
    """One for each list that has something on the topic."""
    is_clear: bool = True


def searches(spans: Spans) -> Searches:
    """Raises Unavailable."""
    context, wanted = spans.context, sought(spans)
    if not wanted:
        return Searches()
    if wanted.list and context.can_embed:
        return Searches((tree.Query(wanted.list.name, tree.About(wanted.topic)),))
    if context.can_embed:
        names, is_clear = lists_about(context.person, context.filled, wanted.topic)
        queries = tuple(tree.Query(name, tree.About(wanted.topic)) for name in names)
        return Searches(queries, is_clear and not wanted.may_be_a_filter)
    said = " ".join(key_words(wanted.topic))
    records = visible(context.person, *([wanted.list] if wanted.list else context.filled))
    holding = records.filter(has_words(said)).order_by().values_list("list", flat=True).distinct()
    return Searches(tuple(tree.Query(name, tree.Words(said)) for name in sorted(holding)))


def is_a_poor_search(spans: Spans, reading: Reading) -> bool:
    """It has only words, or parts of titles, to go by. A search by meaning finds those records and more."""
    context, queries = spans.context, reading.queries
    if any(query != tree.Query(query.list, query.where) for query in queries):
        return False
    kinds = {type(leaf) for query in queries for leaf in tree.leaves(query.where)}
    if kinds == {tree.Words}:
        return not context.wants_the_very_words
    if not spans.in_part or not (wanted := sought(spans)):
        return False
    # "Payroll provider" is a supplier, though a risk's title has those words.
    is_of_another_list = wanted.list and wanted.list.name != queries[0].list
    return (reading.is_across and not wanted.list) or bool(
        is_of_another_list and reading.subject.head != "noun"
    )

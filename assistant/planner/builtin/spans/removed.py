"""The records that are gone, which a question about history may still name."""

from collections.abc import Iterator, Sequence

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import Span
from assistant.planner.builtin.items import Period
from assistant.planner.builtin.lexicon import history_tags
from assistant.planner.builtin.spans.records import named_exactly
from assistant.register.access import visible
from assistant.register.models import Action


def removed_records(context: Context, said: Sequence[Span], passable: Sequence[bool]) -> Iterator[Span]:
    """`said` are the question's operators and figures."""
    if any(isinstance(span.value, Period) or span.symbol in (*history_tags(), "when") for span in said):
        past = visible(context.person.on(context.today), *context.filled, with_removed=True)
        gone = past.filter(action=Action.REMOVED)
        yield from named_exactly(gone, context.catalog, context.tokens, passable)

"""Whether a query gives the sort of thing that was asked for: a verdict, a person, a list's records."""

from functools import cached_property

from assistant.planner.builtin.items import Noun, Subject
from assistant.planner.builtin.lexicon import PARTICIPLES
from assistant.planner.builtin.spans import Spans
from assistant.query import tree

_NOBODY = 9
"""For a ranking or a total that tells of no person, where the question opens with "who"."""
_OTHER_RECORDS = 16
"""For the records of another list, where the question opens with "risks" or "which risks"."""
_NO_VERDICT = 16
"""For a breakdown, where the question asks for a yes or a no."""


class Aim:
    def __init__(self, spans: Spans):
        self.spans, self.context = spans, spans.context

    def rules_out(self, query: tree.Query) -> bool:
        is_a_ranking_for_a_verdict = self.context.is_yes_or_no and query.order and not query.test
        return bool(is_a_ranking_for_a_verdict) or self._takes_an_agent_for_a_key(query)

    def strain(self, subject: Subject, query: tree.Query, is_across: bool) -> int:
        has_no_verdict = self.context.is_yes_or_no and query.by and not subject.marks & {"compare", "grouped"}
        are_records = not is_across and query == tree.Query(query.list, query.where, show=query.show)
        are_others = are_records and self._lists and query.list not in self._lists
        return _NO_VERDICT * bool(has_no_verdict) + _OTHER_RECORDS * bool(are_others)

    def cost(self, subject: Subject, query: tree.Query) -> int:
        """It only settles which of two readings is meant, and casts no doubt on one."""
        context = self.context
        is_computed = context.has_operator("most") if query.order else query.measures
        tells_of_no_one = is_computed and not query.by and subject.list.role("owner")
        return _NOBODY * bool("who" in context.tags[0] and tells_of_no_one)

    def _takes_an_agent_for_a_key(self, query: tree.Query) -> bool:
        """ "Which plans are owned by the risk's owner?" asks for no breakdown of them all."""
        context = self.context
        if not (query.by and "which" in context.tags[0] and query.list in self._lists):
            return False
        verbs = (at for at, token in enumerate(context.tokens) if token.text.endswith(PARTICIPLES))
        is_passive = any(context.has_at("agents", at + 1) for at in verbs)
        is_of_all = query == tree.Query(query.list, by=query.by, show=query.show)
        return is_of_all and is_passive and not context.has_operator("grouped")

    @cached_property
    def _lists(self) -> set[str]:
        """Those whose plural the question opens with, or puts after "which"."""
        context = self.context
        clauses = [0, *(at + 1 for at, word in enumerate(context.words) if word == ",")]
        start = next((at + 1 for at in clauses if "which" in context.tags[at]), 0)
        while start > 1 and self.spans.passable[start : start + 1] == [True]:
            start += 1
        asked = (s.value for s in self.spans.names if s.start == start and s.places in context.plain_nouns)
        return {each.list.name for each in asked if isinstance(each, Noun) and not each.is_singular}

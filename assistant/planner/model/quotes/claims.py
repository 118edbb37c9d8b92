"""Each node of a plan, with the words that it claims to stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar, cast

from assistant.planner.builtin.items import Col, Noun, Val
from assistant.planner.model.quotes.faults import added
from assistant.planner.model.quotes.wording import Name, Phrase, Places, Wording, places_of, runs
from assistant.query import tree
from assistant.query.describe import Describer
from assistant.query.footing import columns_used, lists_used
from assistant.query.paths import hop_named
from assistant.query.selection import Selection
from assistant.register.column_types import PERSON
from assistant.register.lists import List

Test = tree.Among | tree.Starts | tree.Empty | tree.Is | tree.Compare | tree.Linked | tree.Within
Search = tree.Words | tree.About
N = TypeVar("N", bound=tree.Node, covariant=True)
M = TypeVar("M", bound=tree.Node)


@dataclass(eq=False)
class Claim(Generic[N]):
    node: N
    written: tree.Node
    """As the model wrote it, before its names were resolved."""
    of: List
    parent: "Claim[tree.Node] | None"
    quoted: Places
    children: "list[Claim[tree.Node]]" = field(default_factory=list)

    @cached_property
    def inner_words(self) -> Places:
        """Its own quote, and those of its parts."""
        return self.quoted.union(*(child.inner_words for child in self.children))

    @cached_property
    def words(self) -> Places:
        """A node that quotes nothing shares the quote of the one around it."""
        if self.inner_words or not self.parent or isinstance(self.parent.node, tree.Query):
            return self.inner_words
        return self.parent.quoted or self.parent.words - self.parent.inner_words

    @cached_property
    def logic_above(self) -> "list[Claim[tree.Node]]":
        """The `not`, `all` and `any` that it is in, from the nearest out."""
        if self.parent and isinstance(self.parent.node, tree.Not | tree.All | tree.AnyOf):
            return [self.parent, *self.parent.logic_above]
        return []

    @cached_property
    def wider_words(self) -> Places:
        return self.words.union(*(each.quoted for each in self.logic_above))

    @cached_property
    def ancestors(self) -> "list[Claim[tree.Node]]":
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def is_negated(self) -> bool:
        return sum(isinstance(each.node, tree.Not) for each in self.logic_above) % 2 == 1

    def walk(self) -> "Iterator[Claim[tree.Node]]":
        yield self
        for child in self.children:
            yield from child.walk()


class Quoting:
    """A plan beside its question. Raises NotUnderstood if it quotes words that the question lacks."""

    def __init__(
        self,
        wording: Wording,
        written: Sequence[tree.Query],
        selections: Sequence[Selection],
        small_talk: Sequence[str],
    ):
        self.wording = wording
        self.describer: Describer = selections[0].describer
        self.queries = [
            self._claim(selection.asked, query, selection.list, None)
            for query, selection in zip(written, selections, strict=True)
        ]
        self.claims = [claim for query in self.queries for claim in query.walk()]
        self.lists = {each for one in selections for each in lists_used(one.list, one.asked)}
        self.columns = {each for one in selections for each in columns_used(one.list, one.asked)}
        self.inherited = set(tree.walk(wording.context.previous))
        self.quoted = frozenset(at for claim in self.claims for at in claim.quoted)
        self.explained: Places = frozenset()
        """The words that the plan has a use for, once the demands have been checked."""
        set_aside = frozenset(at for text in small_talk for at in wording.find(text) or ())
        self.small_talk = set_aside - (self.quoted - wording.glue)

    def _claim(self, node: M, written: tree.Node, of: List, parent: Claim[tree.Node] | None) -> Claim[M]:
        quoted = self.wording.find(written.said)
        if quoted is None:
            raise added(written.said)
        claim = Claim(node, written, of, parent, quoted)
        match node:
            case tree.Linked(str(link)) | tree.Aggregate(over=str(link)):
                of = hop_named(of, link).to
        parts = zip(tree.children(node), tree.children(written), strict=True)
        claim.children = [self._claim(child, as_written, of, claim) for child, as_written in parts]
        return claim

    def of_type(self, kind: type[M]) -> list[Claim[M]]:
        return [cast(Claim[M], claim) for claim in self.claims if isinstance(claim.node, kind)]

    @cached_property
    def conditions(self) -> list[Claim[tree.Node]]:
        """All but `not`, `all` and `any`."""
        return [claim for claim in self.claims if isinstance(claim.node, Test | Search)]

    def conditions_on(self, places: Places) -> list[Claim[tree.Node]]:
        """Those that quote any of the words, or else are inside a node that does."""
        direct = [claim for claim in self.conditions if claim.words & places]
        return direct or [claim for claim in self.conditions if claim.wider_words & places]

    @cached_property
    def names(self) -> list[Phrase[Name]]:
        """Without the columns and values of lists that the plan has nothing to do with."""
        return [phrase for phrase in self.wording.names if self._is_relevant(phrase.meaning)]

    def _is_relevant(self, name: Name) -> bool:
        if isinstance(name, Val | Col):
            return name.column.of in self.lists or (isinstance(name, Val) and name.column.type is PERSON)
        return name.list in self.lists or name.list in self.wording.context.filled

    @cached_property
    def nouns(self) -> list[Phrase[Noun]]:
        """Those that name a list of the plan."""
        return [phrase for phrase in self.wording.meaning(Noun) if phrase.meaning.list in self.lists]

    @cached_property
    def unknown(self) -> Places:
        plain = places_of(phrase for phrase in self.names if phrase.is_plain)
        return frozenset(range(len(self.wording.words))) - self.wording.grammar - plain

    @property
    def unexplained(self) -> Places:
        """The unknown words that are no name or text of the plan's, and so might mean anything."""
        return self.unknown - self.explained

    @cached_property
    def remarks(self) -> Places:
        """Small talk that stands apart from what is asked, and so may hold a name, a date or a "not"."""
        clauses = (clause for run in runs(self.small_talk) for clause in self.wording.clauses(run))
        return frozenset(at for clause in clauses if self._is_a_remark(clause) for at in clause)

    def _is_a_remark(self, run: range) -> bool:
        wording = self.wording
        people = places_of(p for p in wording.meaning(Val) if p.meaning.column.type is PERSON)
        is_a_greeting = set(run) <= people | wording.glue
        has_unknown_word = bool(self.unknown.intersection(run))
        leads_to_the_question = has_unknown_word and bool(
            wording.tags({run.stop}) & {"which", "count", "who"}
        )
        stands_apart = wording.is_break(run.stop) and (has_unknown_word or is_a_greeting)
        return wording.is_break(run.start) and (stands_apart or leads_to_the_question)

    def described(self, claim: Claim[tree.Node]) -> str:
        node = claim.node
        if isinstance(node, tree.Query):
            return claim.of.plural
        if isinstance(node, tree.Order):
            return self.describer.order(claim.of, node)
        if isinstance(node, Test | Search | tree.Not | tree.All | tree.AnyOf):
            return self.describer.condition(claim.of, node)
        return self.describer.value(claim.of, cast(tree.Value, node))

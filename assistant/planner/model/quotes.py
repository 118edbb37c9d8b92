"""Holding a model's plan against the words that it quotes, where the built-in planner has no reading."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin.chart import Span
from assistant.planner.builtin.items import Col, Duration, Noun, Num, Period, Rec, Val
from assistant.planner.builtin.reading import Parse
from assistant.planner.builtin.tokens import clean, split, word_of
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.footing import columns_used, lists_used, uses
from assistant.query.selection import Selection
from assistant.register.column_types import CHOICE, CHOICES, YES_NO
from assistant.register.lists import List
from assistant.register.text import name_key

_SURE = 13
"""The cost up to which a span is what the words plainly say."""
_DENIALS = {"not", "except", "neither", "empty", "unowned", "differs"}
_LEAVES = (tree.Among, tree.Starts, tree.Empty, tree.Is, tree.Words, tree.About, tree.Compare, tree.Linked)
_STATES = {"overdue": ("overdue",), "off_target": ("off_target",), "on_target": ("on_target",)}
_SIDES = {
    "above": (">",),
    "below": ("<",),
    "at_least": (">=",),
    "at_most": ("<=",),
    "or_more": (">=",),
    "or_less": ("<=",),
}
_FUNCTIONS = ("average", "median")


class Quotes:
    def __init__(self, parse: Parse, selections: Sequence[Selection], small_talk: Sequence[str]):
        self.parse, self.context, self.spans, self.selections = parse, parse.context, parse.spans, selections
        self.uses = [pair for each in selections for pair in uses(each.list, each.asked)]
        self.written = [node for each in selections for node in tree.walk(each.asked)]
        self.inherited = set(tree.walk(self.context.previous))
        self.aside = {at for text in small_talk for at in self._places(text, strictly=False)}
        self.small_talk = small_talk

    def check(self) -> list[str]:
        """The notices to give with the answer. Raises NotUnderstood if it may answer another question."""
        quoted = {at for node in self.written for at in self._places(node.said)}
        if unquoted := [at for at in self._meaningful() if at not in quoted | self.aside]:
            raise refusals.unknown_words(self._runs(unquoted))
        self._check_names()
        self._check_figures()
        self._check_operators()
        for selection in self.selections:
            self._check_conditions(selection.list, selection.asked, "")
        return list(self._notices())

    def _places(self, said: str, strictly: bool = True) -> set[int]:
        wanted, found = [word_of(word) for word in split(clean(said))], self.context.words
        runs = [at for at in range(len(found)) if wanted and found[at : at + len(wanted)] == wanted]
        if strictly and not set(wanted) <= {*found, ",", ";", ":"}:
            raise _added(said)
        return {at + n for at in runs for n in range(len(wanted))} or {
            at for at, word in enumerate(found) if word in wanted
        }

    def _meaningful(self) -> list[int]:
        idle = {at for span in self.spans.passed_over() for at in range(span.start, span.end)}
        idle |= {span.start for span in self.spans.operators if span.value in ("and", "comma", "count")}
        return [at for at in range(len(self.context.words)) if at not in idle]

    def _runs(self, places: list[int]) -> list[str]:
        starts = [at for at in places if at - 1 not in places]
        ends = [at + 1 for at in places if at + 1 not in places]
        return [self.context.typed(start, end) for start, end in zip(starts, ends, strict=True)]

    def _has_another_use(self, span: Span, others: Sequence[Span]) -> bool:
        return all(
            any(o.start <= at < o.end for o in others) or self.spans.passable[at]
            for at in range(span.start, span.end)
        )

    def _check_names(self) -> None:
        """A word that plainly names something in the register has a use in the plan, small talk or not."""
        used = [span for span in (*self.spans.names, *self.spans.in_part) if self._is_used(span.value)]
        grammar = [*self.spans.operators, *self.spans.verbs, *self.spans.figures]
        texts = [
            at
            for node in self.written
            if isinstance(node, tree.Words | tree.About)
            for at in self._places(node.said)
        ]
        others = [*used, *grammar, *(Span(at, at + 1, "") for at in texts)]
        for span in self.spans.names:
            is_a_person = isinstance(span.value, Val) and span.value.column.type.name == "person"
            is_plain = span.cost <= _SURE and (
                not isinstance(span.value, Val) or span.value.doubt is not None
            )
            is_aside = set(range(span.start, span.end)) <= self.aside and (
                is_a_person or isinstance(span.value, Col)
            )
            is_here = (
                span.value.column.of if isinstance(span.value, Val) else span.value.list
            ) in self.context.filled
            if is_plain and is_here and not is_aside and not self._has_another_use(span, others):
                raise _lacking(self.context.typed(span.start, span.end))

    def _is_used(self, value: object) -> bool:
        if isinstance(value, Noun):
            return any(value.list in lists_used(each.list, each.asked) for each in self.selections)
        if isinstance(value, Col):
            return any(
                value.column in columns_used(each.list, each.asked) for each in self.selections
            ) or value.column.key in ("title", "reference")
        said = {
            name
            for _of, node in self.uses
            for name in (*getattr(node, "values", ()), getattr(node, "value", None))
        }
        return isinstance(value, Val | Rec) and bool(
            said & set(value.values if isinstance(value, Val) else value.references)
        )

    def _check_figures(self) -> None:
        """Each number and date of the plan is the question's, and each of the question's is in the plan."""
        figures = [span for span in self.spans.figures if not set(range(span.start, span.end)) <= self.aside]
        constants = [node for node in self.written if isinstance(node, tree.Constant | tree.Today)]
        numbers = {
            node.value
            for node in constants
            if isinstance(node, tree.Constant) and not isinstance(node.value, str)
        }
        numbers |= {node.limit for node in self.written if isinstance(node, tree.Query) and node.limit}
        days = {day for node in constants if (day := self._day(node))}
        explained = [span for span in figures if self._amounts(span.value) & (numbers | days)]
        allowed = {
            0,
            1,
            100,
            self.context.today,
            *(each for span in figures for each in self._amounts(span.value)),
        }
        allowed |= {
            node.value if isinstance(node, tree.Constant) else getattr(node, "limit", None)
            for node in self.inherited
        }
        allowed |= {self._day(node) for node in self.inherited}
        if invented := (numbers | days) - allowed:
            raise _added(str(min(map(str, invented))).removesuffix(".0"))
        names = [span for span in (*self.spans.names, *self.spans.in_part) if self._is_used(span.value)]
        texts = [
            Span(at, at + 1, "")
            for node in self.written
            if isinstance(node, tree.Words | tree.About | tree.Among | tree.Starts)
            for at in self._places(node.said)
        ]
        for span in figures:
            typed = self.context.typed(span.start, span.end)
            is_sure = any(map(str.isdigit, typed)) or (
                isinstance(span.value, Period) and span.end > span.start + 1
            )
            if is_sure and not self._has_another_use(span, [*explained, *names, *texts]):
                raise _lacking(typed)

    def _day(self, node: tree.Node) -> date | None:
        if isinstance(node, tree.Today):
            return self.context.today + relativedelta(months=node.months, days=node.days)
        text = node.value if isinstance(node, tree.Constant) and isinstance(node.value, str) else ""
        return date.fromisoformat(text) if len(text) == 10 and text[:4].isdigit() and text[4] == "-" else None

    def _amounts(self, value: object) -> set[object]:
        """The numbers or days that a plan may make of it."""
        if isinstance(value, Num):
            return {value.value * scale for scale in (1, 1e3, 1e6, 1e-3)} | {str(int(value.value))}
        ends: list[date] = []
        if isinstance(value, Duration):
            ends = [self.context.today + value.length, self.context.today - value.length]
        elif isinstance(value, Period):
            years = (0,) if value.has_year else (-1, 0, 1)
            ends = [day + relativedelta(years=n) for day in (value.first, value.last) if day for n in years]
        spans = {abs((day - self.context.today).days) for day in ends if isinstance(value, Duration)}
        return {day + timedelta(days=n) for day in ends for n in (-1, 0, 1)} | spans

    def _check_operators(self) -> None:
        named = [span for span in (*self.spans.names, *self.spans.in_part) if self._is_used(span.value)]
        named += [
            Span(at, at + 1, "")
            for node in self.written
            if isinstance(node, tree.Words | tree.About)
            for at in self._places(node.said)
        ]
        for span in self.spans.operators:
            longer = [
                o
                for o in (*self.spans.operators, *self.spans.figures)
                if o.start <= span.start and span.end <= o.end and o.end - o.start > span.end - span.start
            ]
            tags = {o.value for o in self.spans.operators if (o.start, o.end) == (span.start, span.end)}
            is_free = not (
                longer
                or self.spans.passable[span.start]
                or self._has_another_use(span, named)
                or span.start in self.aside
            )
            if (
                is_free
                and not any(self._is_honoured(tag, span) for tag in tags)
                and any(self._is_honoured(tag, span) is False for tag in tags)
            ):
                raise _lacking(self.context.typed(span.start, span.end))

    def _is_honoured(self, tag: str, span: Span) -> bool | None:
        """None for an operator that needs no node of its own."""
        nodes = [node for _of, node in self.uses]
        if tag in _DENIALS:
            return any(map(_denies, self.written))
        if tag == "or":
            return len(self.selections) > 1 or any(
                isinstance(n, tree.AnyOf)
                or len(getattr(n, "values", ())) > 1
                or getattr(n, "operator", "") in (">=", "<=")
                for n in self.written
            )
        if (
            tag in ("every", "only")
            and span.start > self.context.opening + 1
            and any(isinstance(n, tree.Linked) and n.where and "." in n.link for n in self.written)
        ):
            return any(
                getattr(n, "quantifier", "some") != "some"
                or getattr(n, "over", None)
                or getattr(n, "per", None)
                or getattr(n, "by", None)
                for n in self.written
            )
        if tag in _STATES:
            return any(isinstance(n, tree.Compare) or getattr(n, "state", "") in _STATES[tag] for n in nodes)
        if tag == "open":
            return any(
                getattr(n, "state", "") in ("open", "finished")
                or of.roles.get("status") == getattr(n, "column", 0)
                for of, n in self.uses
            )
        if tag in _SIDES and any(
            isinstance(o.value, Num) and o.start in (span.end, span.end + 1) or o.end == span.start
            for o in self.spans.figures
        ):
            is_denied = any(o.value == "not" and o.end == span.start for o in self.spans.operators)
            compares = [n for n in self.written if isinstance(n, tree.Compare)]
            return (
                is_denied
                or any(n.operator in _SIDES[tag] or not isinstance(n.right, tree.Constant) for n in compares)
                or (not compares and any(isinstance(n, tree.Linked) for n in self.written))
            )
        if tag in _FUNCTIONS:
            return any(getattr(n, "function", "") == tag for n in self.written)
        if tag in ("highest", "lowest", "most", "fewest", "latest", "earliest"):
            descending = tag in ("highest", "most", "latest")
            is_ranked = any(
                isinstance(n, tree.Order) and (n.descending == descending or tag == "most")
                for n in self.written
            )
            return is_ranked or any(
                getattr(n, "function", "") in (("max", "latest") if descending else ("min",))
                for n in self.written
            )
        return None

    def _check_conditions(self, list_: List, node: tree.Node, said: str) -> None:
        """Each condition stands for some words. A name is the question's, and "or" and "not" are not made up."""
        said = node.said or ("" if isinstance(node, tree.Query) else said)
        if node in self.inherited:
            return
        unknown = set(self.spans.unknown)
        tags = {span.value for span in self.spans.operators}
        if isinstance(node, _LEAVES) and not (said or any(each.said for each in tree.walk(node))):
            raise _added(self._described(node))
        if (
            isinstance(node, tree.AnyOf)
            and not tags & {"or", "either", "neither", "nor", "also", "comma"}
            and not self._is_one_column(node)
        ):
            raise _added(_("or"))
        if (
            isinstance(node, tree.Not)
            and not isinstance(node.of, tree.Empty | tree.Within)
            and not (tags & {*_DENIALS, "every", "only", "not_both", "compliance"} or unknown)
        ):
            raise _added(self._described(node))
        if isinstance(node, tree.Among):
            self._check_values(node, self._places(said))
        if isinstance(node, tree.Is | tree.Empty) and not self._may_say(self._places(said)):
            raise _added(self._described(node))
        if (
            isinstance(node, tree.Words)
            and not set(name_key(node.text).split()) & set(self.context.words)
            and not self._places(said) & unknown
        ):
            raise _added(self._described(node))
        for child in tree.children(node):
            self._check_conditions(list_, child, said if not isinstance(node, tree.Query) else "")

    def _is_one_column(self, node: tree.AnyOf) -> bool:
        return len({getattr(each, "column", each) for each in node.of}) == 1

    def _may_say(self, places: set[int]) -> bool:
        """The words are more than the list's name."""
        nouns = {
            at
            for span in self.spans.names
            if isinstance(span.value, Noun)
            for at in range(span.start, span.end)
        }
        return any(at not in nouns and not self.spans.passable[at] for at in places)

    def _check_values(self, among: tree.Among, places: set[int]) -> None:
        spans = [
            span
            for span in (*self.spans.names, *self.spans.in_part)
            if not set(range(span.start, span.end)) <= self.aside
        ]
        named = {
            name
            for span in spans
            for name in getattr(span.value, "values", getattr(span.value, "references", ()))
        }
        named |= {name for node in self.inherited for name in getattr(node, "values", ())}
        named |= {self.context.record.reference} if self.context.record else set()
        column = next(of.columns[among.column] for of, node in self.uses if node is among)
        may_be_reworded = column.type in (CHOICE, CHOICES, YES_NO) and (
            self._may_say(places) or column.is_flag
        )
        is_typed = any(name_key(name) in name_key(self.context.text) for name in among.values)
        plain = {
            span.value.values
            for span in spans
            if isinstance(span.value, Val) and span.value.column is column and span.cost <= _SURE
        }
        is_fully_named = all(
            any(s.start <= at < s.end for s in spans if s.cost <= _SURE) or self.spans.passable[at]
            for at in places
        )
        if (
            not set(among.values) <= named
            and not is_typed
            and not (may_be_reworded and not (plain and is_fully_named))
        ):
            raise _added(self._described(among))
        if not set(among.values) <= named and plain and is_fully_named:
            raise _added(self._described(among))

    def _described(self, node: tree.Node) -> str:
        of = next(of for of, each in self.uses if each is node)
        describer = self.selections[0].describer
        if isinstance(node, tree.Order):
            return describer.order(of, node)
        if isinstance(node, tree.Query):
            return of.plural
        is_a_value = isinstance(
            node,
            tree.Field
            | tree.Part
            | tree.Aggregate
            | tree.Share
            | tree.Difference
            | tree.Constant
            | tree.Today
            | tree.Overall,
        )
        return (describer.value if is_a_value else describer.condition)(of, node)  # type: ignore[operator]

    def _notices(self) -> Iterator[str]:
        """What the model made of each word that askgrc does not know."""
        unknown = set(self.spans.unknown) | {
            at for span in self.spans.in_part for at in range(span.start, span.end)
        }
        unknown -= {
            at
            for span in (*self.spans.names, *self.spans.operators, *self.spans.verbs, *self.spans.figures)
            for at in range(span.start, span.end)
        }
        for node in sorted(self.written, key=lambda node: isinstance(node, tree.Query)):
            if words := sorted(self._places(node.said) & unknown):
                unknown -= set(words)
                is_named = any(
                    isinstance(span.value, Noun)
                    and self._is_used(span.value)
                    and span.value.list.name == getattr(node, "list", "")
                    for span in self.spans.names
                )
                if isinstance(node, tree.Query) and is_named and not (node.show or node.test):
                    raise refusals.unknown_words(self._runs(words))  # "cyber risks" are not all the risks
                if not isinstance(node, tree.Words | tree.About):
                    yield _("I read “{typed}” as “{meant}”.").format(
                        typed=" … ".join(self._runs(words)), meant=self._described(node)
                    )
        if left := sorted(unknown & self.aside):
            nouns = [
                span
                for span in self.spans.names
                if isinstance(span.value, Noun) and self._is_used(span.value)
            ]
            gaps = (
                self.context.text[self.context.tokens[at].end : self.context.tokens[at + 1].start]
                for at in left
                if any(n.start == at + 1 for n in nouns)
            )
            if any(not gap.strip() for gap in gaps):
                raise refusals.unknown_words(self._runs(left))
            yield _("I took {words} to add no condition.").format(
                words=refusals.quoted(self._runs(sorted(self.aside)))
            )


def _denies(node: tree.Node) -> bool:
    opposites = getattr(node, "state", "") in ("open", "off_target", "finished") or getattr(
        node, "values", ()
    ) == ("no",)
    is_a_bound = isinstance(node, tree.Compare) and bool(
        set(split(node.said.lower())) & {"no", "not", "pas", "never", "jamais", "without", "sans", "t"}
    )
    return (
        isinstance(node, tree.Not | tree.Empty)
        or is_a_bound
        or getattr(node, "quantifier", "") == "none"
        or opposites
    )


def _lacking(words: str) -> NotUnderstood:
    message = _("The model’s plan left out or changed part of your question: {condition}.")
    return NotUnderstood(message.format(condition=words), [words])


def _added(condition: str) -> NotUnderstood:
    return NotUnderstood(
        _("The model added a condition that you did not ask for: {condition}.").format(condition=condition)
    )

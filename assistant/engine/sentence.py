"""The local sentence: written from the results alone, so it cannot be wrong about them."""

from collections.abc import Iterable

from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from assistant.planner.plan import Step, parent_steps, tree_of
from assistant.query import tree
from assistant.query.describe import lower_first
from assistant.query.describe_past import CHANGE
from assistant.query.footing import columns_used
from assistant.query.results import Card, Fact, Figure, Group, Result
from assistant.query.serial import url_of
from assistant.query.series import periods_of
from assistant.query.topics import has_topic
from assistant.register import catalog, words
from assistant.register.formats import format_number
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.compliance import RATE

_GROUPS_SAID = 8
_RECORDS_SAID = 5
_TITLES_SAID = 3
_LONGEST_TEXT = 240


def local_sentence(steps: list[Step], results: list[Result]) -> str:
    parents = parent_steps(steps)
    asked = [
        _Wording(result)
        for number, result in enumerate(results, 1)
        if number not in parents and not result.error
    ]
    if len(asked) > 2 and all(each.is_a_plain_list for each in asked):
        return _across(asked)
    return " ".join(each.sentence() for each in asked)


def _across(asked: list["_Wording"]) -> str:
    if len({each.list for each in asked}) < len(asked):  # Only their conditions tell them apart.
        return " ".join(each.sentence() for each in asked)
    found = [each.list.counted(each.result.total) for each in asked if each.result.total]
    if not found:
        return _("Nothing matches in any list ({conditions}).").format(conditions=asked[0].conditions)
    return _("Found: {counts}.").format(counts=", ".join(found))


class _Wording:
    """Of one result. The answer comes first, and no more is listed than can be read at a glance."""

    def __init__(self, result: Result):
        self.result, self.list = as_ranked(result), catalog.current()[result.kind or ""]
        self.query = tree_of(result) or tree.Query(self.list.name)

    @property
    def is_a_plain_list(self) -> bool:
        query = self.query
        return not (query.by or query.measures or query.test or self.result.figures)

    def sentence(self) -> str:
        return " ".join(filter(None, self._sentences()))

    def _sentences(self) -> list[str]:
        result, query = self.result, self.query
        if query.test:
            return self._verdict()
        if periods_of(query):
            return self._over_time()
        if not result.total:
            return [self._none()]
        if result.tool == COMPLIANCE_SUMMARY:
            return self._each_with([RATE])
        if has_topic(query):
            return [_("Nearest in meaning: {records}.").format(records=self._first_names())]
        if query.by:
            is_of_one_record = result.total == 1 and result.records and not (query.measures or query.having)
            return self._one(result.records[0]) if is_of_one_record else self._grouped()
        if query.per:
            return self._best_of_each()
        if query.order:
            return self._ranked(query.order)
        if result.figures:
            return [*self._figures(result.figures), self._changes()]
        if result.total == 1 and result.records:
            return [self._counted(), self._changes()] if self._changes() else self._one(result.records[0])
        return [self._counted(), *(self._each_with(query.show) if query.show else [])]

    def _changes(self) -> str:
        """Of the one record that was found."""
        cards = self.result.records if self.result.total == 1 else []
        told = [_said(_name(card), fact.text) for card in cards for fact in _facts(card, [CHANGE])]
        return " ".join(
            [*told, *(_with_facts(card, self.query.show) for card in cards if told and self.query.show)]
        )

    def _over_time(self) -> list[str]:
        """Its latest periods, unless they are ranked."""
        groups = self.result.groups[:_GROUPS_SAID] if self.query.order else self.result.groups[-_GROUPS_SAID:]
        subject = capfirst(self.list.plural) + (f" ({self.conditions})" if self.conditions else "")
        heading = [subject, *(lower_first(self._chip(place)) for place in ("measures.0", "by.0", "having"))]
        items = [f"{group.label} ({size_of(group)})" for group in groups]
        items += _more(len(self.result.groups) - len(groups))
        return [
            _said(
                ", ".join(filter(None, [*heading, lower_first(self._group_order())])),
                ", ".join(items) or _("none"),
            )
        ]

    def _chip(self, place: str) -> str:
        return next((chip.text for chip in self.result.chips if chip.place == place), "")

    @property
    def conditions(self) -> str:
        chips = self.result.chips
        said = (
            [chip.text for chip in chips if chip.place.startswith(("where", "as_of"))]
            if chips
            else self.result.reading
        )
        return _listed(map(lower_first, said))

    def _none(self) -> str:
        if not self.list.kind:
            subject = _("No record of “{list}”").format(list=self.list.title)
        elif words.kind_entry(self.list.name).get("feminine"):
            subject = pgettext("feminine", "No {kind}").format(kind=self.list.singular)
        else:
            subject = pgettext("masculine", "No {kind}").format(kind=self.list.singular)
        if self.result.matching:  # Some match, but none has a place in the ranking.
            return f"{self._counted()} {_said(self._chip('order'), _('no value'))}"
        if self.conditions:
            return _("{none} matches ({conditions}).").format(none=subject, conditions=self.conditions)
        return _("{none} is in the register that you can see.").format(none=subject)

    def _counted(self) -> str:
        count = max(self.result.total, self.result.matching)
        records = self.list.counted(count)
        if not self.conditions:
            return ngettext("There is {records}.", "There are {records}.", count).format(records=records)
        pattern = ngettext("{records} matches ({conditions}).", "{records} match ({conditions}).", count)
        return pattern.format(records=records, conditions=self.conditions)

    def _counted_if_filtered(self) -> str:
        return self._counted() if self.conditions else ""

    def _verdict(self) -> list[str]:
        verdict, evidence = self.result.figures[0].text, " ".join(filter(None, self._evidence()))
        if evidence[0].isdigit():  # "No. 11 risks" would be read as a number.
            return [_said(verdict, evidence.removesuffix("."))]
        return [f"{verdict}.", evidence]

    def _evidence(self) -> list[str]:
        """What follows a yes or a no."""
        result = self.result
        verdict, *figures = result.figures
        if not result.total:
            return [self._none()]
        if figures:
            return self._figures(figures)
        if result.total == 1 and result.records:
            return [
                _with_facts(
                    result.records[0], self._columns_in(self.query.test) or self._columns_in(self.query)
                )
            ]
        tested = (node for node in tree.walk(self.query.test) if isinstance(node, tree.Compare))
        allows_no_exception = any(_counts_exceptions(compare) for compare in tested)
        if allows_no_exception and not verdict.value:
            return [self._counted(), _("Exceptions include {records}.").format(records=self._first_names())]
        return [self._counted()]

    def _columns_in(self, node: tree.Node | None) -> list[str]:
        return [column.key for column in columns_used(self.list, node) if column.of is self.list]

    def _one(self, card: Card) -> list[str]:
        query = self.query
        asked = [*query.show, *(value.column for value in query.by if isinstance(value, tree.Field))]
        if isinstance(query.where, tree.Among) and query.where.column == "reference":
            return [_with_facts(card, asked)]
        return [self._counted(), _with_facts(card, asked) if asked else f"{_name(card)}."]

    def _each_with(self, columns: Iterable[str]) -> list[str]:
        cards = self.result.records[:_RECORDS_SAID]
        rest = self.result.total - len(cards)
        more = _("And {count} more.").format(count=format_number(rest)) if rest > 0 else ""
        return [*(_with_facts(card, columns) for card in cards), more]

    def _first_names(self) -> str:
        return _listed(map(_name, self.result.records[:_TITLES_SAID]))

    def _figures(self, figures: list[Figure]) -> list[str]:
        counted = self._counted_if_filtered()
        over_all = _("over {records}").format(records=self.list.counted(self.result.total))

        def text(figure: Figure) -> str:
            is_already_said = counted and figure.base == over_all
            return f"{figure.text} ({figure.base})" if figure.base and not is_already_said else figure.text

        return [counted, *(_said(figure.label, text(figure)) for figure in figures)]

    def _grouped(self) -> list[str]:
        result, query = self.result, self.query
        if result.figures:
            opening = self._figures(result.figures)
        else:
            opening = [self._counted_if_filtered() if query.limit or query.having else self._counted()]
        if self._is_a_long_series():
            return [*opening, self._series()]
        heading = [self._chip("by.0"), lower_first(self._chip("having")), lower_first(self._group_order())]
        items = [f"{group.label} ({size_of(group)})" for group in result.groups[:_GROUPS_SAID]]
        items += _more(len(result.groups) - _GROUPS_SAID)
        return [*opening, _said(", ".join(filter(None, heading)), ", ".join(items) or _("none"))]

    def _group_order(self) -> str:
        order = self.query.order
        if order and order.by == tree.COUNT:
            pattern = _("the most {kinds}") if order.descending else _("the fewest {kinds}")
            return pattern.format(kinds=lower_first(self.list.plural))
        return self._chip("order") if order and tree.is_measure(order.by) else ""

    def _is_a_long_series(self) -> bool:
        query, groups = self.query, self.result.groups
        is_whole = not (query.order or query.having or query.limit) and len(groups) < tree.MOST_SHOWN
        return isinstance(query.by[0], tree.Part) and is_whole and len(self._periods()) > _GROUPS_SAID

    def _periods(self) -> dict[str, tuple[float, Group]]:
        sizes = ((amount_of(group), group) for group in self.result.groups if group.value)
        return {group.label: (size, group) for size, group in sizes if size is not None}

    def _series(self) -> str:
        periods = self._periods()
        first, *_between, last = periods
        peak, highest = max(periods.values(), key=lambda pair: pair[0])
        at_the_peak = [label for label, (size, _group) in periods.items() if size == peak]
        is_rare = len(at_the_peak) <= _TITLES_SAID
        when = ", ".join(at_the_peak) if is_rare else _("{count} times").format(count=len(at_the_peak))
        pattern = _("{heading}, from {first} to {last}, the peak is {size} ({when}).")
        return pattern.format(
            heading=self._chip("by.0"), first=first, last=last, size=size_of(highest), when=when
        )

    def _ranked(self, order: tree.Order) -> list[str]:
        result = self.result
        if 1 < result.total < result.matching:
            pattern = _("First {count} of {records}")
            cut = pattern.format(count=result.total, records=self.list.counted(result.matching))
            opening = f"{cut} ({self.conditions})." if self.conditions else f"{cut}."
        else:
            opening = self._counted_if_filtered() if result.total == 1 else self._counted()
        return [opening, _said(self._chip("order"), self._with_values([order.by]))]

    def _best_of_each(self) -> list[str]:
        query = self.query
        heading = f"{self._chip('per')}, {lower_first(self._chip('order'))}"
        if self.conditions:
            heading = f"{heading} ({self.conditions})"
        return [_said(heading, self._with_values([query.per, query.order.by if query.order else None]))]

    def _with_values(self, values: list[tree.Value | None]) -> str:
        """The first records, each with what it was ranked on."""
        cards = self.result.records[:_TITLES_SAID]
        keys = [value.column for value in values if isinstance(value, tree.Field) and not value.via]
        roles = self.list.roles
        if roles.get("event") in keys and "rank" in roles:  # Of the latest one, its size is what is wanted.
            keys.append(roles["rank"])
        items = []
        for card in cards:
            computed = [fact.name for fact in card.facts if fact.name.startswith("computed_")]
            texts = ", ".join(map(_text, _facts(card, [*keys, *computed, *self.query.show])))
            items.append(f"{_name(card)} ({texts})" if texts else _name(card))
        return _listed([*items, *_more(self.result.total - len(cards))])


def as_ranked(result: Result) -> Result:
    """A named tool's limit cuts only its cards. As an answer, its ranking is those first records alone."""
    query = tree_of(result)
    if not query or not query.limit or query.by or query.per or result.total <= query.limit:
        return result
    return result.model_copy(update={"total": query.limit, "matching": result.total, "url": url_of(query)})


def amount_of(group: Group) -> float | None:
    """Its first figure, or else its count. None if that figure is no number."""
    value = group.figures[0].value if group.figures else group.count
    return value if isinstance(value, int | float) else None


def size_of(group: Group) -> str:
    return " · ".join(figure.text for figure in group.figures) or format_number(group.count)


def _counts_exceptions(compare: tree.Compare) -> bool:
    is_a_count = isinstance(compare.left, tree.Aggregate) and compare.left.function == "count"
    is_none = compare.operator == "=" and compare.right == tree.Constant(0)
    return is_a_count and is_none and compare.left != tree.COUNT


def _with_facts(card: Card, names: Iterable[str]) -> str:
    """With all that the card has, if it has none of those named."""
    facts = _facts(card, names) or card.facts
    pattern = _("{label} is {value}")
    said = [pattern.format(label=lower_first(fact.label), value=_text(fact)) for fact in facts]
    return _said(_name(card), ", ".join(said)) if said else f"{_name(card)}."


def _facts(card: Card, names: Iterable[str]) -> list[Fact]:
    return [fact for name in dict.fromkeys(names) for fact in card.facts if fact.name == name]


def _text(fact: Fact) -> str:
    return Truncator(fact.text.rstrip(".")).chars(_LONGEST_TEXT) or _("not set")


def _name(card: Card) -> str:
    reference = card.number or card.reference
    if card.title in (reference, ""):
        return reference
    title = Truncator(card.title).chars(_LONGEST_TEXT)
    return _("{reference} “{title}”").format(reference=reference, title=title)


def _said(heading: str, items: str) -> str:
    return _("{heading}: {items}.").format(heading=heading, items=items)


def _listed(items: Iterable[str]) -> str:
    return pgettext("between the items of a list", "; ").join(items)


def _more(count: int) -> list[str]:
    return [_("{count} more").format(count=format_number(count))] if count > 0 else []

"""The management review pack."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.register.access import may_read
from assistant.register.formats import format_day, format_number
from assistant.register.lists import List
from assistant.register.models import Person, Record
from assistant.register.models.people import scopes_within
from assistant.register.text import name_key
from assistant.reports.blocks import Block, Entry, Front, Heading, Note, Paragraph, Table
from assistant.reports.changes import Changes, overview
from assistant.reports.exhibits import titled
from assistant.reports.orders import OWN_SECTION, PackOrder
from assistant.reports.reader import Reader, one_record, scopes_of
from assistant.reports.sections import SECTIONS, Section, exhibits_of, key_figures, other_lists

_REVIEWS = "management_reviews"


class Pack:
    """Raises Denied or NotUnderstood."""

    def __init__(self, person: Person, order: PackOrder):
        self.author, self.today = person.name, timezone.localdate()
        self.review = one_record(person, _REVIEWS, order.review) if order.review else None
        self.reader = Reader(_within_scope_of(self.review, person))
        self.previous = None if order.since else self._previous_review()
        self.since = date.fromisoformat(self.previous.values["held_date"]) if self.previous else order.since
        if self.since and self.since >= self.today:
            raise NotUnderstood(_("The day to compare with must be in the past."))
        if later := self._this_and_later_reviews():
            self.reader.bounds["decisions"] = tree.Not(tree.Among("review", later))
        self.sections = _sections(person, order.sections)
        lists = (self.reader.lists[name] for section in self.sections for name in section.lists)
        self.filled = [list_ for list_ in lists if self.reader.has(list_)]
        self.changes = {each: Changes(self.reader, each, self.since) for each in self.filled if self.since}

    def _previous_review(self) -> Record | None:
        """The last that was held before this one: of the same scope, if there is one."""
        held, review, person = tree.Field("held_date"), self.review, self.reader.person
        day = review and (review.values.get("held_date") or review.values.get("planned_date"))
        before = tree.Compare(held, "<", tree.Constant(min(day or "9", str(self.today))))
        with suppress(NotUnderstood):
            found = self.reader.select(tree.Query(_REVIEWS, before, order=tree.Order(held, True))).records
            if review:
                return found.filter(scope=review.scope_id).first() or found.first()
            # One of a part of the register tells nothing of when the rest was last reviewed.
            of_all = (each for each in found if _within_scope_of(each, person).reach == person.reach)
            return next(of_all, None) or found.first()
        return None

    def _this_and_later_reviews(self) -> tuple[str, ...]:
        """If it has been held. Their decisions are not those of earlier reviews."""
        if not (day := self.review and self.review.values.get("held_date")):
            return ()
        since = tree.Compare(tree.Field("held_date"), ">=", tree.Constant(day))
        reviews = self.reader.unchecked(self.reader.lists[_REVIEWS], since).records
        return tuple(reviews.values_list("reference", flat=True))

    def contents(self, on_progress: Callable[[int, int], None]) -> tuple[Front, list[Block]]:
        blocks = list(self._summary())
        for number, section in enumerate(self.sections, 1):
            on_progress(number, len(self.sections) + 1)
            blocks += [
                Heading(f"{number}. {section.title}", starts_a_page=number == 1),
                *self._section(section),
            ]
        return self._front(), blocks

    def _front(self) -> Front:
        since = format_day(self.since, "long") if self.since else _("Nothing: no earlier review was found")
        if self.previous:
            since += f" ({self.previous.reference}, {self.previous.shown_title})"
        facts = [
            (_("Scope"), scopes_of(self.reader.person)),
            (_("Figures as of"), format_day(self.today, "long")),
            (pgettext("a day", "Compared with"), since),
            (_("Prepared by"), self.author),
            *self.reader.warnings(),
        ]
        subtitle = f"{self.review.shown_title} ({self.review.reference})" if self.review else ""
        return Front(str(PackOrder.title), subtitle, self.author, facts)

    def _summary(self) -> Iterator[Block]:
        yield Heading(pgettext("of a document", "Summary"))
        yield Paragraph(
            _(
                "The sections follow the inputs of a management review in clause 9.3.2 of ISO/IEC 27001. "
                "A date in red has passed, and a dash is a figure that the register cannot give."
            )
        )
        rows = [row for number, each in enumerate(self.sections, 1) for row in self._figures(number, each)]
        header = [
            _("Section"),
            _("Key figure"),
            *(format_day(day) for day in (self.since, self.today) if day),
        ]
        if self.since and all(row[2].text in ("", "–") for row in rows):
            header, rows = [*header[:2], header[3]], [[*row[:2], row[3]] for row in rows]
        yield Table("", header, rows, frozenset(range(2, len(header))))
        yield from overview(list(self.changes.values()))

    def _figures(self, number: int, section: Section) -> list[list[Entry]]:
        rows = []
        for list_ in (each for each in self.filled if each.name in section.lists):
            figures = {
                label: query
                for label, where in key_figures(list_).items()
                if self.reader.count(query := tree.Query(list_.name, where)) is not None
            }
            for label, query in (figures or {capfirst(list_.plural): tree.Query(list_.name)}).items():
                earlier = [self._count_then(query, self.since)] if self.since else []
                rows.append([label, *earlier, format_number(self.reader.count(query) or 0)])
        lists = [self.reader.lists[name] for name in section.lists]
        is_closed = lists and not any(may_read(self.reader.person, each) for each in lists)
        absence = _("Not open to the author") if is_closed else _("No data")
        rows = rows or [[absence, *[""] * (2 if self.since else 1)]]
        name = f"{number}. {section.title}"
        return [[Entry("" if at else name), *map(Entry, row)] for at, row in enumerate(rows)]

    def _count_then(self, query: tree.Query, day: date) -> str:
        with suppress(NotUnderstood):
            selection = self.reader.select(replace(query, as_of=tree.Constant(str(day))))
            if not selection.notices:  # Otherwise some of its sheets came later.
                return format_number(selection.tally.count)
        return "–"

    def _section(self, section: Section) -> Iterator[Block]:
        if section.clause:
            yield Note(_("ISO/IEC 27001, clause 9.3.2 {part}").format(part=section.clause))
        if not section.lists:
            yield Paragraph(
                _("No list of the register is given for this input. It is to be covered in the meeting.")
            )
        lists = [self.reader.lists[name] for name in section.lists]
        has_a_stand_in = any(not list_.kind for list_ in lists)
        for list_ in lists:
            if list_ not in self.filled:
                yield from [] if has_a_stand_in else [Paragraph(self._absence(list_))]
                continue
            yield from exhibits_of(self.reader, list_, self.since)
            if list_ in self.changes:
                yield from self.changes[list_].details()

    def _absence(self, list_: List) -> str:
        person = self.reader.person
        if not may_read(person, list_):
            return titled(capfirst(list_.plural), _("not open to the author of this pack."))
        where = _("the register holds none.") if person.reach is None else _("none in this scope.")
        return titled(capfirst(list_.plural), where)


def _within_scope_of(review: Record | None, person: Person) -> Person:
    """A review of one scope is given what someone who is limited to that scope would see."""
    if not (review and review.scope_id):
        return person
    within = scopes_within([review.scope_id])
    if not Record.objects.filter(list="scopes").exclude(pk__in=within).exists():
        return person
    reader = copy.copy(person)
    reader.reach = within if person.reach is None else within & person.reach
    return reader


def _sections(person: Person, placed: dict[str, str]) -> list[Section]:
    sections, own = dict(SECTIONS), []
    others = other_lists(person)
    for list_, key in {_among(others, name): key for name, key in placed.items()}.items():
        if key == OWN_SECTION:
            own.append(Section(capfirst(list_.plural), lists=(list_.name,)))
        else:
            sections[key] = replace(sections[key], lists=(*sections[key].lists, list_.name))
    return [*sections.values(), *own]


def _among(lists: list[List], name: str) -> List:
    for list_ in lists:
        if name == list_.name or name_key(name) == name_key(list_.plural):
            return list_
    message = _("“{name}” is no list that can be added. Choose among: {options}.")
    raise NotUnderstood(message.format(name=name, options=", ".join(each.name for each in lists) or "–"))

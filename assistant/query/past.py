"""What a query asks of history, and whether history goes back that far."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import BeyondHistory, NoHistory, NotUnderstood
from assistant.query.footing import lists_used, uses
from assistant.query.paths import day_in, ends_of
from assistant.register.access import visible_past
from assistant.register.formats import format_day
from assistant.register.lists import List
from assistant.register.models import Action, Person
from assistant.register.models.history import EVENTS

_FIRST_COPY = timedelta(days=31)
"""A period may begin this long before history does: a monthly copy is dated at its month's end."""


@dataclass
class Extent:
    """Of a list's history, as far as one person may see it."""

    person: Person
    list: List

    def _day(self, actions: tuple[Action, ...], is_last: bool = False) -> date | None:
        states = visible_past(self.person, self.list).filter(is_undone=False)
        days = states.order_by("-day" if is_last else "day").values_list("day", flat=True)
        found = [day for action in actions if (day := days.filter(action=action).first())]
        return (max if is_last else min)(found, default=None)

    @cached_property
    def begins(self) -> date:
        """Raises NotUnderstood."""
        if day := self._day((Action.FIRST, *EVENTS)):
            return day
        message = _("There are no {kinds} that you can see.")
        raise NotUnderstood(message.format(kinds=self.list.plural), [self.list.plural])

    @cached_property
    def first_change(self) -> date | None:
        return self._day(EVENTS)

    @cached_property
    def last_change(self) -> date | None:
        return self._day(EVENTS, is_last=True)

    def check_day(self, day: date) -> Iterator[str]:
        """Gives what the answer must say of it. Raises NotUnderstood."""
        if day > timezone.localdate():
            raise BeyondHistory(_("I cannot tell how things will stand on a day that is yet to come."))
        if day < self.begins:
            raise self._too_early()
        yield from self._later_sheets(day)

    def check_period(self, first: date | None, last: date | None) -> Iterator[str]:
        """As `check_day`, for the changes of a period."""
        begins, today = self.begins, timezone.localdate()
        if first and first > today:
            raise BeyondHistory(_("I cannot tell how things will stand on a day that is yet to come."))
        if last and not first:
            raise self._too_early()
        if first and begins - first > min(_FIRST_COPY, min(last or today, today) - begins):
            raise self._too_early()
        if not (first and first > begins):
            if not self.last_change:
                message = _("No change to the {kinds} has been recorded since their history began, on {day}.")
                raise NoHistory(message.format(kinds=self.list.plural, day=format_day(begins)))
            notice = _("The history of the {kinds} begins on {day}. Earlier changes are not known.")
            yield notice.format(kinds=self.list.plural, day=format_day(begins))
        yield from self._later_sheets(max(first or begins, begins))

    def _later_sheets(self, day: date) -> Iterator[str]:
        latest = self._day((Action.FIRST,), is_last=True)
        if latest and latest > day:
            notice = _("Some of the {kinds} were first imported on {day}. Nothing is known of them before.")
            yield notice.format(kinds=self.list.plural, day=format_day(latest))

    def _too_early(self) -> NotUnderstood:
        message = _("The history of the {kinds} begins on {day}, so I cannot tell about an earlier time.")
        return BeyondHistory(message.format(kinds=self.list.plural, day=format_day(self.begins)))


def day_of_reading(query: tree.Query) -> date | None:
    """The day whose records it reads, or None if the present ones do. Only history has the removed ones."""
    if query.as_of:
        return day_in(query.as_of)
    is_of_history = any(isinstance(node, tree.Changed | tree.Periods) for node in tree.walk(query))
    return timezone.localdate() if is_of_history else None


def checked_extent(person: Person, list_: List, query: tree.Query) -> list[str]:
    """The notices that the answer needs. Raises NotUnderstood if it asks of a time before history begins."""
    notices: list[str] = []
    for of, node in uses(list_, query):
        match node:
            case tree.Query(as_of=day) if day:
                for each in (each for each in lists_used(of, node) if each is of or each.name != "scopes"):
                    notices += Extent(person, each).check_day(day_in(day))
            case tree.Was(day=day):
                notices += Extent(person, of).check_day(day_in(day))
            case tree.Changed():
                notices += Extent(person, of).check_period(*ends_of(node))
    return list(dict.fromkeys(notices))

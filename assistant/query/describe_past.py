"""The nodes that ask of history, in words, and the changes that a card tells of."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.changes import History
from assistant.query.names import Names
from assistant.query.paths import day_in
from assistant.query.results import Card, Fact
from assistant.register.column_types import DATE
from assistant.register.formats import format_day
from assistant.register.lists import List
from assistant.register.timeline import Difference, Entry, entries

CHANGE = "change"
"""The name of a card's fact."""
_CHANGES_TOLD, _CELLS_TOLD, _LONGEST_CELL = 3, 4, 60


def day_in_words(day: tree.Value) -> str:
    return format_day(day_in(day))


def change_in_words(
    names: Names, list_: List, changed: tree.Changed, side: Callable[[tree.Condition], str]
) -> str:
    details = [_("was: {condition}").format(condition=side(changed.before))] if changed.before else []
    details += [_("became: {condition}").format(condition=side(changed.after))] if changed.after else []
    if changed.by:
        account = names.account(changed.by)
        details.append(_("by {name}").format(name=account.name if account else changed.by))
    said = " ".join(filter(None, [_what(list_, changed), _period(changed.first, changed.last)]))
    return f"{said} ({'; '.join(details)})" if details else said


def _what(list_: List, changed: tree.Changed) -> str:
    if not changed.column:
        return {
            "any": _("Added, changed or removed"),
            "added": _("Added"),
            "removed": _("Removed"),
            "restored": _("Restored"),
            "closed": _("Went from open to finished"),
            "reopened": _("Went from finished to open"),
        }.get(changed.how, _("Changed"))
    column = list_.columns[changed.column]
    patterns = {"rose": _("{column} rose"), "fell": _("{column} fell")}
    if column.type is DATE:
        patterns = {"rose": _("{column} was put back"), "fell": _("{column} was brought forward")}
    return patterns.get(changed.how, _("{column} changed")).format(column=column.label)


def _period(first: tree.Value | None, last: tree.Value | None) -> str:
    if first and last:
        pattern = _("on {first}") if first == last else _("from {first} to {last}")
        return pattern.format(first=day_in_words(first), last=day_in_words(last))
    if first:
        return _("since {first}").format(first=day_in_words(first))
    return _("until {last}").format(last=day_in_words(last)) if last else ""


def periods_in_words(periods: tree.Periods, is_of_changes: bool) -> str:
    units = {"month": _("Month"), "quarter": _("Quarter"), "year": _("Year")}
    if not is_of_changes:
        units = {"month": _("Month end"), "quarter": _("Quarter end"), "year": _("Year end")}
    return ", ".join(filter(None, [units[periods.part], _period(periods.first, periods.last)]))


def changes_in_words(changes: tree.Changes, change: str) -> str:
    patterns = {"count": _("Times ({change})"), "first": _("First time ({change})")}
    return patterns.get(changes.function, _("Last time ({change})")).format(change=change)


def add_change_facts(cards: Sequence[Card], history: History, asked: Sequence[tree.Changed]) -> None:
    """When, by whom, and from what to what."""
    numbers = defaultdict(set)
    for changed in asked:
        found = history.found(changed).filter(pk__in=[card.id for card in cards])
        for pk, number in found.values_list("pk", "number"):
            numbers[str(pk)].add(number)
    latest = [number for each in numbers.values() for number in sorted(each)[-_CHANGES_TOLD:]]
    states = history.states.filter(number__in=latest).order_by("-number")
    told = defaultdict(list)
    for entry in entries(history.person, history.list, states, names_links=False):
        told[str(entry.state.pk)].append(entry)
    keys = {changed.column for changed in asked}
    for card in (card for card in cards if card.id in told):
        texts = [_entry_in_words(entry, keys) for entry in told[card.id]]
        if (more := len(numbers[card.id]) - len(texts)) > 0:
            texts.append(_("{count} more").format(count=more))
        day = told[card.id][0].state.day.isoformat()
        card.facts.append(Fact(name=CHANGE, label=_("History"), value=day, text=" | ".join(texts)))


def _entry_in_words(entry: Entry, keys: set[str | None]) -> str:
    asked = [each for each in entry.differences if None in keys or each.column.key in keys]
    what = ", ".join(map(_difference_in_words, asked[:_CELLS_TOLD])) + "…" * bool(asked[_CELLS_TOLD:])
    write = entry.state.write
    # Whoever imports a copy did not make the changes that it shows.
    pattern = _("{what}, in the copy of {day}") if write.as_of else _("{what}, on {day}, by {name}")
    return pattern.format(what=what or entry.what, day=format_day(entry.state.day), name=write.author)


def _difference_in_words(difference: Difference) -> str:
    if difference.column.is_link:
        return _("{column} changed").format(column=difference.column.label)
    old, new = (Truncator(text).chars(_LONGEST_CELL) or "–" for text in (difference.old, difference.new))
    return f"{difference.column.label} {old} → {new}"

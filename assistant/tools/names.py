"""From a name to the people or records that it means, among those that the asker may see."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.utils.translation import gettext as _

from assistant.register.access import visible
from assistant.register.kinds import Column, Kind
from assistant.register.models import Person
from assistant.register.text import name_key, natural_key, words
from assistant.tools.errors import Ambiguous, NotUnderstood

ME = "me"


def records_named(person: Person, kind: Kind, name: str) -> QuerySet[Any]:
    """By reference, else by number, else by title, else by words of the title: all that fit."""
    records = visible(person, kind).alias(
        spaced_title=Concat(Value(" "), "title_key", Value(" "), output_field=TextField())
    )
    candidates = (records.filter(condition) for condition in _ways_to_name(kind, name.strip()))
    return next((found for found in candidates if found.exists()), records.none())


def _ways_to_name(kind: Kind, name: str) -> Iterator[Q]:
    yield Q(reference=name)
    yield Q(sort_key=natural_key(name))
    if "number" in kind.columns and name:
        yield Q(number__iexact=name)
    if title_words := words(name):
        yield Q(title_key=name_key(name))
        yield Q(*(Q(spaced_title__contains=f" {word} ") for word in title_words))


def values_in_use(person: Person, column: Column) -> list[str]:
    records = visible(person, column.kind).exclude(**{column.path: ""})
    return list(records.order_by(column.path).values_list(column.path, flat=True).distinct())


def owned_by(person: Person, column: Column, name: str) -> tuple[Q, str]:
    """The condition that a record's owner is `name`, and that owner's full name."""
    owners = values_in_use(person, column)
    account, full_name = (person, person.name) if name == ME else _find_owner(name, owners)
    aliases = {name_key(full_name), *([name_key(account.username)] if account else [])}
    by_text = Q(owner__in=[owner for owner in owners if name_key(owner) in aliases])
    return (Q(owner_account=account) | by_text & Q(owner_account=None) if account else by_text), full_name


def _find_owner(name: str, owners: list[str]) -> tuple[Person | None, str]:
    key, people = name_key(name), list(Person.objects.all())
    known = {name_key(full_name): full_name for full_name in [*owners, *(p.name for p in people)]}
    if key in known:
        accounts = [p for p in people if name_key(p.name) == key]
        if len(accounts) > 1:
            raise ambiguous(name, [account.username for account in accounts])
        return next(iter(accounts), None), known[key]
    if account := next((p for p in people if name_key(p.username) == key), None):
        return account, account.name
    fitting = sorted(
        full for known_key, full in known.items() if key and {*key.split()} <= {*known_key.split()}
    )
    if len(fitting) > 1:
        raise ambiguous(name, fitting)
    if not fitting:
        raise NotUnderstood(_("I know no owner named “{name}”.").format(name=name), [name])
    return _find_owner(fitting[0], owners)


def ambiguous(name: str, options: list[str]) -> Ambiguous:
    message = _("Which “{name}” do you mean: {options}?").format(name=name, options=", ".join(options[:8]))
    return Ambiguous(message, name, options[:8])

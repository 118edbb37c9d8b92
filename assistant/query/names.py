"""From a name to the values, people or records that it means, among those that the asker may see."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from assistant.query.errors import Ambiguous, Denied, NotUnderstood
from assistant.register import lists
from assistant.register.access import catalog_of, may_read, sees_all, visible
from assistant.register.catalog import Catalog
from assistant.register.column_types import keys_in
from assistant.register.joint_names import people_in
from assistant.register.lists import Column, List
from assistant.register.models import Person, Record
from assistant.register.storage import Stored, stored_value
from assistant.register.text import name_key, natural_key, value_key, words

ME = "me"


class Names:
    def __init__(self, person: Person):
        self.person = person
        self._held: dict[Column, set[str]] = {}

    @cached_property
    def catalog(self) -> Catalog:
        """Read once, since a question makes a dozen selections."""
        return catalog_of(self.person)

    def list_named(self, name: str) -> List:
        """An own list that is closed to the asker is as unknown as one that does not exist."""
        titled = (
            each for each in self.catalog.values() if each.title and name_key(each.title) == name_key(name)
        )
        list_ = self.catalog.get(name) or next((each for each in titled if may_read(self.person, each)), None)
        if list_ and may_read(self.person, list_):
            return list_
        if list_ and list_.kind:
            raise Denied
        raise NotUnderstood(_("There is no list named “{name}”.").format(name=name), [name])

    def values(self, column: Column) -> list[lists.Value]:
        """The built-in ones, and those of the asker's records. A hidden one is as unknown as any word."""
        if column.type.is_ordered or sees_all(self.person):
            return list(column.values.values())
        built_in = column.built_in_values
        return [v for v in column.values.values() if v.key in built_in or self.is_held(column, v)]

    def is_held(self, column: Column, value: lists.Value) -> bool:
        """By a record that the asker sees."""
        if not value.is_used or column.type.is_ordered or sees_all(self.person):
            return value.is_used
        if column not in self._held:
            records = visible(self.person, column.of, with_removed=True)
            stored = records.order_by().values_list(stored_value(column), flat=True)
            self._held[column] = {key for each in stored.distinct() for key in keys_in(each)}
        return value.key in self._held[column]

    def is_ranked(self, column: Column) -> bool:
        """By the values that the asker sees: a hidden record's must not show in it."""
        return replace(column, values={value.key: value for value in self.values(column)}).is_ranked

    def values_named(self, column: Column, name: str, by_meaning: bool = False) -> list[lists.Value]:
        """The owner's word comes first. askgrc's own stands for the values that mean it."""
        known, key = self.values(column), column.key_of(name)
        same = [value for value in known if value.key == key]
        meant = [value for value in known if value.meaning == key != value.key]
        if meant:
            held = [value for value in same if self.is_held(column, value)]
            takes_all = by_meaning and name == key
            return held if held and not takes_all else held + meant
        if same:
            return same
        # Punctuation is overlooked only as a last resort, since it may be all that tells "A+" from "A".
        loose = name_key(name)
        return [value for value in known if loose and loose in map(name_key, (value.text, *value.names))]

    def records(self, list_: List, name: str, key: str = "") -> QuerySet[Record]:
        """By reference, else by number, else by title, else by words of the title: all that fit."""
        records = visible(self.person, list_, with_removed=True).alias(
            spaced_title=Concat(Value(" "), "title_key", Value(" "), output_field=TextField())
        )
        candidates = (records.filter(condition) for condition in _ways_to_name(list_, name.strip(), key))
        return next((found for found in candidates if found.exists()), records.none())

    @cached_property
    def accounts(self) -> list[Person]:
        return list(Person.objects.all())

    def person_named(self, column: Column, name: str) -> str:
        """A full name, or a user name where two accounts share one."""
        if name == ME:
            return ME
        key = name_key(name)
        cells = [value.text for value in self.values(column)]
        people = {*(each for text in cells for each in people_in(text)), *(a.name for a in self.accounts)}
        texts = [*people, *(text for text in cells if name_key(text) == key)]
        # Of two names that differ only in punctuation, the very one that was given wins.
        texts.sort(key=lambda text: (value_key(text) != value_key(name), text))
        known = {name_key(full_name): full_name for full_name in reversed(texts)}
        if key in known:
            namesakes = [account.username for account in self.accounts if name_key(account.name) == key]
            if len(namesakes) > 1:
                raise ambiguous(name, namesakes)
            return known[key]
        if account := next((each for each in self.accounts if name_key(each.username) == key), None):
            return account.username
        fitting = sorted(full for other, full in known.items() if key and {*key.split()} <= {*other.split()})
        if len(fitting) > 1:
            raise ambiguous(name, fitting)
        if not fitting:
            raise NotUnderstood(_("I know no owner named “{name}”.").format(name=name), [name])
        return self.person_named(column, fitting[0])

    def account_named(self, name: str) -> str:
        """A user name. Only an account can have made a change."""
        if name == ME:
            return ME
        words_given = set(name_key(name).split())
        for fits in (
            lambda account: account.username == name,
            lambda account: name_key(account.name) == name_key(name),
            lambda account: words_given and words_given <= set(name_key(account.name).split()),
        ):
            found = [account for account in self.accounts if fits(account)]
            if found[1:]:
                raise ambiguous(name, [account.username for account in found])
            if found:
                return found[0].username
        message = _("“{name}” has no account, so history does not say what they changed.")
        raise NotUnderstood(message.format(name=name), [name])

    def account(self, name: str) -> Person | None:
        """For a name that `person_named` gave."""
        if name == ME:
            return self.person
        by_name = (account for account in self.accounts if name_key(account.name) == name_key(name))
        return next(by_name, None) or next((each for each in self.accounts if each.username == name), None)


def _ways_to_name(list_: List, name: str, key: str) -> Iterator[Q]:
    yield Q(reference=name)
    yield Q(sort_key=natural_key(name))
    if list_.name == "requirements" and name:
        yield Q(Exact(Stored("values", "number"), value_key(name)))
    if key:
        yield Q(Exact(Stored("cells", key), name))
    if title_words := words(name):
        yield Q(title_key=name_key(name))
        yield Q(*(Q(spaced_title__contains=f" {word} ") for word in title_words))


def ambiguous(name: str, options: list[str]) -> Ambiguous:
    message = _("Which “{name}” do you mean: {options}?").format(name=name, options=", ".join(options[:8]))
    return Ambiguous(message, name, options[:8])

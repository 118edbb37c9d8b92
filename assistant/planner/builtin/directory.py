"""The names that one asker may use: of records, of people, and of values typed into the register."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from assistant.planner.builtin.meaning import Meaning
from assistant.planner.builtin.name_keys import code_key, countries, name_word, name_words
from assistant.planner.builtin.tokens import Keys, key_of, keys_of, split
from assistant.register.access import readable_lists, visible
from assistant.register.kinds import Column, Kind, Type
from assistant.register.models import Person, Revision
from assistant.register.text import fold

# Kinds whose titles are proper names, which people shorten: "Labtessa", "NIST".
PROPER = ("scopes", "suppliers", "frameworks", "indicators", "essential_assets")

_ACRONYM = re.compile(r"\b[A-Z]{2,}\b")
_AUDIENCES_KEPT = 8


@dataclass
class Titles:
    references: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    with_word: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    with_exactly: dict[frozenset[str], list[int]] = field(default_factory=lambda: defaultdict(list))
    first_words: set[str] = field(default_factory=set)

    def add(self, reference: str, title: str, aliases: str = "") -> None:
        position, words = len(self.references), name_words(title)
        self.references.append(reference)
        self.titles.append(title)
        self.with_exactly[frozenset(words)].append(position)
        self.first_words.update(words[:1], name_words(aliases))
        for word in (*words, *name_words(aliases)):
            self.with_word[word].add(position)


class Directory:
    """Built from `visible` alone, so that a hidden name is as unknown as one that does not exist."""

    def __init__(self, person: Person):
        self.codes: dict[Keys, dict[Kind, list[str]]] = defaultdict(dict)
        self.titles: dict[Kind, Titles] = {}
        self.people: dict[frozenset[str], list[str]] = defaultdict(list)
        self.values: dict[Keys, Meaning] = defaultdict(Meaning)
        self.spellings: set[str] = set()
        """The words of proper names, which a slip may be meant for."""
        owners = set()
        for kind in readable_lists(person):
            owners |= self._add_kind(person, kind)
        accounts = dict(Person.objects.values_list("username", "name"))
        for name in sorted(owners.union(accounts.values()) - {""}):
            self._add_person(name)
        for username, name in accounts.items():
            self.people.setdefault(frozenset(keys_of(username)), [name])

    def knows(self, word: str) -> bool:
        root = name_word(word)
        in_titles = any(root in titles.with_word for titles in self.titles.values())
        return in_titles or fold(word) in self.spellings or (key_of(word),) in self.values

    def _add_kind(self, person: Person, kind: Kind) -> set[str]:
        columns = [c for c in kind.columns_of(Type.TEXT, Type.CHOICE, Type.PERSON) if c.name != "sensitivity"]
        names = ["title", *(c.name for c in columns), *(["description"] if kind.name == "frameworks" else [])]
        records = list(visible(person, kind).values(*names))
        titles = self.titles[kind] = Titles()
        for record in records:
            for code in {code_key(record["reference"]), code_key(record.get("number", ""))} - {()}:
                self.codes[code].setdefault(kind, []).append(record["reference"])
            # A measurement's title repeats its indicator's, which is what the name means.
            if kind.name != "measurements":
                titles.add(record["reference"], record["title"], _aliases(record))
            if kind.name in PROPER:
                self.spellings.update(map(fold, split(record["title"])))
        for column in columns:
            if column.name not in ("reference", "number", "owner"):
                self._add_values(column, {record[column.name] for record in records} - {"", *column.values})
        return {record["owner"] for record in records}

    def _add_values(self, column: Column, in_use: set[str]) -> None:
        for name, value in _spellings(column, sorted(in_use)):
            for keys in {keys_of(name), name_words(name)} - {()}:
                self.values[keys] |= Meaning(values=[(column, value)])

    def _add_person(self, name: str) -> None:
        words = [word for word in split(name) if len(word) > 1 and word.isalpha()]
        self.spellings.update(map(fold, words))
        for keys in {frozenset(keys_of(name)), *(frozenset(keys_of(word)) for word in words)}:
            self.people[keys].append(name)


def _aliases(record: dict[str, Any]) -> str:
    """A framework is known by its version and by the acronyms that describe it: "CSF 2.0"."""
    return " ".join([*_ACRONYM.findall(record.get("description", "")), record.get("version", "")])


def _spellings(column: Column, in_use: list[str]) -> Iterator[tuple[str, str]]:
    if column.name != "country":
        yield from ((value, value) for value in in_use)
        return
    stored = {fold(value): value for value in in_use}
    yield from ((value, value) for value in in_use if len(value) > 2)
    for *names, code in countries():
        values = [stored[fold(name)] for name in (*names, code) if fold(name) in stored] or names[:1]
        yield from ((name, value) for name in names for value in values)


_directories: dict[Any, tuple[Any, Directory]] = {}
_building = Lock()


def directory_of(person: Person) -> Directory:
    """Shared by those who see the same records, until the register changes."""
    audience, revision = (tuple(readable_lists(person)), person.reach, person.sees_phi), Revision.current()
    with _building:
        built_at, directory = _directories.pop(audience, (None, None))
        if directory is None or built_at != revision:
            directory = Directory(person)
        _directories[audience] = revision, directory
        if len(_directories) > _AUDIENCES_KEPT:
            del _directories[next(iter(_directories))]
        return directory

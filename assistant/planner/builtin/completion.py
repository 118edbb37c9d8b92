"""The names of lists, columns and values that the last word of a question may be the beginning of."""

from collections.abc import Iterator
from itertools import islice

from assistant.query.describe import lower_first
from assistant.query.names import Names
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.register.text import fold, name_key

_OFFERED = 5
_SHORTEST = 2
_LONGEST_QUESTION = 200


def completions(person: Person, text: str) -> list[str]:
    """Whole questions, each with its end completed."""
    words = text.split(" ")
    if len(words[-1]) < _SHORTEST or len(text) > _LONGEST_QUESTION:
        return []
    lists = readable_lists(person)
    named = [
        each for each in lists if name_key(each.singular).removesuffix("s") in name_key(" ".join(words[:-1]))
    ]

    def candidates() -> Iterator[str]:
        for list_, name in _names(Names(person), named, lists):
            for count in (3, 2, 1):
                begun = fold(" ".join(words[-count:]))
                if len(words) >= count and fold(name).startswith(begun) and fold(name) != begun:
                    if visible(person, list_).exists():
                        yield " ".join([*words[:-count], name])
                    break

    return list(dict.fromkeys(islice(candidates(), 3 * _OFFERED)))[:_OFFERED]


def _names(names: Names, named: list[List], lists: list[List]) -> Iterator[tuple[List, str]]:
    yield from ((list_, lower_first(list_.plural)) for list_ in lists)
    for list_ in named:
        columns = [column for column in list_.shown if column.heading or not list_.is_imported]
        yield from ((list_, lower_first(column.label)) for column in columns)
        for column in (column for column in columns if column.type.has_values and not column.is_link):
            yield from (
                (list_, column.value_label(value.key)) for value in names.values(column) if value.is_used
            )

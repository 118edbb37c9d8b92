"""One query across lists: a query for each list that has the roles or links that it uses."""

from contextlib import suppress
from typing import Any

from assistant.query import tree
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.selection import Selection
from assistant.query.serial import from_json
from assistant.query.topics import lists_about, nothing_close, topics_of
from assistant.register.access import readable_lists
from assistant.register.lists import List
from assistant.register.models import Person

EVERY_LIST = "*"


def spread(person: Person, given: dict[str, Any]) -> list[dict[str, Any]]:
    """Lists with no such record are left out, unless all are so."""
    if given.get("list") != EVERY_LIST:
        return [given]
    able = {}
    for list_ in _candidates(person, from_json(given)):
        with suppress(Denied, NotUnderstood):
            selection = Selection(person, from_json(given | {"list": list_.name}), may_embed=True)
            check_data(selection.compiler, list_, selection.query)
            able[list_.name] = selection.records.exists()
    names = [name for name, has_some in able.items() if has_some] or list(able)
    return [given | {"list": name} for name in names] or [given]


def _candidates(person: Person, query: tree.Query) -> list[List]:
    """Every list has records that are the nearest to a topic, so they are first ranked together."""
    lists, topics = readable_lists(person), [about for about in topics_of(query) if not about.like]
    if not topics:
        return lists
    names, is_clear = lists_about(person, lists, topics[0].topic)
    if not is_clear:
        raise nothing_close(topics[0].topic)
    return [list_ for name in names for list_ in lists if list_.name == name]

"""One query across lists: a query for each list that has the roles or links that it uses."""

from contextlib import suppress
from typing import Any

from assistant.query.errors import Denied, NotUnderstood
from assistant.query.footing import check_data
from assistant.query.selection import Selection
from assistant.query.serial import from_json
from assistant.register.access import readable_lists
from assistant.register.models import Person

EVERY_LIST = "*"


def spread(person: Person, given: dict[str, Any]) -> list[dict[str, Any]]:
    """Lists with no such record are left out, unless all are so."""
    if given.get("list") != EVERY_LIST:
        return [given]
    able = {}
    for list_ in readable_lists(person):
        with suppress(Denied, NotUnderstood):
            selection = Selection(person, from_json(given | {"list": list_.name}))
            check_data(selection.compiler, list_, selection.query)
            able[list_.name] = selection.records.exists()
    names = [name for name, has_some in able.items() if has_some] or list(able)
    return [given | {"list": name} for name in names] or [given]

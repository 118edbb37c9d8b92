"""Countries, by their names in both languages."""

from functools import cache

from babel import Locale

from assistant.register import words
from assistant.register.lists import Column
from assistant.register.text import name_key


@cache
def country_names() -> dict[str, list[str]]:
    """By each name of a country, all of them, beginning with the English and the French one."""
    found: dict[str, list[str]] = {}
    codes = map(str, Locale("en").territories)
    for code in (code for code in codes if code.isalpha() and code not in ("EU", "EZ", "UN", "ZZ")):
        names = [Locale(language).territories.get(code, "") for language in words.LANGUAGES]
        names += words.load("countries").get(code, [])
        found |= dict.fromkeys(map(name_key, names), names)
    return found


def holds_countries(column: Column) -> bool:
    """All of its values are countries, so that any other country is surely none of them."""
    return len(column.values) > 1 and all(name_key(v.text) in country_names() for v in column.values.values())

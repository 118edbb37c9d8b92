"""Whether a sheet is where a list's records came from, when its name and headings do not tell."""

from django.db.models import QuerySet

from assistant.exchange.layout import Layout
from assistant.register.access import visible
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.models import Person, Record
from assistant.register.text import name_key

_ROWS_SAMPLED = 40
_WORDS_OF_A_SENTENCE = 3


def came_from(person: Person, list_: List, layout: Layout) -> bool:
    """For records that remember no sheet, as after an upgrade."""
    return repeats(visible(person, list_).exclude(cells__has_key=SHEET), layout)


def repeats(stored: QuerySet[Record], layout: Layout) -> bool:
    rows = [{name_key(cell) for cell in cells} - {""} for _number, cells in layout.rows[:_ROWS_SAMPLED]]
    titles = {text for row in rows for text in row if not text.isdigit()}
    records = stored.filter(title_key__in=titles)
    held = {
        key: set(map(name_key, cells.values())) for key, cells in records.values_list("title_key", "cells")
    }
    repeated = [row for row in rows if any(_repeats(row, held[text]) for text in row & held.keys())]
    return 2 * len(repeated) > len(rows)


def _repeats(row: set[str], held: set[str]) -> bool:
    """Its dates and statuses may have been reworded. A row with a sentence of its own is about the record."""
    unheld = row - held
    has_news = any(
        len([word for word in text.split() if word.isalpha()]) >= _WORDS_OF_A_SENTENCE for text in unheld
    )
    return len(row) > 1 and 2 * len(unheld) < len(row) and not has_news

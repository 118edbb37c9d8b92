"""A list's definition may be sent to a model, so it is guessed from the rows that are not `phi`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from assistant.exchange.choices import SheetChoices
from assistant.exchange.layout import Layout
from assistant.exchange.tables import column_texts
from assistant.register import meanings
from assistant.register.access import visible
from assistant.register.linking import Directory
from assistant.register.lists import Column
from assistant.register.text import value_key


def ordinary_rows(
    layout: Layout, columns: Mapping[str, Column], chosen: SheetChoices, directory: Directory
) -> tuple[Layout, list[str]]:
    """The sheet without its `phi` rows. Then the headings that only those fill, whose cells it borrows."""
    tests = [
        (layout.header.index(heading), test)
        for heading, column in columns.items()
        if (test := _sign_of_phi(column, chosen, directory))
    ]
    kept = [
        (number, cells)
        for number, cells in layout.rows
        if not any(at < len(cells) and cells[at] and test(cells[at]) for at, test in tests)
    ]
    if len(kept) == len(layout.rows):
        return layout, []
    borrowed = {
        at: texts
        for at in range(len(layout.header))
        if not column_texts(kept, at) and (texts := column_texts(layout.rows, at))
    }
    rows = [(number, [*cells, *[""] * (len(layout.header) - len(cells))]) for number, cells in kept]
    for at, texts in borrowed.items():
        for (_number, cells), text in zip(rows, texts, strict=False):
            cells[at] = text
    return replace(layout, rows=rows or layout.rows), [layout.header[at] for at in borrowed]


def _sign_of_phi(column: Column, chosen: SheetChoices, directory: Directory) -> Callable[[str], bool] | None:
    """A row is marked so, or has a parent that is, or names a record that already is."""
    list_ = column.of
    if column.key == "sensitivity":
        return _marked(column, chosen)
    if column is list_.parent:
        listing = directory.targets(column)
    elif column.key in ("reference", list_.roles.get("title")):
        listing = directory.of(list_)
    else:
        return None
    if not visible(directory.person, listing.list).filter(is_phi=True).exists():
        return None
    return lambda text: any(entry.is_phi for entry in listing.resolve(text, not column.is_link)[0])


def _marked(column: Column, chosen: SheetChoices) -> Callable[[str], bool]:
    """A word that is not known to mean `ordinary` counts as `phi`."""
    told = {
        value_key(text): meaning
        for each in chosen.values.values()
        for text, meaning in each.items()
        if meaning in column.built_in_values
    }

    @cache
    def is_marked(text: str) -> bool:
        known = column.values.get(column.key_of(text))
        usual = meanings.built_in_value(column.of.name, column.built_in_values, text)
        return (told.get(value_key(text)) or (known and known.meaning) or usual) != "ordinary"

    return is_marked

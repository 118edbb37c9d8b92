"""A sheet of indicators with a column for each month also holds their measurements."""

from assistant.exchange.tables import Table
from assistant.register import dates


def measurements_in(indicators: Table) -> Table | None:
    headings = [indicators.heading(key) for key in indicators.header]
    months = {at: day for at, heading in enumerate(headings) if (day := _month(heading))}
    naming = next((key for key in ("reference", "title") if key in indicators.header), None)
    if len(months) < 2 or not naming:
        return None
    named = indicators.header.index(naming)
    titled = indicators.header.index("title") if "title" in indicators.header else named
    rows = [
        (
            number,
            [cells[named], f"{cells[titled]}, {headings[at]}", day, cells[at]],
        )
        for number, cells in indicators.rows
        for at, day in months.items()
        if max(at, named, titled) < len(cells) and cells[at] and cells[named]
    ]
    conventions = (indicators.conventions.get(indicators.header[at], "") for at in months)
    return Table(
        indicators.file,
        "measurements",
        ["indicator", "title", "date", "value"],
        rows,
        sheet=indicators.sheet,
        is_strict=False,
        is_checked=False,
        is_derived=True,
        title=indicators.title,
        conventions={"value": max(conventions)},
    )


def _month(heading: str) -> str | None:
    """A workbook gives a month as its first day."""
    exact = set(dates.readings(heading).values()) if not heading.isdigit() else set()
    day = exact.pop() if len(exact) == 1 else dates.month_of(heading)
    return day.isoformat() if day else None

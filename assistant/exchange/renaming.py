"""The headings that a later version of a sheet has renamed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from assistant.exchange.column_roles import PLAIN_COLUMNS
from assistant.exchange.layout import Layout
from assistant.exchange.resemblance import NewHeading, Resemblance, Verdict, value_of
from assistant.exchange.tables import Renaming, TextPool
from assistant.register.access import sees_all, visible
from assistant.register.kinds import SHEET, ColumnRole
from assistant.register.linking import Directory
from assistant.register.lists import Column, List
from assistant.register.models import Record
from assistant.register.text import value_key

_ROWS_SAMPLED = 300
_RECORDS_SAMPLED = 2000

Cells = dict[str, str]


@dataclass
class Comparison:
    """Of a sheet's new headings with the columns that it no longer has."""

    directory: Directory
    list_: List
    layout: Layout
    title: str
    known: Mapping[str, Column]
    """By heading, the columns that the list remembers."""
    built_in: Mapping[str, Column]
    """By heading, the built-in columns that its words name."""
    told: Mapping[str, str]

    def renamings(self) -> list[Renaming]:
        if not (self._new and self._absent and self._earlier):
            return []
        candidates = sorted(self._candidates(), key=self._order, reverse=True)
        found = []
        while candidates:
            best = candidates.pop(0)
            rivals = [each for each in candidates if each.new is best.new or each.column is best.column]
            candidates = [each for each in candidates if each not in rivals]
            is_clear = all(self._order(rival) != self._order(best) for rival in rivals)
            found.append(self._renaming(best, is_clear))
        return sorted(found, key=lambda renaming: self.layout.header.index(renaming.heading))

    def _renaming(self, best: Resemblance, is_clear: bool) -> Renaming:
        heading, column, built_in = best.new.text, best.column, best.new.built_in
        is_same = True if built_in is column or (best.verdict is Verdict.SAME and is_clear) else None
        if heading in self.told:
            is_same = self.told[heading] == column.key
        otherwise = built_in.key if built_in and built_in is not column else ""
        return Renaming(heading, column.key, column.label, otherwise, is_same)

    def _order(self, each: Resemblance) -> tuple[object, ...]:
        told = self.told.get(each.new.text)
        return told == each.column.key, told is None, each.new.built_in is each.column, each.strength

    def _candidates(self) -> list[Resemblance]:
        vanished = [column for column in self._absent if column in self._earlier_columns]
        held = {column: self._values(column) for column in vanished}
        candidates = []
        for heading in self._new:
            cells = [row[heading] for row in self._rows if row[heading]]
            new = NewHeading(heading, cells, self.built_in.get(heading))
            for column in vanished:
                pairs = [(self._cell(record, column), row[heading]) for row, record in self._matched]
                candidates.append(
                    Resemblance(new, column, held[column], pairs, self._is_in_place(heading, column))
                )
        return [each for each in candidates if self._is_possible(each, vanished)]

    def _is_possible(self, each: Resemblance, vanished: list[Column]) -> bool:
        column, built_in = each.column, each.new.built_in
        if column.key in self.told.values():
            return self.told.get(each.new.text) == column.key and bool(column.heading)
        if built_in is column:  # It goes there anyway. A sheet of updates may call it what it likes.
            is_whole = len(self.layout.header) >= len(self._earlier_columns)
            return bool(column.heading) and (each.is_in_place or (is_whole and each.verdict is Verdict.SAME))
        if built_in and (built_in.protects or built_in.key == "sensitivity"):
            return False
        is_plain = self.list_.kind and column.key in PLAIN_COLUMNS and not built_in
        if is_plain and each.roles & each.new.roles and each.verdict is Verdict.DOUBTFUL:
            return False  # Its role takes it there anyway.
        is_spoken_for = built_in in vanished or column in self.built_in.values()
        return not is_spoken_for and each.verdict is not Verdict.UNRELATED

    @cached_property
    def _new(self) -> list[str]:
        return [heading for heading in self.layout.header if heading not in self._kept]

    @cached_property
    def _kept(self) -> dict[str, Column]:
        """A built-in column has no heading while sheets call it by askgrc's own name."""
        named = {
            heading: column
            for heading, column in self.built_in.items()
            if not column.heading and value_key(heading) in map(value_key, (column.key, column.label))
        }
        in_use = {
            heading: c for heading, c in named.items() if self._stored.filter(cells__has_key=c.key).exists()
        }
        return {**self.known, **in_use}

    @cached_property
    def _absent(self) -> list[Column]:
        shown = (column for column in self.list_.shown if column.heading or self.list_.kind)
        return [column for column in shown if column not in self._kept.values()]

    @cached_property
    def _stored(self) -> QuerySet[Record]:
        return visible(self.directory.person, self.list_).order_by("sort_key")

    @cached_property
    def _records(self) -> list[Cells]:
        """As their last import left them, since the file knows nothing of later edits."""
        pool, stored = TextPool(), self._stored.values_list("cells", "imported")
        return [pool.shared(cells | imported) for cells, imported in stored.iterator(_RECORDS_SAMPLED)]

    @cached_property
    def _rows(self) -> list[Cells]:
        header, rows = self.layout.header, self.layout.rows
        sample = rows[:: len(rows) // _ROWS_SAMPLED + 1]
        return [
            dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)) for _number, cells in sample
        ]

    @cached_property
    def _matched(self) -> list[tuple[Cells, Cells]]:
        """Rows with their records: by title, by reference, or else by all the cells under known headings."""
        title = self._naming(self.list_.role(ColumnRole.TITLE))
        reference = self._naming(self.list_.columns["reference"])
        # Two departments both count from 1.
        numbered = [record for record in self._records if not title or self._is_of_this_sheet(record)]
        by_cells = {} if title or reference else self._kept
        found = self._pairs(by_cells, self._records) | self._pairs(reference, numbered)
        found |= self._pairs(title, self._records) | self._pairs(title | reference, self._records)
        return [(self._rows[at], record) for at, record in found.items()]

    def _naming(self, column: Column | None) -> dict[str, Column]:
        """The heading over a column that names the records, which may itself be a new one."""
        if not column:
            return {}
        if headings := [
            heading for heading, each in {**self.built_in, **self._kept}.items() if each is column
        ]:
            return {headings[0]: column}
        held = {record.get(column.key) for record in self._records}
        hits = {heading: len({row[heading] for row in self._rows} & held) for heading in self._new}
        best = max(hits, key=hits.__getitem__)
        return {best: column} if 2 * hits[best] > min(len(held), len(self._rows)) else {}

    def _pairs(self, columns: Mapping[str, Column], records: Sequence[Cells]) -> dict[int, Cells]:
        keys = [tuple(self._cell(record, column) for column in columns.values()) for record in records]
        counts = Counter(keys)
        alone = {key: record for key, record in zip(keys, records, strict=True) if counts[key] == 1}
        wanted = (tuple(row[heading] for heading in columns) for row in self._rows)
        return {at: alone[key] for at, key in enumerate(wanted) if any(key) and key in alone}

    def _is_of_this_sheet(self, record: Cells) -> bool:
        return record.get(SHEET, "").casefold() == self.title.casefold()

    @cached_property
    def _earlier(self) -> list[Cells]:
        """The records of the sheet's earlier versions. A kind may hold other sheets too."""
        sheets = {record.get(SHEET) for _row, record in self._matched}
        return [
            record
            for record in self._records
            if not self.list_.kind or record.get(SHEET) in sheets or self._is_of_this_sheet(record)
        ]

    @cached_property
    def _earlier_columns(self) -> list[Column]:
        """In their order, with those that every sheet left empty."""
        ours, anyones = (set().union(*records) for records in (self._earlier, self._records))
        return [c for c in self.list_.shown if c.key in ours or (c.heading and c.key not in anyones)]

    @cached_property
    def _has_askgrcs_order(self) -> bool:
        return bool(self.list_.kind) and any(SHEET not in record for record in self._records)

    def _values(self, column: Column) -> set[str]:
        records = [*(record for _row, record in self._matched), *self._earlier[:_RECORDS_SAMPLED]]
        return {value_of(column, text) for text in {self._cell(record, column) for record in records}} - {""}

    def _cell(self, record: Cells, column: Column) -> str:
        """A link's text may name a record that the importer must not be able to guess at."""
        text = record.get(column.key, "")
        may_be_hidden = text and column.is_link and not sees_all(self.directory.person)
        return "" if may_be_hidden and self.directory.targets(column).resolve(text)[1] else text

    def _is_in_place(self, heading: str, column: Column) -> bool:
        """Between the same neighbours, in a part of the sheet that has not shrunk."""
        kept = {each: name for name, each in self._kept.items() if each in self._earlier_columns}
        before = [kept.get(each, each) for each in self._earlier_columns]
        now, anchors = list(self.layout.header), set(kept.values())
        is_reordered = [each for each in before if each in anchors] != [
            each for each in now if each in anchors
        ]
        if is_reordered or self._has_askgrcs_order:  # Then only a one-for-one change tells.
            return len(before) == len(now) and 2 * len(anchors) >= len(now)
        (old_gap, *old_sides), (new_gap, *new_sides) = (
            _place(before, column, anchors),
            _place(now, heading, anchors),
        )
        is_aligned = any(old == new for old, new in zip(old_sides, new_sides, strict=True))
        return old_gap == new_gap and is_aligned and sum(old_sides) <= sum(new_sides)


def _place(order: Sequence[object], item: object, anchors: set[str]) -> tuple[int, int, int]:
    """How many anchors come before it, and how far it is from the one on each side."""
    at = order.index(item)
    marks = [-1, *(position for position, each in enumerate(order) if each in anchors), len(order)]
    gap = sum(mark < at for mark in marks)
    return gap, at - marks[gap - 1], marks[gap] - at

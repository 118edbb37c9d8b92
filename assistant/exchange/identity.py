"""Which record each row is about. A reference alone does not prove it: people renumber their rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz, process

from assistant.exchange.tables import Table
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Record
from assistant.register.text import value_key
from assistant.register.writing import title_of

_A_TYPO, _REWORDED = 88, 70
"""How alike two titles are, out of 100."""
_MOST_COMPARED = 4_000_000
_MOST_TWINS = 30
_ENOUGH_CELLS = 4


@dataclass(slots=True, eq=False)
class Line:
    table: Table
    number: int
    cells: dict[str, str]
    reference: str
    """As typed. Empty if it has none, or a placeholder."""
    title: str
    """What it says that it is about, for comparing."""
    record: Any = None
    doubt: Record | None = None
    """A record that it may be about, though that is too unsure to act on."""


@dataclass(slots=True, eq=False)
class _Known:
    """A record as its last import left it, since the file knows nothing of later edits."""

    record: Record
    cells: dict[str, str]
    reference: str
    title: str
    sheet: str


def line_of(table: Table, list_: List, number: int, cells: dict[str, str]) -> Line:
    typed = cells.get("reference", "")
    is_real = table.is_strict or not (is_placeholder(typed) or typed.startswith("="))
    return Line(table, number, cells, str(typed) if is_real else "", _title(list_, cells))


def _title(list_: List, cells: dict[str, str]) -> str:
    has_title = list_.kind or list_.role("title")
    return value_key(title_of(list_, cells)) if has_title else ""


class Matcher:
    """Matches one table's lines to the records that its importer sees, the surest evidence first."""

    def __init__(self, list_: List, table: Table, lines: Sequence[Line], records: Iterable[Record]):
        self.list, self.table, self.lines = list_, table, lines
        self.free = {record.pk: self._known(record) for record in records}

    def match(self) -> None:
        by_reference = {known.record.reference: known for known in self.free.values()}
        for line in self.lines:
            if known := by_reference.get(self.table.same.get(line.number, "")):
                self._pair(line, known)
        if self.table.is_strict:
            return self._pair_by(lambda line: line.reference, lambda known: known.record.reference)
        if self._is_in_the_exchange_format():
            self._pair_by(
                lambda line: line.reference, lambda known: not known.sheet and known.record.reference
            )
        self.sheets = self._sheets_that_it_continues()
        self._pair_by(
            _both, lambda known: (self._is_ours(known) or not known.reference.isdigit()) and _both(known)
        )
        self._pair_by(_both, _as_exported)
        if self.list.name == "requirements":
            self._pair_by(self._number, self._number)
        before = len(self.free)
        self._pair_by(
            self._subject, lambda known: self._is_ours(known) and self._subject(known), self._may_move
        )
        self.is_renumbered = before > len(self.free) and any(
            line.record and line.reference != line.record.cells.get("reference", "") for line in self.lines
        )
        self._pair_by_reference()
        return self._pair_by_likeness()

    def _known(self, record: Record) -> _Known:
        cells = record.cells | record.imported if record.imported else record.cells
        typed = cells.get("reference", "")
        reference = "" if is_placeholder(typed) else typed
        return _Known(record, cells, reference, _title(self.list, cells), record.values.get(SHEET, ""))

    def _is_in_the_exchange_format(self) -> bool:
        """Its headings are the columns' names, so whoever wrote it means the register's references."""
        return all(
            heading == key for key, heading in self.table.headings.items() if key in self.list.declared
        )

    def _sheets_that_it_continues(self) -> set[str]:
        """Its own name, and any sheet that has many of the same rows: a file may be saved under another."""
        titles = {line.title or _content(line.cells) for line in self.lines}
        sizes = Counter(known.sheet for known in self.free.values())
        shared = Counter(k.sheet for k in self.free.values() if (k.title or _content(k.cells)) in titles)
        alike = {sheet for sheet, count in shared.items() if 2 * count > min(sizes[sheet], len(self.lines))}
        return {value_key(self.table.title), *alike}

    def _is_ours(self, known: _Known) -> bool:
        return known.sheet in self.sheets

    def _number(self, item: Line | _Known) -> Hashable:
        return item.cells.get("number") and (value_key(item.cells.get("framework", "")), item.cells["number"])

    def _subject(self, item: Line | _Known) -> Hashable:
        parent = value_key(item.cells.get(self.list.parent.key, "")) if self.list.parent else ""
        return (item.title, parent) if item.title else _content(item.cells)

    def _may_move(self, line: Line, known: _Known) -> bool:
        """Rows of a log recur under new references, and are then new records."""
        is_renamed = line.reference and known.reference and line.reference != known.reference
        return not is_renamed or self._agreement(line, known)[0] >= 0.6

    def _waiting(self) -> list[Line]:
        return [line for line in self.lines if not line.record and line.number not in self.table.same]

    def _pair(self, line: Line, known: _Known) -> None:
        if self.free.pop(known.record.pk, None):
            line.record = known.record

    def _pair_by(
        self,
        of_line: Callable[[Line], Hashable],
        of_record: Callable[[_Known], Hashable],
        allows: Callable[[Line, _Known], bool] = lambda line, known: True,
    ) -> None:
        """Among several with one key, the closest pairs are made first."""
        waiting, candidates = defaultdict(list), defaultdict(list)
        for line in self._waiting():
            if key := of_line(line):
                waiting[key].append(line)
        for known in self.free.values() if waiting else ():
            candidates[of_record(known)].append(known)
        for key, lines in waiting.items():
            for line, known in self._closest_first(lines, candidates.get(key, [])):
                if not line.record and allows(line, known):
                    self._pair(line, known)

    def _closest_first(self, lines: list[Line], records: list[_Known]) -> list[tuple[Line, _Known]]:
        if len(lines) == len(records) == 1:
            return [(lines[0], records[0])]
        if max(len(lines), len(records)) > _MOST_TWINS:
            identical = defaultdict(list)
            for known in reversed(records):
                identical[_content(known.cells)].append(known)
            return [(line, same.pop()) for line in lines if (same := identical[_content(line.cells)])]
        pairs = [(line, known) for line in lines for known in records]
        return sorted(pairs, key=lambda pair: -self._agreement(*pair)[0])

    def _pair_by_reference(self) -> None:
        """The same reference, with no title or another one."""
        holders = defaultdict(list)
        for known in self.free.values():
            for reference in {known.reference, known.record.reference}:
                holders[reference].append(known)
        is_continued = 2 * sum(bool(line.record) for line in self.lines) >= len(self.lines)
        for line in (line for line in self._waiting() if line.reference):
            free = [known for known in holders[line.reference] if known.record.pk in self.free]
            ours = [known for known in free if self._is_ours(known) or not known.sheet]
            if len(ours or free) != 1:
                continue
            [known] = ours or free
            if self._is_retitled(line, known, bool(ours), is_continued):
                self._pair(line, known)
            elif ours and (is_continued or len(self.lines) == 1):
                line.doubt = known.record

    def _is_retitled(self, line: Line, known: _Known, is_ours: bool, is_continued: bool) -> bool:
        share, compared = self._agreement(line, known)
        if not line.title or not known.title:
            is_update = bool(known.title) or not line.reference.isdigit() or share >= 0.5
            return not self.is_renumbered and (is_ours or bool(known.title)) and is_update
        if not is_ours:
            return not line.reference.isdigit() and self._likeness(line, known) >= _A_TYPO
        if self._likeness(line, known) >= (_A_TYPO if self.is_renumbered else _REWORDED) and share >= 0.5:
            return True
        if self.is_renumbered:
            return False
        is_code = not line.reference.isdigit()
        return (share == 1 and compared >= _ENOUGH_CELLS) or (
            is_continued and share >= (0.5 if is_code else 0.8) and (is_code or compared > 1)
        )

    def _pair_by_likeness(self) -> None:
        """A title whose typo was corrected."""
        lines = [
            line for line in self._waiting() if line.title and (self.is_renumbered or not line.reference)
        ]
        known = [each for each in self.free.values() if self._is_ours(each) and each.title]
        if not 0 < len(lines) * len(known) <= _MOST_COMPARED:
            return
        scores = process.cdist([x.title for x in lines], [x.title for x in known], scorer=fuzz.ratio)
        for row, line in enumerate(lines):
            best = int(scores[row].argmax())
            likeness = self._likeness(line, known[best])
            if int(scores[:, best].argmax()) != row or likeness < _REWORDED:
                continue
            is_clear = int((scores[row] >= _A_TYPO).sum()) == 1 and _is_a_slip(line, known[best], self.list)
            if likeness >= _A_TYPO and is_clear and self._agreement(line, known[best])[0] >= 0.6:
                self._pair(line, known[best])
                line.doubt = None
            else:
                line.doubt = known[best].record

    def _likeness(self, line: Line, known: _Known) -> float:
        """Server 1 is not server 2, however alike they are."""
        same_figures = re.findall(r"\d+", line.title) == re.findall(r"\d+", known.title)
        return fuzz.ratio(line.title, known.title) if same_figures else 0

    def _agreement(self, line: Line, known: _Known) -> tuple[float, int]:
        """The share of the other cells that are the same, and how many those are."""
        naming = ("reference", self.list.roles.get("title"))
        keys = [key for key, text in line.cells.items() if key not in naming and text and key in known.cells]
        same = sum(value_key(line.cells[key]) == value_key(known.cells[key]) for key in keys)
        return same / len(keys) if keys else 1, len(keys)


def _both(item: Line | _Known) -> Hashable:
    return item.reference and item.title and (item.reference, item.title)


def _as_exported(known: _Known) -> Hashable:
    """An export has the reference that askgrc gave, and the edits."""
    is_ours_alone = known.record.reference != known.reference or known.record.imported or not known.sheet
    return is_ours_alone and (known.record.reference, value_key(known.record.title))


def _content(cells: dict[str, str]) -> Hashable:
    return frozenset(pair for pair in cells.items() if pair[1] and pair[0] not in ("reference", SHEET))


def _is_a_slip(line: Line, known: _Known, list_: List) -> bool:
    """`Site A` and `Site B` differ by as little as a typo does, but in a whole word."""
    new, old = (set(title_of(list_, each.cells).lower().split()) for each in (line, known))
    return all(len(word) > 2 for word in new ^ old)

"""Which earlier sheets a table is a later version of, and which are another department's."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from assistant.exchange.lines import Known, Line, agreement, content
from assistant.exchange.naming import subject_of
from assistant.exchange.tables import Table
from assistant.register.kinds import SHEET
from assistant.register.lists import List
from assistant.register.text import value_key

_MOST = 0.5
_NEARLY_ALL = 0.8
_AGREES = 0.6


class Lineage:
    def __init__(self, list_: List, table: Table, lines: Sequence[Line], records: Sequence[Known]):
        self.list, self.lines = list_, lines
        self.keys = {*table.header, SHEET}
        self.own = value_key(table.title)
        self.continued = {self.own}
        """Its own name, and any other that it was saved under."""
        self.rivals: set[str] = set()
        """Those that count their rows alike, yet are about other things."""
        sheets = defaultdict(list)
        for known in (known for known in records if known.sheet != self.own):
            sheets[known.sheet].append(known)
        self._by_subject = {line.title or content(line): line for line in lines} if sheets else {}
        self._titles = {line.reference: line.title for line in lines if line.reference} if sheets else {}
        for sheet, held in sheets.items():
            self._judge(sheet, held, set(subject_of(table.title)))

    def _judge(self, sheet: str, held: list[Known], ours: set[str]) -> None:
        """`Paris risks` and `Lyon risks` may come from one template, so the same titles prove little."""
        name = self.list.columns[SHEET].values.get(sheet)
        theirs = set(subject_of(name.text if name else ""))
        is_named_alike = ours <= theirs or theirs <= ours
        is_sibling = not is_named_alike and bool(ours & theirs)
        if is_sibling:
            is_continued = self._share_in_common(held, 1) >= _NEARLY_ALL
        else:
            is_continued = self._share_in_common(held, 0 if is_named_alike else _AGREES) > _MOST
        if is_continued:
            self.continued.add(sheet)
        elif sheet and (is_sibling or self._has_the_same_form(held) or self._counts_other_things(held)):
            self.rivals.add(sheet)

    def _share_in_common(self, held: list[Known], least_agreement: float) -> float:
        pairs = ((self._by_subject.get(known.title or content(known)), known) for known in held)
        common = sum(
            not least_agreement or agreement(self.list, line, known).share >= least_agreement
            for line, known in pairs
            if line
        )
        return common / max(min(len(held), len(self.lines)), 1)

    def _has_the_same_form(self, held: list[Known]) -> bool:
        """It is whole, where a sheet of updates has only a few rows or columns."""
        return self.keys >= held[0].cells.keys() and 2 * len(self.lines) > len(held)

    def _counts_other_things(self, held: list[Known]) -> bool:
        titles = ((self._titles.get(known.reference), known.title) for known in held)
        alike = Counter(title == other for title, other in titles if title)
        return alike[False] > max(alike[True], 1)

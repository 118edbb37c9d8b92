"""Which record each row is about. A reference alone does not prove it: people renumber their rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from assistant.exchange.likeness import REWORDED, is_a_typo, likeness, says_more
from assistant.exchange.lineage import Lineage
from assistant.exchange.lines import Agreement, Known, Line, agreement, content, known_as
from assistant.exchange.tables import Table
from assistant.register.kinds import ColumnRole
from assistant.register.lists import List
from assistant.register.models import Record
from assistant.register.text import value_key
from assistant.register.writing import title_of

_MOST_COMPARED = 4_000_000
_MOST_TWINS = 30
_HALF, _MOST, _NEARLY_ALL = 0.5, 0.6, 0.8
_SEVERAL_CELLS = 3


class Matcher:
    """Matches one table's lines to the records that its importer sees, the surest evidence first."""

    def __init__(self, list_: List, table: Table, lines: Sequence[Line], records: Iterable[Record]):
        self.list, self.table, self.lines = list_, table, lines
        self.records = [known_as(list_, record) for record in records]
        self.free = {known.record.pk: known for known in self.records}
        self.is_renumbered, self.is_compared = False, False

    def match(self) -> None:
        self._pair_as_told()
        if self.table.is_strict:
            self._pair_by(lambda line: line.reference, lambda known: known.record.reference)
        elif self.free:
            self.lineage = Lineage(self.list, self.table, self.lines, self.records)
            self.is_compared = True
            self._pair_by_reference_and_title()
            self._pair_by_title()
            self._pair_by_reference()
            self._pair_by_likeness()

    def _pair_as_told(self) -> None:
        by_reference = {known.record.reference: known for known in self.records if self.table.same}
        for line in self.lines if by_reference else ():
            if known := by_reference.get(self.table.same.get(line.number, "")):
                self._pair(line, known)
                line.doubt = line.match

    def _pair_by_reference_and_title(self) -> None:
        def is_within_reach(known: Known) -> bool:
            is_a_code = not known.reference.isdigit()
            return self._is_ours(known) or (is_a_code and known.sheet not in self.lineage.rivals)

        self._pair_by(_both, lambda known: known.sheet == self.lineage.own and _both(known), self._may_be)
        self._pair_by(_both, lambda known: is_within_reach(known) and _both(known), self._may_be)
        self._pair_by(_both, lambda known: known.sheet not in self.lineage.rivals and _as_exported(known))
        if self.list.name == "requirements":
            self._pair_by(lambda line: not line.reference and _number(line), _number)

    def _pair_by_title(self) -> None:
        waiting, subject = self._waiting(), self._subject
        self._pair_by(subject, lambda known: known.sheet == self.lineage.own and subject(known), self._may_be)
        self._pair_by(subject, lambda known: self._is_ours(known) and subject(known), self._may_be)
        self.is_renumbered = any(
            line.match and line.reference and line.reference != line.match.cells.get("reference", "")
            for line in waiting
        )

    def _is_ours(self, known: Known) -> bool:
        return known.sheet in self.lineage.continued

    def _subject(self, item: Line | Known) -> Hashable:
        parent = value_key(item.cells.get(self.list.parent.key, "")) if self.list.parent else ""
        return (item.title, parent) if item.title else content(item)

    def _may_be(self, line: Line, known: Known) -> bool:
        """Of one title. The rows of a log recur, under new references or dates, and are then new records."""
        if line.reference == known.reference and line.reference and not line.reference.isdigit():
            return True
        is_on_another_day = self._day(line) and self._day(known) and self._day(line) != self._day(known)
        if is_on_another_day and not self._covers_the_same_days:
            return False
        has_another_reference = line.reference and known.reference and line.reference != known.reference
        if not has_another_reference or self._agreement(line, known).share >= _MOST:
            return True
        is_given_to_another = known.reference in self._references
        return is_given_to_another and not is_on_another_day and line.title not in self._recurring_titles

    def _day(self, item: Line | Known) -> str:
        return item.cells.get(self.list.roles.get(ColumnRole.EVENT, ""), "")

    @cached_property
    def _covers_the_same_days(self) -> bool:
        """If not, it is the log of another period."""
        stored = {(known.title, self._day(known)) for known in self.records if self._is_ours(known)}
        common = sum((line.title, self._day(line)) in stored for line in self.lines)
        return 2 * common >= min(len(stored), len(self.lines))

    @cached_property
    def _references(self) -> set[str]:
        return {line.reference for line in self.lines}

    @cached_property
    def _recurring_titles(self) -> set[str]:
        in_file = Counter(line.title for line in self.lines)
        stored = Counter(known.title for known in self.records if self._is_ours(known))
        return {title for title, count in (in_file | stored).items() if count > 1}

    def _waiting(self) -> list[Line]:
        return [line for line in self.lines if not line.match and line.number not in self.table.same]

    def _pair(self, line: Line, known: Known) -> None:
        if self.free.pop(known.record.pk, None):
            line.match, line.doubt = known.record, None

    def _pair_by(
        self,
        of_line: Callable[[Line], Hashable],
        of_record: Callable[[Known], Hashable],
        allows: Callable[[Line, Known], bool] = lambda line, known: True,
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
                if line.match or known.record.pk not in self.free:
                    continue
                if allows(line, known):
                    self._pair(line, known)
                else:
                    line.doubt = line.doubt or known.record

    def _closest_first(self, lines: list[Line], records: list[Known]) -> list[tuple[Line, Known]]:
        if len(lines) == len(records) == 1:
            return [(lines[0], records[0])]
        if max(len(lines), len(records)) > _MOST_TWINS:
            identical = defaultdict(list)
            for known in reversed(records):
                identical[content(known)].append(known)
            return [(line, same.pop()) for line in lines if (same := identical[content(line)])]
        pairs = [(line, known) for line in lines for known in records]
        return sorted(pairs, key=lambda pair: -self._agreement(*pair).share)

    def _pair_by_reference(self) -> None:
        """The same reference, with no title or another one."""
        holders = defaultdict(list)
        for known in (known for known in self.free.values() if known.sheet not in self.lineage.rivals):
            for reference in {known.reference, known.record.reference}:
                holders[reference].append(known)
        waiting = self._waiting()
        is_continued = 2 * len(waiting) <= len(self.lines)
        for line in (line for line in waiting if line.reference):
            free = [known for known in holders[line.reference] if known.record.pk in self.free]
            ours = [known for known in free if self._is_ours(known) or not known.sheet]
            if len(ours or free) != 1:
                continue
            [known] = ours or free
            if line.title == known.title and line.doubt:
                continue
            if self._is_about(line, known, bool(ours), is_continued):
                self._pair(line, known)
            elif ours and not self.is_renumbered and (is_continued or not line.reference.isdigit()):
                line.doubt = known.record

    def _is_about(self, line: Line, known: Known, is_ours: bool, is_continued: bool) -> bool:
        agreed, is_a_code = self._agreement(line, known), not line.reference.isdigit()
        if not line.title or not known.title:
            is_an_update = known.title or (is_ours and (is_a_code or agreed.share >= _HALF))
            return bool(is_an_update) and not self.is_renumbered
        title = self.list.roles.get(ColumnRole.TITLE, "")
        if title not in line.cells and title in known.cells and is_a_code:
            return is_ours and not self.is_renumbered  # Its title is only a stand-in.
        titles = self._titles(line, known)
        if is_a_typo(*titles):
            return is_ours or is_a_code
        if self.is_renumbered or not is_ours:
            return False
        if is_a_code and self._is_in_the_exchange_format:
            return True
        if says_more(*titles) or agreed.has_same_passage:
            return agreed.share >= _HALF
        if likeness(*titles) >= REWORDED or (is_a_code and is_continued):
            return agreed.same >= _SEVERAL_CELLS and agreed.share >= _MOST
        return agreed.same > _SEVERAL_CELLS and agreed.share >= _NEARLY_ALL

    @cached_property
    def _is_in_the_exchange_format(self) -> bool:
        """Its headings are the columns' names, so whoever wrote it means the register's references."""
        headings = self.table.headings.items()
        return all(heading == key for key, heading in headings if key in self.list.declared)

    def _pair_by_likeness(self) -> None:
        """A title whose typo was corrected."""
        untied = (line for line in self._waiting() if self.is_renumbered or not line.reference)
        lines = [line for line in untied if line.title and not line.doubt]
        records = [known for known in self.free.values() if self._is_ours(known) and known.title]
        if not 0 < len(lines) * len(records) <= _MOST_COMPARED:
            return
        scores = process.cdist([x.title for x in lines], [x.title for x in records], scorer=fuzz.ratio)
        for row, line in enumerate(lines):
            best = int(scores[row].argmax())
            known = records[best]
            titles = self._titles(line, known)
            if int(scores[:, best].argmax()) != row or likeness(*titles) < REWORDED:
                continue
            is_clear = int((scores[row] == scores[row, best]).sum()) == 1
            if is_clear and is_a_typo(*titles) and self._agreement(line, known).share >= _HALF:
                self._pair(line, known)
            else:
                line.doubt = known.record

    def _titles(self, line: Line, known: Known) -> tuple[str, str]:
        return title_of(self.list, line.cells), title_of(self.list, known.cells)

    def _agreement(self, line: Line, known: Known) -> Agreement:
        return agreement(self.list, line, known)


def _both(item: Line | Known) -> Hashable:
    return item.reference and item.title and (item.reference, item.title)


def _number(item: Line | Known) -> Hashable:
    return item.cells.get("number") and (value_key(item.cells.get("framework", "")), item.cells["number"])


def _as_exported(known: Known) -> Hashable:
    """An export has the reference that askgrc gave, and the edits."""
    is_ours_alone = known.record.reference != known.reference or known.record.imported or not known.sheet
    return is_ours_alone and (known.record.reference, value_key(known.record.title))

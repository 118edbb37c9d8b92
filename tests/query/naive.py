"""What a tree means, as docs/queries.md says it, in plain Python over plain rows."""

import operator
import statistics
from datetime import date

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from assistant.query import tree as t
from tests.query.registers import ASKER, FINISHED, RANKS, SCOPES
from tests.query.trees import LINKS

TESTS = dict(
    zip(
        ["=", "!=", "<", "<=", ">", ">="],
        [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge],
        strict=True,
    )
)
NAMES_WITH = {
    "backup": {"Backup failure", "Backups lost"},
    "backups": {"Backup failure", "Backups lost"},
    "ai": {"AI policy"},
    "policy": {"AI policy", "Policies élevées"},
    "lost backup": {"Backups lost"},
    "elevees": {"Policies élevées"},
    "zebra": set(),
}


def key_of(value):
    """Spellings that differ in case, accents or spaces are one value."""
    if not isinstance(value, str):
        return value
    return value.lower().replace(" ", "").replace("î", "i").replace("é", "e")


def natural(reference):
    return reference[0], int(reference[2:])


def fold(function, values):
    if function in ("count", "distinct"):
        return len(values if function == "count" else set(values))
    functions = {"sum": sum, "average": lambda each: sum(each) / len(each), "median": statistics.median}
    return (functions | {"min": min, "max": max})[function](values) if values else None


def holds(left, test, right):
    return left is not None and right is not None and TESTS[test](left, right)


class Naive:
    def __init__(self, rows, reader):
        self.rows = {name: [row for row in found if reader.sees(row)] for name, found in rows.items()}
        self.scopes = [scope for scope in SCOPES if reader.sees({"scope": scope, "sensitivity": ""})]

    def linked(self, row, link):
        if link == "site":
            return [site for site in self.rows["sites"] if site["reference"] in row["site"]]
        return [other for other in self.rows[LINKS["sites"][link]] if row["reference"] in other["site"]]

    @property
    def has_several_links(self):
        return any(self.linked(row, "site")[1:] for rows in self.rows.values() for row in rows)

    def matching(self, on, where, rows=None):
        return [row for row in (self.rows[on] if rows is None else rows) if self.meets(on, row, where)]

    def records(self, query):
        on, order = query.list, query.order
        rows = self.matching(on, query.where)
        if query.by or not order:
            return rows if query.by else rows[: query.limit]
        place = {row["reference"]: self.sort_key(on, row, order.by) for row in rows}
        placed = [row for row in rows if place[row["reference"]] is not None]
        placed.sort(key=lambda row: place[row["reference"]], reverse=order.descending)
        if not query.per:
            return (
                placed[: query.limit] if query.limit else placed + [row for row in rows if row not in placed]
            )
        kept = []
        for group, members in self.groups(on, placed, query.per).items():
            cut = [place[row["reference"]] for row in members[: query.limit or 1]]
            kept += [row for row in members if group is not None and place[row["reference"]] in cut]
        return [row for row in placed if row in kept]

    def cards(self, query, rows):
        """For yes or no, the records that it counts, if there are any."""
        counts = [each for each in t.compared(query.test) if getattr(each, "function", "") == "count"]
        witness = next((count.where for count in counts if count.where), None)
        return self.matching(query.list, witness, rows) or rows

    def groups(self, on, rows, by):
        found = {}
        for row in rows:
            for key in self.values(on, row, by) or [None]:
                found.setdefault(key, []).append(row)
        return found

    def shown_groups(self, query, rows):
        """With no order, a limit may keep any of them."""
        on = query.list
        groups = self.groups(on, rows, query.by[0])
        if query.having or query.limit:
            groups = {k: g for k, g in groups.items() if k is not None and self.passes(on, g, query.having)}
        if not (query.order and query.limit):
            return groups
        figures = {key: self.figure(on, members, query.order.by) for key, members in groups.items()}
        known = [figure for figure in figures.values() if figure is not None]
        best = sorted(known, reverse=query.order.descending)[: query.limit]
        return {key: members for key, members in groups.items() if figures[key] in best}

    def meets(self, on, row, condition):
        match condition:
            case None:
                return True
            case t.All(parts):
                return all(self.meets(on, row, part) for part in parts)
            case t.AnyOf(parts):
                return any(self.meets(on, row, part) for part in parts)
            case t.Not(inner):
                return not self.meets(on, row, inner)
            case t.Among("scope", scopes):
                return row["scope"] in scopes or SCOPES.get(row["scope"]) in scopes
            case t.Among(key, names):
                wanted = {key_of(ASKER if name == "me" else name) for name in names}
                return bool(wanted & set(self.values(on, row, t.Field(key))))
            case t.Starts(key, start):
                text = key_of(row.get(key, ""))
                return text == key_of(start) or text.startswith((key_of(start) + ".", key_of(start) + "-"))
            case t.Empty(key):
                return not self.values(on, row, t.Field(key))
            case t.Is(state):
                return self.is_in_state(row, state)
            case t.Words(text):
                return row.get("name") in NAMES_WITH[text.lower()]
            case t.Within(query):
                return row in self.records(query)
            case t.Linked(link, quantifier, where):
                met = [self.meets(LINKS[on][link], other, where) for other in self.linked(row, link)]
                return {"some": any(met), "none": not any(met), "every": bool(met) and all(met)}[quantifier]
            case t.Compare(left, test, right):
                return self.compares(on, row, left, test, right)

    def compares(self, on, row, left, test, right):
        def rank(value):
            is_ranked = getattr(left, "column", "") == "severity" and value is not None
            return list(map(key_of, RANKS)).index(value) if is_ranked else value

        is_fixed = isinstance(right, t.Constant | t.Today)
        candidates = self.values(on, row, left) if is_fixed else [self.value(on, row, left)]
        return any(holds(rank(each), test, rank(self.value(on, row, right))) for each in candidates)

    def is_in_state(self, row, state):
        today, is_open = timezone.localdate().isoformat(), row.get("status") not in FINISHED
        return {
            "open": is_open,
            "finished": not is_open,
            "overdue": is_open and holds(row.get("due"), "<", today),
            "expired": holds(row.get("day"), "<", today),
            "off_target": holds(row.get("cost"), ">", row.get("goal")),
            "on_target": holds(row.get("cost"), "<=", row.get("goal")),
        }[state]

    def sort_key(self, on, row, value):
        found, column = self.value(on, row, value), getattr(value, "column", "")
        if found is None or column not in ("severity", "reference"):
            return found
        return natural(found) if column == "reference" else list(map(key_of, RANKS)).index(found)

    def value(self, on, row, value):
        found = self.values(on, row, value)
        assert len(found) < 2, "there is no one value, so the query should have been declined"
        return found[0] if found else None

    def values(self, on, row, value):
        found = (each for each in self._values(on, row, value) if each is not None)
        return list(dict.fromkeys(map(key_of, found)))

    def _values(self, on, row, value):
        match value:
            case t.Field(key, (link, *rest)):
                there = t.Field(key, tuple(rest))
                return [
                    each for other in self.linked(row, link) for each in self.values("sites", other, there)
                ]
            case t.Field("site"):
                return [site["reference"] for site in self.linked(row, "site")] + row["unmatched"]
            case t.Field(key):
                return row[key] if key == "tags" else [row.get(key)]
            case t.Constant(given):
                return [given]
            case t.Today(days, months):
                return [(timezone.localdate() + relativedelta(days=days, months=months)).isoformat()]
            case t.Part(part, of):
                return [self.period(part, day) for day in self.values(on, row, of)]
            case t.Difference(left, right):
                left, right = self.value(on, row, left), self.value(on, row, right)
                if left is None or right is None:
                    return []
                if isinstance(left, str):
                    return [(date.fromisoformat(left) - date.fromisoformat(right)).days]
                return [left - right]
            case t.Overall(of):
                return [self.figure(on, self.rows[on], of)]
            case t.Aggregate("latest", of, where, link):
                other = LINKS[on][link]
                rows = self.matching(other, where, self.linked(row, link))
                dated = [(each.get("day"), self.value(other, each, of)) for each in rows]
                return [max((pair for pair in dated if None not in pair), default=(None, None))[1]]
            case t.Aggregate(over=link):
                return [self.figure(LINKS[on][link], self.linked(row, link), value)]

    def period(self, part, day):
        return {"month": day[:7], "quarter": f"{day[:4]}-q{(int(day[5:7]) + 2) // 3}", "year": day[:4]}[part]

    def figure(self, on, rows, measure):
        if isinstance(measure, t.Constant | t.Today):
            return self.value(on, None, measure)
        if isinstance(measure, t.Share):
            base = self.matching(on, measure.among, rows)
            return 100 * len(self.matching(on, measure.where, base)) / len(base) if base else None
        rows, function = self.matching(on, measure.where, rows), measure.function
        if function == "count":
            return sum(not measure.of or bool(self.values(on, row, measure.of)) for row in rows)
        if function == "distinct":
            return fold(function, [each for row in rows for each in self.values(on, row, measure.of)])
        found = (self.value(on, row, measure.of) for row in rows)
        return fold(function, [each for each in found if each is not None])

    def passes(self, on, rows, test):
        match test:
            case None:
                return True
            case t.All(parts):
                return all(self.passes(on, rows, part) for part in parts)
            case t.AnyOf(parts):
                return any(self.passes(on, rows, part) for part in parts)
            case t.Not(inner):
                return not self.passes(on, rows, inner)
        return holds(self.figure(on, rows, test.left), test.operator, self.figure(on, rows, test.right))

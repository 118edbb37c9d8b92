"""Well-formed trees made by chance, over the registers of `registers.py`."""

from assistant.query import tree as t
from tests.query.registers import COLUMNS, DAYS, LISTS, NUMBERS, SCOPES

OPERATORS = ["=", "!=", "<", "<=", ">", ">="]
STATES = ["open", "finished", "overdue", "expired", "off_target", "on_target"]
GROUPABLE = [*COLUMNS, "scope", "sensitivity", "reference"]
SORTABLE = ["cost", "due", "severity", "region", "code", "reference"]
LINKS = {
    "incidents": {"site": "sites"},
    "sites": {"site": "sites", "sites.site": "sites", "incidents.site": "incidents"},
}
WORDS = ["backup", "BACKUPS", "ai", "policy", "lost backup", "elevees", "zebra"]


class Trees:
    """The values and records that they name are those of `rows`."""

    def __init__(self, chance, rows, scopes=tuple(SCOPES)):
        self.chance, self.pick, self.rows, self.scopes = chance, chance.choice, rows, scopes

    def maybe(self, make, odds=0.5):
        return make() if self.chance.random() < odds else None

    def query(self):
        on = self.pick([*LISTS, "incidents"])
        return self.pick([self.listing, self.listing, self.figures, self.groups])(on, 2)

    def listing(self, on, depth):
        order = self.maybe(lambda: t.Order(self.sort_key(on, depth), self.chance.random() < 0.5))
        per = order and self.maybe(lambda: self.grouping(on), 0.3)
        limit = self.maybe(lambda: self.chance.randint(1, 3))
        return t.Query(on, self.where(on, depth, 0.8), order=order, limit=limit, per=per)

    def figures(self, on, depth):
        measures = tuple(dict.fromkeys(self.measure(on, depth) for _ in range(3)))
        return t.Query(on, self.where(on, depth), measures=measures, test=self.maybe(lambda: self.test(on)))

    def groups(self, on, depth):
        by = tuple(self.grouping(on) for _ in range(self.pick([1, 1, 2])))
        return t.Query(
            on,
            self.where(on, depth, 0.3),
            by=by,
            measures=self.maybe(lambda: (self.measure(on, depth),)) or (),
            having=self.maybe(lambda: self.test(on), 0.2),
            order=self.maybe(lambda: t.Order(self.measure(on, 1), self.chance.random() < 0.5), 0.3),
            limit=self.maybe(lambda: self.chance.randint(1, 3), 0.2),
        )

    def where(self, on, depth, odds=0.5):
        return self.maybe(lambda: self.condition(on, depth), odds)

    def condition(self, on, depth):
        def parts():
            return tuple(self.condition(on, depth - 1) for _ in range(2))

        def linked():
            link, other = self.pick(list(LINKS[on].items()))
            return t.Linked(link, self.pick(["some", "none", "every"]), self.where(other, depth - 1, 0.8))

        simple = [
            lambda: self.among(on),
            lambda: self.among(on),
            lambda: self.compare(on, depth),
            lambda: self.compare(on, depth),
            lambda: t.Empty(self.pick(GROUPABLE)),
            lambda: t.Is(self.pick(STATES)),
            lambda: t.Words(self.pick(WORDS)),
            lambda: t.Starts(*self.pick([("code", "A.8"), ("code", "_"), ("reference", "i")])),
        ]
        nested = [
            lambda: t.All(parts()),
            lambda: t.AnyOf(parts()),
            lambda: t.Not(self.condition(on, depth - 1)),
            lambda: t.Within(self.listing(on, depth - 1)),
            linked,
            linked,
        ]
        return self.pick(nested if depth > 0 and self.chance.random() < 0.6 else simple)()

    def held(self, on, key):
        if key in ("scope", "sensitivity"):
            return list(self.scopes) if key == "scope" else ["phi", "ordinary"]
        if key == "site":
            return [row["reference"] for row in self.rows["sites"]]
        cells = [row[key] for row in self.rows[on] if key in row]
        return [tag for cell in cells for tag in cell] if key == "tags" else cells

    def among(self, on):
        key = self.pick([key for key in GROUPABLE if key not in ("cost", "goal", "due", "day")])
        pool = self.held(on, key) + (["me"] if key == "lead" else [])
        return t.Among(key, (self.pick(pool), self.pick(pool))) if pool else t.Empty(key)

    def compare(self, on, depth):
        operator, sort = self.pick(OPERATORS), self.pick(["number", "number", "date", "part", "word"])
        if sort == "number":
            return t.Compare(self.number(on, depth), operator, self.operand(on, "cost", self.number))
        if sort == "date":
            return t.Compare(self.date(on, depth), operator, self.operand(on, "due", self.date))
        if sort == "part":
            part, day = self.pick(["month", "quarter", "year"]), self.pick(DAYS)
            period = {"month": day[:7], "quarter": f"{day[:4]}-Q{self.pick('1234')}", "year": day[:4]}[part]
            return t.Compare(t.Part(part, self.field("due")), operator, t.Constant(period))
        field = self.field(self.pick(["severity", "severity", "region", "code", "reference"]))
        operator = operator if field.column == "severity" else self.pick(["=", "!="])
        pool = self.held("sites" if field.via else on, field.column)
        is_constant = pool and self.chance.random() < 0.7
        return t.Compare(
            field, operator, t.Constant(self.pick(pool)) if is_constant else self.field(field.column)
        )

    def operand(self, on, key, other):
        fixed = [t.Constant(self.pick(NUMBERS if key == "cost" else DAYS))] * 2
        fixed += [t.Today(self.pick([-1, 0, 1]), self.pick([0, -1]))] if key == "due" else []
        function = self.pick(["min", "max", *(["average", "median"] if key == "cost" else [])])
        overall = t.Overall(t.Aggregate(function, t.Field(key), self.where(on, 0, 0.2)))
        return self.pick([*fixed, overall, other(on, 0)])

    def field(self, key):
        return t.Field(key, ("site",) * self.pick([0, 0, 0, 0, 0, 0, 1, 1, 2]))

    def number(self, on, depth):
        simple = [
            lambda: self.field("cost"),
            lambda: self.field("goal"),
            lambda: t.Difference(self.field("cost"), self.pick([t.Field("goal"), t.Constant(1)])),
            lambda: t.Difference(
                self.field("due"), self.pick([t.Field("day"), t.Today(), t.Constant(DAYS[0])])
            ),
        ]
        functions = ["count", "count", "distinct", "sum", "average", "min", "max", "latest"]
        over = [lambda: self.over(on, self.pick(functions), self.number, depth)] * 3
        return self.pick(simple + over * (depth > 0))()

    def date(self, on, depth):
        if depth > 0 and self.chance.random() < 0.3:
            return self.over(on, self.pick(["min", "max", "latest"]), self.date, depth)
        return self.field(self.pick(["due", "day"]))

    def over(self, on, function, value, depth):
        link, other = self.pick(list(LINKS[on].items()))
        of = value(other, 0)
        if function in ("count", "distinct"):
            of = (
                None
                if function == "count" and self.chance.random() < 0.7
                else self.pick([of, t.Field("code")])
            )
        return t.Aggregate(function, of, self.where(other, depth - 1, 0.3), link)

    def sort_key(self, on, depth):
        return self.pick([self.field(self.pick(SORTABLE)), self.number(on, depth), self.date(on, depth)])

    def grouping(self, on):
        if self.chance.random() < 0.15:
            return t.Part(self.pick(["month", "quarter", "year"]), self.field("due"))
        return self.field(self.pick([*GROUPABLE, "site", "tags", "lead"]))

    def measure(self, on, depth, of_dates=True):
        function = self.pick(["share", "count", "distinct", "sum", "average", "median", "min", "max"])
        where = self.where(on, depth - 1, 0.3)
        if function == "share":
            return t.Share(self.condition(on, depth - 1), where)
        if function in ("count", "distinct"):
            is_bare = function == "count" and self.chance.random() < 0.6
            return t.Aggregate(function, None if is_bare else self.grouping(on), where)
        is_date = of_dates and function in ("min", "max") and self.chance.random() < 0.5
        return t.Aggregate(function, (self.date if is_date else self.number)(on, depth - 1), where)

    def test(self, on):
        def compare():
            if self.chance.random() < 0.15:
                return t.Compare(t.Aggregate("min", t.Field("due")), self.pick(OPERATORS), t.Today())
            other = self.pick([t.Constant(self.pick([0, 1, 2])), t.COUNT])
            return t.Compare(self.measure(on, 2, of_dates=False), self.pick(OPERATORS), other)

        first, second = compare(), compare()
        return self.pick([first, first, t.Not(first), t.All((first, second)), t.AnyOf((first, second))])

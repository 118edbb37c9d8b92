"""A subject, with all that was said of it, as a query. Whatever cannot be put to use makes it no reading."""

from collections.abc import Callable
from dataclasses import replace

from assistant.planner.builtin import likeness
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Key, Mention, Rank, Subject
from assistant.query import tree
from assistant.query.paths import column_behind, sort_of
from assistant.register.column_types import DATE, NUMBER, PROSE, TEXT
from assistant.register.lists import Column
from assistant.tools.compliance import compliance_rate


class Unusable(Exception):
    pass


def query_of(context: Context, subject: Subject, is_yes_or_no: bool = False) -> tree.Query | None:
    try:
        return _Builder(context, subject, is_yes_or_no).build()
    except Unusable:
        return None


def narrowed_to(context: Context, subject: Subject) -> tree.Query | None:
    """The subject as records to link to: a ranking is one only with its limit."""
    if subject.mentions or subject.functions or subject.measures or subject.each:
        return None
    if not (query := query_of(context, subject)) or query.by or (query.order and not query.limit):
        return None
    where = tree.selection_of(query)
    if subject.head == "them" and context.previous:
        where = tree.all_of(tree.selection_of(context.previous), where)
    return tree.Query(query.list, where)


class _Builder:
    def __init__(self, context: Context, subject: Subject, is_yes_or_no: bool):
        self.context, self.subject, self.list, self.is_yes_or_no = (
            context,
            subject,
            subject.list,
            is_yes_or_no,
        )
        self.marks, self.mentions = subject.marks, list(subject.mentions)
        self.by, self.each = list(subject.by), list(subject.each)
        self.query = tree.Query(
            self.list.name, tree.all_of(*subject.all_conditions), measures=subject.measures
        )
        self.is_one_record = subject.head == "record"

    def build(self) -> tree.Query:
        self._date_keys()
        self._comparison()
        self._functions()
        if self.subject.rank:
            self._ranking(self.subject.rank)
        elif self.subject.limit:
            raise Unusable
        self._groupings()
        self._share()
        self._threshold()
        self._yes_or_no()
        self._shown()
        return self.query

    def _set(self, **changes: object) -> None:
        self.query = replace(self.query, **changes)  # type: ignore[arg-type]

    def _take(self, fits: Callable[[Column], bool]) -> list[Column]:
        """The mentioned columns that fit, which are then used up."""
        taken = [mention for mention in self.mentions if fits(mention.column)]
        self.mentions = [mention for mention in self.mentions if mention not in taken]
        return list(dict.fromkeys(mention.column for mention in taken))

    def _date_keys(self) -> None:
        for keys in (self.by, self.each):
            keys[:] = [
                replace(key, column=self._the_date()) if key.unit and not key.column else key for key in keys
            ]

    def _comparison(self) -> None:
        """What is set against something else is grouped by the column that tells them apart."""
        is_against = (
            any("versus" in tags and "cross" in tags for tags in self.context.tags.values())
            and len(self.by) < 2
        )
        if "compare" not in self.marks and not is_against:
            return
        keys = [key for each in tree.conjuncts(self.query.where) if (key := self._telling_apart(each))]
        if len(keys) != 1 and not (self.by or self.each or self.is_one_record or self.mentions):
            raise Unusable
        if len(keys) == 1:
            self._take(lambda column: column is keys[0].column)
            self.by = list(dict.fromkeys([*keys, *self.by]))
            self.is_yes_or_no = False

    def _telling_apart(self, condition: tree.Condition) -> Key | None:
        match condition:
            case tree.Among(key, (_, _, *_)) if key != "reference":
                return Key(self.list, self.list.columns[key])
            case tree.All(
                (
                    tree.Compare(tree.Field(key, ()), ">=", tree.Constant(str(first))),
                    tree.Compare(_, "<=", tree.Constant(str(last))),
                )
            ):
                months = (int(last[:4]) - int(first[:4])) * 12 + int(last[5:7]) - int(first[5:7]) + 1
                unit = {2: "month", 6: "quarter", 24: "year"}.get(months)
                return Key(self.list, self.list.columns[key], unit) if unit else None
        return None

    def _the_date(self, prefers: str = "event") -> Column:
        """The one that the question names or tests, or else the list's own."""
        tested = [
            self.list.columns[node.left.column]
            for condition in self.subject.all_conditions
            for node in (tree.walk(condition) if not isinstance(condition, tree.Linked) else ())
            if isinstance(node, tree.Compare) and isinstance(node.left, tree.Field) and not node.left.via
        ]
        dates = [
            column for column in self.list.columns_of(DATE) if column.heading or not self.list.is_imported
        ]
        roles = [self.list.role(role) for role in (("event",) if prefers == "event" else ("due", "expiry"))]
        planned = (
            [self.list.columns["planned_date"]]
            if self.list.name == "management_reviews" and prefers != "event"
            else []
        )
        status, closed = self.list.role("status"), self.list.role("closed")
        is_of_finished = any(
            each == tree.Is("finished")
            or (
                status
                and isinstance(each, tree.Among)
                and each.column == status.key
                and all(status.values[status.key_of(v)].is_finished for v in each.values)
            )
            for each in self.subject.all_conditions
        )
        roles = [closed] if closed and is_of_finished and prefers == "event" else roles
        for found in (self._take(lambda column: column.type is DATE), tested, planned, roles, dates):
            found = list(dict.fromkeys(column for column in found if column and column in dates))
            if len(found) == 1:
                return found[0]
            if found:
                break
        raise Unusable

    def _functions(self) -> None:
        functions, has_ranking = list(self.subject.functions), self.subject.rank
        is_a_count = (
            "count" in self.marks
            or self.subject.threshold
            or self.query.measures
            or "share" in self.marks
            or "compliance" in self.marks
        )
        asks_how_much = "how_much" in self.marks or any(each.asks == "how_much" for each in self.mentions)
        if (
            asks_how_much
            and not functions
            and not self.is_one_record
            and not has_ranking
            and not self.query.measures
            and "share" not in self.marks
        ):
            functions = ["sum"] if any(each.column.type is NUMBER for each in self.mentions) else []
            if not functions:
                raise Unusable
        if not functions or (has_ranking and has_ranking.by and functions == ["sum"]):
            return
        columns = self._take(lambda column: column.type is NUMBER)
        if not columns and self.list.name == "measurements" and not is_a_count:
            columns = [self.list.columns["value"]]
        if not columns and functions == ["sum"]:  # "in total"
            if not (is_a_count or self.by or self.each or has_ranking or self.subject.head == "noun"):
                raise Unusable
            return
        if not columns or (columns[1:] and functions[1:]):
            raise Unusable
        made = (
            tree.Aggregate(function, tree.Field(column.key)) for column in columns for function in functions
        )  # type: ignore[arg-type]
        self._set(measures=(*self.query.measures, *made))

    def _ranking(self, rank: Rank) -> None:
        by = rank.by or (None if rank.sort == "count" else self._rank_key(rank))
        has_no_noun = self.subject.head == "none" or (
            self.subject.head == "noun" and not self.subject.is_singular
        )
        asked = [
            m.column
            for m in self.mentions
            if _is_groupable(m.column) and (m.is_asked or self.subject.head == "none" or rank.sort == "count")
        ]
        is_summed = "sum" in self.subject.functions or (rank.sort == "amount" and self.subject.head == "none")
        if (
            by
            and asked
            and has_no_noun
            and is_summed
            and sort_of(self.list, by) == "number"
            and not tree.is_measure(by)
        ):
            by = tree.Aggregate("sum", by)
        if "share" in self.marks and not rank.by:
            raise Unusable
        if by is None or tree.is_measure(by):
            return self._rank_groups(rank, by or tree.COUNT)
        descending = self._direction(rank, by)
        if rank.sort == "next":
            self._set(where=tree.all_of(self.query.where, tree.Compare(by, ">=", tree.Today())))
        keys = self.each + self.by
        if keys and rank.sort != "sorted":
            return self._rank_within(keys, tree.Order(by, descending))
        is_one = self.subject.is_singular or self.subject.head == "none" and not self.context.previous
        limit = self.subject.limit or (1 if is_one and rank.sort != "sorted" else None)
        self._set(order=tree.Order(by, descending), limit=limit)
        if (
            limit == 1
            and rank.by
            and sort_of(self.list, by) in ("number", "date")
            and isinstance(by, tree.Field)
        ):
            self._set(measures=self.query.measures or (tree.Aggregate("max" if descending else "min", by),))
        return None

    def _rank_key(self, rank: Rank) -> tree.Value:
        def fits(column: Column | None) -> bool:
            if not column or rank.sort == "sorted":
                return bool(column)
            return (
                column.type is DATE
                if rank.sort in ("time", "next")
                else column.type is NUMBER or column.is_ranked
            )

        for key in (key for key in self.by if fits(key.column) and not key.unit and key.column):
            self.by.remove(key)
            self.marks -= {"weakly"}
            return _value_of(key)
        if rank.sort in ("time", "next"):
            return tree.Field(self._the_date("event" if rank.sort == "time" else "due").key)
        unasked = [each.column for each in self.mentions if not each.is_asked and fits(each.column)]
        if len(unasked) == 1:
            return tree.Field(self._take(lambda column: column is unasked[0])[0].key)
        column = (
            self.list.role("rank")
            or self.list.columns.get("priority")
            or self.list.columns.get("criticality")
        )
        if {"longest", "shortest"} & set(self.context.words):
            raise Unusable
        is_a_size = self.context.language == "en" and {"biggest", "largest", "smallest"} & set(
            self.context.words
        )
        if (
            not column
            or (is_a_size and column.type is not NUMBER and self.list.name != "risks")
            or (self.by and rank.sort == "sorted")
        ):
            raise Unusable
        return tree.Field(column.key)

    def _direction(self, rank: Rank, by: tree.Value) -> bool:
        column = column_behind(self.list, by)
        if rank.descending is None:
            return sort_of(self.list, by) in ("number", "ranked")
        if rank.sort != "worst":
            return rank.descending
        label = column.heading or column.key.replace("_", " ") if column else ""
        if likeness.means(label, "worse_when_low"):
            return not rank.descending
        if column and (
            likeness.means(label, "worse_when_high") or column.is_ranked or self.list.name == "risks"
        ):
            return rank.descending
        if column and column is self.list.role("actual") and self.list.better:
            return rank.descending == (self.list.better == "lower")
        raise Unusable

    def _rank_groups(self, rank: Rank, measure: tree.Value) -> None:
        keys = [Key(self.list, column) for column in self._take(_is_groupable)] + self.by + self.each
        if len(keys) != 1 or self.is_one_record:
            raise Unusable
        self.by, self.each = [], []
        order = tree.Order(measure, self._direction(rank, measure))
        self._set(
            by=(_value_of(keys[0]),),
            order=order,
            limit=self.subject.limit or (None if rank.sort == "sorted" else 1),
        )

    def _rank_within(self, keys: list[Key], order: tree.Order) -> None:
        if len(keys) > 1 or "weakly" in self.marks or self.query.measures:
            raise Unusable
        self.by, self.each = [], []
        if (
            self.subject.head == "none"
            and not self.subject.limit
            and sort_of(self.list, order.by) != "ranked"
            and not self.context.previous
        ):
            self._set(
                by=(_value_of(keys[0]),),
                measures=(tree.Aggregate("max" if order.descending else "min", order.by),),
            )
        else:
            self._set(order=order, per=_value_of(keys[0]), limit=self.subject.limit or 1)

    def _groupings(self) -> None:
        keys = self.each + self.by
        if "grouped" in self.marks:
            keys += [Key(self.list, column) for column in self._take(_is_groupable)]
            if (
                not keys
                and not self.query.by
                and not (self.list.name == "measurements" or self.context.previous)
            ):
                raise Unusable
        elif "weakly" in self.marks:
            raise Unusable
        keys = list(dict.fromkeys(keys))
        if not keys:
            return
        self._take(lambda column: any(key.column is column for key in keys))
        naming = ("reference", self.list.roles.get("title"))
        is_named = any(key.column and key.column.key in naming and not key.via for key in keys)
        if len(keys) > 2 or self.is_one_record or is_named or self.query.by or self.query.order:
            raise Unusable
        if not self.query.measures and (summed := self._take(lambda column: column.type is NUMBER)):
            if not all(map(_is_additive, summed)):
                raise Unusable
            self._set(measures=tuple(tree.Aggregate("sum", tree.Field(column.key)) for column in summed))
        keys.sort(key=self._place_of)
        self._set(by=tuple(map(_value_of, keys)))

    def _place_of(self, key: Key) -> int:
        return self.context.places.get(key.column, len(self.context.words)) if not key.unit else -1

    def _split(self) -> tuple[tree.Condition | None, tree.Condition | None]:
        """The records that are asked about, and what is asked of them."""
        subject = self.subject
        if subject.base is not None and (subject.base or not subject.predicate or not subject.has_verb):
            return tree.all_of(*subject.base), tree.all_of(*subject.conditions, *subject.predicate)
        if subject.predicate:
            return tree.all_of(*subject.conditions), tree.all_of(*subject.predicate)
        *others, last = subject.conditions or (None,)
        if self.is_one_record:
            return last, tree.all_of(*others)
        return None, tree.all_of(*subject.conditions)

    def _share(self) -> None:
        if "compliance" in self.marks:
            by = self.query.by or (
                (tree.Field("framework"),)
                if self.context.catalog["frameworks"] in self.context.filled and not self.query.where
                else ()
            )
            self._set(measures=(compliance_rate(self.list),), by=by)
        elif "share" in self.marks:
            base, predicate = self._split()
            if not predicate or self.query.measures or self.query.order:
                raise Unusable
            self._set(where=base, measures=(tree.Share(predicate),))

    def _threshold(self) -> None:
        if not (bound := self.subject.threshold):
            return
        test = tree.all_of(
            *(tree.Compare(tree.COUNT, op, tree.Constant(num.value)) for op, num in bound.limits)
        )
        if self.is_yes_or_no and not self.mentions:
            return self._set(test=test)
        by = self.query.by or tuple(tree.Field(column.key) for column in self._take(_is_groupable))
        if len(by) != 1 or "count" in self.marks:
            raise Unusable
        return self._set(by=by, having=test)

    def _yes_or_no(self) -> None:
        query = self.query
        if not self.is_yes_or_no or query.test or query.by or query.measures or "count" in self.marks:
            return
        base, predicate = self._split()
        if query.order or (self.is_one_record and not predicate):
            raise Unusable
        if "every" in self.marks or self.is_one_record:
            if not predicate:
                raise Unusable
            exceptions = tree.Aggregate(where=tree.negation(predicate))
            has_some = tree.Compare(tree.COUNT, ">", tree.Constant(0))
            self._set(where=base, test=tree.All((has_some, tree.Compare(exceptions, "=", tree.Constant(0)))))
        else:
            self._set(test=tree.Compare(tree.COUNT, ">", tree.Constant(0)))

    def _shown(self) -> None:
        query, mentions = self.query, self.mentions
        is_a_counted_record = self.is_one_record and "count" in self.marks and not mentions
        is_a_pivot = self.subject.head == "them" and any(each.column.is_link for each in mentions)
        if is_a_counted_record or is_a_pivot or any(each.is_a_noun for each in mentions):
            raise Unusable
        if "distinct" in self.marks and not mentions and "count" not in self.marks:
            raise Unusable
        if "when" in self.marks and not any(each.column.type is DATE for each in mentions):
            is_ranked = query.order and sort_of(self.list, query.order.by) == "date"
            mentions += (
                []
                if is_ranked
                else [Mention(self._the_date("event" if self.list.role("event") else "due"), True)]
            )
        tested = {getattr(node, "column", None) for node in tree.walk(replace(query, show=()))}
        mentions = [
            each
            for each in mentions
            if each.is_asked or not (each.column.key in tested and each.column.type is DATE)
        ]
        is_few = (
            self.is_one_record
            or query.limit
            or self.subject.head == "them"
            or (self.subject.head == "none" and self.context.previous)
        )
        if not all(
            each.is_asked
            or (is_few and not each.column.is_flag)
            or (self.is_one_record and not self.is_yes_or_no)
            for each in mentions
        ):
            raise Unusable
        columns = list(dict.fromkeys(each.column for each in mentions))
        is_computed = (query.measures and not query.limit) or query.by or "count" in self.marks or query.test
        if is_computed and any(column.key not in tested for column in columns):
            raise Unusable
        self._set(show=tuple(column.key for column in columns))
        is_a_breakdown = (
            len(columns) == 1
            and _is_groupable(columns[0])
            and columns[0].type is not TEXT
            and not columns[0].is_link
        )
        if (
            is_a_breakdown
            and mentions[0].asks in ("which", "who", "where", "distinct", "")
            and not (is_few or query.order or query.by or self.subject.is_singular)
        ):
            self._set(by=(tree.Field(columns[0].key),))


def _value_of(key: Key) -> tree.Value:
    assert key.column
    field = tree.Field(key.column.key, key.via)
    return tree.Part(key.unit, field) if key.unit else field  # type: ignore[arg-type]


def _is_groupable(column: Column) -> bool:
    is_naming = column.key in ("reference", column.of.roles.get("title"))
    return not is_naming and column.type not in (NUMBER, DATE, PROSE)


def _is_additive(column: Column) -> bool:
    """ "Cost by department" is a total. "Score by department" could be anything."""
    return likeness.means(column.heading, "money") or any(sign in column.unit for sign in "€$£")

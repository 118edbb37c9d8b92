"""A subject's time, given to its changes, to a series, or to the whole of it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from assistant.planner.builtin import columns, timing
from assistant.planner.builtin.building.draft import Draft, Unusable
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Key, Mention, Rank, Subject, Time
from assistant.planner.builtin.merging import is_finished
from assistant.query import tree
from assistant.query.past import Extent
from assistant.query.paths import ends_of
from assistant.register.column_types import DATE, NUMBER

_OF_ONE_CHANGE = frozenset({"author", "how_often", "first_time", "last_time", "which_period"})
_OF_A_SERIES = frozenset({"at_ends", "over_time"})
_STATES = (tree.Is("open"), tree.Is("overdue"))
_VERBS = (*timing.CHANGING, "added_weakly", "removed_weakly", "rose_weakly", "fell_weakly", "slipped_weakly")
_UNSAID = (tree.Changed(), tree.Changed("rose"), tree.Changed("fell"), tree.Changed("any"))


class Timed:
    """`subject` is what is left for the other steps, and `finish` adds the rest to their query."""

    def __init__(self, context: Context, subject: Subject):
        self.context, self.list, self.time, self.marks = context, subject.list, subject.time, subject.marks
        self.as_of: tree.Value | None = None
        self.periods: tree.Periods | None = None
        self.figure: tree.Aggregate | None = None
        self.order: tree.Order | None = None
        self.subject = replace(
            subject, time=None, marks=subject.marks - _OF_ONE_CHANGE - _OF_A_SERIES - {"how", "standing"}
        )
        self._tell_totals_from_records()
        self._take_participles()
        self._give_columns()
        self._take_series()
        self._spend_time()
        self._ask_of_changes()
        self._refuse_lookalikes()

    @property
    def changes(self) -> list[tree.Changed]:
        return timing.changes_in(self.subject.all_conditions)

    def _rewrite(self, change: Callable[[tree.Node], tree.Node | None]) -> None:
        subject = self.subject
        parts = tree.rewritten((subject.conditions, subject.predicate, subject.base), change)
        self.subject = replace(subject, conditions=parts[0], predicate=parts[1], base=parts[2])

    def _each_change(self, change: Callable[[tree.Changed], tree.Changed]) -> None:
        self._rewrite(lambda node: change(node) if isinstance(node, tree.Changed) else None)

    def _drop(self, is_idle: Callable[[tree.Condition], bool]) -> None:
        conditions, predicate = (
            tuple(each for each in part if not is_idle(each))
            for part in (self.subject.conditions, self.subject.predicate)
        )
        self.subject = replace(self.subject, conditions=conditions, predicate=predicate)

    @property
    def _undated_key(self) -> Key | None:
        keys = (*self.subject.each, *self.subject.by)
        return next((key for key in keys if key.unit and not key.column), None)

    def _tell_totals_from_records(self) -> None:
        """In "how has the number of open risks changed?", no risk need have."""
        context, subject = self.context, self.subject
        unsaid = [each for each in subject.all_conditions if each in _UNSAID]
        is_a_number = "count" in self.marks and not context.says("asks_how_many")
        is_a_total = is_a_number or subject.measures or subject.functions
        verbs, totals = (
            timing.places_of(context, *_VERBS),
            timing.places_of(context, "count", "sum", "average"),
        )
        is_its_change = bool(verbs and totals) and verbs[0] < totals[0]
        if "how" in self.marks and not (unsaid or self.changes or "over_time" in self.marks):
            raise Unusable
        if not unsaid:
            return
        if is_a_total and (self.marks & {"how", "over_time"} or context.is_yes_or_no or is_its_change):
            self._drop(lambda each: each in unsaid)
            self.marks |= {"over_time"}
        elif (
            is_a_total and unsaid != [tree.Changed()] and not context.says("relatives")
        ) or "over_time" in self.marks:
            raise Unusable

    def _take_participles(self) -> None:
        """Beside a time, "closed" is something that happened."""
        context, time = self.context, self.time
        if self._is_closed_then_reopened():
            self._drop(lambda each: is_finished(self.list, each))
        asks_when = self.marks & {"when", "which_period", "how_often"} and not self.subject.mentions
        is_by_period = self._undated_key or "over_time" in self.marks
        is_by_period = is_by_period and "at_ends" not in self.marks and not self._names_a_date()
        is_asked = (asks_when or is_by_period) and timing.has_history(context, self.list)
        if not (is_asked or (time and not time.is_a_state)) or not self._may_be_of_closing():
            return
        found = {}
        for part in self.subject.all_conditions:
            for leaf in part.of if isinstance(part, tree.AnyOf | tree.All) else (part,):
                if changed := timing.as_a_change(context, self.list, leaf):
                    found[id(leaf)] = changed
        self._rewrite(lambda node: found.get(id(node)))

    def _is_closed_then_reopened(self) -> bool:
        """What was reopened had been closed, and need not be so now."""
        closings = timing.places_of(self.context, "finished", "done")
        reopenings = timing.places_of(self.context, "reopened")
        is_in_order = bool(closings and reopenings) and closings[-1] < reopenings[0]
        is_between = bool(is_in_order and self.time and closings[-1] < self.time.start < reopenings[0])
        return is_in_order and not is_between and not self.context.says("now")

    def _names_a_date(self) -> bool:
        tested = (each for each in tree.compared(self.subject.where) if isinstance(each, tree.Field))
        named = [self.list.columns.get(field.column) for field in tested]
        named += [mention.column for mention in self.subject.mentions]
        return any(column and column.type is DATE for column in named)

    def _may_be_of_closing(self) -> bool:
        """Whether the time may be. In "closed risks whose score rose in March", it is not."""
        context = self.context
        if not self.changes:
            return True
        closings, verbs = timing.places_of(context, "finished", "done"), timing.places_of(context, *_VERBS)
        if self.time and closings and max(verbs, default=0) < closings[-1] < self.time.start:
            return True
        joints = timing.places_of(context, "and", "or", "versus")
        is_joined = any(abs(at - joint) == 1 for at in closings for joint in joints)
        return is_joined and not context.says("now") and not all(each.first for each in self.changes)

    def _give_columns(self) -> None:
        """The score of R-3 went up: the verb is of a column that was said apart from it."""
        subject = self.subject
        free = [mention for mention in subject.mentions if self._is_free(mention)]
        links = (node for node in tree.walk(subject.where) if isinstance(node, tree.Linked))
        if len(free) == len(self.changes) == 1 and not timing.changes_in(links):
            [mention], [changed] = free, self.changes
            bare = replace(changed, column=changed.column or None)
            if found := timing.with_column(bare, mention.column, is_presumed=not changed.after):
                self._each_change(lambda _changed: found)
                others = tuple(each for each in subject.mentions if each is not mention)
                self.subject = replace(self.subject, mentions=others)
                self.marks |= {"when"} if mention.asks == "when" else set()
        self._each_change(self._with_a_rank)

    def _is_free(self, mention: Mention) -> bool:
        if columns.is_naming(mention.column) and self.subject.head != "record":
            return False
        if self.subject.head == "record":
            return mention.asks in ("", "when", "their")
        return not mention.is_asked or mention.asks == "when"

    def _with_a_rank(self, changed: tree.Changed) -> tree.Changed:
        if changed.how not in ("rose", "fell") or changed.column:
            return changed
        rank, named = self.list.role("rank"), (each.column for each in self.subject.mentions)
        if changed.column == "" or not rank or any(each.type.is_ordered or each.is_ranked for each in named):
            raise Unusable
        return replace(changed, column=rank.key)

    def _take_series(self) -> None:
        key, subject, time = self._undated_key, self.subject, self.time
        is_by_month = "which_period" in self.marks and subject.rank
        if not (self.marks & _OF_A_SERIES or is_by_month or (key and self._is_a_series())):
            return
        is_of_own_dates = self.list.role("event") and not (self.changes or self._is_of_a_state)
        if (is_of_own_dates and "at_ends" not in self.marks) or (time and time.is_a_state):
            raise Unusable
        keys = [each for each in (*subject.by, *subject.each) if each.unit]
        if len({each.unit for each in keys}) > 1 or any(each.column for each in keys):
            raise Unusable
        self.periods, self.time = tree.Periods((key and key.unit) or "month"), None
        if time:
            first, last = (timing.day_node(day, time, self.context.today) for day in (time.first, time.last))
            self.periods = replace(self.periods, first=first, last=last)
        by, each = (tuple(key for key in part if not key.unit) for part in (subject.by, subject.each))
        self.subject = replace(subject, by=by, each=each, marks=subject.marks - {"grouped", "weakly"})

    @property
    def _is_of_a_state(self) -> bool:
        rank = tree.Aggregate("average", tree.Field(self.list.roles.get("rank", "")))
        is_a_score = rank in self.subject.measures and not columns.is_additive(
            self.list.columns[self.list.roles["rank"]]
        )
        return is_a_score or any(each in _STATES for each in self.subject.all_conditions)

    def _is_a_series(self) -> bool:
        """Of a question that only says "by month". The trend of incidents is by the day of each."""
        subject, is_past = self.subject, self.time or self.context.says("past")
        if self.changes:
            return bool(tree.required_changes(subject.where))
        if self._names_a_date() or not timing.has_history(self.context, self.list):
            return False
        if self.list.role("event"):
            return bool(self._is_of_a_state and is_past)
        is_narrowed = subject.where or subject.measures or subject.functions or subject.mentions
        return bool(is_narrowed and (is_past or not columns.dates_of(self.list)))

    def _spend_time(self) -> None:
        time, today = self.time, self.context.today
        waiting = [each for each in self.changes if not (each.first or each.last)]
        if time and time.is_a_state:
            self._stand_on(time)
        elif "standing" in self.marks:
            raise Unusable
        elif time:
            is_a_wait = time.is_a_length and not self.context.says("since_")
            if not waiting or self._is_between(time, waiting):
                raise Unusable
            if is_a_wait and tree.required_changes(self.subject.where):  # Closed for six months.
                raise Unusable
            self._each_change(lambda each: timing.during(each, time, today) if each in waiting else each)
        self._rewrite(_whatever_happened)

    def _is_between(self, time: Time, waiting: list[tree.Changed]) -> bool:
        """Added in February and reopened: it is said of the first alone."""
        places = timing.places_of(self.context, *_VERBS, "finished", "done")
        return bool(waiting[1:] and places and places[0] < time.start < places[-1])

    def _stand_on(self, time: Time) -> None:
        """Not if the day may be a date column's: "a due date at the end of March"."""
        context, subject = self.context, self.subject
        filled = (leaf for leaf in tree.leaves(subject.where) if isinstance(leaf, tree.Empty))
        named = [*(each.column for each in subject.mentions), *(self.list.columns[e.column] for e in filled)]
        may_be_a_columns = any(column.type is DATE for column in named) and subject.head != "record"
        if may_be_a_columns and not timing.says(context, "as_of"):
            raise Unusable
        if tree.reads_history(subject.where) or timing.is_also_of_now(context, time.end):
            raise Unusable
        self.as_of = tree.Constant(str(time.last))

    def _ask_of_changes(self) -> None:
        """When, how often, by whom, the latest and the largest."""
        subject, marks = self.subject, self.marks
        required = tree.required_changes(subject.where)
        change = required[0] if len(required) == 1 else None
        asked = marks & _OF_ONE_CHANGE - ({"which_period"} if self.periods else set())
        asks_who = any(each.asks == "who" for each in subject.mentions)
        if (asked and not change) or (self.changes and asks_who and not timing.says(self.context, "owner")):
            raise Unusable
        if "author" in marks and not subject.is_plain("every"):
            raise Unusable
        if subject.rank and subject.rank.sort == "change":
            self._rank_by_size(change, subject.rank)
        elif change:
            self._ask_when(change, asked)

    def _ask_when(self, change: tree.Changed, asked: frozenset[str]) -> None:
        subject, is_first = self.subject, "first_time" in asked
        end = tree.Changes("first" if is_first else "last", change)
        if "how_often" in asked:
            self.figure = tree.Aggregate("sum", tree.Changes("count", change))
        elif "when" in self.marks or "which_period" in asked:
            self.subject = replace(subject, marks=subject.marks - {"when"})
            if subject.head == "record":
                self.figure = tree.Aggregate("min" if is_first else "max", end)
        elif (is_first and change.how != "added") or ("last_time" in asked and subject.head != "record"):
            raise Unusable
        elif subject.rank and subject.rank.sort == "time" and not (subject.rank.by or self._names_a_date()):
            self.subject = replace(subject, rank=replace(subject.rank, by=end))

    def _rank_by_size(self, change: tree.Changed | None, rank: Rank) -> None:
        """By what the column gained between the eve of the period and its end."""
        column = self.list.columns[change.column] if change and change.column else None
        extent = Extent(self.context.person, self.list)
        if not (change and column and column.type in (NUMBER, DATE) and extent.last_change) or self.periods:
            raise Unusable
        first, last = ends_of(change)
        eve = max(first - timedelta(days=1) if first else date.min, extent.begins)
        then = tree.Was(column.key, tree.Constant(str(eve)))
        is_over = last and last < extent.last_change
        now = tree.Was(column.key, tree.Constant(str(last))) if is_over else tree.Field(column.key)
        self.subject = replace(self.subject, rank=Rank("size", rank.descending, tree.Difference(now, then)))

    def _refuse_lookalikes(self) -> None:
        """Readings that use every word, and are not what those words say."""
        context, where = self.context, self.subject.where
        apart = [each for each in tree.conjuncts(where) if isinstance(each, tree.Changed)]
        is_counted = self.periods or "count" in self.marks
        if apart[1:] and is_counted and len({(each.first, each.last) for each in apart}) == 1:
            raise Unusable  # "How many were added and closed?" may want two figures.
        if is_counted and tree.required_changes(where)[1:] and not apart and not context.has_operator("or"):
            raise Unusable  # And so may "new risks and closed risks, by month".
        verbs = timing.places_of(context, *_VERBS, "changed_weakly")
        for changed in (
            each for each in apart if each.column and tree.Field(each.column) in tree.compared(where)
        ):
            if self.list.columns[changed.column or ""].type is DATE:  # A later target date in April.
                is_after = verbs and any(at > verbs[0] for at in timing.places_of_times(context))
                is_its_own = is_after and not (changed.first or self.periods or context.has_operator("and"))
            else:  # Rose by more than 3.
                is_its_own = any(context.has_at("amount", at + step) for at in verbs for step in (1, 2))
            if is_its_own:
                raise Unusable

    def before(self, draft: Draft) -> None:
        if self.periods and (rank := draft.subject.rank):  # Which month had the most?
            if rank.sort != "count" or draft.by or draft.each or draft.mentions:
                raise Unusable
            self.order = tree.Order(tree.COUNT, bool(rank.descending))
            draft.subject = replace(draft.subject, rank=None, limit=None)
        if self.periods and draft.is_one_record:  # The score of R-3 over time.
            numbers = draft.take(lambda column: column.type is NUMBER)
            if not numbers and not self.changes:
                raise Unusable
            draft.set(measures=tuple(tree.Aggregate("max", tree.Field(column.key)) for column in numbers))
        if self.periods or self.figure:
            draft.is_yes_or_no = False

    def finish(self, query: tree.Query) -> tree.Query:
        if self.figure:
            if query.measures or query.order or query.show:
                raise Unusable
            query = replace(query, measures=(self.figure,))
        if self.periods:
            if query.by[1:] or query.order or query.having or query.show or query.test:
                raise Unusable
            limit = (self.subject.limit or 1) if self.order else None
            query = replace(query, by=(self.periods, *query.by), order=self.order, limit=limit)
        return replace(query, as_of=self.as_of)


def _whatever_happened(node: tree.Node) -> tree.Node | None:
    """What was added last week has not been unchanged for a year."""
    match node:
        case tree.Not(tree.Changed("changed", None, first, by=None) as changed) if first:
            return tree.Not(replace(changed, how="any"))
    return None

"""What happened to a record or to one of its columns: added, closed, rose, slipped, from what to what."""

from dataclasses import replace

from assistant.planner.builtin import columns, timing
from assistant.planner.builtin.grammar import Costly, Match, Meanings, either_way, rule
from assistant.planner.builtin.items import Bound, Change, Col, Cond, Num, Part, Rank, Val
from assistant.query import tree
from assistant.query.compile import Compiler
from assistant.query.tallies import overall
from assistant.register.column_types import NUMBER, PERSON
from assistant.register.lists import List

_HOW: dict[str, tree.How] = {
    "added": "added",
    "removed": "removed",
    "restored": "restored",
    "reopened": "reopened",
    "closed": "closed",
    "changed": "changed",
    "rose": "rose",
    "fell": "fell",
    "happened": "any",
}
_OF_A_ROLE: dict[str, tuple[str, tree.How]] = {
    "slipped": ("due", "rose"),
    "advanced": ("due", "fell"),
    "rescheduled": ("due", "changed"),
    "rescored": ("rank", "changed"),
    "reassigned": ("owner", "changed"),
    "worsened": ("rank", "rose"),
    "improved": ("rank", "fell"),
}
_WEAK, _NO_HISTORY = 7, 14


def _tags(*names: str) -> tuple[str, ...]:
    return (*names, *(f"{name}_weakly" for name in names))


def _cost(match: Match, list_: List, tag: str) -> int | None:
    """None where a word of several senses does not have this one."""
    context = match.context
    if not tag.endswith("_weakly"):
        return 2
    if tag == "slipped_weakly" and "overdue" in context.tags[match.start]:
        # What has slipped is what is overdue, only where no date is known to have moved.
        return -_WEAK if timing.is_timed(context) or _has_slips(match, list_) else None
    if not timing.has_history(context, list_):
        return _NO_HISTORY + _WEAK if timing.is_timed(context) else None
    is_who = timing.says(context, "who") and tag == "closed_weakly"
    return _WEAK if timing.is_timed(context) or is_who or tag == "slipped_weakly" else None


def _has_slips(match: Match, list_: List) -> bool:
    due, history = list_.role("due"), Compiler(match.context.names, overall).history(list_)
    return bool(due and history.found(tree.Changed("rose", due.key)).exists())


@rule(_tags(*_HOW))
def event(match: Match) -> Meanings:
    context, how = match.context, _HOW[match.tag.removesuffix("_weakly")]
    if context.previous and context.tags[match.start] & {"also", "except"}:  # It edits the last answer.
        return
    for list_ in context.lists:
        own_date = list_.role(
            {"added_weakly": "event", "closed_weakly": "closed", "closed": "closed"}.get(match.tag, "")
        )
        is_new = match.begins_with("fresh")
        cost = _cost(match, list_, match.tag)
        if cost is not None and (not own_date or is_new):
            needs_a_column = how in ("changed", "rose", "fell") and match.begins_with("of_a_column")
            yield Costly(
                Change(list_, tree.Changed(how), needs_a_column), cost + {"changed": 1, "any": -2}.get(how, 0)
            )


@rule(_tags(*_OF_A_ROLE))
def event_of_a_role(match: Match) -> Meanings:
    role, how = _OF_A_ROLE[match.tag.removesuffix("_weakly")]
    for list_ in match.context.lists:
        dates = columns.dates_of(list_)
        column = list_.role(role) or (list_.role("expiry") if role == "due" else None)
        cost = _cost(match, list_, match.tag)
        if cost is None:
            continue
        if column and (how == "changed" or role != "rank" or timing.is_worse_when_high(column)):
            yield Costly(Change(list_, tree.Changed(how, column.key), is_presumed=True), cost)
        elif role == "due" and dates:
            yield Costly(Change(list_, tree.Changed(how), needs_a_column=True), cost)


@either_way(Col, Change)
@rule(Change, "their", Col, turned=True)
@rule("their", Col, Change)
def of_a_column(match: Match, col: Col, change: Change) -> Meanings:
    is_a_noun = col.is_a_noun or any(span.places in match.context.plain_nouns for span in match.spans)
    if col.list is change.list and not col.asks and not is_a_noun:
        changed = timing.with_column(change.changed, col.column, change.is_presumed)
        yield Costly(changed and Change(col.list, changed, needs_a_value=change.needs_a_value), -4)


@rule(Change)
def as_a_condition(match: Match, change: Change) -> Meanings:
    """A rise that names no column takes one that the question mentions, or else the list's rank."""
    is_mentioned = any(column.of is change.list for column in match.context.columns)
    if change.needs_a_value:
        return
    if not change.needs_a_column:
        yield Cond(change.list, change.changed)
    elif (
        is_mentioned
        and change.changed.how != "changed"
        and match.context.tags[match.start].isdisjoint(_NOT_ALONE)
    ):
        yield Costly(Cond(change.list, replace(change.changed, column="")), 4)


_NOT_ALONE = ("grouped", "more", "less", "added_weakly")


@rule(_tags("unchanged"))
def unchanged(match: Match) -> Meanings:
    for list_ in match.context.lists:
        cost = _cost(match, list_, match.tag)
        if cost is not None and "same" not in match.context.tags[match.start]:
            yield Costly(Cond(list_, tree.Not(tree.Changed())), cost)


@either_way(_tags("unchanged"), Col)
@rule("kept", _tags("unchanged"), Col)
def column_unchanged(match: Match, col: Col) -> Meanings:
    cost = _cost(match, col.list, match.tags[-1])
    if cost is not None and not col.asks:
        yield Costly(Cond(col.list, tree.Not(tree.Changed(column=col.column.key))), cost - 4)


@rule(Col, "not", Change)
def column_did_not(match: Match, col: Col, change: Change) -> Meanings:
    """Whose owner has not changed."""
    if (
        col.list is change.list
        and not (col.asks or change.needs_a_value)
        and (changed := timing.with_column(change.changed, col.column, change.is_presumed))
    ):
        yield Costly(Cond(col.list, tree.Not(changed)), -4)


@rule(Change, "not")
def did_not(match: Match, change: Change) -> Meanings:
    """Ne changent pas."""
    if match.context.language == "fr" and not match.gap() and not change.needs_a_column:
        yield Costly(Cond(change.list, tree.Not(change.changed)), 4)


# From what, and to what


def _side(changed: tree.Changed, list_: List, given: Val | Num | Bound) -> tuple[str, tree.Condition] | None:
    """The column, and what it held."""
    if isinstance(given, Val):
        fits = given.list is list_ and not given.column.is_link and changed.column in (None, given.column.key)
        is_ordered = changed.how == "changed" or given.column.is_ranked
        return (given.column.key, given.condition) if fits and is_ordered else None
    column = (
        list_.columns[changed.column]
        if changed.column
        else list_.role("rank")
        if changed.how != "changed"
        else None
    )
    bound = Bound.of("=", given) if isinstance(given, Num) else given
    condition = column and column.type is NUMBER and bound.on(tree.Field(column.key))
    return (column.key, condition) if column and condition else None


def _is_plain(change: Change) -> bool:
    return change.changed.how in ("changed", "rose", "fell") and not (
        change.changed.after or change.changed.first
    )


@rule(Change, "to", (Val, Num, Bound))
def to_a_value(match: Match, change: Change, given: Val | Num | Bound) -> Meanings:
    is_to = match.context.tags[match.spans[1].start].isdisjoint(("and", "until"))
    if is_to and _is_plain(change) and (side := _side(change.changed, change.list, given)):
        before = change.changed.before or (tree.Not(side[1]) if isinstance(given, Bound) else None)
        changed = replace(change.changed, column=side[0], before=before, after=side[1])
        yield Costly(Change(change.list, changed), -8)


@rule(Change, "to", "open")
def to_open(match: Match, change: Change) -> Meanings:
    """From closed back to open."""
    if (
        change.changed.before
        and change.changed.column == change.list.roles.get("status")
        and _is_plain(change)
    ):
        yield Costly(Change(change.list, replace(change.changed, after=tree.Is("open"))), -8)


@rule(Change, Bound)
def past_a_bound(match: Match, change: Change, bound: Bound) -> Meanings:
    """Rose above 15; rose by 5 is another thing."""
    if (
        change.changed.how in ("rose", "fell")
        and not match.gap()
        and match.context.tags[match.spans[1].start] & {"above", "below"}
    ):
        is_by = not match.begins_with("more_than", 1)
        if is_by and _is_plain(change) and (side := _side(change.changed, change.list, bound)):
            changed = replace(change.changed, column=side[0], before=tree.Not(side[1]), after=side[1])
            yield Costly(Change(change.list, changed), -8)


@rule(Change, "between", (Val, Num))
def from_a_value(match: Match, change: Change, given: Val | Num) -> Meanings:
    is_from = match.begins_with("from", 1) and not change.changed.before
    is_a_year = isinstance(given, Num) and given.value >= 1900
    if (
        is_from
        and not is_a_year
        and (side := _side(change.changed, change.list, given))
        and change.changed.how in ("changed", "rose", "fell")
    ):
        # "A changé de responsable" names a column, and so does not come here.
        yield Costly(Change(change.list, replace(change.changed, column=side[0], before=side[1])), -8)


@rule("became")
def moved(match: Match) -> Meanings:
    """It needs its "from" or "to"."""
    for list_ in match.context.lists:
        if timing.has_history(match.context, list_):
            yield Costly(Change(list_, tree.Changed(), needs_a_column=True, needs_a_value=True), 5)


@rule(("became", "saw"), Change)
def underwent(match: Match, change: Change) -> Meanings:
    """Moved to another owner; ont vu leur score baisser."""
    if change.changed.column:
        yield Costly(change, -4)


@rule("became", Val)
def became(match: Match, val: Val) -> Meanings:
    context = match.context
    is_a_state = not context.has_at("becoming", match.start) and not timing.is_timed(context)
    is_from = match.gap_has("from")
    if timing.has_history(context, val.list) and not (val.column.is_link or is_a_state or is_from):
        changed = tree.Changed(column=val.column.key, after=val.condition)
        yield Costly(Change(val.list, changed), (val.doubt or 0) + 2)


@rule(Val, ("took_over", "gave_up"))
@rule("took_over", "by", Val)
def took_over(match: Match, val: Val) -> Meanings:
    if val.column.type is PERSON:
        before, after = (val.condition, None) if match.tag == "gave_up" else (None, val.condition)
        changed = tree.Changed(column=val.column.key, before=before, after=after)
        yield Costly(Change(val.list, changed), val.doubt or 0)


# By whom, and how often


@rule(Change, "by", Val)
def by_someone(match: Match, change: Change, val: Val) -> Meanings:
    if (
        match.begins_with("agents", 1)
        and val.column.type is PERSON
        and len(val.values) == 1
        and not change.changed.by
    ):
        yield Costly(replace(change, changed=replace(change.changed, by=val.values[0])), -8)


@rule(Val, Change)
def someone_did(match: Match, val: Val, change: Change) -> Meanings:
    """What did Marc change? With a column or a passive, he is the owner: "Marc's risks were changed"."""
    context = match.context
    is_a_doer = (
        not context.has("passive", match.gap()) and not match.gap_has("relatives") and "," not in match.gap()
    )
    is_an_owner = context.has("owning", context.words[max(match.start - 2, 0) : match.start])
    is_transitive = change.changed.how not in ("rose", "fell")
    if val.column.type is PERSON and len(val.values) == 1 and is_a_doer and is_transitive and not is_an_owner:
        yield Costly(replace(change, changed=replace(change.changed, by=val.values[0])), -6)


@rule("who", Change)
@rule("who", "last_time", Change)
def who_did(match: Match, change: Change) -> Meanings:
    if match.opens_the_question and not change.needs_a_column:
        yield Costly(Part(change.list, (change.changed,), marks=frozenset(["author"])), -12)


@rule("who", Cond)
def who_closed(match: Match, cond: Cond) -> Meanings:
    is_active = (
        match.opens_the_question and match.gap_is_only("auxiliaries") and match.context.says("closing")
    )
    changed = is_active and timing.as_a_change(match.context, cond.list, cond.condition)
    if changed and timing.has_history(match.context, cond.list):
        yield Costly(Part(cond.list, (changed,), marks=frozenset(["author"])), -12)


@rule(Change, Bound)
def so_many_times(match: Match, change: Change, bound: Bound) -> Meanings:
    context = match.context
    is_times = any(context.tags[at] & {"times", "once", "twice"} for at in match.spans[1].places)
    condition = bound.on(tree.Changes("count", change.changed))
    if is_times and condition and not change.needs_a_column:
        yield Costly(Cond(change.list, condition), -3)


@rule(("how_often", "first_time", "last_time", "which_period"))
def of_the_changes(match: Match) -> Meanings:
    for list_ in match.context.lists:
        if match.tag == "how_often" and match.context.has_at("changes", match.end - 1):
            yield Part(list_, (tree.Changed(),), marks=frozenset([match.tag]))
        else:
            yield Costly(Part(list_, marks=frozenset([match.tag])), 0 if match.tag != "last_time" else 2)


@either_way(Change, "by_how_much")
def the_most(match: Match, change: Change) -> Meanings:
    """Went up the most."""
    if change.changed.how in ("rose", "fell") and not change.changed.after:
        rank = Rank("change", change.changed.how == "rose")
        yield Costly(Part(change.list, (change.changed,), rank=rank), -4)


@rule(Rank, Change)
def the_biggest(match: Match, rank: Rank, change: Change) -> Meanings:
    """The biggest increase in score."""
    if rank == Rank("size", True) and not match.gap() and match.begins_with("nouns_of_change", 1):
        yield from the_most(match, change)

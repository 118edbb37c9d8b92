"""The columns that are shown. One that was named for no purpose makes the reading unusable."""

from assistant.planner.builtin import columns
from assistant.planner.builtin.building.draft import Draft, Unusable
from assistant.planner.builtin.items import Mention
from assistant.query import tree
from assistant.query.paths import sort_of
from assistant.register.column_types import DATE, TEXT


def shown(draft: Draft) -> None:
    _refuse_leftovers(draft)
    query, subject, mentions = draft.query, draft.subject, draft.mentions + _the_date_asked(draft)
    tested = {getattr(node, "column", None) for node in tree.walk(query)}
    mentions = [m for m in mentions if m.is_asked or not (m.column.key in tested and m.column.type is DATE)]
    follows_on = subject.head == "them" or (subject.head == "none" and bool(draft.context.previous))
    is_few = draft.is_one_record or bool(query.limit) or follows_on
    takes_flags = draft.is_one_record and not draft.is_yes_or_no
    if not all(m.is_asked or (is_few and (takes_flags or not m.column.is_flag)) for m in mentions):
        raise Unusable
    keys = tuple(dict.fromkeys(each.column.key for each in mentions))
    is_computed = (query.measures and not query.limit) or query.by or "count" in draft.marks or query.test
    if is_computed and not tested.issuperset(keys):
        raise Unusable
    draft.set(show=keys)
    is_of_many = not (is_few or query.order or query.by or subject.is_singular)
    if len(keys) == 1 and is_of_many and _asks_for_its_values(mentions[0]):
        draft.set(by=(tree.Field(keys[0]),))


def _refuse_leftovers(draft: Draft) -> None:
    mentions, marks = draft.mentions, draft.marks
    asks_for_a_number = "count" in marks or ("how_much" in marks and not draft.query.measures)
    counts_one_record = draft.is_one_record and asks_for_a_number and not mentions
    wants_other_records = any(
        m.is_a_noun or (m.column.is_link and draft.subject.head == "them") for m in mentions
    )
    has_nothing_distinct = "distinct" in marks and not mentions and "count" not in marks
    has_nothing_distinct |= draft.names_one and "distinct" in {*marks, *(each.asks for each in mentions)}
    used = [
        draft.list.columns.get(node.column) for node in tree.walk(draft.query) if isinstance(node, tree.Field)
    ]
    used += [each.column for each in mentions]
    for period in marks & {"yearly", "monthly"}:
        if not any(column and columns.is_for_a(period, column) for column in used):
            raise Unusable
    others = [each for each in draft.subject.all_conditions if not isinstance(each, tree.Changed)]
    is_filtered_record = draft.names_one and others[1:] and not draft.query.test
    keeps_nothing = (
        "only" in marks and draft.query == tree.Query(draft.list.name) and not draft.context.previous
    )
    asks_who = "who" in draft.context.tags[0] and draft.is_one_record and mentions
    if asks_who and all(each.column.is_flag or each.column.type.is_ordered for each in mentions):
        raise Unusable
    if is_filtered_record or (keeps_nothing and not mentions):  # "Who approved CHG-6?"
        raise Unusable
    if counts_one_record or wants_other_records or has_nothing_distinct:
        raise Unusable


def _the_date_asked(draft: Draft) -> list[Mention]:
    """By "when", with no column."""
    order = draft.query.order
    is_ranked_by_date = order and sort_of(draft.list, order.by) == "date"
    if "when" not in draft.marks or is_ranked_by_date or any(m.column.type is DATE for m in draft.mentions):
        return []
    return [Mention(draft.the_date(looks_ahead=not draft.list.role("event")), is_asked=True)]


def _asks_for_its_values(mention: Mention) -> bool:
    """Which countries are our suppliers in?"""
    column = mention.column
    has_values = columns.is_groupable(column) and column.type is not TEXT and not column.is_link
    return has_values and mention.asks in ("which", "who", "where", "distinct", "")

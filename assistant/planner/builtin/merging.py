"""How a subject takes in a part. None, wherever the two cannot both hold."""

from dataclasses import replace

from assistant.planner.builtin.items import Num, Part, Rank, Subject
from assistant.query import tree
from assistant.register.column_types import CHOICES
from assistant.register.lists import List

_MOST_KEYS = 3
_LONGEST_RANKING = 1000


def merged(subject: Subject, part: Part) -> Subject | None:
    rank = _joined_ranks(subject.rank, part.rank)
    has_two_ranks = subject.rank and part.rank and not rank
    has_two_bases = subject.base is not None and part.base is not None
    if subject.time and part.time:
        return None
    keys = subject.by + subject.each + part.by + part.each
    if has_two_ranks or has_two_bases or (subject.limit and part.limit) or len(keys) > _MOST_KEYS:
        return None
    return checked(
        replace(
            subject,
            conditions=subject.conditions + part.conditions,
            base=subject.base if part.base is None else part.base,
            mentions=tuple(dict.fromkeys(subject.mentions + part.mentions)),
            by=subject.by + part.by,
            each=subject.each + part.each,
            functions=subject.functions + part.functions,
            measures=subject.measures + part.measures,
            rank=rank,
            limit=subject.limit or part.limit,
            dropped=subject.dropped + part.dropped,
            time=subject.time or part.time,
            marks=subject.marks | part.marks,
        )
    )


def _joined_ranks(first: Rank | None, second: Rank | None) -> Rank | None:
    """One may be said in two places: "top 5 … with the earliest due date", "sorted … descending"."""
    if not (first and second):
        return first or second
    if first.by and second.by:
        return None
    vague, precise = sorted(
        (first, second), key=lambda rank: (rank.sort != "sorted", bool(rank.by), rank.sort != "size")
    )
    if vague.sort == "sorted":
        descending = vague.descending if precise.descending is None else precise.descending
        return replace(precise, by=precise.by or vague.by, descending=descending)
    return precise if vague == Rank("size", True) else None


def checked(subject: Subject) -> Subject | None:
    return None if contradict(subject.list, subject.all_conditions) else subject


def contradict(list_: List, conditions: tuple[tree.Condition, ...]) -> bool:
    """Two values or periods of a column that holds one: no reading gives "none" for that reason."""
    conditions += tuple(part for each in conditions for part in _parts_of(each))
    keys = [
        key for key in map(_chosen_from, set(conditions)) if key and list_.columns[key].type is not CHOICES
    ]
    ranges = [each.of[0] for each in set(conditions) if isinstance(each, tree.All) and tree.is_range(each)]
    keys += [
        each.left.column
        for each in ranges
        if isinstance(each, tree.Compare) and isinstance(each.left, tree.Field)
    ]
    bounded = [each.left for each in conditions if isinstance(each, tree.Compare)]
    is_open = tree.Is("overdue") in conditions or tree.Is("open") in conditions
    is_unfinished = is_open or any(isinstance(c, tree.Not) and is_finished(list_, c.of) for c in conditions)
    return (
        len(set(keys)) < len(keys)
        or any(tree.Field(each.column) in bounded for each in conditions if isinstance(each, tree.Empty))
        or (is_open and any(is_finished(list_, each) for each in conditions))
        or (
            is_unfinished
            and tree.Field(list_.roles.get("closed", "")) in tree.compared(tree.all_of(*conditions))
        )
    )


def _parts_of(condition: tree.Condition) -> tuple[tree.Condition, ...]:
    return condition.of if isinstance(condition, tree.All) and not tree.is_range(condition) else ()


def _chosen_from(condition: tree.Condition) -> str | None:
    """The one column among whose values it chooses."""
    options = condition.of if isinstance(condition, tree.AnyOf) else (condition,)
    keys = {each.column if isinstance(each, tree.Among) else None for each in options}
    return keys.pop() if len(keys) == 1 else None


def is_finished(list_: List, condition: tree.Condition) -> bool:
    """Only finished records meet it."""
    status = list_.role("status")
    if status and isinstance(condition, tree.Among) and condition.column == status.key:
        values = (status.values.get(status.key_of(text)) for text in condition.values)
        return all(value and value.is_finished for value in values)
    return condition == tree.Is("finished")


def either(first: tree.Condition, second: tree.Condition) -> tree.Condition:
    match first, second:
        case tree.Among(key, some), tree.Among(other_key, others) if key == other_key:
            return tree.Among(key, tuple(dict.fromkeys(some + others)))
    return tree.any_of(first, second)


def limit_of(num: Num) -> int | None:
    is_a_count = num == Num(int(num.value)) and 1 <= num.value <= _LONGEST_RANKING
    return int(num.value) if is_a_count else None

"""What a digest has to say to one reader: the answer now, and what is new and gone since the last."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.crypto import salted_hmac

from assistant.digests.answers import answer_from
from assistant.digests.models import SavedQuestion
from assistant.digests.reading import Unanswerable, queries_for
from assistant.engine.answer import Answer
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.limits import time_limit
from assistant.query.results import Group, Result
from assistant.query.selection import Selection
from assistant.register.access import readable_lists, visible_past
from assistant.register.models import PastRecord, Person
from assistant.register.models.history import FOREVER
from assistant.register.saving import batches

MOST_NAMED = 20

Ids = list[str]


@dataclass
class News:
    answer: Answer | None = None
    """None if the question cannot be run."""
    ids: list[Ids] = field(default_factory=list)
    """Of each query's records."""
    new: Ids = field(default_factory=list)
    gone: Ids = field(default_factory=list)
    fingerprint: str = "unanswerable"
    """It is the same for as long as the answer is."""


def news_for(reader: Person, question: SavedQuestion, only_their_own: bool, before: list[Ids]) -> News:
    """In a worker, since a topic is embedded. With nothing `before`, nothing is new. Raises Unavailable."""
    try:
        queries = queries_for(question, reader, only_their_own)
        selections = [Selection(reader, query, may_embed=True) for query in queries]
        answer = answer_from(selections, MOST_NAMED)
        with time_limit():
            ids = [list(map(str, each.records.values_list("pk", flat=True))) for each in selections]
    except (Unanswerable, NotUnderstood):
        return News()
    news = News(answer, ids, fingerprint=_fingerprint(selections, answer, ids))
    for then, now in zip(before, ids, strict=False):
        news.new += _missing_from(then, now)
        news.gone += _missing_from(now, then)
    # A record that is now hidden from them has not gone, and is not theirs to count.
    news.gone = [str(record.pk) for record in looked_up(reader, news.gone)]
    return news


def is_missed(owner: Person, maker: Person, question: SavedQuestion, news: News) -> bool:
    """Whether a reminder that gave them this would have held records, had they its maker's rights."""
    if owner == maker or any(news.ids) or (news.answer and owner.reach is None):
        return False
    try:
        queries_for(question, maker, only_their_own=True)
    except Unanswerable:  # For everyone, then, and its maker is told by a digest.
        return False
    entitled = copy.copy(owner)
    entitled.role, entitled.reach = maker.role, maker.reach
    whole = news_for(entitled, question, True, [])
    return not whole.answer or any(whole.ids)


def looked_up(reader: Person, ids: Sequence[str]) -> list[PastRecord]:
    """Those that the reader may see now, removed ones included, in the same order."""
    if not ids:
        return []
    latest = visible_past(reader, *readable_lists(reader)).filter(until=FOREVER)
    found = {str(each.pk): each for batch in batches(ids) for each in latest.filter(pk__in=batch)}
    return [found[each] for each in dict.fromkeys(ids) if each in found]


def _missing_from(these: Ids, those: Ids) -> Ids:
    known = set(these)
    return [each for each in those if each not in known]


def _fingerprint(selections: list[Selection], answer: Answer, ids: list[Ids]) -> str:
    """Of the records, their order in a ranking, the figures, the groups and the cells that were asked for."""
    parts = []
    for selection, result, records in zip(selections, answer.results, ids, strict=True):
        query = selection.query
        parts.append((records if query.order else sorted(records), _figures(result), _cells(selection)))
    return salted_hmac(__name__, repr(parts), algorithm="sha256").hexdigest()


def _cells(selection: Selection) -> list[list[str | None]]:
    """A question that names its records is about all that their cards show."""
    query = selection.query
    names_them = isinstance(query.where, tree.Among) and query.where.column == "reference"
    keys = query.show or [column.key for column in selection.list.card if names_them]
    rows = selection.records.order_by("pk").values_list("cells", flat=True) if keys else []
    return [[cells.get(key) for key in keys] for cells in rows]


def _figures(part: Result | Group) -> object:
    """Without their words, which change with the language."""
    groups = sorted((str(group.value), group.count, repr(_figures(group))) for group in part.groups)
    return [figure.value for figure in part.figures], groups

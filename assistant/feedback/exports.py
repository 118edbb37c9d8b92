"""Feedback for a model to read, and so without the answers that hold `phi` records."""

from collections.abc import Iterator
from datetime import datetime

from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from pydantic import BaseModel, ConfigDict

from assistant.engine.answer import Answer
from assistant.feedback.items import Feedback
from assistant.feedback.models import FeedbackSet
from assistant.jobs.provenance import lists_behind
from assistant.register.models import Version
from assistant.register.text import name_key


class Export(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    exported_at: datetime
    count: int
    left_out: int
    """How many more matched, but hold a record marked `phi`."""
    feedback: list[Feedback]


def export(rows: FeedbackSet, with_phi: bool = False) -> Export:
    items = [Feedback.of(row) for row in rows.select_related("person", "resolved_by").iterator()]
    kept = items if with_phi else _without_phi(items)
    return Export(exported_at=timezone.now(), count=len(kept), left_out=len(items) - len(kept), feedback=kept)


def download(rows: FeedbackSet) -> HttpResponse:
    disposition = content_disposition_header(True, f"assistant-feedback-{timezone.localdate()}.json")
    return HttpResponse(
        export(rows).model_dump_json(indent=2),
        "application/json",
        headers={"Content-Disposition": disposition},
    )


def _without_phi(items: list[Feedback]) -> list[Feedback]:
    """A record counts if it was `phi` when the answer was given, or has been marked so since."""
    marked = dict(Version.objects.filter(is_phi=True).order_by("pk").values_list("reference", "title"))

    def holds_phi(item: Feedback) -> bool:
        if item.holds_phi or _counts_one_marked_since(item):
            return True
        if not marked.keys().isdisjoint(possible_references(item)):
            return True
        return not item.results and _names_one(item, marked)

    return [item for item in items if not holds_phi(item)]


def _counts_one_marked_since(answer: Feedback) -> bool:
    """A total or a figure rests on records beyond the cards."""
    marked = Version.objects.filter(is_phi=True, was_phi=True, previous__was_phi=False)
    if answer.computed_at:
        marked = marked.filter(write__at__gte=answer.computed_at)
    return bool(answer.results) and marked.filter(list__in=lists_behind(answer)).exists()


def _names_one(answer: Feedback, titles: dict[str, str]) -> bool:
    """A question that was declined has no result, but it, or what was offered instead, may name a record."""
    offered = [answer.question, answer.summary, *answer.notices, *answer.suggestions]
    offered += map(str, _leaves([each.model_dump() for each in (*answer.options, *answer.plan)]))
    text = f" {name_key(' '.join(offered))} "
    return any(f" {name_key(name)} " in text for names in titles.items() for name in names)


def possible_references(answer: Answer) -> Iterator[object]:
    for result in answer.results:
        for group in result.groups:
            yield from (each.value for each in (group, *group.groups))
        yield from _leaves([result.arguments, result.query])
        for card in result.records:
            yield card.reference
            yield from (fact.value for fact in card.facts)


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value

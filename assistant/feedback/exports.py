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
from assistant.register import catalog
from assistant.register.access import visible
from assistant.register.editing import machine_user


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
    everything = visible(machine_user(), *catalog.current().values())
    marked = set(everything.filter(is_phi=True).values_list("reference", flat=True))
    return [item for item in items if not item.holds_phi and marked.isdisjoint(_possible_references(item))]


def _possible_references(answer: Answer) -> Iterator[object]:
    for result in answer.results:
        yield from (group.value for group in result.groups)
        yield from _leaves([result.arguments, result.query])
        for card in result.records:
            yield card.reference
            yield from (fact.value for fact in card.facts)


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value

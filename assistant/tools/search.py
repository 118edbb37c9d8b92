"""Ordinary search across all kinds. No model and no policy is involved."""

from typing import Any

from django.db.models import Case, Q, When

from assistant.register.access import readable_kinds, visible
from assistant.register.models import Person
from assistant.register.text import name_key, natural_key
from assistant.tools import conditions
from assistant.tools.results import Card

MAX_LENGTH = 200


def search_everywhere(person: Person, text: str, limit: int = 8) -> list[Card]:
    """Exact references and numbers come first, then titles, then the rest."""
    if not (text := text.replace("\0", "").strip()) or len(text) > MAX_LENGTH:
        return []
    found: list[Any] = []
    for kind in readable_kinds(person):
        exact = Q(sort_key=natural_key(text)) | (Q(number__iexact=text) if "number" in kind.columns else Q())
        closeness = Case(When(exact, then=0), When(title_key__contains=name_key(text), then=1), default=2)
        records = (
            visible(person, kind).filter(conditions.search(person, text).q).annotate(closeness=closeness)
        )
        found += records.only("reference", "title", "extra").order_by("closeness", "sort_key")[:limit]
    # Measurements repeat their indicator's title, and would crowd the rest out.
    found.sort(
        key=lambda record: (record.closeness > 0, record.kind.name == "measurements", record.closeness)
    )
    return [
        Card(
            id=str(record.pk),
            reference=record.reference,
            title=record.shown_title,
            subtitle=record.kind.singular,
            url=record.get_absolute_url(),
            phi=record.sensitivity_in_force == "phi",
        )
        for record in found[:limit]
    ]

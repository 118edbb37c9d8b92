"""Ordinary search across all lists, as one types. No model and no policy is involved."""

from django.db.models import Case, Q, When
from django.db.models.lookups import Exact

from assistant.query.results import Card
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.register.storage import Stored
from assistant.register.text import name_key, natural_key, value_key
from assistant.search.words import has_words

MAX_LENGTH = 200


def search_everywhere(person: Person, text: str, limit: int = 8, only: List | None = None) -> list[Card]:
    """Exact references and numbers come first, then titles, then the rest."""
    if not (text := text.replace("\0", "").strip()) or len(text) > MAX_LENGTH:
        return []
    lists = {list_.name: list_ for list_ in ([only] if only else readable_lists(person))}
    is_exact = Q(sort_key=natural_key(text)) | Q(
        Exact(Stored("values", "number"), value_key(text)), list="requirements"
    )
    # Measurements repeat their indicator's title, and would crowd the rest out.
    closeness = Case(
        When(is_exact, then=0),
        When(list="measurements", then=3),
        When(title_key__contains=name_key(text), then=1),
        default=2,
    )
    records = visible(person, *lists.values()).filter(has_words(text, prefix=True))
    return [
        Card(
            id=str(record.pk),
            reference=record.reference,
            title=record.shown_title,
            subtitle=lists[record.list].singular,
            url=record.get_absolute_url(),
            phi=record.is_phi,
        )
        for record in records.order_by(closeness, "sort_key")[:limit]
    ]

"""Choosing feedback: the same filters on the page, over REST and over MCP."""

from datetime import timedelta
from typing import Any, Literal, Self

from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from assistant.feedback.models import AssistantFeedback, FeedbackSet
from assistant.register.models import Person
from assistant.register.text import fold


class Criteria(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    rating: Literal["up", "down"] | None = None
    days: int | None = Field(None, ge=1, le=36500)
    """Only what was given in that many days up to now."""
    status: Literal["open", "corrected", "all"] | None = None
    include_resolved: bool = False
    """True is the same as `status=all`."""

    def feedback(self, reader: Person) -> FeedbackSet:
        return (
            AssistantFeedback.objects.readable_by(reader)
            .filter(*self.conditions())
            .select_related("person", "resolved_by")
        )

    @property
    def status_in_force(self) -> str:
        return self.status or ("all" if self.include_resolved else "open")

    def conditions(self) -> list[Q]:
        return [
            Q(rating=self.rating) if self.rating else Q(),
            Q(created_at__gte=timezone.now() - timedelta(days=self.days)) if self.days else Q(),
            Q() if self.status_in_force == "all" else Q(resolved_at__isnull=self.status_in_force == "open"),
        ]


class Filters(Criteria):
    search: str = Field("", max_length=200, pattern=r"^[^\x00]*$")
    """Words of the question or the comment."""

    @classmethod
    def from_query(cls, query: QueryDict, **defaults: Any) -> Self:
        """Raises pydantic's ValidationError."""
        return cls.model_validate(defaults | {name: value for name, value in query.items() if value})

    def conditions(self) -> list[Q]:
        return [*super().conditions(), *(Q(search_text__contains=word) for word in fold(self.search).split())]

"""The one shape of a piece of feedback, over REST and MCP and in an export."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel

from assistant.engine.answer import Answer
from assistant.feedback.models import AssistantFeedback
from assistant.planner.plan import PageRecord, Step


class Context(BaseModel):
    """What it takes, beside the words, to ask the same question again."""

    previous: list[Step] = []
    record: PageRecord | None = None
    edited: list[Step] = []
    sees_phi: bool = True


class Feedback(Answer):
    """A rating, and the answer as it was given."""

    answer_id: str
    created_at: datetime
    user: str
    question: str
    context: Context = Context()
    rating: Literal["up", "down"]
    comment: str = ""
    provider: str
    model: str = ""
    is_resolved: bool = False
    resolved_at: datetime | None = None
    resolved_by: str | None = None

    @classmethod
    def of(cls, row: AssistantFeedback) -> Self:
        return cls(
            **row.answer,
            created_at=row.created_at,
            question=row.question,
            context=row.context,
            rating=row.rating,
            comment=row.comment,
            provider=row.provider,
            model=row.model,
            resolved_at=row.resolved_at,
            id=str(row.id),
            answer_id=str(row.answer_id),
            user=row.person.username,
            is_resolved=row.resolved_at is not None,
            resolved_by=row.resolved_by.username if row.resolved_by else None,
        )

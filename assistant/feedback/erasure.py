"""Feedback outlives its answer, and must not outlive a record that is erased."""

from assistant.engine.answer import withdrawn
from assistant.feedback.exports import possible_references
from assistant.feedback.items import Context, Feedback
from assistant.feedback.models import AssistantFeedback
from assistant.jobs.provenance import lists_behind


def withdraw_answers(name: str, references: set[str]) -> None:
    """The rating stays, with the question and the comment as people typed them."""
    for row in AssistantFeedback.objects.select_related("person", "resolved_by").iterator():
        item = Feedback.of(row)
        if _names_one(item, references) and name in lists_behind(item):
            AssistantFeedback.objects.filter(pk=row.pk).update(
                answer=withdrawn(item.language).model_dump(exclude={"id"}),
                context=Context(sees_phi=item.context.sees_phi).model_dump(),
            )


def _names_one(item: Feedback, references: set[str]) -> bool:
    """A link's cell may hold several."""
    texts = (each for each in possible_references(item) if isinstance(each, str))
    return any(not references.isdisjoint([text, *text.split("; ")]) for text in texts)

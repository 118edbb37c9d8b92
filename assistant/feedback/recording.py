"""Rating an answer, on any surface."""

from uuid import UUID

from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from assistant.engine.answer import ACCESS_CHANGED
from assistant.feedback.items import Context
from assistant.feedback.models import EVERY_SCOPE, AssistantFeedback
from assistant.jobs import sight
from assistant.jobs.models import Job
from assistant.jobs.questions import ASK, answer_of, provenance_of, question_of
from assistant.register.models import Person
from assistant.register.text import fold


class NotRateable(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def rate_or_amend(person: Person, answer_id: UUID, rating: str, comment: str = "") -> AssistantFeedback:
    """A thumb is saved at once. Until a comment is added, its author may change it, or add one."""
    row = AssistantFeedback.objects.filter(person=person, answer_id=answer_id, comment="").first()
    if not row:
        return rate(person, answer_id, rating, comment)
    if (rating, comment) != (row.rating, row.comment):
        row.rating, row.comment, row.search_text = rating, comment, fold(f"{row.question}\n{comment}")
        row.resolved_at = row.resolved_by = None
        row.save(update_fields=["rating", "comment", "search_text", "resolved_at", "resolved_by"])
    return row


def rate(person: Person, answer_id: UUID, rating: str, comment: str = "") -> AssistantFeedback:
    """Raises NotRateable, or Http404 unless the answer is this person's and still kept."""
    job = get_object_or_404(Job.of(person, ASK), pk=answer_id)
    if not job.is_over or not (answer := answer_of(job)):
        raise NotRateable("not_ready", _("The answer is not ready yet."))
    if answer.code == ACCESS_CHANGED:
        raise NotRateable(ACCESS_CHANGED, answer.summary)
    question, provenance = question_of(job), provenance_of(job)
    try:
        with transaction.atomic():
            sight.keep(provenance.sight)
            return AssistantFeedback.objects.create(
                answer_id=job.pk,
                person=person,
                rating=rating,
                comment=comment,
                question=question.text,
                context=Context.model_validate(job.request).model_dump(),
                answer=answer.model_dump(exclude={"id"}),
                provider=provenance.provider,
                model=provenance.model,
                reach=EVERY_SCOPE if provenance.reach is None else " ".join(provenance.reach),
                kinds=" ".join(provenance.kinds),
                sight=provenance.sight,
                search_text=fold(f"{question.text}\n{comment}"),
            )
    except IntegrityError:
        raise NotRateable("already_rated", _("You have already rated this answer.")) from None

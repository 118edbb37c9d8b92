from django import template

from assistant.feedback.models import AssistantFeedback
from assistant.jobs.models import Job

register = template.Library()


@register.filter
def feedback_on(job: Job) -> AssistantFeedback | None:
    return AssistantFeedback.objects.filter(answer_id=job.pk).only("rating", "comment").first()

from django import template

from assistant.feedback.models import AssistantFeedback
from assistant.jobs.models import Job

register = template.Library()


@register.filter
def is_rated(job: Job) -> bool:
    return AssistantFeedback.objects.filter(answer_id=job.pk).exists()

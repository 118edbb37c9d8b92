import uuid
from datetime import timedelta
from typing import Any, ClassVar

from django.db import models
from django.utils import timezone

from assistant.register.models import Person
from config import env


class Job(models.Model):
    """Work that a person waits for. The queue carries its id alone, so its content stays in this row."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    task = models.CharField(max_length=40)
    request = models.JSONField()
    result = models.JSONField(null=True)
    """May be set while it runs: a question's cards come before its sentence."""
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    deadline = models.DateTimeField()

    objects: ClassVar[models.Manager["Job"]] = models.Manager()

    class Meta:
        indexes = [models.Index(fields=["person", "created"]), models.Index(fields=["state", "deadline"])]

    def __str__(self) -> str:
        return f"{self.task} {self.id}"

    @property
    def is_over(self) -> bool:
        return self.state == Job.State.DONE or self.deadline <= timezone.now()

    @classmethod
    def of(cls, person: Person, task: str) -> models.QuerySet["Job"]:
        """The only way that a surface reads jobs: one's own, while they are kept."""
        return cls.objects.filter(person=person, task=task).exclude(_is_stale())

    @classmethod
    def claim(cls, job_id: str) -> "Job | None":
        """None if it was delivered twice, or if its asker has already been told that it failed."""
        waiting = cls.objects.filter(pk=job_id, state=cls.State.QUEUED, deadline__gt=timezone.now())
        if not waiting.update(state=cls.State.RUNNING):
            return None
        return cls.objects.select_related("person").filter(pk=job_id).first()

    def publish(self, result: dict[str, Any], is_final: bool = True) -> None:
        running = Job.objects.filter(pk=self.pk, state=Job.State.RUNNING, deadline__gt=timezone.now())
        running.update(result=result, state=Job.State.DONE if is_final else Job.State.RUNNING)

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(_is_stale()).delete()


def _is_stale() -> models.Q:
    now = timezone.now()
    is_old = models.Q(created__lt=now - timedelta(seconds=env.current().assistant.answer_ttl))
    return is_old & (models.Q(state=Job.State.DONE) | models.Q(deadline__lt=now))

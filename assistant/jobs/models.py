import time
import uuid
from datetime import timedelta
from typing import Any, ClassVar

from django.db import OperationalError, connection, models
from django.dispatch import Signal
from django.utils import timezone

from assistant.broker import BULK, QUESTIONS
from assistant.register.models import Person
from config import env

claimed = Signal()

_RETRY_SECONDS = 0.5


class Job(models.Model):
    """Work that a person waits for. The queue carries its id alone, so its content stays in this row."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    person_id: int
    task = models.CharField(max_length=40)
    queue = models.CharField(max_length=20, default=QUESTIONS)
    request = models.JSONField()
    result = models.JSONField(null=True)
    """May be set while it runs: a question's cards come before its sentence."""
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=0)
    """Counts the claims. Only the latest one may write, so a worker that was given up on does no harm."""
    is_repeatable = models.BooleanField(default=True)
    """Whether it has had no effect yet, and so may start again if its worker dies."""

    created = models.DateTimeField(default=timezone.now, db_index=True)
    deadline = models.DateTimeField()
    touched = models.DateTimeField(default=timezone.now)
    """When its message was last sent or, once it runs, when its worker last renewed its lease."""
    started = models.DateTimeField(null=True)
    first_result_at = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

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
    def live(cls, state: State) -> models.QuerySet["Job"]:
        return cls.objects.filter(state=state, deadline__gt=timezone.now())

    @classmethod
    def claim(cls, job_id: str) -> "Job | None":
        """None if it was delivered twice, or if its asker has already been told that it failed."""
        waiting = cls.live(cls.State.QUEUED).filter(pk=job_id)
        if not (job := waiting.select_related("person").first()):
            return None
        job.state, job.started, job.attempt = cls.State.RUNNING, timezone.now(), job.attempt + 1
        if not waiting.filter(attempt=job.attempt - 1).update(
            state=job.state, attempt=job.attempt, started=job.started, touched=job.started
        ):
            return None
        claimed.send(cls, job=job)
        return job

    def while_held(self) -> models.QuerySet["Job"]:
        """This row, or nothing if its deadline has passed or it was handed to another worker."""
        return Job.live(Job.State.RUNNING).filter(pk=self.pk, attempt=self.attempt)

    def publish(self, result: dict[str, Any], is_final: bool = True) -> None:
        """It waits for a database that is restarting: the result may have cost a provider call."""
        now = timezone.now()
        self.first_result_at = self.first_result_at or now
        ending = {"state": Job.State.DONE, "finished": now} if is_final else {}
        while True:
            try:
                self.while_held().update(result=result, first_result_at=self.first_result_at, **ending)
                return
            except OperationalError:
                if connection.in_atomic_block or self.is_over:
                    raise
                connection.close()
                time.sleep(_RETRY_SECONDS)

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(_is_stale()).delete()


def _is_stale() -> models.Q:
    now = timezone.now()
    is_old = models.Q(created__lt=now - timedelta(seconds=env.current().assistant.answer_ttl))
    return is_old & (models.Q(state=Job.State.DONE) | models.Q(deadline__lt=now))


class Sight(models.Model):
    """The records that a limited reader could see. Answers that were given in the same sight share a row."""

    key = models.CharField(primary_key=True, max_length=64)
    marks = models.BinaryField()
    """A short hash of each record's id."""
    used = models.DateTimeField(default=timezone.now)
    is_kept = models.BooleanField(default=False)
    """Feedback, which outlives its job, rests on it."""

    objects: ClassVar[models.Manager["Sight"]] = models.Manager()

    def __str__(self) -> str:
        return self.key

    @classmethod
    def purge(cls) -> None:
        """A job uses a sight after it is created, so only an older job can need one."""
        older_jobs = Job.objects.filter(created__lte=models.OuterRef("used"))
        cls.objects.filter(~models.Exists(older_jobs), is_kept=False).delete()


class Heartbeat(models.Model):
    """The last sign of life of a worker on one queue, or of beat."""

    BEAT = "beat"
    SILENCE = timedelta(seconds=30)

    process = models.UUIDField()
    role = models.CharField(max_length=20)
    at = models.DateTimeField()

    objects: ClassVar[models.Manager["Heartbeat"]] = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["process", "role"], name="one_heartbeat_a_role")]

    def __str__(self) -> str:
        return f"{self.role} {self.process}"

    @classmethod
    def give(cls, process: uuid.UUID, roles: list[str]) -> None:
        cls.objects.bulk_create(
            [cls(process=process, role=role, at=timezone.now()) for role in roles],
            update_conflicts=True,
            unique_fields=["process", "role"],
            update_fields=["at"],
        )

    @classmethod
    def census(cls) -> dict[str, int]:
        """How many processes are alive in each role."""
        roles = list(cls.objects.filter(at__gt=timezone.now() - cls.SILENCE).values_list("role", flat=True))
        return {role: roles.count(role) for role in (QUESTIONS, BULK, cls.BEAT)}

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(at__lte=timezone.now() - cls.SILENCE).delete()

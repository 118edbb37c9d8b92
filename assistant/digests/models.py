import uuid
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import Any, ClassVar

import httpx
from dateutil.relativedelta import relativedelta
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from assistant.digests.dates import Queries, as_of_today
from assistant.policy.sending import Cause, is_allowed_webhook
from assistant.query.serial import from_json
from assistant.register import catalog
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.register.roles import EDIT_RECORDS

_ONE_LINE = RegexValidator(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", _("Write it on one line."), inverse_match=True
)


def has_access(person: Person) -> bool:
    """A digest asks nobody to sign in, so it must mind whoever could not."""
    return person.is_active and not Person.objects.filter(pk=person.pk, contact__is_shut_out=True).exists()


class SavedQuestion(models.Model):
    """Query trees under a name. It holds no answer: each reader gets their own, when they look."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    author = models.ForeignKey(Person, models.CASCADE, related_name="+")
    author_id: int
    name = models.CharField(_("Name"), max_length=200, validators=[_ONE_LINE])
    queries = models.JSONField(default=list)
    """Resolved, so they name columns by key. None is left once what they named is erased."""
    columns = models.JSONField(default=dict)
    """By list and key, the type of each column that they used when they were saved."""
    records = models.JSONField(default=dict)
    """By list and reference, the id of each record that they name. An import may give a reference away."""
    saved_on = models.DateField(default=timezone.localdate)
    paces = models.JSONField(default=list)
    """For each date in the queries, the `Pace` at which it has moved since that day."""
    shared_with = models.JSONField(default=list)
    """Roles."""
    pinned_by: Any = models.ManyToManyField(Person, related_name="+")

    objects: ClassVar[models.Manager["SavedQuestion"]] = models.Manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("saved-question", args=[self.pk])

    @classmethod
    def open_to(cls, person: Person) -> models.QuerySet["SavedQuestion"]:
        """The only way that a surface reads them."""
        is_shared = models.Q(shared_with__icontains=f'"{person.role}"')  # SQLite has no JSON containment.
        found = cls.objects.filter(models.Q(author=person) | is_shared).select_related("author")
        return found if person.is_active else found.none()

    @property
    def lists(self) -> list[List | None]:
        """That of each query, unless it is gone."""
        return [catalog.current().get(query["list"]) for query in self.queries]

    def queries_on(self, day: date) -> Queries:
        return as_of_today(tuple(map(from_json, self.queries)), self.paces, self.saved_on, day)

    def is_pinned_by(self, person: Person) -> bool:
        return self.pinned_by.filter(pk=person.pk).exists()

    def pin(self, person: Person, is_pinned: bool) -> None:
        (self.pinned_by.add if is_pinned else self.pinned_by.remove)(person)


class Kind(models.TextChoices):
    DIGEST = "digest", _("A digest for me")
    REMINDERS = "reminders", _("Reminders to owners")
    WEBHOOK = "webhook", _("A webhook")

    def is_open_to(self, person: Person) -> bool:
        """Writing to others is for those who keep the register. Reminders reach into every scope."""
        if self is Kind.DIGEST:
            return person.is_active
        return person.has_perm(EDIT_RECORDS) and (self is Kind.WEBHOOK or person.reach is None)


class Frequency(models.TextChoices):
    DAILY = "daily", _("Every day")
    WEEKLY = "weekly", _("Every week")
    MONTHLY = "monthly", _("Every month")


class Service(models.TextChoices):
    SLACK = "slack", "Slack"
    TEAMS = "teams", "Teams"
    JSON = "json", _("Plain JSON")


class Schedule(models.Model):
    question = models.ForeignKey(SavedQuestion, models.CASCADE, related_name="+")
    question_id: uuid.UUID
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    """Who set it up, and is told of its failures."""
    person_id: int
    kind = models.CharField(max_length=10, choices=Kind)
    frequency = models.CharField(_("How often"), max_length=10, choices=Frequency, default=Frequency.WEEKLY)
    weekday = models.PositiveSmallIntegerField(_("Day of the week"), choices=WEEKDAYS, default=0)
    day = models.PositiveSmallIntegerField(
        _("Day of the month"),
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(31)],
        help_text=_("In a shorter month, its last day."),
    )
    at = models.TimeField(_("Time"), default=time(8))
    only_on_change = models.BooleanField(_("Only when the answer has changed"), default=False)
    service = models.CharField(_("Service"), max_length=10, choices=Service, default=Service.SLACK)
    address = models.CharField(_("Webhook address"), max_length=2000, blank=True)
    language = models.CharField(max_length=8, editable=False)
    """For a webhook, and for someone who has never signed in."""
    origin = models.CharField(max_length=300, editable=False)
    """Where askgrc was when this was set up. Links begin so, unless ASKGRC_URL is set."""
    next_at = models.DateTimeField(db_index=True, editable=False)

    objects: ClassVar[models.Manager["Schedule"]] = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "person", "kind"], name="one_of_a_kind")]

    def __str__(self) -> str:
        return f"{self.kind} {self.frequency}"

    def clean(self) -> None:
        if self.kind != Kind.WEBHOOK:
            self.address = ""
            return
        try:
            url = httpx.URL(self.address)
            is_whole = url.scheme in ("http", "https") and url.host and not url.userinfo
        except (httpx.InvalidURL, UnicodeError):
            is_whole = False
        if not is_whole:
            raise ValidationError(
                {"address": _("Paste the whole address, from https://, with no user name.")}
            )
        if not is_allowed_webhook(url):
            raise ValidationError({"address": Cause.NOT_ALLOWED.label})

    @property
    def host(self) -> str:
        """All that is ever shown of the address."""
        return httpx.URL(self.address).host

    @property
    def is_stopped(self) -> bool:
        """By its one recipient."""
        own = Recipient.objects.filter(schedule=self, person=self.person, is_stopped=True)
        return self.kind == Kind.DIGEST and own.exists()

    @property
    def is_in_force(self) -> bool:
        """The rights that it took to set it up are needed each time that it runs."""
        may_read = SavedQuestion.open_to(self.person).filter(pk=self.question.pk).exists()
        return may_read and Kind(self.kind).is_open_to(self.person) and has_access(self.person)

    def next_after(self, moment: datetime) -> datetime:
        """By the clock on the wall. A time that summer time skips or repeats comes once all the same."""
        zone = timezone.get_default_timezone()
        days = self._days_from(moment.astimezone(zone).date())
        moments = (datetime.combine(day, self.at, zone).astimezone(UTC) for day in days)
        return next(each for each in moments if each > moment)

    def _days_from(self, first: date) -> Iterator[date]:
        for day in (first + timedelta(days=ahead) for ahead in count()):
            is_its_weekday = self.frequency == Frequency.WEEKLY and day.weekday() == self.weekday
            is_its_day = self.frequency == Frequency.MONTHLY and day == day + relativedelta(day=self.day)
            if self.frequency == Frequency.DAILY or is_its_weekday or is_its_day:
                yield day


class Recipient(models.Model):
    """Someone as whom a schedule's digests are computed, and where the last one left them."""

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="recipients")
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    person_id: int
    stop_token = models.UUIDField(default=uuid.uuid4, unique=True)
    is_stopped = models.BooleanField(default=False)
    is_missed = models.BooleanField(default=False)
    """At its last run, they owned records of a reminder, and it could not be computed as them."""
    seen = models.JSONField(default=list)
    """For each query, the ids of its records."""
    told = models.JSONField(default=list)
    """The same as it was sent out, which is without `phi` records."""
    fingerprint = models.CharField(max_length=64, blank=True)

    objects: ClassVar[models.Manager["Recipient"]] = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "person"], name="recipient_once")]

    def __str__(self) -> str:
        return f"{self.person} in {self.schedule}"

    @classmethod
    def stopped_by(cls, person: Person) -> models.QuerySet["Recipient"]:
        own = cls.objects.filter(person=person, is_stopped=True, schedule__in=_shown_to(person))
        return own.select_related("schedule__question")

    @classmethod
    def missed_by(cls, person: Person) -> models.QuerySet["Recipient"]:
        """The owners whom this person's reminders do not reach."""
        missed = cls.objects.filter(is_missed=True, is_stopped=False, person__is_active=True)
        theirs = missed.filter(schedule__in=_set_up_by(person)).order_by("person__name")
        return theirs.select_related("schedule__question", "person")

    @property
    def language(self) -> str:
        is_to_a_person = self.schedule.kind != Kind.WEBHOOK
        return (is_to_a_person and self.person.language) or self.schedule.language


class Digest(models.Model):
    """One sending that is owed, or how it ended. The records that it names are looked up when it is read."""

    KEPT = timedelta(days=90)

    class State(models.TextChoices):
        OWED = "owed", _("Waiting")
        SENT = "sent", _("Sent")
        SHOWN = "shown", _("In askgrc only")
        FAILED = "failed", _("Not sent")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    recipient = models.ForeignKey(Recipient, models.CASCADE, related_name="digests")
    due_at = models.DateTimeField(db_index=True)
    is_asked_for = models.BooleanField(default=False)
    """By "Send now", so it goes even if nothing has changed."""
    state = models.CharField(max_length=10, choices=State, default=State.OWED)
    attempts = models.PositiveSmallIntegerField(default=0)
    try_at = models.DateTimeField()
    cause = models.CharField(max_length=20, choices=Cause, blank=True)

    headline = models.TextField(blank=True)
    new = models.JSONField(default=list)
    gone = models.JSONField(default=list)

    objects: ClassVar[models.Manager["Digest"]] = models.Manager()

    class Meta:
        ordering = ["-due_at"]
        indexes = [models.Index(fields=["state", "try_at"])]

    def __str__(self) -> str:
        return f"{self.id} {self.state}"

    def get_absolute_url(self) -> str:
        return reverse("digest", args=[self.pk])

    @classmethod
    def received_by(cls, person: Person) -> models.QuerySet["Digest"]:
        """A reminder that could not be computed may be for someone who owns nothing, and is not shown."""
        own = cls.objects.filter(recipient__person=person, recipient__schedule__in=_shown_to(person))
        computed = own.exclude(state=cls.State.OWED, cause="").exclude(
            recipient__schedule__kind=Kind.REMINDERS, cause=Cause.CRASHED
        )
        return computed.select_related("recipient__schedule__question").defer(*_BULKY)

    @classmethod
    def in_trouble_for(cls, person: Person) -> models.QuerySet["Digest"]:
        """Of the schedules that they set up: each recipient's latest, if it failed or is failing."""
        later = cls.objects.filter(
            recipient=models.OuterRef("recipient"), due_at__gt=models.OuterRef("due_at")
        )
        failing = cls.objects.filter(recipient__schedule__in=_set_up_by(person)).exclude(cause="")
        latest = failing.exclude(models.Exists(later.exclude(state=cls.State.OWED, cause="")))
        return latest.select_related("recipient__schedule__question", "recipient__person").defer(*_BULKY)

    @classmethod
    def purge(cls) -> None:
        cls.objects.filter(due_at__lt=timezone.now() - cls.KEPT).exclude(state=cls.State.OWED).delete()


_BULKY = ("recipient__seen", "recipient__told")


def _shown_to(person: Person) -> models.QuerySet[Schedule]:
    """Reminders, and digests of the questions that are still open to them."""
    is_open = models.Q(kind=Kind.DIGEST, question__in=SavedQuestion.open_to(person))
    return Schedule.objects.filter(models.Q(kind=Kind.REMINDERS) | is_open)


def _set_up_by(person: Person) -> models.QuerySet[Schedule]:
    return Schedule.objects.filter(person=person, question__in=SavedQuestion.open_to(person))

import uuid
from typing import ClassVar, Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assistant.jobs.sight import still_in_view
from assistant.register.access import readable_lists
from assistant.register.models import Person
from assistant.register.roles import READ_FEEDBACK

MAX_COMMENT_LENGTH = 5000
EVERY_SCOPE = "*"


class Rating(models.TextChoices):
    UP = "up", _("Helpful")
    DOWN = "down", _("Not helpful")


class FeedbackSet(models.QuerySet["AssistantFeedback"]):
    def readable_by(self, person: Person) -> Self:
        """Totals, groups, chips and the sentence tell of records beyond the cards.

        So an answer shows only to a reader who may see all that its asker could.
        """
        if not person.has_perm(READ_FEEDBACK):
            return self.none()
        feedback = self._within("kinds", {kind.name for kind in readable_lists(person)})
        if person.reach is None:
            return feedback
        feedback = feedback._within("reach", set(map(str, person.reach)))
        # Records may have left those scopes since. `export` is what leaves out the `phi` ones.
        with_phi = Person.objects.get(pk=person.pk)
        return feedback.filter(
            sight__in=still_in_view(with_phi, set(feedback.values_list("sight", flat=True)))
        )

    def _within(self, column: str, allowed: set[str]) -> Self:
        in_use = AssistantFeedback.objects.order_by().values_list(column, flat=True).distinct()
        return self.filter(**{f"{column}__in": [each for each in in_use if set(each.split()) <= allowed]})

    def resolve(self, person: Person) -> int:
        return self.filter(resolved_at=None).update(resolved_at=timezone.now(), resolved_by=person)

    def reopen(self) -> int:
        return self.update(resolved_at=None, resolved_by=None)


class AssistantFeedback(models.Model):
    """A rating, with a copy of the answer. Only the rating and the comment come from the client."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    answer_id = models.UUIDField(unique=True)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", verbose_name=_("Asked by"))
    created_at = models.DateTimeField(_("Date"), default=timezone.now, db_index=True)
    rating = models.CharField(_("Rating"), max_length=4, choices=Rating)
    comment = models.TextField(_("Comment"), blank=True)

    question = models.TextField(_("Question"))
    context = models.JSONField()
    answer = models.JSONField()
    provider = models.CharField(max_length=20)
    model = models.TextField(blank=True)

    reach = models.TextField()
    """The asker's scopes, with spaces between, or EVERY_SCOPE."""
    kinds = models.TextField()
    sight = models.CharField(max_length=64, default="")
    search_text = models.TextField()

    resolved_at = models.DateTimeField(_("Corrected"), null=True)
    resolved_by = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")

    objects: ClassVar[FeedbackSet] = FeedbackSet.as_manager()  # type: ignore[assignment]

    class Meta:
        ordering = ["-created_at", "id"]
        verbose_name = verbose_name_plural = _("Assistant feedback")

    def __str__(self) -> str:
        # Django's admin log keeps this, and must not keep a question.
        return str(self.id)

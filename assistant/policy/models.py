from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Purpose(models.TextChoices):
    PLAN = "plan", _("Plan")
    SUMMARY = "summary", _("Summary")
    EMBEDDING = "embedding", _("Embedding")
    CHAT = "chat", _("Code assistant")
    MCP = "mcp", _("MCP client")
    MAIL = "mail", _("Digest by mail")
    WEBHOOK = "webhook", _("Digest by webhook")


class Outcome(models.TextChoices):
    """Any other failure has the code of its error."""

    PENDING = "pending", _("No reply recorded")
    OK = "ok", _("Succeeded")
    DISCARDED = "discarded", _("Reply set aside")
    BLOCKED = "blocked", _("Blocked by policy")
    NOT_SENT = "not_sent", _("Not sent: no connection")
    TIMED_OUT = "timed_out", _("Sent, but no reply in time")
    UNREACHABLE = "assistant_unreachable", _("Provider unavailable")
    MODEL_MISSING = "model_missing", _("Unknown model")
    MODEL_ERROR = "model_error", _("Refused or unusable")
    UNDELIVERED = "undelivered", _("Refused, or not acknowledged")


class AuditEntry(models.Model):
    """One request to a model, reply to an MCP client, or digest sent. It holds no question, reply or key."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    # A name and not a link, so that the row outlives the account. Empty for the server's own work.
    username = models.CharField(max_length=150, blank=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    provider = models.CharField(max_length=20)
    model = models.TextField(blank=True)
    host = models.TextField(blank=True)
    mode = models.CharField(max_length=20)
    data_scope = models.CharField(max_length=20)
    references = models.JSONField(default=list)
    """Of the records whose content was sent."""
    bare_references = models.JSONField(default=list)
    """Those that were sent with nothing else of their record."""
    sent_bytes = models.PositiveIntegerField(default=0)

    outcome = models.CharField(max_length=30, choices=Outcome, default=Outcome.PENDING)
    status = models.PositiveSmallIntegerField(null=True)
    reply_bytes = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    milliseconds = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-at", "-pk"]

    def __str__(self) -> str:
        return f"{self.purpose} at {self.at:%Y-%m-%d %H:%M:%S}: {self.outcome}"

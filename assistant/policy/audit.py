"""Writing the audit. A row is committed before its request is sent: no row, no call."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection, transaction

from assistant.errors import AssistantUnreachable, Unavailable
from assistant.policy.effective import Policy
from assistant.policy.models import AuditEntry, Outcome, Purpose
from assistant.providers.calls import Receipt
from assistant.providers.transport import Request, TimedOut

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trail:
    """What the rows of one call have in common."""

    username: str
    purpose: Purpose
    policy: Policy
    provider: str
    model: str = ""
    host: str = ""
    entries: list[AuditEntry] = field(default_factory=list)
    """One for each request so far."""

    def write(self, **fields: Any) -> AuditEntry:
        try:
            with transaction.atomic(durable=True):
                return AuditEntry.objects.create(
                    username=self.username,
                    purpose=self.purpose,
                    provider=self.provider,
                    model=self.model,
                    host=self.host,
                    mode=self.policy.mode,
                    data_scope=self.policy.data_scope,
                    **fields,
                )
        except DatabaseError as error:
            raise AssistantUnreachable("The audit cannot be written, so nothing was sent.") from error

    @contextmanager
    def witness(
        self, references: Sequence[str], request: Request, bare_references: Sequence[str] = ()
    ) -> Iterator[Receipt]:
        entry = self.write(
            references=list(references),
            bare_references=list(bare_references),
            sent_bytes=len(request.content),
        )
        self.entries.append(entry)
        _release_connection()
        receipt, started, outcome = Receipt(), time.monotonic(), str(Outcome.PENDING)
        try:
            yield receipt
            outcome = Outcome.OK
        except Unavailable as error:
            outcome = _failure(error, receipt)
            raise
        finally:
            _close(entry, outcome, receipt, time.monotonic() - started)

    def discard_reply(self) -> None:
        amend(self.entries[-1], outcome=Outcome.DISCARDED)


def record_mcp(
    policy: Policy,
    username: str,
    tool: str,
    references: Sequence[str] = (),
    *,
    sent_bytes: int = 0,
    blocked: bool = False,
) -> None:
    """Call it before replying to an MCP client. It raises Unavailable if the row cannot be written."""
    Trail(username, Purpose.MCP, policy, provider="mcp", model=tool).write(
        references=list(references), sent_bytes=sent_bytes, outcome=Outcome.BLOCKED if blocked else Outcome.OK
    )


def _failure(error: Unavailable, receipt: Receipt) -> str:
    if not receipt.is_sent and receipt.status is None:
        return Outcome.NOT_SENT
    return Outcome.TIMED_OUT if isinstance(error, TimedOut) else error.code


def _close(entry: AuditEntry, outcome: str, receipt: Receipt, seconds: float) -> None:
    nothing_left = {"references": [], "bare_references": [], "sent_bytes": 0}
    amend(
        entry,
        outcome=outcome,
        status=receipt.status,
        reply_bytes=receipt.reply_bytes,
        input_tokens=_plausible(receipt.usage.input_tokens),
        output_tokens=_plausible(receipt.usage.output_tokens),
        milliseconds=round(seconds * 1000),
        **(nothing_left if outcome == Outcome.NOT_SENT else {}),
    )


def amend(entry: AuditEntry, **fields: Any) -> None:
    try:
        AuditEntry.objects.filter(pk=entry.pk).update(**fields)
    except DatabaseError:
        logger.exception("The outcome of audit entry %s could not be written.", entry.pk)
    _release_connection()


def _plausible(tokens: int | None) -> int | None:
    return tokens if tokens is not None and 0 <= tokens < 2**31 else None


def _release_connection() -> None:
    """Hundreds of threads may wait for a provider, and the pool has ten connections."""
    if not connection.in_atomic_block:
        connection.close()

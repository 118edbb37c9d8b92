"""Writing the audit. A row is committed before its request is sent: no row, no call."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection, transaction

from assistant.errors import AssistantUnreachable, Unavailable
from assistant.policy.effective import Policy
from assistant.policy.models import AuditEntry, Outcome, Purpose
from assistant.providers.calls import Receipt
from assistant.providers.transport import Request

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
    def witness(self, references: Sequence[str], request: Request) -> Iterator[Receipt]:
        entry = self.write(references=list(references), sent_bytes=len(request.content))
        _release_connection()
        receipt, started, outcome = Receipt(), time.monotonic(), str(Outcome.PENDING)
        try:
            yield receipt
            outcome = Outcome.OK
        except Unavailable as error:
            outcome = error.code
            raise
        finally:
            _close(entry, outcome, receipt, time.monotonic() - started)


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


def _close(entry: AuditEntry, outcome: str, receipt: Receipt, seconds: float) -> None:
    try:
        AuditEntry.objects.filter(pk=entry.pk).update(
            outcome=outcome,
            status=receipt.status,
            reply_bytes=receipt.reply_bytes,
            input_tokens=_plausible(receipt.usage.input_tokens),
            output_tokens=_plausible(receipt.usage.output_tokens),
            milliseconds=round(seconds * 1000),
        )
    except DatabaseError:
        logger.exception("The outcome of audit entry %s could not be written.", entry.pk)
    _release_connection()


def _plausible(tokens: int | None) -> int | None:
    return tokens if tokens is not None and 0 <= tokens < 2**31 else None


def _release_connection() -> None:
    """Hundreds of threads may wait for a provider, and the pool has ten connections."""
    if not connection.in_atomic_block:
        connection.close()

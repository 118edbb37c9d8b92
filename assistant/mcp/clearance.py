"""What an MCP client may be given. Every reply passes `release`, which audits it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from assistant.policy.audit import record_mcp
from assistant.policy.effective import current_policy, may_leave, record_refusal
from assistant.query.results import Result
from assistant.register.access import readable_lists, visible
from assistant.register.lists import List
from assistant.register.models import Person


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Reply:
    content: dict[str, Any]
    is_error: bool = False
    results: Iterable[Result] = ()
    """Those within the content, whose records the audit names."""

    @property
    def text(self) -> str:
        return json.dumps(self.content, ensure_ascii=False)

    def seen_from(self, origin: str) -> "Reply":
        """With whole URLs, since a client has no page for a path to be relative to."""
        return replace(self, content=_with_origin(self.content, origin))


def _with_origin(part: Any, origin: str, key: str = "") -> Any:
    if isinstance(part, list):
        return [_with_origin(each, origin) for each in part]
    if isinstance(part, dict) and key != "arguments":  # One of those may be a column named "url".
        return {name: _with_origin(each, origin, name) for name, each in part.items()}
    return origin + part if key in ("url", "settings_url") and part else part


def cleared_reader(person_id: int, tool: str) -> Person:
    """The person, without the `phi` records that the policy keeps from a model. Raises Refusal.

    Filtering a result afterwards would not do: its total would tell whether a withheld record matched.
    """
    if not (person := Person.objects.filter(pk=person_id, is_active=True).first()):
        raise Refusal("denied", "This user can no longer sign in.")
    reader = person if may_leave(current_policy(), phi=True) else person.without_phi()
    _check(reader, tool)
    return reader


def release(reader: Person, tool: str, reply: Reply) -> Reply:
    """Raises Refusal if the policy was narrowed meanwhile, and Unavailable if the audit cannot be written."""
    _check(reader, tool)
    references = dict.fromkeys(card.reference for result in reply.results for card in result.records)
    record_mcp(current_policy(), reader.username, tool, list(references), sent_bytes=len(reply.text.encode()))
    return reply


def _check(reader: Person, tool: str) -> None:
    policy = current_policy()
    if reason := record_refusal(policy, phi=reader.sees_phi):
        record_mcp(policy, reader.username, tool, blocked=True)
        raise Refusal("blocked_by_policy", reason)


def withheld_kinds(reader: Person) -> list[List]:
    """Those of which the reader misses records. Being the same for every query, it tells nothing more."""
    if reader.sees_phi:
        return []
    person = Person.objects.get(pk=reader.pk)
    lists = readable_lists(person)
    marked = visible(person, *lists).filter(is_phi=True).order_by()
    names = set(marked.values_list("list", flat=True).distinct())
    return [list_ for list_ in lists if list_.name in names]


def withholding_notices(kinds: list[List]) -> list[str]:
    if not kinds:
        return []
    notice = _("Records marked PHI are left out, of totals too. There are some among the {kinds}.")
    reason = record_refusal(current_policy(), phi=True) or ""
    return [notice.format(kinds=", ".join(kind.plural for kind in kinds)), reason]

"""What a provider's error means. Its body is matched here and never passed on: it may echo the request."""

import math
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from assistant.errors import AssistantUnreachable, ModelError, ModelMissing, Unavailable
from assistant.providers.endpoints import Endpoint
from assistant.providers.transport import Response, Transient

_NO_QUOTA = re.compile(
    "insufficient_quota|credit_balance_exhausted|_spend_limit_(exceeded|reached)|_usage_limit_exceeded"
    "|credit balance is too low|api usage limits|budget_exceeded"
)
_NO_MODEL = re.compile("model_not_found|invalid[ _]model")
_NO_ROUTE = re.compile("invalid url|unknown_url|file not found")
_TOO_LONG = re.compile(
    "context[ _](length|size|window)|prompt[ _](is )?too[ _]long|too many tokens|input is too large"
)


class Refused(ModelError):
    """The provider will not take the request as it is. A different one may do."""

    def __init__(self, detail: str, complaint: str = "") -> None:
        super().__init__(detail)
        self._complaint = complaint

    def names(self, field: str) -> bool:
        return bool(re.search(rf"\b{field}\b", self._complaint))


class TooLong(ModelError):
    pass


def failure(endpoint: Endpoint, response: Response) -> Unavailable:
    status, text = response.status, response.content[:20_000].decode(errors="replace").lower()
    said = f"{endpoint.address} answered HTTP {status}"
    is_json_error = text.lstrip().startswith("{") and '"error"' in text

    if status < 400:
        return AssistantUnreachable(f"{said}. No redirect is followed: correct {endpoint.url_setting}.")
    if status == 402 or _NO_QUOTA.search(text):
        return AssistantUnreachable(f"{said}: the account's quota or credit is spent.")
    if _NO_MODEL.search(text) or (status == 404 and is_json_error and not _NO_ROUTE.search(text)):
        pull = f", or run: ollama pull {endpoint.model}" if endpoint.provider == "ollama" else "."
        return ModelMissing(
            f"{said}: it has no model '{endpoint.model}'. Check {endpoint.model_setting}{pull}"
        )
    if status in (401, 403):
        return AssistantUnreachable(f"{said}. Check {endpoint.key_setting}, and the account's quota.")
    if status in (404, 405):
        return AssistantUnreachable(f"{said}: no such API is there. Check {endpoint.url_setting}.")
    if status == 413 or _TOO_LONG.search(text) or (status == 429 and _exceeds_token_budget(response.headers)):
        advice = (
            "Raise AI_ASSISTANT_NUM_CTX." if endpoint.provider == "ollama" else "Use a larger model or plan."
        )
        return TooLong(f"{said}: the request is too long. {advice}")
    if status in (408, 409, 429) or (status >= 500 and status != 501):
        detail = f"{said}: it is {'limiting the rate of calls' if status == 429 else 'busy or failing'}."
        if response.headers.get("x-should-retry") == "false":
            return AssistantUnreachable(detail)
        return Transient(detail, _asked_wait(response.headers))
    return Refused(f"{said}: it refused the request for '{endpoint.model}'.", text)


def _exceeds_token_budget(headers: httpx.Headers) -> bool:
    """Mistral limits a call though its whole budget remains: the prompt alone is over it."""
    limit = headers.get("x-ratelimit-limit-tokens-minute")
    return limit is not None and limit == headers.get("x-ratelimit-remaining-tokens-minute")


def _asked_wait(headers: httpx.Headers) -> float | None:
    readings = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        with suppress(KeyError, ValueError, OverflowError):
            if 0 <= (seconds := read()) < math.inf:
                return seconds
    return None

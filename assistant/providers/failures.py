"""What a provider's error means. Its body is matched here and never passed on: it may echo the request."""

import json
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
    "insufficient_quota|credit_balance_exhausted|(spend|usage|billing_hard)_limit_(exceeded|reached)"
    "|exceeded_current_quota|credit balance is too low|api usage limits|budget_exceeded"
)
_NO_MODEL = re.compile("model_not_found|invalid[ _]model")
_NO_ROUTE = re.compile("invalid url|unknown_url|/chat/completions|/embeddings|/messages|/api/(chat|embed)")
_TOO_LONG = re.compile(
    "context[ _](length|size|window)|prompt[ _](is )?too[ _]long|too many tokens|(input is|request) too large"
)
# Bedrock's words, which a gateway may pass on with another status than 429.
_THROTTLED = re.compile("throttlingexception|too many tokens, please wait")
_ECHOES = ("input", "failed_generation")


class Refused(ModelError):
    """The provider will not take the request as it is. A different one may do."""

    def __init__(self, detail: str, complaint: str = "") -> None:
        super().__init__(detail)
        self._complaint = complaint

    def names(self, *fields: str) -> bool:
        return any(re.search(rf"\b{field}\b", self._complaint) for field in fields)

    @property
    def names_the_schema(self) -> bool:
        """Groq's `json_validate_failed` speaks of it too, but is about one reply."""
        is_named = re.search("schema|response_format|structured output|grammar", self._complaint)
        return bool(is_named) and not self.names("json_validate_failed")


class TooLong(ModelError):
    pass


def failure(endpoint: Endpoint, response: Response) -> Unavailable:
    status, text = response.status, _complaint(response.content)
    said = f"{endpoint.address} answered HTTP {status}"

    if status < 400:
        return AssistantUnreachable(f"{said}. No redirect is followed: correct {endpoint.url_setting}.")
    if status == 402 or _NO_QUOTA.search(text):
        return AssistantUnreachable(f"{said}: the account's quota or credit is spent.")
    if _NO_MODEL.search(text) or (status == 404 and _names_the_model(endpoint, text)):
        pull = f", or run: ollama pull {endpoint.model}" if endpoint.provider == "ollama" else "."
        return ModelMissing(
            f"{said}: it has no model '{endpoint.model}'. Check {endpoint.model_setting}{pull}"
        )
    if status in (401, 403):
        return AssistantUnreachable(f"{said}. Check {endpoint.key_setting}, and the account's quota.")
    if status in (404, 405):
        return AssistantUnreachable(
            f"{said}: no such API or model is there. "
            f"Check {endpoint.url_setting} and {endpoint.model_setting}."
        )
    if status == 429 and response.headers.get("x-ratelimit-limit-req-minute") == "0":
        return AssistantUnreachable(
            f"{said}: '{endpoint.model}' is not in the account's plan. Check {endpoint.model_setting}."
        )
    is_limited = status == 429 or bool(_THROTTLED.search(text))
    if _exceeds_token_budget(response, text) if is_limited else status == 413 or _TOO_LONG.search(text):
        advice = (
            "Raise AI_ASSISTANT_NUM_CTX." if endpoint.provider == "ollama" else "Use a larger model or plan."
        )
        return TooLong(f"{said}: the request is too long. {advice}")
    if is_limited or status in (408, 409) or (status >= 500 and status != 501):
        detail = f"{said}: it is {'limiting the rate of calls' if is_limited else 'busy or failing'}."
        if response.headers.get("x-should-retry") == "false":
            return AssistantUnreachable(detail)
        return Transient(detail, _asked_wait(response.headers))
    return Refused(f"{said}: it refused the request for '{endpoint.model}'.", text)


def _complaint(content: bytes) -> str:
    """Without the fields that echo the request or the reply, or a question's words could pass for a cause."""

    def without_echoes(fields: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in fields.items() if name not in _ECHOES}

    text = content.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text, object_hook=without_echoes), ensure_ascii=False)
    return text[:20_000].lower()


def _names_the_model(endpoint: Endpoint, complaint: str) -> bool:
    """A web page, or an error that repeats the path, may hold the word by chance."""
    if not complaint.startswith(("{", "[")) or _NO_ROUTE.search(complaint):
        return False
    return bool(re.search(rf"\b(model|{re.escape(endpoint.model.lower())})\b", complaint))


def _exceeds_token_budget(response: Response, complaint: str) -> bool:
    """The prompt alone is over a minute's budget. Mistral then limits a call though all of it remains."""
    limit, remaining = (
        response.headers.get(f"x-ratelimit-{each}-tokens-minute") for each in ("limit", "remaining")
    )
    return "request too large" in complaint or (limit is not None and limit == remaining)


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

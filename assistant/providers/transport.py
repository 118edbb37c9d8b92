"""One HTTP exchange, bounded in time and size."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from threading import Lock, Thread
from typing import Any

import httpx

from assistant import cpu_slots
from assistant.errors import AssistantUnreachable, ModelError
from assistant.providers.endpoints import Endpoint

MAX_REPLY_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @cached_property
    def content(self) -> bytes:
        return json.dumps(self.body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


@dataclass(frozen=True)
class Response:
    status: int
    headers: httpx.Headers
    content: bytes


class Transient(AssistantUnreachable):
    """The same request may work later: after `wait` seconds, if the provider said so."""

    def __init__(self, detail: str, wait: float | None = None) -> None:
        super().__init__(detail)
        self.wait = wait


class TimedOut(AssistantUnreachable):
    pass


def post(endpoint: Endpoint, request: Request, deadline: float, on_send: Callable[[], None]) -> Response:
    """httpx's own timeouts restart at each byte, so the exchange runs where it can be cancelled.

    `on_send` is called once there is a connection, just before the content leaves.
    """
    loop, client = _shared()
    exchange = asyncio.wait_for(_post(client, endpoint, request, on_send), deadline - time.monotonic())
    # `from None`: httpx's messages can quote a header, and so the key.
    try:
        with cpu_slots.released():
            return asyncio.run_coroutine_threadsafe(exchange, loop).result()
    except TimeoutError:
        raise TimedOut(
            f"{endpoint.address} gave no whole reply within {endpoint.settings.timeout:g} s. "
            "If the model is slow, raise AI_ASSISTANT_TIMEOUT."
        ) from None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "no connection was made"
        raise AssistantUnreachable(
            f"{endpoint.address} cannot be reached: {cause}. Check {endpoint.url_setting} and the network."
        ) from None
    except httpx.RequestError as error:
        raise Transient(f"The connection to {endpoint.address} broke ({type(error).__name__}).") from None


async def _post(
    client: httpx.AsyncClient, endpoint: Endpoint, request: Request, on_send: Callable[[], None]
) -> Response:
    async def body() -> AsyncIterator[bytes]:
        on_send()
        yield request.content

    async with client.stream(
        "POST",
        endpoint.at(request.path),
        headers=request.headers | {"Content-Length": str(len(request.content))},
        content=body(),
        timeout=httpx.Timeout(None, connect=endpoint.settings.connect_timeout),
    ) as response:
        content = bytearray()
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise ModelError(f"The reply of {endpoint.address} exceeds {MAX_REPLY_BYTES >> 20} MB.")
        return Response(response.status_code, response.headers, bytes(content))


_starting = Lock()
_started: tuple[asyncio.AbstractEventLoop, httpx.AsyncClient] | None = None


def _shared() -> tuple[asyncio.AbstractEventLoop, httpx.AsyncClient]:
    global _started
    with _starting:
        if _started is None:
            client = httpx.AsyncClient(
                headers={"Content-Type": "application/json", "Accept-Encoding": "identity"},
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
                follow_redirects=False,
                # The worker's threads are the limit: no call waits for a connection.
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
                # Plain HTTP is for private hosts, so it goes through no proxy.
                mounts={"http://": None},
            )
            _started = asyncio.new_event_loop(), client
            Thread(target=_started[0].run_forever, name="providers", daemon=True).start()
        return _started

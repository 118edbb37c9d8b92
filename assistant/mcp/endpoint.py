"""`/mcp`, beside Django's handler and not within it, so that a call that waits holds no thread."""

import asyncio
from importlib import import_module
from io import BytesIO

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError
from starlette.responses import JSONResponse

from assistant.api.authentication import MCP, bearer_of, bearer_token
from assistant.jobs.replies import Application, Message, Receive, Send
from assistant.jobs.waiting import in_thread

PATH = "/mcp"


def with_mcp(other: Application) -> Application:
    async def application(scope: Message, receive: Receive, send: Send) -> None:
        is_mcp = scope["type"] == "http" and scope["path"].removesuffix("/") == PATH
        await (_serve if is_mcp else other)(scope, receive, send)

    return application


async def _serve(scope: Message, receive: Receive, send: Send) -> None:
    request = ASGIRequest(scope, BytesIO())
    caller = await in_thread(_person_id_or_refusal, request)
    if isinstance(caller, JSONResponse):
        return await caller(scope, receive, send)
    # The SDK is slow to import, and many servers never need it.
    transports = await asyncio.to_thread(import_module, "assistant.mcp.transports")
    return await transports.serve_request(caller, _origin(request), scope, receive, send)


def _person_id_or_refusal(request: ASGIRequest) -> int | JSONResponse:
    token = bearer_token(request)
    try:
        origin = _origin(request)
        bearer = bearer_of(token, origin + PATH) if token else None
    except DisallowedHost:
        return _refusal(421, "invalid_request", "This host name is not the server's: see ASKGRC_URL.")
    except DatabaseError:
        return _refusal(503, "temporarily_unavailable", "The database cannot be reached.")
    if settings.SECURE_SSL_REDIRECT and not request.is_secure():
        return _refusal(400, "invalid_request", "Use https.")
    challenge = f'resource_metadata="{origin}/.well-known/oauth-protected-resource{PATH}", scope="{MCP}"'
    if not bearer:
        challenge = f'error="invalid_token", {challenge}' if token else challenge
        return _refusal(401, "invalid_token", "The token is missing, unknown, expired or revoked.", challenge)
    if MCP not in bearer.scopes:
        challenge = f'error="insufficient_scope", {challenge}'
        return _refusal(403, "insufficient_scope", f"The token lacks the scope “{MCP}”.", challenge)
    return bearer.person.pk


def _origin(request: ASGIRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def _refusal(status: int, code: str, description: str, challenge: str = "") -> JSONResponse:
    headers = {"WWW-Authenticate": f"Bearer {challenge}"} if challenge else None
    return JSONResponse({"error": code, "error_description": description}, status, headers)

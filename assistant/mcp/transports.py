"""Streamable HTTP and stdio, by the official SDK."""

from urllib.parse import parse_qsl

from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from assistant.jobs.replies import Message, Receive, Send
from assistant.mcp.server import Caller, server_for
from assistant.policy.addresses import public_origin

_MOST_BYTES = 256 * 1024


async def serve_request(person_id: int, origin: str, scope: Message, receive: Receive, send: Send) -> None:
    """Nothing is kept between requests, so any web process can serve the next one."""
    wants_full_schemas = ("schemas", "full") in parse_qsl(scope["query_string"].decode("latin-1"))
    manager = StreamableHTTPSessionManager(
        server_for(Caller(person_id, public_origin(origin), wants_full_schemas)),
        stateless=True,
        json_response=True,
        security_settings=TransportSecuritySettings(validate_host=False, allowed_origins=[origin]),
        max_request_body_size=_MOST_BYTES,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def serve_stdio(person_id: int, origin: str, wants_full_schemas: bool) -> None:
    server = server_for(Caller(person_id, public_origin(origin), wants_full_schemas, may_work=True))
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())

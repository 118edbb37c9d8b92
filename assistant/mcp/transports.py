"""Streamable HTTP and stdio, by the official SDK."""

from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from assistant.jobs.replies import Message, Receive, Send
from assistant.mcp.server import server_for

_MOST_BYTES = 256 * 1024


async def serve_request(person_id: int, origin: str, scope: Message, receive: Receive, send: Send) -> None:
    """Nothing is kept between requests, so any web process can serve the next one."""
    manager = StreamableHTTPSessionManager(
        server_for(person_id),
        stateless=True,
        json_response=True,
        security_settings=TransportSecuritySettings(validate_host=False, allowed_origins=[origin]),
        max_request_body_size=_MOST_BYTES,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def serve_stdio(person_id: int) -> None:
    server = server_for(person_id, may_work=True)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())

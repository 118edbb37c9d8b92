"""Anthropic's Messages API. A plan's schema is too large for its strict mode, so it is a tool's guidance."""

import json
from typing import Any

from pydantic import BaseModel

from assistant.providers.dialect import Completion, Dialect, Ending, Prompt, Quirks
from assistant.providers.endpoints import Endpoint
from assistant.providers.failures import Refused
from assistant.providers.transport import Request

_VERSION = "2023-06-01"
_TOOL = "plan"
_ENDINGS = {
    "max_tokens": Ending.CUT_OFF,
    "model_context_window_exceeded": Ending.CUT_OFF,
    "refusal": Ending.REFUSED,
    "schema_enforcement_failed": Ending.FAILED,
}


class _Block(BaseModel):
    type: str
    text: str = ""
    name: str = ""
    input: Any = None


class _Usage(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Reply(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage = _Usage()


class Anthropic(Dialect):
    def chat_request(self, endpoint: Endpoint, prompt: Prompt, quirks: Quirks) -> Request:
        system: list[dict[str, Any]] = [
            {"type": "text", "text": prompt.instructions, "cache_control": {"type": "ephemeral"}}
        ]
        body = {
            "model": endpoint.model,
            "max_tokens": endpoint.settings.max_tokens,
            "system": system,
            "messages": [{"role": "user", "content": prompt.message}],
        }
        if prompt.schema and "no_schema" not in quirks:
            body["tools"] = [
                {"name": _TOOL, "description": "Submit the plan.", "input_schema": prompt.schema}
            ]
            body["tool_choice"] = {"type": "tool", "name": _TOOL}
            if "no_forced_tool" in quirks:
                body["tool_choice"] = {"type": "auto"}
                system.append({"type": "text", "text": f"Always reply by calling the {_TOOL} tool, once."})
        return Request("/messages", {"x-api-key": endpoint.key, "anthropic-version": _VERSION}, body)

    def workarounds(self, request: Request, refusal: Refused) -> dict[str, bool]:
        if "tools" not in request.body:
            return {}
        unforced = {"no_forced_tool": True} if refusal.names("tool_choice") else {}
        return unforced | {"no_schema": refusal.names_the_schema or refusal.names("tools", "tool_choice")}

    def read_chat(self, content: bytes) -> Completion:
        reply = _Reply.model_validate_json(content)
        calls = [block.input for block in reply.content if block.type == "tool_use" and block.name == _TOOL]
        usage = reply.usage
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        return Completion(
            json.dumps(calls[0]) if calls else "".join(b.text for b in reply.content if b.type == "text"),
            _ENDINGS.get(reply.stop_reason or "", Ending.COMPLETE),
            input_tokens=usage.input_tokens + cached,
            output_tokens=usage.output_tokens,
        )

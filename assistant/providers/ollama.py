"""Ollama's own API, which alone lets a client set the context window."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, FiniteFloat

from assistant.providers.dialect import (
    Completion,
    Dialect,
    Embeddings,
    Ending,
    Prompt,
    Quirks,
    Schema,
    messages,
)
from assistant.providers.endpoints import Endpoint
from assistant.providers.failures import Refused, TooLong
from assistant.providers.transport import Request

_BYTES_A_TOKEN = 3
# Ollama 0.24 cuts a long schema's grammar short, and its runner then crashes. Up to 32 kB of grammar is safe.
_SCHEMA_CHARACTERS = 2000


class _Message(BaseModel):
    content: str = ""


class _ChatReply(BaseModel):
    message: _Message
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    eval_count: int | None = None


class _EmbeddingReply(BaseModel):
    embeddings: list[list[FiniteFloat]]
    prompt_eval_count: int | None = None


class Ollama(Dialect):
    def chat_request(self, endpoint: Endpoint, prompt: Prompt, quirks: Quirks) -> Request:
        settings = endpoint.settings
        # Older servers ignore `truncate`, drop the start of a long prompt and answer all the same.
        tokens = len((prompt.instructions + prompt.message).encode(errors="replace")) // _BYTES_A_TOKEN
        if tokens > settings.num_ctx:
            raise TooLong(f"The prompt, of about {tokens} tokens, is too long. Raise AI_ASSISTANT_NUM_CTX.")
        body = {
            "model": endpoint.model,
            "messages": messages(prompt),
            "stream": False,
            "think": bool(prompt.schema) and settings.routing_think and "no_thinking" not in quirks,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": settings.num_ctx, "num_predict": settings.max_tokens, "temperature": 0},
        }
        if prompt.schema:
            body["format"] = "json" if "no_schema" in quirks else _within_grammar_limit(prompt.schema)
        return Request("/api/chat", {}, body)

    def workarounds(self, request: Request, refusal: Refused) -> dict[str, bool]:
        if request.body["think"] and refusal.names("thinking"):
            return {"no_thinking": True}
        if "format" not in request.body:
            return {}
        return {"no_schema": refusal.names_the_schema or refusal.names("format")}

    def read_chat(self, content: bytes) -> Completion:
        reply = _ChatReply.model_validate_json(content)
        ending = Ending.CUT_OFF if reply.done_reason == "length" else Ending.COMPLETE
        return Completion(
            reply.message.content,
            ending if reply.done else Ending.FAILED,
            input_tokens=reply.prompt_eval_count,
            output_tokens=reply.eval_count,
        )

    def embedding_request(self, endpoint: Endpoint, texts: Sequence[str]) -> Request:
        return Request("/api/embed", {}, {"model": endpoint.model, "input": list(texts)})

    def read_embeddings(self, content: bytes) -> Embeddings:
        reply = _EmbeddingReply.model_validate_json(content)
        return Embeddings(reply.embeddings, input_tokens=reply.prompt_eval_count)


def _within_grammar_limit(schema: Schema) -> Schema:
    return schema if len(json.dumps(schema)) <= _SCHEMA_CHARACTERS else _outline(schema)


def _outline(schema: Schema) -> Schema:
    """What is required stays. An object of optional properties becomes any object."""
    if "$ref" in schema:
        return {"type": "object"}
    schema = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
    if "anyOf" in schema:
        return schema | {"anyOf": [_outline(branch) for branch in schema["anyOf"]]}
    if "items" in schema:
        return schema | {"items": _outline(schema["items"])}
    if schema.get("required"):
        return schema | {"properties": {name: _outline(each) for name, each in schema["properties"].items()}}
    return {"type": "object"} if "properties" in schema else schema

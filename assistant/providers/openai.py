"""The chat-completions format: OpenAI, the gateways that imitate it, and Mistral."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat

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
from assistant.providers.failures import Refused
from assistant.providers.transport import Request

_CAPS = ("max_tokens", "max_completion_tokens")
_DISPENSABLE = ("temperature", "reasoning_effort", "store", "prompt_cache_key")
# Strict mode takes 1,000 enum values, and makes the model write a null for each argument that it leaves out.
_STRICT_CHARACTERS = 8000
_ENDINGS = {
    "length": Ending.CUT_OFF,
    "model_length": Ending.CUT_OFF,
    "content_filter": Ending.REFUSED,
    "error": Ending.FAILED,
}


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _ChatReply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Embedding(BaseModel):
    embedding: list[FiniteFloat]
    index: int | None = None


class _EmbeddingReply(BaseModel):
    data: list[_Embedding]
    usage: _Usage | None = None


class OpenAI(Dialect):
    def chat_request(self, endpoint: Endpoint, prompt: Prompt, quirks: Quirks) -> Request:
        cap = _CAPS[endpoint.is_openai_itself != ("other_cap" in quirks)]
        body = {"model": endpoint.model, "messages": messages(prompt), cap: endpoint.settings.max_tokens}
        body |= {name: value for name, value in self.extras(endpoint).items() if f"no_{name}" not in quirks}
        if prompt.schema and "no_schema" not in quirks:
            named = {"name": "plan", **self.constraint(endpoint, prompt.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif prompt.schema and "no_json_mode" not in quirks:
            body["response_format"] = {"type": "json_object"}
        return Request("/chat/completions", _authorization(endpoint), body)

    def extras(self, endpoint: Endpoint) -> dict[str, Any]:
        return (
            {"store": False, "reasoning_effort": "none"} if endpoint.is_openai_itself else {"temperature": 0}
        )

    def constraint(self, endpoint: Endpoint, schema: Schema) -> dict[str, Any]:
        """Local servers enforce any schema, and a small model should not have to spell out nulls."""
        strict = endpoint.is_openai_itself and len(json.dumps(schema)) < _STRICT_CHARACTERS
        return {"strict": strict, "schema": all_required(schema) if strict else schema}

    def workarounds(self, request: Request, refusal: Refused) -> dict[str, bool]:
        found = {f"no_{name}": True for name in _DISPENSABLE if name in request.body and refusal.names(name)}
        if "temperature" in request.body and refusal.names("greedy sampling"):  # Mistral, behind a gateway
            found["no_temperature"] = True
        if any(name in request.body and refusal.names(name) for name in _CAPS):
            found["other_cap"] = True
        if "response_format" in request.body:
            found["no_schema"] = refusal.names_the_schema
            found["no_json_mode"] = refusal.names("response_format", "json_object", "json mode")
        return found

    def read_chat(self, content: bytes) -> Completion:
        reply = _ChatReply.model_validate_json(content)
        choice, usage = reply.choices[0], reply.usage or _Usage()
        text = choice.message.content or ""
        return Completion(
            text if isinstance(text, str) else "".join(chunk.text for chunk in text if chunk.type == "text"),
            Ending.REFUSED
            if choice.message.refusal
            else _ENDINGS.get(choice.finish_reason or "", Ending.COMPLETE),
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )

    def embedding_request(self, endpoint: Endpoint, texts: Sequence[str]) -> Request:
        return Request(
            "/embeddings", _authorization(endpoint), {"model": endpoint.model, "input": list(texts)}
        )

    def read_embeddings(self, content: bytes) -> Embeddings:
        reply = _EmbeddingReply.model_validate_json(content)
        vectors = [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]
        return Embeddings(vectors, input_tokens=(reply.usage or _Usage()).prompt_tokens)


class Mistral(OpenAI):
    """It refuses any field that it does not know, and takes optional properties as they are."""

    def extras(self, endpoint: Endpoint) -> dict[str, Any]:
        """Some models refuse a temperature of 0 unless `top_p` is 1, which is not their default."""
        return {"temperature": 0, "top_p": 1, "prompt_cache_key": "askgrc"}

    def constraint(self, endpoint: Endpoint, schema: Schema) -> dict[str, Any]:
        return {"strict": True, "schema": schema}


def all_required(schema: Schema) -> Schema:
    """OpenAI's strict mode has no optional property: each is required, and may be null."""
    if "$defs" in schema:
        root = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
        return all_required(root) | {
            "$defs": {name: all_required(each) for name, each in schema["$defs"].items()}
        }
    if "anyOf" in schema:
        return schema | {"anyOf": [all_required(branch) for branch in schema["anyOf"]]}
    if "items" in schema:
        return schema | {"items": all_required(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: all_required(each) for name, each in schema["properties"].items()}
    for name in properties.keys() - set(schema.get("required", ())):
        properties[name] = {"anyOf": [properties[name], {"type": "null"}]}
    return schema | {"properties": properties, "required": list(properties)}


def _authorization(endpoint: Endpoint) -> dict[str, str]:
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}

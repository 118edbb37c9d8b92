"""A provider on loopback that speaks the four wire formats, keeps what it gets and plays a script.

    with FakeProvider() as provider:
        environment = provider.settings("mistral")
        provider.plan = {"steps": [{"tool": "list_risks", "arguments": {}}]}   # each planning call
        provider.summary = lambda received: "{1} and {2}."                     # or a function of the request
        provider.queue(rate_limited(retry_after=1), Reply("late", delay=2))    # the next calls, in order
        ...
        assert "secret" not in provider.requests[0].text

For drills: python -m tests.support.provider --port 9000 --delay 2
"""

import argparse
import asyncio
import json
import math
import re
import threading
import time
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

KEY = "test-key-7f3a9c"
MODEL = "test-model"
DIMENSIONS = 64


@dataclass
class Received:
    path: str
    headers: dict
    text: str

    @cached_property
    def body(self):
        return json.loads(self.text)

    @property
    def purpose(self):
        """`embedding`, `plan`, or `text` for a summary or the code assistant."""
        if "input" in self.body:
            return "embedding"
        return "plan" if self.body.keys() & {"response_format", "tools", "format"} else "text"

    @property
    def instructions(self):
        return (
            self.body["system"][0]["text"] if "system" in self.body else self.body["messages"][0]["content"]
        )

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        if "tools" in self.body:
            return self.body["tools"][0]["input_schema"]
        return self.body.get("format") or self.body["response_format"]["json_schema"]["schema"]


@dataclass
class Reply:
    content: object = None
    """What the model says: text, or a plan. None is the provider's standing reply."""
    status: int = 200
    body: object = None
    """The whole body, as bytes or JSON, in place of a well-formed one."""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drip: float = 0
    """Seconds between the body's bytes."""
    cut_off: bool = False
    hang_up: bool = False


def error(status, body=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status=status, body=body or {"error": {"message": "scripted failure"}}, headers=headers)


def rate_limited(retry_after=0):
    return error(
        429, {"error": {"message": "slow down", "code": "rate_limit_exceeded"}}, retry_after=retry_after
    )


def garbage():
    return Reply(body=b"<html>\xff not what was asked for")


def vector(text):
    """Texts that share words are near each other."""
    counts = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        counts[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*counts)
    return [count / length for count in counts]


class FakeProvider:
    """One thread serves every connection, so hundreds of calls can wait at once."""

    def __init__(self, port=0, delay=0):
        self.port = port
        self.delay = delay
        self.plan = {"steps": [{"tool": "list_risks", "arguments": {}}]}
        self.summary = "{1}"
        self.embedding = None
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.released = threading.Event()
        """Clear it to hold every reply back, and set it to let them go."""
        self.released.set()
        self._script = deque()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def settings(self, provider="openai"):
        """The environment that enables the assistant with this server."""
        return {
            "AI_ASSISTANT_ENABLED": "true",
            "AI_ASSISTANT_PROVIDER": provider,
            "AI_ASSISTANT_API_KEY": KEY,
            "AI_ASSISTANT_MODEL": MODEL,
            "AI_ASSISTANT_ALWAYS_PLAN": "true",
            "AI_ASSISTANT_BASE_URL": f"{self.url}/v1",
            "AI_ASSISTANT_OLLAMA_URL": self.url,
        }

    def queue(self, *replies):
        """Each is a Reply, a text, a plan, or a function from the request to one of those."""
        self._script.extend(replies)

    def received(self, purpose):
        return [request for request in self.requests if request.purpose == purpose]

    def wait_for(self, count, seconds=60):
        """Blocks until that many requests have come."""
        deadline = time.monotonic() + seconds
        while len(self.requests) < count:
            assert time.monotonic() < deadline, f"{len(self.requests)} of {count} requests came"
            time.sleep(0.01)

    def __enter__(self):
        listening = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(listening)], daemon=True)
        self._thread.start()
        assert listening.wait(30), "the fake provider did not start"
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, listening):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", self.port, backlog=1024)
        self.port = server.sockets[0].getsockname()[1]
        listening.set()
        await self._stop.wait()
        server.close()

    async def _converse(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while await self._answer(await _read_request(reader), writer):
                pass
        writer.close()

    async def _answer(self, received, writer):
        self.requests.append(received)
        standing = {"plan": self.plan, "text": self.summary, "embedding": self.embedding}[received.purpose]
        reply = _as_reply(self._script.popleft() if self._script else standing, received)
        content = _as_reply(standing, received).content if reply.content is None else reply.content
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(reply.delay or self.delay)
            while not self.released.is_set():
                await asyncio.sleep(0.02)
        finally:
            self.in_flight -= 1
        if not reply.hang_up:
            body = _well_formed(received, content, reply.cut_off) if reply.body is None else reply.body
            await _write_reply(writer, reply, body if isinstance(body, bytes) else json.dumps(body).encode())
        return not reply.hang_up


def _as_reply(scripted, received):
    scripted = scripted(received) if callable(scripted) else scripted
    return scripted if isinstance(scripted, Reply) else Reply(scripted)


async def _read_request(reader):
    start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    return Received(start.split()[1], headers, body.decode())


async def _write_reply(writer, reply, body):
    headers = {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}
    lines = [f"HTTP/1.1 {reply.status} Scripted", *(f"{name}: {value}" for name, value in headers.items())]
    writer.write("\r\n".join([*lines, "", ""]).encode())
    for piece in (body[at : at + 1] for at in range(len(body))) if reply.drip else [body]:
        writer.write(piece)
        await writer.drain()
        await asyncio.sleep(reply.drip)


def _well_formed(received, content, cut_off):
    path, model = received.path.partition("?")[0], received.body["model"]
    text = content if isinstance(content, str) else json.dumps(content)
    read, written = len(received.text) // 4, len(text) // 4
    if received.purpose == "embedding":
        vectors = content or [vector(each) for each in received.body["input"]]
        if path == "/api/embed":
            return {"model": model, "embeddings": vectors, "prompt_eval_count": read}
        data = [{"object": "embedding", "index": at, "embedding": each} for at, each in enumerate(vectors)]
        return {"object": "list", "model": model, "data": data, "usage": {"prompt_tokens": read}}
    message, stop = {"role": "assistant", "content": text}, "length" if cut_off else "stop"
    if path == "/api/chat":
        counts = {"prompt_eval_count": read, "eval_count": written}
        return {"model": model, "message": message, "done": True, "done_reason": stop, **counts}
    if path.endswith("/messages"):
        calls_tool = "tools" in received.body and not isinstance(content, str)
        tool_use = {"type": "tool_use", "id": "toolu_1", "name": "plan", "input": content}
        return {
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [tool_use if calls_tool else {"type": "text", "text": text}],
            "stop_reason": "max_tokens" if cut_off else "tool_use" if calls_tool else "end_turn",
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    return {
        "object": "chat.completion",
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {"prompt_tokens": read, "completion_tokens": written},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve a fake provider until interrupted.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
    with FakeProvider(**vars(parser.parse_args())) as provider, suppress(KeyboardInterrupt):
        print(provider.url, flush=True)
        threading.Event().wait()

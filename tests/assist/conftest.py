import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from threading import Thread

import pytest
import tomlkit
from django.core.management import call_command

from tests.support.provider import KEY, FakeProvider


class Central:
    """A real server whose settings a test rewrites while it runs."""

    def __init__(self, instance, provider):
        self.instance, self.provider, self.url = instance, provider, instance.url
        self.tokens = {name: instance.run("token", name).stdout.strip() for name in ("coding", "viewer")}

    def set(self, mode, assistant=None, **ai):
        provider = {"provider": "anthropic", "model": "central-model", "base_url": self.provider.url}
        tables = {
            "assistant": provider | {"api_key": KEY, "rate_limit": 0} | (assistant or {}),
            "ai": {"mode": mode, "environment": "prod", "baa_attested": True} | ai,
        }
        draft = self.instance.home / "draft.toml"
        draft.write_text(tomlkit.dumps(tables))
        draft.replace(self.instance.home / "askgrc.toml")

    def chats_audited(self):
        columns = "username, provider, model, mode, outcome"
        return self.instance.sql(
            f"SELECT {columns} FROM policy_auditentry WHERE purpose = 'chat' ORDER BY id"
        )


@pytest.fixture(scope="session")
def _central(new_demo):
    instance = new_demo()
    with FakeProvider() as provider, instance.start("serve"):
        provider.summary = "The central model's reply."
        yield Central(instance, provider)


@pytest.fixture
def central(_central):
    _central.set("managed_endpoint")
    _central.provider.requests.clear()
    return _central


@pytest.fixture
def workstation(provider, tmp_path, monkeypatch):
    """A developer's settings, with `provider` as their own model."""
    provider.summary = "The developer's own model's reply."
    variables = {
        "ASKGRC_HOME": str(tmp_path / "no-home"),
        "ASKGRC_ASSIST_CACHE": str(tmp_path / "cache"),
        "ASKGRC_ASSIST_PROVIDER": "openai",
        "ASKGRC_ASSIST_MODEL": "own-model",
        "ASKGRC_ASSIST_BASE_URL": provider.url,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def assist(workstation, monkeypatch):
    def run(server, *arguments, token=""):
        monkeypatch.setenv("ASKGRC_ASSIST_TOKEN", token)
        out = StringIO()
        with suppress(SystemExit):
            arguments = map(str, arguments or ["Why?"])
            call_command("assist", "--json", f"--server={server}", *arguments, stdout=out)
        return json.loads(out.getvalue())

    return run


@pytest.fixture
def scripted():
    """A server that says what no real one does, and keeps each request's method and Authorization."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.command, self.headers["Authorization"]))
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(server.body).encode())

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status, server.body = [], 200, {"mode": "byo"}
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()

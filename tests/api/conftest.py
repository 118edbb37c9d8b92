import json
import re
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.support.provider import FakeProvider
from tests.support.register import ROOT, follow_link

ISSUE_TOKENS = """
import json
from assistant.api.models import Token
from assistant.web.sign_in import sign_in_path
print(json.dumps({p.username: [Token.issue(p).jwt, sign_in_path(p)] for p in Person.objects.all()}))
"""


class Server:
    """A running demo, with a token for each of its people, whose settings can change while it runs."""

    def __init__(self, instance, stack):
        self.instance, self.url, self.stack = instance, instance.url, stack
        credentials = json.loads(instance.run("shell", "-v", 0, input=ISSUE_TOKENS).stdout)
        self.tokens = {name: token for name, (token, _) in credentials.items()}
        self.links = {name: link for name, (_, link) in credentials.items()}
        self.clients, self.sessions = {}, {}
        self.anonymous = self.new_client()

    def new_client(self, **options):
        return self.stack.enter_context(httpx.Client(base_url=self.url, timeout=90, verify=False, **options))

    def api(self, username="ciso"):
        if username not in self.clients:
            self.clients[username] = self.new_client(headers=self.bearer(username))
        return self.clients[username]

    def bearer(self, username="ciso"):
        return {"Authorization": f"Bearer {self.tokens[username]}"}

    def session(self, username="ciso"):
        if username not in self.sessions:
            client = self.sessions[username] = self.new_client()
            follow_link(client, self.links[username])
            client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        return self.sessions[username]

    def ask(self, text, username="ciso", headers=None, **fields):
        return self.api(username).post("/api/v1/assistant/ask/", json={"q": text, **fields}, headers=headers)

    @contextmanager
    def settings(self, **variables):
        dotenv, draft = self.instance.home.parent / ".env", self.instance.home.parent / "draft"

        def write(values):
            values = {"AI_ASSISTANT_RATE_LIMIT": 0} | values
            draft.write_text("".join(f"{name}={value}\n" for name, value in values.items()))
            draft.replace(dotenv)

        write(variables)
        try:
            yield
        finally:
            write({})

    @contextmanager
    def model(self, **variables):
        with FakeProvider() as provider, self.settings(**provider.settings("openai") | variables):
            yield provider


@pytest.fixture(scope="session")
def server(new_demo):
    with ExitStack() as stack:
        instance = new_demo()
        del instance.env["AI_ASSISTANT_SEMANTIC_ENABLED"]
        toml = instance.home / "askgrc.toml"
        toml.write_text(toml.read_text().replace("semantic_enabled = true", "semantic_enabled = false"))
        running = Server(instance, stack)
        with running.settings(), instance.start("serve"):
            yield running


@pytest.fixture
def examples():
    """The code blocks of one language in a page of the docs."""
    return lambda page, language: re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.M | re.S
    )

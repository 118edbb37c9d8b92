"""People at their browsers. The client is http.client, since it shares the cores that it measures."""

import html
import http.client
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode

from ops.rig.stack import Stack

PLAN = {"steps": [{"tool": "list_risks", "arguments": {"priority": ["critical"]}}]}
QUESTION = "Which risks are critical?"

_ENROL = """
from assistant.register.models import Person
from assistant.web.sign_in import sign_in_path
for number in range({count}):
    name = f"asker{{number}}"
    person, _ = Person.objects.get_or_create(username=name, name=name, role="ciso")
    print(sign_in_path(person))
"""


@dataclass
class Page:
    status: int
    text: str

    def attribute(self, name: str) -> str:
        found = re.search(rf'\b{name}="([^"]*)"', self.text)
        return html.unescape(found[1]) if found else ""

    @property
    def next_poll(self) -> str:
        found = re.search(r'hx-get="([^"]*seen=[^"]*)"', self.text)
        return html.unescape(found[1]) if found else ""


@dataclass
class Asking:
    person: "Person"
    text: str
    began: float
    page: Page
    ended: float = 0
    failed_polls: int = 0
    has_cards: bool = False

    @property
    def job(self) -> str:
        """Empty if the question was refused."""
        return self.page.attribute("data-id")

    @property
    def outcome(self) -> str:
        return (
            self.page.attribute("data-code")
            or self.page.attribute("data-outcome")
            or f"HTTP {self.page.status}"
        )

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    def follow(self, patience: float = 120) -> "Asking":
        """Polls as the palette does, through failures, until there is nothing more to wait for."""
        while (address := self.page.next_poll) and time.monotonic() < self.began + patience:
            page = self.person.request("GET", address)
            if page.status == 200:
                self.page = page
                self.has_cards |= 'class="card"' in page.text
            else:
                self.failed_polls += page.status != 204
                time.sleep(0.1 if page.status == 204 else 1)
        self.ended = time.monotonic()
        return self

    def rate(self) -> bool:
        """Whether the server said that it kept the rating."""
        form = urlencode({"answer_id": self.job, "rating": "up"})
        return self.person.request("POST", "/api/assistant/feedback/", form).status == 200


class Person:
    def __init__(self, port: int) -> None:
        self.port = port
        self.cookies: dict[str, str] = {}

    def request(self, method: str, path: str, body: str | None = None, **extra: str) -> Page:
        """The status is 0 if the server could not be reached."""
        headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
            "Content-Type": "application/x-www-form-urlencoded",
        } | {name.replace("_", "-"): value for name, value in extra.items()}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
                connection.request(method, path, body, headers)
                response = connection.getresponse()
                for cookie in response.headers.get_all("Set-Cookie", []):
                    self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(cookie).items()}
                return Page(response.status, response.read().decode())
        except (OSError, http.client.HTTPException):
            return Page(0, "")

    def ask(self, text: str = QUESTION) -> Asking:
        began = time.monotonic()
        page = self.request("POST", "/api/assistant/ask/", urlencode({"q": text}))
        return Asking(self, text, began, page, has_cards='class="card"' in page.text)


def sign_in(stack: Stack, count: int) -> list[Person]:
    people = []
    for link in stack.run("shell", "--no-imports", "-c", _ENROL.format(count=count)).split():
        person = Person(stack.port)
        person.request("GET", link)
        person.request("POST", link, "")
        assert person.request("GET", "/").status == 200, "the sign-in link did not work"
        people.append(person)
    return people


def together(work: Callable[[Any], Any], items: Iterable[Any], at_once: int = 500) -> list[Any]:
    with ThreadPoolExecutor(at_once) as threads:
        return list(threads.map(work, items))

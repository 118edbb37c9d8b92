"""Questions in flight during a drill, and the promises that must hold after any fault."""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count

from ops.rig.people import Asking, Person, together
from ops.rig.stack import DAEMONS, Stack
from tests.support.processes import wait_for
from tests.support.provider import FakeProvider
from tests.support.receivers import MailServer

TIMEOUT = 15
DEADLINE = 2 * TIMEOUT + 15
QUEUE_LIMIT = 30
MARK = "critical with a level under"
"""In every question, before a number of its own, to find where each one goes."""

_numbers = count(1000)


@dataclass
class Scene:
    stack: Stack
    provider: FakeProvider
    mail: MailServer
    people: list[Person]
    rated: set[str]
    """The answers rated in all drills so far."""
    calls_allowed: int = 1
    """Planning requests for one question. More than one only where the provider asks for a retry."""
    flights: list[Future[Asking]] = field(default_factory=list)
    browsers: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(200))

    def ask(self, questions: int) -> list[Asking]:
        """Returns once each is accepted or refused. Their browsers go on polling."""
        asked = together(
            lambda number: self.people[number % len(self.people)].ask(f"Which risks are {MARK} {number}?"),
            [next(_numbers) for _ in range(questions)],
        )
        self.flights += [self.browsers.submit(self._follow_and_rate, each) for each in asked]
        return asked

    def _follow_and_rate(self, asking: Asking) -> Asking:
        if asking.follow(DEADLINE + 10).outcome == "answered" and asking.rate():
            self.rated.add(asking.job)
        return asking

    def ask_until_the_provider_has_them(self, questions: int) -> list[Asking]:
        """The provider holds its replies until `provider.released` is set."""
        self.provider.released.clear()
        asked = self.ask(questions)
        wait_for(lambda: all(map(self.planning_calls, asked)), TIMEOUT)
        return asked

    def planning_calls(self, asking: Asking) -> int:
        return sum(asking.text in request.message for request in self.provider.received("plan"))

    def expect(self, asked: list[Asking], *outcomes: str) -> None:
        wait_for(lambda: all(each.ended for each in asked))
        seen = Counter(each.outcome for each in asked)
        assert set(seen) <= set(outcomes), f"expected {' or '.join(outcomes)}, and got {dict(seen)}"

    def check_promises(self) -> str:
        self.provider.released.set()
        asked = [flight.result() for flight in self.flights]
        accepted = [each for each in asked if each.job]
        for each in accepted:
            assert not each.page.next_poll and each.seconds < DEADLINE + 3, "a question outlived its deadline"
            assert each.page.attribute("data-says"), "a question ended with nothing to show"
        for each in asked:
            allowed = self.calls_allowed if each.job else 0
            assert self.planning_calls(each) <= allowed, "a question ran twice, or ran though it was refused"

        began = time.monotonic()
        wait_for(lambda: self.people[0].ask().follow().outcome == "answered", DEADLINE)
        resumed = time.monotonic() - began
        for name in DAEMONS:
            wait_for(lambda name=name: self.stack.is_healthy(name))
        [(audited,)] = self.stack.rows("SELECT count(*) FROM policy_auditentry WHERE purpose <> 'mail'")
        assert audited >= len(self.provider.requests), "a request to the provider has no audit row"
        kept = self.stack.rows("SELECT answer_id::text FROM feedback_assistantfeedback")
        assert self.rated <= {job for (job,) in kept}, "a rating was lost"

        outcomes = Counter(each.outcome if each.job else "refused" for each in asked)
        told = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
        slowest = max((each.seconds for each in accepted), default=0)
        return f"{told}; the slowest took {slowest:.1f} s, and the next question {resumed:.1f} s"

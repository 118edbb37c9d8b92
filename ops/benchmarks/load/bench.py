"""What every measure is given: the stack, the baseline beside it, and a place to report."""

import copy
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from ops.rig.people import Asking, Person
from ops.rig.stack import Stack
from tests.support.provider import FakeProvider


@dataclass
class Bench:
    stack: Stack
    provider: FakeProvider
    people: list[Person]
    inline_port: int
    scale: float
    misses: list[str] = field(default_factory=list)

    def sized(self, full: int) -> int:
        return max(2, round(full * self.scale))

    def inline(self, person: Person) -> Person:
        """The same session, at the baseline's server."""
        twin = copy.copy(person)
        twin.port = self.inline_port
        return twin

    def restart(self, *names: str, **variables: str) -> None:
        for name in names:
            self.stack[name].stop()
        self.stack.up(*names, **variables)

    def report(self, measure: str, figures: str, target: str, is_met: bool) -> None:
        print(f"{'ok  ' if is_met else 'MISS'}  {measure}: {figures} (target: {target})", flush=True)
        if not is_met:
            self.misses.append(measure)


def p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def is_whole(asking: Asking) -> bool:
    """Cards and the model's sentence, with no failed request on the way."""
    return asking.has_cards and "tag ai" in asking.page.text and not asking.failed_polls


def seconds_to_answer(person: Person) -> float:
    asking = person.ask().follow()
    assert is_whole(asking), f"a question ended as {asking.outcome}"
    return asking.seconds

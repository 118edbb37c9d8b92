"""Many people at once, and many questions in a row."""

import subprocess
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from multiprocessing import get_context

from ops.benchmarks.load.bench import Bench, is_whole, p95, seconds_to_answer
from ops.rig.people import Person, sign_in, together
from ops.rig.stack import Embedded

_CALL = 5
_CONNECTIONS = """
SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
AND (application_name = 'inline') = %s
"""


@dataclass
class Burst:
    errors: int
    p95: float
    connections: int = 0
    search_errors: int = 0
    search_p95: float = 0
    searches: int = 0

    def __str__(self) -> str:
        return f"{self.errors} errors, p95 {self.p95:.1f} s, {self.p95 / (2 * _CALL):.2f} times the two calls"


def _searches(person: Person, seconds: float) -> list[tuple[float, int]]:
    """Run in a process of its own, so that the crowd's threads do not slow its clock."""
    runs, end = [], time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        status = person.request("GET", "/api/assistant/search/?q=phishing").status
        runs.append((time.monotonic() - began, status))
        time.sleep(0.2)
    return runs


def _burst(bench: Bench, people: list[Person]) -> Burst:
    bench.provider.delay = _CALL
    asked = together(lambda person: person.ask().follow(), (people * 10)[: bench.sized(200)])
    return Burst(sum(not is_whole(each) for each in asked), p95([each.seconds for each in asked]))


def _watched_burst(bench: Bench, people: list[Person], prober: ProcessPoolExecutor, is_inline: bool) -> Burst:
    searching = prober.submit(_searches, people[0], 1.4 * 2 * _CALL)
    with ThreadPoolExecutor(1) as thread, bench.stack.database() as database:
        running, counts = thread.submit(_burst, bench, people), []
        while not running.done():
            counts += database.execute(_CONNECTIONS, [is_inline]).fetchone() or ()
            time.sleep(0.2)
    burst, searches = running.result(), searching.result()
    burst.connections, burst.searches = max(counts), len(searches)
    burst.search_errors = sum(status != 200 for _, status in searches)
    burst.search_p95 = p95([seconds for seconds, _ in searches])
    return burst


def burst(bench: Bench) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as prober:
        idle = p95([seconds for seconds, _ in prober.submit(_searches, bench.people[0], 10).result()[3:]])
        ours = _watched_burst(bench, bench.people, prober, is_inline=False)
        inline = _watched_burst(bench, list(map(bench.inline, bench.people)), prober, is_inline=True)
    bench.report(
        f"{bench.sized(200)} questions at once",
        f"{ours}, {ours.connections} connections; inline {inline}, {inline.connections} connections",
        "no error, 1.3, 25",
        not ours.errors and ours.p95 <= 1.3 * 2 * _CALL and ours.connections <= 25,
    )
    bench.report(
        "search meanwhile",
        f"{ours.search_errors} errors in {ours.searches}, p95 {ours.search_p95 * 1000:.0f} ms, "
        f"{ours.search_p95 / idle:.1f} times the idle {idle * 1000:.0f} ms; "
        f"inline {inline.search_errors} errors in {inline.searches}, {inline.search_p95 / idle:.1f} times",
        "no error, 3",
        not ours.search_errors and ours.search_p95 <= 3 * idle,
    )


def thousand_at_once(bench: Bench) -> None:
    count, bench.provider.delay = bench.sized(1000), _CALL
    people = sign_in(bench.stack, count // 10 + 1)
    asked = together(lambda person: person.ask().follow(), (people * 10)[:count], at_once=count)
    answered = [each.seconds for each in asked if is_whole(each)]
    refused = [each.seconds for each in asked if "Try again" in each.page.text and not each.job]
    errors = count - len(answered) - len(refused)
    figures = (
        f"{len(answered)} answered within {max(answered, default=0):.0f} s, "
        f"{len(refused)} told to try again within {max(refused, default=0):.1f} s, {errors} errors"
    )
    bench.report(f"{count:,} questions at once", figures, "no error", not errors)


def embedded_burst(bench: Bench) -> None:
    bench.provider.delay = 0
    with Embedded(**bench.provider.settings()) as embedded:
        embedded.serve()
        people = sign_in(embedded, len(bench.people))
        seconds_to_answer(people[0])
        ours = _burst(bench, people)
    bench.report("the same burst, embedded", str(ours), "no error", not ours.errors)


def twice_the_workers(bench: Bench) -> None:
    """With few threads each, so that the provider's delay is the limit and the cores are not."""
    stack, names, rates = bench.stack, ("worker.a", "worker.b"), []
    stack["worker"].stop()
    for name in names:
        stack.up(name, ASKGRC_WORKER_THREADS="10")
        bench.provider.delay = 0
        together(seconds_to_answer, bench.people)
        bench.provider.delay, began = 1, time.monotonic()
        answered = together(seconds_to_answer, (bench.people * 6)[: bench.sized(120)])
        rates.append(len(answered) / (time.monotonic() - began))
    for name in names:
        stack[name].stop()
    stack.up("worker")
    one, two = rates
    figures = f"{two:.1f} questions a second against {one:.1f}, {two / one:.2f} times"
    bench.report("twice the workers", figures, "1.8", two >= 1.8 * one)


def memory(bench: Bench) -> None:
    """A new worker, so that no memory left over from a burst hides a leak."""
    stack, bench.provider.delay = bench.stack, 0
    bench.restart("web", "worker", AI_ASSISTANT_RATE_LIMIT="0")

    def megabytes_after(questions: int) -> float:
        def ask(number: int) -> None:
            text = f"Which risks are critical with a level under {100 + number}?"
            assert is_whole(bench.people[number % len(bench.people)].ask(text).follow())

        together(ask, [next(numbers) for _ in range(questions)], at_once=8)
        return (
            int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(stack["worker"].process.pid)])) / 1024
        )

    numbers = count()
    warm, after = megabytes_after(bench.sized(300)), megabytes_after(bench.sized(5000))
    figures = f"{after:.0f} MB against {warm:.0f} MB after warm-up, {after / warm - 1:+.1%}"
    bench.report(
        f"the worker's memory after {bench.sized(5000):,} questions", figures, "10%", after < 1.1 * warm
    )

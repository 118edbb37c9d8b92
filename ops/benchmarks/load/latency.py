"""What one person waits."""

import json
import sys
from statistics import median

from ops.benchmarks.load.bench import Bench, seconds_to_answer
from ops.rig.people import QUESTION, Person
from ops.rig.stack import ROOT
from tests.support.browser import chromium, executable

_UNTIL_A_CARD_IS_PAINTED = """() => new Promise((resolve) => {
  const box = document.getElementById("palette-answer"), began = performance.now();
  new MutationObserver(() => {
    if (box.querySelector(".card")) requestAnimationFrame(() => resolve((performance.now() - began) / 1000));
  }).observe(box, { childList: true });
  document.getElementById("palette-form").requestSubmit();
})"""


def first_card(bench: Bench) -> None:
    if not executable():
        print("skip  first card: Chromium is not on the PATH")
        return
    bench.provider.delay = call = 1.5
    with chromium() as browser:

        def seconds(person: Person) -> float:
            url, page = f"http://127.0.0.1:{person.port}/", browser.new_page()
            page.context.add_cookies([{"name": k, "value": v, "url": url} for k, v in person.cookies.items()])
            page.goto(url)
            page.keyboard.press("Control+k")
            page.fill("#palette-input", QUESTION)
            page.wait_for_timeout(500)
            waited = page.evaluate(_UNTIL_A_CARD_IS_PAINTED)
            page.close()
            return waited

        def ratio(person: Person) -> float:
            return median(seconds(person) for _ in range(bench.sized(5))) / call

        planned, inline = ratio(bench.people[0]), ratio(bench.inline(bench.people[0]))
        bench.restart("worker", AI_ASSISTANT_ALWAYS_PLAN="false")
        bench.people[1].ask().follow()
        certain = ratio(bench.people[1])
        bench.restart("worker")
    figures = f"{certain * call:.2f} s, {certain:.2f} times one call"
    bench.report("first card of a question read with certainty", figures, "0.15", certain <= 0.15)
    figures = f"{planned * call:.2f} s, {planned:.2f} times one call; inline {inline:.2f} times"
    bench.report("first card of a question that the model plans", figures, "1.15", planned <= 1.15)


def instant_provider(bench: Bench) -> None:
    bench.provider.delay = 0
    people = (bench.people * 5)[: bench.sized(100)]
    runs = [(seconds_to_answer(person), seconds_to_answer(bench.inline(person))) for person in people]
    ours, inline = map(median, zip(*runs, strict=True))
    figures = f"{ours * 1000:.0f} ms, inline {inline * 1000:.0f} ms, {ours / inline:.2f} times"
    bench.report("a whole question with an instant provider", figures, "1.4", ours <= 1.4 * inline)


def register_size(bench: Bench) -> None:
    sizes = bench.sized(10_000), bench.sized(100_000)
    script = ROOT / "ops" / "benchmarks" / "load" / "register_size.py"
    lines = bench.stack.run("-P", str(script), *map(str, sizes), program=sys.executable).splitlines()
    small, large = map(json.loads, lines)
    for name in small:
        (before, queries_before), (after, queries_after) = small[name], large[name]
        bench.report(
            f"{name} at {sizes[1]:,} risks against {sizes[0]:,}",
            f"{after * 1000:.0f} ms against {before * 1000:.0f} ms, {after / before:.1f} times; "
            f"{queries_after} queries against {queries_before}",
            "10, and the same queries",
            after <= 10 * before and queries_after == queries_before,
        )

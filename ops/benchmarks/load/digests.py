"""Questions while many digests go out."""

import time
from itertools import cycle
from statistics import mean, median

from ops.benchmarks.load.bench import Bench, seconds_to_answer
from ops.rig.subscribers import Subscribers
from tests.support.processes import wait_for
from tests.support.receivers import MailServer


def digests_due_at_once(bench: Bench) -> None:
    """The provider is instant, so that nothing hides a delay. The ratio is the worse of median and mean."""
    count, askers, bench.provider.delay = bench.sized(1000), cycle(bench.people), 0

    def timed(questions: int) -> list[float]:
        return [seconds_to_answer(next(askers)) for _ in range(bench.sized(questions))]

    with MailServer() as mail, Subscribers(bench.stack, mail, "reader", count) as readers:
        bench.restart("web", "bulk-worker", ASKGRC_MAIL_URL=mail.url, AI_ASSISTANT_RATE_LIMIT="0")
        timed(40)
        idle = timed(100)
        readers.fall_due()
        wait_for(lambda: readers.copies)
        began, before = time.monotonic(), len(readers.copies)
        busy = timed(200)
        meanwhile = len(readers.copies) - before
        assert len(readers.copies) < count, "the digests were all sent before the questions were"
        wait_for(lambda: time.sleep(1) or readers.are_all_served, 3600)
        took, idle = time.monotonic() - began, idle + timed(100)
        is_each_once = list(readers.copies.values()) == [1] * count
    ratio = max(measure(busy) / measure(idle) for measure in (median, mean))
    figures = (
        f"{median(busy) * 1000:.0f} ms against {median(idle) * 1000:.0f} ms, {ratio:.2f} times; "
        f"{meanwhile} sent meanwhile, and all in {took:.0f} s"
    )
    bench.report(
        f"a question with {count:,} digests due", figures, "1.2, each once", ratio <= 1.2 and is_each_once
    )

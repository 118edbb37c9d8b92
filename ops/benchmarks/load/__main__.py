"""Measures the stack of compose.yaml with its default settings. It needs PostgreSQL and Redis."""

import argparse
import os
import sys
from collections import deque
from pathlib import Path

from ops.benchmarks.load import crowds, digests, latency, start_up
from ops.benchmarks.load.bench import Bench, seconds_to_answer
from ops.rig.people import PLAN, sign_in
from ops.rig.stack import DAEMONS, Stack
from tests.support.processes import free_port, running
from tests.support.provider import FakeProvider

MEASURES = {
    measure.__name__: measure
    for measure in (
        start_up.start_up,
        latency.first_card,
        latency.instant_provider,
        crowds.burst,
        crowds.thousand_at_once,
        crowds.embedded_burst,
        crowds.twice_the_workers,
        crowds.memory,
        digests.digests_due_at_once,
        latency.register_size,  # last, since it fills the register
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m ops.benchmarks.load", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes, for a quick look")
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}", file=sys.stderr)

    with FakeProvider() as provider, Stack(**provider.settings()) as stack:
        provider.plan, provider.requests = PLAN, deque(maxlen=1)
        stack.up(*DAEMONS)
        bench = Bench(stack, provider, sign_in(stack, 20), free_port(), options.scale)
        command = [sys.executable, "-P", Path(__file__).with_name("inline.py"), bench.inline_port]
        with running(
            command,
            bench.inline_port,
            env=stack.env("web") | {"PGAPPNAME": "inline", "ASKGRC_LOG_LEVEL": "ERROR"},
            cwd=stack.folder,
        ):
            for person in bench.people:
                seconds_to_answer(person)
                seconds_to_answer(bench.inline(person))
            for name, measure in MEASURES.items():
                if name in (options.names or MEASURES):
                    measure(bench)
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())

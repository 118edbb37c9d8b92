"""What history costs: an import with it and without, and a query as of a day against the same about today.

    python -m ops.benchmarks.history [--rows 100000]

The sheet is that of `importing.py`, as two dated copies, the second of which changes one row in ten. Each
import has a process of its own, on SQLite. Times are processor time. It exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from ops.benchmarks.importing import CHANGED, set_up, write_file
from ops.benchmarks.queries import BUILT_IN_AND_OWN, OTHERS

DAYS = ("2025-01-31", "2025-02-28")
TURNS = 3
MAX_IMPORT, MAX_AS_OF = 1.5, 5
CHANGES = {
    "closed": {"where": {"type": "changed", "how": "closed"}},
    "unchanged": {"where": {"type": "not", "of": {"type": "changed", "how": "any"}}},
    "changed twice": {
        "where": {
            "type": "compare",
            "left": {"type": "changes", "function": "count", "of": {"type": "changed"}},
            "operator": ">",
            "right": {"type": "constant", "value": 1},
        }
    },
    "open by month": {"where": {"type": "is", "state": "open"}, "by": [{"type": "periods", "part": "month"}]},
}


def seconds_of(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def imported(path: Path, day: str, is_recorded: bool) -> tuple[float, int]:
    """Seconds, and the number of states that it stored."""
    set_up(path.parent / "home")
    from assistant.exchange.choices import Choices
    from assistant.exchange.importer import Import
    from assistant.register.models import Version
    from assistant.register.recording import Recording

    before = Version.objects.count()
    with nullcontext() if is_recorded else patch.object(Recording, "add_changes"):
        seconds = seconds_of(Import(choices=Choices(as_of={"": day})).of_path, path)
    return seconds, Version.objects.count() - before


def queried(home: Path) -> float:
    """The highest ratio."""
    set_up(home)
    from assistant.register.editing import machine_user
    from assistant.register.models import Version
    from assistant.tools.catalog import REGISTER_TOOLS

    # The suppliers were imported today, and a link is followed only into a list whose history has begun.
    Version.objects.filter(list="suppliers").update(day=DAYS[0], since=DAYS[0])

    def timed(query: dict[str, Any]) -> float:
        run = REGISTER_TOOLS["query"].run
        return median(seconds_of(run, machine_user(), {"list": "risks"} | query, 10) for _ in range(TURNS))

    ratios = []
    for name, query in ({name: pair[0] for name, pair in BUILT_IN_AND_OWN.items()} | OTHERS).items():
        now, then = timed(query), timed(query | {"as_of": {"type": "constant", "value": DAYS[0]}})
        ratios.append(then / now)
        print(f"{name}: {now:.2f} s today, {then:.2f} s as of a day, ratio {then / now:.1f}", flush=True)
    for name, query in CHANGES.items():
        print(f"{name}: {timed(query):.2f} s", flush=True)
    return max(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    count, is_missed = parser.parse_args().rows, False
    processes = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, processes.Pool(1, maxtasksperchild=1) as pool:
        for day, expected in zip(DAYS, (count, count // CHANGED), strict=True):
            results = []
            for is_recorded in (False, True):
                path = Path(folder, str(is_recorded), "risks.csv")
                path.parent.mkdir(exist_ok=True)
                pool.apply(write_file, (path, count, day != DAYS[0]))
                results.append(pool.apply(imported, (path, day, is_recorded)))
            (without, _none), (seconds, stored) = results
            told = f"{seconds:.1f} s against {without:.1f} s, ratio {seconds / without:.2f}"
            print(f"copy of {day}: {told} (target {MAX_IMPORT}), {stored} states stored", flush=True)
            is_missed |= seconds / without > MAX_IMPORT or stored != expected
        sizes = [
            sum(f.stat().st_size for f in Path(folder, name).rglob("*.sqlite3")) for name in ("False", "True")
        ]
        print(f"database: {sizes[1] / 1e6:.0f} MB against {sizes[0] / 1e6:.0f} MB")
        is_missed |= pool.apply(queried, (Path(folder, "True", "home"),)) > MAX_AS_OF
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())

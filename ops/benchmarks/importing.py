"""The time and memory of importing risks, against a tenth as many and against a bare `bulk_create`.

    python ops/benchmarks/importing.py [--rows 100000] [--format csv|xlsx]

Each measure has a process and a SQLite home of its own. The rows have a spreadsheet's headings, values in
words, day-first dates, a link and an extra column. It exits with 1 if a target is missed.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

HEADER = [
    "RiskID",
    "Name",
    "Details",
    "Risk Owner",
    "Status",
    "Likelihood",
    "Impact",
    "Next review",
    "Vendor",
    "Site",
]
SUPPLIERS = 100
MAX_GROWTH, MAX_OVERHEAD, MAX_MEGABYTES = 12, 5, 1000


def rows(count: int) -> Iterator[list]:
    for n in range(count):
        yield [
            f"R-{n}",
            f"Outage of service {n}",
            f"Service {n} depends on one site, so a fire or a flood there stops it for several days.",
            f"Owner {n % 50}",
            ("In Progress", "Closed", "Monitoring")[n % 3],
            n % 5 + 1,
            n % 4 + 1,
            date(2027, 1, 1) + timedelta(days=n % 700),
            f"SUP-{n % SUPPLIERS}",
            f"Site {n % 9}",
        ]


def set_up(home: Path) -> list:
    os.environ.update(ASKGRC_HOME=str(home), DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL="")
    import django

    django.setup()
    from django.db import connection

    from assistant.command import prepare_database
    from assistant.register.models.records import Supplier

    assert connection.vendor == "sqlite"
    prepare_database()
    return Supplier.objects.bulk_create(
        Supplier(reference=f"SUP-{n}", title=f"S{n}") for n in range(SUPPLIERS)
    )


def write_file(path: Path, count: int) -> None:
    from assistant.exchange.writing import write_rows

    def typed(row: list) -> list:
        return [cell.strftime("%d/%m/%Y") if isinstance(cell, date) else cell for cell in row]

    content = rows(count) if path.suffix == ".xlsx" else map(typed, rows(count))
    path.write_bytes(write_rows(path.suffix[1:], HEADER, content))


def imported(path: Path, count: int) -> tuple[float, float]:
    set_up(path.with_suffix(".home"))
    from assistant.exchange.importer import Import

    start = time.process_time()
    report = Import().of_path(path)
    seconds = time.process_time() - start
    assert report.created == count and not report.kept, report.errors[:3]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def bare(home: Path, count: int) -> float:
    """Values that are ready: nothing is read, checked or derived."""
    suppliers = set_up(home)
    from assistant.register.models import Risk

    names = ["reference", "title", "description", "owner", "status", "likelihood", "impact", "review_date"]
    values = [
        dict(zip(names, row, strict=False), supplier_id=suppliers[n % SUPPLIERS].pk, extra={"Site": row[-1]})
        for n, row in enumerate(rows(count))
    ]
    start = time.process_time()
    Risk.objects.bulk_create([Risk(**fields) for fields in values], 1000)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--format", choices=["csv", "xlsx"], default="csv")
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        results = []
        for count in (options.rows // 10, options.rows):
            path = Path(folder, f"risks-{count}.{options.format}")
            pool.apply(write_file, (path, count))
            results.append(pool.apply(imported, (path, count)))
            print(
                f"{count} rows: {results[-1][0]:.1f} s of processor time, {results[-1][1]:.0f} MB", flush=True
            )
        baseline = pool.apply(bare, (Path(folder, "bare"), options.rows))
    (small, _), (large, megabytes) = results
    print(f"bare bulk_create: {baseline:.1f} s")
    print(f"growth: {large / small:.1f} (target {MAX_GROWTH})")
    print(f"overhead: {large / baseline:.1f} (target {MAX_OVERHEAD})")
    return int(large / small > MAX_GROWTH or large / baseline > MAX_OVERHEAD or megabytes >= MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())

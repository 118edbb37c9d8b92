"""The time and memory of importing risks, and of importing a later version, against a tenth as many.

    python ops/benchmarks/importing.py [--rows 100000] [--format csv|xlsx]

Each import has a process of its own, and each size a SQLite home. The rows have 15 columns: a spreadsheet's
headings, values in words, day-first dates, a link, and six columns of their own. The later version changes
one row in ten. It exits with 1 if a target is missed.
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
    *("RiskID", "Name", "Details", "Risk Owner", "Status", "Likelihood", "Impact", "Next review", "Vendor"),
    *("Site", "Annual loss", "Date raised", "Insured", "Data held", "Ticket"),
]
SUPPLIERS = 100
CHANGED = 10
MAX_GROWTH, MAX_MEGABYTES = 12, 1000


def rows(count: int, is_later: bool) -> Iterator[list]:
    for n in range(count):
        yield [
            f"R-{n}",
            f"Outage of service {n}",
            f"Service {n} depends on one site, so a fire or a flood there stops it for several days.",
            f"Owner {n % 50}",
            "Accepted" if is_later and not n % CHANGED else ("In Progress", "Closed", "Monitoring")[n % 3],
            n % 5 + 1,
            n % 4 + 1,
            date(2027, 1, 1) + timedelta(days=n % 700),
            f"SUP-{n % SUPPLIERS}",
            f"Site {n % 9}",
            n * 37 % 250_000,
            date(2024, 1, 1) + timedelta(days=n % 900),
            ("Yes", "No")[n % 2],
            ("PII", "PII; Payment", "Payment; Logs")[n % 3],
            f"OPS-{n * 7}",
        ]


def set_up(home: Path) -> None:
    os.environ.update(ASKGRC_HOME=str(home), DJANGO_SETTINGS_MODULE="config.settings", DATABASE_URL="")
    import django

    django.setup()
    from django.db import connection

    from assistant.database import prepare_database

    assert connection.vendor == "sqlite"
    prepare_database()


def write_file(path: Path, count: int, is_later: bool) -> None:
    set_up(path.parent / "home")
    from assistant.exchange.importer import File, Import
    from assistant.exchange.writing import write_rows

    def typed(row: list) -> list:
        return [cell.strftime("%d/%m/%Y") if isinstance(cell, date) else cell for cell in row]

    suppliers = write_rows("csv", ["ID", "Name"], ([f"SUP-{n}", f"S{n}"] for n in range(SUPPLIERS)))
    Import().of_files([File("suppliers.csv", suppliers)])
    content = rows(count, is_later)
    path.write_bytes(
        write_rows(path.suffix[1:], HEADER, content if path.suffix == ".xlsx" else map(typed, content))
    )


def imported(path: Path, count: int, is_later: bool) -> tuple[float, float]:
    """Seconds of processor time, and megabytes."""
    set_up(path.parent / "home")
    from assistant.exchange.importer import Import

    start = time.process_time()
    report = Import().of_path(path)
    seconds = time.process_time() - start
    expected = (0, count // CHANGED) if is_later else (count, 0)
    assert (report.created, report.updated) == expected and not report.kept, report.errors[:3]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--format", choices=["csv", "xlsx"], default="csv")
    options = parser.parse_args()
    is_missed = False
    with (
        TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for name, is_later in (("first import", False), ("later version", True)):
            results = []
            for count in (options.rows // 10, options.rows):
                path = Path(folder, str(count), f"risks.{options.format}")
                path.parent.mkdir(exist_ok=True)
                pool.apply(write_file, (path, count, is_later))
                seconds, megabytes = pool.apply(imported, (path, count, is_later))
                print(
                    f"{name}, {count} rows: {seconds:.1f} s of processor time, {megabytes:.0f} MB", flush=True
                )
                results.append(seconds)
            growth = results[1] / results[0]
            print(f"{name}: growth {growth:.1f} (target {MAX_GROWTH})", flush=True)
            is_missed |= growth > MAX_GROWTH or megabytes >= MAX_MEGABYTES
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())

"""Starting, and standing idle, against the first release. It needs git's history, and Linux."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ops.benchmarks.load.bench import Bench
from ops.rig.stack import ROOT
from tests.support.processes import free_port, running

_RELEASE = "e782cf2"
_RUNS, _SETTLING_SECONDS = 3, 12


class _Checkout:
    def __init__(self, source: Path, folder: Path) -> None:
        self.folder, self.home = folder, folder / "demo"
        folder.mkdir()
        self.variables = {"PATH": os.environ["PATH"], "PYTHONPATH": str(source)}
        self.variables["AI_ASSISTANT_SEMANTIC_ENABLED"] = "false"
        self.seconds(self.home, "demo", "--no-serve")

    def seconds(self, home: Path, *arguments: str) -> float:
        """Of processor time."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(_askgrc(*arguments), check=True, capture_output=True, **self._options(home))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def asking(self) -> float:
        return min(
            self.seconds(self.home, "ask", "--as", "ciso", "open critical risks") for _ in range(_RUNS)
        )

    def new_home(self) -> float:
        init = "init", "--environment", "prod", "--admin", "admin"
        return min(self.seconds(self.folder / f"new-{run}", *init) for run in range(_RUNS))

    def idle(self) -> float:
        """In megabytes. A page that several processes share counts once."""
        port, quiet = free_port(), subprocess.DEVNULL
        with running(
            _askgrc("serve", "--port", str(port)), port, stderr=quiet, **self._options(self.home)
        ) as serve:
            time.sleep(_SETTLING_SECONDS)
            parts = subprocess.check_output(["pgrep", "-P", str(serve.pid)], text=True).split()
            maps = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (serve.pid, *parts))
            return sum(int(each.split("Pss:")[1].split()[0]) for each in maps) / 1024

    def _options(self, home: Path) -> dict[str, object]:
        return {"env": self.variables | {"ASKGRC_HOME": str(home)}, "cwd": self.folder}


def _askgrc(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "config.cli", *arguments]


def start_up(bench: Bench) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder / "release"], check=True)
        subprocess.run(["git", "checkout", "--quiet", _RELEASE], cwd=folder / "release", check=True)
        ours, theirs = _Checkout(ROOT, folder / "ours"), _Checkout(folder / "release", folder / "theirs")
        for title, measure, unit, target in (
            ("askgrc ask", _Checkout.asking, "s", 0.5),
            ("a new home", _Checkout.new_home, "s", 0.5),
            ("askgrc serve, idle", _Checkout.idle, "MB", 0.75),
        ):
            now, then = measure(ours), measure(theirs)
            figures = f"{now:.3g} {unit} against {then:.3g}, {now / then:.2f} times the first release's"
            bench.report(title, figures, str(target), now <= target * then)

"""What every benchmark shares: the table's rows, and timed runs of the command line."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    """One line of the table. `met` is None where there is no target."""

    case: str
    result: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: ": met", False: ": **missed**"}[self.met]
        return f"| {self.case} | {self.result} | {self.target}{verdict} |"


class Run(NamedTuple):
    """A command's wall time, and the peak memory of its largest process."""

    seconds: float
    gigabytes: float


def timed(command: list[str], folder: Path) -> Run:
    """Run a command in a folder. Its output is shown only if it fails."""
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    # A child's peak counts what its parent held when it was forked, so a small process starts it.
    starter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "status = subprocess.call(sys.argv[1:], stdout=sys.stderr);"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
        "print(time.perf_counter() - start, peak);"
        "sys.exit(status)"
    )
    done = subprocess.run(
        [sys.executable, "-c", starter, *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
    seconds, kilobytes = map(float, done.stdout.split())
    return Run(seconds, kilobytes * 1024 / 1e9)


def ratemap(folder: Path, *arguments: str) -> Run:
    """Time one `ratemap` command."""
    return timed([str(Path(sys.executable).with_name("ratemap")), *arguments], folder)


@contextmanager
def scratch(config: str = "") -> Iterator[Path]:
    """An empty folder with this config.yaml."""
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "config.yaml").write_text(config)
        yield Path(name)


def clock(function, *arguments):
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result

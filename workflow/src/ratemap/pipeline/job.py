"""Runs one task of a frozen plan: `python -m ratemap.pipeline.job OUTPUT LOG`."""

import gc
import importlib
import json
import os
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from ratemap.errors import InputError
from ratemap.files import atomic
from ratemap.pipeline.sources import changed_files
from ratemap.pipeline.task import Task

PLAN_VARIABLE = "RATEMAP_PLAN"
"""The environment variable that holds the path of the running workflow's plan."""


def run_task(plan: dict[str, Any], output: str) -> None:
    """Make `output` whole or not at all, and only with the code that its name stands for."""
    task = Task(**plan["tasks"][output])
    task.context["versions"] = plan["versions"]
    snapshot = plan["sources"][task.code]
    _require_unchanged(snapshot)
    # Sweeping the libraries' objects for garbage, now and at exit, is a fifth of a job's overhead.
    gc.disable()
    stage = importlib.import_module(f"ratemap.pipeline.stages.{task.stage}")
    gc.freeze()
    gc.enable()
    with atomic(Path(output)) as temporary:
        stage.run(task, temporary)
        _require_unchanged(snapshot)


def _require_unchanged(snapshot: dict[str, tuple[str, str]]) -> None:
    if changed := changed_files(snapshot):
        raise InputError(f"{', '.join(changed)} changed during the run. Start the run again.")


def main(output: str, log: str) -> int:
    """Run the task. A failure goes to the terminal as well as to the log."""
    # One thread a job: the matrices are small, and the numbers then ignore the core count.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    start = time.perf_counter()
    try:
        run_task(json.loads(Path(os.environ[PLAN_VARIABLE]).read_bytes()), output)
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        message = f"ratemap: {output}: {error}\n" if expected else traceback.format_exc()
        sys.stderr.write(message)
        Path(log).write_text(message, encoding="utf-8")
        return 1
    Path(log).write_text(f"{output}: {time.perf_counter() - start:.2f} s\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

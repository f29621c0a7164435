"""One task of a frozen plan, as its own process."""

import gc
import importlib
import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from ratemap.errors import InputError
from ratemap.files import atomic, remove
from ratemap.locations import CACHE, RUN, STAMP
from ratemap.pipeline.receipts import describe, files_in, is_whole, write_receipt
from ratemap.pipeline.sources import changed_files
from ratemap.pipeline.task import NUMERICAL, Task

PLAN_VARIABLE = "RATEMAP_PLAN"
"""The environment variable that holds the path of the running workflow's plan."""

_SUPERSEDED = "a later run has taken over this folder"


class Job:
    """Makes one output whole or not at all, and only from what its name stands for."""

    def __init__(self, plan_path: Path, output: str) -> None:
        self._plan_path = plan_path
        self._plan = json.loads(plan_path.read_bytes())
        self._output = output
        self._task = Task(**self._plan["tasks"][output])
        self._task.context["versions"] = self._plan["versions"]

    def run(self) -> None:
        threading.Thread(target=self._stop_when_superseded, daemon=True).start()
        self._require_whole_inputs()
        if Path(self._output).name == STAMP:
            self._publish()
            return
        with atomic(Path(self._output)) as temporary:
            self._run_stage(temporary)
            files = describe(temporary, files_in(temporary))
            self._require_valid()
            write_receipt(self._output, files)

    def _publish(self) -> None:
        """Let the stage fill the folder. The stamp comes last, and lists what the stage wrote."""
        from filelock import FileLock  # slow to import, and few jobs need it

        folder = Path(self._output).parent
        with FileLock(Path(RUN, f"publish-{folder.name}.lock")):
            self._require_valid()
            folder.mkdir(exist_ok=True)
            before = {path: path.stat().st_ctime_ns for path in files_in(folder)}
            unused = folder / f".{STAMP}.00000000.tmp"
            self._run_stage(unused)
            remove(unused)
            written = [p for p in files_in(folder) if before.get(p) != p.stat().st_ctime_ns]
            self._require_valid()
            write_receipt(
                self._output,
                describe(folder, written),
                build=self._task.context["build"],
                cache=sorted(_upstream(self._plan["tasks"], self._output)),
            )

    def _run_stage(self, output: Path) -> None:
        self._require_valid()
        # Sweeping the libraries' objects for garbage, now and at exit, is a fifth of the overhead.
        gc.disable()
        stage = importlib.import_module(f"ratemap.pipeline.stages.{self._task.stage}")
        gc.freeze()
        gc.enable()
        try:
            stage.run(self._task, output)
        except (OSError, RuntimeError) as error:
            # HDF5 calls a full disk an "HDF error", or a lack of permission.
            if shutil.disk_usage(output.parent).free < 1 << 20:
                raise InputError(
                    "the disk is full. Make room (see `ratemap cache`), and start the run again."
                ) from error
            if str(error).startswith("NetCDF:"):
                raise InputError(f"{error}. Is the disk or your quota full?") from error
            raise

    def _require_whole_inputs(self) -> None:
        for path in set(self._task.inputs.values()):
            if path.startswith(f"{CACHE}/") and not is_whole(path, thorough=True):
                remove(Path(path))
                raise InputError(f"{path} was damaged. Start the run again to rebuild it.")

    def _require_valid(self) -> None:
        """The run, the user's code and the libraries must all be those that were planned."""
        if not self._plan_path.exists():
            raise InputError(_SUPERSEDED)
        if changed := changed_files(self._plan["user_sources"][self._task.code]):
            raise InputError(f"{', '.join(changed)} changed during the run. Start the run again.")
        for name in NUMERICAL:
            planned = self._plan["versions"][name]
            if (found := getattr(sys.modules.get(name), "__version__", planned)) != planned:
                raise InputError(f"the run was planned with {name} {planned}, but found {found}")

    def _stop_when_superseded(self) -> None:
        """A killed run's jobs live on. They must not compete with the next run's."""
        while self._plan_path.exists():
            time.sleep(0.5)
        with suppress(OSError):
            os.write(2, f"ratemap: {self._output}: {_SUPERSEDED}\n".encode())
        os._exit(1)


def _upstream(tasks: dict[str, Any], output: str) -> set[str]:
    """Every planned output that this one rests on."""
    found: set[str] = set()
    pending = [output]
    while pending:
        new = (tasks.keys() & tasks[pending.pop()]["inputs"].values()) - found
        found |= new
        pending.extend(new)
    return found


def main(output: str, log: str) -> int:
    """Run the task. A failure goes to the terminal as well as to the log."""
    # One thread a job: the matrices are small, and the numbers then ignore the core count.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    start = time.perf_counter()
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Job(Path(os.environ[PLAN_VARIABLE]), output).run()
        status, message = 0, f"{output}: {time.perf_counter() - start:.2f} s\n"
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        message = f"ratemap: {output}: {error}\n" if expected else traceback.format_exc()
        status = 1
        sys.stderr.write(message)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(OSError):  # the disk may be full
        Path(log).write_text(message, encoding="utf-8")
    return status

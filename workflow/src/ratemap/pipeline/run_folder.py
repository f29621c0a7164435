"""Gives one run at a time the results folder, and gives its jobs a plan and code that stay put."""

import compileall
import json
import os
import socket
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from ratemap.errors import InputError
from ratemap.files import TEMPORARY, atomic, remove
from ratemap.locations import CACHE, RESULTS, RUN, STAMP
from ratemap.pipeline.sources import read_package

CODE = Path(RUN, "code")
"""Relative, because PYTHONPATH cannot hold a path that has a colon."""


def take_over(names: Iterable[str] = ()) -> BaseFileLock:
    """Lock the folder, and clear what a dead run left in the cache and in `results/NAME/`.

    The system frees the lock when its process ends, however it ends. Keep the returned object.
    """
    owner = Path(RUN, "owner")
    owner.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(Path(RUN, "lock").absolute(), thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        who = owner.read_text() if owner.exists() else "just started"
        raise InputError(
            f"another run ({who}) is using this folder. Wait for it to end, or stop it."
        ) from None

    # A job whose plan is gone stops, and keeps nothing. One that publishes is waited for.
    for plan in Path(RUN).glob("plan-*.json"):
        plan.unlink()
    for path in Path(RUN).glob("publish-*.lock"):
        with FileLock(path):
            pass
    folders = [*Path(CACHE).iterdir(), *Path(CACHE).glob("receipt/*")]
    for folder in [*folders, *(Path(RESULTS, name) for name in names)]:
        for path in list(folder.glob(TEMPORARY)):
            remove(path)
    # Snakemake's locks outlive a killed run. Those of some other workflow name none of our files.
    for path in Path(".snakemake", "locks").glob("*.lock"):
        if any(mark.encode() in path.read_bytes() for mark in (f"{CACHE}/", f"/{STAMP}\n")):
            path.unlink()
    owner.write_text(f"process {os.getpid()} on {socket.gethostname()}")
    return lock


def freeze_plan(plan: dict[str, Any]) -> Path:
    """Write the plan under a name that no other run has."""
    path = Path(RUN, f"plan-{uuid.uuid4().hex}.json")
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(plan))
    return path


def freeze_code(package: dict[str, bytes]) -> None:
    """Write the very bytes that the plan was named by, for jobs to import from `CODE`."""
    if read_package(CODE / "ratemap") != package:
        with atomic(CODE) as folder:
            for name, content in package.items():
                path = folder / "ratemap" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    compileall.compile_dir(CODE, quiet=2)

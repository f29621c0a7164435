"""`ratemap example`."""

import argparse
from pathlib import Path
from typing import Any

from ratemap.errors import InputError
from ratemap.locations import WORKFLOW_ROOT

_FILES = ("examples/drive.csv", "examples/stops.csv")
COMMAND = (
    f"ratemap map {_FILES[0]} --tx 48.1,11.6 --noise-dbm -125 --at {_FILES[1]} --out results/drive"
)


def add_command(commands: Any) -> None:
    """Register the command."""
    parser = commands.add_parser("example", help="write a simulated drive test into examples/")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> int:
    """Copy the packaged example here, over nothing else."""
    files = {Path(name): (WORKFLOW_ROOT / name).read_bytes() for name in _FILES}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} already exists here, and was left as it is")
    for path, content in files.items():
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    print(f"The example is in {' and '.join(_FILES)}. To map it:\n{COMMAND}")
    return 0

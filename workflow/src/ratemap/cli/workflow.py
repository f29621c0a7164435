"""`ratemap init` and `ratemap run`."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from ratemap.errors import InputError
from ratemap.locations import DEFAULT_CONFIG, SNAKEFILE


def add_commands(commands: Any) -> None:
    """Register both commands."""
    commands.add_parser("init", help="write a config.yaml to edit").set_defaults(handler=init)
    commands.add_parser(
        "run",
        help="build the studies that config.yaml names",
        usage="ratemap run [SNAKEMAKE ARGUMENTS]",
        description="Run the workflow in this folder, on all cores. Arguments go to Snakemake: "
        "-n shows what would run, --cores N limits it, --config trials=500 overrides a key.",
    )


def init(arguments: argparse.Namespace) -> int:
    """Copy the commented default config here."""
    try:
        with Path("config.yaml").open("xb") as file:
            file.write(DEFAULT_CONFIG.read_bytes())
    except FileExistsError:
        raise InputError("config.yaml already exists here, and was left as it is") from None
    print("Wrote config.yaml. Edit it, then: ratemap run")
    return 0


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, with the packaged workflow. Of a repeated option, the last one counts."""
    options = ["--snakefile", str(SNAKEFILE), "--cores", "all", "--rerun-incomplete"]
    options += ["--scheduler", "greedy"]  # the default one starts a solver for every choice
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *options, *arguments])

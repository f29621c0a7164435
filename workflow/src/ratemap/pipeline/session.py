"""What the Snakefile calls: reads the config, freezes the plan, and answers rules' questions."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from ratemap.config.loading import load_config
from ratemap.config.study import resolve_study
from ratemap.errors import InputError
from ratemap.files import atomic
from ratemap.pipeline.job import PLAN_VARIABLE
from ratemap.pipeline.plan import CACHE, RESULTS, STAMP, Plan
from ratemap.pipeline.sources import digest
from ratemap.pipeline.study_plan import plan_study

JOB = '"$RATEMAP_PYTHON" -P -m ratemap.pipeline.job {output.result:q} {log:q}'
"""Every rule's command. It names no path, so moving the environment reruns nothing."""


class Session:
    """One run of the workflow. Only its main process reads the config; jobs read the plan."""

    def __init__(self, workflow: Any) -> None:
        os.environ["RATEMAP_PYTHON"] = sys.executable
        if workflow.is_main_process:
            try:
                self._plan = _make_plan(workflow)
            except InputError as error:
                print(f"ratemap: {error}", file=sys.stderr)
                raise SystemExit(2) from None
            os.environ[PLAN_VARIABLE] = os.path.abspath(f"{CACHE}/plan/{digest(self._plan)}.json")
        else:
            self._plan = json.loads(Path(os.environ[PLAN_VARIABLE]).read_bytes())
        self._is_main = workflow.is_main_process

    def start(self) -> None:
        """Write the plan for the jobs. A run with nothing to do never gets here."""
        with atomic(Path(os.environ[PLAN_VARIABLE])) as path:
            path.write_text(json.dumps(self._plan))

    def published_by(self, stage: str) -> list[str]:
        """The names of the folders under results/ that a stage fills in this run."""
        tasks = self._plan["tasks"].values()
        return [task["context"]["name"] for task in tasks if task["stage"] == stage]

    def name_pattern(self, stage: str) -> str:
        """A regular expression that matches those names and no other."""
        return "|".join(map(re.escape, self.published_by(stage))) or "(?!)"

    def inputs(self, pattern: str) -> Callable[[Any], list[str]]:
        """The input function of the rule whose output has this pattern."""
        return lambda wildcards: self._inputs(pattern.format(**wildcards))

    def published_inputs(self, wildcards: Any) -> list[str]:
        """The inputs of `results/NAME/`, whose plain names do not show if they are stale.

        One input is a request, which is new whenever the folder holds some other build.
        """
        stamp = Path(RESULTS, wildcards.name, STAMP)
        request = Path(CACHE, "request", wildcards.name)
        build = self._plan["tasks"][stamp.as_posix()]["context"]["build"]
        current = stamp.is_file() and stamp.read_text() == build
        if self._is_main and not (current and request.exists()):
            with atomic(request) as path:
                path.write_text(f"{build} {time.time_ns()}")
        return [*self._inputs(stamp.as_posix()), ancient(request) if current else str(request)]

    def _inputs(self, output: str) -> list[str]:
        # A cached file's name says all about its content, so its age means nothing.
        paths = dict.fromkeys(self._plan["tasks"][output]["inputs"].values())
        return [ancient(path) for path in paths]


def _make_plan(workflow: Any) -> dict[str, Any]:
    settings = workflow.config_settings
    config = load_config(settings.configfiles, settings.config)
    targets = workflow.dag_settings.targets if workflow.dag_settings else []
    asked = [Path(target).parts for target in targets]
    named = [parts[1] for parts in asked if len(parts) > 1 and parts[0] == RESULTS]
    plan = Plan()
    for name in dict.fromkeys([*config.run, *(n for n in named if n in config.studies)]):
        plan_study(plan, resolve_study(config, name))
    return plan.frozen()

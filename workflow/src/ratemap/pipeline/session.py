"""What the Snakefile calls: reads the config, freezes the plan, and answers rules' questions."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from ratemap.errors import InputError
from ratemap.files import remove
from ratemap.locations import RESULTS, STAMP
from ratemap.pipeline import console, run_folder
from ratemap.pipeline.job import PLAN_VARIABLE
from ratemap.pipeline.receipts import is_whole, read_receipt
from ratemap.pipeline.resources import request
from ratemap.pipeline.sources import Sources

JOB = (
    "trap '' INT; "  # or Ctrl-C would give a traceback while Python starts
    'PYTHONPATH="$RATEMAP_PYTHONPATH" "$RATEMAP_PYTHON" -P -m ratemap.pipeline '
    "{output.result:q} {log:q}"
)
"""Every rule's command. It names no path, so moving the environment reruns nothing."""


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(f"ratemap: {error}", file=sys.stderr)
        raise SystemExit(2) from None


class Session:
    """One run of the workflow. Only its main process reads the config; jobs read the plan."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.default_names: list[str] = []
        """What is built when the command line names nothing."""
        with _without_traceback():
            if workflow.is_main_process:
                console.shorten(logger)
                self._sources = Sources()
                # Imported after the code was read, so that an edit in between is noticed.
                from ratemap.pipeline.planner import Planner

                settings = workflow.config_settings
                self._planner = Planner(self._sources, settings.configfiles, settings.config)
                self._stages = {name: t.stage for name, t in self._planner.targets.items()}
                self.default_names = self._planner.config.run
            else:
                self._stages = self._plan["published"]

    @cached_property
    def _plan(self) -> dict[str, Any]:
        """Made at a rule's first question: until then, Snakemake does not tell the targets."""
        if not self._workflow.is_main_process:
            plan: dict[str, Any] = json.loads(Path(os.environ[PLAN_VARIABLE]).read_bytes())
            return plan
        with _without_traceback():
            plan = self._planner.plan(self._asked(), conda=self._conda)
            executes = self._workflow.execution_settings is not None and not self._workflow.dryrun
            if executes:
                self._lock = run_folder.take_over(plan["published"])
            self._mark_work(plan["tasks"], executes)
        return plan

    def _asked(self) -> list[str]:
        settings, is_rule = self._workflow.dag_settings, self._workflow.is_rule
        names = [self._planner.name_in(target, is_rule) for target in settings.targets]
        if not names or None in names:
            names += self.default_names
        others = [*settings.forcerun, *settings.until]
        names += [self._planner.name_in(target, is_rule) for target in others]
        return sorted({name for name in names if name})

    def _mark_work(self, tasks: dict[str, Any], executes: bool) -> None:
        """Tell Snakemake what it cannot see from a file's being there."""
        dag = self._workflow.dag
        dag.ignore_incomplete = True  # an output gets its name only when it is whole
        for output, task in tasks.items():
            if not os.path.exists(output):
                continue
            if "build" in task["context"]:
                build = read_receipt(output).get("build")
                if build != task["context"]["build"] or not is_whole(output, thorough=False):
                    dag.forcefiles.add(output)
            elif not is_whole(output, thorough=False):
                logger.warning(f"ratemap: {output} is damaged, and will be rebuilt when needed.")
                if executes:
                    remove(Path(output))

    def start(self) -> None:
        """Write the plan and the code for the jobs. A run with nothing to do never gets here."""
        with _without_traceback():
            os.environ[PLAN_VARIABLE] = str(run_folder.freeze_plan(self._plan))
            run_folder.freeze_code(self._sources.package)
        # A cluster's nodes read the Snakefile again, so they too import the frozen code.
        path = os.pathsep.join(filter(None, [str(run_folder.CODE), os.environ.get("PYTHONPATH")]))
        os.environ["PYTHONPATH"] = path
        os.environ["RATEMAP_PYTHONPATH"] = str(run_folder.CODE) if self._conda else path
        os.environ["RATEMAP_PYTHON"] = "python" if self._conda else sys.executable

    def rule_names(self) -> list[str]:
        """The studies' names, each of which gets a rule. Call it after all other rules."""
        with _without_traceback():
            for name in filter(self._workflow.is_rule, self._stages):
                raise InputError(f"config: the name {name!r} is taken by a rule of the workflow")
        return list(self._stages)

    def stamps(self, names: list[str]) -> list[str]:
        """The files that stand for these folders under results/."""
        return [f"{RESULTS}/{name}/{STAMP}" for name in names]

    def unknown_target(self, wildcards: Any) -> str:
        """Plan, which refuses a mistyped target. Any other file gets an input that never is."""
        _ = self._plan
        return f"{RESULTS}/no such file"

    def published_by(self, stage: str) -> list[str]:
        """The folders under results/ that a stage fills when the command line names none."""
        return [name for name in self.default_names if self._stages[name] == stage]

    def name_pattern(self, stage: str) -> str:
        """A regular expression that matches the folders that a stage can fill, and no other."""
        return "|".join(re.escape(n) for n, s in self._stages.items() if s == stage) or "(?!)"

    def inputs(self, pattern: str) -> Callable[[Any], list[str]]:
        """The input function of the rule whose output has this pattern."""
        return lambda wildcards: self._inputs(pattern.format(**wildcards))

    def published_inputs(self, wildcards: Any) -> list[str]:
        """The inputs of `results/NAME/`."""
        return self._inputs(*self.stamps([wildcards.name]))

    def resources(self, pattern: str) -> dict[str, Callable[..., int]]:
        """The memory and time of the rule whose output has this pattern. Each retry doubles."""

        def resource(name: str) -> Callable[..., int]:
            return lambda wildcards, attempt: (
                request(self._plan["tasks"], pattern.format(**wildcards))[name] << (attempt - 1)
            )

        return {name: resource(name) for name in ("mem_mb", "runtime")}

    def _inputs(self, output: str) -> list[str]:
        # A cached file's name says all about its content, so its age means nothing.
        paths = dict.fromkeys(self._plan["tasks"][output]["inputs"].values())
        return [ancient(path) for path in paths]

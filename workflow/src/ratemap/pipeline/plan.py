"""The tasks of one run, each named by a digest of all that its output depends on."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from ratemap.locations import CACHE, RESULTS, STAMP
from ratemap.pipeline.sources import PACKAGE, Sources, digest, module_file
from ratemap.pipeline.task import FORMAT_VERSION, NUMERICAL, Task

_RECORDED = ["ratemap", "numpy", "scipy", "xarray", "netCDF4", "matplotlib", "seaborn", "snakemake"]


class Plan:
    """Collects tasks. Equal tasks get one name, so shared work is done once."""

    def __init__(self, sources: Sources | None = None, pins: dict[str, str] | None = None) -> None:
        """`pins` are the jobs' library versions, by lower-case name, if not the installed ones."""
        self.tasks: dict[str, Task] = {}
        self._sources = sources or Sources()
        self._versions = {n: (pins or {}).get(n.lower()) or version(n) for n in _RECORDED}
        self._stage_files: dict[str, Path] = {}

    def add(
        self,
        stage: str,
        params: dict[str, Any],
        inputs: dict[str, str] | None = None,
        *,
        label: str = "",
        suffix: str = ".nc",
        code: Path | None = None,
        **context: Any,
    ) -> str:
        """Plan a cached task and return its output's path. `code` adds a file to the stage's."""
        task = self._task(stage, params, inputs or {}, code, context)
        path = f"{CACHE}/{stage}/{label and label + '-'}{self._name(task)}{suffix}"
        self.tasks.setdefault(path, task)
        return path

    def publish(
        self, name: str, stage: str, params: dict[str, Any], inputs: dict[str, str]
    ) -> None:
        """Plan the task that fills `results/NAME/`."""
        task = self._task(stage, params, inputs, None, {"name": name})
        task.context["build"] = self._name(task)
        self.tasks[f"{RESULTS}/{name}/{STAMP}"] = task

    def frozen(self) -> dict[str, Any]:
        """All that jobs need, as JSON-like data."""
        return {
            "tasks": {path: vars(task) for path, task in self.tasks.items()},
            "user_sources": {
                code: {k: v for k, v in files.items() if not Path(k).is_relative_to(PACKAGE)}
                for code, files in self._sources.snapshots.items()
            },
            "versions": self._versions,
        }

    def _task(
        self,
        stage: str,
        params: dict[str, Any],
        inputs: dict[str, str],
        code: Path | None,
        context: dict[str, Any],
    ) -> Task:
        if stage not in self._stage_files:
            self._stage_files[stage] = module_file(f"ratemap.pipeline.stages.{stage}")
        files = [self._stage_files[stage], *([code] if code else [])]
        return Task(stage, params, inputs, self._sources.digest(*files), context)

    def _name(self, task: Task) -> str:
        libraries = [self._versions[name] for name in NUMERICAL]
        return digest([FORMAT_VERSION, libraries, task.stage, task.params, task.inputs, task.code])

"""Where the workflow's own files lie, in a wheel or a checkout, and where a run writes."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_workflow"

WORKFLOW_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[2]
SNAKEFILE = WORKFLOW_ROOT / "Snakefile"
DEFAULT_CONFIG = WORKFLOW_ROOT / "config.yaml"
PROFILES = WORKFLOW_ROOT / "workflow" / "profiles"
CONDA_ENVIRONMENT = WORKFLOW_ROOT / "envs" / "conda.yaml"

RESULTS = "results"
CACHE = f"{RESULTS}/cache"
RUN = f"{CACHE}/run"
"""The latest run's lock, plan and copy of the code."""
STAMP = ".build"
"""The file in a published folder that says which build it holds."""

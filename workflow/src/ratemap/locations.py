"""Where the workflow's own files lie: inside the wheel, or at the root of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "_workflow"

WORKFLOW_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[2]
SNAKEFILE = WORKFLOW_ROOT / "Snakefile"
DEFAULT_CONFIG = WORKFLOW_ROOT / "config.yaml"

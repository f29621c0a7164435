"""One job's instructions."""

from dataclasses import dataclass
from typing import Any

FORMAT_VERSION = 1
NUMERICAL = ["numpy", "scipy"]
"""The libraries whose versions are part of every output's name."""


@dataclass(frozen=True)
class Task:
    """A stage with its parameters and its input files. All but `context` name the output."""

    stage: str
    params: dict[str, Any]
    inputs: dict[str, str]
    code: str
    """The digest of the code that the output depends on."""
    context: dict[str, Any]
    """What does not change the output: where source files lie, and provenance to record."""

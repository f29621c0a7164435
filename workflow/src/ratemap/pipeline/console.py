"""Keeps the terminal to a run's plan, progress and errors. The log file gets everything."""

import logging
import os

BRIEF_VARIABLE = "RATEMAP_BRIEF"
"""Set by `ratemap run`. Plain `snakemake` prints as it always does."""

_ROUTINE_EVENTS = {
    "workflow_started",
    "resources_info",
    "job_info",
    "group_info",
    "job_started",
    "job_finished",
}
_ROUTINE_TEXTS = (
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Select jobs",
    "Conda environments: ignored",
    "Activating conda",
)
_PROGRESS_LINES = 10


class _Brief(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._shown = 0

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        if fields.get("event") == "progress":
            before, self._shown = self._shown, _PROGRESS_LINES * fields["done"] // fields["total"]
            return bool(self._shown > before)
        # A job has said why it failed, and the error event that follows names its log.
        if str(record.msg).startswith("RuleException:\nCalledProcessError"):
            return False
        routine = fields.get("event") in _ROUTINE_EVENTS
        return not (routine or str(record.msg).startswith(_ROUTINE_TEXTS))


def shorten(logger: logging.Logger) -> None:
    """Filter what Snakemake prints, if `ratemap run` asked for that."""
    if os.environ.pop(BRIEF_VARIABLE, None):
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(_Brief())

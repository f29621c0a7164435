"""Draw the figures of a study's summary."""

from pathlib import Path

import xarray as xr

from ratemap.figures.results import draw_results
from ratemap.figures.style import Style
from ratemap.pipeline.store import opened
from ratemap.pipeline.task import Task


def run(task: Task, output: Path) -> None:
    with opened(task.inputs["summary"]):
        summary = xr.load_dataset(task.inputs["summary"])
    style = Style(**task.params["style"])
    style.save_all(draw_results(summary, style), output)

"""Fit each trial's kernel parameters, once for all methods."""

from pathlib import Path

from ratemap.pipeline.layouts import REPORT, SHADOWING
from ratemap.pipeline.store import read_trials, write_trials
from ratemap.pipeline.task import Task
from ratemap.study.estimation import shadowing_of
from ratemap.study.groups import Assumed
from ratemap.study.trial import Report
from ratemap.study.view import View


def run(task: Task, output: Path) -> None:
    view = View(Assumed(**task.params["assumed"]))
    fits = (shadowing_of(view, Report(*row)) for row in read_trials(task.inputs["report"], REPORT))
    rows = ((fit.std_db, fit.correlation_distance_m) for fit in fits)
    write_trials(output, task, SHADOWING, rows)

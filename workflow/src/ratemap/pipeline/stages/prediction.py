"""Fit one method in each trial, and store its distributions at the test points."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from ratemap.core.problem import Shadowing
from ratemap.pipeline.layouts import PREDICTION, REPORT, SHADOWING
from ratemap.pipeline.store import read_trials, write_trials
from ratemap.pipeline.task import Task
from ratemap.plugins import load_method
from ratemap.study.groups import Assumed
from ratemap.study.trial import Report
from ratemap.study.view import View


def run(task: Task, output: Path) -> None:
    view = View(Assumed(**task.params["assumed"]), task.params["assumed_position_std_m"])
    method = load_method(task.params["method"], task.context["method_file"])
    reports = read_trials(task.inputs["report"], REPORT)
    mixtures = (
        view.predict(method, Report(*report), shadowing)
        for report, shadowing in zip(reports, _shadowings(task), strict=False)
    )
    write_trials(output, task, PREDICTION, ((m.weights, m.means_dbm, m.stds_db) for m in mixtures))


def _shadowings(task: Task) -> Iterator[Shadowing]:
    if task.params["known"]:
        return repeat(Shadowing(*task.params["known"]))
    fits = read_trials(task.inputs["kernel"], SHADOWING)
    return (Shadowing(float(std), float(length), fitted=True) for std, length in fits)

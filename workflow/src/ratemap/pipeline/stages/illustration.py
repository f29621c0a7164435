"""Run one method on the single trials that the illustrations show."""

from pathlib import Path
from typing import Any

from ratemap.pipeline.layouts import FIELD, PREDICTION, REPORT
from ratemap.pipeline.store import Variable, write_arrays
from ratemap.pipeline.task import Task
from ratemap.plugins import load_method
from ratemap.study.estimation import shadowing_of
from ratemap.study.groups import Assumed, Sensing, World
from ratemap.study.sensing import sense
from ratemap.study.view import View
from ratemap.study.world import draw_field


def run(task: Task, output: Path) -> None:
    """Each scene's variables and dimensions are stored with the scene's name before theirs."""
    method = load_method(task.params["method"], task.context["method_file"])
    seed = task.params["seed"]
    arrays: dict[str, tuple[Variable, Any]] = {}
    for scene, groups in task.params["scenes"].items():
        world = World(**groups["world"])
        view = View(Assumed(**groups["assumed"]), groups["assumed_position_std_m"])
        field = draw_field(world, seed, trial=0, joint_points=world.test_points)
        report = sense(field, Sensing(**groups["sensing"]), seed, trial=0)
        shadowing = shadowing_of(view, report, groups["known"])
        mixture = view.predict(method, report, shadowing)
        values = *field, *report, mixture.weights, mixture.means_dbm, mixture.stds_db
        for (name, v), array in zip((FIELD | REPORT | PREDICTION).items(), values, strict=True):
            dims = tuple(f"{scene}_{dim}" for dim in v.dims)
            arrays[f"{scene}_{name}"] = v._replace(dims=dims), array
    write_arrays(output, task, arrays)

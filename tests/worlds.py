"""The study's groups from flat scenario keys, and small studies run in memory."""

import numpy as np

from ratemap.config.methods import MethodSpec
from ratemap.config.scenario import Scenario
from ratemap.core.mixture import Mixture
from ratemap.pipeline.study_plan import scenario_groups
from ratemap.plugins import load_method
from ratemap.study.estimation import shadowing_of
from ratemap.study.groups import Assumed, Sensing, World
from ratemap.study.sensing import sense
from ratemap.study.view import View
from ratemap.study.world import draw_field


def groups(**keys):
    return scenario_groups(Scenario(**keys).model_dump(mode="json"))


def world(**keys):
    return World(**groups(**keys)["world"])


def sensing(**keys):
    return Sensing(**groups(**keys)["sensing"])


def predictions(name, fields, **keys):
    """A built-in method's distributions over (trial, point)."""
    spec = MethodSpec.named(name)
    group = groups(**keys | spec.overrides)
    view = View(Assumed(**group["assumed"]), group["assumed_position_std_m"])
    method = load_method(spec.identity, None)
    parts = []
    for trial, field in enumerate(fields):
        report = sense(field, Sensing(**group["sensing"]), 1, trial)
        parts.append(view.predict(method, report, shadowing_of(view, report, group["known"])))
    return Mixture(*(np.array([vars(part)[key] for part in parts]) for key in vars(parts[0])))


def fields(trials, **keys):
    setting = world(**keys)
    return [draw_field(setting, 1, trial) for trial in range(trials)]

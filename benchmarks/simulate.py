"""Trials of the study, in memory."""

from typing import Any

from ratemap.config.grouping import scenario_groups
from ratemap.config.scenario import Scenario
from ratemap.study.groups import Assumed, Sensing, World
from ratemap.study.sensing import sense
from ratemap.study.trial import Report
from ratemap.study.view import View
from ratemap.study.world import draw_field

SEED = 2027


def reports(count: int, **keys: Any) -> tuple[View, list[Report]]:
    """What methods assume and what they see, in `count` trials of a scenario."""
    groups = scenario_groups(Scenario(**keys).model_dump(mode="json"))
    world, sensing = World(**groups["world"]), Sensing(**groups["sensing"])
    return View(Assumed(**groups["assumed"])), [
        sense(draw_field(world, SEED, trial), sensing, SEED, trial) for trial in range(count)
    ]

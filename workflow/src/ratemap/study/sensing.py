"""Turns a trial's truth into what its nodes report."""

import numpy as np

from ratemap.study.groups import Sensing
from ratemap.study.streams import stream
from ratemap.study.trial import Field, Report


def sense(field: Field, sensing: Sensing, seed: int, trial: int) -> Report:
    """Add sensor noise and position error. Every error size scales the same random numbers."""
    rng = stream(seed, "sensing", trial)
    count = len(field.node_power_dbm)
    power = field.node_power_dbm + sensing.sensor_noise_std_db * rng.standard_normal(count)
    std = np.full(count, sensing.position_std_m)
    error = rng.standard_normal((count, 2))
    return Report(field.node_position_m + std[:, None] * error, power, std, field.point_position_m)

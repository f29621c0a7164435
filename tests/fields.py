"""Simulated campaigns with a known channel."""

import numpy as np
from scipy.spatial.distance import cdist

TX = np.array([-20.0, 150.0])


def scattered(rng, count, side_m=600):
    return rng.uniform(0, side_m, (count, 2))


def track(rng, count, step_m=3):
    heading = rng.normal(0, 0.08, count).cumsum()
    return step_m * np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(0)


def mean_dbm(position_m):
    return 10 - 35 * np.log10(np.hypot(*(position_m - TX).T))


def powers(rng, position_m, shadowing_db=6, distance_m=40, nugget_db=2):
    covariance = shadowing_db**2 * 0.5 ** (cdist(position_m, position_m) / distance_m)
    covariance += nugget_db**2 * np.eye(len(position_m))
    return mean_dbm(position_m) + np.linalg.cholesky(covariance) @ rng.normal(size=len(position_m))

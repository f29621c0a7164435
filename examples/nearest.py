"""A method of your own: the mean residual of the k nearest nodes."""

import numpy as np
from scipy.spatial.distance import cdist

from ratemap import Assumptions, Mixture, Observations, Predictor, Receivers


def fit(observations: Observations, assumptions: Assumptions, k: int = 3) -> Predictor:
    residual = observations.power_dbm - assumptions.trend(observations.position_m)

    def average(distance_m):
        return residual[np.argsort(distance_m, axis=1)[:, :k]].mean(axis=1)

    # The spread is the error of predicting each node from the others.
    others = observations.distance_m + np.diag(np.full(len(residual), np.inf))
    std_db = np.sqrt(np.mean((residual - average(others)) ** 2))

    def predict(receivers: Receivers) -> Mixture:
        shadowing = average(cdist(receivers.position_m, observations.position_m))
        return Mixture.gaussian(assumptions.trend(receivers.position_m) + shadowing, std_db)

    return predict

"""Judges predictions against the truth, as sums that merge across blocks of trials.

Given the true positions and the measurements, the true power is Gaussian: the oracle's
posterior. So each test point's outage probability is known exactly, and is averaged.
"""

import numpy as np
from scipy.special import ndtri

from ratemap.core.arrays import Array
from ratemap.core.mixture import Mixture
from ratemap.core.rates import shannon_rate

GROUPS = 200
"""Trial i is summed into group i mod GROUPS. The groups' scatter gives every standard error."""

_STEPS_DB = [0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 11]
MARGINS_DB = np.array([*(-s for s in reversed(_STEPS_DB)), 0, *_STEPS_DB, 15, 20, 30, 50], float)
RATES_BPS_HZ = np.arange(401) / 10


def floor_per_margin(target: float) -> float:
    """The dB by which one dB of margin lowers the floor: -Φ⁻¹(p)."""
    return -float(ndtri(target))


def score(
    prediction: Mixture, truth: Mixture, drawn_dbm: Array, target: float, noise_power_dbm: float
) -> tuple[dict[str, Array], Array]:
    """Each trial's means over its test points, and the trials' summed CDF of delivered rate.

    The arguments are over (trial, point). A curve over the margins is (trial, margin).
    """
    floor = prediction.quantile(target)
    floors = floor - floor_per_margin(target) * MARGINS_DB[:, None, None]
    outage = truth.cdf(floors)
    rate = shannon_rate(floors, noise_power_dbm)
    plain = int(np.searchsorted(MARGINS_DB, 0))
    per_point = {
        "outage_by_margin": outage,
        "throughput_by_margin": rate * (1 - outage),
        "outage_counted": drawn_dbm < floor,
        "rate_bps_hz": rate[plain],
        "gap_db": truth.mean_dbm - floor,
        "squared_error_db2": (prediction.mean_dbm - truth.mean_dbm) ** 2 + truth.std_db**2,
    }
    per_trial = {name: values.mean(-1).T for name, values in per_point.items()}
    return per_trial, _delivered_cdf(rate[plain], outage[plain]) / floor.shape[1]


def _delivered_cdf(rate: Array, outage: Array) -> Array:
    """Σ Pr[delivered rate ≤ r] on the grid of rates. An outage delivers 0."""
    bins = np.searchsorted(RATES_BPS_HZ, rate.ravel())
    delivered = np.bincount(bins, 1 - outage.ravel(), minlength=len(RATES_BPS_HZ) + 1)
    cdf: Array = outage.sum() + np.cumsum(delivered[:-1])
    return cdf

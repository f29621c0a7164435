"""Makes large mixtures small, and keeps their lower tail."""

import numpy as np

from ratemap.core.mixture import Mixture

_TAIL_STDS = 3.5
_SPAN = -3.6, 1.6
"""The range that is cut into bins, in standard deviations of the components' tail scores."""


def reduced(mixture: Mixture, components: int) -> Mixture:
    """Merge the components (T, K) that reach equally far down. Mean and variance stay exact."""
    weights, stds = mixture.weights, mixture.stds_db
    mean = mixture.mean_dbm[:, None]
    offsets = mixture.means_dbm - mean
    score = offsets - _TAIL_STDS * stds
    score -= np.vecdot(weights, score)[:, None]
    spread = np.sqrt(np.vecdot(weights, score * score))[:, None] + 1e-9
    per_std = components / (_SPAN[1] - _SPAN[0])
    place = np.minimum(
        np.maximum(score * (per_std / spread) - _SPAN[0] * per_std, 0), components - 1
    )
    bins = (place.astype(np.intp) + components * np.arange(len(mean))[:, None]).ravel()
    mass, first, second = (
        np.bincount(bins, values.ravel(), len(mean) * components).reshape(-1, components)
        for values in (weights, weights * offsets, weights * (offsets * offsets + stds * stds))
    )
    # An empty bin gets no weight, and the whole mixture's mean and variance.
    empty = mass < 1e-30
    divisor = mass + empty
    centre = first / divisor
    variance = np.where(empty, second.sum(1, keepdims=True), second / divisor - centre * centre)
    return Mixture(mass, mean + centre, np.sqrt(variance))


def reshaped(mixture: Mixture, shape: Mixture) -> Mixture:
    """Give each Gaussian of `mixture` the `shape`, a mixture of mean 0 and variance 1."""
    stds = mixture.stds_db[:, :, None]
    parts = (
        mixture.weights[:, :, None] * shape.weights[:, None],
        mixture.means_dbm[:, :, None] + stds * shape.means_dbm[:, None],
        stds * shape.stds_db[:, None],
    )
    return Mixture(*(part.reshape(len(part), -1) for part in parts))

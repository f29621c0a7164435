"""Kriging with the mean and covariance averaged over position error (Cressie and Kornak, 2003)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ratemap.core.arrays import Array, diagonal
from ratemap.core.linalg import Cholesky
from ratemap.core.problem import Assumptions, Observations
from ratemap.core.uncertain.averaging import TABLE_ERROR, Pairs
from ratemap.core.uncertain.cloud import Cloud, node_draws


class Nodes:
    """All about the nodes that does not depend on the kernel's parameters."""

    def __init__(self, observations: Observations, assumptions: Assumptions) -> None:
        self.kernel = assumptions.kernel
        self.sensor_variance_db2 = assumptions.noise_std_db**2
        self.cloud = cloud = Cloud(
            observations.position_m,
            observations.position_std_m,
            assumptions.bounds_m,
            assumptions.trend,
            node_draws(len(observations.power_dbm)),
        )
        self.residual_db = observations.power_dbm - cloud.trend_dbm
        variances = squareform(cloud.variance_m2[:, None] + cloud.variance_m2, checks=False)
        self.pairs = Pairs(pdist(cloud.centre_m), variances)


class Estimate(NamedTuple):
    """The shadowing at T receivers."""

    weights: Array
    """The kriging weights λ (T, N)."""
    correlation: Array
    """The averaged correlations with the nodes (T, N)."""
    mean_db: Array
    variance_db2: Array


class Kriging:
    """The nodes' covariance σ² (C̄ + diag(nugget)) at one σ² and d_cor, factorised."""

    def __init__(self, nodes: Nodes, variance_db2: float, correlation_distance_m: float) -> None:
        self.nodes = nodes
        self.variance_db2 = variance_db2
        self.correlation_distance_m = correlation_distance_m
        correlation, self.by_length = nodes.pairs.correlation(nodes.kernel, correlation_distance_m)
        # The table's errors shrink with 1 - C̄. A nugget under their norm might not factorise.
        typical = float(correlation.sum()) / max(len(correlation), 1)
        least = math.sqrt(len(nodes.residual_db)) * TABLE_ERROR * (1.01 - typical)
        self.sensor_nugget = max(nodes.sensor_variance_db2 / variance_db2, least)
        self.nugget = self.sensor_nugget + nodes.cloud.trend_variance_db2 / variance_db2
        self.matrix = squareform(correlation, checks=False)
        matrix = self.matrix.astype(float)
        diagonal(matrix)[:] = 1 + self.nugget
        self.factor = Cholesky(matrix)
        self.alpha = self.factor.solve(nodes.residual_db)

    def estimate(self, cross: Pairs) -> Estimate:
        """Krige to the receivers of `cross` (T, N)."""
        correlation = cross.correlation(self.nodes.kernel, self.correlation_distance_m)[0]
        correlation = correlation.astype(float)
        weights = self.factor.solve(correlation)
        unexplained = np.maximum(1 - np.vecdot(weights, correlation), TABLE_ERROR / 100)
        return Estimate(
            weights, correlation, correlation @ self.alpha, self.variance_db2 * unexplained
        )

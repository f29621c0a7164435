"""A trial as a method sees it: the nodes' report and the assumptions, never the truth."""

from ratemap.core.kernels import KERNELS
from ratemap.core.mixture import Mixture
from ratemap.core.problem import (
    Assumptions,
    Method,
    Observations,
    Receivers,
    Shadowing,
    predict_in_batches,
)
from ratemap.core.trend import PathLoss
from ratemap.study.geometry import make_geometry
from ratemap.study.groups import Assumed
from ratemap.study.trial import Report


class View:
    """Hands reports to methods under one set of assumptions."""

    def __init__(self, assumed: Assumed) -> None:
        self._assumed = assumed
        self._bounds_m = make_geometry(*assumed.geometry).bounds_m
        self.trend = PathLoss(
            assumed.tx_power_dbm, assumed.path_loss_exponent, assumed.tx_position_m
        )
        self.kernel = KERNELS[assumed.kernel]
        self.noise_std_db = assumed.sensor_noise_std_db

    def observations(self, report: Report) -> Observations:
        """The nodes' part of a report."""
        return Observations(
            report.node_position_m, report.node_power_dbm, report.node_position_std_m
        )

    def predict(self, method: Method, report: Report, shadowing: Shadowing) -> Mixture:
        """Fit a method to a report and ask it about the test points."""
        assumptions = Assumptions(
            self.trend, self.kernel, shadowing, self.noise_std_db, self._bounds_m
        )
        predictor = method(self.observations(report), assumptions)
        receivers = Receivers(report.point_position_m)
        return predict_in_batches(predictor, receivers, len(report.node_power_dbm))

"""From one scenario's merged sums to the variables of `summary.nc`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ratemap.core.arrays import Array
from ratemap.study.estimates import Estimate
from ratemap.study.evaluation import floor_per_margin
from ratemap.study.margins import Curve, ProbabilityCurve


class Quantity(NamedTuple):
    """A reported figure. Its variables are named stem, then `_se` or `_difference`, then unit."""

    stem: str
    unit: str
    meaning: str
    paired: bool = False

    def name(self, infix: str = "") -> str:
        """The variable's name, such as `backoff_se_db` for the infix `_se`."""
        return self.stem + infix + {"1": "", "dB": "_db", "bit/s/Hz": "_bps_hz"}[self.unit]


QUANTITIES = {
    quantity.stem: quantity
    for quantity in [
        Quantity("outage", "1", "outage probability with no margin", paired=True),
        Quantity("outage_counted", "1", "share of drawn test values under the floor"),
        Quantity("rate", "bit/s/Hz", "mean selected rate with no margin"),
        Quantity("throughput", "bit/s/Hz", "mean delivered rate with no margin", paired=True),
        Quantity("margin", "dB", "margin at which outage equals the target"),
        Quantity("backoff", "dB", "oracle mean minus floor, at that margin", paired=True),
        Quantity("throughput_at_target", "bit/s/Hz", "throughput at that margin", paired=True),
        Quantity("holdout_margin", "dB", "margin chosen on the even trials"),
        Quantity("holdout_outage", "1", "outage of the odd trials at that margin"),
        Quantity("holdout_throughput", "bit/s/Hz", "throughput of the odd trials at that margin"),
        Quantity("rmse", "dB", "root mean square error of the predictive mean"),
    ]
}

_DIMS = ("method_name", "target_outage")


def summarise(sums: xr.Dataset) -> xr.Dataset:
    """Every variable of one scenario, over methods and targets."""
    trials = sums["trials"].to_numpy()
    arrays = {str(name): sums[name].to_numpy() for name in sums.data_vars if name != "trials"}
    estimates = [
        [
            _estimate({name: values[m, t] for name, values in arrays.items()}, trials, target)
            for t, target in enumerate(sums["target_outage"].to_numpy())
        ]
        for m in range(sums.sizes["method_name"])
    ]

    summary = xr.Dataset()
    for stem in estimates[0][0]:
        quantity = QUANTITIES[stem]
        table = np.array([[cell[stem] for cell in row] for row in estimates], dtype=object)
        summary.update(_variables(quantity, "", quantity.meaning, table, _DIMS))
        if quantity.paired:
            differences = table[:, :, None] - table.T[None]
            meaning = f"{quantity.meaning}: method minus baseline, on the same trials"
            dims = (*_DIMS, "baseline_name")
            summary.update(_variables(quantity, "_difference", meaning, differences, dims))

    total = trials.sum()
    summary["outage_by_margin"] = (sums["outage_by_margin"].sum("group") / total).assign_attrs(
        units="1", long_name="outage probability at each margin"
    )
    summary["rate_cdf"] = (sums["rate_cdf"] / total).assign_attrs(
        units="1", long_name="probability that the delivered rate is at most this; outage is 0"
    )
    return summary.assign_coords(baseline_name=sums["method_name"].to_numpy())


def _estimate(sums: Mapping[str, Array], trials: Array, target: float) -> dict[str, Estimate]:
    """The figures of one method at one target."""
    outage = ProbabilityCurve(sums["outage_by_margin"], trials)
    throughput = Curve(sums["throughput_by_margin"], trials)
    margin = outage.margin_for(target)
    even = np.arange(len(trials)) % 2 == 0  # a trial's index has its group's parity

    def half(name: str, chosen: Any) -> tuple[Array, Array]:
        return sums[name] * chosen[:, None], trials * chosen

    chosen = ProbabilityCurve(*half("outage_by_margin", even)).margin_for(target)
    squared_error = Estimate.mean(sums["squared_error_db2"], trials)
    rmse = squared_error.value**0.5
    return {
        "outage": outage.at_fixed(0),
        "outage_counted": Estimate.mean(sums["outage_counted"], trials),
        "rate": Estimate.mean(sums["rate_bps_hz"], trials),
        "throughput": throughput.at_fixed(0),
        "margin": margin,
        "backoff": Estimate.mean(sums["gap_db"], trials) + margin * floor_per_margin(target),
        "throughput_at_target": throughput.at(margin),
        "holdout_margin": chosen,
        "holdout_outage": ProbabilityCurve(*half("outage_by_margin", ~even)).at(chosen),
        "holdout_throughput": Curve(*half("throughput_by_margin", ~even)).at(chosen),
        "rmse": Estimate(rmse, squared_error.pulls / (2 * rmse)),
    }


def _variables(
    quantity: Quantity, infix: str, meaning: str, table: Any, dims: tuple[str, ...]
) -> dict[str, xr.Variable]:
    """The value and the standard error of an object array of estimates."""
    parts = [("", "value", meaning), ("_se", "error", f"standard error of {quantity.name(infix)}")]
    return {
        quantity.name(infix + suffix): xr.Variable(
            dims,
            np.reshape([getattr(cell, part) for cell in table.flat], table.shape),
            {"units": quantity.unit, "long_name": long_name},
        )
        for suffix, part, long_name in parts
    }

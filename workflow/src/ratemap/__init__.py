"""Radio maps that meet an outage target when the measurements' positions are metres off."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ratemap.core.decisions import average_floor_dbm, per_place_floor_dbm, secondary_power_dbm
    from ratemap.core.fading import Nakagami, Rayleigh, Rician
    from ratemap.core.mixture import Mixture
    from ratemap.core.problem import Assumptions, Observations, Predictor, Receivers
    from ratemap.core.rates import shannon_rate
    from ratemap.errors import InputError
    from ratemap.field.prediction import Prediction
    from ratemap.field.radio_map import RadioMap, fit_map
    from ratemap.mapfiles.api import map_campaign, read_campaign

__all__ = [
    "Assumptions",
    "InputError",
    "Mixture",
    "Nakagami",
    "Observations",
    "Prediction",
    "Predictor",
    "RadioMap",
    "Rayleigh",
    "Receivers",
    "Rician",
    "average_floor_dbm",
    "fit_map",
    "map_campaign",
    "per_place_floor_dbm",
    "read_campaign",
    "secondary_power_dbm",
    "shannon_rate",
]

# Names load on first use, so that the command line and each job import only what they need.
_HOMES = {
    "Assumptions": "core.problem",
    "InputError": "errors",
    "Mixture": "core.mixture",
    "Observations": "core.problem",
    "Predictor": "core.problem",
    "Receivers": "core.problem",
    "Nakagami": "core.fading",
    "Rayleigh": "core.fading",
    "Rician": "core.fading",
    "average_floor_dbm": "core.decisions",
    "per_place_floor_dbm": "core.decisions",
    "secondary_power_dbm": "core.decisions",
    "shannon_rate": "core.rates",
    "Prediction": "field.prediction",
    "RadioMap": "field.radio_map",
    "fit_map": "field.radio_map",
    "map_campaign": "mapfiles.api",
    "read_campaign": "mapfiles.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ratemap' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ratemap.{_HOMES[name]}"), name)

"""Evaluate every method on one block of trials, into sums that merge."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ratemap.core.arrays import Array
from ratemap.core.mixture import Mixture
from ratemap.pipeline.layouts import PREDICTION
from ratemap.pipeline.store import Variable, read_chunks, trial_range, write_arrays
from ratemap.pipeline.task import Task
from ratemap.study.evaluation import GROUPS, MARGINS_DB, RATES_BPS_HZ, score
from ratemap.study.groups import Decision

_POINTS_PER_CHUNK = 4000
_CELL = ("method_name", "target_outage")
_UNITS = {"_db": "dB", "_db2": "dB2", "_bps_hz": "bit/s/Hz", "throughput_by_margin": "bit/s/Hz"}


def run(task: Task, output: Path) -> None:
    decision, names = Decision(**task.params["decision"]), task.params["methods"]
    size = max(1, _POINTS_PER_CHUNK // task.params["test_points"])
    cells = len(names), len(decision.target_outage)
    trials = trial_range(task)
    sums: dict[str, Array] = {}
    counts, rate_cdf = np.zeros(GROUPS), np.zeros((*cells, len(RATES_BPS_HZ)))

    chunks = zip(
        read_chunks(task.inputs["field"], ["point_power_dbm"], size),
        _mixtures(task.inputs["truth"], size),
        *(_mixtures(task.inputs[f"method:{name}"], size) for name in names),
        strict=True,
    )
    for index, ((drawn, *_), truth, *predictions) in enumerate(chunks):
        groups = np.array(trials[index * size : (index + 1) * size]) % GROUPS
        np.add.at(counts, groups, 1)
        for m, t in np.ndindex(cells):
            per_trial, cdf = score(
                predictions[m], truth, drawn, decision.target_outage[t], decision.noise_power_dbm
            )
            rate_cdf[m, t] += cdf
            for name, values in per_trial.items():
                if name not in sums:
                    sums[name] = np.zeros((*cells, GROUPS, *values.shape[1:]))
                np.add.at(sums[name][m, t], groups, values)

    arrays: dict[str, tuple[Variable, Any]] = {
        "target_outage": (Variable(("target_outage",), "1"), decision.target_outage),
        "margin": (Variable(("margin",), "dB"), MARGINS_DB),
        "rate": (Variable(("rate",), "bit/s/Hz"), RATES_BPS_HZ),
        "trials": (Variable(("group",), "1"), counts),
        "rate_cdf": (Variable((*_CELL, "rate"), "1"), rate_cdf),
    }
    for name, values in sums.items():
        units = next((unit for suffix, unit in _UNITS.items() if name.endswith(suffix)), "1")
        arrays[name] = Variable((*_CELL, "group", "margin")[: values.ndim], units), values
    write_arrays(output, task, arrays)


def _mixtures(path: str, size: int) -> Iterator[Any]:
    for weights, means, stds in read_chunks(path, PREDICTION, size):
        yield Mixture(weights / weights.sum(-1, keepdims=True), means, stds)

"""Prints `robust`'s outage over its target, from the studies of calibration.yaml in results/."""

import json
from itertools import groupby
from pathlib import Path

import xarray as xr

from ratemap.config.loading import read_yaml

config = read_yaml(Path(__file__).with_suffix(".yaml"))
targets = config["target_outage"]


def print_rows(name):
    summary = xr.load_dataset(f"results/{name}/summary.nc").sel(method_name="robust")
    (key,) = set(json.loads(summary.attrs["sweep"])) - {"position_std_m", "kernel_parameters"}
    fixed = "".join(f", `{k}` {v}" for k, v in config["studies"][name].get("scenario", {}).items())
    for value in summary[key].values:
        for mode in summary["kernel_parameters"].values:
            cells = []
            for target in targets:
                cell = summary.sel({key: value, "kernel_parameters": mode, "target_outage": target})
                pairs = zip(
                    cell["outage"].values / target, cell["outage_se"].values / target, strict=True
                )
                cells.append(
                    " / ".join(f"{ratio:.2f}({error * 100:.0f})" for ratio, error in pairs)
                )
            print(f"| `{key}` {value:g}{fixed} | {mode} | {' | '.join(cells)} |")


for _, names in groupby(config["run"], lambda name: name.partition("_")[0]):
    print("\n| Scenario | Kernel | " + " | ".join(f"{target:.0e}" for target in targets) + " |")
    print("|---" * (2 + len(targets)) + "|")
    for name in names:
        print_rows(name)

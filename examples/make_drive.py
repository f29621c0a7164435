"""Simulate a phone's drive test around one LTE cell: writes drive.csv and stops.csv beside this.

The power is a path-loss line, plus correlated shadowing at the true position, plus fading.
As real logs do, this one has noisy fixes, rows with no fix or no reading, and stale repeats.
"""

import csv
import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from pyproj import Proj
from scipy.spatial.distance import cdist

TX_LAT, TX_LON = 48.1, 11.6
BLOCK_M, STEP_M = 120.0, 10.0
POWER_AT_1_M_DBM, PATH_LOSS_EXPONENT = -12.0, 3.2
SHADOWING_STD_DB, CORRELATION_DISTANCE_M, FADING_STD_DB = 6.0, 50.0, 2.0
STOPS_M = {"Depot": (-260, 180), "Market": (90, -70), "School": (330, 290), "Farm": (900, -700)}


def route_m():
    """Along each street of a grid from west to east and back, then from north to south."""
    xs, ys = BLOCK_M * (np.arange(9) - 3.6), BLOCK_M * (np.arange(7) - 2.6)
    corners = [(x, y) for i, y in enumerate(ys) for x in xs[[0, -1]][:: (-1) ** i]]
    corners += [(x, y) for i, x in enumerate(xs[::-1]) for y in ys[[-1, 0]][:: (-1) ** i]]
    along_m = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
    steps_m = np.arange(STEP_M / 3, along_m[-1], STEP_M * 1.03)
    return np.stack([np.interp(steps_m, along_m, axis) for axis in np.transpose(corners)], axis=1)


def main(folder):
    rng = np.random.default_rng(1)
    plane = Proj(proj="aeqd", lat_0=TX_LAT, lon_0=TX_LON, datum="WGS84")
    true_m = route_m()
    count = len(true_m)
    correlation = 0.5 ** (cdist(true_m, true_m) / CORRELATION_DISTANCE_M) + 1e-9 * np.eye(count)
    power_dbm = POWER_AT_1_M_DBM - 10 * PATH_LOSS_EXPONENT * np.log10(np.hypot(*true_m.T))
    power_dbm += SHADOWING_STD_DB * np.linalg.cholesky(correlation) @ rng.normal(size=count)
    power_dbm += FADING_STD_DB * rng.normal(size=count)
    radius_m = rng.choice([4, 6, 10, 16], count, p=[0.4, 0.3, 0.2, 0.1])
    fix_m = true_m + radius_m[:, None] / 1.51 * rng.normal(size=(count, 2))
    lon, lat = plane(*fix_m.T, inverse=True)

    rows = []
    for i, chance in enumerate(rng.random(count)):
        position = (0, 0) if chance < 0.01 else (f"{lat[i]:.6f}", f"{lon[i]:.6f}")
        rsrp = 2**31 - 1 if 0.01 <= chance < 0.02 else round(power_dbm[i])
        rows += [(*position, radius_m[i], 301, rsrp)] * (8 if chance > 0.99 else 1)
    start = datetime(2026, 5, 4, 9)
    rows = [(start + timedelta(seconds=i), *row) for i, row in enumerate(rows)]
    write(folder / "drive.csv", "time,latitude,longitude,accuracy_m,pci,rsrp_dbm", rows)

    stops = [(name, *plane(*xy, inverse=True)[::-1]) for name, xy in STOPS_M.items()]
    write(folder / "stops.csv", "name,lat,lon", [(n, f"{a:.6f}", f"{b:.6f}") for n, a, b in stops])


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)

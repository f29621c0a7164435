import numpy as np
import pytest
from scipy import stats

from ratemap.study.sensing import sense
from worlds import fields, sensing


def test_errors_have_their_sizes_and_scale_the_same_numbers():
    (field,) = fields(1, nodes=1500)
    small, large = (
        sense(field, sensing(position_std_m=std, sensor_noise_std_db=2), 1, 0) for std in (3, 12)
    )
    error = small.node_position_m - field.node_position_m
    assert large.node_position_m - field.node_position_m == pytest.approx(4 * error, abs=1e-9)
    assert np.array_equal(small.node_power_dbm, large.node_power_dbm)
    assert stats.kstest(error.ravel() / 3, "norm").pvalue > 1e-3
    assert stats.kstest((small.node_power_dbm - field.node_power_dbm) / 2, "norm").pvalue > 1e-3

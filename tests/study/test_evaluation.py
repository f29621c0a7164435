import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from ratemap import Mixture
from ratemap.study.estimates import Estimate
from ratemap.study.evaluation import MARGINS_DB, RATES_BPS_HZ, score
from ratemap.study.margins import ProbabilityCurve
from worlds import fields, predictions

SCENARIO = {"nodes": 30, "test_points": 40, "position_std_m": 20, "area_m": 250}
PLAIN = list(MARGINS_DB).index(0)


@pytest.fixture(scope="module")
def trials():
    drawn = fields(1500, **SCENARIO)
    truth = predictions("oracle", drawn, **SCENARIO)
    return drawn, truth, np.array([field.point_power_dbm for field in drawn])


@pytest.mark.parametrize("method", ["path_loss", "gp", "nigp2", "oracle"])
def test_counted_outage_agrees_with_the_conditional_one(trials, method):
    drawn, truth, power = trials
    scores, _ = score(predictions(method, drawn, **SCENARIO), truth, power, 0.02, -100)
    conditional = scores["outage_by_margin"][:, PLAIN]
    gap = Estimate.mean(scores["outage_counted"] - conditional, np.ones(len(drawn)))
    assert abs(gap.value) < 4 * gap.error < 0.2 * conditional.mean()
    if method == "oracle":
        assert conditional == pytest.approx(0.02, rel=1e-9)


def test_an_outage_delivers_no_rate():
    truth = Mixture.gaussian(np.full((3, 2), -70.0), 4.0)
    scores, cdf = score(truth, truth, np.zeros((3, 2)), 0.1, -100)
    rate = np.log2(1 + 10 ** ((30 + 4 * ndtri(0.1)) / 10))
    assert scores["throughput_by_margin"][:, PLAIN] == pytest.approx(0.9 * rate)
    assert cdf / 3 == pytest.approx(np.where(rate > RATES_BPS_HZ, 0.1, 1.0))


def outage_curves(true_stds, target=1e-3):
    """Each trial's curve when the claimed spread is 4 dB."""
    return ndtr(ndtri(target) * (4 + MARGINS_DB) / true_stds[:, None])


@pytest.mark.parametrize("true_std", [1.7, 4.0, 4.61, 13.0])
def test_the_margin_is_the_missing_spread(true_std):
    curve = ProbabilityCurve(outage_curves(np.full(5, true_std)), np.ones(5))
    assert curve.margin_for(1e-3).value == pytest.approx(true_std - 4, abs=1e-6)


def test_a_margin_off_the_grid_is_nan():
    curve = ProbabilityCurve(outage_curves(np.full(5, 500.0)), np.ones(5))
    assert np.isnan(curve.margin_for(1e-3).value)


def test_the_margins_standard_error_is_its_scatter_over_repeats():
    rng = np.random.default_rng(0)
    margins = [
        ProbabilityCurve(outage_curves(rng.uniform(4, 6, 100)), np.ones(100)).margin_for(1e-3)
        for _ in range(400)
    ]
    scatter = np.std([margin.value for margin in margins])
    assert np.mean([margin.error for margin in margins]) == pytest.approx(scatter, rel=0.12)


def test_a_difference_is_paired():
    rng = np.random.default_rng(0)
    shared, own, ones = rng.normal(0, 10, 50), rng.normal(1, 1, 50), np.ones(50)
    difference = Estimate.mean(shared + own, ones) - Estimate.mean(shared, ones)
    assert difference.value == pytest.approx(own.mean())
    assert difference.error == pytest.approx(own.std(ddof=1) / np.sqrt(50))

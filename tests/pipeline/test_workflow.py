"""The real workflow, on tiny configs."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from project import ROOT, Project
from ratemap.locations import DEFAULT_CONFIG

OWN = {"name": "nearest", "file": "nearest.py"}


def test_a_study_with_a_users_method(tmp_path):
    project = Project(tmp_path)
    shutil.copy(ROOT / "examples" / "nearest.py", tmp_path)
    methods = ["path_loss", "gp", "nigp1", "nigp2", "oracle", OWN]
    sweep = {"position_std_m": [0, 10], "nearest.k": [1, 4]}
    project.configure(
        {
            "run": "mine",
            "trials": 30,
            "scenario": {"nodes": 20, "test_points": 5},
            "studies": {"mine": {"methods": methods, "sweep": sweep}},
        }
    )
    jobs = project.run()
    once = ["generate_fields", "path_loss", "oracle"]
    assert [jobs[name] for name in [*once, "fit_kernel", "gp", "nearest"]] == [1, 1, 1, 2, 2, 4]

    summary = project.summary("mine")
    assert summary["outage"].dims == ("method_name", "target_outage", *sorted(sweep))
    assert summary["outage"].sel(method_name="oracle").values == pytest.approx(1e-3)
    exact = summary["outage"].sel(position_std_m=0)
    assert np.array_equal(exact.sel(method_name="gp"), exact.sel(method_name="nigp2"))
    assert len(np.unique(exact.sel(method_name="nearest"))) == 2
    pair = summary.sel(method_name="gp", baseline_name="nigp2")["outage_difference"]
    outage = summary["outage"].sel
    assert pair.values == pytest.approx(
        (outage(method_name="gp") - outage(method_name="nigp2")).values
    )

    folder = tmp_path / "results" / "mine"
    table = pd.read_csv(folder / "summary.csv")
    assert table["backoff_db"].to_numpy() == pytest.approx(summary["backoff_db"].values.ravel())
    for name in ["outage", "margin", "throughput", "rate_cdf", "maps", "slides_gp_nigp"]:
        assert (folder / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (folder / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    for path in (tmp_path / "results").rglob("*.nc"):
        assert all("units" in v.attrs for v in xr.load_dataset(path).data_vars.values()), path

    assert project.run() == {}
    own = tmp_path / "nearest.py"
    own.write_text(own.read_text().replace(".mean(axis=1)", ".min(axis=1)"))
    jobs = project.run("--dry-run")
    assert (jobs["nearest"], jobs["illustrate_method"]) == (4, 1)
    assert not jobs.keys() & {*once, "add_errors", "fit_kernel", "gp", "nigp1", "nigp2"}


def test_job_size_changes_no_number(tmp_path):
    project = Project(tmp_path)
    scenario = {"nodes": 15, "sensor_noise_std_db": 0, "tx_position_m": [100, 100]}
    study = {"methods": ["nigp2"], "scenario": scenario, "illustrations": False}
    project.configure({"run": "a", "trials": 450, "studies": {"a": study}})
    project.run()
    whole = project.summary("a")
    project.run("--config", "trials_per_job=170", "--cores", "1")
    assert '"trials_per_job": 170' in project.summary("a").attrs["config"]
    xr.testing.assert_allclose(project.summary("a"), whole, rtol=1e-10, atol=1e-15)


@pytest.mark.parametrize("arguments", [[], ["--configfile", "config.yaml"]])
@pytest.mark.parametrize(
    ("text", "message"),
    [("scenario: {nodes: -4}", "scenario.nodes"), ("seed: 1\nseed: 2", "duplicate key")],
)
def test_a_bad_config_stops_before_any_job(tmp_path, arguments, text, message):
    (tmp_path / "config.yaml").write_text(text)
    result = Project(tmp_path).command("run", *arguments)
    assert result.returncode != 0
    assert message in result.stdout
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


def test_init_writes_the_defaults_and_never_overwrites(tmp_path):
    project = Project(tmp_path)
    assert project.command("init").returncode == 0
    assert (tmp_path / "config.yaml").read_bytes() == DEFAULT_CONFIG.read_bytes()
    (tmp_path / "config.yaml").write_text("seed: 9")
    assert "already exists" in project.command("init").stdout
    assert (tmp_path / "config.yaml").read_text() == "seed: 9"

"""Runs the real workflow in a scratch folder."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import xarray as xr
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]


class Project:
    def __init__(self, folder, env=None):
        self.folder = folder
        self.env = env

    def configure(self, config):
        YAML(typ="safe").dump(config, self.folder / "config.yaml")

    def command(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "ratemap", *arguments],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments):
        """Run the workflow, and count its jobs by rule, and `fit_method`'s by method."""
        result = self.command("run", *arguments)
        assert result.returncode == 0, result.stdout
        jobs = Counter(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.MULTILINE))
        jobs.update(re.findall(r"output: \S+/prediction/(\S+)-\w+\.nc", result.stdout))
        del jobs["all"], jobs["fit_method"]
        return dict(jobs)

    def summary(self, name):
        return xr.load_dataset(self.folder / "results" / name / "summary.nc")

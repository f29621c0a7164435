PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: all test lint benchmark lock

# ARGS go to Snakemake: make ARGS="--config trials=500"
all: .venv/.runtime
	$(BIN)/ratemap run $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses auto --quiet

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmark: .venv/.benchmark
	$(BIN)/python benchmarks/run.py $(ARGS)

# Pins envs/ anew from pyproject.toml. Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --output-file envs/requirements.txt
	$(LOCK) --extra test --constraint envs/requirements.txt --output-file envs/requirements-test.txt
	$(LOCK) --extra benchmark --constraint envs/requirements-test.txt --output-file envs/requirements-benchmark.txt

.venv/.runtime: envs/requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "ratemap needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(PIP) --requirement envs/requirements.txt
	$(PIP) --no-deps --editable .
	$(BIN)/python -m compileall -q workflow/src
	touch $@

.venv/.%: envs/requirements-%.txt .venv/.runtime
	$(PIP) --requirement $<
	touch $@

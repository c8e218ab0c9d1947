PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check benchmark

run: .venv/app
	$(BIN)/peakscope

test: .venv/dev
	$(BIN)/python -m tests.browser.chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/benchmarks
	$(BIN)/python -m tests.browser.chromium
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[dev,dask]"
	touch $@

.venv/benchmarks: .venv/dev
	$(BIN)/python -m pip install --editable ".[benchmarks]"
	touch $@

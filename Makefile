PYTHON ?= python3
BIN := .venv/bin
KERNEL_TESTS := tests/geometry tests/evaluation/test_matching.py \
	$(addprefix tests/methods/test_,density_peaks.py lgc.py similarity_graph.py smdp.py smmp.py) \
	-k "not estimator_checks"

.PHONY: run test check lint-js test-bounds benchmark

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

# The only target that needs Node.
lint-js:
	npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings

# numba's cache does not tell checked kernels from unchecked ones, so these get their own.
test-bounds: .venv/dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.bounds_cache \
		$(BIN)/pytest --numprocesses 2 --dist loadfile $(KERNEL_TESTS)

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

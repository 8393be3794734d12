PYTHON ?= python3
BIN := .venv/bin
FLOORS := build/floors

.PHONY: run test floors lint docs bench findings

run: .venv/run.stamp
	$(BIN)/triggerlab learnability v2

test: .venv/dev.stamp
	$(BIN)/pytest -n auto -ra

# The tests again, with the oldest Python and the oldest version of each dependency that pyproject.toml allows.
floors: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv venv --quiet --clear --python 3.11 $(FLOORS)
	$(BIN)/uv pip install --quiet --python $(FLOORS) --resolution lowest-direct -r pyproject.toml --extra cluster
	$(BIN)/uv pip install --quiet --python $(FLOORS) --editable ".[tests]"
	$(FLOORS)/bin/pytest -n auto -ra

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/docs.stamp
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet --doctree-dir build/doctrees docs build/manual
	@echo Open build/manual/index.html

findings: .venv/dev.stamp  # uses the results in docs/findings/results: delete a file there to compute it again
	mkdir -p docs/findings/results build
	for name in smoothness noise scaling steps colag subset parameters; do $(BIN)/python docs/findings/$$name.py || exit; done
	$(BIN)/pytest -q tests/test_docs.py -k "order-and-age or subset-problem or losing-v2 or universal-20 or degree-0" --basetemp=build/studies
	cp build/studies/*0/*.png docs/images

bench: .venv/peers.stamp
	$(BIN)/python benchmarks/all.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	$(BIN)/python -m compileall -q src
	touch $@

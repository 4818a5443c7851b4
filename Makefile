PYTHON ?= python3
PLATFORM ?= none
BIN := .venv/bin

.PHONY: demo test sweeps lint docs bench

demo: .venv/.installed
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python templates/example/demo.py .demo --platform $(PLATFORM)

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not slow"

sweeps: .venv/.installed-dev
	$(BIN)/pytest -q -n 3 --dist worksteal -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/.installed-dev
	$(BIN)/python -m tests.generated

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib
	touch $@ .venv/.installed

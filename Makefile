PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check -c constraints.txt
INSTALL := $(BIN)/python $(PIP)
PYTEST := $(BIN)/python -m pytest -q
DRILL_BROKER ?= alpaca
DRILL_FAULTS ?= 500

.PHONY: demo test test-slow test-models lint bench drill fuzz constraints

demo: .venv/.core  ## A synthetic day, from percept to report
	$(BIN)/tiercel demo

test: .venv/.dev  ## Needs no model and no network beyond the install
	$(PYTEST) -n auto --dist loadgroup

test-slow: .venv/.ray  ## Ray, a browser, fresh installs and the largest tapes
	$(PYTEST) -n auto --dist loadgroup -m "slow and not models"

test-models: .venv/.train  ## Downloads and runs a small real model
	$(PYTEST) -m models

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .bench/tiercel/.core  ## Installs each engine under .bench/, all on one Python. Nautilus needs PYTHON=python3.12
	.bench/tiercel/bin/python -m bench.speed $(ROWS)

drill: .venv/.dev  ## Seeded faults against a broker's simulator (DRILL_BROKER=alpaca or ibkr)
	@DRILL_BROKER=$(DRILL_BROKER) DRILL_FAULTS=$(DRILL_FAULTS) $(BIN)/python -m drill

fuzz: .venv/.fuzz  ## Ten minutes for each target in fuzz/
	for target in language tapes english; do \
	  PYTHONPATH=. $(BIN)/python fuzz/$$target.py .bench/corpus/$$target -max_total_time=600 || exit; \
	done

constraints:  ## Pin what is installed now, for the Pythons that those releases have builds for
	$(BIN)/python -m pip freeze --exclude-editable --exclude uv | sed 's/+cpu$$//; s/ @ .*//; s/$$/; python_version < "3.15"/' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[broker]"
	touch $@

.bench/tiercel/.core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .bench/tiercel
	.bench/tiercel/bin/python $(PIP) -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $@

.venv/.ray .venv/.train .venv/.fuzz: .venv/.%: .venv/.dev
	$(INSTALL) -e ".[$*]"
	touch $@

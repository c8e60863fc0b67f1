PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test install lint

run: .venv/.app
	$(BIN)/nlpeval app

# The workers already fill the cores, and would only fight over more threads.
# Sorted by their number of tests, the browser's few long ones would come last, on one worker.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder

install: .venv/.dev

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nlpeval needs Python 3.11 or newer: make PYTHON=python3.13")'
	@$(PYTHON) -c 'import platform, sys; sys.exit(sys.version_info >= (3, 14) and (sys.platform, platform.machine()) == ("darwin", "x86_64") and "On an Intel Mac, Numba needs Python 3.13 or older: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes."
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes."
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/.app

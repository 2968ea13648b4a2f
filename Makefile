PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test test-all lint

run: setup
	$(BIN)/corefdesk serve

setup: .venv/installed
	$(BIN)/corefdesk setup

test: setup
	$(BIN)/python -m tests.system_packages
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-all: test

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm ci --silent --no-audit --no-fund
	npm run --silent lint

# Bytecode is compiled apart because pip would use one core for it, and compile the libraries' own tests.
# Some libraries ship a file for a later Python, so that step may fail.
.venv/installed: requirements.txt pyproject.toml setup.py
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Corefdesk needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' .venv/lib annotations core corefdesk webapp || true
	$(BIN)/corefdesk setup --pipeline en_core_web_md || echo "Going on: only the C2f-Coref baseline needs that one."
	touch $@

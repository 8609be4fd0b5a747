PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint typed bench

demo: .venv/.installed
	$(BIN)/flowtap demo

# Tests spend much of their time waiting for an app, so there are more workers than cores.
# Many of them start a process, which must not compile flowtap and its libraries anew.
test: .venv/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 6 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual's examples, as a user's mypy sees them with the wheel installed.
typed: .venv/.installed-dev
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && mkdir "$$scratch/examples" && \
	$(BIN)/python -m pip install --quiet --no-deps --target "$$scratch/site" . && \
	$(BIN)/python tests/support/manual.py "$$scratch/examples" && cd "$$scratch/examples" && \
	PYTHONPATH="$$scratch/site" "$(abspath $(BIN))/mypy" --strict .

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	touch $@ .venv/.installed

# Each target sets up what it needs in $(VENV), so a fresh machine needs only Python and make.
PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN = $(VENV)/bin

.PHONY: demo phone test lint bench models hardware droptest soak

demo: $(VENV)/.tower
	$(BIN)/dicetower demo $(ARGS)

phone: $(VENV)/.tower
	$(BIN)/dicetower run --camera phone $(ARGS)

test: $(VENV)/.with-test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.with-bench $(VENV)/.with-test
	$(BIN)/python -m tests.benchmarks $(ARGS)

models: $(VENV)/.with-train
	$(BIN)/python -m vision.training $(ARGS)

hardware: $(VENV)/.with-hardware
	$(BIN)/python -m hardware.build $(ARGS)

droptest: $(VENV)/.with-hardware
	$(BIN)/python -m hardware.droptest $(ARGS)

soak: $(VENV)/.with-hardware $(VENV)/.with-test
	$(BIN)/python -m tests.soak $(ARGS)

$(VENV)/.tower: pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS) --editable .
	touch $@

$(VENV)/.with-%: $(VENV)/.tower
	$(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS) --editable '.[$*]'
	touch $@

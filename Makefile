# Shortcuts for developers. Each target has start.py install what it needs into $(VENV).
PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN = $(VENV)/bin
INSTALL = DICETOWER_VENV=$(VENV) DICETOWER_CONSTRAINTS=$(CONSTRAINTS) $(PYTHON) start.py install

.PHONY: demo phone test lint bench models hardware slice droptest soak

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

slice: $(VENV)/.with-hardware
	$(BIN)/python -m hardware.slicing

droptest: $(VENV)/.with-hardware
	$(BIN)/python -m hardware.droptest $(ARGS)

soak: $(VENV)/.with-hardware $(VENV)/.with-test
	$(BIN)/python -m tests.soak $(ARGS)

$(VENV)/.tower: pyproject.toml $(CONSTRAINTS)
	$(INSTALL)

$(VENV)/.with-%: pyproject.toml $(CONSTRAINTS)
	$(INSTALL) $*

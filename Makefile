PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test everything lint docs

demo: $(VENV)/.base
	rm -rf runs/demo
	$(BIN)/scout run --agent mapper --limit 4 --out runs/demo
	$(BIN)/scout report runs/demo

# A test that needs an extra skips, and names the command that adds it.
# Containers often turn off Python's bytecode cache, and the tests start hundreds of processes.
test: $(VENV)/.test
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# Several gigabytes, most of them torch's.
everything: $(VENV)/.dev

# mypy reads the extras' types.
lint: everything
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The variable hides the theme's notice of its successor, which is not about these pages.
docs: $(VENV)/.docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable ".[test]"
	touch $@ $(VENV)/.base

$(VENV)/.docs: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable ".[docs]"
	touch $@ $(VENV)/.base

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable ".[all,dev]"
	touch $@ $(VENV)/.test $(VENV)/.docs $(VENV)/.base

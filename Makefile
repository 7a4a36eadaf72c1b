PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test pytest lint lint-web

run: .venv/.run
	$(BIN)/earleaf serve --open

test: .venv/.test
	$(MAKE) --jobs 2 lint pytest

# One process more than a small machine has cores, since browser tests often wait.
pytest: .venv/.test
	$(BIN)/pytest --numprocesses 3 --dist worksteal

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile
	$(BIN)/check-jsonschema --builtin-schema vendor.compose-spec compose.yaml

# Needs Node.js, which nothing else does.
lint-web:
	npm install --silent --no-audit --no-fund
	npx biome ci --error-on-warnings

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable '.[dev]'
	touch $@ .venv/.run

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Earleaf needs Python 3.11 or later.")'
	$(PYTHON) -m venv .venv

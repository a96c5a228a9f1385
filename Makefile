PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench docs

run: .venv/.installed
	$(BIN)/tokenloupe serve

# Tests and benchmarks start many processes, which must not each compile the source.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q tokenloupe
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.13 ci .

bench: .venv/.installed-dev
	$(BIN)/python -m compileall -q tokenloupe
	$(BIN)/python -m benchmarks

docs: .venv/.installed-dev
	$(BIN)/python -m docs.generate
	$(BIN)/python -m docs.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Tests compare format 2.0 with the 1.x library, which lives in a folder of its own. Without it they skip.
.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	-$(BIN)/python -m pip install --quiet --upgrade --no-deps --target .venv/tokenizers-1 "tokenizers>=1,<2"
	touch $@ .venv/.installed

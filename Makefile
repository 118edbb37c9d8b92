PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve test test-production drills bench lint translations extension

demo: .venv/installed
	$(BIN)/askgrc demo

serve: .venv/installed
	$(BIN)/askgrc serve --init

test: .venv/installed
	$(BIN)/python ops/translations.py
	$(BIN)/pytest -n 3 --dist loadgroup -rs

test-production:
	TEST_STACK=production $(MAKE) test

drills: .venv/installed
	$(BIN)/python -m ops.drills $(ONLY)
	$(if $(ONLY),,$(BIN)/pytest tests/accounts/drill.py)

bench: .venv/installed
	$(BIN)/python -m ops.benchmarks.load $(ONLY)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

translations: .venv/installed
	@$(BIN)/python ops/translations.py

extension:
	cd ops/vscode && npx --yes @vscode/vsce@3.9.2 package --no-dependencies --allow-missing-repository \
		--skip-license --out askgrc.vsix

.venv/installed: pyproject.toml ops/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint ops/constraints.txt --editable '.[dev]'
	touch $@

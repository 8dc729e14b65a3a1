PYTHON ?= python3
BIN := .venv/bin
# Not from the environment, where some shells set HOST to the machine's name.
HOST := 127.0.0.1
PORT := 8000

# Without cached bytecode, each process that a test starts takes a second longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench

run: .venv/installed
	$(BIN)/hardwon serve --host $(HOST) --port $(PORT)

test: .venv/installed-test
	$(BIN)/pytest --numprocesses=2

lint: .venv/installed-ci
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/python manage.py spectacular --validate --fail-on-warn --file /dev/null --settings tests.settings

# DATA, BUGSINK and LOGHUB are folders, and ONLY some names: see docs/benchmarks.md.
bench: .venv/installed-bench
	$(BIN)/python -m bench $(if $(DATA),--data "$(DATA)") $(if $(BUGSINK),--bugsink "$(BUGSINK)") \
		$(if $(LOGHUB),--loghub "$(LOGHUB)") $(if $(ONLY),--only $(ONLY))

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hardwon needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.txt -e .
	@touch $@

.venv/installed-%: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c requirements.txt -e '.[$*]'
	@touch $@ .venv/installed

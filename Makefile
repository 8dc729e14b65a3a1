PYTHON ?= python3
BIN := .venv/bin
# Not from the environment, where some shells set HOST to the machine's name.
HOST := 127.0.0.1
PORT := 8000
IN_SCRATCH = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && HARDWON_DATA=$$scratch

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

# DATA is a folder of labelled samples, and BUGSINK an environment with Bugsink installed.
# A benchmark that misses its target exits 1; the others still run.
bench: .venv/installed-test
	-$(BIN)/python -m bench.capture_speed
	-$(BIN)/python -m bench.ingest_speed $(if $(BUGSINK),--bugsink "$(BUGSINK)")
	-$(IN_SCRATCH) $(BIN)/python -m bench.learning_speed
	-$(BIN)/python -m bench.consolidation_speed
	-$(BIN)/python bench/llkb_export_speed.py
	-$(BIN)/python -m bench.llkb_events_speed
ifdef DATA
	-$(BIN)/python bench/capture_quality.py "$(DATA)/capture"
	-$(IN_SCRATCH) $(BIN)/python bench/search_quality.py "$(DATA)/capture"
	-$(IN_SCRATCH) $(BIN)/python bench/search_speed.py "$(DATA)/capture"
	-$(IN_SCRATCH) $(BIN)/python bench/hook_speed.py "$(DATA)/capture"
	-$(IN_SCRATCH) $(BIN)/python bench/recall_quality.py "$(DATA)/capture"
	-$(IN_SCRATCH) $(BIN)/python bench/hook_speed.py "$(DATA)/capture"
	-$(BIN)/python bench/grouping_quality.py "$(DATA)/errors"
	-$(BIN)/python bench/consolidation_quality.py "$(DATA)/planning"
endif

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hardwon needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.txt -e .
	@touch $@

.venv/installed-%: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c requirements.txt -e '.[$*]'
	@touch $@ .venv/installed

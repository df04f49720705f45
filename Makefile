PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# Only the TypeScript client needs Node. Without it, that client's checks and tests are skipped.
HAS_NODE := $(shell command -v npm > /dev/null && node -p 'parseInt(process.versions.node) >= 20 || ""')
NODE_TOOLS := client-js/node_modules/.installed

# Without cached bytecode, every process that the tests start compiles the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick tools lint lint-quick lint-slow lint-types lint-js client-js openapi \
	constraints release-files

run: $(VENV)/.run
	@exec $(BIN)/memoryhub serve --demo $(ARGS)

tools: $(VENV)/.dev $(if $(HAS_NODE),$(NODE_TOOLS))

test: tools
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

# The stores, recall and forgetting a fact, through the API and on PostgreSQL, with no other server.
QUICK = audit conversations core jobs language memories recall schemas teams workspaces \
	privacy/test_forget_note.py privacy/test_forget_field.py

test-quick: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m 'not server' \
		$(addprefix tests/,$(QUICK)) $(ARGS)

lint: lint-quick lint-slow

lint-slow: lint-types $(if $(HAS_NODE),lint-js)

# These load the settings, which would otherwise make a data folder in the home directory.
lint-quick lint-types openapi: export MEMORYHUB_HOME = $(abspath $(VENV))/home

lint-quick: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/python manage.py check --fail-level WARNING
	$(BIN)/python manage.py makemigrations --check --dry-run

lint-types: $(VENV)/.dev
	$(BIN)/mypy

lint-js: $(NODE_TOOLS) openapi
	cd client-js && npm run lint

# Builds the package that users install with npm.
client-js: $(NODE_TOOLS) openapi
	mkdir -p dist
	cd client-js && npm pack --pack-destination ../dist

# The TypeScript client's types are made from this at every build, and neither is committed.
openapi: $(VENV)/.run
	$(BIN)/python manage.py spectacular --format openapi-json --file client-js/openapi.json

# Pins what is installed, so run it in an environment whose tests pass.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude-editable \
		--exclude pip --exclude setuptools --exclude uv > constraints.txt

# Keeps this version's backup, export and OpenAPI schema for the tests of later versions.
release-files:
	$(BIN)/python -m tests.release.record

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "memoryhub needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV)..."
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: pyproject.toml client/pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV), with the test tools..."
	$(INSTALL) '.[dev]' --editable client --no-compile
	@touch $@ $(VENV)/.run

$(NODE_TOOLS): client-js/package.json client-js/package-lock.json
	cd client-js && npm ci --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

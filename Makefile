ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

# Wheels only: building one of these from source takes long, and seldom works.
# uv is many times faster than pip, which remains for an index that only pip is configured to reach.
install = $(BIN)/uv pip install --quiet --python .venv --compile-bytecode $(1) || $(BIN)/python -m pip install $(1)
install_pinned = $(call install,--only-binary :all: -r $(1)) || \
	{ echo "Could not install $(1). README.md names the systems that it has wheels for." >&2; exit 1; }

PYTEST = $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder
ON_THE_BUNDLE = TEST_BUNDLE="$(CURDIR)/dist/memoryhub-local/memoryhub-local"

.PHONY: run play test test-all test-llm lint lint-style lint-types lint-imports lint-javascript hooks benchmark soak client-types pins
.PHONY: bundle test-bundle benchmark-bundle kills

# make run ARGS="--port 9000"
run: .venv/installed
	@$(BIN)/memoryhub serve --demo $(ARGS)

play: .venv/installed
	@$(BIN)/python -m examples.harbour $(ARGS)

test: .venv/installed-test
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/installed-test
	$(PYTEST) $(ARGS)

# Needs llama.cpp's llama-server on the PATH. For a model of your own: make test-llm GGUF=model.gguf
test-llm: .venv/installed-dev
	$(BIN)/pytest -s tests/real_llm/distilling.py $(ARGS)

lint: lint-style lint-types lint-imports lint-javascript

lint-style: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

lint-types: .venv/installed-dev
	$(BIN)/mypy

lint-imports: .venv/installed-dev
	$(BIN)/lint-imports

lint-javascript: node_modules
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc
	node_modules/.bin/tsc --project clients/typescript --noEmit

# With it, `make test-all` also tests the TypeScript client, and the extension in a real SillyTavern.
# It needs Node.js 20 or later.
node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

hooks: .venv/installed-dev
	$(BIN)/pre-commit install

# dist/memoryhub-local, for the system that it is built on. ARGS of a target that needs it are not for it.
bundle: .venv/installed-bundle
	$(BIN)/python -m bundle $(if $(filter bundle,$(MAKECMDGOALS)),$(ARGS))

# The tests of `local` and the API's, on the bundle.
test-bundle: bundle .venv/installed-test
	TEST_LOCAL=1 $(ON_THE_BUNDLE) $(PYTEST) $(ARGS)

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# On Linux, as root or with user namespaces.
benchmark-bundle: bundle .venv/installed-dev
	unshare --map-root-user --net --mount $(BIN)/python -m benchmarks.bundled $(ARGS)

# make soak ARGS=sqlite
soak: .venv/installed-test
	$(BIN)/python -m tests.faults.soak $(ARGS)

# make kills ARGS=200
kills: bundle .venv/installed-test
	$(ON_THE_BUNDLE) $(BIN)/python -m tests.local.kills $(ARGS)

# After a change to a request or a reply of the API, or a new file in clients/csharp.
client-types: .venv/installed-test
	$(BIN)/python -m tests.client.reply_types

# After a change to the dependencies in pyproject.toml. To upgrade one: make pins ARGS="--upgrade-package django"
pins: .venv/installed
	UV=$(BIN)/uv bash .ci/pins $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14) and "MemoryHub needs Python 3.11 to 3.14. Name one: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	-$(BIN)/python -m pip install --quiet uv
	$(call install_pinned,requirements.txt)
	$(call install,--no-deps -e .)
	@touch $@

.venv/installed-test: .venv/installed requirements-test.txt
	$(call install_pinned,requirements-test.txt)
	@touch $@

.venv/installed-bundle: .venv/installed requirements-bundle.txt
	$(call install_pinned,requirements-bundle.txt)
	@touch $@

.venv/installed-dev: .venv/installed-test requirements-dev.txt
	$(call install_pinned,requirements-dev.txt)
	@touch $@

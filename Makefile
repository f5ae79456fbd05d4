PYTHON ?= python3
BIN := .venv/bin
# uv is many times faster than pip, which remains for an index that only pip is configured to reach.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode $(1) || $(BIN)/pip install $(1)

.PHONY: run play test lint benchmark

# make run ARGS="--port 9000"
run: .venv/installed
	@$(BIN)/memoryhub serve --demo $(ARGS)

play: .venv/installed
	@$(BIN)/python -m examples.harbour $(ARGS)

test: .venv/installed
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "MemoryHub needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	-$(BIN)/pip install --quiet uv
	$(call install,-r requirements.txt)
	$(call install,--no-deps -e .)
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(call install,-r requirements-dev.txt)
	@touch $@

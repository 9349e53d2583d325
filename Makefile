PYTHON ?= python3
VENV := $(CURDIR)/build/venv
BIN := $(VENV)/bin
RELEASE := $(PYTHON) extension/packaging/release.py
DUCKDB_VERSION := $(shell $(RELEASE) duckdb-version)
LIBRARY := libharvest.$(if $(filter Darwin,$(shell uname)),dylib,so)
TARGET := $(or $(CARGO_TARGET_DIR),target)
HARVEST := $(BIN)/python -m duckdb_harvest

RUNTIME := $(VENV)/.duckdb-$(DUCKDB_VERSION)
TOOLS := $(VENV)/.tools

export PYTHONPATH := $(CURDIR)/extension/python:$(CURDIR)/test
# Recipes read these from the environment, so that a path stays a path whatever it holds.
export DATA OUT

.PHONY: release shell demo reproduce operations test test-rust test-python lint campaign bench clean

release:
	cargo build --release --locked
	$(RELEASE) stamp $(TARGET)/release/$(LIBRARY) build/release/harvest.duckdb_extension

shell: release $(RUNTIME)
	@$(HARVEST) shell

demo: release $(RUNTIME)
	@$(HARVEST) demo --out "$${OUT:-build/demo}"

reproduce: release $(RUNTIME)
	@$(HARVEST) run "$${DATA:?name the input: make reproduce DATA=dir OUT=dir}" --out "$${OUT:-build/results}" $(ARGS)

operations: release $(RUNTIME)
	@$(HARVEST) operations $(or $(NAME),demo) $${DATA:+"$$DATA"} --out "$${OUT:-build/operations}" $(ARGS)

test: test-rust test-python

test-rust: release $(RUNTIME)
	cargo test --release --locked $(ARGS)

test-python: release $(TOOLS)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(TOOLS)
	cargo fmt --all --check
	cargo clippy --all-targets --locked -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict

campaign: release $(TOOLS)
	$(BIN)/python -m campaign $(ARGS)

bench: release $(TOOLS)
	$(BIN)/pip install --quiet -r test/bench/requirements.txt
	$(BIN)/python -m bench $(ARGS)

clean:
	rm -rf build dist $(TARGET)

$(RUNTIME): extension/python/requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet duckdb==$(DUCKDB_VERSION) duckdb-cli==$(DUCKDB_VERSION) -r $<
	ln -sf "$$($(BIN)/python -c 'import duckdb_cli; print(duckdb_cli.__path__[0])')/duckdb" $(BIN)/duckdb-shell
	touch $@

$(TOOLS): test/requirements.txt $(RUNTIME)
	$(BIN)/pip install --quiet -r $<
	touch $@

-include extension/packaging/packaging.mk

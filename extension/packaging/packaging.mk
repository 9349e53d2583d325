# What is handed to users, and the generated parts of the docs. The Makefile includes this file.

DISTRIBUTE := $(PYTHON) extension/packaging/distribute.py
export GITHUB MAINTAINERS

.PHONY: wheel repository description reference picture

wheel: $(RUNTIME)
	$(BIN)/pip wheel --no-deps --wheel-dir dist .

repository: release
	$(DISTRIBUTE) repository build/release/harvest.duckdb_extension dist/repository

description:
	@$(DISTRIBUTE) description dist/description.yml --github "$$GITHUB" --maintainers "$$MAINTAINERS"

# The test that compares the page with the extension is also what writes it.
reference: release $(TOOLS)
	HARVEST_UPDATE_REFERENCE=1 $(BIN)/pytest test/docs -k test_the_reference_is_current

picture: reproduce $(TOOLS)
	$(BIN)/python test/browser.py "$${OUT:-build/results}/report.html" docs/images/fleet.png

# The clients of BI tools, on an older DuckDB than ours, for test/ship/test_bi.py.
BI_CLIENTS := build/venv-bi/.installed

test-python: $(BI_CLIENTS)

$(BI_CLIENTS): test/ship/bi_requirements.txt
	test -x $(@D)/bin/python || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile -r $<
	touch $@

# The targets that DuckDB's community repository calls, and the path where it collects the build.
.PHONY: configure configure_ci set_duckdb_version set_duckdb_tag community_path debug test_debug test_release

configure: $(RUNTIME)

# There is no DuckDB source to prepare or check out.
configure_ci set_duckdb_tag: ;

set_duckdb_version:
	@test "$${DUCKDB_GIT_VERSION:-v$(DUCKDB_VERSION)}" = v$(DUCKDB_VERSION) || { \
		echo "harvest fits DuckDB v$(DUCKDB_VERSION), not $$DUCKDB_GIT_VERSION; change libduckdb-sys in Cargo.toml" >&2; \
		exit 1; }

release: community_path

community_path:
	@mkdir -p build/release/extension/harvest
	@ln -sf ../../harvest.duckdb_extension build/release/extension/harvest/

debug:
	cargo build --locked
	$(RELEASE) stamp $(TARGET)/debug/$(LIBRARY) build/debug/harvest.duckdb_extension

test_debug: debug $(RUNTIME)
	HARVEST_BUILD=debug cargo test --locked --test sqllogictest

test_release: test-rust

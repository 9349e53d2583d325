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
# On Linux it calls configure_ci on its runner, builds as root in a container, and then calls test_release twice:
# in the container with LINUX_CI_IN_DOCKER=1, and on the runner with LINUX_CI_IN_DOCKER=0.
.PHONY: configure configure_ci set_duckdb_version set_duckdb_tag set_duckdb_repository community_path
.PHONY: debug test_debug test_release

configure: $(RUNTIME)

# So that the folder belongs to the runner, which will add to it.
configure_ci:
	@mkdir -p build

# There is no DuckDB source to check out.
set_duckdb_tag set_duckdb_repository: ;

set_duckdb_version:
	@test "$${DUCKDB_GIT_VERSION:-v$(DUCKDB_VERSION)}" = v$(DUCKDB_VERSION) || { \
		echo "harvest fits DuckDB v$(DUCKDB_VERSION), not $$DUCKDB_GIT_VERSION; change libduckdb-sys in Cargo.toml" >&2; \
		exit 1; }

release debug: community_path

community_path:
	@for build in release debug; do \
		mkdir -p build/$$build/extension/harvest; \
		ln -sf ../../harvest.duckdb_extension build/$$build/extension/harvest/; \
	done

debug:
	cargo build --locked
	$(RELEASE) stamp $(TARGET)/debug/$(LIBRARY) build/debug/harvest.duckdb_extension

ifneq ($(filter 1,$(SKIP_TESTS) $(LINUX_CI_IN_DOCKER)),)
# The container's Python is too old for DuckDB's packages.
test_release test_debug:
	@echo "Tests are skipped"
else ifeq ($(LINUX_CI_IN_DOCKER),0)
# Test what the container built, and write nothing to the folders that root now owns.
test_release test_debug: test_%: $(RUNTIME)
	HARVEST_BUILD=$* CARGO_TARGET_DIR=build/test-runner cargo test --locked --test sqllogictest
else
test_release: test-rust

test_debug: debug $(RUNTIME)
	HARVEST_BUILD=debug cargo test --locked --test sqllogictest
endif

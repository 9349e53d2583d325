# Runs the analysis, and draws the report and the figures. README.md lists the targets.

# A folder of count tables. By default, those of the Marconi100 study, which make fetches.
DATA ?= data
# For a raw archive: make DATA=/data/exadata SCRIPT=from_archive.sql
SCRIPT ?= from_tables.sql
FORMAT ?= pdf
PYTHON ?= python3
VENV ?= build/venv

STUDY := https://github.com/MSKazemi/m100-silicon-binning
STUDY_COMMIT := 532003d09bcb02fecb01b6a585a2fac8d98b137a

RESULTS := build/results/results.duckdb
HARVEST := $(VENV)/bin/python -m duckdb_harvest
export DATA SCRIPT

.PHONY: all diff check FORCE
.DELETE_ON_ERROR:

all: $(RESULTS)
	$(HARVEST) report $(RESULTS) --out build/results --figures build/figures --format $(FORMAT)
	cp build/figures/numbers.tex numbers.tex

# Status 3 says that they differ, which is no failure here.
diff: $(RESULTS)
	$(HARVEST) diff build/previous.duckdb $(RESULTS) || test $$? = 3

check: all
	git ls-files --error-unmatch numbers.tex
	git diff --exit-code HEAD -- numbers.tex

# A run that only fails to reproduce the study is complete, and `make diff` shows what moved.
$(RESULTS): harvest.duckdb_extension $(wildcard *.sql *.csv) $(shell find sql -type f) build/inputs | $(VENV)/bin/duckdb
	if test -f $@; then mv $@ build/previous.duckdb; fi
	rm -rf build/results
	$(VENV)/bin/duckdb -unsigned -no-init -cmd "SET VARIABLE data = getenv('DATA')" \
		-cmd "SET VARIABLE out = 'build/results'" -f "$$SCRIPT" \
		|| $(VENV)/bin/duckdb -no-init -readonly $@ -c "FROM provenance LIMIT 0" > /dev/null 2>&1

# It changes when the input does, or is another.
build/inputs: FORCE | $(filter data,$(DATA))
	@mkdir -p build
	@{ echo "$$SCRIPT $$DATA"; find -L "$$DATA" -name .git -prune -o -type f -exec ls -lL {} + | sort; } > $@.new
	@cmp -s $@.new $@ || mv $@.new $@

harvest.duckdb_extension: $(VENV)/bin/duckdb
	cp "$$($(VENV)/bin/python -c 'from duckdb_harvest import locations; print(locations.extension())')" $@

build/venv/bin/duckdb: requirements.txt
	$(PYTHON) -m venv --clear build/venv
	build/venv/bin/pip install --quiet -r requirements.txt

data:
	rm -rf build/study
	git init --quiet build/study
	git -C build/study fetch --quiet --depth 1 $(STUDY) $(STUDY_COMMIT)
	git -C build/study checkout --quiet FETCH_HEAD -- daily os_all cov_all power_all LICENSE
	rm -rf build/study/.git
	mv build/study data

"""What loading the extension does, and leaves undone."""

import duckdb
import pytest

import duckdb_harvest
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell

UNSIGNED = {"allow_unsigned_extensions": True}
UNPREFIXED = {
    "curveball_combine",
    "curveball_draws",
    "curveball_null",
    "curveball_pvalue",
    "curveball_share",
    "curveball_trace",
    "disable_map",
    "residual_corr",
}


@pytest.mark.parametrize("read_only", [True, False])
def test_loading_leaves_a_database_as_it_was(tmp_path, read_only):
    path = tmp_path / "user.duckdb"
    with duckdb.connect(path) as con:
        con.execute(
            "CREATE TABLE counts AS SELECT 1 AS node, 0 AS socket, range AS core, 9 AS n FROM range(16)"
        )
    before = path.read_bytes()

    with duckdb_harvest.load(duckdb.connect(path, read_only=read_only, config=UNSIGNED)) as con:
        found = con.sql("SELECT disabled_slices FROM disable_map('counts', rule := 'any')").fetchall()

    assert found == [([8, 9, 10, 11],)]
    assert path.read_bytes() == before


def test_every_function_is_internal_or_documented(con):
    names = "SELECT function_name, description IS NOT NULL AND len(examples) > 0 FROM duckdb_functions()"
    with duckdb.connect() as bare:
        ours = set(con.sql(names).fetchall()) - set(bare.sql(names).fetchall())
    public = {name: is_documented for name, is_documented in ours if not name.startswith("_harvest_")}

    assert {name for name in public if not name.startswith("harvest_")} == UNPREFIXED
    assert all(public.values())


def test_a_connection_that_refuses_unsigned_code_is_told_the_setting():
    with pytest.raises(HarvestError, match="allow_unsigned_extensions"):
        duckdb_harvest.load(duckdb.connect())


def test_the_default_fleet_is_the_functions_default():
    def given(*names):
        return "".join(f", {name} := ${name}" for name in names)

    options = "FROM _harvest_map_options('disable_map', '', 'modal'{})"
    evidence = given("threshold", "active", "samples_per_day", "unobserved")
    assert Shell().rows(options.format(evidence)) == Shell().rows(options.format("")) != []
    # These two default to 'auto', which shows only in a result.
    maps = """
        WITH counts AS (SELECT 1 AS node, 0 AS socket, range AS core, 9 AS n FROM range(2, 18))
        SELECT pattern, disabled_slices FROM disable_map('counts', rule := 'any'{})"""
    assert Shell().rows(maps.format(given("cores", "slice_cores"))) == Shell().rows(maps.format("")) != []

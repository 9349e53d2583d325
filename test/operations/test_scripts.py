"""The analyses follow the pipeline's rules for scripts, in the order in which the command reads them."""

import pytest

import declarations
from duckdb_harvest import locations, operations
from duckdb_harvest.stages import scripts_read_by

ROUTES = {
    tuple(operations.scripts(name, kind)): f"{name}, {kind.value}"
    for name, analysis in operations.ANALYSES.items()
    for kind in analysis.readers
}


@pytest.fixture(scope="module")
def scripts():
    return declarations.parse_all(locations.scripts())


@pytest.mark.parametrize("steps", ROUTES, ids=ROUTES.get)
def test_each_relation_is_made_by_one_script_before_any_reads_it(scripts, steps):
    order = [path for step in steps for path in scripts_read_by(step)]
    declaring = [path for file in operations.DEFAULTS for path in scripts_read_by(file)]
    parameters = {name for path in declaring for name in scripts[path].sets}
    assert list(declarations.scope_faults(scripts, order, parameters)) == []

"""Every public function is documented in duckdb_functions(), by an example that runs on its own."""

import duckdb
import pytest

import duckdb_harvest
from manual import run_blocks

with duckdb.connect(config={"allow_unsigned_extensions": True}) as connection:
    built_in = {name for (name,) in connection.sql("SELECT function_name FROM duckdb_functions()").fetchall()}
    listed = duckdb_harvest.load(connection).sql("FROM duckdb_functions() WHERE function_name NOT GLOB '_*'")
    listed = listed.select("function_name, description, examples")
    PUBLIC = {name: documentation for name, *documentation in listed.fetchall() if name not in built_in}


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_the_example_of_a_function_runs(name, scratch):
    description, examples = PUBLIC[name]
    assert description
    assert examples and all(f"{name}(" in example for example in examples)
    run_blocks({f"example {index} of {name}": sql for index, sql in enumerate(examples)}, scratch)

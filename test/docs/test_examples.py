"""Every public function is documented in duckdb_functions(), and docs/functions.md says the same."""

import os

import pytest

import reference
from manual import REPOSITORY, run_blocks

PUBLIC = reference.public_functions()


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_of_a_function_runs_on_its_own(name, scratch):
    _kind, description, examples = PUBLIC[name]
    assert description
    assert examples and all(f"{name}(" in example for example in examples)
    run_blocks({f"example {index} of {name}": sql for index, sql in enumerate(examples)}, scratch)


def test_the_reference_is_current(con, scratch, monkeypatch):
    monkeypatch.chdir(scratch)
    page, rendered = REPOSITORY / "docs/functions.md", reference.render(con)
    if os.environ.get("HARVEST_UPDATE_REFERENCE"):
        page.write_text(rendered)
    assert page.read_text() == rendered, "docs/functions.md is out of date; run `make reference`"

"""When claims are compared, what a difference does, and how the real tables fare."""

import datetime
import re

import pandas as pd
import pytest

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from pipeline import run_scripts
from simulated_fleet import Fleet
from study.runs import STEPS, mapping, run_study

COMPARISON = ("claims/run.sql", "claims/verdict.sql")
PUBLISHED = pd.read_csv(locations.scripts() / "claims/published.csv")
STUDY_PARAMETERS = pd.read_csv(locations.scripts() / "claims/study_parameters.csv", keep_default_na=False)


def run_lookalike(folder, first_day, **variables):
    """Other dies, on Marconi100's nodes, seen once a month until September 2022."""
    days = (datetime.date(2022, 9, 1) - first_day).days + 1
    fleet = Fleet(nodes=980, sockets=1, cores=6, active=4, nodes_per_rack=20, start=first_day, days=days)
    fleet.counts[[fleet.date(day).day != 1 for day in range(days)]] = 0
    known = "CREATE TABLE known_inputs AS SELECT name FROM study_inputs"
    return run_study(folder, fleet, steps=(*STEPS, *COMPARISON, known), **variables)


def test_a_changed_method_gives_every_figure_and_passes(tmp_path):
    results = run_lookalike(tmp_path, datetime.date(2020, 3, 1), threshold=0.8)
    claims = results.sql("FROM claims").df().set_index("claim")
    assert set(claims.status) == {"reproduced", "changed", "not checked"}
    patterns = claims.loc["Rule first: distinct patterns"]
    assert (patterns.computed, patterns.status) == (3, "changed")
    assert patterns.script == "study/structure/map_rules.sql"
    assert "threshold is 0.8, not 0.9" in patterns.note
    assert claims.note["Lots: distinct patterns in lot B"].startswith("This run has no such figure")
    assert set(PUBLISHED.needs.dropna()) == set(results.sql("FROM known_inputs").df().name)


def test_a_record_that_lacks_a_month_has_no_claims(tmp_path):
    results = run_lookalike(tmp_path, datetime.date(2020, 4, 1))
    assert results.sql("FROM claims").fetchall() == []
    assert "980 nodes in all 31 months" in mapping(results, "FROM study_skips")["claims"]


def test_only_the_known_wrong_value_or_a_changed_parameter_excuses_a_difference(tmp_path):
    def compare(value, **variables):
        steps = [
            """CREATE TEMP TABLE published AS SELECT 'sockets' AS claim, 'n' AS figure, 10 AS published,
                1 AS tolerance, '' AS needs, 7 AS corrected, 'A misprint.' AS erratum, 1 AS ordinality""",
            "CREATE TEMP TABLE study_inputs (name TEXT, present BOOL, description TEXT)",
            f"CREATE TEMP TABLE computed_figures AS SELECT 'n' AS figure, {value}::DOUBLE AS value",
            "claims/changed_parameters.sql",
            "claims/claims.sql",
            "claims/verdict.sql",
        ]
        return run_scripts(tmp_path, steps, **variables).sql("SELECT status, note FROM claims").fetchall()[0]

    assert compare(11) == compare(11, trace_days=30) == ("reproduced", None)
    assert compare(7) == compare(7, trace_days=30) == ("differs", "A misprint.")
    assert compare(5, trace_days=30) == (
        "changed",
        "The method differs from the study's: trace_days is 30, not 7.",
    )
    for value in (11.01, "NULL", "'nan'"):
        with pytest.raises(HarvestError, match="sockets: published 10"):
            compare(value)
    # One more input, or a default that is set again, is no change of method.
    with pytest.raises(HarvestError, match="sockets: published 10"):
        compare(5, pooled_matrix="r.csv", on_misfit="warn", power_margin=5)


def test_the_defaults_are_the_studys_parameters():
    defaults = {row["name"]: row["value"] for row in Shell().rows("FROM duckdb_variables()")}
    recorded = dict(STUDY_PARAMETERS.itertuples(index=False))
    assert {name: defaults.get(name) for name in recorded} == recorded


def test_every_parameter_behind_a_claim_is_among_the_studys():
    folders = ("maps", "lifecycle", "lots", "rates", "study")
    text = "".join(
        path.read_text() for name in folders for path in (locations.scripts() / name).rglob("*.sql")
    )
    used = set(re.findall(r"(?:\$|getvariable\(')(\w+)", text))
    parameters = {row["name"] for row in Shell().rows("FROM default_parameters")}
    inputs = {"pooled_matrix", "thermal_grid_path", "on_incomplete"}
    assert used & parameters - inputs - set(STUDY_PARAMETERS.name) == set(), (
        "add it to claims/study_parameters.csv"
    )


def test_every_claim_names_a_script_that_exists():
    steps = ("CREATE TEMP TABLE listed AS FROM 'claims/published.csv'", "FROM described('listed', '')")
    claims = Shell().rows(*steps)
    assert len(claims) == len(PUBLISHED)
    assert [row for row in claims if not (locations.scripts() / str(row["script"])).is_file()] == []


def test_only_the_comparison_reads_the_published_values():
    readers = [
        path.name for path in locations.scripts().rglob("*.sql") if "published.csv" in path.read_text()
    ]
    assert readers == ["published.sql"]


def test_the_real_tables_reproduce_the_study(real_results):
    claims = real_results.sql("FROM claims").df()
    assert claims.claim.is_unique
    differs = claims[claims.status == "differs"]
    assert dict(zip(differs.claim, differs.computed, strict=True)) == {
        "Threshold 0.99: sockets with a map": 1960,
        "OS: departures": 10,
    }
    unchecked = claims[claims.status == "not checked"]
    assert unchecked.note.str.contains("raw temperatures|time slots").all()
    assert (len(claims), len(unchecked)) == (317, 14)


@pytest.mark.parametrize(("null_model", "prefix"), [("overall", ""), ("within lots", "lot_")])
def test_every_real_pair_test_agrees_with_the_study(real_results, shared, null_model, prefix):
    expected = pd.read_csv(shared / "expected/curveball_pairs.csv")
    found = real_results.sql(
        f"FROM curveball_tests WHERE statistic = 'pair' AND null_model = '{null_model}'"
    ).df()
    assert found.observed.tolist() == expected.observed.tolist()
    limits = {
        "null_mean": {"abs": 0.2},
        "null_sd": {"rel": 0.02},
        "z": {"abs": 0.2},
        "p_familywise": {"abs": 0.04},
    }
    for column, limit in limits.items():
        assert found[column].tolist() == pytest.approx(expected[prefix + column].tolist(), **limit)


@pytest.mark.parametrize("table", ["study_figures", "null_figures", "lifecycle_figures"])
def test_every_real_figure_has_a_description_of_its_own(real_results, table):
    descriptions = real_results.sql(f"FROM {table}").df().description
    assert descriptions.notna().all() and descriptions.is_unique


def test_the_default_scan_agrees_with_the_studys(real_results):
    assert mapping(real_results, "SELECT lot, min(rack) FROM lots GROUP BY lot") == {"A": 0, "B": 22}
    right = mapping(real_results, "SELECT scan, count_if(right_by_sum) FROM lot_predictions GROUP BY scan")
    assert right == {"all slices": 48, "one slice": 48}

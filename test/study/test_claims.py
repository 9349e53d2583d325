"""When claims are compared, what a difference does, and how the real tables fare."""

import datetime

import pandas as pd
import pytest

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError
from pipeline import run_scripts
from simulated_fleet import Fleet
from study.runs import STEPS, mapping, run_study

COMPARISON = ("checks/run.sql", "lifecycle/run.sql", "rates/run.sql", "nulls/run.sql", "claims/run.sql", "claims/verdict.sql")


def run_lookalike(folder, first_day):
    """Other dies, on Marconi100's nodes, seen once a month until September 2022."""
    days = (datetime.date(2022, 9, 1) - first_day).days + 1
    fleet = Fleet(nodes=980, sockets=1, cores=6, active=4, nodes_per_rack=20, start=first_day, days=days)
    fleet.counts[[fleet.date(day).day != 1 for day in range(days)]] = 0
    return run_study(folder, fleet, steps=STEPS + COMPARISON, rate_draws=10)


def test_other_results_on_the_studys_span_fail_the_run(tmp_path):
    with pytest.raises(HarvestError, match="Maps: distinct patterns: published 443.0, computed 3.0"):
        run_lookalike(tmp_path, datetime.date(2020, 3, 1))


def test_nothing_is_compared_when_a_month_is_missing(tmp_path):
    results = run_lookalike(tmp_path, datetime.date(2020, 4, 1))
    assert results.sql("SELECT DISTINCT computed, status, note FROM claims").fetchall() == [
        (None, "not checked", "It needs daily counts of Marconi100's 980 nodes in all 31 months.")
    ]


def test_only_the_known_wrong_value_is_excused(tmp_path):
    def compare(value):
        steps = [
            """CREATE TEMP TABLE published AS SELECT 'sockets' AS claim, 'n' AS figure, 10 AS published,
                1 AS tolerance, '' AS needs, 7 AS corrected, 'A misprint.' AS erratum, 1 AS ordinality""",
            "CREATE TEMP TABLE study_inputs (name TEXT, present BOOL, description TEXT, place INT)",
            f"CREATE TEMP TABLE computed_figures AS SELECT 'n' AS figure, {value}::DOUBLE AS value",
            "claims/claims.sql",
            "claims/verdict.sql",
        ]
        return run_scripts(tmp_path, steps).sql("SELECT status, note FROM claims").fetchall()[0]

    assert compare(11) == ("reproduced", None)
    assert compare(7) == ("differs", "A misprint.")
    for value in (11.01, 5, "NULL", "'nan'"):
        with pytest.raises(HarvestError, match="sockets: published 10"):
            compare(value)


def test_every_need_of_a_claim_is_a_known_input(tmp_path):
    needs = "SELECT unnest(string_split(needs, '+')) AS name FROM published"
    keep = f"CREATE TABLE needs AS FROM ({needs}) LEFT JOIN study_inputs USING (name)"
    results = run_study(tmp_path, Fleet(nodes=2, days=1), steps=(*STEPS, *COMPARISON, keep), lot_rescans=2000)
    present = mapping(results, "SELECT name, present FROM needs")
    assert None not in present.values()
    assert present["lot_rescans"] and not present["draws"] and not present["os_all"]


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


def test_the_default_scan_agrees_with_the_studys(real_results):
    assert mapping(real_results, "SELECT lot, min(rack) FROM lots GROUP BY lot") == {"A": 0, "B": 22}
    right = mapping(real_results, "SELECT scan, count_if(right_by_sum) FROM lot_predictions GROUP BY scan")
    assert right == {"all slices": 48, "one slice": 48}

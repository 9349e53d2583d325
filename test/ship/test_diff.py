"""`harvest diff`, on copies of the demo's results with known changes."""

import pytest

from duckdb_harvest.commands import NEWS


def test_the_same_results_agree_wherever_their_input_lay(command, demo_out, edited):
    moved = edited(
        "UPDATE provenance SET value = '/elsewhere' WHERE name IN ('data', 'tables') OR kind = 'input'",
        "CREATE OR REPLACE TABLE maps AS FROM maps ORDER BY node DESC",
    )
    status, printed = command("diff", demo_out, moved)
    assert status == 0 and printed.startswith("Not counted") and printed.endswith("The results agree\n")


def test_it_names_each_parameter_table_column_and_figure(command, demo_out, edited, demo_results):
    changed = edited(
        "UPDATE provenance SET value = '30' WHERE name = 'trace_days'",
        "UPDATE lifecycle_figures SET value = 4.5 WHERE figure = 'transitions'",
        # The column keeps its values, so only its pairing with the others shows this.
        "UPDATE racks SET rack_name = if(node = 0, '1', '0') WHERE node IN (0, 20)",
        "INSERT INTO checks FROM checks LIMIT 1",
        "ALTER TABLE watchlist DROP COLUMN confirmed",
        "ALTER TABLE lots ALTER rack TYPE BIGINT",
        """CREATE SCHEMA mine; CREATE TABLE mine."it's"("a ""b" INT)""",
    )
    (figures,) = demo_results.execute("SELECT count(*) FROM lifecycle_figures").fetchone()
    status, printed = command("diff", demo_out, changed)
    assert status == NEWS
    assert printed.splitlines()[:-2] == [
        "Parameters",
        "  trace_days: 7 -> 30",
        "",
        "Tables",
        "  checks: 6 -> 7 rows, 0 only in A and 1 only in B",
        f"  lifecycle_figures: 1 of {figures} rows changed, in value",
        "  lots: rack was INTEGER and is BIGINT",
        "  racks: 2 of 240 rows changed, in rack_name",
        "  watchlist: only A has confirmed",
        "  mine.it's: only in B",
        "",
        "Figures",
        "  lifecycle_figures/transitions: 3 -> 4.5",
    ]
    assert command("diff", changed, changed) == (0, "The results agree\n")


def test_fractions_are_compared_to_the_digits_asked_for(command, demo_out, edited):
    nudged = edited("UPDATE study_figures SET value = value * (1 + 1e-14) WHERE figure = 'entropy'")
    assert command("diff", demo_out, nudged)[0] == 0
    status, printed = command("diff", demo_out, nudged, "--digits", 17)
    assert status == NEWS and "study_figures/entropy: " in printed


def test_the_released_format_differs_only_by_what_it_lacks(command, demo_out, released):
    status, printed = command("diff", released, demo_out)
    heading, *lines, _, _ = printed.splitlines()
    assert (status, heading) == (NEWS, "Tables") and "  day_usage: only in B" in lines
    assert all("only in B" in line or "only B has" in line for line in lines) and "rows" not in printed


@pytest.mark.parametrize("name", ["diff", "report", "dashboard"])
def test_what_is_not_finished_results_is_refused_by_name(command, edited, tmp_path, name):
    (tmp_path / "text.duckdb").write_text("node,socket\n")
    cut = edited()
    cut.write_bytes(cut.read_bytes()[:20_000])
    for path, cause in {
        tmp_path / "absent.duckdb": "does not exist",
        tmp_path / "text.duckdb": "cannot open",
        cut: "name the results.duckdb of a finished run",
        edited("DROP TABLE provenance"): "has no table provenance",
        edited("UPDATE provenance SET value = '2' WHERE name = 'format_version'"): "a later release",
    }.items():
        second = {"diff": [path], "report": [], "dashboard": [tmp_path / "dashboard.zip"]}[name]
        status, printed = command(name, path, *second)
        assert status == 1 and cause in printed and str(path) in printed

"""`harvest run` and `harvest suggest` on fleets other than Marconi100."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fleets.blue_waters_files import write_msr
from pipeline import harvest, open_results
from simulated_fleet import Fleet

RESAMPLINGS = (
    "draws",
    "lot_rescans",
    "lot_permutations",
    "pairwise_refits",
    "sequential_draws",
    "mixing_steps",
)
RESAMPLINGS += ("overlap_shuffles", "thermal_bootstraps", "floorplan_shuffles", "rate_draws")
QUICK = [f"--set={name}=200" for name in RESAMPLINGS]


def write_wide(fleet, path, without=()):
    """The fleet's counts as a table with a column for each sensor and NaN for silence."""
    random = np.random.default_rng(0)
    day, sample, node = np.indices((fleet.days, fleet.samples_per_day, fleet.nodes)).reshape(3, -1)
    seconds = day * 86_400 + sample * (86_400 // fleet.samples_per_day)
    columns = {
        "timestamp": np.datetime64(fleet.start, "ms") + seconds.astype("m8[s]"),
        "hostname": [fleet.name(index) for index in node.tolist()],
    }
    for socket, core in np.ndindex(fleet.sockets, fleet.cores):
        if core not in without:
            reports = sample < fleet.counts[day, node, socket, core]
            columns[f"p{socket}_core{core}_temp"] = np.where(
                reports, random.integers(35, 45, len(day)), np.nan
            )
    pq.write_table(pa.table(columns), path)
    return path


def run(data, out, *arguments):
    process = harvest("run", *(data if isinstance(data, list) else [data]), "--out", out, *QUICK, *arguments)
    assert process.returncode == 0, process.stderr
    return open_results(out / "results.duckdb"), process.stdout


def suggested(text):
    return {name: int(value) for name, value in re.findall(r"SET VARIABLE (\w+) = (\d+);", text)}


def maps(results):
    return [
        row[0] for row in results.sql("SELECT disabled_slices FROM maps ORDER BY node, socket").fetchall()
    ]


def test_xeon_phi_is_told_what_to_set_and_then_runs_whole(tmp_path):
    shape = {"sockets": 1, "cores": 76, "active": 68, "slice_cores": 2, "samples_per_day": 24}
    early, late = np.ones(38), np.ones(38)
    early[:4], late[-4:] = 60, 60
    fleet = Fleet(nodes=40, nodes_per_rack=2, days=10, lots={0: early, 10: late}, **shape)
    planted = list(fleet.maps)
    new_die = fleet.replace(node=3, socket=0, day=7)
    data = write_wide(fleet, tmp_path / "phi.parquet")

    refused = harvest("run", data, "--out", tmp_path / "out")
    assert refused.returncode == 1 and suggested(refused.stderr) == shape
    assert not (tmp_path / "out/results.duckdb").exists()
    suggestion = harvest("suggest", data).stdout
    assert suggested(suggestion) == shape

    (tmp_path / "phi.sql").write_text(
        suggestion + "SET VARIABLE nodes_per_rack = 2; SET VARIABLE lot_min_sockets = 8;"
    )
    results, _ = run(data, tmp_path / "out", "--fleet", tmp_path / "phi.sql")
    assert maps(results) == planted
    assert results.sql("SELECT node, slices_before, slices_after FROM transitions").fetchall() == [
        (3, planted[3], new_die)
    ]
    assert results.sql("SELECT min(rack) FROM lots GROUP BY lot ORDER BY 1").fetchall() == [(0,), (10,)]
    assert channel(results) == "open"
    pairs = pq.read_table(tmp_path / "out/.harvest/counts/thermal")
    assert pairs["r"].null_count == 0 and len(pairs) == 40 * 68 * 67 // 2


def channel(results):
    return results.execute("SELECT verdict FROM checks WHERE name = 'compact_renumbering'").fetchone()[0]


def test_summit_keeps_core_13_unobserved(tmp_path):
    disabled = [[6], [0], [11], [3], [3], [7]]
    fleet = Fleet(nodes=3, days=3, active=22, samples_per_day=48, host_names=True, maps=disabled)
    data = write_wide(fleet, tmp_path / "summit.parquet", without=[13])
    assert suggested(harvest("suggest", data).stdout)["active"] == 22
    results, printed = run(data, tmp_path / "out", "--fleet", "summit")
    assert results.sql(
        "SELECT disabled_cores, unobserved_cores FROM maps ORDER BY node, socket"
    ).fetchall() == [([core for core in (2 * pair, 2 * pair + 1) if core != 13], [13]) for [pair] in disabled]
    assert "omits_silent" in printed and "Warning" not in printed


def test_fillers_copies_and_a_change_of_cadence_need_no_setting(tmp_path):
    fleet = Fleet(nodes=3, days=10, samples_per_day=48)
    planted = list(fleet.maps)
    fleet.counts[8:, 1, 0] = fleet.counts[8:, 2, 0]
    table = pq.read_table(write_wide(fleet, tmp_path / "wide.parquet")).to_pandas().fillna(255)
    table = table[(table.timestamp < np.datetime64(fleet.date(5))) | (table.timestamp.dt.minute == 0)]
    table.loc[table.index.repeat(2)].to_parquet(tmp_path / "wide.parquet", index=False)
    results, printed = run(tmp_path / "wide.parquet", tmp_path / "out")
    assert maps(results) == planted
    assert results.sql("SELECT node, socket, kind FROM incidents").fetchall() == [(1, 0, "map change")]
    assert "Used 60 of 60 socket-days" in printed


def test_a_workstation_with_counts_saved_by_a_spreadsheet(tmp_path):
    live = [0, 3, 4, 9, 12, 16, 19, 23]
    rows = [f"talos;0;{core};{day}.08.2022;4 320" for day in (13, 14) for core in live]
    data = tmp_path / "counts [final].csv"
    data.write_text("\r\n".join(["My counts", "", "Node;Socket;Core;Day;N", *rows]), encoding="utf-16")
    shape = {"sockets": 1, "cores": 24, "active": 8, "slice_cores": 1, "samples_per_day": 4320}
    assert suggested(harvest("suggest", data).stdout) == shape
    results, _ = run(data, tmp_path / "out", "--fleet", "workstation")
    assert results.execute(
        "SELECT list(core ORDER BY core) FROM map_cores WHERE NOT disabled"
    ).fetchone() == (live,)


def test_blue_waters_has_a_closed_channel(tmp_path):
    (tmp_path / "msr").mkdir()
    write_msr(tmp_path / "msr", np.random.default_rng(0), nodes=30, minutes=60, invalid_share=0.01)
    results, printed = run(tmp_path / "msr", tmp_path / "out", "--set", "samples_per_day=60")
    assert channel(results) == "closed"
    assert results.execute("SELECT count(*) FROM map_cores WHERE disabled").fetchone() == (0,)
    assert re.search(r"Left out [1-9]\d+ invalid groups and 0 malformed lines", printed)


def test_quarter_hours_run_at_their_own_cadence(shared, tmp_path):
    results, printed = run(shared / "m100/quarter_hour_22-09.parquet", tmp_path, "--set", "omits_silent=true")
    assert "96 readings per day" in printed
    assert [len(slices) for slices in maps(results)] == [4] * 12
    assert results.sql("SELECT DISTINCT node FROM transitions").fetchall() == [(104,)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("node.txt", "p0_core0_temp | 38\n", "`harvest map` on the same files says why"),
        ("off.csv", "time,p0_core0_temp\n2024-01-01 00:00,na\n", "no core has a single reading"),
        ("pooled.csv", "box,time,p0_core0_temp\na,2024-01-01 00:00,1\nb,2024-01-01 00:00,2\n", "node_column"),
    ],
)
def test_input_that_cannot_run_is_told_why(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    process = harvest("run", tmp_path / name, "--out", tmp_path / "out")
    assert process.returncode == 1 and cause in process.stderr

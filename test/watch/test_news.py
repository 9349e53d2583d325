"""What `harvest watch` prints about a simulated fleet with planted faults."""

import json
import shutil

import duckdb
import pytest

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.watch.history import History
from pipeline import harvest, open_results
from simulated_fleet import Fleet
from watch.feeding import call, contents


def deliver(fleet, folder, where):
    """The rows of the fleet's tables that meet a condition on `node` and on `d`, the day's index."""
    con = duckdb.connect()
    for table in ("daily", "os_all"):
        (folder / table).mkdir(parents=True)
        rows = f"SELECT *, (epoch(day) / 86400 - 18628)::INTEGER AS d FROM '{fleet.folder}/{table}/*.parquet'"
        con.sql(f"SELECT * EXCLUDE (d) FROM ({rows}) WHERE {where}").write_parquet(
            str(folder / table / "0.parquet")
        )
    return folder


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Day 0 is 1 January. Days 0 to 3 are the baseline, in which node 0 is silent already."""
    fleet = Fleet(nodes=12, days=16)
    fleet.counts[2:5, 0] = 0
    fleet.lose_cores(1, 0, day=5, days=3)
    fleet.exchange((2, 0), (3, 1), day=4)
    fleet.swap_tags(4, day=5)
    fleet.drop_sensor(5, 1, day=5, days=2)
    fleet.replace(6, 0, day=4, slices=[1, 3, 5, 7])
    fleet.replace(7, 1, day=13, slices=fleet.maps[12])
    fleet.counts[11, 2:] = 0
    fleet.drop_metric(socket=0, core=5, day=15)
    fleet.write(tmp_path_factory.mktemp("fleet"))
    return fleet


@pytest.fixture(scope="module")
def baseline(fleet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    process = harvest(
        "watch",
        deliver(fleet, folder / "data", "d < 4"),
        "--out",
        folder / "it's [an] out",
        "--stale-days",
        10**5,
    )
    assert (process.returncode, process.stdout) == (0, ""), process.stderr
    assert "Set the baseline. Sockets: 22 ok, 2 silent" in process.stderr
    return folder / "it's [an] out"


@pytest.fixture
def out(baseline, tmp_path):
    return shutil.copytree(baseline, tmp_path / baseline.name)


@pytest.fixture(scope="module")
def story(fleet, baseline, tmp_path_factory):
    """The folder after two more calls, and the lines of each. The files of nodes 8 and 9 are late."""
    folder = tmp_path_factory.mktemp("story")
    out = shutil.copytree(baseline, folder / "out")
    first = call(out, deliver(fleet, folder / "1", "d < 8 AND NOT (d > 5 AND node IN (8, 9))"), fleet.date(8))
    second = call(out, deliver(fleet, folder / "2", "d >= 6 AND (d, node) <> (7, 9)"), fleet.date(20))
    return out, first, second


def test_each_change_is_one_line(story):
    assert story[1] == [
        "node 0: reporting again (fell silent on 2021-01-03) [2021-01-03/0/0, 2021-01-03/0/1]",
        "node 2 socket 0: die moved here from node 3 socket 1 by 2021-01-06 [2021-01-05/2/0]",
        "node 3 socket 1: die moved here from node 2 socket 0 by 2021-01-06 [2021-01-05/3/1]",
        "node 6 socket 0: die replaced by 2021-01-06 [2021-01-05/6/0]",
        "node 1 socket 0: core 2 lost on 2021-01-06, as the OS confirms [2021-01-06/1/0]",
        "node 4 socket 0: has the map of socket 1 by 2021-01-06, so dies or tags were swapped "
        "[2021-01-06/4/0]",
        "node 4 socket 1: has the map of socket 0 by 2021-01-06, so dies or tags were swapped "
        "[2021-01-06/4/1]",
        "node 5 socket 1: core 23 back by 2021-01-08 "
        "(core 23 fell silent on 2021-01-06, but the OS has all its CPUs) [2021-01-06/5/1]",
        "node 8: fell silent on 2021-01-07 [2021-01-07/8/0, 2021-01-07/8/1]",
        "node 9: fell silent on 2021-01-07 [2021-01-07/9/0, 2021-01-07/9/1]",
    ]


def test_later_days_end_incidents_and_late_ones_correct_them(story):
    assert story[2] == [
        "node 1 socket 0: core 2 back by 2021-01-10 (core 2 lost on 2021-01-06, as the OS confirms) "
        "[2021-01-06/1/0]",
        "node 8: withdrawn in the light of later data (fell silent on 2021-01-07) "
        "[2021-01-07/8/0, 2021-01-07/8/1]",
        "node 9: reporting again (fell silent on 2021-01-08) [2021-01-07/9/0, 2021-01-07/9/1]",
        "collector: reporting again (10 node(s) fell silent together on 2021-01-12) "
        "[2021-01-12/10/0 and 19 more]",
        "node 7 socket 1: die replaced by 2021-01-15; its map is that of 6/0/2021-01-01, "
        "last seen in node 6 socket 0 "
        "on 2021-01-04; an unrelated die has this map with a chance of 4.17% [2021-01-14/7/1]",
        "collector: the sensors of core 5 went missing across nodes on 2021-01-16 [2021-01-16/collector]",
        "collector: no data from the fleet after 2021-01-16 [2021-01-17/collector]",
    ]


def test_news_outlives_a_kill_and_is_printed_once(fleet, out, tmp_path, monkeypatch):
    data, commit = (
        deliver(fleet, tmp_path / "data", "d < 4 OR d = 5 AND node <> 1 AND node <> 4"),
        History.commit,
    )

    def commit_and_die(history):
        commit(history)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(History, "commit", commit_and_die)
        call(out, data)
    lines = call(out, data)
    with open_results(out / "results.duckdb") as results:
        assert [line.partition(" [")[0] for line in lines] == [
            text for (text,) in results.sql("SELECT text FROM news").fetchall()
        ]
    assert len(set(lines)) == len(lines) > 5
    assert json.loads((out / "history/format.json").read_text())["printed"] == len(lines)


def test_input_that_the_analysis_refuses_changes_nothing(out, tmp_path):
    (tmp_path / "typo.csv").write_text("node,socket,core,day,n\n1,0,42,2021-01-05,4320\n")
    before = contents(out / "history")
    with pytest.raises(HarvestError, match="cores"):
        call(out, tmp_path / "typo.csv")
    assert contents(out / "history") == before


def test_it_does_not_replace_the_results_of_a_run_whose_days_it_lacks(fleet, tmp_path):
    with duckdb.connect(str(tmp_path / "results.duckdb")) as results:
        results.execute(
            "CREATE TABLE provenance AS "
            "FROM (VALUES ('software', 'harvest', '1'), ('parameter', 'data', '/old')) t(kind, name, value)"
        )
    with pytest.raises(HarvestError, match="results of a run on /old"):
        call(tmp_path, fleet.folder)

"""The history holds what one run over everything would count, however it was fed."""

import datetime as dt
import itertools
import json
import shutil
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.watch.history import History
from pipeline import killed_at
from watch.feeding import contents, feed, stored

START = int(dt.datetime(2024, 1, 31, tzinfo=dt.UTC).timestamp())
JAN_31, FEB_1 = dt.date(2024, 1, 31), dt.date(2024, 2, 1)


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path


def hours(path, first, stop, sensor="p0_core0_temp", node="a"):
    times = [START + 3600 * hour for hour in range(first, stop)]
    return write(path, node=[node] * len(times), timestamp=times, **{sensor: [40] * len(times)})


def counts(path, day, n, node="a"):
    return write(path, node=[node], socket=[0], core=[0], day=[day], n=[n])


def test_readings_in_any_portions_count_as_one_table_does(tmp_path, con):
    random, size = np.random.default_rng(1), 1500
    socket, core = random.integers(0, 2, size), random.choice([0, 1, 63, 64, 75], size)
    value = random.choice([41, 42, 0, -1, 255, np.nan], size, p=[0.1, 0.1, 0.3, 0.1, 0.1, 0.3])
    value[(socket == 1) & (core == 1)] = np.nan
    times = START + 3600 * random.integers(0, 48, size)
    table = pa.table(
        {
            "node": random.choice(["a", "b", "c"], size),
            "timestamp": times,
            "sensor": [f"p{s}_core{c}_temp" for s, c in zip(socket, core, strict=True)],
            "value": value,
        }
    )
    # The first portion has neither February nor most sensors. The others overlap, and cut through days.
    portions = [(times < START + 40_000) & (core == 0), random.random(size) < 0.5, times % 7200 == 0]
    portions.append(~(portions[0] | portions[1] | portions[2]))
    out = tmp_path / "it's [an] out"
    for number, portion in enumerate(portions):
        pq.write_table(table.filter(portion), tmp_path / f"{number}.parquet")
        feed(out, tmp_path / f"{number}.parquet", cores="76")
    columns = "node, socket, core, day, n, unobserved"
    pq.write_table(table, everything := tmp_path / "all.parquet")
    counted = con.sql(f"SELECT {columns} FROM harvest_counts('{everything}', cores := 76) ORDER BY ALL")
    assert stored(out, columns=columns) == counted.fetchall()


def test_two_halves_add_up_and_the_same_half_twice_does_not(tmp_path):
    feed(tmp_path, hours(tmp_path / "morning.parquet", 0, 12))
    feed(tmp_path, hours(tmp_path / "morning_again.parquet", 0, 12))
    assert stored(tmp_path) == [("a", 0, 0, JAN_31, 12)]
    feed(tmp_path, hours(tmp_path / "evening.parquet", 12, 24))
    assert stored(tmp_path) == [("a", 0, 0, JAN_31, 24)]


def test_a_sensor_that_appears_later_is_no_longer_unobserved_in_earlier_months(tmp_path):
    feed(tmp_path, hours(tmp_path / "january.parquet", 0, 2), cores="3")
    feed(tmp_path, hours(tmp_path / "february.parquet", 24, 26, "p0_core2_temp"), cores="3")
    assert stored(tmp_path, columns="day, unobserved") == [(JAN_31, [1]), (FEB_1, [1])]


def test_the_larger_count_stands_and_the_user_is_told(tmp_path, capsys):
    feed(tmp_path, counts(tmp_path / "whole.parquet", JAN_31, 24, node=7))
    assert "larger count" not in capsys.readouterr().out
    feed(tmp_path, counts(tmp_path / "part.parquet", JAN_31, 10, node="7"))
    assert "1 day(s), from 2024-01-31 on, came with different counts" in capsys.readouterr().out
    assert stored(tmp_path) == [("7", 0, 0, JAN_31, 24)]


def test_parts_of_the_other_tables_merge_alike_in_either_order(tmp_path):
    for name, boot, watts, n in (("early", 100.0, 50.0, 10), ("late", 200.0, 60.0, 14)):
        key = {"node": [1], "day": [JAN_31]}
        counts(tmp_path / name / "daily/d.parquet", JAN_31, n, node=1)
        write(tmp_path / name / "os_all/o.parquet", **key, value=[128 - 4 * (name == "late")], n=[n])
        write(tmp_path / name / "power_all/p.parquet", **key, socket=[0], mean=[watts], count=[n])
        boots = {"boot_min": [boot], "boot_max": [boot], "boot_ndistinct": [1], "boot_n": [n]}
        write(tmp_path / name / "cov_all/c.parquet", **key, **boots, ambient_mean=[watts / 2], ambient_n=[n])
    for order in itertools.permutations(["early", "late"]):
        for name in order:
            feed(out := tmp_path / f"{order[0]}_first", tmp_path / name)
        assert stored(out, "os_all", "value, n") == [(124, 14), (128, 10)]
        assert stored(out, "power_all", "mean, count") == [(60, 14)]
        assert stored(out, "cov_all", "boot_min, boot_max, boot_ndistinct, ambient_mean") == [
            (100, 200, 2, 30)
        ]


def test_only_new_files_are_read_and_only_their_months_written(tmp_path):
    data, january = tmp_path / "data", tmp_path / "out/history/daily/2024-01.parquet"
    counts(data / "1.parquet", JAN_31, 24)
    feed(tmp_path / "out", data)
    before = january.stat()
    counts(data / "2.parquet", FEB_1, 24)
    feed(tmp_path / "out", data)
    assert (january.stat().st_ino, january.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    shutil.rmtree(data)
    data.mkdir()
    feed(tmp_path / "out", data)
    assert [row[3] for row in stored(tmp_path / "out")] == [JAN_31, FEB_1]


def test_a_file_that_comes_alone_keeps_its_nodes_name(tmp_path):
    for node, day in (("cn1", 0), ("cn2", 0), ("cn1", 1)):
        path = tmp_path / f"data/{node}/temps_2024-03-0{day + 1}.parquet"
        write(path, timestamp=[START + 86400 * day], p0_core0_temp=[40])
        if (node, day) != ("cn1", 0):
            feed(tmp_path / "out", tmp_path / "data")
    assert stored(tmp_path / "out", columns="node, day") == [("cn1", JAN_31), ("cn1", FEB_1), ("cn2", JAN_31)]


def test_forgetting_a_day_drops_its_counts_and_its_times(tmp_path):
    out = tmp_path / "out"
    feed(out, hours(tmp_path / "wrong.parquet", 0, 72))
    feed(out, hours(tmp_path / "right.parquet", 24, 30), forget=["2024-02-01", "2024-01"])
    assert [row[3:] for row in stored(out)] == [(FEB_1, 6), (dt.date(2024, 2, 2), 24)]
    with pytest.raises(HarvestError, match="has nothing of 2024-01"):
        feed(out, tmp_path / "right.parquet", forget=["2024-01"])
    (out / "history/daily/2024-02.parquet").unlink()
    with pytest.raises(HarvestError, match=r"2024-02\.parquet is gone.*--forget 2024-02"):
        feed(out, tmp_path / "right.parquet")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"node": ["a"], "socket": [0], "core": [0], "day": [JAN_31], "n": [2.5]},
            "n must be a whole number",
        ),
        ({"node": ["a", "a"], "timestamp": [START, START], "p0_core0_temp": [40, 50]}, "tells nodes apart"),
    ],
)
def test_bad_input_is_refused(tmp_path, columns, message):
    with pytest.raises(HarvestError, match=message):
        feed(tmp_path / "out", write(tmp_path / "bad.parquet", **columns))
    assert contents(tmp_path / "out/history") == {}


def test_the_history_is_old_or_new_wherever_its_change_dies(tmp_path):
    def change(folder, version, names):
        with History(folder) as history:
            for name in "abc":
                path = history.replace(f"{name}/2024-01.parquet")
                if name in names:
                    path.write_text(version)
            history.state.printed = len(version)
            history.commit()

    seen = []
    for step in itertools.count():
        change(folder := tmp_path / str(step), "old", "ab")
        if not killed_at(step, partial(change, folder, "newer", "bc")):
            break
        with History(folder) as history:
            seen.append(
                (history.state.printed, {name[0]: path.read_text() for name, path in history.files().items()})
            )
    old, new = (3, dict.fromkeys("ab", "old")), (5, dict.fromkeys("bc", "newer"))
    assert [state for state, _ in itertools.groupby(seen)] == [old, new]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("format.json", json.dumps({"format_version": 2}), "format version 2"),
        ("format.json", "{", "is damaged"),
        ("notes.txt", "mine", "not a history"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(HarvestError, match=message), History(tmp_path):
        pass
    assert [path.name for path in tmp_path.iterdir()] == [name]

"""One listing of each node's sensors per day is enough to watch a small fleet."""

import datetime as dt
import os

import pytest

from duckdb_harvest.errors import HarvestError
from watch.feeding import call, feed, stored

OFF = {
    "cn1": {2, 3, 8, 9, 14, 15, 20, 21},
    "cn2": {0, 1, 4, 5, 10, 11, 22, 23},
    "cn3": {0, 1, 6, 7, 12, 13, 18, 19},
}


def save(path, silent):
    """As `ipmitool sensor` prints a socket."""
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = ["na | | na" if core in silent else "38.000 | degrees C | ok" for core in range(24)]
    path.write_text("".join(f"p0_core{core}_temp | {cell}{' | na' * 6}\n" for core, cell in enumerate(cells)))
    return path


def test_a_lost_core_is_news(tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    for day in (1, 2, 3):
        for node, off in OFF.items():
            save(data / f"2024-01-0{day}/{node}.txt", off)
    assert call(out, data, sockets="1") == []
    save(data / "2024-01-04/cn1.txt", OFF["cn1"] | {6})
    save(data / "2024-01-04/cn2.txt", range(24))
    save(data / "2024-01-04/cn3.txt", OFF["cn3"])
    assert call(out, data, sockets="1") == [
        "node cn1 socket 0: core 6 fell silent on 2024-01-04 and may be lost; no OS count confirms it "
        "[2024-01-04/cn1/0]",
        "node cn2: fell silent on 2024-01-04 [2024-01-04/cn2/0]",
    ]


def test_the_day_comes_from_the_path_or_else_from_the_files_time(tmp_path):
    save(tmp_path / "data/cn1_20240105.txt", OFF["cn1"])
    save(tmp_path / "data/cn1_2024-01-05T1800.txt", OFF["cn1"])
    noon = dt.datetime(2024, 1, 7, 12, tzinfo=dt.UTC).timestamp()
    os.utime(save(tmp_path / "data/cn1.txt", OFF["cn1"]), (noon, noon))
    feed(tmp_path / "out", tmp_path / "data")
    days = {("cn1", dt.date(2024, 1, day), 1) for day in (5, 7)}
    assert set(stored(tmp_path / "out", columns="node, day, n")) == days


def test_a_listing_with_logical_numbers_is_refused(tmp_path):
    (tmp_path / "cn1.txt").write_text("ibmpowernv-isa-0000\nAdapter: ISA adapter\nChip 0 Core 4:  +52.0°C\n")
    with pytest.raises(HarvestError, match="cn1.txt does not number the cores by their position"):
        feed(tmp_path / "out", tmp_path / "cn1.txt")

import csv

import numpy as np
import pandas as pd
import pytest

from duckdb_harvest.errors import HarvestError

COUNTS = "node,power,nbocc\n1,0,7\n1,400,5\n1,460,5\n2,400,3\n2,400,3\n2,2100,5\n3,0,9\n"


def model(analyse, folder, text, encoding="utf-8"):
    (folder / "counts.csv").write_bytes(text.encode(encoding))
    return analyse("power", folder / "counts.csv", folder / "out")


def test_the_median_must_exceed_half_and_zeros_are_reported(analyse, tmp_path):
    assert model(analyse, tmp_path, COUNTS).sql("FROM power_nodes").fetchall() == [
        (1, 10, 7, 400, 460, 460, False),
        (2, 11, 0, 400, 400, 2100, True),
        (3, 0, 9, None, None, None, None),
    ]
    files = tmp_path / "out/power"
    assert (files / "simgrid.csv").read_text() == "node,min_power,max_power\n1,400,460\n2,400,2100\n"
    assert (files / "simgrid_lazy.csv").read_text() == "node,min_power,max_power\n2,400,2100\n"


def test_counts_as_a_spreadsheet_saves_them(analyse, tmp_path):
    saved = "Power counts\r\n\r\nNode;Power;NbOcc\r\n1;400,5;5\r\n1;460;4\r\n"
    results = model(analyse, tmp_path, saved, "utf-16")
    assert results.sql("FROM power_histogram").fetchall() == [(1, 400.5, 5), (1, 460, 4)]


def test_raw_readings_give_numpys_model(analyse, write_metric, tmp_path):
    random = np.random.default_rng(0)
    raw = pd.DataFrame({"timestamp": pd.date_range("2022-08-01", periods=900, freq="20s", tz="UTC")})
    raw["node"] = random.integers(0, 6, len(raw))
    raw["value"] = (20 * random.integers(12, 20 + 4 * raw.node) * (raw.index % 50 > 0)).astype("int32")
    write_metric(tmp_path / "archive", "total_power", raw)
    expected = []
    for node, watts in raw.groupby("node").value:
        kept = np.sort(watts[watts > 0])
        median = kept[len(kept) // 2]
        expected.append((node, len(kept), len(watts) - len(kept), kept[0], median, kept[-1], median < 450))
    assert {row[-1] for row in expected} == {True, False}
    assert (
        analyse("power", tmp_path / "archive", tmp_path / "out").sql("FROM power_nodes").fetchall()
        == expected
    )


def test_a_name_like_a_formula_stays_text(analyse, tmp_path):
    model(analyse, tmp_path, 'node,power,nbocc\n"=SUM(1,2)",500,1\n')
    with (tmp_path / "out/power/simgrid.csv").open() as file:
        assert list(csv.reader(file))[1] == ["'=SUM(1,2)", "500", "500"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,power\n1,400\n", "has no column nbocc"),
        (COUNTS + "4,400,-1\n", "node '4', power '400' and nbocc '-1'"),
        (COUNTS + "4,400,0.5\n", "a whole count"),
        (COUNTS + "4,,2\n", "node '4', power ''"),
    ],
)
def test_bad_counts_are_named_and_leave_the_old_results(analyse, tmp_path, text, message):
    model(analyse, tmp_path, COUNTS)
    old = (tmp_path / "out/power.duckdb").read_bytes()
    with pytest.raises(HarvestError, match=message):
        model(analyse, tmp_path, text)
    assert (tmp_path / "out/power.duckdb").read_bytes() == old

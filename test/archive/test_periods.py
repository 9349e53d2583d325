"""`months`, `start` and `stop` give what an archive of those rows alone would."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from archive.test_local_months import write_local_months
from archive.trees import EXADATA, SMALL, counts, file_of, presence, replace, samples, write, write_month


def within(table, start, stop):
    start, stop = (
        pa.scalar(int(np.datetime64(time, "ms").astype(np.int64)), pa.timestamp("ms", "UTC"))
        for time in (start, stop)
    )
    return table.filter(
        pc.and_(pc.greater_equal(table["timestamp"], start), pc.less(table["timestamp"], stop))
    )


def write_cores(root, table, period=None, unit="ms", **options):
    for core in range(3):
        own = replace(
            table, value=pa.array(np.random.default_rng(core).integers(30, 60, len(table)), pa.int32())
        )
        own = within(own, *period) if period else own
        write(
            file_of(root, core),
            replace(own, timestamp=own["timestamp"].cast(pa.timestamp(unit, "UTC"))),
            **options,
        )


@pytest.mark.parametrize(
    "options", [EXADATA, {"row_group_size": 500, "unit": "ns"}, {"write_statistics": False}]
)
@pytest.mark.parametrize(
    "period",
    [
        ("2022-08-11", "2022-08-12"),
        ("2022-08-10 00:20:20", "2022-08-11 23:30:00.001"),
        ("2022-01-01", "2023-01-01"),
    ],
)
@pytest.mark.parametrize("function", ["harvest_presence", "residual_corr"])
def test_a_period_is_the_archive_of_its_rows(con, tmp_path, function, period, options):
    table = samples(days=(2, 0, 1), slots=600)
    write_cores(tmp_path / "whole", table, **options)
    write_cores(tmp_path / "cut", table, period, **options)
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    found = con.execute(
        f"FROM {function}(?, {SMALL}, start := ?, stop := ?)", [str(tmp_path / "whole"), *period]
    )
    assert (
        found.fetchall()
        == con.execute(f"FROM {function}(?, {SMALL})", [str(tmp_path / "cut")]).fetchall()
        != []
    )


@pytest.mark.parametrize("function", ["harvest_presence", "residual_corr"])
@pytest.mark.parametrize(
    "period", [("2022-08-10 12:00", "2022-08-10 13:00"), ("2022-08-20", "2022-08-21"), ("2021-01-01",) * 2]
)
def test_a_period_without_samples_has_no_rows(con, tmp_path, function, period):
    write_month(tmp_path)
    assert (
        con.execute(
            f"FROM {function}(?, {SMALL}, start := ?, stop := ?)", [str(tmp_path), *period]
        ).fetchall()
        == []
    )


def test_only_the_days_of_the_period_must_be_complete(con, tmp_path):
    write_month(tmp_path)
    write(file_of(tmp_path, 1), samples(days=(0, 1)))
    assert presence(con, tmp_path, f"{SMALL}, stop := DATE '2022-08-12'") == counts(con, samples(days=(0, 1)))
    with pytest.raises(duckdb.Error, match="Lacking 2022-08-12"):
        presence(con, tmp_path, f"{SMALL}, start := DATE '2022-08-11'")


def test_a_period_takes_its_hours_from_both_months_that_hold_them(con, tmp_path):
    write_local_months(tmp_path, east_hours=2)
    day = presence(con, tmp_path, f"{SMALL}, start := '2022-07-31', stop := '2022-08-01'")
    assert day == presence(con, tmp_path, tail="WHERE day = '2022-07-31'")
    assert {row[5] for row in day} == {24}


def test_a_broken_month_outside_the_choice_does_no_harm(con, tmp_path):
    write_month(tmp_path)
    write_month(tmp_path, month="22-09", cores=2)
    for choice in ("months := '22-08'", "months := ['22-0[5-8]']", "stop := '2022-09-01'"):
        assert presence(con, tmp_path, f"{SMALL}, {choice}") == counts(con)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("months := '22-8'", "months has '22-8', which matches nothing"),
        ("start := 'monday'", "start must be a date or a time such as .*, not 'monday'"),
        ("start := '2022-08-02', stop := '2022-08-01'", "start is after stop"),
        ("shared_days := 'twice'", "shared_days must be one of 'once', 'both'"),
    ],
)
def test_a_wrong_choice_is_named(con, tmp_path, choice, message):
    write_month(tmp_path)
    with pytest.raises(duckdb.Error, match=f"harvest_presence: {message}"):
        presence(con, tmp_path, f"{SMALL}, {choice}")

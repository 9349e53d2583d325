"""Archives whose months follow local time, so that a UTC day is filed under two of them."""

import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from archive.trees import (
    DAY_MS,
    EXADATA,
    SMALL,
    counts,
    file_of,
    pack,
    presence,
    samples,
    samples_in,
    write,
    write_month,
)

AUGUST_MS, HOUR_MS = 1_659_312_000_000, 3_600_000


def hourly(start, stop):
    times = np.tile(np.arange(start, stop, HOUR_MS), 2)
    return pa.table(
        {
            "timestamp": pa.array(times, pa.timestamp("ms", "UTC")),
            "value": pa.array(np.full(len(times), 40), pa.int32()),
            "node": np.repeat(["9", "10"], len(times) // 2),
        }
    )


def write_local_months(root, east_hours, repeated_hours=0, **options):
    """Two days on each side of the local midnight that starts August. Gives all the samples."""
    cut = AUGUST_MS - east_hours * HOUR_MS
    write_month(root, hourly(AUGUST_MS - 2 * DAY_MS, cut + repeated_hours * HOUR_MS), "22-07", **options)
    write_month(root, hourly(cut, AUGUST_MS + 2 * DAY_MS), "22-08", **options)
    return hourly(AUGUST_MS - 2 * DAY_MS, AUGUST_MS + 2 * DAY_MS)


def by_utc_month(con, samples):
    return sorted((row[4].strftime("%y-%m"), *row[1:]) for row in counts(con, samples))


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(("east_hours", "repeated_hours"), [(2, 0), (-8, 0), (2, 1), (2, 5), (0, 30)])
def test_a_shared_day_comes_out_once_and_whole(con, tmp_path, east_hours, repeated_hours, statistics):
    samples = write_local_months(tmp_path, east_hours, repeated_hours, **EXADATA, write_statistics=statistics)
    expected = by_utc_month(con, samples)
    assert {row[5] for row in expected} == {24}
    assert presence(con, tmp_path) == expected
    for month in ("22-07", "22-08"):
        own = [row for row in expected if row[0] == month]
        assert presence(con, tmp_path, tail=f"WHERE year_month = '{month}'") == own


def test_the_maps_follow_from_a_tar_beside_a_folder(con, tmp_path):
    write_local_months(tmp_path, 2)
    shutil.rmtree(pack(tmp_path / "year_month=22-08", tmp_path / "22-08.tar").with_name("year_month=22-08"))
    con.execute(f"CREATE TABLE presence AS FROM harvest_presence('{tmp_path}', {SMALL})")
    maps = "disable_map('presence', cores := 4, active := 3, slice_cores := 1, samples_per_day := 24)"
    assert con.sql(f"SELECT node, pattern, clean_days FROM {maps}").fetchall() == [
        (9, "1110", 4),
        (10, "1110", 4),
    ]


def test_a_month_keeps_what_no_neighbour_can_take(con, tmp_path):
    write_local_months(tmp_path, 2)
    alone = counts(con, hourly(AUGUST_MS - 2 * HOUR_MS, AUGUST_MS + 2 * DAY_MS))
    assert presence(con, tmp_path / "year_month=22-08") == alone
    shutil.rmtree(next(tmp_path.glob("year_month=22-07/*/metric=p0_core1_temp")))
    assert presence(con, tmp_path, f"{SMALL}, on_incomplete := 'skip'") == alone
    assert presence(con, tmp_path, tail="WHERE year_month = '22-08'") == alone


def test_a_neighbours_samples_hide_no_absent_day(con, tmp_path):
    write_month(tmp_path)
    write(file_of(tmp_path, 1), samples(days=[0, 2]))
    write_month(tmp_path, pa.concat_tables([samples_in("22-09"), samples(days=[1], slots=2)]), "22-09")
    with pytest.raises(duckdb.Error, match="month 22-08 is incomplete.*Lacking 2022-08-11.*p0_core1_temp"):
        presence(con, tmp_path)

"""What a second run reads, and what a killed or refused one leaves."""

import itertools
import json
import os
import shutil
from functools import partial

import pyarrow.parquet as pq
import pytest

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.ingest_store import Store
from ingest import fleet
from ingest.fleet import file_of, months_read, tables, update
from ingest.partitions import spoil
from pipeline import killed_at, run_scripts


def without(month, files):
    return {name: content for name, content in files.items() if month not in name}


def test_a_moved_archive_and_other_parameters_read_nothing(data_and_out, expected, capsys):
    store = update(*data_and_out, seed="5", threshold="0.5", on_incomplete="skip")
    assert months_read(capsys) == []
    assert tables(store) == expected


def test_only_new_and_changed_months_are_read(data_and_out, tmp_path, capsys):
    data, out = data_and_out
    fleet.write_month(data, "22-09")
    fleet.write_month(data, "22-07", seed=1)
    store = update(data, out)
    assert months_read(capsys) == ["22-07", "22-09"]
    assert tables(store) == tables(update(data, tmp_path / "afresh"))


def test_a_change_shows_in_the_footer_or_in_the_time(data_and_out, capsys):
    data, out = data_and_out
    path = file_of(data, "22-06", "ambient")
    before = path.stat()
    pq.write_table(pq.ParquetFile(path).read()[1:], path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    file_of(data, "22-08", "p0_core3_temp").touch()
    update(data, out)
    assert months_read(capsys) == ["22-06", "22-08"]


def test_a_changed_parameter_reads_the_months_that_it_affects(data_and_out, capsys):
    store = update(*data_and_out, thermal_months='["22-06", "22-08"]')
    assert months_read(capsys) == ["22-07"]
    assert not (store / "thermal/thermal_22-07.parquet").exists()
    update(*data_and_out, thermal_months="[]", node_type="VARCHAR")
    assert months_read(capsys) == list(fleet.MONTHS)


def test_a_damaged_store_mends_itself(data_and_out, expected, capsys):
    store = data_and_out[1] / "store"
    (store / "daily/daily_22-06.parquet").write_bytes(b"cut")
    (store / "records/22-07.json").write_text("{")
    assert tables(update(*data_and_out)) == expected
    assert months_read(capsys) == ["22-06", "22-07"]


@pytest.mark.parametrize(
    ("marker", "message"), [('{"format_version": 2}', "format version 2"), ("", "not a store")]
)
def test_a_folder_that_is_not_ours_is_left_alone(data_and_out, expected, marker, message):
    store = data_and_out[1] / "store"
    assert json.loads((store / "format.json").read_text()) == {"format_version": 1}
    (store / "format.json").write_text(marker)
    with pytest.raises(HarvestError, match=message):
        update(*data_and_out)
    assert tables(store) == expected


def test_a_month_is_old_or_new_wherever_its_replacement_dies(tmp_path):
    def replace_month(folder, version, names):
        with Store(folder) as store:
            for name in names:
                (store.work / "month" / name).mkdir(parents=True)
                (store.work / "month" / name / f"{name}_22-08.parquet").write_text(version)
            store.put("22-08", store.work / "month", {"version": version})

    old = {f"{name}/{name}_22-08.parquet": b"old" for name in "abc"}
    new = {f"{name}/{name}_22-08.parquet": b"newer" for name in "ab"}
    seen = []
    for step in itertools.count():
        folder = tmp_path / str(step)
        replace_month(folder, "old", "abc")
        if not killed_at(step, partial(replace_month, folder, "newer", "ab")):
            break
        with Store(folder) as store:
            seen.append(store.records()["22-08"]["version"])
        assert tables(folder) == {"old": old, "newer": new}[seen[-1]]
    assert [version for version, _ in itertools.groupby(seen)] == ["old", "newer"]


FAULTS = {
    "Missing: p0_core2_temp": lambda data: file_of(data, "22-07", "p0_core2_temp").unlink(),
    "metric=ambient": lambda data: file_of(data, "22-07", "ambient").write_bytes(b""),
    "damaged": lambda data: spoil(file_of(data, "22-07", "p0_core1_temp")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_refused_month_fails_the_run_unless_it_is_skipped(data_and_out, expected, tmp_path, capsys, fault):
    data, out = data_and_out
    FAULTS[fault](data)
    shutil.rmtree(out)
    with pytest.raises(HarvestError, match=f"(?s)could not read 22-07.*{fault}.*--set on_incomplete=skip"):
        update(data, out)
    assert tables(out / "store") == without("22-07", expected)

    store = update(data, out, on_incomplete="skip")
    assert "Month 22-07 is skipped" in capsys.readouterr().out
    assert tables(store).keys() == {*without("22-07", expected), "months/months_22-07.parquet"}
    results = run_scripts(tmp_path, ["inputs/input_files.sql", "inputs/archive_months.sql"], tables=store)
    assert results.execute("SELECT status, contains(reason, ?) FROM archive_months", [fault]).fetchall() == [
        ("complete", None),
        ("skipped", True),
        ("complete", None),
    ]


def test_a_month_that_was_allowed_in_is_judged_again(data_and_out, capsys):
    data, out = data_and_out
    file_of(data, "22-07", "p0_core2_temp").unlink()
    for forget, read in ((["22-07"], ["22-07"]), ([], [])):
        store = update(data, out, forget=forget, on_incomplete="allow")
        assert months_read(capsys) == read
    assert set(pq.read_table(store / "daily/daily_22-07.parquet")["complete"].to_pylist()) == {False}
    with pytest.raises(HarvestError, match="could not read 22-07"):
        update(data, out)


def test_skipping_every_month_is_an_error(finished, tmp_path):
    data, out = finished / "data", tmp_path
    with pytest.raises(HarvestError, match="every month was skipped"):
        update(data / "year_month=22-07", out, on_incomplete="skip", cores="5")

"""The store may be the only copy of a month, so nothing but --forget takes one away."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from duckdb_harvest import pipeline
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from ingest import fleet
from ingest.fleet import file_of, months_read, tables, update
from pipeline import harvest, open_results
from study.runs import FEW_DRAWS

# Release 0.1.0 wrote it from fleet.write_month(root, "22-05"). Never write it again.
FORMAT_1 = Path(__file__).parent / "store_format_1"


def test_a_typo_removes_nothing(data_and_out, expected):
    with pytest.raises(HarvestError, match="could not read 22-06, 22-07, 22-08"):
        update(*data_and_out, cores="42")
    with pytest.raises(HarvestError, match="cannot serve either: it was stored with cores=4"):
        update(*data_and_out, cores="42", on_incomplete="skip")
    assert tables(data_and_out[1] / "store") == expected


def test_a_metric_that_is_absent_for_a_moment_removes_nothing(data_and_out, expected, capsys):
    data, out = data_and_out
    file_of(data, "22-07", "p0_core2_temp").unlink()
    with pytest.raises(HarvestError, match="could not read 22-07"):
        update(data, out)
    for on_incomplete in ("skip", "allow"):
        assert tables(update(data, out, on_incomplete=on_incomplete)) == expected
        assert "The stored month stays" in capsys.readouterr().out


def drop_last_rows(data):
    for path in data.glob("year_month=22-07/*/metric=p0_core*/*.parquet"):
        pq.write_table(pq.ParquetFile(path).read()[:-1], path)


@pytest.mark.parametrize(
    ("loss", "what"),
    [
        (lambda data: file_of(data, "22-07", "p0_power").unlink(), "in power_all/"),
        (drop_last_rows, "samples"),
    ],
)
def test_a_poorer_copy_replaces_a_month_only_on_request(data_and_out, expected, tmp_path, capsys, loss, what):
    data, out = data_and_out
    loss(data)
    assert tables(update(data, out)) == expected
    assert f"{what}, and the store has" in capsys.readouterr().out
    assert (
        tables(update(data, out, forget=["22-07"])) == tables(update(data, tmp_path / "afresh")) != expected
    )


def test_months_that_left_the_input_stay_until_they_are_forgotten(data_and_out, expected, capsys):
    data, out = data_and_out
    assert tables(update(data / "year_month=22-08", out)) == expected
    assert "22-08: 22-06, 22-07\n" in capsys.readouterr().out
    for month in fleet.MONTHS:
        shutil.rmtree(data / f"year_month={month}")
    with pytest.raises(HarvestError, match="has no month 22-6; it has 22-06, 22-07, 22-08"):
        update(data, out, forget=["22-07", "22-6"])
    left = tables(update(data, out, forget=["22-07"]))
    assert left == {name: content for name, content in expected.items() if "22-07" not in name}


def test_a_kept_month_that_cannot_serve_stops_the_run_before_any_is_read(data_and_out, expected, capsys):
    data, out = data_and_out
    shutil.rmtree(data / "year_month=22-06")
    with pytest.raises(HarvestError, match="Month 22-06 is no longer .* stored with node_type=INTEGER"):
        update(data, out, node_type="VARCHAR")
    assert (months_read(capsys), tables(out / "store")) == ([], expected)
    (out / "store/records/22-06.json").write_text("{")
    with pytest.raises(HarvestError, match="Month 22-06 is no longer .* files are damaged"):
        update(data, out)
    assert tables(out / "store") == expected


def test_a_table_that_is_not_ours_is_neither_deleted_nor_analysed(data_and_out):
    stray = data_and_out[1] / "store/daily/mine.parquet"
    stray.write_text("mine")
    with pytest.raises(HarvestError, match="did not write .*mine.parquet"):
        update(*data_and_out)
    assert stray.read_text() == "mine"


@pytest.mark.parametrize("link", ["22-09.tar", "year_month=22-08/plugin=ipmi_pub/metric=p1_power"])
def test_a_dangling_link_is_an_error(data_and_out, link):
    data, out = data_and_out
    (data / "loop").symlink_to(data)
    (data / link).symlink_to("on_tape")
    with pytest.raises(HarvestError, match=f"{link} is a link to nothing"):
        pipeline.run(Shell(fleet.FLEET), data, out)


def test_a_month_of_format_1_serves_beside_new_ones(finished, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "out/store")
    (tmp_path / "fleet.sql").write_text(fleet.FLEET)
    settings = [f"--set={name}={value}" for name, value in FEW_DRAWS.items()]
    data = finished / "data/year_month=22-06"
    process = harvest("run", data, "--out", "out", "--fleet", "fleet.sql", *settings, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert "22-06: 22-05\n" in process.stdout
    assert tables(FORMAT_1).items() <= tables(tmp_path / "out/store").items()
    with open_results(tmp_path / "out/results.duckdb") as results:
        months = results.sql("SELECT year_month, samples FROM archive_months").fetchall()
        maps = results.sql("SELECT node, disabled_cores, clean_days FROM maps").fetchall()
    assert months == [("22-05", 3 * 3 * 48), ("22-06", 3 * 3 * 48)]
    assert maps == [(9, [0], 4), (10, [1], 4), (100, [2], 4)]

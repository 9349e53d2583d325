"""Absent or damaged data never reads as a disabled core."""

import re
import shutil
from datetime import date
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive.trees import (
    SMALL,
    counts,
    file_of,
    inventory,
    pack,
    presence,
    replace,
    samples,
    write,
    write_month,
)

FUZZ_FINDINGS = Path(__file__).parents[1] / "fuzz" / "found"
TABLE = samples()
SKIP, ALLOW = f"{SMALL}, on_incomplete := 'skip'", f"{SMALL}, on_incomplete := 'allow'"
NAN_ON_MIDDLE_DAY = np.where(np.arange(len(TABLE)) // 120 == 1, np.nan, 40)

# What core 1 has instead of its samples, what the error says, and whether the footers show it.
ABSENCES = {
    "no file": (None, "Missing: p0_core1_temp", True),
    "no rows": (TABLE.slice(0, 0), "Without samples: p0_core1_temp", True),
    "no columns": (pa.table({"other": []}), "Without samples: p0_core1_temp", True),
    "all null": (
        replace(TABLE, value=pa.nulls(len(TABLE), pa.int32())),
        "Without samples: p0_core1_temp",
        True,
    ),
    "all nan": (replace(TABLE, value=np.full(len(TABLE), np.nan)), "Without samples: p0_core1_temp", False),
    "stops early": (samples(days=[0]), "Lacking 2022-08-12.*p0_core1_temp", True),
    "starts late": (samples(days=[1, 2]), "Lacking 2022-08-10.*p0_core1_temp", True),
    "lacks a day": (samples(days=[0, 2]), "Lacking 2022-08-11.*p0_core1_temp", False),
    "a day of nan": (replace(TABLE, value=NAN_ON_MIDDLE_DAY), "Lacking 2022-08-11.*p0_core1_temp", False),
}


def month_with(root, table, **options):
    folder = write_month(root, **options)
    if table is None:
        file_of(root, 1).unlink()
    else:
        write(file_of(root, 1), table, **options)
    return folder


@pytest.mark.parametrize("name", ABSENCES)
def test_absent_data(con, tmp_path, name):
    table, message, in_footers = ABSENCES[name]
    month_with(tmp_path, table)
    write_month(tmp_path, month="22-09")
    with pytest.raises(duckdb.Error, match=f"harvest_presence: month 22-08.*2 of 3 metrics.*{message}"):
        presence(con, tmp_path)
    assert presence(con, tmp_path, SKIP) == counts(con, month="22-09")
    allowed = presence(con, tmp_path, ALLOW, "WHERE core <> 1")
    expected = counts(con, complete=False) + counts(con, month="22-09")
    assert allowed == [row for row in expected if row[3] != 1]
    missing = ["p0_core1_temp"] if in_footers else []
    assert inventory(con, tmp_path) == [("22-08", not in_footers, missing), ("22-09", True, [])]


def test_without_statistics_the_scan_finds_a_metric_that_stops_early(con, tmp_path):
    month_with(tmp_path, samples(days=[0, 1]), write_statistics=False)
    assert inventory(con, tmp_path, "complete, first_day") == [(True, None)]
    with pytest.raises(duckdb.Error, match="Lacking 2022-08-12.*p0_core1_temp"):
        presence(con, tmp_path)


def test_a_day_that_every_metric_lacks_is_an_outage(con, tmp_path):
    write_month(tmp_path, samples(days=[0, 2]))
    assert presence(con, tmp_path) == counts(con, samples(days=[0, 2]))


def test_only_the_first_socket(con, tmp_path):
    write_month(tmp_path, cores=24)
    with pytest.raises(duckdb.Error, match="24 of 48 metrics.*Missing: p1_core0_temp.*p1_core23_temp"):
        presence(con, tmp_path, "")
    assert presence(con, tmp_path, "sockets := 1") == counts(con, cores=24)


def test_an_empty_month_folder_is_an_incomplete_month(con, tmp_path):
    (tmp_path / "year_month=22-08").mkdir()
    for path in [tmp_path, tmp_path / "year_month=22-08"]:
        with pytest.raises(duckdb.Error, match="month 22-08.*0 of 3"):
            presence(con, path)


@pytest.mark.parametrize("fault", ["no file", "lacks a day"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM p",
        "SELECT year_month FROM p LIMIT 1",
        "SELECT n FROM p WHERE core = 0 AND socket = 0",
        "FROM p WHERE day = '2022-08-10' AND node = 9",
        "FROM p WHERE year_month = '22-08' AND complete LIMIT 1",
    ],
)
def test_no_query_gets_past_the_gate(con, tmp_path, fault, query):
    month_with(tmp_path, ABSENCES[fault][0])
    con.execute(f"CREATE VIEW p AS FROM harvest_presence('{tmp_path}', {SMALL})")
    with pytest.raises(duckdb.Error, match="p0_core1_temp"):
        con.execute(query).fetchall()


def test_a_later_month_is_refused_before_an_earlier_one_is_counted(con, tmp_path):
    write_month(tmp_path, month="22-07")
    month_with(tmp_path, None)
    with pytest.raises(duckdb.Error, match="month 22-08"):
        presence(con, tmp_path, tail="LIMIT 1")


def test_unobserved_positions_are_not_missed(con, tmp_path):
    month_with(tmp_path, None)
    options = f"{SMALL}, unobserved := [1]"
    assert presence(con, tmp_path, options) == [row for row in counts(con) if row[3] != 1]
    assert inventory(con, tmp_path, "complete, missing, unobserved", options) == [(True, [], [1])]
    with pytest.raises(duckdb.Error, match="1 of 2 metrics.*p0_core1_temp"):
        presence(con, tmp_path, f"{SMALL}, unobserved := [2]")


def overwrite(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def chunk_start(data, column):
    chunk = pq.read_metadata(pa.BufferReader(data)).row_group(0).column(column)
    return chunk.dictionary_page_offset or chunk.data_page_offset


DAMAGE = {
    "last 20 bytes lost": lambda data: data[:-20],
    "first 20 bytes lost": lambda data: data[20:],
    "empty": lambda data: b"",
    "zeros": lambda data: bytes(len(data)),
    "an error page": lambda data: b"<html>404</html>",
    "huge footer": lambda data: data[:-8] + b"\xff\xff\xff\x7fPAR1",
    "footer": lambda data: overwrite(
        data, len(data) - 8 - int.from_bytes(data[-8:-4], "little"), b"\xff" * 30
    ),
    "page header": lambda data: overwrite(data, 4, b"\xff" * 12),
    "timestamp page": lambda data: overwrite(data, chunk_start(data, 1) - 200, bytes(200)),
    "node page": lambda data: overwrite(data, chunk_start(data, 2) + 10, b"\xff" * 20),
}


@pytest.mark.parametrize("codec", ["zstd", "none", "gzip"])
@pytest.mark.parametrize("name", DAMAGE)
def test_damage_names_the_file(con, tmp_path, name, codec):
    write_month(tmp_path, compression=codec, use_dictionary=["node"])
    file = file_of(tmp_path, 1)
    file.write_bytes(DAMAGE[name](file.read_bytes()))
    for options in [SMALL, ALLOW]:
        with pytest.raises(duckdb.Error, match="p0_core1_temp/a_0.parquet' .*damaged"):
            presence(con, tmp_path, options)
    assert presence(con, tmp_path, SKIP) == []


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize(
    ("encoding", "stream"), [("DELTA_LENGTH_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 1)]
)
def test_a_page_that_claims_a_trillion_lengths_is_refused(con, tmp_path, version, encoding, stream):
    options = {"compression": "none", "use_dictionary": False, "column_encoding": {"node": encoding}}
    write_month(tmp_path, data_page_version=version, **options)
    file = file_of(tmp_path, 1)
    data = file.read_bytes()
    # Blocks of 128 in 4 miniblocks, then the count of 360.
    count = list(re.finditer(b"\x80\x01\x04\xe8\x02", data))[stream].start() + 3
    file.write_bytes(overwrite(data, count, b"\xff\xff\xff\xff\xff\x3f\x00"))
    with pytest.raises(duckdb.Error, match="p0_core1_temp/a_0.parquet.*more lengths"):
        presence(con, tmp_path)


@pytest.mark.parametrize("found", sorted(FUZZ_FINDINGS.glob("*.parquet")), ids=lambda path: path.stem)
def test_what_the_fuzzer_found_is_an_error_that_names_the_file(con, tmp_path, found):
    shutil.copy(found, file_of(tmp_path, 0))
    with pytest.raises(duckdb.Error, match="p0_core0_temp/a_0.parquet' is damaged"):
        presence(con, tmp_path, "sockets := 1, cores := 1, node_type := 'VARCHAR'")


def test_a_checksum_catches_what_still_decodes(con, tmp_path):
    write_month(tmp_path, compression="none", use_dictionary=False, write_page_checksum=True)
    file = file_of(tmp_path, 1)
    data = file.read_bytes()
    at = data.index(TABLE["timestamp"].cast("int64")[5].as_py().to_bytes(8, "little"))
    file.write_bytes(overwrite(data, at, bytes([data[at] ^ 1])))
    with pytest.raises(duckdb.Error, match="p0_core1_temp/a_0.parquet.*checksum"):
        presence(con, tmp_path)


@pytest.mark.parametrize("options", [SMALL, SKIP, ALLOW])
@pytest.mark.parametrize("fault", ["no file", "lacks a day", "last 20 bytes lost", "timestamp page"])
@pytest.mark.parametrize("broken", ["folder", "tar"])
def test_a_month_counts_once_from_its_complete_copy(con, tmp_path, broken, fault, options):
    sound, faulty, root = write_month(tmp_path / "sound"), tmp_path / "faulty", tmp_path / "root"
    if fault in ABSENCES:
        month_with(faulty, ABSENCES[fault][0])
    else:
        write_month(faulty)
        file_of(faulty, 1).write_bytes(DAMAGE[fault](file_of(faulty, 1).read_bytes()))
    # More rows, so that the faulty copy is tried first where its footers pass.
    write(file_of(faulty, 0, name="a_1.parquet"), samples(nodes=["1", "2", "3", "4"]))
    folder, packed = (faulty / sound.name, sound) if broken == "folder" else (sound, faulty / sound.name)
    pack(packed, root / "22-08.tar")
    shutil.copytree(folder, root / sound.name)
    assert presence(con, root, options) == counts(con)


def test_inventory_describes_the_best_copy(con, tmp_path):
    folder = write_month(tmp_path)
    tar = pack(folder, tmp_path / "22-08.tar")
    file_of(tmp_path, 1).write_bytes(b"")
    days = date(2022, 8, 10), date(2022, 8, 12)
    assert inventory(con, tmp_path, "*") == [("22-08", True, [], 3, 1080, *days, [], str(tar), 2, None)]
    [(missing, files, reason)] = inventory(con, folder, "missing, files, reason")
    assert (missing, files) == (["p0_core1_temp"], 3)
    assert "p0_core1_temp/a_0.parquet' is damaged (it has 0 bytes)" in reason

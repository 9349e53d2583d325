"""Files and folders as sources: each gives what its reader gives when that is called by hand."""

import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

LISTINGS = Path(__file__).parents[1] / "fleets/listings"
FUNCTIONS = ["disable_map", "harvest_socket_days", "harvest_transitions"]
OFF = [2, 3, 8, 9, 14, 15, 20, 21]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def counts(con):
    """Three nodes for eight days, of which node 1 gets another die on the fifth."""
    con.execute("""
        CREATE TABLE counts AS
        SELECT node, 0 AS socket, (core + 2 * node + if(node = 1 AND d >= 4, 8, 0)) % 24 AS core,
            DATE '2022-08-28' + d::INTEGER AS day, 24 AS n
        FROM range(3) AS nodes(node), range(12, 28) AS cores(core), range(8) AS days(d)""")


def assert_same(con, source, table, changes=1):
    for function in FUNCTIONS:
        found, expected = (
            con.execute(f"FROM {function}(?) ORDER BY ALL", [name]).fetchall() for name in (source, table)
        )
        assert found == expected
        assert len(found) == changes if function == "harvest_transitions" else found


def test_an_archive_however_it_is_named(con, exadata):
    Path("exadata").symlink_to(exadata)
    with tarfile.open("22-08.tar", "w") as tar:
        tar.add(exadata / "year_month=22-08", "year_month=22-08")
    con.execute("CREATE TABLE counts AS FROM harvest_presence('exadata/')")
    assert_same(con, "exadata/", "counts", len(con.sql("FROM harvest_transitions('counts')").fetchall()))
    con.execute("CREATE TABLE august AS FROM harvest_presence('22-08.tar')")
    expected = con.sql("FROM disable_map('august')").fetchall()
    for name in ["22-08.tar", "*.tar", "exadata/year_month=22-08", "exadata/*=22-08/*/*/*.parquet"]:
        assert con.execute("FROM disable_map(?)", [name]).fetchall() == expected, name


@pytest.mark.parametrize("name", ["exadata/", "exadata/*/*/*/*.parquet"])
def test_an_archive_stays_behind_the_gate(con, exadata, name):
    shutil.copytree(exadata, "exadata")
    shutil.rmtree(next(Path("exadata").glob("*/*/metric=p0_core5_temp")))
    with pytest.raises(duckdb.Error, match="harvest_presence: .*p0_core5_temp"):
        con.execute("FROM disable_map(?)", [name])


def test_a_folder_of_count_tables(con, counts):
    Path("it's [1]/daily").mkdir(parents=True)
    Path("it's [1]/README.md").write_text("Counts")
    con.execute("COPY (FROM counts WHERE month(day) = 8) TO 'it''s [1]/daily/a.parquet'")
    con.execute("COPY (FROM counts WHERE month(day) = 9) TO 'it''s [1]/daily/b.parquet'")
    assert_same(con, "it's [[]1]/", "counts")


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_day_that_two_months_of_a_store_share_counts_once(con, counts, is_whole):
    for folder in ("daily", "months"):
        Path("store", folder).mkdir(parents=True)
    shared = f"SELECT * REPLACE (if(day = '2022-08-31' AND NOT {is_whole}, 12, n) AS n) FROM counts"
    con.execute(f"""
        COPY ({shared} WHERE day <= '2022-08-31') TO 'store/daily/a.parquet';
        COPY ({shared} WHERE day >= '2022-08-31') TO 'store/daily/b.parquet';
        COPY (
            FROM (VALUES
                ('22-08', DATE '2022-08-28', DATE '2022-08-31', NULL),
                ('22-09', DATE '2022-08-31', DATE '2022-09-04', if({is_whole}, ['22-08'], []))
            ) AS months(year_month, first_day, last_day, counted_with)
        ) TO 'store/months/all.parquet'""")
    assert_same(con, "store/", "counts")


def test_a_folder_is_read_through_partitions_and_links(con, counts):
    con.execute("""
        COPY (SELECT *, strftime(day, '%y-%m') AS year_month FROM counts)
        TO 'saved' (FORMAT parquet, PARTITION_BY year_month)""")
    Path("saved/year_month=22-09").rename("elsewhere")
    Path("saved/year_month=22-09").symlink_to("../elsewhere")
    Path("saved/_SUCCESS").touch()
    assert_same(con, "saved/", "counts")


@pytest.mark.parametrize("name", ["readings", "readings.csv", "readings.parquet"])
def test_readings(con, counts, name):
    con.execute("""
        CREATE TABLE readings AS
        SELECT node, day + to_hours(hour) AS timestamp, format('p0_core{}_temp', core) AS sensor, 40 AS value
        FROM counts, range(24) AS hours(hour)""")
    if name != "readings":
        con.execute(f"COPY readings TO '{name}'")
    con.execute("CREATE TABLE counted AS FROM harvest_counts(?)", [name])
    assert_same(con, name, "counted")


def test_listings_by_file_glob_and_folder(con):
    Path("listings").mkdir()
    for node, listing in {
        "a.txt": "freeipmi.txt",
        "b.json": "redfish_thermal.json",
        "c": "freeipmi.txt",
    }.items():
        shutil.copy(LISTINGS / listing, Path("listings", node))
    con.execute("CREATE TABLE sensors AS FROM harvest_sensors('listings/*')")
    assert_same(con, "listings/", "sensors", changes=0)
    query = "SELECT node, disabled_cores FROM disable_map(?) WHERE socket = 1"
    for name, nodes in {"*": "abc", "a.txt": "a", "b.json": "b", "c": "c"}.items():
        assert con.execute(query, [f"listings/{name}"]).fetchall() == [(node, OFF) for node in nodes]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mixed/", "counts.csv is a table, but mixed/README is none; name the files of one kind"),
        ("absent/", "absent/ does not exist or holds no file"),
        ("mixed/absent.csv", "no file matches mixed/absent.csv"),
        ("mixed/README", "README: its format is not recognised"),
        ("loop/", "more than 8 folders deep"),
    ],
)
def test_what_is_refused(con, counts, name, message):
    for folder in ("mixed", "loop"):
        Path(folder).mkdir()
    Path("loop/again").symlink_to(".")
    Path("mixed/README").write_text("Counts")
    con.execute("COPY counts TO 'mixed/counts.csv'")
    with pytest.raises(duckdb.Error, match=message):
        con.execute("FROM disable_map(?)", [name])

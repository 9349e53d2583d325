"""CSV files as people save them. Large ones are judged from a sample, so each kind is tried at both sizes."""

import datetime

import duckdb
import pyarrow as pa
import pytest

CLEAN = "node,day,n,value\nné,2022-08-01,4320,38.5\nb,2022-08-31,7,\n"
ROWS = [("né", datetime.date(2022, 8, 1), 4320, 38.5), ("b", datetime.date(2022, 8, 31), 7, None)]
MANY = 30_000
FILLER = "7,2022-08-01,5,38\n" * MANY


@pytest.fixture
def read(con, tmp_path):
    def run(content, arguments="", select="*", rest=""):
        path = tmp_path / "it's [a].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return con.execute(f"SELECT {select} FROM harvest_csv(?{arguments}) {rest}", [str(path)]).fetchall()

    return run


def amid_filler(line):
    """A large file with `line` at a place that no sample sees."""
    rows = FILLER.splitlines(keepends=True) * 4
    return "".join(["node,day,n,value\n", *rows[:5_000], line, "\n", *rows[5_000:]])


FORMS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\nb", "\r\nb"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "padding": lambda text: text.replace(",", " , "),
    "trailing comma": lambda text: text.replace("\n", ",\n"),
    "blank rows": lambda text: text.replace("\nb", "\n\n  \n,,,\nb"),
    "repeated header": lambda text: text.replace("\nb", "\nnode,day,n,value\nb"),
    "no last line end": lambda text: text.rstrip(),
    "title": lambda text: f"Counts, August,,\nExported,2022-09-01,,\n,,,\n{text}",
    "prompt": lambda text: f"root@host:~# cat t.csv\n{text}root@host:~# ",
    "fence": lambda text: f"```csv\n{text}```\n",
    "utf-8-sig": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}


@pytest.mark.parametrize("copies", [1, 7_000])
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_read_as_the_clean_one(read, form, copies):
    header, rows = CLEAN.split("\n", 1)
    assert read(FORMS[form](f"{header}\n{rows * copies}")) == ROWS * copies


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nnode;day;n;value\nné;01.08.2022;4.320;38,5\nb;31.08.2022;7;n/a\n",
        "node;day;n;value\nné;01/08/2022;4\u00a0320;38,5\nb;31/08/2022;7;\n",
        'node,day,n,value\nné,8/1/22,"4,320",3.85E+01\nb,8/31/22,7.0,NaN\n',
        'node,day,n,value\nné,1 Aug 2022,４３２０,38.5\nb,"August 31, 2022",7,NULL\n',
    ],
)
def test_other_spellings(read, text):
    assert read(text) == ROWS


def test_a_filter_never_meets_a_row_that_is_no_data(read):
    text = FORMS["title"](FORMS["repeated header"](CLEAN))
    assert read(text, rest="WHERE n > 10 AND day < '2022-08-02' AND value = 38.5") == ROWS[:1]


def test_a_code_page_is_named_by_the_user(read):
    with pytest.raises(duckdb.Error, match="not UTF-8 text.*encoding := 'windows-1252'"):
        read(CLEAN.encode("cp1252"))
    assert read(f"Counts – August\n{CLEAN}".encode("cp1252"), ", encoding := 'windows-1252'") == ROWS
    assert read(CLEAN.encode("latin-1"), ", encoding := 'latin-1'") == ROWS


@pytest.mark.parametrize("names", [["1.1", "1.10"], ["1e1", "10"], ["007", "7"], ["01.02.03", "1.2.2003"]])
def test_node_names_stay_as_typed(con, read, tmp_path, names):
    assert read("\n".join(["Host,n", *(f"{name},1" for name in names)]), select="host") == [
        (n,) for n in names
    ]
    (tmp_path / "t.csv").write_text(
        "\n".join(["box,time,p0_core0_temp", *(f"{n},2022-08-01,1" for n in names)])
    )
    query = "SELECT node FROM harvest_readings(?, node_column := 'box')"
    assert con.execute(query, [str(tmp_path / "t.csv")]).fetchall() == [(name,) for name in names]


def test_patterns_and_masks_stay_as_typed(read):
    assert read("pattern,mask\n1100,0x0c\n1001,12\n") == [("1100", "0x0c"), ("1001", "12")]


@pytest.mark.parametrize("copies", [1, 20_000])
@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_compressed_files_are_read_unless_they_are_cut(con, tmp_path, codec, copies):
    header, rows = CLEAN.split("\n", 1)
    packed = pa.compress(f"Counts\n{header}\n{rows * copies}".encode(), codec, asbytes=True)
    (path := tmp_path / {"gzip": "t.csv.gz", "zstd": "t.csv.zst"}[codec]).write_bytes(packed)
    assert con.execute("FROM harvest_table(?)", [str(path)]).fetchall() == ROWS * copies
    path.write_bytes(packed[:-12])
    with pytest.raises(duckdb.Error, match="t.csv"):
        con.execute("FROM harvest_table(?)", [str(path)]).fetchall()


@pytest.mark.parametrize(
    "spelling",
    [
        "%d.%m.%Y %H:%M",
        "%-m/%-d/%y %-I:%M:%S %p",
        "%d %b %Y",
        "%B %-d, %Y",
        "%Y-%m-%dT%H:%M:%S.%g-03:30",
        "%d-%m-%y",
    ],
)
def test_strptime_reads_a_column_as_the_rules_for_single_times_do(con, tmp_path, spelling):
    con.execute(f"""COPY (
        SELECT strftime(make_timestamp((hash(i) % 1e15::BIGINT)::BIGINT), '{spelling}') AS time
        FROM range(300) AS rows(i)
    ) TO '{tmp_path}/t.csv' (DELIMITER ';')""")
    query = f"""
        SELECT count(*), count(*) FILTER (harvest_timestamp(cast_.time) <> TRY(harvest_timestamp(typed.time)))
        FROM harvest_csv('{tmp_path}/t.csv') AS cast_
        POSITIONAL JOIN harvest_csv('{tmp_path}/t.csv', text_columns := 'time') AS typed
    """
    (path := tmp_path / "t.csv").write_text(path.read_text().replace("\n", ";x\n"))
    assert con.sql(query).fetchall() == [(300, 0)]


def test_narrow_tables(read):
    assert read("node\na\nb\n") == [("a",), ("b",)]
    assert read("metric,n\nsum,1\nmean,2\n") == [("sum", 1), ("mean", 2)]
    assert read("Report,Racks\nDate,2022-09-01\n\nnode,rack\na,1\nb,2\n") == [("a", 1), ("b", 2)]
    assert read('node,note\na,"two\nlines"\n') == [("a", "two\nlines")]
    assert read("node,2021,2022\na,1,2\n") == [("a", 1, 2)]


def test_plain_cells_read_as_duckdb_casts_them(con, tmp_path):
    con.execute("""
        CREATE TABLE t AS
        SELECT (hash(i) >> (i % 63 + 1))::BIGINT * (i % 3 - 1) AS big, (i - 300) / 8 AS real,
            make_timestamp((hash(-i) % 4e9::BIGINT)::BIGINT * 1000000) AS moment, moment::DATE AS day
        FROM range(600) AS rows(i)
    """)
    con.execute(f"COPY t TO '{tmp_path}/t.csv'")
    assert con.sql(f"FROM harvest_csv('{tmp_path}/t.csv')").fetchall() == con.sql("FROM t").fetchall()


def test_times_keep_their_offsets_in_any_time_zone(con, read):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    times = [
        "2022-09-20T13:15:00Z",
        "2022-09-20 15:15:00+02",
        "2022-09-20 15:15+02",
        "2022-09-20 01:15:00 PM",
    ]
    assert read("\n".join(["time", *times]), select="DISTINCT epoch(time)") == [(1663679700,)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("day,n\n01/02/2022,1\n", "column day: '01/02/2022' on line 2 does not show which .*date_order"),
        ("day,n\n13/02/2022,1\n02/13/2022,1\n", "put day and month in different orders"),
        ("day,n\n2022-02-01,1\n2022-02-02,1\n2022-02-30,1\n", "'2022-02-30' on line 4 is no date"),
        ("a;n\nx;4.320\n", "column n: '4.320' on line 2 may have a decimal mark or .*decimal_mark"),
        ('a,n\nx,"4,320"\n', "may have a decimal mark or a thousands separator"),
        ("a;n\nx;4.5\ny;4,5\n", "use different decimal marks"),
        ("a,b,n\r\nx,y,1\r\n\r\nx,y,1\r\nx,2", "line 5 has 2 fields where the header has 3"),
        ("a,n\nx,1\nTotal,1\n", "line 3 is a row of totals"),
        ("a,b,n\nx,y,1\nSum,,1\n", "line 3 is a row of totals"),
        ("a,n\n,°C\nx,1\ny,2\n", "line 2 holds units"),
        ("a,n\n#REF!,1\n", "column a: '#REF!' on line 2 is a spreadsheet's error"),
        ('n,a\n1,"x\n2,y\n', "is never closed"),
        ("value\n38,5\n39,5\n", "names no column"),
        ("n,N\n1,2\n", "has the column name 'N' twice"),
        ("\n\n", "it is empty"),
        (b"PK\x03\x04\x14\x00\x08", "a workbook"),
        pytest.param(",".join(f"c{n}" for n in range(200_000)), "5000 columns", id="200,000 columns"),
        pytest.param(",".join(f"c{n}" for n in range(6_000)), "5000 columns", id="6,000 columns"),
    ],
)
def test_what_is_ambiguous_or_damaged_names_its_cause(read, text, cause):
    with pytest.raises(duckdb.Error, match=f"harvest_csv: .*a].csv: .*{cause}"):
        read(text)


def test_the_user_or_the_last_line_settles_what_is_ambiguous(read):
    arguments = ", decimal_mark := ',', date_order := 'mdy'"
    assert read("day;n\n01/02/2022;4.320\n", arguments) == [(datetime.date(2022, 1, 2), 4320)]
    text = "day,n\n" + "01/02/2022,1\n" * MANY + "13/02/2022,1\n"
    assert read(text, select="min(day)") == [(datetime.date(2022, 2, 1),)]


def test_one_cell_outside_the_sample_settles_what_is_ambiguous(read):
    row = "01/02/2022;4.320\n"
    text = "day;n\n" + row * 5_000 + "13/02/2022;0,5\n" + row * 100_000
    assert read(text, select="min(day), max(n)") == [(datetime.date(2022, 2, 1), 4320)]
    with pytest.raises(duckdb.Error, match="date_order"):
        read(text.replace("13/02", "12/02"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("7,01/02/2022,5,38", "column day: '01/02/2022' on line 5002 does not show which"),
        ("7,2022-08-01 10:00,5,38", "is no plain date"),
        ("7,2022-08-01,2.6,38", "column n: '2.6' on line 5002 is no whole number"),
        ("7.0,2022-08-01,5,38", "column node: '7.0' on line 5002 is no integer.*harvest_node_type"),
        ("7,2022-08-01,5,#REF!", "is a spreadsheet's error"),
        ("7,2022-08-01,5", "line 5002 has 3 fields where the header has 4"),
        ("7,2022-08-01,5,38,5", "Expected Number of Columns: 4"),
        ("Total,,5,38", "line 5002 is a row of totals"),
        ('7,2022-08-01,5,"38', "Line: 5002"),
    ],
)
def test_a_fault_outside_the_sample_fails_the_scan_but_not_describe(con, read, tmp_path, line, cause):
    with pytest.raises(duckdb.Error, match=cause):
        read(amid_filler(line), select="max(COLUMNS(*))")
    described = con.execute("DESCRIBE FROM harvest_csv(?)", [str(tmp_path / "*.csv")]).fetchall()
    assert [column[1] for column in described] == ["BIGINT", "DATE", "BIGINT", "DOUBLE"]


def test_what_is_sound_outside_the_sample_is_read(read):
    text = amid_filler("node,day,n,value\n\nlogin,31.08.2022, 6.0 ,38.5")
    found = read(text, ", text_columns := ['node']", "count(*), max(COLUMNS(*))")
    assert found == [(4 * MANY + 1, "login", datetime.date(2022, 8, 31), 6, 38.5)]


def test_each_file_has_its_own_spelling_titles_and_faults(con, tmp_path):
    files = ["day;n\n13/01/2022;1,5\n", "2022 counts;\n\nn;x;day\n2,5;a;01/02/22 00:00\n;;13/02/22\n"]
    files += ["day;n\n01/13/2022;3.5\n", "n;day\n4.5;01/14/2022\nn;day\n"]
    for name, text in zip("abcd", files, strict=True):
        (tmp_path / f"{name}.csv").write_text(text.replace("/22", "/2022"))
    query = f"SELECT strftime(day, '%m-%d'), n FROM harvest_csv('{tmp_path}/*.csv')"
    expected = [("01-13", 1.5), ("02-01", 2.5), ("02-13", None), ("01-13", 3.5), ("01-14", 4.5)]
    assert con.sql(query).fetchall() == expected
    (tmp_path / "e.csv").write_text(amid_filler("7,2022-08-01,5").replace(",", ";"))
    with pytest.raises(duckdb.Error, match="e.csv: line 5002 has 3 fields"):
        con.sql(query).fetchall()


def test_many_files_with_columns_of_their_own_keep_their_order(con, tmp_path):
    (folder := tmp_path / "n=1000").mkdir()
    for number in range(300):
        (folder / f"{number:03}.csv").write_text(f"n,only_{number % 3}\n{number},{number / 2}\n")
    rows = con.execute("SELECT n, only_1 FROM harvest_csv(?)", [str(folder / "*.csv")]).fetchall()
    assert rows == [(number, number / 2 if number % 3 == 1 else None) for number in range(300)]

"""Real listings and tables from other machines, each with its known answer."""

import csv

import pytest


def cores(*spans):
    return [core for first, last in spans for core in range(first, last + 1)]


@pytest.fixture
def samples(shared):
    return shared / "samples"


def sockets(con, path):
    """For each socket: its cores by state, its numbering and chip, and what disable_map makes of it."""
    con.execute("CREATE OR REPLACE TABLE sensors AS FROM harvest_sensors(?)", [str(path)])
    states = ", ".join(
        f"coalesce(list(core ORDER BY core) FILTER (state = '{state}'), []) AS {state}"
        for state in ("present", "absent", "unknown")
    )
    query = f"""
        SELECT {states}, numbering, chip, disabled_cores, disabled_slices, status
        FROM sensors JOIN disable_map('sensors') USING (node, socket)
        GROUP BY socket, numbering, chip, disabled_cores, disabled_slices, status ORDER BY socket"""
    return con.sql(query).to_arrow_table().to_pylist()


def assert_counts_only(found, present):
    assert [socket["present"] for socket in found] == present
    for socket in found:
        assert (socket["absent"], socket["unknown"], socket["disabled_cores"]) == ([], [], None)
        assert socket["numbering"] != "physical"
        assert socket["status"].startswith(f"{len(socket['present'])} cores")


def test_device_tree(con, samples):
    assert [
        (s["chip"], s["present"], s["disabled_slices"])
        for s in sockets(con, samples / "ac922_device_tree.txt")
    ] == [
        (0, cores((0, 7), (10, 15), (18, 23)), [4, 8]),
        (8, cores((0, 5), (8, 17), (20, 23)), [3, 9]),
    ]


def test_ibmpowernv(con, samples):
    found = sockets(con, samples / "sensors_ibmpowernv.txt")
    assert_counts_only(found, [list(range(0, 88, 4)), list(range(88, 176, 4))])
    assert [(socket["chip"], socket["numbering"]) for socket in found] == [(0, "logical"), (8, "logical")]


def test_cpuinfo(con, samples):
    assert_counts_only(
        sockets(con, samples / "cpuinfo_xeon_e7_4870.txt"), [[0, 1, 2, 8, 9, 16, 17, 18, 24, 25]] * 4
    )


def test_node_exporter(con, samples):
    assert_counts_only(sockets(con, samples / "node_exporter_hwmon.prom"), [[0, 1, 2, 3]] * 2)
    assert con.sql("SELECT DISTINCT celsius FROM sensors WHERE core = 0").fetchall() == [(54,)]


@pytest.mark.parametrize(
    ("name", "count"), [("ipmitool_sdr_elist.txt", 1), ("ipmitool_sensor_host_off.txt", 2)]
)
def test_a_host_that_is_off_is_unknown(con, samples, name, count):
    found = sockets(con, samples / name)
    assert [(socket["unknown"], socket["disabled_cores"]) for socket in found] == [
        (cores((0, 23)), None)
    ] * count


@pytest.fixture(params=["as its tool prints it", "as a table"])
def post(request, con, samples, tmp_path):
    def read(machine, line):
        with (samples / "readings_from_posts.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["machine"] == machine]
        if request.param == "as a table":
            line, rows = "{sensor},{reading}", [{"sensor": "sensor", "reading": "reading"}, *rows]
        (tmp_path / machine).write_text("\n".join(line.format(**row) for row in rows))
        return sockets(con, tmp_path / machine)

    return read


def test_blackbird_has_single_cores(post):
    [socket] = post("blackbird", "{sensor} | {reading}")
    assert socket["present"] == [3, 5, 7, 11, 15, 17, 19, 21]
    assert socket["disabled_cores"] == sorted(set(range(24)) - set(socket["present"]))
    assert socket["disabled_slices"] == [0, 4, 6, 11]


def test_power8(post):
    found = post("power8", "{sensor} | {reading}")

    def sensors(state):
        return [12 * index + core + 1 for index, socket in enumerate(found) for core in socket[state]]

    assert (sensors("absent"), len(sensors("present")), sensors("unknown")) == ([15, 20], 13, cores((1, 9)))
    assert found[0]["disabled_cores"] is None


def test_sleeping_cores_exist(post):
    assert_counts_only(post("witherspoon_asleep", "{sensor}:   +{reading}.0°C"), [list(range(0, 40, 4))])


def test_xeon_ids_have_gaps(post):
    assert_counts_only(post("xeon_e5_2670v2", "{sensor}:   +{reading}.0°C"), [cores((0, 4), (8, 12))])


def test_socket_swap(con, samples):
    path = str(samples / "m100_socket_swap_15min.csv")
    periods = con.execute(
        """
        WITH moments AS (
            SELECT socket, strftime(make_timestamp(epoch_us(timestamp)), '%H:%M') AS time,
                list(core ORDER BY core) AS cores
            FROM harvest_readings(?) GROUP BY ALL
        )
        SELECT socket, min(time), max(time), cores FROM moments GROUP BY ALL ORDER BY ALL""",
        [path],
    ).fetchall()
    first, second = cores((8, 23)), cores((2, 3), (6, 13), (16, 19), (22, 23))
    assert periods == [
        (0, "13:15", "14:30", first),
        (0, "15:00", "16:15", second),
        (1, "13:15", "14:30", second),
        (1, "15:00", "16:15", first),
    ]
    con.execute("CREATE TABLE counts AS FROM harvest_counts(?, omits_silent := true)", [path])
    # Even where 12 samples make a day, the day's union of 20 cores is no map.
    assert (
        con.sql("SELECT pattern FROM disable_map('counts', samples_per_day := 12)").fetchall()
        == [(None,)] * 2
    )


def test_blue_waters(con, samples):
    path = [str(samples / "blue_waters_msr.csv")]
    # Time and Time_usec make one column.
    assert len(con.execute("DESCRIBE FROM harvest_blue_waters(?)", path).fetchall()) == 221 - 1
    groups = con.execute(
        """SELECT list(cpu ORDER BY cpu), max(value) > 0
        FROM harvest_blue_waters_msr(?) GROUP BY counter ORDER BY counter""",
        path,
    ).fetchall()
    assert groups == [([0, 8, 16, 24], True)] * 4 + [(cores((0, 31)), True)] * 5 + [(cores((0, 31)), False)]


def test_quarter_hours_give_the_maps_of_the_daily_counts_and_the_swap(con, shared):
    path = str(shared / "m100/quarter_hour_22-09.parquet")
    con.execute("CREATE TABLE counts AS FROM harvest_counts(?, omits_silent := true)", [path])
    con.execute(
        "CREATE TABLE daily AS FROM read_parquet(?) WHERE node IN (SELECT node FROM counts)",
        [str(shared / "m100/daily/daily_22-09.parquet")],
    )
    maps = "SELECT node, socket, disabled_slices, pattern FROM disable_map({})"
    found = con.sql(maps.format("'counts', samples_per_day := 96")).fetchall()
    assert found == con.sql(maps.format("'daily'")).fetchall()
    assert len(found) == 12 and all(row[2] for row in found)
    transitions = con.sql(
        """SELECT node, socket, day_before::VARCHAR, day_after::VARCHAR, slices_before, slices_after
        FROM harvest_transitions('counts', samples_per_day := 96) ORDER BY ALL"""
    ).fetchall()
    assert transitions == [
        (104, 0, "2022-09-19", "2022-09-21", [0, 1, 2, 3], [0, 2, 7, 10]),
        (104, 1, "2022-09-19", "2022-09-21", [0, 2, 7, 10], [0, 1, 2, 3]),
    ]

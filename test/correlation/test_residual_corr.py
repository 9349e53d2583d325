"""`residual_corr` against a direct computation in pandas."""

import itertools
import tarfile

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pytest import approx

AUGUST = pd.Timestamp("2022-08-01", tz="UTC")
SHAPE = "sockets := 2, cores := 5"
EXADATA = {
    "compression": "zstd",
    "compression_level": 9,
    "data_page_version": "2.0",
    "use_dictionary": ["node"],
}


def simulate(days=2.5, start="2022-08-09 22:00", cadence=20, nodes=(9, 10, 100), dropout=0.02):
    """Whole degrees with a common mode, coupled neighbours and dropouts. Each socket lacks one core."""
    rng = np.random.default_rng(0)
    times = pd.date_range(
        start, periods=int(days * 86_400 / cadence), freq=f"{cadence}s", tz="UTC", unit="ms"
    )
    tables = []
    for (index, node), socket in itertools.product(enumerate(nodes), range(2)):
        noise = rng.normal(size=(7, len(times)))
        for core in set(range(5)) - {(index + socket) % 5}:
            value = np.rint(45 + core + 6 * noise[6] + 2 * noise[core] + 2 * noise[core + 1]).astype("int32")
            table = pd.DataFrame(
                {"timestamp": times, "value": value, "node": node, "socket": socket, "core": core}
            )
            tables.append(table[rng.random(len(times)) >= dropout])
    return pd.concat(tables, ignore_index=True)


def write(samples, root, month="22-08", name="a_0.parquet", unit="ms", **options):
    for (socket, core), rows in samples.groupby(["socket", "core"]):
        folder = root / f"year_month={month}/plugin=ipmi_pub/metric=p{socket}_core{core}_temp"
        folder.mkdir(parents=True, exist_ok=True)
        times = pa.array(rows.timestamp).cast(pa.timestamp(unit, "UTC"))
        table = pa.table(
            {"timestamp": times, "value": rows.value.to_numpy(), "node": pa.array(rows.node).cast("string")}
        )
        pq.write_table(table, folder / name, **options)
    return root


def direct(samples, cadence=20, decimate=1, grid=None):
    samples = (
        samples[~samples.value.isin([0, -1, 255])].dropna().sort_values("timestamp").astype({"value": float})
    )
    samples["slot"] = (samples.timestamp - AUGUST) // pd.Timedelta(seconds=grid or cadence)
    rows = []
    for (node, socket), own in samples[samples.slot % decimate == 0].groupby(["node", "socket"]):
        wide = own.groupby(["slot", "core"]).value.agg("mean" if grid else "first").unstack()
        commonest = np.array(wide.notna().value_counts().idxmax())
        wide = wide.loc[(wide.notna() == commonest).all(axis=1), commonest]
        r = np.corrcoef(wide.sub(wide.mean(axis=1), axis=0).T)
        for (i, a), (j, b) in itertools.combinations(enumerate(wide.columns), 2):
            rows.append((node, socket, a, b, approx(r[i, j], abs=1e-9), len(wide), "ok"))
    return rows


def correlate(con, path, arguments=SHAPE):
    query = f"SELECT node, socket, core_a, core_b, r, n_rows, status FROM residual_corr(?, {arguments})"
    return con.execute(query, [str(path)]).fetchall()


@pytest.fixture(scope="module")
def samples():
    return simulate()


@pytest.fixture(scope="module")
def floats(samples):
    value = samples.value + np.random.default_rng(1).random(len(samples))
    return samples.assign(value=value.mask(samples.index % 97 == 0).astype("float32"))


@pytest.fixture(scope="module")
def tree(samples, tmp_path_factory):
    return write(samples, tmp_path_factory.mktemp("tree"), row_group_size=3000)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("decimate := 1", {}),
        ("decimate := 7", {"decimate": 7}),
        ("cadence := '1 minute'", {"cadence": 60}),
        ("cadence := INTERVAL 1 SECOND", {"cadence": 1}),
        ("grid := INTERVAL 50 SECOND", {"grid": 50}),
        ("grid := INTERVAL 7 MINUTE, decimate := 2", {"grid": 420, "decimate": 2}),
    ],
)
def test_sampling_counts_from_the_months_start_in_utc(con, samples, tree, arguments, options):
    con.execute("SET TimeZone = 'Asia/Kathmandu'")
    assert correlate(con, tree, f"{SHAPE}, {arguments}") == direct(samples, **options)


@pytest.mark.parametrize("kind", ["samples", "floats"])
def test_layout_threads_and_instructions_change_no_bit(con, request, tmp_path, kind):
    rows = request.getfixturevalue(kind)
    local_day = (rows.timestamp + pd.Timedelta(hours=2)).dt.day
    layouts = [
        (rows, {}),
        (rows.iloc[np.lexsort([rows.node, local_day % 2, local_day % 3])], {"row_group_size": 2500}),
        (rows.sort_values("timestamp"), {"row_group_size": 700, "unit": "ns", "compression": "zstd"}),
        (
            rows.sample(frac=1, random_state=0),
            {"write_statistics": False, "unit": "us", "row_group_size": 9000},
        ),
    ]
    results = []
    for index, (ordered, options) in enumerate(layouts):
        con.execute(f"SET threads = {index + 1}; SET harvest_simd = '{['portable', 'auto'][index % 2]}'")
        results.append(
            correlate(con, write(ordered, tmp_path / str(index), **options), f"{SHAPE}, decimate := 3")
        )
    assert results[0] == direct(rows, decimate=3)
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("decimate := 1", {}),
        ("cadence := '1 minute', decimate := 2", {"cadence": 60, "decimate": 2}),
        ("grid := INTERVAL 50 SECOND", {"grid": 50}),
    ],
)
@pytest.mark.parametrize("statistics", [True, False])
def test_a_fleet_on_one_grid_is_read_at_four_bytes_a_time_alike(
    con, tmp_path, arguments, options, statistics
):
    fleet = simulate(days=0.2, nodes=range(40), dropout=0.001).query("socket == 0")
    write(fleet, tmp_path, write_statistics=statistics, **EXADATA)
    for file in tmp_path.rglob("*.parquet"):
        times = pq.read_metadata(file).row_group(0).column(0)
        assert times.total_uncompressed_size > 16 * times.total_compressed_size, (
            "too little for the short cut"
        )
    assert correlate(con, tmp_path, f"sockets := 1, cores := 5, {arguments}") == direct(fleet, **options)


@pytest.mark.parametrize("odd", [0, 127, 128, 255, 256, -1])
def test_pages_read_at_a_byte_a_value_change_no_bit(con, tmp_path, odd):
    fleet = simulate(days=1)
    fleet.loc[(fleet.index % 30_011 < 90) & (fleet.node == 9), "value"] = odd
    write(fleet, tmp_path, data_page_size=4096, **EXADATA)
    narrow = correlate(con, tmp_path)
    con.execute("SET harvest_simd = 'portable'")
    assert narrow == correlate(con, tmp_path) == direct(fleet)


def test_values_and_times_that_fit_no_byte(con, samples, tmp_path):
    odd = samples.copy()
    odd.loc[odd.index % 5001 == 0, "value"] = -128
    odd.loc[(odd.node == 9) & (odd.core == 2), "value"] += 1_000_000
    jitter = np.random.default_rng(2).integers(-3, 4, len(odd))
    odd["timestamp"] += pd.to_timedelta(np.select([odd.node == 10, odd.node == 9], [jitter, 10]), unit="s")
    assert correlate(con, write(odd, tmp_path)) == direct(odd)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_earlier_of_two_late_samples_counts_though_it_comes_last(con, samples, tmp_path, threads):
    late = samples.assign(timestamp=samples.timestamp + pd.to_timedelta(2 + samples.index % 3, unit="s"))
    rivals = samples[(samples.core == 3) & (samples.node == 9)].tail(50)
    rivals = rivals.assign(timestamp=rivals.timestamp + pd.Timedelta(seconds=1), value=rivals.value + 9)
    rows = pd.concat([late, rivals], ignore_index=True)
    con.execute(f"SET threads = {threads}")
    assert correlate(con, write(rows, tmp_path)) == direct(rows) != direct(late)


def test_windows_that_outgrow_their_memory_are_cut_shorter(con, tmp_path):
    """These 400 sensors are planned at a byte a sample, and take eight: 14 MB a day."""
    node = simulate(days=1.5, nodes=[0], dropout=0).query("socket == 0")
    node = node.assign(value=node.value + node.index % 10 / 10)
    write(node.drop(columns="node").merge(pd.DataFrame({"node": range(100)}), how="cross"), tmp_path)
    con.execute("SET memory_limit = '24MB'")
    expected = direct(node)
    found = correlate(con, tmp_path, "sockets := 1, cores := 5, unobserved := [0]")
    assert found == [(n, *row[1:]) for n in range(100) for row in expected]


def test_sparse_sensors_take_no_cell_for_each_tick(con, tmp_path):
    rows = simulate(days=3, cadence=3600, dropout=0)
    arguments = f"{SHAPE}, cadence := '1 millisecond', min_rows := 2"
    assert correlate(con, write(rows, tmp_path), arguments) == direct(rows)


def test_samples_from_before_the_month(con, tmp_path):
    early = simulate(days=0.25, start="2022-07-31 22:00")
    assert correlate(con, write(early, tmp_path), f"{SHAPE}, decimate := 7") == direct(early, decimate=7)


def test_a_set_that_never_leads_a_day_can_win_the_month(con, tmp_path):
    """Each day has six sets of its own, and each of them outnumbers the full set on that day."""
    absent = list(itertools.combinations(range(9), 2))
    slots = [
        (day * 4320 + block * 30 + slot, missing)
        for day in range(4)
        for block, missing in enumerate([*absent[6 * day : 6 * day + 6], ()])
        for slot in range(30 if missing else 20)
    ]
    rows = pd.DataFrame(
        [(s, core) for s, missing in slots for core in {*range(9)} - {*missing}], columns=["slot", "core"]
    )
    value = np.random.default_rng(3).normal(50, 3, len(rows))
    rows = rows.assign(
        timestamp=AUGUST + pd.to_timedelta(20 * rows.slot, unit="s"), value=value, node=1, socket=0
    )
    result = correlate(con, write(rows, tmp_path), "sockets := 1, cores := 9, min_rows := 2")
    assert result == direct(rows)
    assert {row[5] for row in result} == {80}


def test_repeats_count_once_and_contradictions_are_refused(con, samples, tree, tmp_path):
    write(pd.concat([samples, samples[::3]]), tmp_path)
    write(samples[::2], tmp_path, name="a_1.parquet")
    assert correlate(con, tmp_path) == correlate(con, tree)
    write(samples[:1].assign(value=np.int32(99)), tmp_path, name="a_2.parquet")
    message = (
        "residual_corr: month 22-08, metric p0_core1_temp.*node 9 two different values at 2022-08-09 22:00"
    )
    with pytest.raises(duckdb.Error, match=message):
        correlate(con, tmp_path)


def test_sockets_without_an_answer_keep_their_rows(con, tmp_path):
    rows = simulate(days=0.05, nodes=(1, 2, 3, 4), dropout=0)
    rows.loc[rows.node == 1, "value"] = rows.core.astype("int32") + 40
    rows = rows[(rows.node != 2) | (rows.timestamp < rows.timestamp.min() + pd.Timedelta(seconds=99 * 20))]
    rows = rows[(rows.node != 3) | (rows.core == 0)]
    summary = con.execute(
        f"""SELECT node, count(*), count(core_a), count(r), min(n_rows), min(split_part(status, ':', 1))
        FROM residual_corr(?, {SHAPE}) GROUP BY node ORDER BY node""",
        [str(write(rows, tmp_path))],
    )
    assert summary.fetchall() == [
        (1, 12, 12, 0, 216, "frozen"),
        (2, 12, 12, 0, 99, "under-sampled"),
        (3, 2, 0, 0, 216, "one core"),
        (4, 12, 12, 12, 216, "ok"),
    ]


def test_a_tar_gives_what_its_tree_gives(con, tree, tmp_path):
    with tarfile.open(tmp_path / "22-08.tar", "w") as tar:
        tar.add(tree, arcname=".")
    assert correlate(con, tmp_path / "22-08.tar") == correlate(con, tree)


@pytest.mark.parametrize(("lost", "message"), [("day > 0", "Missing"), ("day == 11", "Lacking 2022-08-11")])
def test_the_gate_holds(con, samples, tmp_path, lost, message):
    gone = samples.assign(day=samples.timestamp.dt.day).eval(f"socket == 1 and core == 4 and {lost}")
    write(samples[~gone], tmp_path)
    write(simulate(days=0.05, start="2022-09-02"), tmp_path, month="22-09")
    months = f"SELECT DISTINCT year_month, complete FROM residual_corr('{tmp_path}', {SHAPE}"
    with pytest.raises(duckdb.Error, match=f"month 22-08 is incomplete.*{message}.*p1_core4_temp"):
        con.execute(f"{months}, decimate := 5) WHERE socket = 0 LIMIT 1").fetchall()
    for ending in [", on_incomplete := 'skip')", ") WHERE year_month = '22-09'"]:
        assert con.execute(months + ending).fetchall() == [("22-09", True)]
    for ending, complete in [("on_incomplete := 'allow'", False), ("unobserved := [4]", True)]:
        assert con.execute(f"{months}, {ending}) ORDER BY 1").fetchall() == [
            ("22-08", complete),
            ("22-09", True),
        ]


def test_a_damaged_page_names_its_file(con, samples, tmp_path):
    file = next(write(samples, tmp_path, compression="zstd").glob("**/metric=p1_core0_temp/*"))
    data = file.read_bytes()
    file.write_bytes(data[:100] + bytes(2000) + data[2100:])
    with pytest.raises(duckdb.Error, match="p1_core0_temp/a_0.parquet' is damaged"):
        correlate(con, tmp_path)


def test_the_real_temperatures_give_the_three_class_means(con, shared, tmp_path):
    wide = pd.read_parquet(shared / "m100/quarter_hour_22-09.parquet").set_index(["timestamp", "node"])
    rows = wide.filter(regex=r"^p\d_core\d+_temp$").melt(ignore_index=False).dropna().reset_index()
    positions = {
        f"p{socket}_core{core}_temp": 24 * socket + core for socket in range(2) for core in range(24)
    }
    rows["socket"], rows["core"] = divmod(rows.variable.map(positions), 24)
    for cadence in ["20 seconds", "15 minutes"]:
        classes = con.execute(
            """SELECT round(avg(r), 4), count(r)
            FROM residual_corr(?, on_incomplete := 'allow', cadence := ?) WHERE core_b = core_a + 1
            GROUP BY core_a % 2 * (core_a % 4) ORDER BY core_a % 2 * (core_a % 4)""",
            [str(write(rows, tmp_path, month="22-09")), cadence],
        )
        assert classes.fetchall() == [(0.4539, 96), (0.6021, 37), (0.1639, 32)]

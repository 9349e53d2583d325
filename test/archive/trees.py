"""Small archives for tests, and their counts by plain SQL."""

import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

FIRST_MS = 1_660_089_600_000  # 2022-08-10 UTC
DAY_MS, SLOT_MS = 86_400_000, 20_000
EXADATA = {"compression": "zstd", "data_page_version": "2.0", "use_dictionary": ["node"]}
# Most tests use one socket of three cores, which keeps them quick.
SMALL = "sockets := 1, cores := 3"


def samples(nodes=("9", "10", "100"), days=(0, 1, 2), slots=40, first_ms=FIRST_MS):
    """Runs of one node, with half of each day's samples just after midnight and half just before."""
    slot = np.r_[0 : slots // 2, 4320 - slots // 2 : 4320]
    times = np.array([first_ms + day * DAY_MS + slot * SLOT_MS for day in days for _ in nodes], np.int64)
    return pa.table(
        {
            "timestamp": pa.array(times.ravel(), pa.timestamp("ms", "UTC")),
            "value": pa.array(np.arange(times.size) % 30 + 30, pa.int32()),
            "node": pa.array([node for _ in days for node in nodes for _ in slot]),
        }
    )


def samples_in(month, **options):
    """From the month's tenth day on."""
    return samples(first_ms=int(np.datetime64(f"20{month}-10", "ms").astype(np.int64)), **options)


def file_of(root, core, socket=0, month="22-08", name="a_0.parquet"):
    folder = root / f"year_month={month}" / "plugin=ipmi_pub" / f"metric=p{socket}_core{core}_temp"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def write(path, table, **options):
    pq.write_table(table, path, **(options or EXADATA))


def write_month(root, table=None, month="22-08", sockets=1, cores=3, **options):
    table = samples_in(month) if table is None else table
    for socket in range(sockets):
        for core in range(cores):
            write(file_of(root, core, socket, month), table, **options)
    return root / f"year_month={month}"


def pack(folder, tar, layout=tarfile.GNU_FORMAT, prefix="", mode="w"):
    tar.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(tar, mode, format=layout) as archive:
        archive.add(folder, arcname=prefix + folder.name)
    return tar


def replace(table, **columns):
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names})


def presence(con, path, options=SMALL, tail=""):
    path = [str(one) for one in path] if isinstance(path, list) else str(path)
    arguments = ", ".join(filter(None, ["?", options]))
    return con.execute(f"FROM harvest_presence({arguments}) {tail}", [path]).fetchall()


def inventory(con, path, columns="year_month, complete, missing", options=SMALL):
    return con.execute(f"SELECT {columns} FROM harvest_inventory(?, {options})", [str(path)]).fetchall()


def counts(con, table=None, month="22-08", cores=3, complete=True):
    """What presence should give for a month in which every core has the samples of `table`."""
    con.register("written", samples_in(month) if table is None else table)
    return con.execute(
        """
        SELECT $month, node::INTEGER, 0, core, DATE '1970-01-01' + (epoch_ms(timestamp) // 86400000)::INTEGER,
               count(DISTINCT timestamp), $complete
        FROM written, range($cores) AS cores(core)
        WHERE NOT isnan(value::DOUBLE)
        GROUP BY ALL ORDER BY ALL
        """,
        {"month": month, "cores": cores, "complete": complete},
    ).fetchall()

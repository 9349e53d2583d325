"""Writes what a collector saw as daily counts, as a wide or long table of readings, or as a raw archive."""

import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from campaign.world import HOURS, START
from duckdb_harvest.shell import literal

THREADS_PER_CORE = 4
FIRST_DAY = (START - datetime.date(1970, 1, 1)).days


def write(collector, folder):
    """Returns the statements that finish the count tables under `folder`."""
    (folder / "daily").mkdir()
    daily = folder / "daily/daily.parquet"
    if collector.has_os:
        (folder / "os_all").mkdir()
        pq.write_table(_os_counts(collector), folder / "os_all/os.parquet")
    if collector.route == "counts":
        pq.write_table(_counts(collector), daily)
        return []
    counts = {"wide": _wide, "long": _long, "raw": _raw}[collector.route](collector, folder)
    return [f"COPY (SELECT * REPLACE (node::INTEGER AS node) FROM {counts}) TO {literal(daily)}"]


def _dates(days):
    return pa.array((FIRST_DAY + days).astype(np.int32), pa.date32())


def _os_counts(collector):
    cpus = collector.alive.sum(axis=(1, 3)) * THREADS_PER_CORE
    node, hour = np.nonzero(cpus)
    table = pa.table({"node": node, "day": _dates(hour // HOURS), "value": cpus[node, hour]})
    table = table.group_by(table.column_names).aggregate([([], "count_all")])
    return table.rename_columns({"count_all": "n"})


def _counts(collector):
    world, random = collector.world, collector.random
    seen = collector.seen.reshape(world.nodes, world.sockets, world.days, HOURS, -1)
    weights = (collector.rate * collector.copies).reshape(world.nodes, 1, world.days, 1, HOURS)
    counts = (weights.astype(np.float32) @ seen.astype(np.float32))[:, :, :, 0].astype(np.int64)
    counts = np.concatenate([counts, np.zeros_like(counts[:, :, :1])], axis=2)
    if collector.jitters:
        # A day's last sample may be stamped after midnight.
        late = seen[:, :, :, -1] & (random.random(seen[:, :, :, -1].shape) < 0.4)
        counts[:, :, :-1] -= late
        counts[:, :, 1:] += late
    counts -= random.binomial(counts, collector.lost_share) if collector.lost_share else 0
    node, socket, day, core = places = np.nonzero(counts)
    return pa.table({"node": node, "socket": socket, "core": core, "day": _dates(day), "n": counts[places]})


def _readings(collector):
    """The node and time of each round of polling, and its values by socket and core. Silence is NaN."""
    random = collector.random
    rounds = collector.rate * collector.seen.any(axis=(1, 3))
    node, hour = (np.repeat(places.ravel(), rounds.ravel()) for places in np.indices(rounds.shape))
    slot = np.concatenate([np.arange(count) for count in rounds.ravel()])
    seconds = FIRST_DAY * 86_400 + hour * 3600 + slot * 3600 // collector.rate[node, hour]
    seconds += random.integers(-1, 2, len(seconds)) if collector.jitters else 0
    seen = collector.seen[node, :, hour]
    values = np.where(seen, random.integers(30, 70, seen.shape), np.nan)
    if collector.has_zeros:
        values[seen & (random.random(seen.shape) < 0.1)] = 0
    if collector.filler is not None:
        values[~seen & seen.any(axis=-1, keepdims=True)] = collector.filler
    if collector.lost_share:
        values[random.random(seen.shape) < collector.lost_share] = np.nan
    rows = np.repeat(np.arange(len(node)), collector.copies[node, hour])
    return node[rows], pa.array(seconds[rows] * 1000, pa.timestamp("ms", "UTC")), values[rows]


def _sensors(world):
    places = np.ndindex(world.sockets, world.model.cores)
    return {
        f"p{socket}_core{core}_temp": (socket, core)
        for socket, core in places
        if core not in world.model.unobserved
    }


def _wide(collector, folder):
    node, time, values = _readings(collector)
    columns = {name: values[:, socket, core] for name, (socket, core) in _sensors(collector.world).items()}
    pq.write_table(pa.table({"node": node, "timestamp": time, **columns}), folder / "wide.parquet")
    return f"harvest_counts({literal(folder / 'wide.parquet')}, cores := {collector.world.model.cores})"


def _long(collector, folder):
    """A silent sensor has no row, so a position that no die uses is unobserved."""
    node, time, values = _readings(collector)
    row, socket, core = places = np.nonzero(~np.isnan(values))
    names = pa.array(f"p{a}_core{b}_temp" for a, b in np.ndindex(values.shape[1:]))
    sensor = names.take(socket * values.shape[2] + core)
    table = pa.table(
        {"node": node[row], "timestamp": time.take(row), "sensor": sensor, "value": values[places]}
    )
    pq.write_table(table, folder / "long.parquet")
    return f"harvest_counts({literal(folder / 'long.parquet')}, cores := {collector.world.model.cores})"


def _raw(collector, folder):
    node, time, values = _readings(collector)
    world, node = collector.world, pa.array(node).cast(pa.string())
    for name, (socket, core) in _sensors(world).items():
        metric = folder / f"raw/year_month={START:%y-%m}/plugin=ipmi_pub/metric={name}"
        metric.mkdir(parents=True)
        rows = np.flatnonzero(~np.isnan(values[:, socket, core]))
        value = values[rows, socket, core].astype(np.int32)
        table = pa.table({"timestamp": time.take(rows), "value": value, "node": node.take(rows)})
        pq.write_table(table, metric / "a_0.parquet")
    # The gate would refuse most of these months, and leave nothing to test.
    return f"""(SELECT node, socket, core, day, n FROM harvest_presence(
        {literal(folder / "raw")}, sockets := {world.sockets}, cores := {world.model.cores},
        unobserved := {literal(world.model.unobserved)}, on_incomplete := 'allow'))"""

"""A simulated fleet of any shape, with planted faults, written as the four count-table folders.

    fleet = Fleet(nodes=30, sockets=4, host_names=True)
    fleet.replace(node=3, socket=1, day=10)
    run_scripts(tmp_path, scripts, tables=fleet.write(tmp_path / "tables"), **fleet.variables())

Nodes and days are given by their index. Plant faults in the order of their days.
"""

import datetime
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

SECONDS_PER_DAY = 86_400
OS_SAMPLES_PER_DAY = 1_440


@dataclass
class Fleet:
    nodes: int = 40
    sockets: int = 2
    cores: int = 24
    active: int = 16
    slice_cores: int = 2
    threads_per_core: int = 4
    samples_per_day: int = 4_320
    nodes_per_rack: int = 5
    days: int = 30
    start: datetime.date = datetime.date(2021, 1, 1)
    host_names: bool = False
    #: Disabled slices, a list for each socket in (node, socket) order. Drawn at random if not given.
    maps: list | None = None
    #: {first rack of a lot: how likely each slice is to be disabled there, as weights}.
    lots: dict | None = None
    seed: int = 0

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        self.slices = self.cores // self.slice_cores
        self.folder = None
        #: Samples by day, node, socket and core.
        self.counts = np.zeros((self.days, self.nodes, self.sockets, self.cores), np.int32)
        #: Logical CPUs that the OS reports, and whether it booted, by day and node.
        self.cpus = np.full((self.days, self.nodes), self.sockets * self.active * self.threads_per_core)
        self.boots = np.zeros((self.days, self.nodes), bool)
        self.load = self.random.uniform(0, 100, (self.days, self.nodes))
        #: Mean watts by day, node and socket. Add to it to plant an effect.
        self.watts = 60 + self.load[..., None] + self.random.normal(0, 2, self.counts.shape[:3])
        self.power_counts = np.full(self.counts.shape[:3], self.samples_per_day)
        places = list(np.ndindex(self.nodes, self.sockets))
        if self.maps is None:
            self.maps = [self.draw_map(node) for node, _ in places]
        for (node, socket), slices in zip(places, self.maps, strict=True):
            self._seat(node, socket, 0, slices)

    def name(self, node):
        """The node as the tables spell it."""
        return f"r{self.rack(node):02}n{node % self.nodes_per_rack:02}" if self.host_names else node

    def rack(self, node):
        return node // self.nodes_per_rack

    def date(self, day):
        return self.start + datetime.timedelta(days=day)

    def draw_map(self, node):
        lots = {0: np.ones(self.slices)} | (self.lots or {})
        weights = np.asarray(lots[max(first for first in lots if first <= self.rack(node))], float)
        disabled = (self.cores - self.active) // self.slice_cores
        return sorted(self.random.choice(self.slices, disabled, False, weights / weights.sum()).tolist())

    def map_on(self, node, socket, day):
        """The slices without a sample on that day."""
        samples = self.counts[day, node, socket].reshape(self.slices, -1)
        return np.flatnonzero(~samples.any(axis=1)).tolist()

    def reboot(self, node, day):
        self.boots[day, node] = True

    def replace(self, node, socket, day, slices=None):
        """Fits another die around noon of `day`, by default one with a map that no socket has yet."""
        slices = self._unused_map(node) if slices is None else slices
        self._service(day, {(node, socket): slices})
        return slices

    def exchange(self, first, second, day):
        """Two (node, socket) pairs trade dies around noon of `day`."""
        self._service(day, {first: self.map_on(*second, -1), second: self.map_on(*first, -1)})

    def swap_tags(self, node, day, sockets=(0, 1)):
        """From `day` on, the collector files each of two sockets under the other's number."""
        self.counts[day:, node, list(sockets)] = self.counts[day:, node, list(reversed(sockets))]

    def lose_cores(self, node, socket, day, days, count=1):
        """The firmware takes the first live cores away at noon of `day`, for `days` more days."""
        lost = np.flatnonzero(self.counts[day, node, socket])[:count]
        self.counts[day, node, socket, lost] //= 2
        self.counts[day + 1 : day + 1 + days, node, socket, lost] = 0
        self.cpus[day : day + 1 + days, node] -= count * self.threads_per_core
        self.reboot(node, day)
        return lost.tolist()

    def drop_sensor(self, node, socket, day, days):
        """The collector misses the last live core for `days` days, while the core works on."""
        core = int(np.flatnonzero(self.counts[day, node, socket])[-1])
        self.counts[day : day + days, node, socket, core] = 0
        return core

    def drop_metric(self, socket, core, day=0, days=None):
        """A partial extraction: one position is missing on every node."""
        self.counts[day : day + (days or self.days), :, socket, core] = 0

    def renumber(self):
        """Closes the channel: the live cores of every socket are numbered from 0."""
        order = np.argsort(self.counts == 0, axis=-1, kind="stable")
        self.counts = np.take_along_axis(self.counts, order, axis=-1)

    def freeze_power(self, node, socket):
        self.watts[:, node, socket] = self.watts[0, node, socket]

    def write(self, folder, without=()):
        """Writes daily/, os_all/, cov_all/ and power_all/, but for those named in `without`."""
        self.folder = folder
        for name, table in self._tables().items():
            if name not in without:
                (folder / name).mkdir(parents=True)
                pq.write_table(pa.table(table), folder / name / f"{name}.parquet")
        rows = "".join(f"{self.name(node)},{self.rack(node)}\n" for node in range(self.nodes))
        (folder / "racks.csv").write_text("node,rack\n" + rows)
        return folder

    def variables(self):
        """The pipeline's parameters for this fleet, once it is written."""
        shape = ("sockets", "cores", "active", "slice_cores", "threads_per_core", "samples_per_day")
        variables = {name: getattr(self, name) for name in (*shape, "nodes_per_rack")}
        if self.host_names:
            variables |= {"node_type": "VARCHAR", "rack_table": str(self.folder / "racks.csv")}
        return variables

    def _unused_map(self, node):
        for _ in range(1_000):
            if (slices := self.draw_map(node)) not in self.maps:
                self.maps = [*self.maps, slices]
                return slices
        raise ValueError("every map is in use; give the slices")

    def _seat(self, node, socket, day, slices):
        live = ~np.isin(np.arange(self.cores) // self.slice_cores, slices)
        self.counts[day:, node, socket] = live * self.samples_per_day

    def _service(self, day, new_maps):
        """Each node is off for a third of the day, and each socket shows both of its dies."""
        for (node, socket), slices in new_maps.items():
            self._seat(node, socket, day + 1, slices)
            self.counts[day, node, socket] += self.counts[min(day + 1, self.days - 1), node, socket]
            self.counts[day, node, socket] //= 2
        for node in {node for node, _ in new_maps}:
            self.counts[day, node] = self.counts[day, node] * 2 // 3
            self.power_counts[day, node] = self.samples_per_day * 2 // 3
            self.reboot(node, day)

    def _tables(self):
        midnights = ((self.start - datetime.date(1970, 1, 1)).days + np.arange(self.days)) * SECONDS_PER_DAY
        names = pa.array(map(self.name, range(self.nodes)), pa.string() if self.host_names else pa.int32())

        def keys(day, node, *places):
            columns = {"node": names.take(node), "day": pa.array(midnights[day], pa.timestamp("s", "UTC"))}
            return columns | dict(zip(("socket", "core"), map(np.int16, places), strict=False))

        installed = midnights[0] - SECONDS_PER_DAY
        noon_boots = np.where(self.boots, midnights[:, None] + SECONDS_PER_DAY // 2, installed)
        boot_max = np.maximum.accumulate(noon_boots)
        boot_min = np.vstack([np.full(self.nodes, installed), boot_max[:-1]])
        sensors, sockets, nodes = map(np.nonzero, (self.counts, self.power_counts, self.cpus))
        size = len(nodes[0])
        noise = np.random.default_rng(self.seed).normal(size=(2, size))
        return {
            "daily": keys(*sensors) | {"n": self.counts[sensors]},
            "os_all": keys(*nodes) | {"value": self.cpus[nodes], "n": np.full(size, OS_SAMPLES_PER_DAY)},
            "power_all": keys(*sockets) | {"mean": self.watts[sockets], "count": self.power_counts[sockets]},
            "cov_all": keys(*nodes)
            | {
                "boot_min": boot_min[nodes].astype(float),
                "boot_max": boot_max[nodes].astype(float),
                "boot_ndistinct": 1.0 + self.boots[nodes],
                "boot_n": np.full(size, float(OS_SAMPLES_PER_DAY)),
                "cpu_user_mean": self.load[nodes],
                "load_one_mean": self.load[nodes] + 5 * noise[0],
                "ambient_mean": 22 + noise[1],
                "cpu_speed_mean": np.full(size, 3_800.0),
            },
        }

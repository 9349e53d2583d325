"""What a collector records of a world, and the catalogue of its faults."""

import numpy as np

from campaign.world import HOURS

# Samples an hour: from one every hour to one every 2.5 s. Readings are kept small.
RATES = [1, 2, 4, 30, 60, 180, 180, 180, 360, 480, 1440]
READING_RATES = [1, 2, 4]


class Collector:
    def __init__(self, world, route):
        self.world, self.route, self.random = world, route, world.random
        self.alive = world.alive()
        #: Whether a position has samples, by node, socket, hour and position.
        self.seen = self.alive.copy()
        for silence in world.silences:
            self.seen[silence.node, silence.socket, silence.start : silence.stop] = False
        self.rates = RATES if route == "counts" else READING_RATES
        #: By node and hour: samples an hour, how often each is delivered, and whether cores are renumbered.
        self.rate = np.full((world.nodes, world.hours), self.random.choice(self.rates))
        self.copies = np.ones_like(self.rate)
        self.renumbered = np.zeros(self.rate.shape, bool)
        self.jitters = self.has_zeros = False
        self.lost_share = 0.0
        self.filler = None
        self.has_os = self.random.random() < 0.5
        self.faults = []

    def break_down(self):
        catalogue = [*FAULTS, *(READING_FAULTS if self.route != "counts" else [])]
        chosen = self.random.choice(len(catalogue), self.random.integers(1, 4), replace=False)
        for fault in (catalogue[index] for index in sorted(chosen)):
            self.faults.append(f"{fault.__name__} {fault(self) or ''}".strip())
        self.seen[..., list(self.world.model.unobserved)] = False

    def some_nodes(self):
        share = self.random.choice([0.05, 0.2, 0.5, 1])
        return np.sort(self.random.permutation(self.world.nodes)[: max(1, round(share * self.world.nodes))])

    def some_hours(self):
        """From the start, to the end, both or neither; at midnight or during a day."""
        days = np.sort(self.random.choice(np.arange(1, self.world.days), 2, replace=False))
        start, stop = days * HOURS + self.random.integers(HOURS, size=2) * self.random.integers(2)
        return slice(
            0 if self.random.random() < 0.25 else int(start),
            self.world.hours if self.random.random() < 0.4 else int(stop),
        )

    def some_socket(self):
        return int(self.random.integers(self.world.nodes)), int(self.random.integers(self.world.sockets))


def renumbering(collector):
    nodes, hours, first = collector.some_nodes(), collector.some_hours(), collector.random.integers(2)
    is_staggered = collector.random.random() < 0.3
    positions = np.arange(collector.world.model.cores)
    for node in nodes:
        delay = HOURS * collector.random.integers(3) if is_staggered and hours.start else 0
        own = slice(hours.start + delay, hours.stop)
        count = collector.seen[node, :, own].sum(axis=-1, keepdims=True)
        collector.seen[node, :, own] = (first <= positions) & (positions < first + count)
        collector.renumbered[node, own] = True
    return f"from {first} on {len(nodes)} node(s), {_days(hours)}"


def dropouts(collector):
    world, told = collector.world, []
    for _ in range(collector.random.integers(1, 3 + world.nodes // 20)):
        (node, socket), hours = collector.some_socket(), collector.some_hours()
        cores = world.some_cores(world.die(node, socket, hours.start), collector.random.integers(3))
        collector.seen[node, socket, hours, list(cores)] = False
        told.append(f"{node}/{socket} {sorted(cores)} {_days(hours)}")
    return ", ".join(told)


def flapping(collector):
    """A socket misses other sensors on each of many days."""
    world, (node, socket) = collector.world, collector.some_socket()
    for day in np.flatnonzero(collector.random.random(world.days) < 0.5):
        cores = world.some_cores(world.die(node, socket, day * HOURS), collector.random.integers(2))
        collector.seen[node, socket, day * HOURS : (day + 1) * HOURS, list(cores)] = False
    return f"{node}/{socket}"


def missing_metric(collector):
    """On every node, or on those of one lost file."""
    world, nodes, hours = collector.world, collector.some_nodes(), collector.some_hours()
    cores = world.some_cores(range(world.model.cores), collector.random.integers(2))
    sockets = range(world.sockets) if collector.random.random() < 0.3 else [collector.some_socket()[1]]
    for socket in sockets:
        for core in cores:
            collector.seen[nodes, socket, hours, core] = False
    return f"{sorted(cores)} of sockets {list(sockets)} on {len(nodes)} node(s), {_days(hours)}"


def outage(collector):
    start = int(collector.random.integers(collector.world.hours))
    hours, nodes = slice(start, start + int(collector.random.integers(1, 4 * HOURS))), collector.some_nodes()
    collector.seen[nodes, :, hours] = False
    return f"on {len(nodes)} node(s), {_days(hours)}"


def partial_ends(collector):
    late, early = collector.random.integers(HOURS, size=2)
    collector.seen[:, :, :late] = collector.seen[:, :, collector.world.hours - early :] = False


def cadence_change(collector):
    """Each cadence lasts for four days or more, or for the whole record."""
    start = int(collector.random.integers(4 * HOURS, collector.world.hours - 4 * HOURS))
    start, nodes = start if collector.random.random() < 0.8 else 0, collector.some_nodes()
    rate = collector.random.choice(collector.rates)
    collector.rate[nodes, start:] = rate
    return f"to {rate} an hour on {len(nodes)} node(s), day {start / HOURS:.2f}"


def jitter(collector):
    collector.jitters = True


def lost_samples(collector):
    """Up to 2% of them, and fewer where a day has so few that a core could miss a tenth."""
    collector.lost_share = collector.random.uniform(0, 0.02) * min(1, collector.rate.min() / 4)


def double_delivery(collector):
    hours = collector.some_hours()
    collector.copies[collector.some_nodes(), hours] = 2
    return _days(hours)


def fillers(collector):
    """Disabled cores read a constant."""
    collector.filler = int(collector.random.choice([0, -1, 255]))
    return str(collector.filler)


def zero_readings(collector):
    """Working cores sometimes read 0."""
    collector.has_zeros = True


def _days(hours):
    return f"days {hours.start / HOURS:.2f} to {hours.stop / HOURS:.2f}"


# In the order in which they act: a sensor is numbered before it can be dropped.
FAULTS = [
    renumbering,
    dropouts,
    flapping,
    missing_metric,
    outage,
    partial_ends,
    cadence_change,
    jitter,
    lost_samples,
    double_delivery,
]
READING_FAULTS = [fillers, zero_readings]

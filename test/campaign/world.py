"""What really happens to a fleet, hour by hour. The scripts under test never see it."""

import dataclasses
import datetime

import numpy as np

HOURS = 24
START = datetime.date(2023, 1, 3)


@dataclasses.dataclass(frozen=True)
class Model:
    """A kind of die, and the numbers of cores that a fleet has it with."""

    cores: int
    slice_cores: int
    parts: tuple
    unobserved: tuple = ()


MODELS = [
    *[Model(24, 2, (16,))] * 4,
    Model(24, 2, (22,)),
    Model(24, 2, (22,), unobserved=(13,)),
    Model(24, 2, (22, 16)),
    Model(24, 2, (16, 18)),
    Model(24, 2, (16, 20)),
    Model(24, 1, (8,)),
    Model(24, 1, (8, 18)),
    Model(12, 1, (8,)),
    Model(76, 2, (68,)),
    Model(76, 2, (64, 72)),
    Model(128, 4, (96,)),
]
EVENTS = ["replace", "enlarge", "new board", "exchange", "swap tags", "lose cores", "fall silent"]


@dataclasses.dataclass(frozen=True)
class Spell:
    """Something that befalls a socket. `stop` is the first hour after it."""

    node: int
    socket: int
    start: int
    stop: int
    cores: frozenset = frozenset()


class World:
    def __init__(self, random, most_nodes):
        self.random = random
        self.model = MODELS[random.integers(len(MODELS))]
        self.nodes = int(np.exp(random.uniform(0, np.log(most_nodes + 1))))
        self.sockets = int(random.choice([1, 2, 2, 2, 4]))
        self.days = int(random.integers(14, 25))
        self.hours = self.days * HOURS
        # Another part comes in a delivery of several nodes.
        others = int(self.nodes * random.uniform(0.1, 0.5)) if len(self.model.parts) > 1 else 0
        others = others if others >= 4 else 0
        parts = [self.model.parts[-1] if node < others else self.model.parts[0] for node in range(self.nodes)]
        #: Each die's active cores.
        self.dies = []
        #: The die in each socket, and whether it runs, by node, socket and hour.
        self.seated = np.zeros((self.nodes, self.sockets, self.hours), np.int32)
        self.running = np.ones(self.seated.shape, bool)
        self.losses, self.silences, self.events = [], [], []
        for node, socket in np.ndindex(self.nodes, self.sockets):
            self.seated[node, socket] = self._new_die(parts[node])
        idle = list(random.permutation(self.nodes))
        for _ in range(random.integers(0, 3 + self.nodes // 8)):
            if idle:
                self._happen(EVENTS[random.integers(len(EVENTS))], idle)

    def die(self, node, socket, hour):
        return self.dies[self.seated[node, socket, hour]]

    def stays(self, node, socket):
        seated = self.seated[node, socket]
        edges = [0, *np.flatnonzero(np.diff(seated)) + 1, self.hours]
        return [
            Spell(node, socket, a, b, self.dies[seated[a]]) for a, b in zip(edges, edges[1:], strict=False)
        ]

    def alive(self):
        """Whether a core works, by node, socket, hour and core."""
        masks = np.zeros((len(self.dies), self.model.cores), bool)
        for mask, die in zip(masks, self.dies, strict=True):
            mask[list(die)] = True
        alive = masks[self.seated] & self.running[..., None]
        for loss in self.losses:
            alive[loss.node, loss.socket, loss.start : loss.stop, list(loss.cores)] = False
        return alive

    def some_cores(self, cores, slices):
        """So many whole slices among `cores`, or one core if `slices` is 0."""
        width = self.model.slice_cores
        cores = sorted(set(cores) - set(self.model.unobserved))
        if not slices:
            return frozenset({int(self.random.choice(cores))})
        chosen = self.random.choice(sorted({core // width for core in cores}), slices, replace=False)
        return frozenset(core for core in cores if core // width in chosen)

    def _new_die(self, active, unlike=frozenset()):
        width = self.model.slice_cores
        while True:
            slices = self.random.choice(self.model.cores // width, active // width, replace=False)
            die = frozenset(int(number * width + place) for number in slices for place in range(width))
            if not (unlike and _are_nested(die, unlike)):
                self.dies.append(die)
                return len(self.dies) - 1

    def _happen(self, event, idle):
        node, socket = int(idle.pop()), int(self.random.integers(self.sockets))
        hour = int(self.random.integers(3, self.days - 3)) * HOURS
        hour += int(self.random.choice([0, self.random.integers(HOURS)]))
        old = self.die(node, socket, hour)
        self.events.append(f"{event} at {node}/{socket}, day {hour / HOURS:.2f}")
        larger = max(len(old) + 2 * self.model.slice_cores, *self.model.parts)
        if event in ("replace", "enlarge"):
            active = larger if event == "enlarge" and larger < self.model.cores else len(old)
            self._service(hour, {(node, socket): self._new_die(active, old)})
        elif event == "new board":
            olds = [self.die(node, place, hour) for place in range(self.sockets)]
            self._service(
                hour, {(node, place): self._new_die(len(die), die) for place, die in enumerate(olds)}
            )
        elif event in ("exchange", "swap tags"):
            other = (
                (int(idle.pop()), socket)
                if event == "exchange" and idle
                else (node, (socket + 1) % self.sockets)
            )
            if not _are_nested(old, self.die(*other, hour)):
                here, there = self.seated[node, socket, hour], self.seated[(*other, hour)]
                self._service(hour, {(node, socket): there, other: here})
        else:
            stop = min(hour + int(self.random.integers(2 * HOURS, 12 * HOURS)), self.hours)
            if event == "lose cores":
                self.losses.append(
                    Spell(node, socket, hour, stop, self.some_cores(old, self.random.integers(2)))
                )
                if stop < self.hours - 3 * HOURS and self.random.random() < 0.5:
                    self._service(stop, {(node, socket): self._new_die(len(old), old)})
            else:
                for place in range(self.sockets) if self.random.random() < 0.5 else [socket]:
                    self.silences.append(Spell(node, place, hour, stop))

    def _service(self, hour, new_dies):
        downtime = int(self.random.choice([0, 1, 2, 8, 30]))
        for (node, socket), die in new_dies.items():
            self.seated[node, socket, hour:] = die
            self.running[node, :, hour : hour + downtime] = False


def _are_nested(one, other):
    """Nothing tells such a pair from one die with silent sensors."""
    return one <= other or other <= one

"""What the faults left visible, and which records no method could read. Both follow from the truth alone."""

import collections
from math import comb

import numpy as np

from campaign.world import HOURS


class View:
    def __init__(self, collector):
        self.collector, self.world = collector, collector.world
        world = self.world
        self.unobserved = frozenset(world.model.unobserved)
        self.stays = {place: world.stays(*place) for place in np.ndindex(world.nodes, world.sockets)}
        observed = collector.alive.copy()
        observed[..., list(self.unobserved)] = False
        faithful = (collector.seen == observed).all(axis=-1) & world.running & ~collector.renumbered[:, None]
        steady = np.ptp(self._by_day(collector.rate * collector.copies), axis=-1) == 0
        #: Whether every working core was recorded all day, by node, socket and day.
        self.faithful = self._by_day(faithful).all(axis=-1) & steady[:, None]
        self.reports = self._by_day(collector.seen.any(axis=-1)).any(axis=-1)

    def is_visible(self, stay):
        """Three faithful days of the whole die. Nothing tells one without a gap from a renumbered one."""
        days = set(self.faithful_days(stay))
        for loss in self.world.losses:
            if (loss.node, loss.socket) == (stay.node, stay.socket):
                days -= set(range(loss.start // HOURS, -(-loss.stop // HOURS)))
        # A renumbering of a day or two may show only as extra cores, which no map may ignore.
        is_contradicted = 0 < self.collector.renumbered[stay.node].sum() < 3 * HOURS
        return len(days) >= 3 and not (
            is_contradicted or self._is_gapless(stay.cores) or self._may_be_larger(stay)
        )

    def faithful_days(self, spell):
        return [day for day in _whole_days(spell) if self.faithful[spell.node, spell.socket, day]]

    def silent_days(self, silence):
        """The days of a silence on which most of the fleet reported, if the socket had done so before."""
        own = self.reports[silence.node, silence.socket]
        return [
            day for day in _whole_days(silence) if own[:day].any() and self.reports[..., day].mean() >= 0.5
        ]

    def disguise(self):
        """The limit in docs/maps.md by which a fault makes a die look like another real one, if any."""
        world = self.world
        shown = {stay: self._shown(stay) for stays in self.stays.values() for stay in stays}
        masked = {
            stay: cores for stay, cores in shown.items() if cores and cores != stay.cores - self.unobserved
        }
        whole = collections.Counter(
            len(stay.cores) for stay, cores in shown.items() if cores and stay not in masked
        )
        looks = collections.Counter(self._whole_slices(cores) for cores in masked.values())
        for size, count in looks.items():
            # Masked dies that pass for a part of the fleet, or for its usual part.
            passes = not whole or size >= min(whole) or count >= max(whole.values())
            if size and passes and not self._is_fleet_wide(masked, size, whole):
                return "sensors dead for a die's whole stay"
        always = [node for node in range(world.nodes) if self._is_always_renumbered(node)]
        if always and len(always) < world.nodes and len(always) <= self._gapless_by_chance():
            return "a few nodes renumbered throughout"
        return None

    def _by_day(self, hourly):
        return hourly.reshape(*hourly.shape[:-1], self.world.days, HOURS)

    def _shown(self, stay):
        """The cores seen under their own numbers on the days that the die had to itself."""
        days = _whole_days(stay)
        hours = slice(days.start * HOURS, days.stop * HOURS)
        seen = self.collector.seen[stay.node, stay.socket, hours][
            ~self.collector.renumbered[stay.node, hours]
        ]
        return frozenset(np.flatnonzero(seen.any(axis=0)).tolist())

    def _whole_slices(self, cores):
        """The size of the die that shows just these cores, or 0 if they split a slice."""
        width = self.world.model.slice_cores
        die = {core // width * width + place for core in cores for place in range(width)}
        return len(die) if die - self.unobserved == cores else 0

    def _is_fleet_wide(self, masked, size, whole):
        """Whether so many dies lack the same cores, beside whole ones, that chance is ruled out."""
        lacking = [stay.cores - cores for stay, cores in masked.items() if self._whole_slices(cores) == size]
        return len(lacking) >= 20 and len(set(lacking)) == 1 and len(whole) == 1 and size < min(whole)

    def _may_be_larger(self, stay):
        """Whether the die looks just like a larger one of the fleet with a slice of dead sensors."""
        dies, size = self.world.dies, len(stay.cores)
        if size == max(map(len, dies)):
            return False
        lost_before = [
            loss.cores
            for loss in self.world.losses
            if (loss.node, loss.socket, loss.stop) == (stay.node, stay.socket, stay.start)
        ]
        if any(len(cores - stay.cores) >= self.world.model.slice_cores for cores in lost_before):
            return True
        if size in self.world.model.parts:
            return False
        peers = [die for die in dies if len(die) == size]
        return len(peers) > 1 and len(frozenset().union(*peers)) < self.world.model.cores

    def _is_gapless(self, cores):
        return len(cores) >= max(cores) and cores >= set(range(1, max(cores)))

    def _is_always_renumbered(self, node):
        recorded = self.collector.seen[node].any(axis=(0, 2))
        physical = self._by_day(recorded & ~self.collector.renumbered[node]).all(axis=-1)
        return self.collector.renumbered[node].any() and not physical.any()

    def _gapless_by_chance(self):
        """Marconi100 has a node on which both dies lack a gap, so one such node proves nothing."""
        model, width = self.world.model, self.world.model.slice_cores
        chance = max(
            (2 if width == 1 else 1) / comb(model.cores // width, part // width) for part in model.parts
        )
        expected = self.world.nodes * chance**self.world.sockets
        return 1 + expected + 5 * expected**0.5


def _whole_days(spell):
    return range(-(-spell.start // HOURS), spell.stop // HOURS)

"""One seed: makes a fleet, runs the scripts on its record, and holds the results against the truth."""

import collections
import dataclasses
import functools
import tempfile
from pathlib import Path

import duckdb
import numpy as np

import duckdb_harvest
from campaign import routes
from campaign.collector import Collector
from campaign.visibility import View
from campaign.world import HOURS, START, World
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal

ROUTES = ["counts"] * 7 + ["wide", "long", "raw"]
MOST_NODES = {"counts": 300, "wide": 12, "long": 12, "raw": 12}
SILENCES = {"silent socket", "silent node", "collector outage"}
MUST_FIND = 0.95
SCRIPTS = ["inputs/run.sql", "maps/run.sql", "checks/run.sql", "lifecycle/run.sql"]
RESULTS = f"""
    SELECT (SELECT list({{node: node, socket: socket, pattern: pattern, status: status}}) FROM maps) AS maps,
        (SELECT list({{
            node: node, socket: socket, old: pattern_before, new: pattern_after,
            before: day_before - DATE '{START}', after: day_after - DATE '{START}'
        }}) FROM transitions) AS transitions,
        (SELECT list({{
            node: node, socket: socket, kind: kind, cores: cores,
            first: first_day - DATE '{START}', last: last_day - DATE '{START}'
        }}) FROM incidents) AS incidents"""


@dataclasses.dataclass
class Outcome:
    seed: int
    story: str
    #: Sockets, visible and found sockets and events, wrong findings, and the limits that caused a redraw.
    tally: collections.Counter
    failures: list = dataclasses.field(default_factory=list)
    misses: dict = dataclasses.field(default_factory=lambda: collections.defaultdict(list))

    def wrong(self, kind, finding):
        self.tally[kind] += 1
        self.failures.append(f"{kind}: {finding}")

    def seek(self, kind, what, is_found):
        self.tally[f"{kind} visible"] += 1
        self.tally[f"{kind} found"] += is_found
        if not is_found:
            self.misses[kind].append(f"missed {what}")


def run(seed, told=False, keep=None):
    """With `told`, the scripts are given the usual part and cadence. `keep` is a new folder for the input."""
    random, tally = np.random.default_rng(seed), collections.Counter()
    route = ROUTES[seed % len(ROUTES)]
    # Only the scripts report incidents, but they take several times as long as the functions.
    uses_scripts = seed % 3 == 0
    while True:
        collector = Collector(World(random, MOST_NODES[route]), route)
        collector.break_down()
        view = View(collector)
        if not (limit := view.disguise()):
            break
        tally[f"redrawn: {limit}"] += 1
    world = collector.world
    story = [f"{route}, {world.nodes} node(s) of {world.sockets}, {world.days} days, {world.model}"]
    outcome = Outcome(seed, "\n  ".join([*story, *world.events, *collector.faults]), tally)
    tally["sockets"] = world.nodes * world.sockets
    try:
        with tempfile.TemporaryDirectory() as scratch:
            results = _analyse(collector, keep or Path(scratch), uses_scripts, told)
    except (HarvestError, duckdb.Error) as error:
        outcome.wrong("errors", error)
        return outcome
    _check_maps(view, results, outcome)
    _check_transitions(view, results, outcome)
    if uses_scripts:
        _check_incidents(view, results, outcome)
    for kind in ("sockets", "events"):
        if tally[f"{kind} found"] < MUST_FIND * tally[f"{kind} visible"]:
            outcome.wrong(f"seeds with too few {kind} found", "; ".join(outcome.misses[kind][:3]))
    return outcome


def _analyse(collector, folder, uses_scripts, told):
    world, model = collector.world, collector.world.model
    shape = {"sockets": world.sockets, "cores": model.cores, "slice_cores": model.slice_cores}
    shape["unobserved"] = model.unobserved
    if told:
        shape |= {"active": model.parts[0], "samples_per_day": int(collector.rate[0, 0]) * HOURS}
    counting = routes.write(collector, folder)
    if uses_scripts:
        [results] = Shell().rows("SET threads = 1", *counting, *SCRIPTS, RESULTS, tables=folder, **shape)
    else:
        results = _call_functions(counting, folder, shape)
    return {name: rows or [] for name, rows in results.items()}


@functools.cache
def _connection():
    con = duckdb_harvest.load(duckdb.connect(config={"allow_unsigned_extensions": True, "threads": 1}))
    con.execute(
        "CREATE TABLE incidents (node INT, socket INT, kind TEXT, cores INT[], first_day DATE, last_day DATE)"
    )
    return con


def _call_functions(counting, folder, shape):
    arguments = ", ".join(f"{name} := {literal(value)}" for name, value in shape.items() if name != "sockets")
    steps = [
        *counting,
        f"CREATE OR REPLACE TABLE presence AS FROM {literal(folder / 'daily/daily.parquet')}",
        f"CREATE OR REPLACE TABLE maps AS FROM disable_map('presence', {arguments})",
        # harvest_transitions refuses a record without a clean day, but not an empty one.
        "DELETE FROM presence WHERE NOT EXISTS (FROM maps WHERE clean_days > 0)",
        f"CREATE OR REPLACE TABLE transitions AS FROM harvest_transitions('presence', {arguments})",
        RESULTS,
    ]
    return dict(
        zip(
            ("maps", "transitions", "incidents"),
            _connection().execute(";".join(steps)).fetchone(),
            strict=True,
        )
    )


def _shows(pattern, die):
    return all(mark == "?" or (mark == "1") == (core in die) for core, mark in enumerate(pattern))


def _check_maps(view, results, outcome):
    maps = {(row["node"], row["socket"]): row for row in results["maps"]}
    for place, stays in view.stays.items():
        row = maps.get(place, {"status": "no row"})
        is_right = row["status"] == "ok" and any(_shows(row["pattern"], stay.cores) for stay in stays)
        if row["status"] == "ok" and not is_right:
            outcome.wrong("wrong ok maps", row)
        if any(map(view.is_visible, stays)):
            outcome.seek("sockets", f"the map of {place}: {row['status']}", is_right)


def _check_transitions(view, results, outcome):
    found = set()
    for row in results["transitions"]:
        stays = view.stays[row["node"], row["socket"]]

        def holding(day, pattern, stays=stays):
            during = [stay for stay in stays if stay.start < (day + 1) * HOURS and day * HOURS < stay.stop]
            return [stay for stay in during if _shows(pattern, stay.cores)]

        pairs = {
            (old, new)
            for old in holding(row["before"], row["old"])
            for new in holding(row["after"], row["new"])
        }
        found |= pairs
        if not any(old.start < new.start for old, new in pairs):
            outcome.wrong("invented transitions", row)
    for place, stays in view.stays.items():
        for old, new in zip(stays, stays[1:], strict=False):
            if view.is_visible(old) and view.is_visible(new):
                outcome.seek("events", f"the change of die at {place}", (old, new) in found)


def _check_incidents(view, results, outcome):
    def overlaps(row, spell):
        is_there = (row["node"], row["socket"]) == (spell.node, spell.socket)
        return is_there and spell.start < (row["last"] + 1) * HOURS and row["first"] * HOURS < spell.stop

    losses, incidents = view.world.losses, results["incidents"]
    for row in incidents:
        if row["kind"] == "core loss" and not any(
            overlaps(row, loss) and loss.cores >= set(row["cores"]) for loss in losses
        ):
            outcome.wrong("invented core losses", row)
    for loss in losses:
        if view.faithful_days(loss) and view.is_visible(view.stays[loss.node, loss.socket][0]):
            rows = [row for row in incidents if overlaps(row, loss) and row["kind"].endswith("core loss")]
            outcome.seek("events", loss, any(loss.cores <= set(row["cores"]) for row in rows))
    for silence in view.world.silences:
        if view.silent_days(silence) and view.is_visible(view.stays[silence.node, silence.socket][0]):
            kinds = {row["kind"] for row in incidents if overlaps(row, silence)}
            outcome.seek("events", f"the silence {silence}", bool(kinds & SILENCES))

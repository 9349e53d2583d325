"""The verdicts and classes of the tables, in words for a reader who has not read the manual."""

from collections import Counter
from typing import NamedTuple

from duckdb_harvest.report.tables import Row, Rows, column, grouped


class Reply(NamedTuple):
    tone: str
    word: str
    meaning: str = ""
    doubt: str = ""
    """Why the maps themselves are in doubt, if they are. Other warnings concern single days."""


NOT_CHECKED = "Not checked"
UNSURE = "Cannot tell"

# For each check: the question that it asks, and the reply for each of its verdicts.
CHECKS = {
    "partial_ingestion": (
        "Is every sensor in the data?",
        {
            "pass": Reply(
                "good", "Yes", "A sensor that the export left out would look like a disabled core. None was."
            ),
            "flagged": Reply(
                "warning",
                "No",
                "Some sensors or months are missing. Those days are left out; export them again.",
            ),
            "undecidable": Reply(
                "unknown",
                UNSURE,
                "So few sockets use some cores that a missing sensor looks like a lost core.",
            ),
        },
    ),
    "compact_renumbering": (
        "Do sensors keep their cores' numbers?",
        {
            "open": Reply(
                "good", "Yes", "The numbers have gaps, and each gap shows where a core is disabled."
            ),
            "partly closed": Reply(
                "warning",
                "Not all",
                "Some sockets number their cores without gaps at times. Those days are left out.",
            ),
            "closed": Reply(
                "warning", "No", "The cores are counted from 0 without gaps, which hides the disabled ones."
            ),
            "undecidable": Reply(
                "unknown", UNSURE, "Too few sockets have a full day of readings to judge their numbering."
            ),
        },
    ),
    "collector_faults": (
        "When a core falls silent, is it really lost?",
        {
            "pass": Reply("good", "Yes", "The sensors and the operating system agree on every lost core."),
            "flagged": Reply(
                "warning", "Not always", "The sensors and the operating system disagree at times."
            ),
            "misfit": Reply(
                "warning",
                "No",
                "The usual count of CPUs does not fit. Check the fleet's sockets, cores and threads.",
                "the operating system counts other CPUs than the maps imply",
            ),
            "undecidable": Reply(
                "unknown",
                UNSURE,
                "Some cores fell silent on days for which the operating system left no record.",
            ),
            "not checked": Reply(
                "unknown", NOT_CHECKED, "This needs maps, and the operating system's count of CPUs."
            ),
        },
    ),
    "other_sensors": (
        "When a core is silent, is power still reported?",
        {
            "pass": Reply(
                "good", "Yes", "Whenever a core was silent, its socket's power sensor kept reporting."
            ),
            "flagged": Reply(
                "warning",
                "Not always",
                "At times the socket's power readings had gaps too. Such a day alone proves no loss.",
            ),
            "undecidable": Reply("unknown", UNSURE, "Some cores fell silent on days without power readings."),
            "not checked": Reply(
                "unknown", NOT_CHECKED, "This needs maps, and each socket's power readings."
            ),
        },
    ),
    "socket_tag_swaps": (
        "Do a node's sockets keep their identities?",
        {
            "pass": Reply("good", "Yes", "No two sockets of a node traded maps."),
            "flagged": Reply(
                "warning", "Not always", "Some traded maps, so their labels or their processors were swapped."
            ),
            "not checked": Reply(
                "unknown", NOT_CHECKED, "This needs nodes with two sockets that have maps on several days."
            ),
        },
    ),
    "configured_cpus": (
        "Does the scheduler count the same cores?",
        {
            "pass": Reply(
                "good", "Yes", "It counts exactly the active cores, so the silent ones are not in use."
            ),
            "flagged": Reply(
                "warning",
                "No",
                "Its CPUs do not add up to these nodes. Check the fleet's sockets, cores and threads.",
                "the scheduler counts other CPUs than the maps imply",
            ),
            "not checked": Reply("unknown", NOT_CHECKED, "This needs the scheduler's count of CPUs."),
        },
    ),
}

# For each class of incident, the gravest first: its title, and what it means.
KINDS = {
    "core loss": ("Core lost", "Cores fell silent, and the operating system lost their CPUs."),
    "suspected core loss": ("Core possibly lost", "Cores fell silent, and no count of CPUs confirms it."),
    "unmatched OS departure": (
        "CPUs missing",
        "The operating system lacked CPUs that no sensor accounts for.",
    ),
    "fading core": ("Core paused", "A core was silent for part of a day."),
    "silent core": ("Core silent on a partial day", "The day has too few readings to say why."),
    "sensor dropout": ("Sensor silent", "A core gave no reading, but the operating system kept its CPUs."),
    "CPU-SWAP": ("Processor changed", "One socket's map changed, with no lost core before it."),
    "CPU-SWAP?": ("Processor or board changed", "One socket's map changed, with no other socket to compare."),
    "NODE-SWAP": ("Board or node changed", "The maps of all the node's sockets changed."),
    "RELABEL": ("Sockets traded maps", "Their labels or their processors were swapped."),
    "silent socket": ("Socket silent", "One socket gave no reading while the rest of its node did."),
    "silent node": ("Node silent", "A node gave no reading while the rest of the fleet did."),
    "collector outage": ("Monitoring outage", "Many nodes fell silent on one day. Each counts once."),
}


def cards(checks: Rows, findings: Rows) -> Rows:
    """One per check. A check or verdict that is not listed above speaks for itself."""
    found, order = grouped(findings, "name"), [*CHECKS, *column(checks, "name")]
    made = []
    for check in sorted(checks, key=lambda check: order.index(check["name"])):
        name, verdict = check["name"], check["verdict"]
        question, replies = CHECKS.get(name, (name.replace("_", " ").capitalize(), {}))
        tone = {"pass": "good", "flagged": "warning"}.get(verdict, "unknown")
        reply = replies.get(verdict, Reply(tone, verdict.capitalize(), check["sentence"]))
        shown = [] if reply.word == NOT_CHECKED or reply.doubt else found.get(name, [])
        unexplained = not shown and reply.tone != "good" and reply.word != NOT_CHECKED
        evidence = check["evidence"] if unexplained else None
        made.append(
            {"name": name, "question": question, **reply._asdict(), "findings": shown, "evidence": evidence}
        )
    return made


def answer(fleet: Rows, cards: Rows, unmapped: Rows) -> Reply:
    """Whether the maps can be trusted, in one sentence."""
    mapped, sockets = (fleet[0]["mapped"], fleet[0]["sockets"]) if fleet else (0, 0)
    if not mapped:
        reason = unmapped[0]["reason"] if unmapped else "the input has no socket"
        return Reply("warning", "There are no maps", f"{reason}.")
    extent = f"{mapped:,} of {sockets:,} sockets have a map"
    if doubts := [card["doubt"] for card in cards if card["doubt"]]:
        return Reply("warning", "Only with care", f"{extent}, but {' and '.join(doubts)}.")
    if not cards:
        return Reply("unknown", UNSURE, f"{extent}, but no check was run.")
    if 2 * mapped <= sockets:
        return Reply(
            "warning", "Only in part", f"just {extent}; the commonest reason is that {unmapped[0]['reason']}."
        )
    return Reply("good", "Yes", f"{extent}, and no check contradicts those maps.")


def kinds(events: Rows) -> list[Row]:
    """One per class of incident that occurs."""
    counts = Counter(column(events, "kind"))
    described = KINDS | {kind: (kind, "") for kind in counts if kind not in KINDS}
    return [
        {"kind": kind, "title": title, "meaning": meaning, "count": counts[kind]}
        for kind, (title, meaning) in described.items()
        if counts[kind]
    ]

"""Fetches readings from a Prometheus server, through its HTTP API.

It asks for the stored samples themselves. A range query would repeat a sensor's last value for five minutes
after it fell silent, and would skip samples between its steps.
"""

import collections
import dataclasses
import datetime as dt
import gzip
import http.client
import json
import os
import urllib.error
import urllib.parse
import urllib.request
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from duckdb_harvest.errors import HarvestError

CORE_TEMPERATURES = 'ipmi_temperature_celsius{name=~"(?i)p[0-9]+[ _]core[0-9]+[ _]temp"}'
"""As ipmi_exporter names them on POWER9."""
CPU_COUNTS = 'count by (instance) (node_cpu_seconds_total{mode="idle"})'
AUTHORIZATION = "HARVEST_PROMETHEUS_AUTHORIZATION"
FIRST_DAYS = 14
"""Prometheus keeps 15 days by default."""
SETTLING = dt.timedelta(hours=2)
"""Samples may still reach the server for this long, so a day that ended more recently is fetched again."""

DAY_MS = 86_400_000
FIRST_WINDOW_MS, LEAST_WINDOW_MS = 300_000, 1_000
ANSWER_BYTES = 32 << 20
CPU_STEP_SECONDS = 300
TIMEOUT_SECONDS = 300
LIMIT_WORDS = ("too many samples", "timed out", "limit")


def is_address(data: str) -> bool:
    return data.lower().startswith(("http://", "https://"))


def lacking_days(fetched: Collection[str], since: dt.date | None, until: dt.date | None) -> list[dt.date]:
    """The finished days to fetch. By default they go back to the last one fetched, and two weeks at least."""
    yesterday = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
    last = min(until or yesterday, yesterday)
    first = since or min(
        last - dt.timedelta(FIRST_DAYS - 1), dt.date.fromisoformat(max(fetched, default=str(last)))
    )
    days = (first + dt.timedelta(offset) for offset in range((last - first).days + 1))
    return [day for day in days if str(day) not in fetched]


def is_settled(day: dt.date) -> bool:
    return day < (dt.datetime.now(dt.UTC) - SETTLING).date()


class _OverLimitError(HarvestError):
    """A shorter query may succeed."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Only the server that the user named is contacted, and sent the credentials."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@dataclasses.dataclass
class Server:
    address: str
    warnings: list[str] = dataclasses.field(default_factory=list)
    """What the server has said about answers that may be incomplete."""
    _window_ms: int = FIRST_WINDOW_MS
    _longest_ms: int = DAY_MS

    def __post_init__(self) -> None:
        if "@" in self.address:
            raise HarvestError(
                f"other users can read a password on the command line; "
                f"put the value of the Authorization header in {AUTHORIZATION}"
            )
        self.address = self.address.rstrip("/")

    def samples(self, selector: str, day: dt.date, folder: Path) -> list[Path]:
        """Save a UTC day's samples as JSON files, in windows as long as the server's limits allow."""
        files: list[Path] = []
        # A window is open at its start and closed at its end.
        start = _milliseconds(day) - 1
        end = start + DAY_MS
        while start < end:
            window = min(self._window_ms, end - start)
            try:
                body = self._get(
                    "query", query=f"{selector}[{window}ms]", time=f"{(start + window) / 1000:.3f}"
                )
            except _OverLimitError:
                if window <= LEAST_WINDOW_MS:
                    raise
                self._window_ms = self._longest_ms = window // 2
                continue
            # DuckDB parses the large answers, several times as fast.
            is_plain = b'"values":' in body and b'"warnings"' not in body
            if is_plain or self._series(body):
                files.append(folder / f"{start}.json")
                files[-1].write_bytes(body)
            start += window
            if len(body) > ANSWER_BYTES:
                self._window_ms = max(window // 2, LEAST_WINDOW_MS)
            elif len(body) < ANSWER_BYTES // 4:
                self._window_ms = min(self._window_ms * 4, self._longest_ms)
        return files

    def cpu_counts(self, query: str, day: dt.date) -> list[dict[str, object]]:
        """The rows of os_all/ for a day, from a query that gives each node's number of logical CPUs."""
        start = _milliseconds(day) // 1000
        counts = collections.Counter[tuple[str, str]]()
        for series in self._steps(query, range(start, start + DAY_MS // 1000, CPU_STEP_SECONDS)):
            names = [value for label, value in series["metric"].items() if label != "__name__"]
            values = [value for _, value in series["values"] if value != "NaN"]
            if len(names) != 1 or not all(map(str.isdecimal, values)):
                raise HarvestError(
                    f"--cpu-query gives {series['metric']}, but must give whole numbers under one label, "
                    f"the node's name, as {CPU_COUNTS} does"
                )
            counts.update((names[0], value) for value in values)
        return [{"node": node, "day": day, "value": cpus, "n": n} for (node, cpus), n in counts.items()]

    def _steps(self, query: str, times: range) -> list[dict[str, Any]]:
        """The series of a query at these times, in pieces if the server's limits ask for that."""
        try:
            return self._series(
                self._get("query_range", query=query, start=times[0], end=times[-1], step=times.step)
            )
        except _OverLimitError:
            if not (half := len(times) // 2):
                raise
        return self._steps(query, times[:half]) + self._steps(query, times[half:])

    def _series(self, body: bytes) -> list[dict[str, Any]]:
        try:
            answer = json.loads(body)
            if answer["status"] != "success":
                raise HarvestError(f"{self.address} answered: {answer['error']}")
            self.warnings += answer.get("warnings", [])
            return list(answer["data"]["result"])
        except (ValueError, KeyError, TypeError) as error:
            raise HarvestError(
                f"{self.address} does not answer as Prometheus does; give the address up to /api/v1"
            ) from error

    def _get(self, endpoint: str, **parameters: object) -> bytes:
        headers = {"Accept-Encoding": "gzip"}
        if authorization := os.environ.get(AUTHORIZATION, "").strip():
            if not (authorization.isascii() and authorization.isprintable()):
                raise HarvestError(f"{AUTHORIZATION} must be one line of ASCII, such as 'Bearer TOKEN'")
            headers["Authorization"] = authorization
        url = f"{self.address}/api/v1/{endpoint}?{urllib.parse.urlencode(parameters)}"
        try:
            try:
                request = urllib.request.Request(url, headers=headers)
                response = urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                body: bytes = response.read()
            if response.headers.get("Content-Encoding") == "gzip":
                body = gzip.decompress(body)
        except (OSError, ValueError, EOFError, zlib.error, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            raise HarvestError(f"no answer from {self.address} ({reason}); check the address") from error
        if response.status != http.HTTPStatus.OK:
            raise self._refusal(response.status, response.headers.get("Location"), body, parameters["query"])
        return body

    def _refusal(self, status: int, location: str | None, body: bytes, query: object) -> HarvestError:
        try:
            said = str(json.loads(body)["error"])
        except (ValueError, KeyError, TypeError):
            said = " ".join(body[:200].decode(errors="replace").split())
        if location:
            said = f"it redirects to {location}; if that is your server, give its address"
        elif status in (http.HTTPStatus.UNAUTHORIZED, http.HTTPStatus.FORBIDDEN):
            said += f"; put the value of the Authorization header in {AUTHORIZATION}"
        is_limit = status in (422, 503) and any(word in said for word in LIMIT_WORDS)
        return (_OverLimitError if is_limit else HarvestError)(
            f"{self.address} answered {query} with status {status}: {said}"
        )


def _milliseconds(day: dt.date) -> int:
    return (day - dt.date(1970, 1, 1)).days * DAY_MS

"""Prometheus as a source, against the real server, and the alert rules."""

import contextlib
import datetime as dt
import http.server
import json
import subprocess
import threading
from pathlib import Path

import pytest

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.watch import prometheus
from duckdb_harvest.watch.sources import Query
from watch.feeding import feed, stored
from watch.servers import HOST, free_port, program, running

DAYS = [dt.date(2024, 1, day) for day in (1, 2, 3)]
START = int(dt.datetime(2024, 1, 1, tzinfo=dt.UTC).timestamp())
SLOTS = 24


def samples_of(node, core, slot):
    """Core 1 is disabled. Node b loses core 2 at noon of the second day."""
    return core != 1 and not (node == "b" and core == 2 and slot >= 1.5 * SLOTS)


def exposition():
    """As ipmi_exporter and node_exporter have it. Samples fall exactly on the ends of days and windows."""
    for node in "ab":
        for core in range(4):
            for slot in range(3 * SLOTS):
                time, host = START + slot * 86400 // SLOTS, f'instance="{node}"'
                value = 40 + core if samples_of(node, core, slot) else "NaN"
                yield f'ipmi_temperature_celsius{{{host},name="p0_core{core}_temp"}} {value} {time}'
                if core == 0:
                    yield f'ipmi_temperature_celsius{{{host},name="ambient"}} 21 {time}'
                if value != "NaN":
                    yield f'node_cpu_seconds_total{{{host},cpu="{core}",mode="idle"}} {slot} {time}'
    yield "# EOF\n"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", HOST)
    monkeypatch.delenv(prometheus.AUTHORIZATION, raising=False)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The address of a server whose limit is under a day's samples, and the log of its queries."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"{HOST}:{free_port()}"
    (folder / "samples").write_text("\n".join(exposition()))
    backfill = ["tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=200h", "samples", "data"]
    subprocess.run([program("promtool"), *backfill], cwd=folder, check=True, capture_output=True)
    (folder / "config.yml").write_text(f"global:\n  query_log_file: {folder / 'queries.log'}\n")
    command = [
        program("prometheus"),
        f"--config.file={folder / 'config.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        "--storage.tsdb.retention.time=100y",
        f"--web.listen-address={address}",
        "--query.max-samples=100",
    ]
    with running(command, folder / "server.log", "Server is ready"):
        yield f"http://{address}", folder / "queries.log"


def test_it_fetches_the_days_that_it_lacks_within_the_servers_limit(server, tmp_path):
    address, log = server
    feed(tmp_path, Query(address, since=DAYS[1], until=DAYS[1]), cores="4")
    assert "too many samples" in log.read_text()
    earlier = len(log.read_text().splitlines())
    feed(tmp_path, Query(address, since=DAYS[0], until=DAYS[2]), cores="4")
    asked = {json.loads(line)["params"]["end"][:10] for line in log.read_text().splitlines()[earlier:]}
    assert asked == {"2024-01-01", "2024-01-03"}
    assert stored(tmp_path) == [
        (node, 0, core, day, n)
        for node in "ab"
        for core in range(4)
        for index, day in enumerate(DAYS)
        if (n := sum(samples_of(node, core, index * SLOTS + slot) for slot in range(SLOTS)))
    ]
    assert set(stored(tmp_path, columns="unobserved::VARCHAR")) == {("[]",)}


def test_it_fetches_the_number_of_cpus(server, tmp_path):
    feed(tmp_path, Query(server[0], cpu_query=prometheus.CPU_COUNTS, since=DAYS[1], until=DAYS[1]))
    assert stored(tmp_path, "os_all", "node, value") == [("a", 3), ("b", 2), ("b", 3)]
    with pytest.raises(HarvestError, match="whole numbers under one label"):
        prometheus.Server(server[0]).cpu_counts('node_cpu_seconds_total{cpu="0"}', DAYS[0])


def test_the_servers_errors_are_passed_on(server, tmp_path):
    with pytest.raises(HarvestError, match="status 400: .*parse error"):
        prometheus.Server(server[0]).samples("temperature{", DAYS[0], tmp_path)
    with pytest.raises(HarvestError, match="status 404: 404 page not found"):
        prometheus.Server(f"{server[0]}/elsewhere").samples("up", DAYS[0], tmp_path)


@contextlib.contextmanager
def answering(status, body, headers=()):
    """What proxies in front of Prometheus do. Gives its address, and the headers of each request."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    with http.server.HTTPServer((HOST, 0), Handler) as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://{HOST}:{mock.server_port}", requests
        mock.shutdown()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, "<html>Sign in</html>"), "does not answer as Prometheus does"),
        ((401, "Unauthorized"), f"Unauthorized; put .* in {prometheus.AUTHORIZATION}"),
        ((302, "", [("Location", "/login")]), "redirects to /login"),
        ((200, '{"status"', [("Content-Length", "99")]), "no answer from"),
    ],
)
def test_another_answer_is_an_error_that_keeps_the_secret(tmp_path, monkeypatch, answer, message):
    monkeypatch.setenv(prometheus.AUTHORIZATION, "Bearer secret")
    with answering(*answer) as (address, requests), pytest.raises(HarvestError, match=message) as error:
        prometheus.Server(address).samples("up", DAYS[0], tmp_path)
    assert [request["Authorization"] for request in requests] == ["Bearer secret"]
    assert "secret" not in str(error.value)


def test_a_password_in_the_address_is_refused_and_not_shown():
    with pytest.raises(HarvestError, match=prometheus.AUTHORIZATION) as error:
        prometheus.Server(f"http://me:secret@{HOST}")
    assert "secret" not in str(error.value)


def test_a_day_with_a_warning_is_kept_and_fetched_again(tmp_path, capsys):
    series = {"metric": {"instance": "a", "name": "p0_core0_temp"}, "values": [[START, "40"]]}
    answer = {
        "status": "success",
        "data": {"resultType": "matrix", "result": [series]},
        "warnings": ["a store is down"],
    }
    with answering(200, json.dumps(answer)) as (address, _):
        feed(tmp_path, Query(address, since=DAYS[0], until=DAYS[0]))
    assert "2024-01-01 will be fetched again: a store is down" in capsys.readouterr().out
    assert stored(tmp_path) == [("a", 0, 0, DAYS[0], 1)]
    assert list(json.loads((tmp_path / "history/format.json").read_text())["fetched"].values()) == [[]]


def test_the_default_days_are_two_weeks_or_all_since_the_last():
    yesterday = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
    back = [yesterday - dt.timedelta(days) for days in range(30)]
    assert prometheus.lacking_days([], None, None) == back[13::-1]
    assert prometheus.lacking_days([str(back[20])], None, dt.date.max) == back[19::-1]
    assert prometheus.lacking_days([str(day) for day in back if day != back[5]], None, None) == [back[5]]


def test_the_alert_rules_fire_when_they_should():
    command = [program("promtool"), "test", "rules", Path(__file__).parent / "alerts_test.yml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr

"""ExaMon's stream, through a real broker and as `mosquitto_sub -v` writes it."""

import datetime as dt
import gzip
import subprocess

import pyarrow.parquet as pq
import pytest

from duckdb_harvest import inputs
from duckdb_harvest.counting import Ingestion, count_tables
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell
from watch.feeding import feed, stored
from watch.servers import HOST, free_port, program, running, wait_until

DAY = dt.date(2024, 1, 1)
START = 1704067200
PLAIN = "org/cineca/cluster/m100/node/{}/plugin/ipmi_pub/chnl/data/{}"
WITH_UNITS = (
    "org/cineca/cluster/m100/node/{}/rack/2/chassis/NA/slot/7/plugin/ipmi_pub/chnl/data/units/degreesC/{}"
)


def test_the_log_of_a_real_subscriber_is_a_source(tmp_path):
    port, log = str(free_port()), tmp_path / "examon.log"
    (tmp_path / "broker.conf").write_text(f"listener {port} {HOST}\nallow_anonymous true\nlog_type all\n")
    messages = {
        PLAIN.format("r1n1", "p0_core0_temp"): [f"41.0;{START + 20 * slot}.020" for slot in (0, 1, 1, 2)],
        WITH_UNITS.format("r2n7", "p1_core3_temp"): [f'{{"v": 39.5, "ts": {1000 * START + 86_399_999}}}'],
        PLAIN.format("r1n1", "p0_power"): [f"120.0;{START}.020"],
        PLAIN.format("r1n1", "os_name").replace("ipmi", "ganglia"): [f"Red Hat Linux;{START}.000"],
        PLAIN.format("r1n1", "cpu_num").replace("ipmi", "ganglia"): [f"124;{START + 5}.000"],
        "org/cineca/cluster/m100/node/r1n1/plugin/pmu_pub/chnl/cmd": ["-s 2"],
    }
    client, count = ["-h", HOST, "-p", port, "-q", "1"], sum(map(len, messages.values()))
    subscribe = [program("mosquitto_sub"), *client, "-v", "-t", "org/#", "-C", str(count)]
    broker_log = tmp_path / "broker.log"
    with (
        running([program("mosquitto"), "-c", tmp_path / "broker.conf"], broker_log, "running") as broker,
        running(subscribe, log, "") as subscriber,
    ):
        wait_until(lambda: "SUBACK" in broker_log.read_text(), broker)
        for topic, payloads in messages.items():
            publish = [program("mosquitto_pub"), *client, "-t", topic, "-l"]
            subprocess.run(publish, input="\n".join(payloads) + "\n", text=True, check=True)
        assert subscriber.wait(60) == 0
    feed(tmp_path / "out", log)
    assert stored(tmp_path / "out") == [("r1n1", 0, 0, DAY, 3), ("r2n7", 1, 3, DAY, 1)]
    assert stored(tmp_path / "out", "os_all", "node, day, value") == [("r1n1", DAY, 124)]


def test_cut_lines_invent_nothing_and_rotation_counts_nothing_twice(tmp_path, capsys):
    lines = [f"{PLAIN.format('a', 'p0_core0_temp')} 41.0;{START + 20 * slot}.020\n" for slot in range(4)]
    after_a_kill = PLAIN.format("a", "")[:-9] + f"{PLAIN.format('b', 'p0_core5_temp')} 41.0;{START}.020\n"
    (logs := tmp_path / "logs").mkdir()
    (logs / "examon.log").write_text("".join([*lines[:2], after_a_kill, lines[2][:-9]]))
    feed(tmp_path / "out", logs)
    assert "Left out 1 line(s)" in capsys.readouterr().out
    (logs / "examon.log-20240102.gz").write_bytes(gzip.compress("".join(lines[:3]).encode()))
    (logs / "examon.log").write_text(lines[3])
    feed(tmp_path / "out", logs)
    assert stored(tmp_path / "out") == [("a", 0, 0, DAY, 4), ("b", 0, 5, DAY, 1)]


def test_a_run_reads_the_log_too(tmp_path):
    lines = [f"{PLAIN.format('a', 'p0_core0_temp')} 41.0;{START + 20 * slot}.020\n" for slot in range(4)]
    (log := tmp_path / "examon.log").write_text(
        "".join([*lines, f"{PLAIN.format('a', 'cpu_num')} 4;{START}"])
    )
    _, tables = count_tables(Shell(), inputs.find(Shell(), log), tmp_path / "out", Ingestion())
    assert pq.read_table(tables / "daily", columns=["node", "n"]).to_pylist() == [{"node": "a", "n": 4}]
    assert pq.read_table(tables / "os_all")["value"].to_pylist() == [4]


def test_payloads_without_a_time_are_refused(tmp_path):
    (tmp_path / "examon.log").write_text(f"{PLAIN.format('a', 'p0_core0_temp')} 41.0\n")
    with pytest.raises(
        HarvestError, match=r"examon\.log is mostly lines that are not like .*p0_core0_temp 41\.0"
    ):
        feed(tmp_path / "out", tmp_path / "examon.log")

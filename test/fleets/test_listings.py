"""Made-up listings in the formats of real tools, each with its known answer."""

import os
import sys
import threading
from pathlib import Path

import duckdb
import pytest

LISTINGS = Path(__file__).parent / "listings"
OFF = [2, 3, 8, 9, 14, 15, 20, 21]


def maps(con, path):
    con.execute("CREATE OR REPLACE TABLE sensors AS FROM harvest_sensors(?)", [str(path)])
    return con.sql("SELECT node, socket, disabled_cores FROM disable_map('sensors')").fetchall()


def cores(con, state):
    query = "SELECT chip, list(core ORDER BY core) FROM sensors WHERE state = ? GROUP BY chip"
    return dict(con.execute(query, [state]).fetchall())


@pytest.mark.parametrize(
    "name",
    [
        "ipmi_exporter_native.prom",
        "freeipmi.txt",
        "ipmitool_sdr_v.txt",
        "ipmitool_pdsh.txt",
        "redfish_thermal.json",
        "redfish_sensors.json",
    ],
)
def test_each_format_gives_the_same_two_maps(con, name):
    node = "cn1" if "pdsh" in name else Path(name).stem
    assert maps(con, LISTINGS / name) == [(node, 0, OFF), (node, 1, OFF)]


@pytest.mark.parametrize("name", ["dt_pdsh_two_nodes.txt", "rvitals_xcoll.txt"])
def test_each_node_of_a_listing_has_its_own_map(con, name):
    assert maps(con, LISTINGS / name) == [("cn1", 0, OFF), ("cn2", 0, list(range(8)))]


@pytest.mark.parametrize(
    ("name", "present"),
    [
        ("dt_kvm_guest_4_threads.txt", 16),
        ("dt_fused_core.txt", 20),
        ("rvitals_timeout.txt", 21),
        ("sensors_j.txt", 4),
    ],
)
def test_what_proves_no_position_gives_a_count_alone(con, name, present):
    assert {disabled for *_, disabled in maps(con, LISTINGS / name)} == {None}
    assert sum(map(len, cores(con, "present").values())) == present


@pytest.mark.parametrize(("state", "present"), [(3, {0: [2, 6, 13, 19]}), (4, {0: [2, 6, 13, 19]}), (2, {})])
def test_the_opal_log_of_old_and_new_firmware(con, tmp_path, state, present):
    log = (LISTINGS / "opal_msglog.txt").read_text().replace("State=3", f"State={state}")
    (tmp_path / "msglog").write_text(log)
    maps(con, tmp_path / "msglog")
    assert cores(con, "present") == present


def test_the_power8_machine_of_skiboots_tests(con, tmp_path):
    """Four six-core dies, with the core ids and `ibm,chip-id` of hdata/test/p81-811.spira.dts."""
    chips = {
        0x0: [0x20, 0x30, 0x60, 0x68, 0x70],
        0x1: [0xA8, 0xB0, 0xE0, 0xE8, 0xF0],
        0x10: [0x828, 0x830, 0x860, 0x868, 0x870],
        0x11: [0x8A0, 0x8A8, 0x8B0, 0x8E8, 0x8F0],
    }
    nodes = (
        f"\tPowerPC,POWER8@{pir:x} {{\n\t\treg = <{pir:#x}>;\n\t}};\n"
        for ids in chips.values()
        for pir in ids
    )
    (tmp_path / "tree.dts").write_text(f"cpus {{\n{''.join(nodes)}}};\n")
    assert [socket for _, socket, _ in maps(con, tmp_path / "tree.dts")] == [0, 1, 2, 3]
    assert cores(con, "absent") == {0x0: [5], 0x1: [4], 0x10: [4], 0x11: [12]}


def test_power8_has_no_cores_0_7_8_and_15(con):
    found = maps(con, LISTINGS / "dt_power8.txt")
    assert [(socket, disabled) for _, socket, disabled in found] == [(0, [3, 6, 11, 14]), (1, [1, 4, 10, 12])]
    assert cores(con, "present")[0] == [1, 2, 4, 5, 9, 10, 12, 13]


def test_power10(con):
    found = maps(con, LISTINGS / "dt_power10.txt")
    present = {0: [0, 2, 3, 6, 9, 10, 13, 14], 2: [1, 2, 4, 7, 8, 11, 12, 15]}
    assert cores(con, "present") == present
    assert [(socket, disabled) for _, socket, disabled in found] == [
        (0, [1, 4, 5, 7, 8, 11, 12, 15]),
        (1, [0, 3, 5, 6, 9, 10, 13, 14]),
    ]
    shapes = con.sql(
        "SELECT DISTINCT len(pattern), disabled_slices = disabled_cores FROM disable_map('sensors')"
    )
    assert shapes.fetchall() == [(16, True)]


def test_an_unknown_format_is_called_that(con):
    with pytest.raises(duckdb.Error, match="pdbg_probe.txt: its format is not recognised"):
        maps(con, LISTINGS / "pdbg_probe.txt")


def test_a_pipe(con, tmp_path):
    pipe = tmp_path / "cn7"
    os.mkfifo(pipe)
    listing = (LISTINGS / "freeipmi.txt").read_text()
    threading.Thread(target=pipe.write_text, args=["\n" * 200_000 + listing], daemon=True).start()
    assert maps(con, pipe) == [("cn7", 0, OFF), ("cn7", 1, OFF)]


@pytest.mark.skipif(sys.platform != "linux", reason="skipped: /proc is Linux's")
def test_proc_reads_as_its_copy_does(con, tmp_path):
    text = Path("/proc/cpuinfo").read_text()
    if "core id" not in text:
        pytest.skip("skipped: this processor names no cores")
    (tmp_path / "cpuinfo").write_text(text)
    query = "SELECT * EXCLUDE file FROM harvest_sensors(?)"
    copied = con.execute(query, [str(tmp_path / "cpuinfo")]).fetchall()
    assert copied and con.execute(query, ["/proc/cpuinfo"]).fetchall() == copied

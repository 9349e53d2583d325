"""Racks from the default rule, from a pattern and from a table."""

import pytest

from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import literal
from lifecycle.runs import rows
from pipeline import run_scripts


def racks_of(folder, nodes, table=None, **variables):
    if table is not None:
        variables["rack_table"] = folder / "racks.csv"
        variables["rack_table"].write_bytes(table)
    sockets = f"CREATE TEMP TABLE reporting_sockets AS SELECT unnest({literal(nodes)}) AS node"
    results = run_scripts(folder, [sockets, "maps/rack_names.sql", "maps/racks.sql"], **variables)
    found = dict(rows(results, "SELECT node, rack FROM racks"))
    return [found[node] for node in nodes]


@pytest.mark.parametrize(
    ("nodes", "racks"),
    [
        ([0, 19, 20, 980], [0, 0, 1, 49]),
        (["node019", "node020.site2.org", "workstation"], [0, 1, 0]),
        (["r205n01", "r205n20", "r207n01"], [205, 205, 207]),
        (["a9n01", "a10n01", "b01n18"], [0, 1, 2]),
    ],
)
def test_the_default_rule(tmp_path, nodes, racks):
    assert racks_of(tmp_path, nodes) == racks


def test_a_pattern(tmp_path):
    assert racks_of(tmp_path, ["c0-1c0s0n1", "c0-1c2s7n0", "c1-0c0s0n1"], rack_pattern=r"^(c\d+-\d+)") == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("nodes", "table", "racks"),
    [
        ([7, 8], b"node,rack\n007,3\n8,12\n9,1\n", [3, 12]),
        (["ada", "bob"], "Node;Rack\r\nADA ;west\r\nbob;east\r\n".encode("utf-16"), [1, 0]),
    ],
)
def test_a_table(tmp_path, nodes, table, racks):
    assert racks_of(tmp_path, nodes, table) == racks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": b"node,rack\n7,3\n"}, "racks.csv gives no rack for node 8; add a row"),
        ({"table": b"node,rack\n7,3\n8,1\n8,2\n"}, r"puts node 8 in racks \[1, 2\]; keep one"),
        ({"table": b"node,rack\n7,3\n8,#REF!\n"}, "racks.csv: column rack: .#REF!. on line 3"),
        ({"table": b"host,rack\n7,3\n8,1\n"}, "racks.csv has no column node"),
        ({"rack_pattern": "^(7)"}, "finds no rack in node 8"),
    ],
)
def test_a_node_without_one_rack_is_an_error(tmp_path, options, message):
    with pytest.raises(HarvestError, match=message):
        racks_of(tmp_path, [7, 8], **options)

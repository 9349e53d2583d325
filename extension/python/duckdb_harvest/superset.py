"""A dashboard of the schema `fleet`, as the ZIP file that Apache Superset imports."""

import io
import json
import uuid
import zipfile
from collections.abc import Iterator
from typing import Any

from duckdb_harvest.results import Connection

Json = dict[str, Any]

METRICS = {
    "sockets": {"sockets": "count(*)"},
    "cores": {"share disabled": "avg(disabled)"},
    "incidents": {
        "events": "count(DISTINCT event_id)",
        "core losses": "count(*) FILTER (WHERE kind = 'core loss')",
        "new dies": "count(*) FILTER (WHERE outcome = 'new die')",
        "median days to repair": "median(days_to_repair) FILTER (WHERE kind = 'core loss')",
    },
}


def _where(condition: str) -> Json:
    return {"adhoc_filters": [{"expressionType": "SQL", "clause": "WHERE", "sqlExpression": condition}]}


def _tile(metric: str) -> Json:
    return {"viz_type": "big_number_total", "metric": metric, "y_axis_format": ",~g", "header_font_size": 0.6}


def _bars(x: str, metric: str, group: str, **settings: Any) -> Json:
    return {
        "viz_type": "echarts_timeseries_bar",
        "x_axis": x,
        "metrics": [metric],
        "groupby": [group],
        "show_legend": True,
        **settings,
    }


def _rows(newest_by: str, *columns: str) -> Json:
    order = [json.dumps([newest_by, False])]
    return {
        "viz_type": "table",
        "query_mode": "raw",
        "all_columns": columns,
        "order_by_cols": order,
        "show_cell_bars": False,
        "table_timestamp_format": "%Y-%m-%d",
    }


RACKS_BY_SLICES = {
    "viz_type": "heatmap_v2",
    "x_axis": "rack",
    "groupby": "slice",
    "metric": "share disabled",
    "sort_x_axis": "alpha_asc",
    "sort_y_axis": "alpha_desc",
    "normalize_across": "heatmap",
    "linear_color_scheme": "superset_seq_1",
    "y_axis_format": ".0%",
    "show_legend": True,
    "legend_type": "continuous",
    "bottom_margin": 30,
    "row_limit": 50_000,
}
HARDWARE = "kind NOT IN ('silent node', 'silent socket', 'collector outage')"

# Each row of the dashboard: its height, and the title, table and settings of its charts.
LAYOUT: list[tuple[int, list[tuple[str, str, Json]]]] = [
    (
        18,
        [
            ("Sockets", "sockets", _tile("sockets")),
            ("Confirmed core losses", "incidents", _tile("core losses")),
            ("Median days to repair one", "incidents", _tile("median days to repair")),
            ("New dies fitted", "incidents", _tile("new dies")),
        ],
    ),
    (
        44,
        [
            (
                "Sockets that are not ok now",
                "sockets",
                _rows("since", "node", "socket", "state", "silent_cores", "since") | _where("state <> 'ok'"),
            ),
            (
                "Hardware events per month",
                "incidents",
                _bars("first_day", "events", "kind", time_grain_sqla="P1M", stack="Stack") | _where(HARDWARE),
            ),
        ],
    ),
    (
        48,
        [
            ("Disable rate by rack and slice", "cores", RACKS_BY_SLICES),
            (
                "Disable rate by slice and lot",
                "cores",
                _bars("slice", "share disabled", "lot", y_axis_format=".0%", xAxisForceCategorical=True),
            ),
        ],
    ),
]
GRID_COLUMNS = 12


def bundle(con: Connection, path: str, title: str) -> bytes:
    """`path` is where Superset finds the results. Dashboards of different titles stand side by side."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, settings in _files(con, path, title):
            # JSON is YAML.
            archive.writestr(
                zipfile.ZipInfo(f"harvest/{name}.yaml"), json.dumps(settings | {"version": "1.0.0"}, indent=2)
            )
    return content.getvalue()


def _files(con: Connection, path: str, title: str) -> Iterator[tuple[str, Json]]:
    def identity(*name: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(["harvest", title, *name])))

    yield "metadata", {"type": "Dashboard"}
    yield (
        "databases/results",
        {
            "uuid": identity("database"),
            "database_name": title,
            "sqlalchemy_uri": f"duckdb:///{path}",
            "expose_in_sqllab": True,
            "extra": {"engine_params": {"connect_args": {"read_only": True}}},
        },
    )
    for table, description, columns in con.execute("""
        SELECT table_name, tables.comment, list({
            column_name: column_name, type: data_type, description: columns.comment,
            is_dttm: data_type = 'DATE', groupby: true, filterable: true
        } ORDER BY column_index)
        FROM duckdb_tables() AS tables
        JOIN duckdb_columns() AS columns USING (database_name, schema_name, table_name)
        WHERE schema_name = 'fleet' GROUP BY ALL ORDER BY table_name
    """).fetchall():
        metrics = METRICS.get(table, {table: "count(*)"})
        yield (
            f"datasets/results/{table}",
            {
                "uuid": identity("table", table),
                "database_uuid": identity("database"),
                "schema": "fleet",
                "table_name": table,
                "description": description,
                "columns": columns,
                "metrics": [{"metric_name": name, "expression": sql} for name, sql in metrics.items()],
            },
        )

    rows = [f"ROW-{row}" for row in range(len(LAYOUT))]
    position: Json = {
        "DASHBOARD_VERSION_KEY": "v2",
        "ROOT_ID": {"id": "ROOT_ID", "type": "ROOT", "children": ["GRID_ID"]},
        "GRID_ID": {"id": "GRID_ID", "type": "GRID", "children": rows, "parents": ["ROOT_ID"]},
    }
    for row, (height, charts) in zip(rows, LAYOUT, strict=True):
        parents = ["ROOT_ID", "GRID_ID"]
        position[row] = {
            "id": row,
            "type": "ROW",
            "children": [],
            "parents": parents,
            "meta": {"background": "BACKGROUND_TRANSPARENT"},
        }
        for name, table, settings in charts:
            number = len(position)
            cell, chart = f"CHART-{number}", identity("chart", name)
            meta = {"uuid": chart, "chartId": number, "width": GRID_COLUMNS // len(charts), "height": height}
            position[cell] = {
                "id": cell,
                "type": "CHART",
                "children": [],
                "parents": [*parents, row],
                "meta": meta,
            }
            position[row]["children"].append(cell)
            yield (
                f"charts/chart_{number}",
                {
                    "uuid": chart,
                    "dataset_uuid": identity("table", table),
                    "slice_name": name,
                    "viz_type": settings["viz_type"],
                    "params": settings,
                },
            )
    lot_filter = {
        "id": "NATIVE_FILTER-lot",
        "type": "NATIVE_FILTER",
        "name": "Lot",
        "filterType": "filter_select",
        "targets": [{"column": {"name": "lot"}, "datasetUuid": identity("table", "nodes")}],
        "controlValues": {"multiSelect": True},
        "defaultDataMask": {"filterState": {}, "extraFormData": {}},
        "cascadeParentIds": [],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": []},
    }
    yield (
        "dashboards/fleet",
        {
            "uuid": identity("dashboard"),
            "dashboard_title": title,
            "published": True,
            "position": position,
            "metadata": {"native_filter_configuration": [lot_filter], "filter_bar_orientation": "HORIZONTAL"},
        },
    )

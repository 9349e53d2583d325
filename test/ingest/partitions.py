"""Writes the partitions of any plugin."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq


def moment(text):
    return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC)


def readings(values, nodes="7", start="2022-08-10", step=20, **tags):
    """A row a value, `step` seconds apart."""
    values = values if isinstance(values, pa.Array) else pa.array(values, pa.int32())
    times = [moment(start) + datetime.timedelta(seconds=step * row) for row in range(len(values))]
    columns = {"timestamp": pa.array(times, pa.timestamp("ms", "UTC")), "value": values}
    if nodes is not None:
        columns["node"] = [nodes] * len(values) if isinstance(nodes, str) else nodes
    return pa.table(columns | tags)


def put(root, metric, table, plugin="ipmi_pub", month="22-08", name="a_0.parquet", **options):
    path = root / f"year_month={month}" / f"plugin={plugin}" / f"metric={metric}" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, **options)
    return path


def spoil(path, row_group=0, column=0):
    """Overwrite a column chunk, and leave the footer and the size as they were."""
    chunk = pq.read_metadata(path).row_group(row_group).column(column)
    with path.open("r+b") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)

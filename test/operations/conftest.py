import duckdb
import pyarrow as pa
import pytest

from duckdb_harvest import operations
from duckdb_harvest.shell import Shell, literal
from ingest.partitions import put


@pytest.fixture(scope="session")
def analyse():
    """Runs an analysis as the command does, and opens its database without the extension."""

    def run(name, data, out, events=None, applied=None, **settings):
        settings |= {"lot_permutations": 200, "lot_rescans": 20}
        fleet = "".join(f"SET VARIABLE {key} = {literal(value)};" for key, value in settings.items())
        operations.run(Shell(fleet=fleet), name, data, out, events, applied)
        results = duckdb.connect()
        results.execute(f"ATTACH '{out / name.replace('-', '_')}.duckdb' AS results (READ_ONLY); USE results")
        return results

    return run


@pytest.fixture(scope="session")
def write_metric():
    """Writes a frame of timestamp, value and node into an archive, as one metric of August 2022."""

    def write(archive, metric, frame, plugin="ipmi_pub"):
        frame = frame.astype({"node": str, "timestamp": "datetime64[ms, UTC]"})
        put(archive, metric, pa.Table.from_pandas(frame, preserve_index=False), plugin)

    return write

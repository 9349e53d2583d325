"""Writes the small valid files that the fuzzers start from."""

import io
import itertools
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

CORPUS = Path(__file__).parent / "corpus"
MEMBER = "year_month=22-08/plugin=ipmi_pub/metric=p0_core0_temp/a_0.parquet"
ROWS = 160
ENCODINGS: list[dict[str, object]] = [
    {"use_dictionary": True},
    {"use_dictionary": ["node"], "write_statistics": False},
    {
        "use_dictionary": False,
        "column_encoding": {"timestamp": "DELTA_BINARY_PACKED", "node": "DELTA_BYTE_ARRAY"},
    },
]


def parquet_seeds() -> list[bytes]:
    times = pa.array([1_660_175_000_000 + 20_000 * (row % 80) for row in range(ROWS)], pa.timestamp("ms"))
    nodes = [str(row // 80) for row in range(ROWS)]
    values = [pa.array([40] * ROWS, pa.int32()), pa.array([40.5, None, float("nan"), 41.0] * (ROWS // 4))]
    seeds = []
    for value, encoding, version, codec in itertools.product(
        values, ENCODINGS, ["1.0", "2.0"], ["none", "snappy", "zstd"]
    ):
        table, sink = pa.table({"timestamp": times, "value": value, "node": nodes}), io.BytesIO()
        pq.write_table(
            table, sink, data_page_version=version, compression=codec, store_schema=False, **encoding
        )
        seeds.append(sink.getvalue())
    return seeds


def counted_frame(values: list[int], width: int, level: int) -> bytes:
    """A row count, and then the zstd frame of that many plain values."""
    page = b"".join(value.to_bytes(width, "little") for value in values)
    return len(values).to_bytes(2, "little") + bytes(pa.Codec("zstd", level).compress(page, asbytes=True))


def value_seeds() -> list[bytes]:
    """Whole degrees that wander, from 0 too."""
    return [
        counted_frame([least + (row // still) ** 3 // 7 % 251 % 5 for row in range(rows)], 4, level)
        for least, still, rows, level in itertools.product([0, 40], [1, 30], [900, 40_000], [1, 9, 19])
    ]


def time_seeds() -> list[bytes]:
    """Runs of one grid of times, each with a gap."""
    seeds = []
    for nodes, slots, level in itertools.product([40, 150], [60, 300], [1, 9, 19]):
        kept = [slot for node in range(nodes) for slot in range(slots) if slot != node * 37 % (5 * slots)]
        seeds.append(counted_frame([1_660_175_000_000 + 20_000 * slot for slot in kept], 8, level))
    return seeds


def tar_seed(layout: int) -> bytes:
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w", format=layout) as tar:
        member = tarfile.TarInfo(f"./{'long/' * 12}{MEMBER}")
        member.size = 4
        tar.addfile(member, io.BytesIO(b"PAR1"))
        link = tarfile.TarInfo(MEMBER)
        link.type, link.linkname = tarfile.LNKTYPE, MEMBER
        tar.addfile(link)
    return sink.getvalue()[:4096]


def main() -> None:
    tars = [tar_seed(layout) for layout in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT)]
    corpora = {"narrow": value_seeds() + time_seeds(), "pages": parquet_seeds(), "tar": tars}
    for target, seeds in corpora.items():
        (CORPUS / target).mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seeds):
            (CORPUS / target / f"seed_{index}").write_bytes(seed)


if __name__ == "__main__":
    main()

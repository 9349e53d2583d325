"""The floor under any reader: decompressing some columns' pages, and nothing else."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import zstandard

from bench.harness import Contender

ZSTD_MAGIC = zstandard.MAGIC_NUMBER.to_bytes(4, "little")


def _frames(chunk: bytes) -> Iterator[bytes]:
    """Each page is one zstd frame, so they can be found without reading the page headers."""
    end = 0
    while (start := chunk.find(ZSTD_MAGIC, end)) >= 0:
        frame = zstandard.ZstdDecompressor().decompressobj()
        frame.decompress(chunk[start:])
        end = len(chunk) - len(frame.unused_data)
        yield chunk[start:end]


def _load(files: Sequence[Path], columns: Sequence[str]) -> list[bytes]:
    pages: list[bytes] = []
    for file in files:
        data, footer = file.read_bytes(), pq.read_metadata(file)
        for group in map(footer.row_group, range(footer.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                if chunk.path_in_schema in columns:
                    start = chunk.dictionary_page_offset or chunk.data_page_offset
                    pages += _frames(data[start : start + chunk.total_compressed_size])
    return pages


def _decompress(pages: list[bytes]) -> None:
    decompressor = zstandard.ZstdDecompressor()
    for page in pages:
        decompressor.decompress(page)


def decompression(name: str, files: Sequence[Path], columns: Sequence[str], work: float) -> Contender:
    """libzstd with one context, on pages that are already in memory."""
    return Contender(name, _decompress, partial(_load, files, columns), work)

"""Archives behind a real HTTP server on loopback."""

import shutil
import tarfile

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive.trees import EXADATA, SMALL, file_of, pack, presence, replace, samples_in, write, write_month
from web_server import Bucket, Web, serving

GROUPS = 4
CORE_FILES = [f"year_month=22-08/plugin=ipmi_pub/metric=p0_core{core}_temp/a_0.parquet" for core in range(3)]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    for month in ("22-08", "22-11"):
        table = samples_in(month, slots=2000)
        table = replace(
            table, value=pa.array(np.random.default_rng(0).integers(30, 90, len(table)), pa.int32())
        )
        folder = write_month(root / "tree", table, month, row_group_size=len(table) // GROUPS, **EXADATA)
        for metric in ("ambient", "fan0", "fan1", "total_power"):
            (folder / f"plugin=ipmi_pub/metric={metric}").mkdir()
            write(folder / f"plugin=ipmi_pub/metric={metric}/a_0.parquet", table)
        pack(folder, root / f"tars/{month}.tar", tarfile.PAX_FORMAT)
    (root / "api/22-08.tar").mkdir(parents=True)
    shutil.copy(root / "tars/22-08.tar", root / "api/22-08.tar/content")
    shutil.copytree(root / "tree/year_month=22-08", root / "unpacked/22-08/year_month=22-08")
    shutil.copytree(root / "tree/year_month=22-11", root / "unpacked/backup/year_month=22-11")
    return root


@pytest.fixture
def server(root, con):
    with serving(root) as server:
        con.register_filesystem(Web())
        con.register_filesystem(Bucket(server))
        yield server


PATHS = ["tars/22-08.tar", "tars", "tree/", "tree/year_month=22-11", "unpacked"]


@pytest.mark.parametrize("scheme", ["http", "s3"])
@pytest.mark.parametrize("path", PATHS)
def test_a_url_gives_what_the_same_local_path_does(con, server, scheme, path):
    base = server.url if scheme == "http" else "s3://bucket"
    assert presence(con, f"{base}/{path}") == presence(con, server.root / path) != []


@pytest.mark.parametrize(
    "paths",
    [
        ["{web}/tars/22-08.tar?download=1"],
        ["{web}/api/22-08.tar/content"],
        [f"{{web}}/tree/{file}" for file in CORE_FILES],
        ["s3://bucket/tars/*-08.tar"],
        ["s3://bucket/tree/year_month=*8"],
    ],
)
def test_other_ways_to_name_a_month(con, server, paths):
    urls = [path.format(web=server.url) for path in paths]
    assert presence(con, urls) == presence(con, server.root / "tars/22-08.tar")


@pytest.mark.parametrize("call", [f"residual_corr($path, {SMALL})", "harvest_read($path, 'fan?')"])
@pytest.mark.parametrize("path", ["tars", "tree"])
def test_the_other_readers_take_urls_too(con, server, call, path):
    local, remote = (
        con.execute(f"FROM {call}", {"path": f"{base}/{path}"}).fetchall()
        for base in (server.root, server.url)
    )
    assert remote == local != []


def value_chunks(file):
    metadata = pq.read_metadata(file)
    chunks = [metadata.row_group(group).column(1) for group in range(metadata.num_row_groups)]
    return [
        range(chunk.data_page_offset, chunk.data_page_offset + chunk.total_compressed_size)
        for chunk in chunks
    ]


def overlap(first, second):
    return max(first.start, second.start) < min(first.stop, second.stop)


def test_counting_a_tar_fetches_no_other_metric_and_no_values(con, server):
    presence(con, f"{server.url}/tars", f"{SMALL}, months := '22-08'")
    tar = server.root / "tars/22-08.tar"
    assert {path for path, _ in server.sent} == {tar, tar.parent}
    with tarfile.open(tar) as archive:
        members = [member for member in archive if member.isfile()]
    unneeded = []
    for member in members:
        inside = (
            value_chunks(server.root / "tree" / member.name)
            if member.name in CORE_FILES
            else [range(member.size)]
        )
        unneeded += [
            range(member.offset_data + part.start, member.offset_data + part.stop) for part in inside
        ]
    assert not [(sent, part) for _, sent in server.sent for part in unneeded if overlap(sent, part)]

    # A footer takes two requests. A row group's nodes come with the next one's times.
    data = len(CORE_FILES) * (2 + GROUPS + 1)
    # The first two files show how long the headers are, block by block. Each later one takes a request.
    headers = 12 + 6 + len(members) - 2 + 1
    assert len(server.sent) <= 1 + headers + data


def test_counting_a_tree_opens_nothing_of_other_metrics_and_months(con, server):
    presence(con, f"{server.url}/tree", f"{SMALL}, months := '22-08'")
    files = [server.root / "tree" / file for file in CORE_FILES]
    assert {path for path, _ in server.sent} <= {path for file in files for path in (file, *file.parents)}
    assert not [
        sent
        for path, sent in server.sent
        if path in files
        for part in value_chunks(path)
        if overlap(sent, part)
    ]


@pytest.mark.parametrize("path", ["tars/22-08.tar", "tree/year_month=22-08"])
def test_a_dropped_connection_fails_by_name_and_is_never_skipped(con, server, path):
    presence(con, f"{server.url}/{path}")
    for requests in range(1, len(server.sent), 4):
        server.drops_after = requests
        server.sent.clear()
        with pytest.raises(duckdb.Error, match=f"harvest_presence: .*{server.url}/{path}.* cannot be read"):
            presence(con, f"{server.url}/{path}", f"{SMALL}, on_incomplete := 'skip'")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("tars/*.tar", "a web server cannot expand; give its folder or a list of URLs"),
        ("tars/22-01.tar", "22-01.tar' cannot be read"),
        ("absent/", "needs index pages"),
        ("api", "no archive found"),
    ],
)
def test_a_url_that_leads_nowhere_says_why(con, server, path, message):
    with pytest.raises(duckdb.Error, match=message):
        presence(con, f"{server.url}/{path}")


def test_a_link_that_leaves_the_folder_is_not_followed(con, tmp_path):
    write_month(tmp_path / "outside")
    write_month(tmp_path / "tree", month="22-11")
    links = [
        "../outside/year_month=22-08/",
        "/outside/year_month=22-08/",
        "?C=N;O=D",
        "/tree/year_month%3D22-11/",
    ]
    (tmp_path / "tree/index.html").write_text("".join(f'<A class="x" HREF="{link}">x</A>' for link in links))
    with serving(tmp_path) as server:
        con.register_filesystem(Web())
        assert {row[0] for row in presence(con, f"{server.url}/tree")} == {"22-11"}
    assert file_of(tmp_path / "outside", 0) not in {path for path, _ in server.sent}

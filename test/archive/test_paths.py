"""Folders, tars, globs and lists, as people have them."""

import shutil
import tarfile

import duckdb
import pytest

from archive.trees import SMALL, counts, file_of, inventory, pack, presence, samples, write, write_month


@pytest.mark.parametrize(
    "path",
    [
        "",
        "/",
        "/year_month=22-08",
        "/year_month=22-08/",
        "/year_month=22-08/plugin=ipmi_pub",
        "/22-08.tar",
        "/*",
        "/*.tar",
        "/year_month=22-0[78]",
        "/**/*.parquet",
        "/*/*/metric=p0_*/*",
        "/../roo?",
    ],
)
def test_every_form_of_path(con, tmp_path, path):
    root = tmp_path / "root"
    pack(write_month(root), root / "22-08.tar")
    assert presence(con, f"{root}{path}") == counts(con)


def test_lists_give_each_month_once_and_in_order(con, tmp_path):
    july, august = write_month(tmp_path / "b", month="22-07"), write_month(tmp_path / "a")
    paths = [august, pack(july, tmp_path / "22-07.tar"), tmp_path / "a", july, august]
    assert presence(con, paths) == counts(con, month="22-07") + counts(con)
    assert presence(con, sorted(august.rglob("*.parquet"))) == counts(con)
    stray = shutil.copy(file_of(tmp_path / "a", 0), tmp_path / "stray.parquet")
    for wrong in [tmp_path / "a" / "year_month=22-09", stray]:
        with pytest.raises(duckdb.Error, match=f"no archive found at '{wrong}'"):
            presence(con, [august, wrong])


@pytest.mark.parametrize(
    "name", ["it's my data", "backup [2022]", "données", ".cache/_work", "a=b", "[old] copy"]
)
def test_folder_names_stay_names(con, tmp_path, name):
    folder = write_month(tmp_path / name)
    for path in [folder.parent, folder, pack(folder, folder.parent / "22-08.tar")]:
        assert presence(con, path) == counts(con)


def test_linked_folders_and_tars_unpacked_into_their_own_folder(con, tmp_path):
    root = tmp_path / "root"
    write_month(root / "22-07", month="22-07")
    (root / "year_month=22-08").symlink_to(write_month(tmp_path / "disk"))
    linked = file_of(tmp_path / "disk", 1)
    linked.symlink_to(linked.rename(tmp_path / "elsewhere"))
    assert presence(con, root) == counts(con, month="22-07") + counts(con)


def test_clutter_is_ignored(con, tmp_path):
    folder = write_month(tmp_path)
    metric = file_of(tmp_path, 0).parent
    for name in [".a_0.parquet.crc", "._a_0.parquet", "_SUCCESS", "README", "README.md", "a_1.parquet.part"]:
        for place in [tmp_path, folder, metric.parent, metric]:
            (place / name).write_text("clutter")
    for name in [
        "_temporary/0/a_1.parquet",
        "../metric=ambient/a_0.parquet",
        "../../plugin=x/metric=p0_core0_temp/a.parquet",
    ]:
        (metric / name).parent.mkdir(parents=True)
        (metric / name).write_text("not for us")
    for name in ["._22-08.tar", "notes.tar", "code.tar.gz"]:
        (tmp_path / name).write_text("clutter")
    for path in [tmp_path, tmp_path / "*", tmp_path / "**", pack(folder, tmp_path / "other" / "22-08.tar")]:
        assert presence(con, path) == counts(con)
    assert inventory(con, tmp_path, "copies") == [(1,)]


@pytest.mark.parametrize("layout", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
@pytest.mark.parametrize("prefix", ["", "./", "a folder with a long name/" * 3])
def test_tar_formats(con, tmp_path, layout, prefix):
    assert presence(con, pack(write_month(tmp_path), tmp_path / "22-08.tar", layout, prefix)) == counts(con)


def test_tars_of_several_months_or_of_a_month_s_contents(con, tmp_path):
    folder = write_month(tmp_path / "all")
    write_month(tmp_path / "all", month="22-09")
    both = pack(tmp_path / "all", tmp_path / "everything.tar")
    assert presence(con, both) == counts(con) + counts(con, month="22-09")
    assert presence(con, pack(folder / "plugin=ipmi_pub", tmp_path / "22-08.tar")) == counts(con)
    with pytest.raises(duckdb.Error, match="22-01.tar' is named after one month but holds month 22-08"):
        presence(con, pack(folder, tmp_path / "22-01.tar"))


def test_hard_links_and_appended_members_read_as_they_would_unpack(con, tmp_path):
    folder = write_month(tmp_path)
    file_of(tmp_path, 2).unlink()
    file_of(tmp_path, 2).hardlink_to(file_of(tmp_path, 0))
    write(file_of(tmp_path, 1), samples(nodes=["1"]))
    tar = pack(folder, tmp_path / "22-08.tar")
    write(file_of(tmp_path, 1), samples())
    with tarfile.open(tar, "a") as archive:
        archive.add(file_of(tmp_path, 1), f"./{file_of(tmp_path, 1).relative_to(tmp_path)}")
    assert presence(con, tar) == counts(con)


def test_a_tar_cut_anywhere_is_refused(con, tmp_path):
    tar = pack(write_month(tmp_path), tmp_path / "22-08.tar")
    with tarfile.open(tar) as archive:
        last = archive.getmembers()[-1]
    data, end = tar.read_bytes(), last.offset_data + -(-last.size // 512) * 512
    named = {last.offset: "Missing: p0_core2_temp", last.offset_data + 9: "Unreadable: p0_core2_temp"}
    for size in [*range(0, end + 512, 256), *named]:
        tar.write_bytes(data[:size])
        with pytest.raises(duckdb.Error, match=f"month 22-08.*22-08.tar' is damaged.*{named.get(size, '')}"):
            presence(con, tar, f"{SMALL}, on_incomplete := 'allow'")
    assert inventory(con, tar) == [("22-08", False, ["p0_core2_temp"])]


def test_a_tar_header_may_not_claim_a_huge_name(con, tmp_path):
    header = tarfile.TarInfo("././@LongLink")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 1 << 40
    (tmp_path / "22-08.tar").write_bytes(header.tobuf(tarfile.GNU_FORMAT) + b"x" * (2 << 20))
    with pytest.raises(duckdb.Error, match="over the limit of 1048576"):
        presence(con, tmp_path)


@pytest.mark.parametrize(
    ("name", "codec", "tool"),
    [("22-08.tar.gz", "gz", "gzip"), ("22-08.tar", "xz", "xz"), ("22-08.tar.bz2", "bz2", "bzip2")],
)
def test_a_compressed_tar_says_how_to_unpack_it(con, tmp_path, name, codec, tool):
    folder = write_month(tmp_path / "tree")
    tar = pack(folder, tmp_path / "root" / name, mode=f"w:{codec}")
    for path in [tar, tar.parent, shutil.copy(tar, tmp_path / "download")]:
        with pytest.raises(duckdb.Error, match=f"compressed with {tool}.*tar -xf"):
            presence(con, path, f"{SMALL}, on_incomplete := 'skip'")
    shutil.move(folder, tar.parent)
    assert presence(con, tar.parent) == counts(con)


@pytest.mark.parametrize("condition", ["= '22-08'", "IN ('22-08', '23-01')", "BETWEEN '22-08' AND '22-08'"])
def test_a_filter_leaves_other_months_unopened(con, tmp_path, condition):
    write_month(tmp_path)
    file_of(tmp_path, 0, month="22-07").write_text("damaged")
    (tmp_path / "22-09.tar").write_text("damaged")
    assert presence(con, tmp_path, tail=f"WHERE year_month {condition}") == counts(con)
    assert presence(con, tmp_path, tail="WHERE year_month = '19-01'") == []


def test_access_settings_hold(con, tmp_path):
    allowed, forbidden = write_month(tmp_path / "allowed"), write_month(tmp_path / "forbidden")
    tars = [pack(folder, folder.parent / "22-08.tar") for folder in (allowed, forbidden)]
    expected = counts(con)
    con.execute(f"SET allowed_directories = ['{allowed.parent}']; SET enable_external_access = false")
    for path in [allowed.parent, allowed, tars[0]]:
        assert presence(con, path) == expected
    for path in [forbidden.parent, forbidden, tars[1], tmp_path / "*" / "*.tar"]:
        with pytest.raises(duckdb.Error, match="disabled by configuration"):
            presence(con, path, f"{SMALL}, on_incomplete := 'skip'")

"""INSTALL FROM a folder, the community entry, and the errors that docs/install.md quotes."""

import ast
import gzip
import os
import re
import runpy
import subprocess

import pytest
import yaml

from duckdb_harvest import locations
from duckdb_harvest.shell import BATCH_FLAGS, load_statement
from manual import REPOSITORY, bare_shell, distribute, run_blocks


def test_the_shell_installs_from_the_folder(tmp_path):
    distribute("repository", locations.extension(), tmp_path / "repository").check_returncode()
    assert bare_shell(tmp_path, "-c", "LOAD harvest").returncode != 0
    assert bare_shell(tmp_path, "-c", "INSTALL harvest FROM './repository'").stderr == ""
    later = bare_shell(tmp_path, "-list", "-noheader", "-c", "LOAD harvest; SELECT harvest_draw('10')")
    assert later.stdout == "█·\n"
    (packed,) = tmp_path.glob("repository/*/*/*.gz")
    assert gzip.decompress(packed.read_bytes()) == locations.extension().read_bytes()


def assert_is_quoted(error):
    """The page has the message, but for its path and version numbers."""

    def normal(text):
        return " ".join(
            re.sub(r"""["'][^"'\n]*harvest\.duckdb_extension["']|v\d+\.\d+\.\d+""", "_", text).split()
        )

    assert error.strip()
    assert normal(error) in normal((REPOSITORY / "docs/install.md").read_text())


def test_the_docs_quote_the_error_without_unsigned(tmp_path):
    flags = [flag for flag in BATCH_FLAGS if flag != "-unsigned"]
    assert_is_quoted(bare_shell(tmp_path, "-c", load_statement(), flags=flags).stderr)


def test_the_docs_quote_the_error_of_another_release():
    script = "import duckdb, sys; duckdb.connect(config={'allow_unsigned_extensions': True}).sql(sys.argv[1])"
    command = [REPOSITORY / "build/venv-bi/bin/python", "-I", "-c", script, load_statement()]
    assert_is_quoted(
        subprocess.run(command, capture_output=True, text=True).stderr.partition("Exception: ")[2]
    )


@pytest.fixture
def describe(tmp_path):
    """Writes the entry for a one-commit repository with the given remote."""
    environment = {**os.environ, "GIT_DIR": str(tmp_path / "git")}

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(
            ["git", *identity, *arguments], env=environment, cwd=tmp_path, text=True
        )

    def run(remote, *arguments):
        git("init", "--quiet")
        git("remote", "add", "origin", remote)
        git(
            "update-ref",
            "HEAD",
            commit := git("commit-tree", "-m", "empty", git("write-tree").strip()).strip(),
        )
        process = distribute("description", tmp_path / "entry.yml", *arguments, env=environment)
        if process.returncode != 0:
            return process.stderr
        entry = yaml.safe_load((tmp_path / "entry.yml").read_text())
        assert entry["repo"]["ref"] == commit
        return entry

    return run


@pytest.mark.parametrize(
    "remote", ["git@github.com:owner/a.name.git", "https://user@github.com/owner/a.name/"]
)
def test_the_entry_names_the_remote(describe, remote):
    entry = describe(remote)
    assert (entry["repo"]["github"], entry["extension"]["maintainers"]) == ("owner/a.name", ["owner"])


def test_the_entry_takes_arguments_and_its_example_runs(describe, con, tmp_path):
    entry = describe("../elsewhere", "--github", "owner/name", "--maintainers", "no, 007")
    assert entry["extension"]["maintainers"] == ["no", "007"]
    loaded = con.sql("FROM duckdb_extensions() WHERE extension_name = 'harvest'").select("extension_version")
    assert (entry["extension"]["version"],) == loaded.fetchall()[0]
    assert "██ ·· ██ ██" in run_blocks({"hello_world": entry["docs"]["hello_world"]}, tmp_path)["hello_world"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ([], "add GITHUB="),
        (["--github", "name"], "OWNER/NAME"),
        (["--github=a/b", "--maintainers=@x"], "handles"),
    ],
)
def test_the_entry_invents_nothing(describe, arguments, remedy):
    assert remedy in describe("../elsewhere", *arguments)


def make(*arguments):
    return subprocess.run(["make", "--silent", *arguments], cwd=REPOSITORY, capture_output=True, text=True)


def test_the_community_build_finds_its_targets_and_its_file():
    targets = ["configure", "configure_ci", "debug", "release", "test_debug", "test_release"]
    assert make("--dry-run", *targets).returncode == 0
    assert (REPOSITORY / "build/release/extension/harvest/harvest.duckdb_extension").samefile(
        locations.extension()
    )


def test_the_community_build_refuses_another_release(con):
    assert (
        make(
            "set_duckdb_version", f"DUCKDB_GIT_VERSION={con.execute('SELECT version()').fetchone()[0]}"
        ).returncode
        == 0
    )
    assert "not v1.4.5" in make("set_duckdb_version", "DUCKDB_GIT_VERSION=v1.4.5").stderr


@pytest.mark.parametrize("setting", ["SKIP_TESTS=1", "LINUX_CI_IN_DOCKER=1"])
def test_the_community_build_skips_the_tests_when_told(setting):
    assert make("--dry-run", "test_release", "test_debug", setting).stdout == 'echo "Tests are skipped"\n' * 2


def test_the_community_runner_tests_the_containers_build_and_leaves_it_alone():
    steps = make("--dry-run", "test_release", "LINUX_CI_IN_DOCKER=0").stdout
    assert "CARGO_TARGET_DIR=build/test-runner cargo test" in steps
    assert "cargo build" not in steps and "stamp" not in steps


def test_the_community_build_needs_only_linux_and_an_old_python():
    excluded = yaml.safe_load((REPOSITORY / "description.yml").read_text())["extension"]["excluded_platforms"]
    assert {"osx_amd64", "osx_arm64", "windows_amd64"} <= set(excluded.split(";"))
    assert ast.parse((REPOSITORY / "extension/packaging/release.py").read_text(), feature_version=(3, 6)).body


def test_the_workflow_can_read_the_headline_and_fetches_the_same_tables_as_init():
    maps, reproduced, claims = runpy.run_path(str(REPOSITORY / "test/ship/headline.py"))["promised"]()
    assert maps and 0 < reproduced <= claims
    commit = yaml.safe_load((REPOSITORY / ".github/workflows/ci.yml").read_text())["env"]["STUDY_COMMIT"]
    assert commit in (locations.PACKAGE / "scaffold_files/Makefile").read_text()

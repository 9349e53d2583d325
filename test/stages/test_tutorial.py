"""The tutorial's commands do what it says. docs/test_pages.py compares the output of its SQL."""

import re
import shlex
import shutil

from manual import REPOSITORY
from pipeline import harvest
from stages.runs import rows


def test_the_analysis_can_be_changed(demo_out, tmp_path):
    shutil.copytree(demo_out / "simulated", tmp_path / "out/simulated")
    lots = []
    for command in re.findall(
        r"(?m)^harvest ((?:run|init) .*)", (REPOSITORY / "docs/tutorial.md").read_text()
    ):
        process = harvest(*shlex.split(command), cwd=tmp_path)
        assert process.returncode == 0, f"{command}: {process.stderr}"
        if command.startswith("run"):
            lots += rows(tmp_path / "mine", "SELECT count(DISTINCT lot) FROM lots")
    assert lots == [(2,), (1,), (2,)]
    assert (tmp_path / "study/sql/lots/lots.sql").is_file()

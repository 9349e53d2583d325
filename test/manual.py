"""Reads the SQL of the docs, and runs it as a reader would: in the stock shell, beside the demo fleet."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from duckdb_harvest import locations
from duckdb_harvest.shell import BATCH_FLAGS, load_statement

REPOSITORY = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```sql *\n(.*?)^\1```(?:\s*```csv *\n(.*?)^\1```)?", re.MULTILINE | re.DOTALL)
MARK = "-- running "


def _blocks(page):
    text = page.read_text()
    return {
        f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}": found for found in BLOCK.finditer(text)
    }


def sql_blocks(page):
    """{'page.md:line': SQL} for each fenced block, in page order."""
    return {name: textwrap.dedent(found[2]) for name, found in _blocks(page).items()}


def shown_outputs(page):
    """{'page.md:line': CSV} for each SQL block that a csv block follows: the output of its last statement."""
    return {name: textwrap.dedent(found[3]) for name, found in _blocks(page).items() if found[3]}


def run_blocks(blocks, folder):
    """Run the blocks in one session of the shell, with the extension loaded. A failure names its block.

    Returns what each printed, as CSV.
    """
    # The semicolon ends a last statement that has none.
    script = "".join(f".print {MARK}{name}\n{sql}\n;\n" for name, sql in blocks.items())
    process = bare_shell(folder, "-csv", "-cmd", load_statement(), input=script)
    _, *parts = re.split(f"^{MARK}(.*)\n", process.stdout, flags=re.MULTILINE)
    started = parts[::2]
    assert process.returncode == 0, f"{started[-1:]} failed:\n{process.stderr}"
    assert started == list(blocks), "a block left a quote or comment open, or ended the shell"
    return dict(zip(started, parts[1::2], strict=True))


def check_page(page, folder):
    """Run a page's SQL, and compare what it prints with what the page shows."""
    printed = run_blocks(sql_blocks(page), folder)
    for name, shown in shown_outputs(page).items():
        assert f"\n{printed[name]}".endswith(f"\n{shown}"), f"{name} prints:\n{printed[name][-2000:]}"


def bare_shell(folder, *arguments, flags=BATCH_FLAGS, **options):
    """The stock shell in `folder`, which is also its home, so that INSTALL stays in there."""
    return subprocess.run(
        [locations.shell(), *flags, *arguments],
        cwd=folder,
        env={**os.environ, "HOME": str(folder)},
        capture_output=True,
        text=True,
        **options,
    )


def distribute(*arguments, **options):
    """Run the script behind `make repository` and `make description`."""
    command = [sys.executable, REPOSITORY / "extension/packaging/distribute.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)

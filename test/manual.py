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
SQL_BLOCK = re.compile(r"^( *)```sql *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
MARK = "-- running "


def sql_blocks(page):
    """{'docs/page.md:line': SQL} for each fenced block, in page order."""
    text = page.read_text()
    return {
        f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}": textwrap.dedent(block[2])
        for block in SQL_BLOCK.finditer(text)
    }


def run_blocks(blocks, folder):
    """Run the blocks in one session of the shell, with the extension loaded. A failure names its block."""
    # The semicolon ends a last statement that has none.
    script = "".join(f".print {MARK}{name}\n{sql}\n;\n" for name, sql in blocks.items())
    process = bare_shell(folder, "-cmd", load_statement(), input=script)
    started = re.findall(f"^{MARK}(.*)", process.stdout, re.MULTILINE)
    assert process.returncode == 0, f"{started[-1:]} failed:\n{process.stderr}"
    assert started == list(blocks), "a block left a quote or comment open, or ended the shell"
    return process.stdout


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

"""`harvest report`: the page from finished results, and the figures and numbers for a paper."""

import re
import shutil
import subprocess

import pytest
from matplotlib.figure import Figure
from PIL import Image

from duckdb_harvest import ownership, results
from duckdb_harvest.report import latex, paper, plots
from duckdb_harvest.report.tables import DEFINITIONS, QUERIES, read_tables

ALL_QUERIES = [*QUERIES.glob("*.sql"), *QUERIES.glob("paper/*.sql")]


def test_every_query_fits_the_released_format(released, demo_out):
    """A missing table would pass for an empty one, so each query runs bare here."""
    with results.opened(released) as con, results.opened(demo_out / "results.duckdb") as current:
        assert read_tables(con, ALL_QUERIES) == read_tables(current, ALL_QUERIES)
        con.execute(DEFINITIONS.read_text())
        for path in ALL_QUERIES:
            con.execute(path.read_text())


def test_the_released_format_gives_the_same_page(command, released, demo_out):
    assert command("report", released)[0] == 0
    assert (released.parent / "report.html").read_bytes() == (demo_out / "report.html").read_bytes()


def test_a_redrawn_report_stays_the_runs_own(command, demo_out, edited, tmp_path):
    out = shutil.copytree(demo_out, tmp_path / "out", ignore=shutil.ignore_patterns("simulated", "store"))
    assert command("report", edited("UPDATE racks SET rack_name = 'hall ' || rack"), "--out", out)[0] == 0
    assert "hall 11" in (out / "report.html").read_text()
    assert "report.html" in ownership.written_earlier(out, "results")


def test_results_that_are_partly_out_of_date_say_so(command, edited, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "PLOTS", [])
    mixed = edited("INSERT INTO provenance VALUES ('stale', 'claims', 'earlier')")
    warning = "Out of date, made with earlier scripts or parameters: claims"
    assert warning in command("report", mixed, "--out", tmp_path, "--figures", tmp_path)[1]
    assert warning in (tmp_path / "report.html").read_text() and warning in command("diff", mixed, mixed)[1]


def test_it_replaces_no_file_of_the_users(command, demo_out, tmp_path):
    for name, option in [("report.html", "--out"), ("numbers.tex", "--figures")]:
        (tmp_path / name).write_text("mine")
        status, printed = command("report", demo_out, option, tmp_path)
        assert status == 1 and f"{name} is in the way" in printed and f"choose another {option}" in printed
        assert (tmp_path / name).read_text() == "mine"
    assert not list(tmp_path.glob("*.pdf"))


@pytest.mark.parametrize("arguments", [["--format", "svg"], ["--figures", "f", "--width", "3.5"]])
def test_wrong_usage_is_refused(command, demo_out, arguments):
    assert command("report", demo_out, *arguments)[0] == 2


def test_the_studys_figures_are_a_column_wide(command, real_out, tmp_path):
    assert command("report", real_out, "--figures", tmp_path)[0] == 0
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {plot.name for plot in plots.PLOTS}
    for path in tmp_path.glob("*.pdf"):
        content = path.read_bytes()
        assert re.search(rb"/MediaBox \[ 0 0 252(\.0+\d*)? ", content) and b"/Type3" not in content, path.name


def test_each_format_is_repeatable_and_leaves_the_others(command, demo_out, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "PLOTS", plots.PLOTS[:1])
    for format_ in ("pdf", "svg", "png"):
        for folder in "ab":
            arguments = ["--figures", tmp_path / folder, "--format", format_, "--width", 127]
            assert command("report", demo_out, *arguments)[0] == 0
    first, second = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).glob("[!.]*")} for folder in "ab"
    )
    assert first == second and len(first) == 4
    assert Image.open(tmp_path / "a/slice_rates.png").width == 5 * 600


def test_a_figure_holds_the_tables_values(demo_out, demo_results):
    with results.opened(demo_out / "results.duckdb") as con:
        rows = read_tables(con, [QUERIES / "pair_scores.sql"])["pair_scores"]
    plots.slice_pairs(axes := Figure().add_subplot(), rows)
    cells = axes.collections[0].get_array()
    pairs = "SELECT null_model, slice_a, slice_b, z FROM curveball_tests WHERE statistic = 'pair'"
    for model, a, b, z in demo_results.execute(pairs).fetchall():
        assert (cells[b, a] if model == "overall" else cells[a, b]) == z


def test_each_claim_is_quoted_by_its_own_address(real_out):
    with results.opened(real_out / "results.duckdb") as con:
        numbers = latex.numbers(con)
        claims = dict(
            con.execute("SELECT figure, computed FROM claims WHERE computed IS NOT NULL").fetchall()
        )
    assert len(claims) > 250 and {address: numbers[address] for address in claims} == claims


@pytest.mark.parametrize(
    ("value", "typeset"),
    [
        (1671297.0, "1{,}671{,}297"),
        (4561.26, "4{,}561"),
        (-20.68873, "-20.69"),
        (99.9963, "99.996"),
        (0.9999763, "0.99998"),
        (1.42674e-42, r"1.427\times10^{-42}"),
        (-0.0, "0"),
    ],
)
def test_numbers_are_typeset(value, typeset):
    assert latex.typeset(value) == typeset


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="skipped: pdflatex is not installed")
def test_latex_reads_the_macros_and_refuses_an_unknown_address(tmp_path):
    values = {"a_b/within lots/0.9": 1962.0, "p": 1e-42, "%}\\input{x}#": 1.0}
    (tmp_path / "numbers.tex").write_text(latex.macros(values))

    def compiled(body):
        document = rf"\documentclass{{article}}\input{{numbers}}\begin{{document}}{body}\end{{document}}"
        (tmp_path / "paper.tex").write_text(document)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    good = compiled(
        r"\section{\harvest{a_b/within lots/0.9}} $p = \harvest{p}$"
        r"\typeout{[\harvestplain{a_b/within lots/0.9}]}"
    )
    assert good.returncode == 0 and "[1962]" in good.stdout
    assert "The results have no number typo" in compiled(r"\harvest{typo}").stdout

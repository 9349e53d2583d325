"""report.html in headless Chromium. `opened` also asserts that the page raises and fetches nothing."""

import json
import shutil

import duckdb
import pytest

from browser import LAPTOP, chromium, opened
from duckdb_harvest.report import write_report
from duckdb_harvest.report.tables import QUERIES
from pipeline import open_results

SECTIONS = ["checks", "maps", "rates", "pairs", "thermal", "incidents", "claims", "lookup"]
DRAWN_PATTERNS = """() => [...document.querySelectorAll('#found .die')].map(die =>
    [...die.querySelectorAll('.core')]
        .map(core => core.matches('.active') ? 1 : core.matches('.disabled') ? 0 : '?').join(''))"""
MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)><b>{{ 7 * 7 }}&amp;\"'<!--"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def demo_page(browser, demo_out):
    with opened(browser, demo_out / "report.html") as page:
        yield page


def unavailable(page):
    missing = "section:has(> .missing:has-text('Not available'))"
    return page.locator(missing).evaluate_all("sections => sections.map(section => section.id)")


def traces(page, figure):
    drawn = f"JSON.stringify(document.querySelector('[data-figure={figure}]').data)"
    return json.loads(page.evaluate(drawn))


def edited_report(demo_out, folder, edit):
    """The report of the demo's results after `edit(con)`."""
    database = shutil.copy(demo_out / "results.duckdb", folder / "results.duckdb")
    with duckdb.connect(str(database)) as con:
        edit(con)
    write_report(database)
    return folder / "report.html"


def test_every_query_fits_the_results(demo_results):
    """The page takes a missing table for an empty one, so a renamed table must fail here."""
    for path in QUERIES.glob("*.sql"):
        assert demo_results.execute(path.read_text()).description, path.name


def test_the_verdicts_lead_on_a_laptop_screen(demo_page, demo_results):
    assert demo_page.locator("section").evaluate_all("all => all.map(section => section.id)") == SECTIONS
    verdicts = demo_results.execute("SELECT verdict FROM checks ORDER BY detector, name").fetchall()
    badges = demo_page.locator("#checks .badge")
    assert badges.all_inner_texts() == [verdict for (verdict,) in verdicts]
    demo_page.evaluate("scrollTo(0, 0)")
    assert badges.last.bounding_box()["y"] < LAPTOP["height"]
    assert demo_page.evaluate("document.documentElement.scrollWidth") <= LAPTOP["width"]


def test_the_demo_draws_all_but_the_claims(demo_page):
    assert unavailable(demo_page) == ["claims"]
    for chart in demo_page.locator(".chart").all():
        assert chart.locator(".hm image, .point").count() > 0, chart.get_attribute("data-figure")


def test_the_figures_hold_the_tables_values(demo_page, demo_results):
    coloured = [
        hover
        for trace in traces(demo_page, "floor")
        for states, hovers in zip(trace.get("z", []), trace["text"], strict=False)
        for state, hover in zip(states, hovers, strict=True)
        if state == trace["zmax"]
    ]
    disabled = demo_results.execute("SELECT node, socket, unnest(disabled_slices) FROM maps").fetchall()
    assert sorted(coloured) == sorted(
        "node {}, socket {}<br>slice {}: disabled".format(*row) for row in disabled
    )

    for figure, query in {
        "pairs": "SELECT slice_a, slice_b, z FROM curveball_tests "
        "WHERE statistic = 'pair' AND null_model = 'overall'",
        "thermal": "SELECT core_a, core_b, r FROM thermal_matrix",
    }.items():
        (cells,), rows = (
            [trace["z"] for trace in traces(demo_page, figure)],
            demo_results.execute(query).fetchall(),
        )
        assert rows and [(a, b, cells[b][a]) for a, b, _ in rows] == rows

    marks = demo_page.locator("[data-figure=timeline] .scatterlayer .point").count()
    assert (marks,) == demo_results.execute("SELECT count(*) FROM incidents").fetchone()


def test_the_look_up_draws_each_die_of_a_node(demo_page, demo_results):
    (node,) = demo_results.execute("SELECT min(node) FROM dies WHERE arrival <> 'first seen'").fetchone()
    demo_page.fill("#node", f" {node} ")
    dies = demo_results.execute(
        "SELECT pattern FROM dies WHERE node = ? ORDER BY socket, valid_from DESC", [node]
    )
    assert demo_page.evaluate(DRAWN_PATTERNS) == [pattern for (pattern,) in dies.fetchall()]
    assert demo_page.locator("#found tr").count() > 0

    demo_page.fill("#node", "constructor")
    assert demo_page.inner_text("#found") == "No node is named “constructor”."


def point_at(page, element, x, y):
    """Plotly lays a sheet over its marks to take the pointer, so move the mouse to the place itself."""
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    page.wait_for_selector(".hovertext")


def click(page):
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url("**/*#node=*")


def test_a_click_on_a_socket_looks_up_its_node(demo_page, demo_results):
    point_at(demo_page, demo_page.locator("[data-figure=floor] .hm image").first, 0.01, 0.99)
    click(demo_page)
    (last,) = demo_results.execute("SELECT max(node) FROM maps WHERE rack = 0").fetchone()
    assert demo_page.inner_text("#found > h3").startswith(f"Node {last}, rack 0")


def test_the_real_record_shows_its_lots_and_claims(browser, real_out):
    with (
        opened(browser, real_out / "report.html") as page,
        open_results(real_out / "results.duckdb") as results,
    ):
        assert unavailable(page) == []
        assert "lot boundary lies before rack 22" in page.inner_text("#maps")
        assert page.locator("[data-figure=racks]").evaluate("chart => chart.layout.shapes[0].x0") == 21.5
        assert page.locator("[data-figure=pairs] .shapelayer path").count() == 20
        (claims,) = results.execute("SELECT count(*) FROM claims").fetchone()
        assert page.locator("#claims details tr").count() == 1 + claims


def test_markup_in_names_stays_text(browser, demo_out, tmp_path):
    def rename(con):
        for table in ("maps", "racks", "map_cores", "dies", "incidents", "watchlist"):
            con.execute(
                f"CREATE OR REPLACE TABLE {table} AS SELECT * REPLACE (? || node AS node) FROM {table}",
                [MARKUP],
            )
        for table, column in [
            ("checks", "evidence"),
            ("incidents", "evidence"),
            ("provenance", "value"),
            ("lots", "lot"),
        ]:
            con.execute(f"UPDATE {table} SET {column} = ?", [MARKUP])
        con.execute("UPDATE racks SET rack_name = ? || rack", [MARKUP])
        con.execute(
            "INSERT INTO archive_months (year_month, status, reason) VALUES ('22-07', 'skipped', ?)", [MARKUP]
        )

    with opened(browser, edited_report(demo_out, tmp_path, rename)) as page:
        assert page.locator("main img, main script").count() == 0
        assert page.inner_text("#checks .month") == f"Month 22-07 skipped {MARKUP}"
        assert page.locator("[data-figure=floor] .textpoint").first.text_content() == f"{MARKUP}0"
        point_at(page, page.locator("[data-figure=floor] .hm image").first, 0.01, 0.01)
        assert f"node {MARKUP}0," in page.text_content(".hovertext")
        click(page)
        assert page.inner_text("#found > h3") == f"Node {MARKUP}0, rack {MARKUP}0, lot {MARKUP}"
        point_at(page, page.locator("[data-figure=timeline] .scatterlayer .point").last, 0.5, 0.5)
        assert f"node {MARKUP}" in page.text_content("[data-figure=timeline] .hovertext")


def test_sections_without_data_say_so(browser, demo_out, tmp_path):
    def empty(con):
        for (table,) in con.execute("SHOW TABLES").fetchall():
            con.execute(f"DELETE FROM {table}")

    with opened(browser, edited_report(demo_out, tmp_path, empty)) as page:
        assert unavailable(page) == SECTIONS
        assert page.locator(".chart").count() == 0

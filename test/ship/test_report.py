"""report.html in headless Chromium. `opened` also asserts that the page raises and fetches nothing."""

import itertools
import json
import re

import plotly.graph_objects as go
import pytest

from browser import LAPTOP, PHONE, chromium, opened
from duckdb_harvest import results
from duckdb_harvest.report import wording, write_report
from duckdb_harvest.report.tables import QUERIES, read_tables
from duckdb_harvest.shell import literal

DRAWN_PATTERNS = """() => [...document.querySelectorAll('#found .die')].map(die =>
    [...die.querySelectorAll('.core')]
        .map(core => ({active: 1, disabled: 0, lost: 'x', unobserved: '?'})[core.classList[1]]).join(''))"""
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"
MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)><b>{{ 7 * 7 }}&amp;\"'<!--"
FLOOR = "[data-figure=floor]"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def demo_page(browser, demo_out):
    with opened(browser, demo_out / "report.html") as page:
        yield page


@pytest.fixture(scope="module")
def real_page(browser, real_out):
    with opened(browser, real_out / "report.html") as page:
        yield page


def sections(page):
    return page.locator("section").evaluate_all("all => all.map(section => section.id)")


def traces(page, figure):
    drawn = f"JSON.stringify(document.querySelector('[data-figure={figure}]').data)"
    return json.loads(page.evaluate(drawn))


def report_of(database):
    write_report(database)
    return database.with_name("report.html")


def rows_of(database, *queries):
    with results.opened(database) as con:
        return read_tables(con, [QUERIES / f"{query}.sql" for query in queries])


def test_the_first_screen_answers_and_names_the_socket_in_trouble(demo_page):
    demo_page.evaluate("scrollTo(0, 0)")
    assert demo_page.inner_text("#answer").startswith("Yes: 480 of 480 sockets have a map")
    (line,) = demo_page.locator("#attention li").all()
    assert (
        " ".join(line.inner_text().split()) == "Node 3, socket 1 Has lost core 6. Since 2022-08-08, in rack 0"
    )
    assert demo_page.locator("#checks .badge").first.bounding_box()["y"] < LAPTOP["height"]


@pytest.mark.parametrize(
    ("edit", "word"),
    [
        ("UPDATE checks SET verdict = 'flagged' WHERE name = 'configured_cpus'", "Only with care"),
        (
            "UPDATE checks SET verdict = 'flagged' WHERE name = 'collector_faults';"
            "UPDATE lifecycle_figures SET value = 0 WHERE figure = 'os_samples_whole_percent_compute_nodes'",
            "Only with care",
        ),
        ("UPDATE maps SET pattern = NULL, status = 'no clean day: x' WHERE node > 99", "Only in part"),
        ("UPDATE maps SET pattern = NULL, status = 'closed channel: x'", "There are no maps"),
        ("DELETE FROM checks", "Cannot tell"),
    ],
)
def test_the_answer_follows_the_checks(edited, edit, word):
    tables = rows_of(edited(edit), "fleet", "checks", "findings", "unmapped")
    cards = wording.cards(tables["checks"], tables["findings"])
    assert wording.answer(tables["fleet"], cards, tables["unmapped"]).word == word


def test_a_socket_whose_die_is_unknown_needs_attention(edited):
    edit = "UPDATE current_sockets SET state = 'unidentified' WHERE node = 9 AND socket = 0"
    _lost, row = rows_of(edited(edit), "attention")["attention"]
    assert (row["node"], row["sockets"]) == ("9", [0]) and "fit no known processor" in row["why"]


def test_every_class_of_incident_is_explained(demo_results):
    comment = """SELECT comment FROM duckdb_columns()
        WHERE (schema_name, table_name, column_name) = ('main', 'incidents', 'kind')"""
    listed = re.sub(r" \(.*?\)|\bor |\.$", "", demo_results.execute(comment).fetchone()[0]).split(", ")
    assert set(listed) - wording.KINDS.keys() == {"map change"}


def test_the_cards_give_totals_and_nodes_in_plain_words(real_page):
    text = real_page.inner_text("#checks")
    assert not re.search(r"_|\w/|\(s\)|\bopen\b|flagged|mirror|steady", text)
    assert "47 of 1,671,297 socket-days" in text
    assert "On 21 of them, only the sensor was silent: nodes 296, 356." in text
    assert real_page.locator("[data-check=socket_tag_swaps] a").count() == 23
    assert (
        "23 of the 161 times" in text
        and real_page.locator(".kind:has-text('traded') button").inner_text() == "23"
    )


def test_the_real_record_shows_its_lots_and_its_silent_nodes(real_page):
    assert real_page.locator("section > .missing").count() == 0
    assert real_page.locator("#attention a").all_inner_texts() == ["980", "981", "982", "983"]
    assert "lot boundary lies before rack 22" in real_page.inner_text("#maps")
    assert "p = 1 × 10⁻⁵" in real_page.inner_text("#pairs")
    assert "For 49 of the sockets, that is an earlier one" in real_page.inner_text("#maps")
    assert real_page.locator("[data-figure=racks]").evaluate("chart => chart.layout.shapes[0].x0") == 21.5
    assert real_page.locator("[data-figure=pairs] .shapelayer path").count() == 20


def test_the_claims_can_be_filtered(real_page, real_results):
    def shown():
        return real_page.locator("#claims tbody tr:not([hidden]) th").all_text_contents()

    def claims(condition):
        return real_results.execute(f"SELECT count(*) FROM claims WHERE {condition}").fetchone()[0]

    assert len(shown()) == claims("true")
    real_page.uncheck("#claims [value=reproduced]")
    assert len(shown()) == claims("status <> 'reproduced'")
    real_page.fill("#claims [name=words]", "DEPARTURES os:")
    assert [claim.strip() for claim in shown()] == ["OS: departures"]


def test_the_charts_hold_the_tables_values(demo_page, demo_results):
    assert sections(demo_page) == [
        "attention",
        "checks",
        "maps",
        "rates",
        "pairs",
        "thermal",
        "incidents",
        "lookup",
    ]
    for figure in json.loads(demo_page.text_content("#data"))["figures"].values():
        go.Figure(figure)  # Plotly's script ignores a misspelt property, but this raises.

    hovers = [
        hover
        for trace in traces(demo_page, "floor")
        if "z" in trace
        for line in trace["text"]
        for hover in line
    ]
    latest = (
        "SELECT node, socket, unnest(arg_max(disabled_slices, valid_from)) FROM dies GROUP BY node, socket"
    )
    assert sorted(hover for hover in hovers if hover and hover.endswith(": disabled")) == sorted(
        "node {}, socket {}<br>slice {}: disabled".format(*row)
        for row in demo_results.execute(latest).fetchall()
    )
    assert [hover for hover in hovers if hover and "lost" in hover] == [
        "node 3, socket 1<br>slice 3: has a lost core"
    ]

    for figure, query in {
        "pairs": "SELECT slice_a, slice_b, z FROM curveball_tests "
        "WHERE statistic = 'pair' AND null_model = 'overall'",
        "thermal": "SELECT core_a, core_b, r FROM thermal_matrix",
    }.items():
        (trace,), rows = traces(demo_page, figure), demo_results.execute(query).fetchall()
        assert rows and [(a, b, trace["z"][b][a]) for a, b, _ in rows] == rows


def test_the_timeline_hides_no_event(real_page, real_results):
    for lane in real_page.locator(".lane:has(.kind)").all():
        total, *counts = (int(text.replace(",", "")) for text in lane.locator("button").all_inner_texts())
        assert sum(counts) == total
    real_page.click(".lane:has-text('Board or node changed') .periods button")
    march = "SELECT DISTINCT node::VARCHAR FROM transitions WHERE class = 'NODE-SWAP' AND day_after < ?"
    nodes = [node for (node,) in real_results.execute(march, ["2020-04-01"]).fetchall()]
    assert len(nodes) > 30 and set(real_page.locator("#listed a").all_inner_texts()) == set(nodes)


def test_the_look_up_draws_each_die_and_its_lost_cores(real_page, real_results):
    assert real_page.input_value("#node") == ""
    real_page.locator("#node").press_sequentially("347")
    assert real_page.url.endswith("#node=347")
    dies = real_results.execute("SELECT pattern FROM dies WHERE node = 347 ORDER BY socket, valid_from DESC")
    *whole, pulled = (pattern for (pattern,) in dies.fetchall())
    assert real_page.evaluate(DRAWN_PATTERNS) == [*whole, f"{pulled[:8]}xx{pulled[10:]}"]

    real_page.fill("#node", "constructor")
    assert (
        real_page.inner_text("#found") == "No node is named “constructor”." and "node=" not in real_page.url
    )


def test_a_node_link_works_every_time(demo_page):
    for _ in range(2):
        demo_page.click("#attention a")
        demo_page.wait_for_function("() => scrollY > 2000")
        assert demo_page.inner_text("#found > h3") == "Node 3, rack 0, lot A"


def point_at(page, element, x, y):
    """Plotly lays a sheet over its marks to take the pointer, so move the mouse to the place itself."""
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    place = box["x"] + x * box["width"], box["y"] + y * box["height"]
    page.mouse.move(*place)
    page.wait_for_selector(".hovertext")
    return place


def test_a_double_click_zooms_out_and_a_click_looks_up(demo_page):
    demo_page.fill("#node", "")
    floor, span = demo_page.locator(FLOOR), "chart => chart.layout.xaxis.range"
    whole = floor.evaluate(span)
    x, y = point_at(demo_page, floor.locator(".hm image").first, 0.01, 0.05)
    demo_page.mouse.down()
    demo_page.mouse.move(x + 40, y + 60, steps=3)
    demo_page.mouse.up()
    demo_page.wait_for_function(f"() => document.querySelector('{FLOOR}').layout.xaxis.range[1] < 20")
    demo_page.mouse.move(x + 50, y + 50)
    demo_page.wait_for_selector(".hovertext")
    demo_page.wait_for_timeout(500)  # Or the drag would count as a first click.
    demo_page.mouse.dblclick(x + 50, y + 50)
    demo_page.wait_for_timeout(600)  # A single click would have acted by now.
    assert floor.evaluate(span) == whole and "node=" not in demo_page.url

    demo_page.mouse.click(*point_at(demo_page, floor.locator(".hm image").first, 0.01, 0.99))
    demo_page.wait_for_url("**/*#node=19")
    assert demo_page.inner_text("#found > h3").startswith("Node 19, rack 0")


def assert_fits(page):
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator("table, .window, dl").evaluate_all(
        "all => all.every(box => box.scrollWidth <= box.clientWidth + 1)"
    )
    labels = page.locator(f"{FLOOR} .textpoint").evaluate_all(BOXES)
    assert labels and all(box["left"] >= 0 and box["right"] <= PHONE["width"] for box in labels)
    assert all(a["right"] < b["left"] or a["bottom"] < b["top"] for a, b in itertools.pairwise(labels))


def test_a_phone_shows_all_and_scrolls_over_charts(browser, real_out):
    with opened(browser, real_out / "report.html", PHONE) as page:
        page.fill("#node", "347")
        assert_fits(page)
        page.locator(FLOOR).evaluate("chart => chart.scrollIntoView()")
        before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
        for kind, heights in [
            ("touchStart", [500]),
            *(("touchMove", [y]) for y in (450, 350, 250)),
            ("touchEnd", []),
        ]:
            touch.send(
                "Input.dispatchTouchEvent",
                {"type": kind, "touchPoints": [{"x": 150, "y": y} for y in heights]},
            )
        page.wait_for_function(f"() => scrollY > {before + 100}")


def test_long_names_fit_and_their_markup_stays_text(browser, edited):
    markup = literal(MARKUP)
    renamed = (
        "maps",
        "racks",
        "map_cores",
        "dies",
        "incidents",
        "watchlist",
        "irregular_days",
        "os_departures",
        "transitions",
    )
    database = edited(
        *(
            f"CREATE OR REPLACE TABLE {table} AS SELECT * REPLACE ({markup} || node AS node) FROM {table}"
            for table in renamed
        ),
        f"UPDATE incidents SET evidence = {markup}",
        f"UPDATE provenance SET value = {markup} WHERE kind <> 'format'",
        f"UPDATE lots SET lot = lot || {markup}",
        f"UPDATE racks SET rack_name = {markup} || rack",
        f"INSERT INTO archive_months (year_month, status, reason) VALUES ('22-07', 'skipped', {markup})",
    )
    with opened(browser, report_of(database), PHONE) as page:
        assert page.inner_text("#checks .month") == f"Month 22-07 skipped {MARKUP}"
        assert f"{MARKUP}0".endswith(page.locator(f"{FLOOR} .textpoint").first.text_content()[1:])
        point_at(page, page.locator(f"{FLOOR} .hm image").first, 0.01, 0.01)
        assert f"node {MARKUP}0," in page.text_content(".hovertext")
        page.click(".periods button")
        page.click("#listed a")
        page.wait_for_selector("#found .die")
        assert page.inner_text("#found > h3") == f"Node {MARKUP}3, rack {MARKUP}0, lot A{MARKUP}"
        assert page.locator("main img, main script").count() == 0
        assert_fits(page)


def test_an_operators_results_need_no_lots_and_no_statistics(browser, edited, demo_results):
    kept = """provenance maps map_cores racks checks day_usage irregular_days os_departures transitions dies
        incidents watchlist"""
    others = {table for (table,) in demo_results.execute("SHOW TABLES").fetchall()} - {*kept.split()}
    with opened(browser, report_of(edited(*(f"DROP TABLE {table}" for table in others)))) as page:
        assert page.inner_text("#answer").startswith("Yes") and "3 of 4,800 socket-days" in page.inner_text(
            "#checks"
        )
        page.click("#attention a")
        page.wait_for_selector("#found .lost")
        assert (
            page.inner_text("#found > h3") == "Node 3, rack 0" and page.locator(f"{FLOOR} .hm image").count()
        )


def test_stated_maps_have_no_sensors_and_may_have_no_date(edited):
    database = edited(
        "DELETE FROM provenance WHERE name = 'stated'",
        "INSERT INTO provenance VALUES ('parameter', 'stated', 'true')",
        "DELETE FROM incidents",
        "UPDATE dies SET valid_from = '1970-01-01', valid_to = '1970-01-01'",
    )
    page = report_of(database).read_text().partition("<script>")[0]
    assert "The input states it outright" in page
    assert not re.search("sensors that never report|Is every sensor|1970-01-01", page)


def test_results_without_rows_say_so(browser, edited, demo_results):
    tables = [table for (table,) in demo_results.execute("SHOW TABLES").fetchall()]
    with opened(browser, report_of(edited(*(f"DELETE FROM {table}" for table in tables)))) as page:
        assert page.inner_text("#answer") == "There are no maps: the input has no socket."
        assert sections(page) == ["checks", "maps", "lookup"] and page.locator(".missing").count() == 3

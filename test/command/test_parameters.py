"""Parameters: none is overwritten, misspelt or mistyped in silence, on any route."""

import pytest

from duckdb_harvest import locations
from duckdb_harvest.errors import HarvestError
from duckdb_harvest.shell import Shell, literal, load_statement
from manual import bare_shell
from pipeline import harvest


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("treshold", "high", "'treshold' is no parameter; did you mean threshold? parameters.sql lists them"),
        ("threshold", "0,8", "--set threshold=0,8: write a value of type DOUBLE, such as 0.9"),
        ("threshold", "90", "threshold must be a number from 0 to 1, not 90; its default is 0.9"),
        ("threshold", "auto", "threshold must be a number from 0 to 1, not auto; its default is 0.9"),
        ("seed", "1.5", "seed must be a whole number from 0 up, not 1.5; its default is 0"),
        ("trace_days", "null", "trace_days must be a whole number from 0 up, not NULL; its default is 7"),
        ("sockets", "0", "sockets must be a whole number from 1 up, not 0; its default is 2"),
        (
            "steady_from",
            "2020",
            "steady_from must be a date such as 2022-08-31, not 2020; its default is 2020-06-01",
        ),
        ("steady_from", "1.6.20", "--set steady_from=1.6.20: write a value of type DATE, such as 2020-06-01"),
        (
            "unobserved",
            "13",
            "unobserved must be a list of numbers in square brackets, not 13; its default is []",
        ),
    ],
)
def test_a_wrong_setting_gets_one_plain_line(name, text, message):
    with pytest.raises(HarvestError) as error:
        Shell(settings={name: text}).run()
    assert str(error.value) == message


def test_right_settings_pass_and_count_as_changed():
    settings = {"steady_from": "null", "holdout_from": "2025-01-01", "draws": "1e4", "active": "[16, 22]"}
    shell = Shell(settings={**settings, "power_margin": "5", "seed": "0"})
    assert {row["name"] for row in shell.rows("FROM run_parameters WHERE is_changed")} == set(settings)


def test_a_fleet_file_is_checked_too():
    with pytest.raises(HarvestError, match="'node_per_rack' is no parameter; did you mean nodes_per_rack"):
        Shell("SET VARIABLE node_per_rack = 18;").run()


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("threshold = 0.5", "seed = 1", "threshold was set before parameters.sql, which replaced it"),
        ("treshold = 0.5", "seed = 1", "'treshold' is no parameter; did you mean threshold"),
        ("seed = 0", "drwas = 5", "'drwas' is no parameter; did you mean draws"),
        ("seed = 0", "my_own_variable = 5", None),
    ],
)
def test_the_scripts_check_for_themselves(tmp_path, before, after, message):
    steps = (
        *(load_statement(), f".cd {locations.scripts()}", f"SET VARIABLE {before}", ".read parameters.sql"),
        *(
            f"SET VARIABLE {after}",
            f"SET VARIABLE database = {literal(tmp_path / 'r.duckdb')}",
            ".read open.sql",
        ),
    )
    process = bare_shell(tmp_path, *(word for step in steps for word in ("-c", step)))
    assert message in process.stderr if message else process.returncode == 0, process.stderr


def test_a_repository_keeps_what_is_set_on_the_command_line(tmp_path):
    assert harvest("init", tmp_path).returncode == 0
    (tmp_path / "fleet.sql").write_text("SET VARIABLE threshold = 0.8; SET VARIABLE cores = 12;")

    def setup(*settings):
        commands = [
            word for setting in ("data = 'in'", *settings) for word in ("-cmd", f"SET VARIABLE {setting}")
        ]
        shown = "SELECT $threshold, $cores, $steady_from, $active, $rack_pattern, $seed"
        return bare_shell(tmp_path, *commands, "-list", "-noheader", "-c", ".read setup.sql", "-c", shown)

    kept = setup(
        "threshold = 0.5", "steady_from = NULL", "active = [16, 22]", "rack_pattern = '(''\\d);'", "seed = 0"
    )
    assert kept.stdout.splitlines()[-1:] == ["0.5|12|NULL|[16, 22]|('\\d);|0"], kept.stderr
    assert "'cut_off' is no parameter" in setup("cut_off = 0.5").stderr

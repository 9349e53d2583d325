"""`harvest map`."""

import json
from pathlib import Path

from pipeline import harvest

LISTINGS = Path(__file__).parents[1] / "fleets/listings"
OFF = [2, 3, 8, 9, 14, 15, 20, 21]


def test_a_piped_listing_is_drawn():
    lines = (f"p0_core{core}_temp | {'na' if core in OFF else 40} | degrees C | ok\n" for core in range(24))
    process = harvest("map", "-", input="".join(lines))
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout == (
        "stdin, socket 0: 16 of 24 cores are active\n"
        "  ██ ·· ██ ██ ·· ██ ██ ·· ██ ██ ·· ██\n"
        "  disabled cores: 2, 3, 8, 9, 14, 15, 20, 21\n"
    )


def test_files_of_several_kinds_of_chip_as_json():
    process = harvest("map", LISTINGS / "freeipmi.txt", LISTINGS / "dt_power8.txt", "--json")
    sockets = [(socket["node"], socket["disabled_cores"]) for socket in json.loads(process.stdout)]
    power8 = [("dt_power8", [3, 6, 11, 14]), ("dt_power8", [1, 4, 10, 12])]
    assert (process.returncode, sockets) == (0, [*power8, ("freeipmi", OFF), ("freeipmi", OFF)])


def test_masks_need_their_positions(tmp_path):
    (tmp_path / "chips [1].csv").write_text("node,mask\nalpha,0x1d\n")
    assert "set cores" in harvest("map", "chips [1].csv", cwd=tmp_path).stderr
    assert "  █ · █ █ █ ·\n" in harvest("map", "chips [1].csv", "--cores", 6, cwd=tmp_path).stdout


def test_it_says_why_there_is_no_map():
    process = harvest("map", LISTINGS / "dt_kvm_guest_4_threads.txt")
    assert process.returncode == 3
    assert "no map\n  16 cores, but their numbering is unproven" in process.stdout


def test_an_empty_pipe_is_one_plain_line():
    process = harvest("map", "-", input="")
    assert (process.returncode, process.stderr) == (
        1,
        "harvest: stdin: it is empty; save the listing again\n",
    )

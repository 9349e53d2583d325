"""The published lifecycle figures, from the real Marconi100 tables."""

import pytest

from lifecycle.runs import RECORD, figures, rows, verdicts
from pipeline import run_scripts

# A figure must round to the published digits. With a second number, it is a limit from random draws,
# and may be that far off.
PUBLISHED = """
socket_days 1671297; socket_days_clean 1517473; socket_days_irregular 256
socket_days_with_14_cores 10; socket_days_with_15_cores 37; socket_days_with_17_cores 1
socket_days_with_18_cores 26; socket_days_with_20_cores 78; socket_days_with_22_cores 92
socket_days_with_23_cores 1; socket_days_with_24_cores 11
socket_days_with_14_cores_all_full 9; socket_days_with_15_cores_all_full 26; surplus_days_all_full 0
surplus_days_equal_to_both_maps 192; surplus_days_subset_of_both_maps 4; surplus_days_outside_both_maps 13
odd_days_no_earlier_map 1; odd_days_reconfiguration 2; odd_days_no_os_record 4
odd_days_sensor_dropout 21; odd_days_deconfiguration 11
os_nodes 990; os_samples_whole_percent 99.9853; os_samples_whole_percent_compute_nodes 99.9963
os_departures 10; os_departures_matched 9; os_departures_matched_at_a_boot 9; os_socket_years 3500
os_departures_per_10000_socket_years 26
os_departures_per_10000_socket_years_low 12; os_departures_per_10000_socket_years_high 49
guard_socket_years 3991; guard_episodes_per_10000_socket_years 5.0
guard_episodes_per_10000_socket_years_low 0.6; guard_episodes_per_10000_socket_years_high 18.1
core_loss_episodes 11; core_loss_episodes_confirmed 9; fading_days 12; fading_days_in_core_losses 11
transitions 235; transitions_steady 136; transitions_steady_relabel 40; events_steady 105
events_steady_relabel 20; events_steady_node_swap 11; events_steady_cpu_swap 68
events_steady_cpu_swap_unwitnessed 6; events_steady_half_mirror 4; events_steady_relabel_percent 19
events_commissioning_relabel 3; events_commissioning_node_swap 40; events_commissioning_cpu_swap 11
events_commissioning_cpu_swap_unwitnessed 2
traced_same_day 42; traced_same_day_across_nodes 38; traced_same_day_by_chance 1.22
traced_in_window 50; traced_in_window_across_nodes 43; traced_in_window_by_chance 4.42
reciprocal_pairs_same_day 17; reciprocal_pairs_in_window 18
steady_sockets 1960; steady_days 850; steady_socket_years 4561.26
die_changes 96; die_changes_percent 2.10; die_changes_percent_low 1.70; die_changes_percent_high 2.57
die_changes_percent_rack_low 1.56 0.03; die_changes_percent_rack_high 2.70 0.03
new_dies_same_day 54; new_dies_same_day_percent 1.18; new_dies_same_day_percent_with_unseen 1.20
new_dies_same_day_percent_rack_low 0.83 0.03; new_dies_same_day_percent_rack_high 1.56 0.03
new_dies_in_window 46; new_dies_in_window_percent 1.01
new_dies_in_window_percent_rack_low 0.68 0.03; new_dies_in_window_percent_rack_high 1.36 0.03
same_map_chance_lot_a 0.020747; same_map_chance_lot_b 0.002638
boot_node_days 668524; boot_node_days_flagged 11648
reboot_flag_transitions_positive 126; reboot_flag_transitions_resolved 132
reboot_flag_controls_positive 20830; reboot_flag_controls_resolved 1194581
reboot_flag_gap_3_to_4_transitions_percent 100; reboot_flag_gap_3_to_4_controls_percent 16.7
reboot_epoch_transitions_positive 133; reboot_epoch_transitions_negative 0
reboot_epoch_transitions_unresolved 3
reboot_epoch_controls_positive 20815; reboot_epoch_controls_negative 1251855
reboot_epoch_controls_unresolved 184920
reboot_flag_test_positive 99; reboot_flag_test_transitions 103; reboot_flag_test_expected 48.95
reboot_flag_test_p 6.06e-31; reboot_flag_excess 0.630
reboot_flag_excess_low 0.58 0.01; reboot_flag_excess_high 0.68 0.01
reboot_epoch_test_positive 104; reboot_epoch_test_transitions 104; reboot_epoch_test_expected 44.71
reboot_epoch_test_p 1.43e-42; reboot_epoch_excess 0.680
reboot_epoch_excess_low 0.65 0.01; reboot_epoch_excess_high 0.72 0.01
mapped_sockets 1962; never_changing_sockets 1756; never_changing_sockets_steady 1839
never_changing_percent 89.5; never_changing_percent_low 88.1; never_changing_percent_high 90.8
holdout_days 839067; holdout_days_right 811956; holdout_percent 96.8; holdout_sockets_missed 89
holdout_percent_latest_map 98.5
survival_dies 1960; survival_dies_pulled 85; survival_die_months 53716
hazard_ratio_slice_0_disabled 1.252; hazard_ratio_adjacent_pairs 0.753; hazard_ratio_spread 0.850
hazard_ratio_rarity 0.853; hazard_ratio_lot_b 0.641
concordance 0.551 0.01; concordance_low 0.48 0.02; concordance_high 0.61 0.02; concordance_p 0.118 0.04
power_node_days 636026
power_mean_index_slope 0.4044; power_adjacent_pairs_slope -0.1407; power_lower_half_slope -0.1882
power_mean_index_range 6.75; power_adjacent_pairs_range 7; power_lower_half_range 8
power_mean_index_effect_watts 2.73; power_adjacent_pairs_effect_watts -0.99
power_lower_half_effect_watts -1.51
power_mean_index_effect_watts_low -0.2 0.2; power_mean_index_effect_watts_high 5.6 0.2
power_adjacent_pairs_effect_watts_low -4.0 0.2; power_adjacent_pairs_effect_watts_high 2.1 0.2
power_lower_half_effect_watts_low -4.7 0.2; power_lower_half_effect_watts_high 1.8 0.2
power_mean_index_equivalent 0; power_adjacent_pairs_equivalent 1; power_lower_half_equivalent 1
"""


@pytest.fixture(scope="module")
def found(real_results):
    return figures(real_results)


def lines(results, query):
    return [" ".join(map(str, row)) for row in rows(results, query)]


@pytest.mark.parametrize("entry", PUBLISHED.strip().replace("\n", "; ").split("; "))
def test_figure(found, entry):
    name, published, *slack = entry.split()
    digits, _, exponent = published.partition("e")
    half_a_digit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2])) / 2
    assert abs(found[name] - float(published)) <= float(*slack or [half_a_digit])


def test_no_hazard_ratio_differs_from_one(found):
    names = [
        name.removesuffix("_low") for name in found if name.startswith("hazard_") and name.endswith("_low")
    ]
    assert [found[f"{name}_low"] < 1 < found[f"{name}_high"] for name in names] == [True] * 5


def test_verdicts(real_results):
    assert verdicts(real_results) == {
        "partial_ingestion": "pass",
        "compact_renumbering": "open",
        "collector_faults": "flagged",
        "other_sensors": "flagged",
        "configured_cpus": "not checked",
        "socket_tag_swaps": "flagged",
    }


def test_departures_and_how_they_end(real_results):
    query = """SELECT os.node, os.socket, os.first_day, os.last_day, os.os_cpus, lost_cores,
            next_clean_day, class, arrival
        FROM os_departures AS os JOIN incidents USING (node, first_day)
        LEFT JOIN dies ON die_id = die_after AND first_clean_day = next_clean_day ORDER BY first_day"""
    assert lines(real_results, query) == [
        "742 1 2020-06-21 2020-06-25 124 [21] 2020-06-26 CPU-SWAP new",
        "330 None 2020-06-23 2020-06-23 64 None None None None",
        "946 0 2020-08-30 2020-09-02 120 [16, 17] 2020-09-08 CPU-SWAP new",
        "584 1 2020-09-18 2020-09-21 124 [19] 2020-09-23 CPU-SWAP new",
        "347 1 2020-10-21 2020-10-22 120 [8, 9] 2020-10-23 CPU-SWAP new",
        "39 0 2020-11-16 2020-11-18 124 [5] 2020-11-19 CPU-SWAP new",
        "411 1 2021-11-12 2021-11-16 120 [12, 13] 2021-11-17 CPU-SWAP new",
        "166 1 2022-06-03 2022-06-07 124 [21] 2022-06-08 CPU-SWAP new",
        "216 1 2022-07-03 2022-07-06 124 [18] 2022-07-07 CPU-SWAP new",
        "145 1 2022-08-11 2022-08-12 124 [6] 2022-08-13 CPU-SWAP new",
    ]


def test_guard_episodes(real_results):
    query = "SELECT * EXCLUDE (lost_cores_text) FROM guard_episodes ORDER BY first_day"
    assert lines(real_results, query) == [
        "347 1 2020-03-13 2020-03-16 [8, 9] True",
        "946 0 2020-08-31 2020-09-01 [16, 17] False",
        "411 1 2021-11-13 2021-11-15 [12, 13] False",
    ]


def test_sensor_dropouts(real_results):
    query = """SELECT node, socket, silent_cores, min(day), max(day), count(*) FROM irregular_days
        WHERE cause = 'sensor dropout' GROUP BY ALL ORDER BY ALL"""
    assert lines(real_results, query) == [
        "296 1 [23] 2020-12-31 2021-01-20 20",
        "356 1 [18] 2021-01-20 2021-01-20 1",
    ]


def test_both_repeat_offenders_were_replaced_and_left_the_watchlist(real_results):
    query = """SELECT node, socket, cores, arg_max(outcome, first_day) FROM incidents
        WHERE kind LIKE '%core loss'
        GROUP BY node, socket, cores, die_before HAVING count(*) > 1 ORDER BY ALL"""
    assert lines(real_results, query) == ["166 1 [21] replaced", "347 1 [8, 9] replaced"]
    assert rows(real_results, "FROM watchlist") == []


def test_without_the_os_a_loss_is_suspected_and_watched_until_it_ends(con, shared, tmp_path):
    """Node 296's silent sensor cannot be told from node 145's lost core while each lasts."""
    (tmp_path / "daily").mkdir()
    con.execute(
        f"""COPY (FROM read_parquet(?) WHERE node = 296 AND day < '2021-01-10'
            OR node = 145 AND day BETWEEN '2022-07-01' AND '2022-08-11 12:00')
        TO '{tmp_path}/daily/two.parquet'""",
        [str(shared / "m100/daily/*.parquet")],
    )
    results = run_scripts(tmp_path, RECORD, tables=tmp_path)
    assert lines(results, "SELECT reason, node, socket, cores, confirmed FROM watchlist") == [
        "suspected loss 145 1 [6] False",
        "suspected loss 296 1 [23] False",
    ]
    assert rows(results, "FROM incidents WHERE kind = 'core loss'") == []


@pytest.mark.parametrize(
    "clash",
    [
        "(a.node, a.socket) = (b.node, b.socket) AND a.valid_to >= b.valid_from",
        "a.die_id = b.die_id AND a.last_clean_day >= b.first_clean_day",
        "a.die_id = b.die_id AND a.pattern <> b.pattern",
    ],
)
def test_no_two_stays_clash(real_results, clash):
    in_order = "a.rowid <> b.rowid AND a.first_clean_day <= b.first_clean_day"
    assert rows(real_results, f"FROM dies AS a JOIN dies AS b ON {in_order} AND {clash}") == []

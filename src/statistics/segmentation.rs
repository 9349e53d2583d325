//! The best division of a row of units into runs, each with its own rate for every item.

use anyhow::{Result, ensure};

use super::change_point::Series;

/// The work grows with the square of the units.
pub const MAX_UNITS: usize = 4096;
const MAX_RUNS: usize = 100;
/// Bounds the table of logarithms.
const MAX_SETS: u64 = 1 << 26;

/// The size of the tables that [`segment`] builds, if it takes the series at all.
pub fn working_bytes(series: &Series, max_runs: usize) -> usize {
    let totals = series.own_totals();
    let (units, sets) =
        (totals.positions.len().min(MAX_UNITS), totals.sizes[totals.positions.len()].min(MAX_SETS));
    sets as usize * size_of::<f64>() + max_runs.min(MAX_RUNS) * units * size_of::<(f64, usize, i64)>()
}

/// For 1, 2, ... `max_runs` runs of at least `min_size` sets, the division with the highest Bernoulli
/// likelihood, as the first positions of the runs after the first. It ends where no division fits.
pub fn segment(series: &Series, max_runs: usize, min_size: u64) -> Result<Vec<Vec<i64>>> {
    let totals = series.own_totals();
    let units = totals.positions.len();
    ensure!(max_runs <= MAX_RUNS, "max_segments must be at most {MAX_RUNS}, not {max_runs}");
    ensure!(units <= MAX_UNITS, "it can divide at most {MAX_UNITS} places, not {units}; merge neighbours");
    ensure!(totals.sizes[units] <= MAX_SETS, "the sizes may add up to at most {MAX_SETS}; take a sample");
    let x_ln_x: Vec<_> = (0..=totals.sizes[units]).map(|x| x as f64 * libm::log(x.max(1) as f64)).collect();
    let max_runs = max_runs.min(units);

    // best[runs][end]: the highest likelihood of the units before `end`, and where its last run starts.
    let mut best = vec![vec![(f64::NEG_INFINITY, 0); units + 1]; max_runs + 1];
    best[0][0].0 = 0.0;
    for end in 1..=units {
        for start in 0..end {
            let size = (totals.sizes[end] - totals.sizes[start]) as usize;
            if (size as u64) < min_size {
                break;
            }
            let item = |count: u64| x_ln_x[count as usize] + x_ln_x[size - count as usize] - x_ln_x[size];
            let run: f64 = totals.counts(start, end).map(item).sum();
            for runs in 1..=max_runs {
                let likelihood = best[runs - 1][start].0 + run;
                if likelihood > best[runs][end].0 {
                    best[runs][end] = (likelihood, start);
                }
            }
        }
    }

    let backtrack = |runs: usize| {
        let (mut starts, mut end) = (vec![0; runs - 1], units);
        for run in (2..=runs).rev() {
            end = best[run][end].1;
            starts[run - 2] = totals.positions[end];
        }
        starts
    };
    Ok((1..=max_runs).take_while(|&runs| best[runs][units].0.is_finite()).map(backtrack).collect())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::super::change_point::tests::series;
    use super::*;
    use crate::statistics::resampling::stream;

    fn likelihood(counts: &[Vec<u32>], edges: [usize; 4]) -> f64 {
        let of_item = |run: &[Vec<u32>], item: usize| {
            let size = 10.0 * run.len() as f64;
            let rate =
                (f64::from(run.iter().map(|unit| unit[item]).sum::<u32>()) / size).clamp(1e-12, 1.0 - 1e-12);
            size * (rate * rate.ln() + (1.0 - rate) * (1.0 - rate).ln())
        };
        edges.windows(2).flat_map(|edge| (0..3).map(|item| of_item(&counts[edge[0]..edge[1]], item))).sum()
    }

    #[test]
    fn three_runs_are_the_best_of_all_divisions() {
        let mut rng = stream(2, 0);
        for _ in 0..50 {
            let counts: Vec<Vec<_>> =
                (0..10).map(|_| (0..3).map(|_| rng.random_range(0..=10)).collect()).collect();
            let found = &segment(&series(&counts), 3, 20).unwrap()[2];
            let found = likelihood(&counts, [0, found[0] as usize / 10, found[1] as usize / 10, 10]);
            let divisions =
                (2..=6).flat_map(|first| (first + 2..=8).map(move |second| [0, first, second, 10]));
            let best = divisions.map(|edges| likelihood(&counts, edges)).fold(f64::MIN, f64::max);
            assert!((found - best).abs() < 1e-6);
        }
    }

    #[test]
    fn it_ends_where_the_runs_would_be_too_small() {
        let series = series(&[vec![1], vec![1], vec![1], vec![9], vec![9]]);
        assert_eq!(segment(&series, 5, 20).unwrap(), [vec![], vec![30]]);
        assert!(segment(&series, 5, 51).unwrap().is_empty());
    }
}

//! The seeded random numbers of all statistics, and permutations and bootstrap samples within strata.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};

/// ChaCha's output is specified, so a seed means the same on every machine.
pub type Generator = rand_chacha::ChaCha8Rng;

/// One of a seed's independent streams. A function takes a stream per draw, or makes all its draws from stream 0.
/// Either way, asking for more draws leaves the earlier ones as they were. Papers quote seeded results, so
/// `test/study/test_kernels.py` pins what each function draws.
pub fn stream(seed: i64, number: usize) -> Generator {
    let mut random = Generator::seed_from_u64(seed.cast_unsigned());
    random.set_stream(number as u64);
    random
}

/// How often each cluster comes up in one bootstrap sample.
pub(super) fn multiplicities(clusters: usize, rng: &mut impl Rng) -> Vec<f64> {
    let mut times = vec![0.0; clusters];
    for _ in 0..clusters {
        times[rng.random_range(0..clusters as u32) as usize] += 1.0;
    }
    times
}

/// The rows of a table, grouped by stratum. A draw says which row comes to stand in each row's place.
pub struct Strata {
    members: Vec<Vec<usize>>,
    rows: usize,
}

impl Strata {
    /// `labels` holds each row's stratum.
    pub fn new<L: Ord>(labels: impl IntoIterator<Item = L>) -> Self {
        let mut members = BTreeMap::<L, Vec<usize>>::new();
        for (row, label) in labels.into_iter().enumerate() {
            members.entry(label).or_default().push(row);
        }
        Self { rows: members.values().map(Vec::len).sum(), members: members.into_values().collect() }
    }

    /// All `rows` in one stratum.
    pub fn single(rows: usize) -> Self {
        Self { members: vec![(0..rows).collect()], rows }
    }

    /// Without replacement.
    pub fn permute(&self, rng: &mut impl Rng) -> Vec<usize> {
        let mut drawn = vec![0; self.rows];
        for members in &self.members {
            let mut shuffled = members.clone();
            shuffled.shuffle(rng);
            members.iter().zip(shuffled).for_each(|(&place, row)| drawn[place] = row);
        }
        drawn
    }

    /// With replacement.
    pub fn resample(&self, rng: &mut impl Rng) -> Vec<usize> {
        let mut drawn = vec![0; self.rows];
        for members in &self.members {
            for &place in members {
                drawn[place] = members[rng.random_range(0..members.len())];
            }
        }
        drawn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that `draw` gives `outcomes` different results, each as often as the others, within strata.
    fn assert_uniform(outcomes: usize, draw: fn(&Strata, &mut Generator) -> Vec<usize>) {
        let labels = ['a', 'b', 'a', 'b', 'a'];
        let (strata, mut rng) = (Strata::new(labels), stream(1, 0));
        let mut counts = BTreeMap::<_, f64>::new();
        for _ in 0..outcomes * 400 {
            let drawn = draw(&strata, &mut rng);
            assert_eq!(drawn.iter().map(|&row| labels[row]).collect::<Vec<_>>(), labels);
            *counts.entry(drawn).or_default() += 1.0;
        }
        assert_eq!(counts.len(), outcomes);
        assert!(counts.values().all(|count| (count - 400.0).abs() < 4.5 * 20.0), "{counts:?}");
    }

    #[test]
    fn permutations_are_uniform_within_strata() {
        assert_uniform(6 * 2, Strata::permute);
    }

    #[test]
    fn bootstrap_samples_are_uniform_within_strata() {
        assert_uniform(27 * 4, Strata::resample);
    }
}

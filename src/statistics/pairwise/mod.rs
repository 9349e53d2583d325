//! The pairwise model of sets of one size: P(S) ∝ exp(Σ β_k over the items k in S + Σ γ over the
//! neighbours (k, k + 1) in S), with Σβ = 0. Neighbours may share one γ, fall into several, or have none.

mod chain;
mod likelihood;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use nalgebra::DVector;
use rand::Rng;

use self::likelihood::{Family, Maximum, Point};
use super::resampling::multiplicities;
use super::sets::holders;
use crate::MAX_CORES;
use crate::maps::CoreSet;

/// Why there is no finite fit.
#[derive(Debug, PartialEq, Eq)]
pub enum NoFit {
    NeverChosen {
        item: usize,
    },
    AlwaysChosen {
        item: usize,
    },
    /// A term runs off to infinity, or cannot be told from the others.
    Unidentified,
}

/// A maximum-likelihood fit. Its lists have an entry for each item, then one for each γ.
pub struct Fit {
    family: Family,
    maximum: Maximum,
    sets: Vec<CoreSet>,
    /// Each cluster's number of sets and its total statistics.
    clusters: Vec<(f64, DVector<f64>)>,
}

/// Fits sets, each given with its cluster. `bond_terms[k]` says which γ the pair (k, k + 1) has, from zero;
/// an empty list fits none.
pub fn fit(sample: &[(i64, CoreSet)], items: usize, bond_terms: &[usize]) -> Result<Result<Fit, NoFit>> {
    ensure!(
        (1..=usize::from(MAX_CORES)).contains(&items),
        "item_count must be from 1 to {MAX_CORES}, not {items}"
    );
    ensure!(
        [0, items - 1].contains(&bond_terms.len()) && bond_terms.iter().all(|&term| term < items),
        "neighbour_terms must be empty, or give each of the {} neighbouring pairs a term below {items}",
        items - 1
    );
    let sets: Vec<_> = sample.iter().map(|&(_, set)| set).collect();
    let size = sets.first().map_or(0, |set| set.count());
    ensure!(sets.iter().all(|set| set.count() == size), "the sets differ in size; fit each size alone");
    ensure!(
        sets.iter().all(|set| usize::from(set.end()) <= items),
        "a set holds an item above {}; items count from 0, up to item_count",
        items - 1
    );
    let holders = &holders(&sets)[..items];
    if let Some(item) = holders.iter().position(|&count| count == 0) {
        return Ok(Err(NoFit::NeverChosen { item }));
    }
    if let Some(item) = holders.iter().position(|&count| count == sets.len()) {
        return Ok(Err(NoFit::AlwaysChosen { item }));
    }

    let family = Family::new(items, size.into(), bond_terms);
    let Some(maximum) = family.maximum(&(family.statistics(&sets) / sets.len() as f64)) else {
        return Ok(Err(NoFit::Unidentified));
    };
    let mut members = BTreeMap::<i64, Vec<&CoreSet>>::new();
    sample.iter().for_each(|(cluster, set)| members.entry(*cluster).or_default().push(set));
    let clusters = members.into_values().map(|sets| (sets.len() as f64, family.statistics(sets))).collect();
    Ok(Ok(Fit { family, maximum, sets, clusters }))
}

impl Fit {
    pub fn estimates(&self) -> Vec<f64> {
        self.terms_at(&self.maximum.point)
    }

    pub fn log_likelihood(&self) -> f64 {
        let sets = self.sets.len() as f64;
        sets * self.maximum.point.log_likelihood(&(self.family.statistics(&self.sets) / sets))
    }

    /// Standard errors if the sets are independent, from the inverse of the whole information.
    pub fn model_errors(&self) -> Vec<f64> {
        let error = |term: DVector<f64>| term.dot(&self.influence(&term)).sqrt();
        self.family.terms().row_iter().map(|term| error(term.transpose())).collect()
    }

    /// Sandwich standard errors, which need only the clusters to be independent. `None` for one cluster.
    pub fn cluster_errors(&self) -> Option<Vec<f64>> {
        let (terms, clusters) = (self.family.terms(), self.clusters.len() as f64);
        let mut squares = DVector::zeros(terms.nrows());
        for (sets, statistics) in &self.clusters {
            let shift = &terms * self.influence(&(statistics - &self.maximum.point.expected * *sets));
            squares += shift.component_mul(&shift);
        }
        (clusters > 1.0)
            .then(|| squares.iter().map(|sum| (sum * clusters / (clusters - 1.0)).sqrt()).collect())
    }

    /// The estimates from one bootstrap sample of the clusters, if it has a finite fit.
    pub fn bootstrap(&self, rng: &mut impl Rng) -> Option<Vec<f64>> {
        let (mut sets, mut statistics) = (0.0, DVector::zeros(self.maximum.point.expected.len()));
        for ((size, totals), times) in self.clusters.iter().zip(multiplicities(self.clusters.len(), rng)) {
            sets += times * size;
            statistics.axpy(times, totals, 1.0);
        }
        self.family.climb(&(statistics / sets), &self.maximum).map(|point| self.terms_at(&point))
    }

    /// Pearson's X² over all possible sets.
    pub fn pearson(&self) -> f64 {
        self.pearson_of(self.sets.clone(), &self.maximum.point)
    }

    /// X² for one sample drawn from the fitted model and fitted anew. Most sets are expected less than
    /// once, so X² is not χ² and needs this null.
    pub fn simulated_pearson(&self, rng: &mut impl Rng) -> Option<f64> {
        let sets = self.family.chain(&self.maximum.point.parameters).sample(self.sets.len(), rng);
        let point = self.family.climb(&(self.family.statistics(&sets) / sets.len() as f64), &self.maximum)?;
        Some(self.pearson_of(sets, &point))
    }

    /// Σ(O − E)²/E is ΣO²/E − N, to which only the sets that occur contribute.
    fn pearson_of(&self, mut sets: Vec<CoreSet>, point: &Point) -> f64 {
        let total = sets.len() as f64;
        sets.sort_unstable();
        let probability = self.family.probability(point);
        let cell = |alike: &[CoreSet]| (alike.len() as f64).powi(2) / (total * probability(alike[0]));
        sets.chunk_by(|a, b| a == b).map(cell).sum::<f64>() - total
    }

    /// How far a `score` moves the parameters: the inverse of the sample's information times it.
    fn influence(&self, score: &DVector<f64>) -> DVector<f64> {
        self.maximum.information.solve(score) / self.sets.len() as f64
    }

    fn terms_at(&self, point: &Point) -> Vec<f64> {
        (self.family.terms() * &point.parameters).iter().copied().collect()
    }
}

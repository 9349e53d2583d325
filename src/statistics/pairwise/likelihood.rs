//! The likelihood of the pairwise model, and its maximum.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::chain::Chain;
use crate::maps::CoreSet;
use crate::statistics::linear::factor;

/// The fit ends when no statistic's expectation is further than this from its observed mean.
const TOLERANCE: f64 = 1e-10;
/// Where the maximum lies at infinity, a variance falls with the gradient, far below this.
const MIN_VARIANCE: f64 = 1e-8;
const MAX_STEPS: usize = 200;
const MAX_HALVINGS: i32 = 30;

/// An exponential family over the sets of one size.
pub struct Family {
    /// Takes the free parameters to the chain's log weights. The last item's term is minus the others' sum.
    design: DMatrix<f64>,
    size: usize,
}

/// The model at one value of the parameters.
#[derive(Clone)]
pub struct Point {
    pub parameters: DVector<f64>,
    log_total: f64,
    /// Each feature's probability.
    marginals: DVector<f64>,
    /// The expectation of [`Family::statistics`].
    pub expected: DVector<f64>,
}

/// A point, with one set's information there.
#[derive(Clone)]
pub struct Maximum {
    pub point: Point,
    pub information: Cholesky<f64, Dyn>,
}

impl Point {
    /// The logarithm of a set's probability, or its mean over sets, from the statistics or their mean.
    pub fn log_likelihood(&self, statistics: &DVector<f64>) -> f64 {
        self.parameters.dot(statistics) - self.log_total
    }
}

impl Family {
    /// `bond_terms[k]` numbers the term of the pair (k, k + 1). There are at least two items.
    pub fn new(items: usize, size: usize, bond_terms: &[usize]) -> Self {
        let terms = bond_terms.iter().max().map_or(0, |last| last + 1);
        let mut design = DMatrix::zeros(2 * items - 1, items - 1 + terms);
        for item in 0..items - 1 {
            (design[(item, item)], design[(items - 1, item)]) = (1.0, -1.0);
        }
        for (bond, term) in bond_terms.iter().enumerate() {
            design[(items + bond, items - 1 + term)] = 1.0;
        }
        Self { design, size }
    }

    fn items(&self) -> usize {
        self.design.nrows().div_ceil(2)
    }

    /// Takes the free parameters to all terms: one for each item, then those of the bonds.
    pub fn terms(&self) -> DMatrix<f64> {
        let (items, free) = (self.items(), self.design.ncols());
        DMatrix::from_fn(free + 1, free, |term, parameter| {
            if term < items { self.design[(term, parameter)] } else { f64::from(term == parameter + 1) }
        })
    }

    /// The sufficient statistics, summed over `sets`.
    pub fn statistics<'a>(&self, sets: impl IntoIterator<Item = &'a CoreSet>) -> DVector<f64> {
        let mut counts = DVector::zeros(self.design.nrows());
        sets.into_iter().flat_map(|&set| self.features(set)).for_each(|feature| counts[feature] += 1.0);
        self.design.tr_mul(&counts)
    }

    /// A set's items and bonds, numbered as in [`Chain`].
    fn features(&self, set: CoreSet) -> impl Iterator<Item = usize> {
        let items = self.items();
        set.iter().flat_map(move |item| {
            let bond = item.checked_add(1).is_some_and(|next| set.contains(next));
            [Some(usize::from(item)), bond.then_some(items + usize::from(item))].into_iter().flatten()
        })
    }

    /// The function that gives a set's probability at `point`.
    pub fn probability(&self, point: &Point) -> impl Fn(CoreSet) -> f64 {
        let (log_weights, log_total) = (&self.design * &point.parameters, point.log_total);
        move |set| libm::exp(self.features(set).map(|feature| log_weights[feature]).sum::<f64>() - log_total)
    }

    pub fn chain(&self, parameters: &DVector<f64>) -> Chain {
        Chain::new((&self.design * parameters).as_slice(), self.size)
    }

    /// The maximum for sets with these `mean` statistics, or `None` if it is not finite and unique.
    pub fn maximum(&self, mean: &DVector<f64>) -> Option<Maximum> {
        let zero = self.with_information(self.at(DVector::zeros(self.design.ncols())))?;
        self.with_information(self.climb(mean, &zero)?)
    }

    /// Newton's method with step halving. The information costs as much as a gradient for every feature,
    /// so it is kept for as long as steps still halve the gradient: a bootstrap refit seldom needs another.
    pub fn climb(&self, mean: &DVector<f64>, start: &Maximum) -> Option<Point> {
        let Maximum { mut point, mut information } = start.clone();
        let mut last_gradient = f64::INFINITY;
        for _ in 0..MAX_STEPS {
            let gradient = mean - &point.expected;
            if gradient.amax() < TOLERANCE {
                return Some(point);
            }
            if gradient.amax() > last_gradient / 2.0 {
                Maximum { point, information } = self.with_information(point)?;
            }
            last_gradient = gradient.amax();
            let step = information.solve(&gradient);
            // Near the top, rounding error in the likelihood outweighs a step's gain.
            let floor = point.log_likelihood(mean) - 1e-12 * (1.0 + point.log_total.abs());
            point = (0..MAX_HALVINGS)
                .map(|halvings| self.at(&point.parameters + &step * 0.5_f64.powi(halvings)))
                .find(|next| next.log_total.is_finite() && next.log_likelihood(mean) >= floor)?;
        }
        None
    }

    fn at(&self, parameters: DVector<f64>) -> Point {
        let (log_total, marginals) = self.chain(&parameters).marginals(None);
        let marginals = DVector::from_vec(marginals);
        Point { expected: self.design.tr_mul(&marginals), parameters, log_total, marginals }
    }

    fn with_information(&self, point: Point) -> Option<Maximum> {
        let (chain, free) = (self.chain(&point.parameters), self.design.ncols());
        // Cov(f, g) = P(f) × (P(g | f) − P(g)). Sums of vectors round alike on every processor, which a
        // matrix product that picks its instructions at run time would not.
        let mut covariance = DMatrix::zeros(free, free);
        for (feature, row) in self.design.row_iter().enumerate().filter(|(_, row)| row.amax() > 0.0) {
            let given = self.design.tr_mul(&DVector::from_vec(chain.marginals(Some(feature)).1));
            covariance.ger(point.marginals[feature], &(given - &point.expected), &row.transpose(), 1.0);
        }
        let information = factor(covariance)?;
        let finite = information.l_dirty().diagonal().iter().all(|pivot| pivot * pivot > MIN_VARIANCE);
        finite.then_some(Maximum { point, information })
    }
}

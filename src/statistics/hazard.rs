//! Proportional hazards in discrete time: hazard = 1 - exp(-exp(alpha[period] + x·beta)).
//!
//! The fit maximises the log-likelihood less ½Σ(alpha - mean alpha)², which keeps a period without events finite.
//! A survived period adds -exp(alpha)·exp(x·beta) to the log-likelihood. That product separates, so running sums
//! over the periods make a Newton step cost one visit a subject instead of one a subject and period.

use anyhow::{Result, ensure};
use nalgebra::{DMatrix, DVector};

use super::bootstrap::multiplicities;
use super::{MAX_TERMS, distinct, position};

pub const MAX_PERIODS: usize = 1_200;
const MAX_STEPS: usize = 40;
/// The longest step in any parameter at which the fit has converged. The step after it is about its square.
const LAST_STEP: f64 = 1e-4;

#[derive(Clone, Debug)]
pub struct Subject {
    /// Orders the subjects of a cluster.
    pub id: i64,
    pub cluster: i64,
    /// The first and the last period at risk.
    pub entry: usize,
    pub exit: usize,
    /// Whether it failed in period `exit`, as opposed to being seen no further.
    pub failed: bool,
    pub covariates: Vec<f64>,
    /// Cross-validation turns this into one more covariate: how rare the kind is among the training subjects.
    pub kind: i64,
}

impl Subject {
    /// The end of the periods that it survived, which start at `entry`.
    pub(super) fn survived_until(&self) -> usize {
        self.exit + usize::from(!self.failed)
    }
}

/// Subjects in a fixed order, with their clusters and kinds numbered from 0.
pub struct Cohort {
    pub(super) subjects: Vec<Subject>,
    pub(super) clusters: usize,
    /// A column for each subject.
    pub(super) covariates: DMatrix<f64>,
    periods: usize,
}

impl Cohort {
    pub fn new(mut subjects: Vec<Subject>) -> Result<Self> {
        subjects.sort_by_key(|subject| (subject.cluster, subject.id));
        let width = subjects.first().map_or(0, |subject| subject.covariates.len());
        ensure!(width <= MAX_TERMS, "a subject has at most {MAX_TERMS} covariates, not {width}");
        let clusters = distinct(subjects.iter().map(|subject| subject.cluster));
        let kinds = distinct(subjects.iter().map(|subject| subject.kind));
        for subject in &mut subjects {
            let Subject { entry, exit, covariates, .. } = &*subject;
            ensure!(
                entry <= exit && *exit < MAX_PERIODS,
                "periods {entry} to {exit} do not ascend within the first {MAX_PERIODS}"
            );
            ensure!(
                covariates.len() == width && covariates.iter().all(|value| value.is_finite()),
                "every subject needs the same number of finite covariates"
            );
            subject.cluster = position(&clusters, subject.cluster) as i64;
            subject.kind = position(&kinds, subject.kind) as i64;
        }
        Ok(Self {
            clusters: clusters.len(),
            covariates: DMatrix::from_fn(width, subjects.len(), |row, column| {
                subjects[column].covariates[row]
            }),
            periods: subjects.iter().map(|subject| subject.exit + 1).max().unwrap_or(0),
            subjects,
        })
    }

    pub fn clusters(&self) -> usize {
        self.clusters
    }

    pub fn width(&self) -> usize {
        self.covariates.nrows()
    }

    /// Beta. A covariate that never varies has none, and none has if the likelihood has no single maximum.
    pub fn log_hazard_ratios(&self) -> Vec<Option<f64>> {
        self.fit(&self.covariates, &vec![1.0; self.clusters])
    }

    /// Beta on one redrawn set of clusters.
    pub fn redrawn_log_hazard_ratios(&self, seed: i64, draw: usize) -> Vec<Option<f64>> {
        self.fit(&self.covariates, &multiplicities(self.clusters, seed, draw))
    }

    /// `weights` says how often each cluster counts.
    pub(super) fn fit(&self, covariates: &DMatrix<f64>, weights: &[f64]) -> Vec<Option<f64>> {
        let weight = |index: usize| weights[self.subjects[index].cluster as usize];
        let used: Vec<_> = (0..self.subjects.len()).filter(|&index| weight(index) > 0.0).collect();
        let varying: Vec<_> = (0..covariates.nrows())
            .filter(|&row| used.iter().any(|&index| covariates[(row, index)] != covariates[(row, used[0])]))
            .collect();
        let mut ratios = vec![None; covariates.nrows()];
        if varying.is_empty() {
            return ratios;
        }
        let likelihood = Likelihood {
            subjects: used.iter().map(|&index| (&self.subjects[index], weight(index))).collect(),
            covariates: covariates.select_columns(&used).select_rows(&varying),
            periods: self.periods,
        };
        if let Some(best) = likelihood.maximise() {
            varying
                .iter()
                .zip(&best.as_slice()[self.periods..])
                .for_each(|(&row, &beta)| ratios[row] = Some(beta));
        }
        ratios
    }
}

/// The penalised log-likelihood, as a function of all alphas followed by all betas.
struct Likelihood<'a> {
    subjects: Vec<(&'a Subject, f64)>,
    covariates: DMatrix<f64>,
    periods: usize,
}

struct Expansion {
    value: f64,
    gradient: DVector<f64>,
    /// The negated Hessian. Only its lower triangle is filled in.
    curvature: DMatrix<f64>,
}

impl Likelihood<'_> {
    /// Newton's method with step halving, which the concave likelihood makes safe.
    fn maximise(&self) -> Option<DVector<f64>> {
        let total = |of: fn(&Subject) -> usize| -> f64 {
            self.subjects.iter().map(|(subject, weight)| weight * of(subject) as f64).sum()
        };
        let rate = total(|subject| subject.failed.into()) / total(|subject| subject.exit + 1 - subject.entry);
        if rate == 0.0 {
            return None;
        }
        let mut point = DVector::zeros(self.periods + self.covariates.nrows());
        point.rows_mut(0, self.periods).fill(libm::log(rate));
        let mut here = self.expand(&point);
        for _ in 0..MAX_STEPS {
            let mut step = here.curvature.cholesky()?.solve(&here.gradient);
            if step.amax() < LAST_STEP {
                return Some(point + step);
            }
            here = (0..MAX_STEPS).find_map(|_| {
                let there = self.expand(&(&point + &step));
                if there.value >= here.value {
                    return Some(there);
                }
                step /= 2.0;
                None
            })?;
            point += step;
        }
        None
    }

    fn expand(&self, point: &DVector<f64>) -> Expansion {
        let (periods, width) = (self.periods, self.covariates.nrows());
        let (alpha, beta) = point.as_slice().split_at(periods);
        let baseline: Vec<_> = alpha.iter().map(|&alpha| libm::exp(alpha)).collect();
        let mut baseline_before = vec![0.0];
        baseline
            .iter()
            .for_each(|rate| baseline_before.push(baseline_before[baseline_before.len() - 1] + rate));

        let mut sum = self.penalty(alpha);
        // Where each subject's risk, and its risk times its covariates, enters and leaves the running sums.
        let mut changes = vec![0.0; (periods + 1) * (width + 1)];
        for (&(subject, weight), x) in self.subjects.iter().zip(self.covariates.as_slice().chunks(width)) {
            let risk = libm::exp(x.iter().zip(beta).map(|(x, beta)| x * beta).sum());
            let (entry, end) = (subject.entry, subject.survived_until());
            for (period, risk) in [(entry, weight * risk), (end, -weight * risk)] {
                let change = &mut changes[period * (width + 1)..][..=width];
                change[0] += risk;
                change[1..].iter_mut().zip(x).for_each(|(change, x)| *change += risk * x);
            }
            let survived = weight * risk * (baseline_before[end] - baseline_before[entry]);
            let (mut slope, mut bend) = (-survived, survived);
            sum.value -= survived;
            if subject.failed {
                let rate = risk * baseline[subject.exit];
                let score = rate / libm::expm1(rate);
                let information = weight * score * (rate + score - 1.0);
                sum.value += weight * libm::log(-libm::expm1(-rate));
                sum.add_to_period(
                    subject.exit,
                    weight * score,
                    information,
                    x.iter().map(|x| information * x),
                );
                (slope, bend) = (slope + weight * score, bend + information);
            }
            sum.add_to_covariates(slope, bend, x);
        }

        let mut at_risk = vec![0.0; width + 1];
        for (period, (rate, change)) in baseline.iter().zip(changes.chunks(width + 1)).enumerate() {
            at_risk.iter_mut().zip(change).for_each(|(total, change)| *total += change);
            let expected = rate * at_risk[0];
            sum.add_to_period(period, -expected, expected, at_risk[1..].iter().map(|total| rate * total));
        }
        sum
    }

    fn penalty(&self, alpha: &[f64]) -> Expansion {
        let (periods, size) = (alpha.len(), alpha.len() + self.covariates.nrows());
        let mean = alpha.iter().sum::<f64>() / periods as f64;
        let gradient = DVector::from_fn(size, |index, _| alpha.get(index).map_or(0.0, |alpha| mean - alpha));
        let curvature = DMatrix::from_fn(size, size, |a, b| {
            if a.max(b) < periods { f64::from(a == b) - 1.0 / periods as f64 } else { 0.0 }
        });
        Expansion { value: -gradient.norm_squared() / 2.0, gradient, curvature }
    }
}

impl Expansion {
    fn add_to_period(
        &mut self,
        period: usize,
        slope: f64,
        bend: f64,
        mixed: impl ExactSizeIterator<Item = f64>,
    ) {
        self.gradient[period] += slope;
        self.curvature[(period, period)] += bend;
        let first = self.gradient.len() - mixed.len();
        mixed.enumerate().for_each(|(index, term)| self.curvature[(first + index, period)] += term);
    }

    fn add_to_covariates(&mut self, slope: f64, bend: f64, x: &[f64]) {
        let size = self.gradient.len();
        for (index, value) in x.iter().enumerate() {
            let diagonal = size - x.len() + index;
            self.gradient[diagonal] += slope * value;
            let column = &mut self.curvature.as_mut_slice()[diagonal * (size + 1)..];
            column.iter_mut().zip(&x[index..]).for_each(|(sum, other)| *sum += bend * value * other);
        }
    }
}

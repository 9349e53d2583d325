//! Proportional hazards in discrete time: hazard = 1 - exp(-exp(alpha[period] + x·beta)).
//!
//! The fit maximises the log-likelihood less ½Σ(alpha - mean alpha)², which keeps a period without events finite.
//! A survived period adds -exp(alpha)·exp(x·beta) to the log-likelihood. That product separates, so running sums
//! over the periods make a Newton step cost one visit per subject instead of one per subject and period.
//! Subjects with the same covariates and the same history are visited together.

use anyhow::{Result, bail, ensure};
use nalgebra::{DMatrix, DVector};
use rand::Rng;

use super::bootstrap::compare_rows;
use super::resampling::multiplicities;
use super::{MAX_TERMS, distinct, position};

const MAX_PERIODS: usize = 1_200;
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
    /// The clusters as the caller numbered them, ascending.
    clusters: Vec<i64>,
    /// A column for each profile: a distinct kind and list of covariates.
    pub(super) covariates: DMatrix<f64>,
    /// Each profile's kind.
    pub(super) kinds: Vec<usize>,
    /// Each subject's profile.
    pub(super) profiles: Vec<usize>,
    periods: usize,
}

/// A maximum of the likelihood.
#[derive(Clone)]
pub struct Fit {
    /// Alpha, for each period.
    baseline: Vec<f64>,
    /// Beta. A covariate that never varies has none.
    pub log_hazard_ratios: Vec<Option<f64>>,
}

/// A cohort's subjects with a profile each, which need not be their own.
pub(super) struct Design<'a> {
    cohort: &'a Cohort,
    /// Sorted, so that the subjects that the likelihood cannot tell apart lie side by side.
    rows: Vec<(Case, usize)>,
}

/// All that the likelihood knows of a subject.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Case {
    profile: usize,
    entry: usize,
    survived_until: usize,
    /// Whether it failed in the period after those that it survived.
    failed: bool,
}

impl Cohort {
    pub fn new(mut subjects: Vec<Subject>) -> Result<Self> {
        subjects.sort_by_key(|subject| (subject.cluster, subject.id));
        if let Some([twin, _]) =
            subjects.array_windows().find(|[a, b]| (a.cluster, a.id) == (b.cluster, b.id))
        {
            bail!("two subjects of cluster {} have the id {}; give each its own", twin.cluster, twin.id);
        }
        let width = subjects.first().map_or(0, |subject| subject.covariates.len());
        ensure!(width <= MAX_TERMS, "a subject has at most {MAX_TERMS} covariates, not {width}");
        let clusters = distinct(subjects.iter().map(|subject| subject.cluster));
        let kinds = distinct(subjects.iter().map(|subject| subject.kind));
        for subject in &mut subjects {
            let Subject { id, entry, exit, covariates, .. } = &*subject;
            ensure!(
                entry <= exit && *exit < MAX_PERIODS,
                "subject {id} has entry {entry} and exit {exit}, but needs entry <= exit < {MAX_PERIODS}"
            );
            ensure!(
                covariates.len() == width && covariates.iter().all(|value| value.is_finite()),
                "subject {id} needs {width} finite covariates, as the first has"
            );
            subject.cluster = position(&clusters, subject.cluster) as i64;
            subject.kind = position(&kinds, subject.kind) as i64;
        }
        let compare =
            |a: &Subject, b: &Subject| a.kind.cmp(&b.kind).then(compare_rows(&a.covariates, &b.covariates));
        let mut profiles: Vec<_> = subjects.iter().collect();
        profiles.sort_by(|a, b| compare(a, b));
        profiles.dedup_by(|a, b| compare(a, b).is_eq());
        let profile_of = |subject| profiles.partition_point(|profile| compare(profile, subject).is_lt());
        Ok(Self {
            clusters,
            covariates: DMatrix::from_fn(width, profiles.len(), |row, column| {
                profiles[column].covariates[row]
            }),
            kinds: profiles.iter().map(|profile| profile.kind as usize).collect(),
            profiles: subjects.iter().map(profile_of).collect(),
            periods: subjects.iter().map(|subject| subject.exit + 1).max().unwrap_or(0),
            subjects,
        })
    }

    pub fn clusters(&self) -> &[i64] {
        &self.clusters
    }

    pub fn width(&self) -> usize {
        self.covariates.nrows()
    }

    /// Beta on the data, and the function that gives it on a bootstrap sample of the clusters. Every entry is
    /// `None` where the likelihood has no single maximum.
    pub fn bootstrap<R: Rng>(&self) -> (Vec<Option<f64>>, impl Fn(&mut R) -> Vec<Option<f64>>) {
        let design = self.design(&self.profiles);
        let ratios = |fit: Option<Fit>| fit.map_or(vec![None; self.width()], |fit| fit.log_hazard_ratios);
        let fit = design.fit(&self.covariates, &vec![1.0; self.clusters.len()], None);
        (ratios(fit.clone()), move |rng: &mut R| {
            ratios(design.fit(&self.covariates, &multiplicities(self.clusters.len(), rng), fit.as_ref()))
        })
    }

    pub(super) fn design(&self, profiles: &[usize]) -> Design<'_> {
        let row = |(subject, &profile): (&Subject, _)| {
            let Subject { entry, failed, cluster, .. } = *subject;
            (Case { profile, entry, survived_until: subject.survived_until(), failed }, cluster as usize)
        };
        let mut rows: Vec<_> = self.subjects.iter().zip(profiles).map(row).collect();
        rows.sort_unstable_by_key(|&(case, _)| case);
        Design { cohort: self, rows }
    }
}

impl Design<'_> {
    /// `covariates` has a column for each profile, and `weights` says how often each cluster counts. The search
    /// is shorter if it starts from a fit to `similar` data.
    pub fn fit(&self, covariates: &DMatrix<f64>, weights: &[f64], similar: Option<&Fit>) -> Option<Fit> {
        let merge =
            |alike: &[(Case, usize)]| (alike[0].0, alike.iter().map(|row| weights[row.1]).sum::<f64>());
        let cases: Vec<_> =
            self.rows.chunk_by(|a, b| a.0 == b.0).map(merge).filter(|case| case.1 > 0.0).collect();
        let first = cases.first()?.0.profile;
        let varying: Vec<_> = (0..covariates.nrows())
            .filter(|&row| {
                cases.iter().any(|(case, _)| covariates[(row, case.profile)] != covariates[(row, first)])
            })
            .collect();
        let total =
            |of: fn(&Case) -> usize| cases.iter().map(|(case, weight)| weight * of(case) as f64).sum::<f64>();
        let failures = total(|case| case.failed.into());
        if varying.is_empty() || failures == 0.0 {
            return None;
        }
        let periods = self.cohort.periods;
        let log_rate = libm::log(failures / (failures + total(|case| case.survived_until - case.entry)));
        // A covariate that has stopped varying has moved into the baseline, which is then no longer near.
        let similar = similar.filter(|fit| {
            fit.log_hazard_ratios
                .iter()
                .enumerate()
                .all(|(row, beta)| beta.is_none() || varying.contains(&row))
        });
        let start = DVector::from_fn(periods + varying.len(), |index, _| match index.checked_sub(periods) {
            None => similar.map_or(log_rate, |fit| fit.baseline[index]),
            Some(term) => similar.and_then(|fit| fit.log_hazard_ratios[varying[term]]).unwrap_or(0.0),
        });
        let best =
            Likelihood { cases, covariates: covariates.select_rows(&varying), periods }.maximise(start)?;
        let (baseline, betas) = best.as_slice().split_at(periods);
        let mut log_hazard_ratios = vec![None; covariates.nrows()];
        varying.iter().zip(betas).for_each(|(&row, &beta)| log_hazard_ratios[row] = Some(beta));
        Some(Fit { baseline: baseline.to_vec(), log_hazard_ratios })
    }
}

/// The penalised log-likelihood, as a function of all alphas followed by all betas.
struct Likelihood {
    /// With how often each counts.
    cases: Vec<(Case, f64)>,
    covariates: DMatrix<f64>,
    periods: usize,
}

struct Expansion {
    value: f64,
    gradient: DVector<f64>,
    /// The negated Hessian. Only its lower triangle is filled in.
    curvature: DMatrix<f64>,
}

impl Likelihood {
    /// Newton's method with step halving, which the concave likelihood makes safe.
    fn maximise(&self, mut point: DVector<f64>) -> Option<DVector<f64>> {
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
        for &(case, weight) in &self.cases {
            let x = &self.covariates.as_slice()[case.profile * width..][..width];
            let risk = libm::exp(x.iter().zip(beta).map(|(x, beta)| x * beta).sum());
            let (entry, end) = (case.entry, case.survived_until);
            for (period, risk) in [(entry, weight * risk), (end, -weight * risk)] {
                let change = &mut changes[period * (width + 1)..][..=width];
                change[0] += risk;
                change[1..].iter_mut().zip(x).for_each(|(change, x)| *change += risk * x);
            }
            let survived = weight * risk * (baseline_before[end] - baseline_before[entry]);
            let (mut slope, mut bend) = (-survived, survived);
            sum.value -= survived;
            if case.failed {
                let rate = risk * baseline[end];
                let score = rate / libm::expm1(rate);
                let information = weight * score * (rate + score - 1.0);
                sum.value += weight * libm::log(-libm::expm1(-rate));
                sum.add_to_period(end, weight * score, information, x.iter().map(|x| information * x));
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

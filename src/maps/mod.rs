//! Folds daily sample counts into the sets of cores that report.

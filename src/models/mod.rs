//! Change points, likelihood fits and orderings.

//! Names or globs that choose months, plugins or metrics.

use globset::{Glob, GlobMatcher};

use super::{ArchiveError, Result};

/// Names or globs. A name that looks like a glob also matches itself.
#[derive(Clone, Debug)]
pub struct Patterns(Vec<GlobMatcher>);

impl Patterns {
    pub fn new(argument: &'static str, texts: &[String]) -> Result<Self> {
        let compile = |text: &String| {
            Glob::new(text).map(|glob| glob.compile_matcher()).map_err(|error| ArchiveError::Argument {
                name: argument,
                requirement: format!("must be names or globs, but '{text}' is neither: {}", error.kind()),
            })
        };
        texts.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| is_match(pattern, name))
    }

    /// The first pattern that matches none of `names`.
    pub fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Option<&str> {
        let unmatched = self.0.iter().find(|pattern| !names.clone().any(|name| is_match(pattern, name)));
        unmatched.map(|pattern| pattern.glob().glob())
    }
}

fn is_match(pattern: &GlobMatcher, name: &str) -> bool {
    pattern.glob().glob() == name || pattern.is_match(name)
}

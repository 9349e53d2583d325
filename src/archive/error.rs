//! What can be wrong with an archive, and what to do about it.

use std::{fmt, io};

use parquet::errors::ParquetError;

use super::NodeType;
use crate::calendar::date;

pub type Result<T, E = ArchiveError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("{name} {requirement}")]
    Argument { name: &'static str, requirement: String },
    #[error(
        "no archive found at '{path}'. Give a folder that holds year_month=YY-MM folders or YY-MM.tar \
         files, one of those, a glob or a list"
    )]
    NotFound { path: String },
    /// A folder or a tar as a whole.
    #[error("'{path}' {problem}")]
    Path { path: String, problem: Problem },
    /// One Parquet file.
    #[error("month {month}, metric {metric}: '{path}' {problem}")]
    File { month: String, metric: String, path: String, problem: Problem },
    #[error("{0}")]
    Refused(Box<Refusal>),
}

/// What is wrong with a file. Reads as the rest of a sentence that starts with its path.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error("cannot be read: {0}")]
    Io(String),
    #[error("is damaged ({0}); download or extract it again")]
    Damaged(String),
    #[error(
        "claims {claimed} {what}, over the limit of {limit}; it is damaged, or must be rewritten in smaller pieces"
    )]
    TooLarge { what: &'static str, claimed: u64, limit: u64 },
    #[error(
        "is compressed with {tool} and cannot be read in place; unpack it with `tar -xf`, or with `{tool} -d` to a plain tar"
    )]
    Compressed { tool: &'static str },
    #[error("is a zip file and cannot be read in place; unpack it with `unzip`")]
    Zip,
    #[error("is named after one month but holds month {0}; rename it")]
    Misnamed(String),
    /// Parquet that may well be sound.
    #[error("has {0}, which is not supported; write it again with a current DuckDB or pyarrow")]
    Unsupported(String),
    /// Sound Parquet that does not hold sensor samples.
    #[error("{0}")]
    Content(String),
    #[error("names a node '{name}', which does not fit node_type {node_type}; pass node_type := 'VARCHAR'")]
    NodeType { name: String, node_type: NodeType },
    #[error("names a node '{name}', the same number as node '{other}'; pass node_type := 'VARCHAR'")]
    NodeClash { name: String, other: String },
}

impl Problem {
    pub fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub fn unsupported(feature: impl fmt::Display) -> Self {
        Self::Unsupported(feature.to_string())
    }

    pub(crate) fn encrypted() -> Self {
        Self::Content("is encrypted, which is not supported; write it again in the clear".into())
    }

    /// Whether the bytes are broken, so that another copy may do and skipping the month is safe.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Damaged(_) | Self::TooLarge { .. })
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::damaged("it ends too early"),
            _ => Self::Io(error.to_string()),
        }
    }
}

/// How the `parquet` crate words what it does not know, among its errors for damage.
const LIBRARY_LIMITS: [&str; 4] =
    ["not supported", "nsupported", "Unexpected Encoding", "Unexpected Compression"];

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::External(cause) => match cause.downcast::<Self>() {
                Ok(problem) => *problem,
                Err(cause) => Self::damaged(cause),
            },
            ParquetError::NYI(reason) => Self::unsupported(format!("a feature of Parquet ({reason})")),
            ParquetError::General(reason) if LIBRARY_LIMITS.iter().any(|words| reason.contains(words)) => {
                Self::unsupported(format!("a feature of Parquet ({reason})"))
            }
            ParquetError::General(reason) | ParquetError::EOF(reason) => Self::Damaged(reason),
            other => Self::damaged(other),
        }
    }
}

/// Why one metric keeps a month from being complete.
#[derive(Clone, Debug)]
pub struct Fault {
    pub metric: String,
    pub kind: FaultKind,
}

#[derive(Clone, Debug)]
pub enum FaultKind {
    Missing,
    Empty,
    /// Other metrics have samples on this day.
    LacksDay(i32),
    Unreadable {
        path: String,
        problem: Problem,
    },
}

/// Everything that is wrong with one copy of a month.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub month: String,
    /// The month's folder or tar.
    pub path: String,
    /// How many metrics the gate asks for.
    pub required: usize,
    /// What is wrong with the tar as a whole.
    pub problem: Option<Problem>,
    /// At most one per metric.
    pub faults: Vec<Fault>,
}

impl Refusal {
    /// Whether nothing is wrong after all.
    pub fn is_empty(&self) -> bool {
        self.problem.is_none() && self.faults.is_empty()
    }

    /// What keeps bytes from being read, as opposed to data that is merely absent.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.problem.iter().chain(self.faults.iter().filter_map(|fault| match &fault.kind {
            FaultKind::Unreadable { problem, .. } => Some(problem),
            _ => None,
        }))
    }

    /// The faults in words, with the metrics that share one named together.
    pub fn summary(&self) -> String {
        /// Enough to name every metric of a Marconi100 month.
        const NAMED: usize = 48;
        let mut sentences: Vec<_> =
            self.problem.iter().map(|problem| format!("'{}' {problem}", self.path)).collect();
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        let mut first_unreadable = None;
        for fault in &self.faults {
            let heading = match &fault.kind {
                FaultKind::Missing => "Missing".into(),
                FaultKind::Empty => "Without samples".into(),
                FaultKind::LacksDay(day) => format!("Lacking {}, which other metrics have", date(*day)),
                FaultKind::Unreadable { path, problem } => {
                    first_unreadable.get_or_insert_with(|| format!("'{path}' {problem}"));
                    "Unreadable".into()
                }
            };
            match groups.iter_mut().find(|group| group.0 == heading) {
                Some(group) => group.1.push(&fault.metric),
                None => groups.push((heading, vec![&fault.metric])),
            }
        }
        sentences.extend(first_unreadable);
        sentences.extend(groups.iter().map(|(heading, metrics)| match metrics.split_at_checked(NAMED) {
            Some((named, rest @ [_, ..])) => {
                format!("{heading}: {} and {} more", named.join(", "), rest.len())
            }
            _ => format!("{heading}: {}", metrics.join(", ")),
        }));
        sentences.join(". ")
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { month, path, required, .. } = self;
        let sound = required.saturating_sub(self.faults.len());
        write!(
            f,
            "month {month} is incomplete: '{path}' has {sound} of {required} metrics in full. {}",
            self.summary()
        )?;
        if self.problems().next().is_none() {
            f.write_str(
                ". Absent data would read as disabled cores: extract the month again, or pass \
                 on_incomplete := 'skip' ('allow' for a fleet too small to use every position)",
            )
        } else if self.problems().all(Problem::is_damage) {
            f.write_str(". Pass on_incomplete := 'skip' to leave the month out")
        } else {
            Ok(())
        }
    }
}

//! What a long measurement tells its listener.

use std::fmt;

/// What a [`Lab`](crate::Lab) or a [`Calibration`](crate::Calibration) is doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum LabProgress<'a> {
    /// Drawing programs from the e-graph.
    Drawing,
    /// Asking a model for its costs and its pick.
    #[non_exhaustive]
    Pricing {
        /// The model's name.
        model: &'a str,
    },
    /// Compiling programs, and checking their results.
    #[non_exhaustive]
    Compiling {
        /// The programs that are ready.
        done: usize,
        /// All of them.
        total: usize,
    },
    /// Timing all the programs in turns.
    #[non_exhaustive]
    Timing {
        /// The rounds that are over.
        done: usize,
        /// All of them.
        total: usize,
    },
}

impl fmt::Display for LabProgress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drawing => f.write_str("drawing programs"),
            Self::Pricing { model } => write!(f, "pricing by `{model}`"),
            Self::Compiling { done, total } => {
                write!(f, "compiling program {} of {total}", done + 1)
            }
            Self::Timing { done, total } => write!(f, "timing: round {} of {total}", done + 1),
        }
    }
}

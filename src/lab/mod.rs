//! What cost models need of the back end and of the clock.
//!
//! In: terms, and the e-graphs that they come from. Out: scores of whole programs, from the kernels
//! that they become ([`planned`], [`score`]); programs to compare models on ([`candidates`]); their
//! times ([`race`]); and models that are made of times ([`measured`], [`calibration`]).
//!
//! Scores and draws are the same on every run. Only [`wall_clock`] reads the time, and all that
//! needs it takes a [`Stopwatch`], so no test has to.

mod cache;
mod calibration;
mod candidates;
mod draw;
mod exercises;
mod fit;
mod ledger;
mod measured;
mod native;
mod planned;
mod probe;
mod progress;
mod race;
mod score;
pub(crate) mod statistics;
mod traffic;
mod walk;
mod work;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use cache::Cache;
pub(crate) use cache::{Timings, host_name};
pub use calibration::Calibration;
pub(crate) use candidates::{Candidate, Drawn, draw_candidates};
pub(crate) use ledger::Ledger;
pub(crate) use measured::Measured;
pub(crate) use native::{Native, load_weights};
pub(crate) use planned::Planned;
pub use progress::LabProgress;
pub(crate) use race::{Rounds, Stopwatch, wall_clock};
pub(crate) use score::{Judge, Verdict};

/// A hash that is the same in every run of one build.
pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

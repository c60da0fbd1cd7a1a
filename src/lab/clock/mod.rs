//! Timing programs.
//!
//! In: terms, and the e-graphs that they come from. Out: programs to compare models on
//! ([`candidates`]), their times ([`race`]), and models that are made of times ([`measured`],
//! [`calibrate`]).
//!
//! Draws are the same on every run. Only [`wall_clock`] reads the time, and all that needs it takes a
//! [`Stopwatch`], so no test has to.

mod calibrate;
mod candidates;
mod exercises;
mod fit;
mod ledger;
mod measured;
mod native;
mod probe;
mod progress;
mod race;
pub(crate) mod statistics;
mod timings;

pub(crate) use candidates::{Candidate, Drawn, draw_candidates};
pub(crate) use ledger::Ledger;
pub(crate) use measured::Measured;
pub(crate) use native::{Native, load_weights};
pub use progress::LabProgress;
pub(crate) use race::{Rounds, Stopwatch, wall_clock};
pub(crate) use timings::Timings;

pub(crate) use super::host::host_name;

//! Cost models, and how they fare against the clock.
//!
//! In: a program, and models. Out: a [`Scorecard`] for the program, and a [`Scoreboard`] for many.
//! The programs that are timed depend on the seed, and never on the models.

mod bench;
mod lab;
mod models;
mod plot;
mod scores;
mod table;
#[cfg(test)]
mod tests;

pub use lab::Lab;
pub use scores::{Score, Scoreboard, Scorecard, Standing};

pub use crate::cost::{CostModel, Model, Operation};
pub use crate::lab::{Cache, Calibration, LabProgress};

//! How cost models fare against the clock.
//!
//! In: a program, and models. Out: a [`Scorecard`] for the program, and a [`Scoreboard`] for many.
//! The programs that are timed depend on the seed, and never on the models.

mod bench;
mod lab;
mod plot;
mod scores;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use lab::Lab;
pub use scores::{Score, Scoreboard, Scorecard, Standing};

use crate::lab::clock::{Measured, wall_clock};
use crate::{AnyCostModel, Cache, Result};

impl AnyCostModel {
    /// The model that times each op alone on one core, in seconds, and keeps the times in `cache`.
    ///
    /// # Errors
    /// If no libLLVM is found.
    pub fn measured(cache: &Cache) -> Result<Self> {
        Ok(Measured::new(cache, Arc::new(wall_clock))?.into())
    }
}

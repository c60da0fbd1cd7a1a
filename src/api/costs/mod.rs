//! Cost models, and how they fare against the clock.

mod models;

pub use crate::cost::{CostModel, Model, Operation};

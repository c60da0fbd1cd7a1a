//! The public surface: the stages of the pipeline, joined behind [`Program`].

mod bind;
mod build;
#[cfg(feature = "backend")]
mod compile;
#[cfg(feature = "backend")]
mod compiled;
#[cfg(feature = "backend")]
mod costs;
#[cfg(feature = "backend")]
mod emit;
mod equiv;
mod explore;
mod extract;
mod forbid;
mod models;
#[cfg(not(feature = "backend"))]
mod no_backend;
mod optimize;
mod options;
#[cfg(feature = "backend")]
mod profile;
mod program;
mod refute;
mod report;
mod rules;
mod signature;
mod study;
mod verify;
mod weights;

pub use build::{ProgramBuilder, Value};
#[cfg(feature = "backend")]
pub use compiled::Compiled;
#[cfg(feature = "backend")]
pub use costs::*;
#[cfg(feature = "backend")]
pub use emit::Emit;
pub use equiv::{Counterexample, Equivalence, Verdict};
pub use explore::*;
pub use extract::*;
pub use options::{Options, Progress};
#[cfg(feature = "backend")]
pub use profile::{KernelProfile, Profile};
pub use program::Program;
pub use report::Report;
pub use rules::{RuleCheck, RuleInfo, Rules};
pub use signature::{Signature, ValueType};

use crate::Cache;
pub use crate::cost::{CostModel, Model, Operation};
pub use crate::lab::Calibration;

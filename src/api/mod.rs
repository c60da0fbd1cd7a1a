//! The stages of the pipeline, joined behind [`Program`].
//!
//! In: programs, [`Options`] and tensors from a caller, none of them trusted. Out: programs, native
//! code and reports. No stage's own type crosses this boundary unless `lib.rs` exports it by name,
//! and an error that has a position leaves with its line of source.

mod bind;
mod build;
#[cfg(feature = "backend")]
mod compile;
#[cfg(feature = "backend")]
mod compiled;
mod cost_models;
#[cfg(feature = "backend")]
mod costs;
#[cfg(feature = "backend")]
mod emit;
mod equiv;
mod explore;
mod extract;
mod forbid;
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

pub use build::{ProgramBuilder, SsaValue};
#[cfg(feature = "backend")]
pub use compiled::Compiled;
#[cfg(feature = "backend")]
pub use costs::{Lab, Score, Scoreboard, Scorecard, Standing};
#[cfg(feature = "backend")]
pub use emit::Emit;
pub use equiv::{Counterexample, Equivalence, Verdict};
pub use explore::{Exploration, Questions};
pub use extract::{
    EGraph, EGraphBuilder, Extraction, ExtractionLimits, Extractor, ExtractorError, Selection,
};
pub use options::{Options, Progress};
#[cfg(feature = "backend")]
pub use profile::{KernelProfile, Profile};
pub use program::Program;
pub use report::Report;
pub use rules::{RuleCheck, RuleInfo, Rules};
pub use signature::{Signature, ValueType};

//! The public surface: the stages of the pipeline, joined behind [`Program`].

mod bind;
mod compile;
mod compiled;
mod costs;
mod emit;
mod equiv;
mod explore;
mod extract;
mod forbid;
mod optimize;
mod options;
mod profile;
mod program;
mod refute;
mod report;
mod rules;
mod signature;
mod study;
mod verify;
mod weights;

pub use compiled::Compiled;
pub use costs::*;
pub use emit::Emit;
pub use equiv::{Counterexample, Equivalence, Verdict};
pub use explore::*;
pub use extract::*;
pub use options::{Options, Progress};
pub use profile::{KernelProfile, Profile};
pub use program::Program;
pub use report::Report;
pub use rules::{RuleCheck, RuleInfo, Rules};
pub use signature::{Signature, ValueType};

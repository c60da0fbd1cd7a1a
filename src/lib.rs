//! An equality-saturation optimizer and native compiler for MLIR tensor programs.
//!
//! Read a [`Program`] of linalg on tensors. Then [`optimize`](Program::optimize) it to other MLIR,
//! [`compile`](Program::compile) it to a function that this process can call,
//! [`emit`](Program::emit) it as an object file, or [`interpret`](Program::interpret) it.
//! A [`ProgramBuilder`] makes one without text.
//!
//! Two Cargo features are on by default: `backend`, for all that needs native code, and `cli`.

// The command line names the library as any other crate does, so that a test can build it as one.
#[cfg(feature = "cli")]
extern crate self as linsat;

mod api;
#[cfg_attr(not(feature = "backend"), allow(dead_code, reason = "partly for the back end"))]
mod cache;
mod cancel;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "backend")]
mod codegen;
#[cfg_attr(
    not(feature = "backend"),
    allow(dead_code, unused_imports, reason = "partly for the back end")
)]
mod cost;
mod error;
mod explore;
mod extract;
#[cfg_attr(
    not(feature = "backend"),
    allow(dead_code, unused_imports, reason = "partly for the back end")
)]
mod fuse;
mod input;
mod interp;
mod ir;
mod lab;
#[cfg(feature = "backend")]
mod llvm;
mod mlir;
mod npy;
mod rules;
#[cfg(feature = "backend")]
mod runtime;
mod saturate;
#[cfg_attr(not(feature = "backend"), allow(dead_code, reason = "partly for the back end"))]
mod target;
mod term;
mod words;

pub use api::*;
pub use cache::Cache;
pub use cancel::Cancel;
pub use cost::{AnyCostModel, CostModel, Operation};
pub use error::{Error, ErrorKind, Result};
pub use explore::facts::Candidate;
pub use extract::{BuiltInExtractor, ClassId, NodeId};
pub use ir::{Element, ElementType, FpMode, Tensor, TensorView};
pub use lab::Calibration;
#[cfg(feature = "backend")]
pub use lab::clock::LabProgress;
pub use rules::Matched;
pub use saturate::StopReason;

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Program, Options, Rules, AnyCostModel, Cancel, Error)>();
    #[cfg(feature = "backend")]
    is_shareable::<Compiled>();
    is_shareable::<(Signature, Tensor, TensorView<'_>)>();
};

#[cfg(all(doctest, feature = "backend"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

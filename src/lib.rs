//! An equality-saturation optimizer and native compiler for MLIR tensor programs.
//!
//! Read a [`Program`] of linalg on tensors. Then [`optimize`](Program::optimize) it to other MLIR,
//! [`compile`](Program::compile) it to a function that this process can call,
//! [`emit`](Program::emit) it as an object file, or [`interpret`](Program::interpret) it.

mod api;
mod codegen;
mod cost;
mod error;
mod explore;
mod extract;
mod fuse;
mod interp;
mod ir;
mod lab;
mod llvm;
mod mlir;
mod npy;
mod rules;
mod runtime;
mod saturate;
mod term;

pub use api::*;
pub use error::{Error, ErrorKind, Result};
pub use ir::{ElementType, FpMode, Tensor};
pub use saturate::StopReason;

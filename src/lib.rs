//! An equality-saturation optimizer and native compiler for MLIR tensor programs.
//!
//! Read a [`Program`] of linalg on tensors. Then [`optimize`](Program::optimize) it to other MLIR,
//! [`compile`](Program::compile) it to a function that this process can call,
//! [`emit`](Program::emit) it as an object file, or [`interpret`](Program::interpret) it.

// The command line names the library as any other crate does, so that a test can build it as one.
#[cfg(feature = "cli")]
extern crate self as linsat;

mod api;
mod cancel;
#[cfg(feature = "cli")]
pub mod cli;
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
pub use cancel::Cancel;
pub use error::{Error, ErrorKind, Result};
pub use ir::{Element, ElementType, FpMode, Tensor, TensorView};
pub use saturate::StopReason;

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Program, Options, Rules, Model, Cancel, Error)>();
    is_shareable::<(Compiled, Signature, Tensor, TensorView<'_>)>();
};

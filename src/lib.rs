//! An equality-saturation optimizer and native compiler for MLIR tensor programs.

#![allow(dead_code, unused_imports)]

mod codegen;
mod cost;
mod error;
mod extract;
mod fuse;
mod interp;
mod ir;
mod llvm;
mod mlir;
mod npy;
mod rules;
mod runtime;
mod saturate;
mod term;

pub use error::{Error, ErrorKind, Result};
pub use ir::{ElementType, FpMode, Tensor};

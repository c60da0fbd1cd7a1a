//! Writing LLVM IR as text.
//!
//! In go instructions, through a [`Builder`]; out comes a [`Unit`] of definitions, several of which
//! make a module. Nothing here knows about MLIR's ops, and nothing needs libLLVM.

mod builder;
mod indices;
mod instructions;
mod operand;
mod unit;

pub(super) use builder::Builder;
pub(super) use indices::index;
pub(super) use operand::{Lane, Operand, Ty, list, struct_type};
pub(super) use unit::{Unit, quoted, symbol};

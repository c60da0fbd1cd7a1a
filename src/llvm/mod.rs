//! From buffers, loops and vectors to machine code.
//!
//! In goes a module of `func`, `scf`, `cf`, `memref`, `vector`, `arith` and `math` ops. Out comes LLVM IR
//! text and, through a libLLVM that is loaded at run time, either code linked into this process
//! ([`Jit`]) or a file that stands alone ([`emit`]).
//!
//! What stays true:
//! - Generated code reaches memory, threads and error reporting only through its
//!   [`Context`](abi::Context), so the same code serves both uses.
//! - An op or a type that cannot be lowered is an error at its position. LLVM sees only text that
//!   it then verifies, for a CPU that it knows.
//! - Weights never pass through text.
//!
//! This folder uses `ir` alone.

pub(crate) mod abi;
mod api;
mod compile;
mod jit;
mod library;
mod lower;
mod objects;
mod standalone;
mod symbols;
mod text;

pub(crate) use jit::Jit;
pub(crate) use lower::identity;
pub(crate) use objects::Objects;
pub(crate) use standalone::{Emit, Exports, emit, header};
pub(crate) use symbols::{BY_USER, Global, INITIALIZER, Symbols};

pub(crate) use crate::target::Target;

/// The version of the libLLVM that compiles, if one is found.
pub(crate) fn version() -> Option<[u32; 3]> {
    library::api().ok().map(api::Api::version)
}

//! From plans to functions in the vector, memref, scf and arith dialects.
//!
//! In: the [`Code`] of each function. Out: a module with one public entry, its kernels as private
//! functions, weights as globals, and an initializer that folds and packs them. A tensor becomes a
//! row-major memref of its storage type. The entry borrows its arguments and returns fresh
//! allocations. Whatever could read or write out of bounds is checked first.

mod block;
mod buffers;
mod copies;
mod emitter;
mod entry;
mod evaluate;
mod generalize;
mod kernel;
mod lanes;
mod loops;
mod memory;
mod meter;
mod nest;
mod product;
mod program;
mod restate;
mod rows;
mod transpose;
mod written;

pub(crate) use block::lowered;
pub(crate) use entry::{adapt_entry, carrier};
pub(crate) use meter::{METERS, READ_METERS};
pub(crate) use program::{Code, Definition, Generated, generate};
pub(crate) use restate::Restater;
pub(crate) use written::{is_low_level, remove_printing, stays_as_written};

//! Arrays between Python and the library, all by way of DLPack.
//!
//! In: any array, as an [`Argument`] that borrows its memory. Out: tensors, as an [`Array`] that
//! lends its own. Only an argument that is not dense and in row-major order is copied here.

mod argument;
mod dlpack;
mod imports;
mod lend;
mod result;

pub(crate) use argument::Argument;
pub(crate) use imports::Imports;
pub(crate) use result::{Array, to_dlpack, to_numpy};

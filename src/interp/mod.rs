//! The reference interpreter: slow, plain, and the definition of what each op means.
//!
//! A program that has passed [`verify`](crate::ir::verify) goes in with its arguments, and its
//! results come out. It shares no logic with the rules or the code generator, which are tested
//! against it.
//!
//! Loops run in order, and each float op rounds to its own type. What MLIR leaves undefined is a
//! run-time error at the op: a failed assertion, an access out of bounds, a division by zero, sizes
//! that disagree or are negative. What MLIR calls poison is harmless unless used, so it gets a
//! value: `tensor.empty` and `ub.poison` are zero, and [`apply`] lists the rest.
//!
//! A vector is held as a tensor, with a `vscale` of 1. Memory is bytes in LLVM's layout, zero at
//! first. An access to one element must lie within each axis of its memref. A vector may run past
//! the end of a row, as programs for `mlir-runner` expect, but not past its allocation.
//!
//! Three ops state a size twice, and upstream's lowering reads only one of the two. Programs in the
//! wild depend on that, so the same one wins here:
//!
//! - `tensor.expand_shape` derives the only dynamic size of a group from the source.
//! - `tensor.pad` pads up to a static size of its result, whatever the high amount says.
//! - `linalg.pack` and `linalg.unpack` allow more tiles than are needed, and padding is zero unless
//!   it is given.

mod access;
mod affine;
mod arith;
mod array;
mod body;
mod buffer;
mod compare;
mod control;
mod float;
mod integer;
mod linalg;
mod machine;
mod memref;
mod print;
mod reduce;
mod runner;
mod sample;
mod scalar;
mod structured;
mod tensor;
#[cfg(test)]
mod tests;
mod tm_tensor;
mod vector;
mod view;
mod winograd;

use std::{panic, thread};

pub(crate) use self::compare::{difference, difference_at_scale, typical_size};
use self::machine::{Datum, MAX_DEPTH, Machine, Printer, Session};
pub(crate) use self::sample::Sample;
pub(crate) use self::scalar::apply;
use crate::ir::{Module, Tensor, Type};
use crate::words::plural;
use crate::{Error, Result};

/// Stack for each level of calls and regions: over twice what an unoptimized build needs.
const STACK_BYTES_PER_LEVEL: usize = 16 << 10;

/// Calls a function of `module`, and drops what it prints. Values go in and come out as the
/// [arrays](Type::as_array) that carry them.
pub(crate) fn call(module: &Module, function: &str, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
    let mut endless = u64::MAX;
    call_within(module, function, arguments, &mut endless)
}

/// As [`call`], with a place for the text that the program prints.
pub(crate) fn call_printing(
    module: &Module,
    function: &str,
    arguments: &[Tensor],
    out: Option<Printer<'_>>,
) -> Result<Vec<Tensor>> {
    let mut endless = u64::MAX;
    run(module, function, arguments, out, &mut endless)
}

/// As [`call`], but fails once `work` is spent. One unit pays for a block, an op, or an element that
/// an op makes.
pub(crate) fn call_within(
    module: &Module,
    function: &str,
    arguments: &[Tensor],
    work: &mut u64,
) -> Result<Vec<Tensor>> {
    run(module, function, arguments, None, work)
}

fn run(
    module: &Module,
    function: &str,
    arguments: &[Tensor],
    out: Option<Printer<'_>>,
    work: &mut u64,
) -> Result<Vec<Tensor>> {
    let missing = || Error::invalid(format!("there is no function `@{function}`"));
    let callee = module.function(function).ok_or_else(missing)?;
    let run = || {
        let arguments = import(&format!("`@{function}`"), callee.inputs.iter(), arguments)?;
        let session = Session::new(module, out, *work);
        let results = Machine::new(&session).call(callee, arguments);
        *work = session.work_left();
        let export = |result: Datum| result.into_tensor().map_err(|e| e.at(callee.op.position));
        results?.into_iter().map(export).collect()
    };
    // The program decides how deep the interpreter recurses, so the caller's stack may not do.
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(MAX_DEPTH * STACK_BYTES_PER_LEVEL)
            .spawn_scoped(scope, run)
            .map_err(|error| Error::io("cannot start the interpreter's thread", error))?
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

const ASSERTION_FAILED: &str = "assertion failed";

/// Whether a run stopped at a `cf.assert`, which is defined, rather than at something undefined.
pub(crate) fn is_failed_assertion(error: &Error) -> bool {
    error.message().starts_with(ASSERTION_FAILED)
}

/// `tensors` as values of the `types` that `receiver` takes.
fn import<'a>(
    receiver: &str,
    types: impl ExactSizeIterator<Item = &'a Type>,
    tensors: &[Tensor],
) -> Result<Vec<Datum>> {
    let (expected, found) = (types.len(), tensors.len());
    if expected != found {
        let expected = plural(expected, "argument");
        return Err(Error::invalid(format!("{receiver} takes {expected}, not {found}")));
    }
    let import = |(at, (ty, tensor)): (usize, (&Type, &Tensor))| {
        if tensor.conforms_to(ty) {
            return Datum::of_type(ty, tensor.clone());
        }
        let found = tensor.ty();
        Err(Error::invalid(format!("argument {at} of {receiver}: expected {ty}, found {found}")))
    };
    types.zip(tensors).enumerate().map(import).collect()
}

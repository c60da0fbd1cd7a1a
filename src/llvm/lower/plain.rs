//! The entry for C that takes pointers and sizes, and returns a failure as a status.
//!
//! Its parameters are the pieces of each argument, then where to put those of each result, and last
//! where to put a message. `standalone/header.rs` declares them in the same order.

use std::iter;

use super::allocation::is_within_max_volume;
use super::descriptor::Descriptor;
use super::function::call;
use super::session::Session;
use super::types::Types;
use crate::Result;
use crate::ir::{Function, Type};
use crate::llvm::text::{Builder, Operand, Ty, Unit, index};

/// Whether a value of this type is a number, or numbers in row-major order.
pub(in crate::llvm) fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Scalar(_) | Type::Tensor(_) => true,
        Type::MemRef(memref) => memref.layout.is_none() && memref.element.as_scalar().is_some(),
        _ => false,
    }
}

/// Defines `<name>_run` and `<name>_free` for a function whose types are all [plain](is_plain).
pub(in crate::llvm) fn plain_interface(
    types: Types,
    function: Function<'_>,
    name: &str,
) -> Result<Unit> {
    let b = Builder::new();
    let (inputs, results) = (types.pieces(function.inputs)?, types.pieces(function.results)?);
    let passed: Vec<_> = inputs.iter().map(|ty| b.register(ty.stored())).collect();
    let places: Vec<_> = results.iter().map(|_| b.register(Ty::PTR)).collect();
    let message = b.register(Ty::PTR);
    let narrow = |(&value, ty): (&Operand, &Ty)| b.cast("trunc", value, ty.lane);
    let arguments: Vec<_> = iter::zip(&passed, &inputs).map(narrow).collect();

    let session = Session::open(&b);
    let finish = || b.effect(format_args!("ret {}", session.close(message)));
    for (at, (ty, own)) in types.deal(function.inputs, &arguments).enumerate() {
        if let Some(memref) = ty.as_memref() {
            for &size in &own[1..] {
                let complaint = format!("argument {at} has a negative size");
                session.require(b.icmp("sge", size, index(0)), &complaint);
            }
            let complaint = format!("argument {at} is too large");
            session.require(is_within_max_volume(&b, memref, &own[1..]), &complaint);
            let has_data = points_somewhere(&b, own[0], bytes(&b, ty, own)?);
            session.require(has_data, &format!("argument {at} is a null pointer"));
        }
    }
    for (at, (ty, own)) in types.deal(function.results, &places).enumerate() {
        let length = if is_static(ty, own) { bytes(&b, ty, own)? } else { index(1) };
        for &place in own {
            let complaint = format!("result {at} goes to a null pointer");
            session.require(points_somewhere(&b, place, length), &complaint);
        }
    }
    session.proceed_or(finish);
    let (_, returned) = call(&b, types, function, session.context, &arguments)?;
    session.proceed_or(finish);

    // Keeping can fail, and so comes before anything is written.
    let mut kept = Vec::new();
    for (ty, own) in types.deal(function.results, &returned) {
        let first = match own {
            [base, _, ..] => session.address("keep", &[*base, bytes(&b, ty, own)?]),
            _ => own[0],
        };
        kept.extend(iter::once(first).chain(own[1..].iter().copied()));
    }
    session.proceed_or(finish);
    let destinations = types.deal(function.results, &places);
    for ((ty, own), (_, places)) in types.deal(function.results, &kept).zip(destinations) {
        if is_static(ty, own) {
            let copy = [places[0], own[0], bytes(&b, ty, own)?, Ty::BOOL.zero()];
            b.call_void("llvm.memmove.p0.p0.i64", &copy);
        } else {
            iter::zip(own, places).for_each(|(&piece, &place)| b.store(piece, place));
        }
    }
    finish();
    let parameters = [passed, places, vec![message]].concat();
    let mut unit = b.finish("i32", &format!("{name}_run"), &parameters);
    unit.append(release(name));
    Ok(unit)
}

fn release(name: &str) -> Unit {
    let b = Builder::new();
    let address = b.register(Ty::PTR);
    b.call_void("linsat.release", &[address]);
    b.effect("ret void");
    b.finish("void", &format!("{name}_free"), &[address])
}

/// Whether a value with these `pieces` is a memref that has no dynamic size.
fn is_static(ty: &Type, pieces: &[Operand]) -> bool {
    ty.as_memref().is_some() && pieces.len() == 1
}

fn bytes(b: &Builder, ty: &Type, pieces: &[Operand]) -> Result<Operand> {
    Ok(Descriptor::from_pieces(b, ty, pieces)?.dense_bytes(b))
}

/// No bytes need no address.
fn points_somewhere(b: &Builder, address: Operand, bytes: Operand) -> Operand {
    b.or(b.icmp("ne", address, Ty::PTR.zero()), b.icmp("eq", bytes, index(0)))
}

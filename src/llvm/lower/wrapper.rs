//! The JIT's way into a function.

use super::function::call;
use super::types::Types;
use crate::Result;
use crate::ir::Function;
use crate::llvm::symbols::entry_symbol;
use crate::llvm::text::{Builder, Lane, Ty, Unit};

/// Defines `function`'s [`Entry`](crate::llvm::abi::Entry).
pub(in crate::llvm) fn slot_interface(types: Types, function: Function<'_>) -> Result<Unit> {
    let b = Builder::new();
    let parameters @ [context, inputs, outputs] = [Ty::PTR; 3].map(|ty| b.register(ty));
    let slot = |slots, at| b.offset(slots, Lane::Int(64), Ty::I64.int(at));
    let load = |(at, ty): (i64, Ty)| match ty.lane {
        Lane::Int(_) if ty.lanes.is_none() => {
            b.cast("trunc", b.load(Ty::I64, slot(inputs, at)), ty.lane)
        }
        _ => b.load(ty, slot(inputs, at)),
    };
    let arguments: Vec<_> = (0..).zip(types.pieces(function.inputs)?).map(load).collect();
    let (succeeded, results) = call(&b, types, function, context, &arguments)?;
    (0..).zip(results).for_each(|(at, piece)| b.store(piece, slot(outputs, at)));
    b.effect(format_args!("ret {succeeded}"));
    Ok(b.finish("zeroext i1", &entry_symbol(function.name), &parameters))
}

//! Definitions, calls and returns.

use std::iter;

use super::allocation::Frame;
use super::bounds::carry;
use super::types::Types;
use super::{Environment, Fallbacks, Linkage, Lowering, check_types};
use crate::ir::{Attribute, Function, Op};
use crate::llvm::symbols::function_symbol;
use crate::llvm::text::{Builder, Operand, Ty, Unit, struct_type};
use crate::{Error, Result};

/// The type in which a piece crosses a call. LLVM cannot pass every mask that it can compute.
pub(super) fn passed(ty: Ty) -> Ty {
    if ty.lanes.is_some() { ty.stored() } else { ty }
}

fn send(b: &Builder, piece: Operand) -> Operand {
    b.cast("zext", piece, passed(piece.ty).lane)
}

/// What a function returns: whether it succeeded, and then the pieces of its results.
pub(super) fn return_type(results: &[Ty]) -> String {
    match results {
        [] => "zeroext i1".to_owned(),
        _ => struct_type(iter::once(Ty::BOOL).chain(results.iter().copied().map(passed))),
    }
}

/// Calls `callee` on the pieces of its arguments. Returns its status and the pieces of its results.
pub(super) fn call(
    b: &Builder,
    types: Types,
    callee: Function<'_>,
    context: Operand,
    arguments: &[Operand],
) -> Result<(Operand, Vec<Operand>)> {
    check_types(arguments, &types.pieces(callee.inputs)?)?;
    let inside = types.inside(callee);
    let arguments = carry(b, [types, inside], callee.inputs, arguments)?;
    let results = inside.pieces(callee.results)?;
    let ty = return_type(&results);
    let arguments: Vec<_> =
        iter::once(context).chain(arguments.iter().map(|&it| send(b, it))).collect();
    let call = b.invocation(&ty, &function_symbol(callee.name), &arguments);
    if results.is_empty() {
        return Ok((b.value(Ty::BOOL, call), Vec::new()));
    }
    let returned = b.aggregate(call);
    let field = |(at, field): (usize, Ty)| {
        let value = b.value(passed(field), format_args!("extractvalue {ty} {returned}, {at}"));
        b.cast("trunc", value, field.lane)
    };
    let results: Vec<_> = (1..).zip(results).map(field).collect();
    Ok((field((0, Ty::BOOL)), carry(b, [inside, types], callee.results, &results)?))
}

/// Whether SVE's calling convention returns these pieces in registers. LLVM has no other way to
/// return a scalable vector.
fn is_returnable(results: &[Ty]) -> bool {
    const REGISTERS: u32 = 4;
    let registers = |ty: &Ty| (ty.count() * ty.lane.bytes()).div_ceil(16);
    results.iter().all(|ty| !ty.scalable) || results.iter().map(registers).sum::<u32>() <= REGISTERS
}

impl<'a> Environment<'a> {
    pub(super) fn function(&'a self, function: Function<'a>) -> Result<(Unit, Fallbacks)> {
        let lower = || -> Result<_> {
            let types = self.types.inside(function);
            let results = types.pieces(function.results)?;
            if !is_returnable(&results) {
                return Err(Error::unsupported("a function returns too many scalable vectors"));
            }
            let symbol = function_symbol(function.name);
            let mut lowering = Lowering::new(self, types, symbol, results.clone());
            if self.symbols.is_recursive(function) {
                lowering.frame = Frame::recursive();
            }
            let inputs = types.pieces(function.inputs)?;
            let parameters: Vec<_> =
                inputs.iter().map(|&ty| lowering.b.register(passed(ty))).collect();
            let receive = |(&value, ty): (&Operand, Ty)| lowering.b.cast("trunc", value, ty.lane);
            let arguments: Vec<_> = parameters.iter().zip(inputs).map(receive).collect();
            let returned = lowering.graph(function.blocks(), &arguments, &results)?;
            lowering.succeed(&lowering.without_stack(function.results, &returned));
            Ok(lowering.finish(self.linkage, &parameters))
        };
        lower().map_err(|error| error.at(function.op.position))
    }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let name = op.require("callee", Attribute::as_str)?;
        let Some(&callee) = self.environment.symbols.functions.get(name) else {
            return self.runner_call(op, name);
        };
        if self.frame.is_recursive {
            self.require_stack(op);
        }
        let arguments = self.pieces(&op.operands)?;
        let (succeeded, results) = call(&self.b, self.types, callee, self.context, &arguments)?;
        self.leave_unless(succeeded, || {});
        Ok(results)
    }

    /// Returns `results` from the function.
    pub(super) fn succeed(&self, results: &[Operand]) {
        self.free_frame();
        self.leave(true, results);
    }

    /// Returns from the function. A failure has no `results`.
    pub(super) fn leave(&self, succeeded: bool, results: &[Operand]) {
        let status = Ty::BOOL.splat(succeeded.into());
        if self.results.is_empty() {
            return self.b.effect(format_args!("ret {status}"));
        }
        let ty = return_type(&self.results);
        let mut returned = "poison".to_owned();
        for (at, field) in iter::once(&status).chain(results).enumerate() {
            let field = send(&self.b, *field);
            returned = self.b.aggregate(format_args!("insertvalue {ty} {returned}, {field}, {at}"));
        }
        self.b.effect(format_args!("ret {ty} {returned}"));
    }

    /// Ends the function, which takes the context and then `parameters`.
    pub(super) fn finish(self, linkage: Linkage, parameters: &[Operand]) -> (Unit, Fallbacks) {
        let linkage = if linkage == Linkage::Internal { "internal " } else { "" };
        let head = format!("{linkage}{}", return_type(&self.results));
        let unit = self.b.finish(&head, &self.name, &[&[self.context], parameters].concat());
        (unit, self.fallbacks.into_inner())
    }
}

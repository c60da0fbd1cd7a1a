//! Definitions, calls and returns.

use std::iter;

use super::allocation::Frame;
use super::bounds::carry;
use super::types::Types;
use super::{Environment, Fallbacks, Linkage, Lowering, check_types};
use crate::ir::{Attribute, Function, Op};
use crate::llvm::symbols::function_symbol;
use crate::llvm::text::{Builder, Operand, Ty, Unit, index, struct_type};
use crate::{Error, Result};

/// The type in which a piece crosses a call. LLVM cannot pass every mask that it can compute.
pub(super) fn passed(ty: Ty) -> Ty {
    if ty.lanes.is_some() { ty.stored() } else { ty }
}

fn send(b: &Builder, piece: Operand) -> Operand {
    b.cast("zext", piece, passed(piece.ty).lane)
}

/// The `results` that a function returns after its status. If there are very many it returns none,
/// and stores them where its last parameter points: each use of a struct spells out all its fields.
fn returned(results: &[Ty]) -> &[Ty] {
    const MAX_FIELDS: usize = 64;
    if results.len() > MAX_FIELDS { &[] } else { results }
}

fn are_stored(results: &[Ty]) -> bool {
    returned(results).len() < results.len()
}

/// The 64-bit words that a stored result takes.
fn words(ty: Ty) -> usize {
    (ty.count() * ty.lane.bytes()).div_ceil(8) as usize
}

/// The address of each of the `results` that are stored from `start` on.
fn places(b: &Builder, start: Operand, results: &[Ty]) -> Vec<Operand> {
    let mut next = 0;
    let place = |&ty: &Ty| {
        next += words(ty);
        b.offset(start, Ty::I64.lane, index(next - words(ty)))
    };
    results.iter().map(place).collect()
}

/// What a function returns: whether it succeeded, and then the pieces of its results.
fn return_type(results: &[Ty]) -> String {
    match returned(results) {
        [] => "zeroext i1".to_owned(),
        fields => struct_type(iter::once(Ty::BOOL).chain(fields.iter().copied().map(passed))),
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
    let room =
        are_stored(&results).then(|| b.scratch(Ty::I64, results.iter().copied().map(words).sum()));
    let sent = arguments.iter().map(|&it| send(b, it));
    let arguments: Vec<_> = iter::once(context).chain(sent).chain(room).collect();
    let call = b.invocation(&ty, &function_symbol(callee.name), &arguments);
    let (status, results): (_, Vec<_>) = if returned(&results).is_empty() {
        let status = b.value(Ty::BOOL, call);
        let places = room.map(|room| places(b, room, &results)).unwrap_or_default();
        (status, iter::zip(results, places).map(|(ty, place)| b.load(ty, place)).collect())
    } else {
        let returned = b.aggregate(call);
        let field = |(at, field): (usize, Ty)| {
            let value = b.value(passed(field), format_args!("extractvalue {ty} {returned}, {at}"));
            b.cast("trunc", value, field.lane)
        };
        let results = (1..).zip(results).map(field).collect();
        (field((0, Ty::BOOL)), results)
    };
    Ok((status, carry(b, [inside, types], callee.results, &results)?))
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
            let mut parameters: Vec<_> =
                inputs.iter().map(|&ty| lowering.b.register(passed(ty))).collect();
            let receive = |(&value, ty): (&Operand, Ty)| lowering.b.cast("trunc", value, ty.lane);
            let arguments: Vec<_> = parameters.iter().zip(inputs).map(receive).collect();
            let returned = lowering.graph(function.blocks(), &arguments, &results)?;
            let mut returned = lowering.without_stack(function.results, &returned);
            if are_stored(&results) {
                let (b, room) = (&lowering.b, lowering.b.register(Ty::PTR));
                parameters.push(room);
                let stores = iter::zip(returned.drain(..), places(b, room, &results));
                stores.for_each(|(piece, place)| b.store(piece, place));
            }
            lowering.succeed(&returned);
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
        if returned(&self.results).is_empty() {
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

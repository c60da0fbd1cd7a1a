//! Definitions, calls and returns.

use std::iter;

use super::types::piece_types;
use super::{Environment, Fallbacks, Linkage, Lowering, check_types, unsupported};
use crate::Result;
use crate::ir::{Attribute, Function, Op};
use crate::llvm::symbols::function_symbol;
use crate::llvm::text::{Builder, Operand, Ty, Unit, struct_type};

/// What a function returns: whether it succeeded, and then the pieces of its results.
pub(super) fn return_type(results: &[Ty]) -> String {
    match results {
        [] => "zeroext i1".to_owned(),
        _ => struct_type(iter::once(&Ty::BOOL).chain(results)),
    }
}

/// Calls `callee` on the pieces of its arguments. Returns its status and the pieces of its results.
pub(super) fn call(
    b: &Builder,
    callee: Function<'_>,
    context: Operand,
    arguments: &[Operand],
) -> Result<(Operand, Vec<Operand>)> {
    check_types(arguments, &piece_types(callee.inputs)?)?;
    let results = piece_types(callee.results)?;
    let ty = return_type(&results);
    let call = b.invocation(&ty, &function_symbol(callee.name), &[&[context], arguments].concat());
    if results.is_empty() {
        return Ok((b.value(Ty::BOOL, call), Vec::new()));
    }
    let returned = b.aggregate(call);
    let field = |(at, field)| b.value(field, format_args!("extractvalue {ty} {returned}, {at}"));
    Ok((field((0, Ty::BOOL)), (1..).zip(results).map(field).collect()))
}

impl Environment<'_> {
    pub(super) fn function(&self, function: Function<'_>) -> Result<(Unit, Fallbacks)> {
        let lower = || -> Result<_> {
            let [body] = function.blocks() else {
                return Err(unsupported(function.op, " with several blocks"));
            };
            let results = piece_types(function.results)?;
            let mut lowering = Lowering::new(self, function_symbol(function.name), results);
            let inputs = piece_types(function.inputs)?;
            let parameters: Vec<_> = inputs.into_iter().map(|ty| lowering.b.register(ty)).collect();
            let returned = lowering.block(body, &parameters)?;
            check_types(&returned, &lowering.results)?;
            lowering.leave(true, &returned);
            Ok(lowering.finish(self.linkage, &parameters))
        };
        lower().map_err(|error| error.at(function.op.position))
    }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let name = op.require("callee", Attribute::as_str)?;
        let &callee = (self.environment.symbols.functions.get(name))
            .ok_or_else(|| unsupported(op, &format!(" of `@{name}`, which has no body,")))?;
        let (succeeded, results) =
            call(&self.b, callee, self.context, &self.pieces(&op.operands)?)?;
        self.leave_unless(succeeded, || {});
        Ok(results)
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

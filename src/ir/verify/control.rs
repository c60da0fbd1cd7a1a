//! The `func`, `scf` and `cf` dialects.

use std::iter::{once, repeat_n};

use itertools::Itertools;

use super::Symbols;
use super::arity::Arity;
use super::shape::{expect_indices, expect_yield};
use crate::Result;
use crate::ir::{Attribute, Block, ElementType, Forall, Function, Op, Region, Type, Value};

pub(super) fn check(op: &Op, symbols: &Symbols<'_>) -> Result<()> {
    match &*op.name {
        "func.func" => check_function(op),
        "func.call" => check_call(op, symbols),
        "scf.for" => check_for(op),
        "scf.forall" => check_forall(op),
        "scf.while" => check_while(op),
        "scf.parallel" => check_parallel(op),
        "scf.if" => expect_condition(op).and_then(|()| check_then_and_else(op, "scf.yield")),
        "cf.switch" => check_switch(op),
        "scf.index_switch" => {
            expect_indices(op, "operands", &op.operands, 1)?;
            let cases = op.require("cases", Attribute::as_ints)?;
            if let Some(case) = cases.iter().duplicates().next() {
                return Err(op.invalid(format!("has case {case} twice")));
            }
            op.expect_count("regions", op.regions.len(), cases.len() + 1)?;
            (0..op.regions.len()).try_for_each(|region| check_arm(op, region, "scf.yield"))
        }
        "scf.execute_region" => {
            let results: Vec<_> = types(&op.results).cloned().collect();
            check_graph(op, &[], "scf.yield", &results)
        }
        "cf.assert" => {
            op.require("msg", Attribute::as_str)?;
            expect_condition(op)
        }
        "scf.condition" | "cf.cond_br" => expect_condition(op),
        // The other terminators are checked with their parents.
        _ => Ok(()),
    }
}

/// Checks what a branch passes against the arguments of the blocks of `region` that it goes to.
pub(super) fn check_successors(op: &Op, region: &Region) -> Result<()> {
    if !is_branch(op) {
        let is_wrong = !op.successors.is_empty() && Arity::of(op).is_some();
        return if is_wrong { Err(op.invalid("is no branch, but has successors")) } else { Ok(()) };
    }
    let passed = op.successor_operands()?;
    op.expect_count("successors", op.successors.len(), passed.len())?;
    op.successors.iter().zip(passed).try_for_each(|(&successor, values)| {
        let block = region.blocks.get(successor).filter(|_| successor > 0);
        let block = block.ok_or_else(|| op.invalid("must go to a block other than the entry"))?;
        op.expect_types("operands", values, types(&block.arguments))
    })
}

fn is_branch(op: &Op) -> bool {
    matches!(&*op.name, "cf.br" | "cf.cond_br" | "cf.switch")
}

pub(super) fn types(values: &[Value]) -> impl Iterator<Item = &Type> + Clone {
    values.iter().map(Value::ty)
}

fn expect_condition(op: &Op) -> Result<()> {
    op.expect_types("a condition", &op.operands[..1], [&Type::BOOL])
}

fn expect_arguments<'a>(
    op: &Op,
    block: &Block,
    expected: impl IntoIterator<Item = &'a Type, IntoIter: Clone>,
) -> Result<()> {
    op.expect_types("block arguments", &block.arguments, expected)
}

fn check_function(op: &Op) -> Result<()> {
    op.require("sym_name", Attribute::as_str)?;
    let function = op.require("function_type", |_| Function::of(op))?;
    if function.blocks().is_empty() {
        return Ok(());
    }
    check_graph(op, function.inputs, "func.return", function.results)
}

/// Checks a region whose blocks branch to each other, and leave it through `exit`.
fn check_graph(op: &Op, inputs: &[Type], exit: &str, results: &[Type]) -> Result<()> {
    let blocks = &op.regions[0].blocks;
    expect_arguments(op, blocks.first().ok_or_else(|| op.invalid("needs a block"))?, inputs)?;
    // An unknown op may be a terminator.
    let may_branch = |last: &Op| is_branch(last) || Arity::of(last).is_none();
    let mut exits = blocks.iter().filter(|block| !block.ops.last().is_some_and(may_branch));
    exits.try_for_each(|block| expect_yield(op, block, exit, results))
}

fn check_call(op: &Op, symbols: &Symbols<'_>) -> Result<()> {
    let name = op.require("callee", Attribute::as_str)?;
    let callee = symbols.get(name);
    let callee =
        callee.ok_or_else(|| op.invalid(format!("calls `@{name}`, which is not defined")))?;
    // A function that is kept as text has no signature to compare with.
    let Some(callee) = Function::of(callee) else { return Ok(()) };
    op.expect_types("operands", &op.operands, callee.inputs)?;
    op.expect_types("results", &op.results, callee.results)
}

pub(super) fn check_then_and_else(op: &Op, terminator: &str) -> Result<()> {
    let omits_else = op.results.is_empty() && op.regions[1].blocks.is_empty();
    (0..2 - usize::from(omits_else)).try_for_each(|region| check_arm(op, region, terminator))
}

/// Checks a region that takes nothing, and gives the results of `op`.
pub(super) fn check_arm(op: &Op, region: usize, terminator: &str) -> Result<()> {
    let body = op.body(region)?;
    expect_arguments(op, body, [])?;
    expect_yield(op, body, terminator, types(&op.results))
}

fn check_switch(op: &Op) -> Result<()> {
    let flag = op.operands[0].ty();
    let Type::Scalar(element @ ElementType::Int(_)) = *flag else {
        return Err(op.invalid(format!("expected an integer, found {flag}")));
    };
    let cases = op.case_values()?;
    if cases.iter().any(|case| case.element() != element) {
        return op.require("case_values", |_| None);
    }
    op.expect_count("successors", op.successors.len(), cases.len() + 1)
}

fn check_parallel(op: &Op) -> Result<()> {
    let [lower, upper, steps, inits] = op.segments()?;
    let (body, loops) = (op.body(0)?, steps.len().max(1));
    for bounds in [lower, upper, steps] {
        expect_indices(op, "bounds", bounds, loops)?;
    }
    expect_indices(op, "block arguments", &body.arguments, loops)?;
    op.expect_types("results", &op.results, types(inits))?;
    expect_yield(op, body, "scf.reduce", types(inits))?;
    let reduce = op.terminator(body, "scf.reduce")?;
    reduce.expect_count("regions", reduce.regions.len(), inits.len())?;
    types(inits).enumerate().try_for_each(|(region, ty)| {
        expect_arguments(reduce, reduce.body(region)?, [ty, ty])?;
        expect_yield(reduce, reduce.body(region)?, "scf.reduce.return", [ty])
    })
}

fn check_for(op: &Op) -> Result<()> {
    let (bounds, inits) = op.leading_operands::<3>()?;
    let counter = match bounds[0].ty() {
        ty @ (Type::Scalar(ElementType::Int(_)) | Type::Opaque(_)) => ty,
        _ => &Type::INDEX,
    };
    op.expect_types("bounds", bounds, [counter; 3])?;
    op.expect_types("results", &op.results, types(inits))?;
    let body = op.body(0)?;
    expect_arguments(op, body, once(counter).chain(types(inits)))?;
    expect_yield(op, body, "scf.yield", types(inits))
}

fn check_forall(op: &Op) -> Result<()> {
    let Forall { upper, inits, body, inserts, .. } = Forall::of(op)?;
    let bounds = &op.operands[..op.operands.len() - inits.len()];
    expect_indices(op, "bounds", bounds, bounds.len())?;
    op.expect_types("results", &op.results, types(inits))?;
    expect_arguments(op, body, repeat_n(&Type::INDEX, upper.len()).chain(types(inits)))?;
    let shared = &body.arguments[upper.len()..];
    for insert in inserts.iter().filter(|insert| insert.name == "tensor.parallel_insert_slice") {
        if !insert.operands.get(1).is_some_and(|dest| shared.contains(dest)) {
            return Err(insert.invalid("must insert into one of its loop's `shared_outs`"));
        }
    }
    Ok(())
}

fn check_while(op: &Op) -> Result<()> {
    let (before, after) = (op.body(0)?, op.body(1)?);
    expect_arguments(op, before, types(&op.operands))?;
    expect_yield(op, before, "scf.condition", once(&Type::BOOL).chain(types(&op.results)))?;
    expect_arguments(op, after, types(&op.results))?;
    expect_yield(op, after, "scf.yield", types(&op.operands))
}

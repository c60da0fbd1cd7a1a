//! The `func`, `scf` and `cf` dialects.

use std::iter::once;

use itertools::izip;

use super::array::for_each_index;
use super::machine::{Datum, Machine, unsupported};
use super::tensor::insert_slice;
use crate::ir::{Attribute, Forall, Function, Op, Scalar, Slice, Value};
use crate::{Error, Result};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let region = match &*op.name {
        "func.call" => return call(machine, op),
        "scf.for" => return run_for(machine, op),
        "scf.forall" => return run_forall(machine, &Forall::of(op)?),
        "scf.parallel" => return run_parallel(machine, op),
        "scf.while" => return run_while(machine, op),
        "cf.assert" if holds(machine, op)? => return Ok(Vec::new()),
        "cf.assert" => {
            let message = op.require("msg", Attribute::as_str)?;
            return Err(Error::runtime(format!("{}: {message}", super::ASSERTION_FAILED)));
        }
        "scf.execute_region" => 0,
        "scf.if" => usize::from(!holds(machine, op)?),
        "scf.index_switch" => {
            let value = machine.scalar(&op.operands[0])?.signed();
            let cases = op.require("cases", Attribute::as_ints)?;
            // The default comes first.
            cases.iter().position(|&case| case == value).map_or(0, |case| case + 1)
        }
        _ => return Err(unsupported(op)),
    };
    run_arm(machine, op, region)
}

/// Runs a region that takes nothing, and may have been left out.
pub(super) fn run_arm(machine: &mut Machine<'_>, op: &Op, region: usize) -> Result<Vec<Datum>> {
    match &op.regions[region].blocks[..] {
        [] => Ok(Vec::new()),
        blocks => machine.run_region(blocks, Vec::new()),
    }
}

/// The block that a terminator goes to, unless it leaves the region, and the values that it passes.
pub(super) fn branch<'a>(
    machine: &Machine<'_>,
    op: &'a Op,
) -> Result<(Option<usize>, &'a [Value])> {
    let taken = match &*op.name {
        "cf.br" => 0,
        "cf.cond_br" => usize::from(!holds(machine, op)?),
        "cf.switch" => {
            let flag = machine.scalar(&op.operands[0])?;
            op.case_values()?.iter().position(|&case| case == flag).map_or(0, |case| case + 1)
        }
        _ if op.is_terminator() => return Ok((None, &op.operands)),
        _ => return Err(unsupported(op)),
    };
    Ok((Some(op.successors[taken]), op.successor_operands()?[taken]))
}

/// The condition that is the op's first operand.
fn holds(machine: &Machine<'_>, op: &Op) -> Result<bool> {
    Ok(machine.scalar(&op.operands[0])?.bits() == 1)
}

fn call(machine: &Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let name = op.require("callee", Attribute::as_str)?;
    let unread = || Error::unsupported(format!("cannot call `@{name}`, which could not be read"));
    let callee = machine.session.symbols.get(name).copied().and_then(Function::of);
    machine.call(callee.ok_or_else(unread)?, machine.data(&op.operands)?)
}

/// How often a loop runs.
fn trip_count(lower: i128, upper: i128, step: i128) -> Result<usize> {
    match step {
        _ if lower >= upper => Ok(0),
        1.. => Ok(((upper - lower + step - 1) / step) as usize),
        _ => Err(Error::runtime(format!("a loop has step {step}, expected a positive one"))),
    }
}

fn run_for(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let ([lower, upper, step], inits) = op.leading_operands()?;
    let unsigned = op.property("unsignedCmp").is_some();
    let bound = |value| -> Result<i128> {
        let number = machine.scalar(value)?;
        Ok(if unsigned { number.bits().into() } else { number.signed().into() })
    };
    let element = machine.scalar(lower)?.element();
    let (lower, upper, step) = (bound(lower)?, bound(upper)?, bound(step)?);
    let mut carried = machine.data(inits)?;
    for trip in 0..trip_count(lower, upper, step)? {
        let counter = Scalar::from_bits(element, (lower + trip as i128 * step) as u64);
        let arguments = once(counter.into()).chain(carried).collect();
        carried = machine.run_region(&op.regions[0].blocks, arguments)?;
    }
    Ok(carried)
}

fn run_while(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let mut carried = machine.data(&op.operands)?;
    loop {
        let mut passed = machine.run_region(&op.regions[0].blocks, carried)?;
        if passed.remove(0).as_scalar()?.bits() == 0 {
            return Ok(passed);
        }
        carried = machine.run_region(&op.regions[1].blocks, passed)?;
    }
}

/// Calls `visit` with the counters of each iteration of a nest of loops, in row-major order.
pub(super) fn for_each_iteration(
    [lower, upper, steps]: [Vec<i64>; 3],
    mut visit: impl FnMut(Vec<Datum>) -> Result<()>,
) -> Result<()> {
    let trips: Vec<_> = izip!(&lower, upper, &steps)
        .map(|(&lower, upper, &step)| trip_count(lower.into(), upper.into(), step.into()))
        .collect::<Result<_>>()?;
    for_each_index(&trips, |trip| {
        let counters = izip!(trip, &lower, &steps).map(|(&trip, lower, &step)| {
            Scalar::index(lower.wrapping_add(step.wrapping_mul(trip as i64))).into()
        });
        visit(counters.collect())
    })
}

fn run_parallel(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let [lower, upper, steps, inits] = op.segments()?;
    let reduce = op.terminator(op.body(0)?, "scf.reduce")?;
    let mut totals = machine.data(inits)?;
    let bounds = [machine.ints(lower)?, machine.ints(upper)?, machine.ints(steps)?];
    for_each_iteration(bounds, |counters| {
        let values = machine.run_region(&op.regions[0].blocks, counters)?;
        for (total, value, region) in izip!(&mut totals, values, &reduce.regions) {
            *total = machine.run_region(&region.blocks, vec![total.clone(), value])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// Each iteration sees the inserts of those before it.
fn run_forall(machine: &mut Machine<'_>, forall: &Forall<'_>) -> Result<Vec<Datum>> {
    let [lower, upper, steps] =
        [&forall.lower, &forall.upper, &forall.steps].map(|it| machine.resolve(it));
    let shared = &forall.body.arguments[forall.upper.len()..];
    let mut outputs = machine.tensors(forall.inits)?;
    for_each_iteration([lower?, upper?, steps?], |mut arguments| {
        arguments.extend(outputs.iter().cloned().map(Datum::Tensor));
        machine.run_region(std::slice::from_ref(forall.body), arguments)?;
        for insert in forall.inserts {
            if insert.name != "tensor.parallel_insert_slice" {
                return Err(unsupported(insert));
            }
            let slice = Slice::of(insert)?;
            let at = shared.iter().position(|value| value == slice.whole);
            let output = &mut outputs[at.expect("a verified insert targets a shared output")];
            *output = insert_slice(machine, &slice, output).map_err(|e| e.at(insert.position))?;
        }
        Ok(())
    })?;
    Ok(outputs.into_iter().map(Datum::Tensor).collect())
}

//! The `affine` dialect.

use std::iter::zip;

use super::control::{for_each_iteration, run_arm};
use super::machine::{Datum, Machine, unsupported};
use super::{access, reduce, scalar};
use crate::ir::{AffineMap, AtomicKind, Attribute, Op, Scalar, Value};
use crate::{Error, Result};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    match &*op.name {
        "affine.for" => run_for(machine, op),
        "affine.parallel" => run_parallel(machine, op),
        "affine.if" => {
            let set = op.require("condition", Attribute::as_set)?;
            let values = evaluate(machine, &set.constraints, &op.operands)?;
            let holds =
                |(value, &is_equality): (i64, &bool)| value == 0 || (value > 0 && !is_equality);
            run_arm(machine, op, usize::from(!zip(values, &set.equalities).all(holds)))
        }
        _ => run_plain(machine, op),
    }
}

/// The results of `map` on `operands`.
fn evaluate(machine: &Machine<'_>, map: &AffineMap, operands: &[Value]) -> Result<Vec<i64>> {
    let operands = machine.ints(operands)?;
    let (dims, symbols) = operands.split_at(map.dims);
    let values: Option<_> = map.results.iter().map(|it| it.evaluate(dims, symbols)).collect();
    values.ok_or_else(|| Error::runtime("division by zero"))
}

/// As [`evaluate`], for the map in the property `name`.
fn applied(machine: &Machine<'_>, op: &Op, name: &str, operands: &[Value]) -> Result<Vec<i64>> {
    evaluate(machine, op.require(name, Attribute::as_map)?, operands)
}

fn least(values: &[i64]) -> i64 {
    values.iter().copied().fold(i64::MAX, i64::min)
}

fn greatest(values: &[i64]) -> i64 {
    values.iter().copied().fold(i64::MIN, i64::max)
}

/// Runs an op without regions.
fn run_plain(machine: &Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let values = |first: usize| applied(machine, op, "map", &op.operands[first..]);
    let view = |at: usize| machine.view(&op.operands[at]);
    Ok(match &*op.name {
        "affine.apply" | "affine.min" => vec![Scalar::index(least(&values(0)?)).into()],
        "affine.max" => vec![Scalar::index(greatest(&values(0)?)).into()],
        "affine.load" => vec![view(0)?.load(&values(1)?)?],
        "affine.vector_load" => {
            vec![access::load(view(0)?, &values(1)?, op.vector_type(&op.results[0])?)?.into()]
        }
        "affine.store" => {
            view(1)?.store(&values(2)?, machine.datum(&op.operands[0])?)?;
            Vec::new()
        }
        "affine.vector_store" => {
            access::store(view(1)?, &values(2)?, &machine.tensor(&op.operands[0])?)?;
            Vec::new()
        }
        "affine.prefetch" => Vec::new(),
        _ => return Err(unsupported(op)),
    })
}

fn run_for(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let [lower, upper, inits] = op.segments()?;
    let lower = greatest(&applied(machine, op, "lowerBoundMap", lower)?);
    let upper = least(&applied(machine, op, "upperBoundMap", upper)?);
    let step = op.require("step", Attribute::as_int)?;
    let mut carried = machine.data(inits)?;
    for_each_iteration([lower, upper, step].map(|bound| vec![bound]), |mut arguments| {
        arguments.append(&mut carried);
        carried = machine.run_region(&op.regions[0].blocks, arguments)?;
        Ok(())
    })?;
    Ok(carried)
}

/// The lower bounds, the upper bounds and the steps of an `affine.parallel`.
fn parallel_bounds(machine: &Machine<'_>, op: &Op) -> Result<[Vec<i64>; 3]> {
    let side = |side: &str, operands, choose: fn(&[i64]) -> i64| -> Result<Vec<i64>> {
        let mut values = applied(machine, op, &format!("{side}BoundsMap"), operands)?.into_iter();
        let groups = op.require(&format!("{side}BoundsGroups"), Attribute::as_ints)?;
        let mut group = |size| values.by_ref().take(size as usize).collect::<Vec<_>>();
        Ok(groups.into_iter().map(|size| choose(&group(size))).collect())
    };
    let first = op.require("lowerBoundsMap", Attribute::as_map)?;
    let (lower, upper) = op.operands.split_at(first.dims + first.symbols);
    let steps = op.require("steps", Attribute::as_ints)?;
    Ok([side("lower", lower, greatest)?, side("upper", upper, least)?, steps])
}

fn run_parallel(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let kinds = op.require("reductions", Attribute::as_array)?;
    let start = |(kind, result): (_, &Value)| {
        let combine = AtomicKind::of(kind)?.op()?;
        Some((combine, reduce::identity(combine, result.ty().as_scalar()?)))
    };
    let totals: Option<Vec<_>> = zip(kinds, &op.results).map(start).collect();
    let mut totals = totals.ok_or_else(|| unsupported(op))?;
    for_each_iteration(parallel_bounds(machine, op)?, |counters| {
        let values = machine.run_region(&op.regions[0].blocks, counters)?;
        for ((combine, total), value) in zip(&mut totals, values) {
            *total = scalar::compute((*combine).into(), [*total, value.as_scalar()?, *total])?;
        }
        Ok(())
    })?;
    Ok(totals.into_iter().map(|(_, total)| total.into()).collect())
}

//! The `memref` and `bufferization` dialects.

use std::iter::{once, zip};
use std::mem;

use super::array::{checked_sizes, combined_size, expect_shape, from_static, zeros};
use super::buffer::{Address, Lifetime};
use super::control::run_arm;
use super::machine::{Datum, Machine, unsupported};
use super::scalar;
use super::tensor::{Window, reassociated, size_of_axis, sizes};
use super::view::{Element, View, row_major};
use crate::ir::{AffineExpr, AtomicKind, Attribute, Op, Reassociation, Scalar, Slice, Type, Value};
use crate::{Error, Result};

pub(super) fn run(machine: &mut Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    if op.name == "memref.alloca_scope" {
        let outer = mem::replace(&mut machine.frame, Lifetime::stack());
        let results = run_arm(machine, op, 0);
        mem::replace(&mut machine.frame, outer).end();
        results
    } else if op.results.is_empty() {
        run_statement(machine, op).map(|()| Vec::new())
    } else {
        run_function(machine, op)
    }
}

fn run_statement(machine: &Machine<'_>, op: &Op) -> Result<()> {
    let view = |at: usize| machine.view(&op.operands[at]);
    match &*op.name {
        "memref.dealloc" => view(0)?.buffer.deallocate(),
        "memref.store" => {
            view(1)?.store(&machine.ints(&op.operands[2..])?, machine.datum(&op.operands[0])?)
        }
        "memref.copy" | "bufferization.materialize_in_destination" => {
            view(1)?.assign(&machine.tensor(&op.operands[0])?)
        }
        "memref.prefetch" | "bufferization.dealloc_tensor" => Ok(()),
        _ => Err(unsupported(op)),
    }
}

fn run_function(machine: &Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let view = |at: usize| machine.view(&op.operands[at]);
    let tensor = |at: usize| machine.tensor(&op.operands[at]);
    let index = |number: i64| Datum::from(Scalar::index(number));
    let result = match &*op.name {
        "memref.load" => view(0)?.load(&machine.ints(&op.operands[1..])?)?,
        "memref.atomic_rmw" => {
            let (at, mut new) =
                (machine.ints(&op.operands[2..])?, machine.scalar(&op.operands[0])?);
            let old = view(1)?.load(&at)?.as_scalar()?;
            if let Some(combine) = op.require("kind", AtomicKind::of)?.op() {
                new = scalar::compute(combine.into(), [old, new, new])?;
            }
            view(1)?.store(&at, &new.into())?;
            old.into()
        }
        "memref.rank" => index(view(0)?.sizes.len() as i64),
        "memref.dim" => size_of_axis(&view(0)?.sizes, machine.scalar(&op.operands[1])?)?.into(),
        "memref.extract_aligned_pointer_as_index" => {
            index(view(0)?.pointer(&machine.session.addresses) as i64)
        }
        "memref.extract_strided_metadata" => {
            let source = view(0)?;
            let base = View { offset: 0, sizes: Vec::new(), strides: Vec::new(), ..source.clone() };
            let sizes = source.sizes.iter().map(|&size| size as i64);
            let numbers = once(source.offset).chain(sizes).chain(source.strides.iter().copied());
            return Ok(once(base.into()).chain(numbers.map(index)).collect());
        }
        "bufferization.to_tensor" => tensor(0)?.into(),
        "bufferization.materialize_in_destination" => {
            expect_shape(tensor(0)?.shape(), tensor(1)?.shape())?;
            tensor(0)?.into()
        }
        "bufferization.alloc_tensor" => match op.segments()? {
            [_, [copy], _] => machine.tensor(copy)?.into(),
            [dynamic, ..] => {
                let ty = op.tensor_type(&op.results[0])?;
                zeros(ty.element, &sizes(machine, &ty.shape, dynamic)?)?.into()
            }
        },
        _ => match (memref(machine, op)?, op.results[0].ty()) {
            (view, Type::MemRef(ty)) => view.of_type(ty)?.into(),
            (view, ty) if ty.is_unranked() => view.into(),
            _ => return Err(unsupported(op)),
        },
    };
    Ok(vec![result])
}

/// Runs an op whose result is a memref, which has yet to be checked against its type.
fn memref(machine: &Machine<'_>, op: &Op) -> Result<View> {
    let ty = || op.memref_type(&op.results[0]);
    let allocate = |dynamic: &[Value], lifetime| {
        View::allocate(ty()?, sizes(machine, &ty()?.shape, dynamic)?, lifetime)
    };
    match &*op.name {
        "memref.alloc" => allocate(op.segments::<2>()?[0], Lifetime::heap()),
        "memref.alloca" => allocate(op.segments::<2>()?[0], machine.frame.clone()),
        "memref.realloc" => {
            let old = machine.view(&op.operands[0])?;
            let new = allocate(&op.operands[1..], Lifetime::heap())?;
            let kept =
                |view: &View| View { sizes: vec![old.sizes[0].min(new.sizes[0])], ..view.clone() };
            kept(&new).assign(&kept(old).to_tensor()?)?;
            old.buffer.deallocate().map(|()| new)
        }
        "memref.get_global" => global(machine, op.require("name", Attribute::as_str)?),
        "bufferization.to_buffer" | "bufferization.clone" => {
            let numbers = machine.tensor(&op.operands[0])?;
            match ty() {
                Ok(ty) => View::holding(ty, &numbers, Lifetime::heap()),
                Err(_) => Ok(View::sharing(numbers, Lifetime::heap())),
            }
        }
        _ => match op.operands.first() {
            Some(source) => derive(machine, op, machine.view(source)?.clone()),
            None => Err(unsupported(op)),
        },
    }
}

fn global(machine: &Machine<'_>, name: &str) -> Result<View> {
    let mut globals = machine.session.globals.borrow_mut();
    if let Some(view) = globals.get(name) {
        return Ok(view.clone());
    }
    let op = machine.session.symbols[name];
    let Some(Attribute::Type(Type::MemRef(ty))) = op.property("type") else {
        return Err(unsupported(op));
    };
    let is_constant = op.property("constant").is_some();
    let lifetime = if is_constant { Lifetime::Constant } else { Lifetime::Global };
    let view = match op.property("initial_value") {
        Some(Attribute::Elements(value)) => View::holding(ty, &value.to_tensor()?, lifetime)?,
        None | Some(Attribute::Unit) => View::allocate(ty, from_static(&ty.shape), lifetime)?,
        Some(_) => return Err(unsupported(op)),
    };
    globals.insert(name.to_owned(), view.clone());
    Ok(view)
}

/// Runs an op that gives another view of the memory of `source`.
fn derive(machine: &Machine<'_>, op: &Op, source: View) -> Result<View> {
    let ty = || op.memref_type(&op.results[0]);
    Ok(match &*op.name {
        "memref.cast" | "memref.assume_alignment" => source,
        "memref.subview" => {
            let slice = Slice::of(op)?;
            let window = Window::new(machine, &slice, &source.sizes)?;
            let strides = zip(&source.strides, window.strides).map(|(a, b)| a.wrapping_mul(b));
            let kept = zip(strides, slice.dropped).filter(|(_, dropped)| !dropped);
            let strides = kept.map(|(stride, _)| stride).collect();
            View { offset: source.position(window.offsets), sizes: window.shape, strides, ..source }
        }
        "memref.reinterpret_cast" => {
            let [_, offsets, sizes, strides] = op.segments()?;
            let list = |name, dynamic| machine.resolve(&op.mixed(name, dynamic)?);
            let offset = list("static_offsets", offsets)?.first().copied().unwrap_or(0);
            let sizes = checked_sizes(list("static_sizes", sizes)?)?;
            let strides = list("static_strides", strides)?;
            op.expect_count("strides", strides.len(), sizes.len())?;
            View { offset, sizes, strides, ..source }
        }
        "memref.transpose" => {
            let order = &op.require("permutation", Attribute::as_map)?.results;
            let order = order.iter().filter_map(AffineExpr::as_dim);
            let (sizes, strides) = order.map(|at| (source.sizes[at], source.strides[at])).unzip();
            View { sizes, strides, ..source }
        }
        "memref.collapse_shape" | "memref.expand_shape" => {
            let groups = Reassociation::of(op)?;
            let sizes = reassociated(machine, &groups, &source.sizes, &ty()?.shape)?;
            View { strides: reassociated_strides(&groups, &source, &sizes)?, sizes, ..source }
        }
        "memref.reshape" => {
            let shape = machine.tensor(&op.operands[1])?;
            let sizes = checked_sizes((0..shape.len()).map(|at| shape.get(at).signed()))?;
            let count = |sizes| combined_size(sizes, 1, usize::saturating_mul);
            expect_shape(&[count(&source.sizes)?], &[count(&sizes)?])?;
            View { strides: row_major(&sizes), sizes, ..source }
        }
        "memref.view" => {
            let shift = Address::from(machine.scalar(&op.operands[1])?.signed());
            let sizes = sizes(machine, &ty()?.shape, &op.operands[2..])?;
            let (base, element) = (source.address([]) + 8 * shift, Element::of(&ty()?.element));
            View { base, offset: 0, strides: row_major(&sizes), sizes, element, ..source }
        }
        _ => return Err(unsupported(op)),
    })
}

/// The strides of `source` once its axes are merged or split to give these `sizes`.
fn reassociated_strides(
    view: &Reassociation<'_>,
    source: &View,
    sizes: &[usize],
) -> Result<Vec<i64>> {
    let mut strides = Vec::new();
    for (at, group) in view.groups.iter().enumerate() {
        if view.output_shape.is_some() {
            let steps = row_major(&sizes[group.clone()]).into_iter();
            strides.extend(steps.map(|step| step.wrapping_mul(source.strides[at])));
            continue;
        }
        let steps = zip(group.clone(), row_major(&source.sizes[group.clone()]));
        let moving: Vec<_> = steps.filter(|&(axis, _)| source.sizes[axis] > 1).collect();
        let stride = source.strides[moving.last().map_or(group.end - 1, |&(axis, _)| axis)];
        if moving.iter().any(|&(axis, step)| source.strides[axis] != step.wrapping_mul(stride)) {
            return Err(Error::runtime(format!("axes {group:?} are not contiguous")));
        }
        strides.push(stride);
    }
    // A memref without axes expands to unit axes.
    strides.resize(sizes.len(), 1);
    Ok(strides)
}

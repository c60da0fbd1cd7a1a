//! The `vector` dialect: the ops that make and rearrange lanes, and the way to the others.

use std::iter::{repeat_n, zip};
use std::sync::Arc;

use super::shape::{expect_indices, expect_trailing_indices, expect_type};
use super::{access, reduce};
use crate::Result;
use crate::ir::{Access, Attribute, Axis, ElementType, MemRefType, Op, Type, Value, VectorType};

/// The position that stands for any lane at all.
const POISON: i64 = -1;

pub(super) fn check(op: &Op) -> Result<()> {
    if let Some(access) = Access::of(op)? {
        return access::check(op, &access);
    }
    let operand = |at: usize| op.vector_type(&op.operands[at]);
    let result = || op.vector_type(&op.results[0]);
    let expect_results =
        |ty: &Type| op.results.iter().try_for_each(|it| expect_type(op, "a result", it, ty));
    match &op.name["vector.".len()..] {
        "reduction" | "multi_reduction" | "scan" | "outerproduct" | "contract" => reduce::check(op),
        "mask" => reduce::check_mask(op),
        "yield" => Ok(()),
        "print" => check_print(op),
        "vscale" => expect_results(&Type::INDEX),
        "step" => {
            op.expect_count("axes", result()?.shape.len(), 1)?;
            expect_results(&op.results[0].ty().with_element(ElementType::Index))
        }
        "create_mask" | "constant_mask" => {
            check_mask_sizes(op, result()?)?;
            expect_results(&op.results[0].ty().with_element(ElementType::BOOL))
        }
        "fma" => {
            let (ty, element) = (op.results[0].ty(), result()?.element);
            op.expect_types("operands", &op.operands, [ty; 3])?;
            expect_results(&ty.with_element(if element.is_float() {
                element
            } else {
                ElementType::F32
            }))
        }
        "from_elements" => check_lanes(op, result()?, &op.operands),
        "to_elements" => check_lanes(op, operand(0)?, &op.results),
        "extract" => check_position(op, operand(0)?, &op.results[0], 1),
        "insert" => {
            check_position(op, operand(1)?, &op.operands[0], 2)?;
            expect_results(op.operands[1].ty())
        }
        "scalable.extract" => check_scalable_part(op, operand(0)?, &op.results[0]),
        "scalable.insert" => {
            check_scalable_part(op, operand(1)?, &op.operands[0])?;
            expect_results(op.operands[1].ty())
        }
        "insert_strided_slice" => {
            let (part, whole) = (operand(0)?, operand(1)?);
            let offsets = op.require("offsets", Attribute::as_ints)?;
            op.expect_count("offsets", offsets.len(), whole.shape.len())?;
            let leading = whole.shape.len().saturating_sub(part.shape.len());
            let sizes: Vec<_> = repeat_n((1, false), leading).chain(part.axes()).collect();
            check_window(op, whole, &offsets, &sizes, part.shape.len())?;
            expect_type(
                op,
                "a slice",
                &op.operands[0],
                &Type::of_axes(part.axes(), whole.element),
            )?;
            expect_results(op.operands[1].ty())
        }
        "broadcast" => check_broadcast(op, result()?),
        "type_cast" => expect_results(&whole_as_vector(op)?),
        _ => expect_results(&rearranged_type(op, operand(0)?, result()?)?),
    }
}

/// The type that the results of an op must have, where that follows from its `source`.
fn rearranged_type(op: &Op, source: &VectorType, result: &VectorType) -> Result<Type> {
    let mut axes = source.axes();
    let cannot =
        || op.invalid(format!("cannot take {} to {}", op.operands[0].ty(), op.results[0].ty()));
    match &op.name["vector.".len()..] {
        "shape_cast" => {
            let scalable = |ty: &VectorType| ty.scalable.iter().filter(|&&is| is).count();
            if (lanes(source), scalable(source)) != (lanes(result), scalable(result)) {
                return Err(cannot());
            }
            axes = result.axes();
        }
        "bitcast" => {
            let (from, to) = (u64::from(source.element.bits()), u64::from(result.element.bits()));
            match axes.last_mut() {
                Some((size, _)) if (*size * from).is_multiple_of(to) => *size = *size * from / to,
                None if from == to => {}
                _ => return Err(cannot()),
            }
            return Ok(Type::of_axes(axes, result.element));
        }
        "transpose" => {
            axes = op.permutation("permutation", axes.len())?.iter().map(|&at| axes[at]).collect();
        }
        "interleave" => {
            expect_type(op, "an operand", &op.operands[1], op.operands[0].ty())?;
            let (size, scalable) = axes.pop().unwrap_or((1, false));
            axes.push((2 * size, scalable));
        }
        "deinterleave" => {
            axes.last_mut().filter(|(size, _)| size.is_multiple_of(2)).ok_or_else(cannot)?.0 /= 2;
        }
        "shuffle" => {
            let rows = |ty: &VectorType| ty.shape.first().copied().unwrap_or(1);
            let second = op.vector_type(&op.operands[1])?;
            let mut alike: Vec<_> = source.shape.iter().map(|&size| (size, false)).collect();
            expect_type(
                op,
                "an operand",
                &op.operands[0],
                &Type::of_axes(alike.clone(), source.element),
            )?;
            alike.iter_mut().take(1).for_each(|axis| axis.0 = rows(second));
            expect_type(op, "an operand", &op.operands[1], &Type::of_axes(alike, source.element))?;
            let mask = op.require("mask", Attribute::as_ints)?;
            let count = rows(source) + rows(second);
            mask.iter().try_for_each(|&row| expect_position(op, row, count))?;
            axes.splice(..axes.len().min(1), [(mask.len() as u64, false)]);
        }
        _ => {
            let offsets = op.require("offsets", Attribute::as_ints)?;
            let sizes = op.require("sizes", Attribute::as_ints)?;
            op.expect_count("sizes", sizes.len(), offsets.len())?;
            op.expect_count("offsets", offsets.len(), offsets.len().min(axes.len()))?;
            zip(&mut axes, sizes).for_each(|(axis, size)| axis.0 = size as u64);
            check_window(op, source, &offsets, &axes[..offsets.len()], offsets.len())?;
        }
    }
    Ok(Type::of_axes(axes, source.element))
}

fn lanes(vector: &VectorType) -> u64 {
    vector.shape.iter().product()
}

fn expect_position(op: &Op, position: i64, size: u64) -> Result<()> {
    if (POISON..size as i64).contains(&position) {
        return Ok(());
    }
    Err(op.invalid(format!("has position {position}, expected one in 0..{size}")))
}

fn check_print(op: &Op) -> Result<()> {
    const MARKS: [&str; 5] = ["no_punctuation", "newline", "comma", "open", "close"];
    op.require("punctuation", |mark| mark.as_str().filter(|mark| MARKS.contains(mark)))?;
    let most = usize::from(op.property("stringLiteral").is_none());
    op.expect_count("operands", op.operands.len(), op.operands.len().min(most))?;
    let mut arrays = op.operands.iter().filter(|value| value.ty().sizes().is_some());
    arrays.try_for_each(|value| op.vector_type(value).map(drop))
}

fn check_mask_sizes(op: &Op, mask: &VectorType) -> Result<()> {
    // A mask without axes takes the size of its one lane.
    let mut axes = mask.axes();
    axes.resize(axes.len().max(1), (1, false));
    if op.name == "vector.create_mask" {
        return expect_indices(op, "sizes", &op.operands, axes.len());
    }
    let sizes = op.require("mask_dim_sizes", Attribute::as_ints)?;
    op.expect_count("sizes", sizes.len(), axes.len())?;
    let fits = |(&size, (whole, scalable)): (&i64, Axis)| match scalable {
        true => size == 0 || size as u64 == whole,
        false => size as u64 <= whole,
    };
    op.require("mask_dim_sizes", |_| zip(&sizes, axes).all(fits).then_some(()))
}

/// Checks that `numbers` are one for each lane of `vector`.
fn check_lanes(op: &Op, vector: &VectorType, numbers: &[Value]) -> Result<()> {
    if vector.scalable.contains(&true) {
        return Err(op.invalid("cannot list the lanes of a scalable vector"));
    }
    op.expect_count("elements", numbers.len(), lanes(vector) as usize)?;
    numbers.iter().try_for_each(|it| expect_type(op, "an element", it, &vector.element.into()))
}

/// Checks that `part` is what lies at the op's position in `whole`. The operands from `first` on
/// are the dynamic parts of that position.
fn check_position(op: &Op, whole: &VectorType, part: &Value, first: usize) -> Result<()> {
    expect_trailing_indices(op, first)?;
    let position = op.mixed("static_position", &op.operands[first..])?;
    op.expect_count("indices", position.len(), position.len().min(whole.shape.len()))?;
    for (at, &size) in zip(&position, &whole.shape) {
        at.as_static().map_or(Ok(()), |at| expect_position(op, at, size))?;
    }
    let expected = whole.inner(position.len());
    // A vector of one lane may stand for a number.
    let is_single = |ty: &VectorType| {
        ty.element == whole.element && ty.axes().iter().all(|&axis| axis == (1, false))
    };
    if expected.as_scalar().is_some() && part.ty().as_vector().is_some_and(is_single) {
        return Ok(());
    }
    expect_type(op, "a part", part, &expected)
}

fn check_scalable_part(op: &Op, whole: &VectorType, part: &Value) -> Result<()> {
    let axes = op.vector_type(part)?.axes();
    op.expect_count("axes", whole.shape.len(), 1)?;
    op.expect_count("axes", axes.len(), 1)?;
    op.require("pos", |at| at.as_int().filter(|&at| at >= 0 && at % axes[0].0 as i64 == 0))?;
    expect_type(op, "a part", part, &Type::of_axes(axes, whole.element))
}

/// Checks that a slice of these `sizes` lies within `whole`, and has `strides` strides of 1.
fn check_window(
    op: &Op,
    whole: &VectorType,
    offsets: &[i64],
    sizes: &[Axis],
    strides: usize,
) -> Result<()> {
    op.require("strides", |list| list.as_ints().filter(|list| *list == vec![1; strides]))?;
    op.expect_count("axes in its slice", sizes.len(), offsets.len())?;
    for (axis, (&offset, &(size, scalable))) in zip(offsets, sizes).enumerate() {
        let within = (offset as u64).checked_add(size).is_some_and(|end| end <= whole.shape[axis]);
        // A scalable axis is taken whole or, where the slice has no such axis, at one position.
        let is_whole = (size, scalable) == whole.axis(axis);
        let is_dropped = axis + strides < sizes.len();
        if !within || !(is_whole || is_dropped || !(scalable || whole.scalable[axis])) {
            return Err(op.invalid(format!("has a slice that does not fit axis {axis}")));
        }
    }
    Ok(())
}

fn check_broadcast(op: &Op, result: &VectorType) -> Result<()> {
    let source = op.operands[0].ty();
    let (from, to) = (source.as_vector().map_or(Vec::new(), VectorType::axes), result.axes());
    let stretches =
        zip(from.iter().rev(), to.iter().rev()).all(|(a, b)| a == b || *a == (1, false));
    let is_number = source.sizes().is_none() && source.element() == Some(result.element);
    if is_number && stretches && from.len() <= to.len() {
        return Ok(());
    }
    Err(op.invalid(format!("cannot take {source} to {}", op.results[0].ty())))
}

/// The result of a `vector.type_cast`: the memref whose one element holds all of the source.
fn whole_as_vector(op: &Op) -> Result<Type> {
    let (source, ty) = (op.memref_type(&op.operands[0])?, op.operands[0].ty());
    let is_contiguous = source.strided() == MemRefType { layout: None, ..source.clone() }.strided();
    let outer: Option<Vec<_>> = source.shape.iter().map(|size| Some(((*size)?, false))).collect();
    let (Some(outer), Some(element), true) = (outer, ty.element(), is_contiguous) else {
        return Err(op.invalid(format!("expected a static, contiguous memref, found {ty}")));
    };
    let inner = source.element.as_vector().map_or(Vec::new(), VectorType::axes);
    let axes = [outer, inner].concat();
    // The result may keep some leading axes for itself.
    let kept = op.memref_type(&op.results[0])?.shape.len().min(source.shape.len());
    let element = Type::of_axes(axes[kept..].to_vec(), element);
    Ok(Type::MemRef(Arc::new(MemRefType {
        shape: source.shape[..kept].to_vec(),
        element,
        layout: None,
    })))
}

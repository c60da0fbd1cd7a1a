//! Between the memrefs that stand for tensors and the memrefs and vectors of a user's program.

use std::sync::Arc;

use itertools::Itertools;

use crate::ir::{Builder, MemRefType, Mixed, Op, Plain, Scalar, Strided, Type, Value};
use crate::{Error, Result};

/// `value` as a `ty` that differs at most in the sign of its numbers, or in bits that are padding.
pub(super) fn retyped(b: &mut Builder, value: Value, ty: &Type) -> Value {
    if value.ty() == ty {
        return value;
    }
    b.value(Op::new("builtin.unrealized_conversion_cast", [value], [ty.clone()]))
}

/// The type of a memref with the shape and the elements of a tensor type. Other types stay.
pub(super) fn as_memref(ty: &Type) -> Type {
    match ty {
        Type::Tensor(tensor) => Type::memref(tensor.shape.clone(), tensor.element),
        Type::Opaque(text) if text.starts_with("tensor<*x") => {
            Type::Opaque(text.replacen("tensor", "memref", 1).into())
        }
        other => other.clone(),
    }
}

/// A fresh copy of `source` as a memref of type `ty`, of which at least one must be ranked.
pub(super) fn copy_as(b: &mut Builder, source: &Value, ty: &Type) -> Result<Value> {
    let refused = || Error::unsupported(format!("cannot copy a `{}` to a `{ty}`", source.ty()));
    let Some(memref) = ty.as_memref() else {
        let dense =
            MemRefType { layout: None, ..source.ty().as_memref().ok_or_else(refused)?.clone() };
        let copy = copy_as(b, source, &Type::MemRef(Arc::new(dense)))?;
        return Ok(b.value(Op::new("memref.cast", [copy], [ty.clone()])));
    };
    let source = match source.ty() {
        Type::MemRef(_) => source.clone(),
        _ => ranked(b, source, memref),
    };
    let size = |(axis, size): (usize, &Option<u64>)| match *size {
        Some(size) => Mixed::Static(size as i64),
        None => Mixed::Dynamic(b.size(&source, axis)),
    };
    let sizes = memref.shape.iter().enumerate().map(size).collect_vec();
    let copy = allocate(b, memref, &sizes).ok_or_else(refused)?;
    b.push(Op::new("memref.copy", [source, copy.clone()], []));
    Ok(copy)
}

/// An unranked `source`, checked to have the shape of `memref`, in whatever layout it has.
fn ranked(b: &mut Builder, source: &Value, memref: &MemRefType) -> Value {
    let expect = |b: &mut Builder, found: Value, wanted: u64| {
        let wanted = b.constant(Scalar::index(wanted as i64));
        b.assert_equal([found, wanted], "a cast changes the shape of its operand");
    };
    let rank = b.value(Op::new("memref.rank", [source.clone()], [Type::INDEX]));
    expect(b, rank, memref.shape.len() as u64);
    for (axis, declared) in memref.shape.iter().enumerate() {
        if let Some(declared) = *declared {
            let size = b.size(source, axis);
            expect(b, size, declared);
        }
    }
    let layout = Some(Strided { strides: vec![None; memref.shape.len()], offset: None });
    let ty = Type::MemRef(Arc::new(MemRefType { layout, ..memref.clone() }));
    b.value(Op::new("memref.cast", [source.clone()], [ty]))
}

/// Fresh memory of type `memref`. `None` if its layout reaches backwards.
pub(super) fn allocate(b: &mut Builder, memref: &MemRefType, sizes: &[Mixed]) -> Option<Value> {
    let (ty, (static_sizes, dynamic)) =
        (Type::MemRef(Arc::new(memref.clone())), Mixed::split(sizes));
    let Some(layout) = &memref.layout else {
        return Some(b.value(Op::segmented("memref.alloc", &[&dynamic, &[]], [ty])));
    };
    if layout.strides.iter().chain([&layout.offset]).flatten().any(|&number| number < 0) {
        return None;
    }
    // Each stride that is left open steps over all that the axes before it span.
    let [zero, one] = [0, 1].map(|number| b.constant(Scalar::index(number)));
    let (mut span, mut strides) = (one.clone(), vec![Mixed::Static(0); sizes.len()]);
    for axis in (0..sizes.len()).rev().sorted_by_key(|&axis| layout.strides[axis].is_none()) {
        strides[axis] = layout.strides[axis].map_or(Mixed::Dynamic(span.clone()), Mixed::Static);
        let (size, stride) = (b.index(&sizes[axis]), b.index(&strides[axis]));
        let steps = b.apply(Plain::SubI, &[size, one.clone()]);
        let steps = b.apply(Plain::MaxSI, &[steps, zero.clone()]);
        let reach = b.apply(Plain::MulI, &[steps, stride]);
        span = b.apply(Plain::AddI, &[span, reach]);
    }
    let offset = layout.offset.map_or(Mixed::Dynamic(zero), Mixed::Static);
    let start = b.index(&offset);
    let length = Mixed::Dynamic(b.apply(Plain::AddI, &[span, start]));
    let flat = MemRefType { shape: vec![None], element: memref.element.clone(), layout: None };
    let memory = allocate(b, &flat, &[length])?;
    let [offsets, strides] = [Mixed::split(&[offset]), Mixed::split(&strides)];
    let view = Op::segmented(
        "memref.reinterpret_cast",
        &[&[memory], &offsets.1, &dynamic, &strides.1],
        [ty],
    )
    .with("static_offsets", offsets.0)
    .with("static_sizes", static_sizes)
    .with("static_strides", strides.0);
    Some(b.value(view))
}

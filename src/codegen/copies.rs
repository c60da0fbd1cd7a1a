//! Between the memrefs that stand for tensors and the memrefs and vectors of a user's program.

use std::sync::Arc;

use itertools::{Itertools, izip};

use super::block::lowered;
use crate::ir::{
    AffineMap, Attribute, Builder, Function, MemRefType, Mixed, Module, Op, Plain, Scalar, Type,
    Value,
};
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
        let ranked =
            MemRefType { layout: None, ..source.ty().as_memref().ok_or_else(refused)?.clone() };
        let copy = copy_as(b, source, &Type::MemRef(Arc::new(ranked)))?;
        return Ok(b.value(Op::new("memref.cast", [copy], [ty.clone()])));
    };
    let source = match source.ty() {
        Type::MemRef(_) => source.clone(),
        _ => b.value(Op::new("memref.cast", [source.clone()], [any_layout(memref)])),
    };
    let size = |(axis, size): (i64, &Option<u64>)| match *size {
        Some(size) => Mixed::Static(size as i64),
        None => {
            let axis = b.constant(Scalar::index(axis));
            Mixed::Dynamic(b.value(Op::new("memref.dim", [source.clone(), axis], [Type::INDEX])))
        }
    };
    let sizes = (0..).zip(&memref.shape).map(size).collect_vec();
    let copy = allocate(b, memref, &sizes).ok_or_else(refused)?;
    b.push(Op::new("memref.copy", [source, copy.clone()], []));
    Ok(copy)
}

fn any_layout(memref: &MemRefType) -> Type {
    let layout = Some(crate::ir::Strided { strides: vec![None; memref.shape.len()], offset: None });
    Type::MemRef(Arc::new(MemRefType { layout, ..memref.clone() }))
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

/// The scalar or tensor type in which a caller passes or receives a value of type `ty`.
pub(crate) fn carrier(ty: &Type) -> Type {
    match (ty, ty.element()) {
        (Type::Vector(vector), _) => {
            Type::tensor(vector.shape.iter().copied().map(Some).collect_vec(), vector.element)
        }
        (Type::MemRef(memref), Some(element)) if memref.element.as_scalar().is_some() => {
            Type::tensor(memref.shape.clone(), element)
        }
        _ => ty.clone(),
    }
}

/// Puts a function that takes and returns [`carrier`]s in front of the generated entry, unless the
/// `source` of that had only those. It copies, so a function may write to the memrefs that it takes.
pub(crate) fn adapt_entry(module: &mut Module, source: Function<'_>) -> Result<()> {
    let is_entry = |op: &&mut Op| Function::of(op).is_some_and(|it| it.name == source.name);
    let entry = module.ops.iter_mut().find(is_entry).ok_or_else(|| Error::internal("no entry"))?;
    let Some(Attribute::Signature(inputs, results)) = entry.property("function_type").cloned()
    else {
        return Err(Error::internal("the entry has no type"));
    };
    let types = || izip!(source.inputs.iter().chain(source.results), inputs.iter().chain(&results));
    if types().all(|(ty, generated)| carrier(ty) == *ty && lowered(ty) == *generated) {
        return Ok(());
    }
    if let Some((ty, _)) =
        types().find(|(ty, _)| !matches!(carrier(ty), Type::Tensor(_) | Type::Scalar(_)))
    {
        let message = format!("a value of type `{ty}` cannot be passed as a tensor");
        return Err(Error::unsupported(message).at(source.op.position));
    }
    // The copies of results must be checked as the entry's own accesses are.
    let discardable = entry.discardable.clone();
    let name = format!("{}.inner", source.name);
    entry.properties.insert("sym_name".to_owned(), Attribute::String(name.as_str().into()));
    entry.properties.insert("sym_visibility".to_owned(), Attribute::String("private".into()));

    let mut b = Builder::at(source.op.position);
    let arguments = source.inputs.iter().map(|ty| Value::new(lowered(&carrier(ty)))).collect_vec();
    let pass = |(value, ty, generated): (&Value, &Type, &Type)| match ty {
        Type::MemRef(_) | Type::Vector(_) => {
            let memref = retyped(&mut b, value.clone(), &as_memref(&carrier(ty)));
            let Type::Vector(vector) = ty else { return copy_as(&mut b, &memref, ty) };
            let (start, padding) =
                (origin(&mut b, &memref), b.constant(Scalar::zero(vector.element)));
            let read = Op::segmented(
                "vector.transfer_read",
                &[&[memref], &start, &[padding], &[]],
                [ty.clone()],
            );
            Ok(b.value(in_order(read, start.len())))
        }
        _ => Ok(retyped(&mut b, value.clone(), generated)),
    };
    let passed: Vec<_> = izip!(&arguments, source.inputs, &inputs).map(pass).try_collect()?;
    let returned = b.push(Op::call(&name, passed, results)).to_vec();
    let receive = |(value, ty): (Value, &Type)| -> Result<Value> {
        let memref = as_memref(&carrier(ty));
        let value = match ty {
            Type::MemRef(_) => copy_as(&mut b, &value, &memref)?,
            Type::Vector(_) => {
                let memory = b.value(Op::segmented("memref.alloc", &[&[], &[]], [memref]));
                let start = origin(&mut b, &memory);
                let operands = [&[value][..], std::slice::from_ref(&memory), &start, &[]];
                b.push(in_order(
                    Op::segmented("vector.transfer_write", &operands, []),
                    start.len(),
                ));
                memory
            }
            _ => value,
        };
        Ok(retyped(&mut b, value, &lowered(&carrier(ty))))
    };
    let returned: Vec<_> = izip!(returned, source.results).map(receive).try_collect()?;
    b.push(Op::new("func.return", returned, []));
    module.ops.push(Op { discardable, ..Function::build(source.name, true, b.finish(arguments)) });
    Ok(())
}

/// The indices of the first element of `memref`.
fn origin(b: &mut Builder, memref: &Value) -> Vec<Value> {
    vec![b.constant(Scalar::index(0)); memref.ty().as_memref().map_or(0, |it| it.shape.len())]
}

fn in_order(transfer: Op, rank: usize) -> Op {
    transfer.with("permutation_map", Attribute::Map(AffineMap::identity(rank)))
}

//! Calling with tensors a function that takes or returns memrefs or vectors.

use itertools::{Itertools, izip};

use super::block::lowered;
use super::copies::{as_memref, copy_as, retyped};
use crate::ir::{AffineMap, Attribute, Builder, Function, Module, Op, Scalar, Type, Value};
use crate::{Error, Result};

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
    let passed: Vec<_> = izip!(&arguments, source.inputs, &inputs)
        .map(|(value, ty, generated)| from_carrier(&mut b, value, ty, generated))
        .try_collect()?;
    let returned = b.push(Op::call(&name, passed, results)).to_vec();
    let returned: Vec<_> = izip!(returned, source.results)
        .map(|(value, ty)| to_carrier(&mut b, value, ty))
        .try_collect()?;
    b.push(Op::new("func.return", returned, []));
    module.ops.push(Op { discardable, ..Function::build(source.name, true, b.finish(arguments)) });
    Ok(())
}

/// The argument of type `ty` that `value` carries, which the entry takes as a `generated`.
fn from_carrier(b: &mut Builder, value: &Value, ty: &Type, generated: &Type) -> Result<Value> {
    if !matches!(ty, Type::MemRef(_) | Type::Vector(_)) {
        return Ok(retyped(b, value.clone(), generated));
    }
    let memref = retyped(b, value.clone(), &as_memref(&carrier(ty)));
    let Type::Vector(vector) = ty else { return copy_as(b, &memref, ty) };
    let (start, padding) = (origin(b, &memref), b.constant(Scalar::zero(vector.element)));
    let operands = [&[memref][..], &start, &[padding], &[]];
    let read = Op::segmented("vector.transfer_read", &operands, [ty.clone()]);
    Ok(b.value(in_order(read, start.len())))
}

/// What carries `value`, a result of type `ty`, to the caller.
fn to_carrier(b: &mut Builder, value: Value, ty: &Type) -> Result<Value> {
    let memref = as_memref(&carrier(ty));
    let value = match ty {
        Type::MemRef(_) => copy_as(b, &value, &memref)?,
        Type::Vector(_) => {
            let memory = b.value(Op::segmented("memref.alloc", &[&[], &[]], [memref]));
            let start = origin(b, &memory);
            let operands = [&[value][..], std::slice::from_ref(&memory), &start, &[]];
            b.push(in_order(Op::segmented("vector.transfer_write", &operands, []), start.len()));
            memory
        }
        _ => value,
    };
    Ok(retyped(b, value, &lowered(&carrier(ty))))
}

/// The indices of the first element of `memref`.
fn origin(b: &mut Builder, memref: &Value) -> Vec<Value> {
    vec![b.constant(Scalar::index(0)); memref.ty().as_memref().map_or(0, |it| it.shape.len())]
}

fn in_order(transfer: Op, rank: usize) -> Op {
    transfer.with("permutation_map", Attribute::Map(AffineMap::identity(rank)))
}

//! The pieces that stand for a value of each type.

use std::iter;

use super::malformed;
use crate::ir::{ElementType, MemRefType, Op, Type};
use crate::llvm::text::{Lane, Ty};
use crate::{Error, Result};

/// Far above any register, and below where LLVM's instruction selection gives up.
const MAX_LANES: u64 = 1 << 12;

pub(super) fn lane(element: ElementType) -> Lane {
    match element {
        ElementType::F32 => Lane::Float,
        ElementType::F64 => Lane::Double,
        _ => Lane::Int(element.bits()),
    }
}

pub(super) fn unsupported_type(ty: &Type) -> Error {
    Error::unsupported(format!("the type `{ty}` cannot be lowered to LLVM"))
}

/// The one piece of a scalar or a vector.
pub(super) fn register_type(ty: &Type) -> Result<Ty> {
    match ty {
        Type::Scalar(element) => Ok(Ty::scalar(lane(*element))),
        Type::Vector(vector) => match (&vector.shape[..], &vector.scalable[..]) {
            (&[lanes @ 1..=MAX_LANES], [false]) => {
                Ok(Ty::vector(lanes as u32, lane(vector.element)))
            }
            _ => Err(unsupported_type(ty)),
        },
        _ => Err(unsupported_type(ty)),
    }
}

/// The piece of an op's only result.
pub(super) fn result_type(op: &Op) -> Result<Ty> {
    let [result] = &op.results[..] else { return Err(malformed(op)) };
    register_type(result.ty())
}

/// A memref's offset, sizes and strides, as far as its type spells them. `None` is dynamic.
///
/// The identity layout spells the sizes alone: the rest follows from them.
pub(super) fn extents(ty: &MemRefType) -> impl Iterator<Item = Option<i64>> {
    let offset = ty.layout.iter().map(|layout| layout.offset);
    let sizes = ty.shape.iter().map(|size| size.map(|size| size as i64));
    offset.chain(sizes).chain(ty.layout.iter().flat_map(|layout| layout.strides.iter().copied()))
}

pub(super) fn piece_count(ty: &Type) -> usize {
    1 + ty.as_memref().map_or(0, |memref| extents(memref).filter(Option::is_none).count())
}

/// The pieces of values of all `types`, end to end.
pub(super) fn piece_types<'a>(types: impl IntoIterator<Item = &'a Type>) -> Result<Vec<Ty>> {
    let mut pieces = Vec::new();
    for ty in types {
        let holds_scalars = ty.as_memref().is_some_and(|it| it.element.as_scalar().is_some());
        pieces.push(if holds_scalars { Ty::PTR } else { register_type(ty)? });
        pieces.extend(iter::repeat_n(Ty::I64, piece_count(ty) - 1));
    }
    Ok(pieces)
}

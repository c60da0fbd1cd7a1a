//! The pieces that stand for a value of each type.

use std::iter;

use super::bounds::Bounds;
use super::rows::Shape;
use crate::ir::{ElementType, Function, MemRefType, Op, Type, VectorType};
use crate::llvm::symbols::BY_USER;
use crate::llvm::text::{Lane, Operand, Ty};
use crate::{Error, Result};

/// A vector lives in registers, which LLVM takes more than linear time to assign.
const MAX_LANES: u64 = 1 << 14;
const MAX_ROWS: u64 = 1 << 12;

/// The lanes for each unit of `vscale` that LLVM can select SVE instructions for, if they are a
/// power of two.
const SCALABLE_LANES: std::ops::RangeInclusive<u64> = 2..=64;

/// An unranked memref is held by value, so that it can outlive the function that made it: as its
/// address, offset and rank, and then this many sizes and as many strides.
pub(super) const MAX_UNRANKED_AXES: usize = 8;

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

/// The element type of a `memref<*x...>`.
pub(super) fn unranked_element(ty: &Type) -> Option<ElementType> {
    use ElementType::*;
    let Type::Opaque(text) = ty else { return None };
    let name = text.strip_prefix("memref<*x")?.strip_suffix('>')?;
    let integers = (1..=64).flat_map(|bits| [Int(bits), Signed(bits), Unsigned(bits)]);
    [F32, F64, F16, BF16, Index].into_iter().chain(integers).find(|it| it.to_string() == name)
}

pub(super) fn is_memref(ty: &Type) -> bool {
    ty.as_memref().is_some() || unranked_element(ty).is_some()
}

/// How types are lowered.
#[derive(Clone, Copy)]
pub(in crate::llvm) struct Types {
    /// Whether `vscale` is the CPU's. Otherwise it is 1.
    pub(super) scalable: bool,
    /// Whether the pieces of a memref end in its [`Bounds`].
    pub(super) bounded: bool,
}

impl Types {
    /// How they are lowered in `function`.
    pub(super) fn inside(self, function: Function<'_>) -> Self {
        Self { bounded: function.op.discardable.contains_key(BY_USER), ..self }
    }

    fn count(self, ty: &Type) -> usize {
        piece_count(ty) + if self.bounded && is_memref(ty) { Bounds::PIECES } else { 0 }
    }

    /// Each of `types` with its own among `pieces`, which must have been checked against them.
    pub(super) fn deal<'a>(
        self,
        types: impl IntoIterator<Item = &'a Type>,
        mut pieces: &[Operand],
    ) -> impl Iterator<Item = (&'a Type, &[Operand])> {
        types.into_iter().map(move |ty| {
            let own;
            (own, pieces) = pieces.split_at(self.count(ty));
            (ty, own)
        })
    }

    /// The rows of a vector, or of a scalar.
    pub(super) fn shape(self, ty: &Type) -> Result<Shape> {
        let VectorType { shape, scalable, element } = match ty {
            Type::Scalar(element) => {
                return Ok(Shape { axes: Vec::new(), row: Ty::scalar(lane(*element)) });
            }
            Type::Vector(vector) => &**vector,
            _ => return Err(unsupported_type(ty)),
        };
        let lanes = shape.last().copied().unwrap_or(1);
        let total = shape.iter().fold(1, |total: u64, &size| total.saturating_mul(size));
        if total == 0 || total > MAX_LANES || total / lanes > MAX_ROWS {
            return Err(Error::unsupported(format!(
                "the type `{ty}` cannot be lowered to LLVM: a vector may have 1 to {MAX_LANES} \
                 lanes, in at most {MAX_ROWS} rows"
            )));
        }
        let mut row = Ty::vector(lanes as u32, lane(*element));
        if let Some(axis) = scalable.iter().position(|&is| is && self.scalable) {
            let whole_lanes = row.stored() == row || row.lane == Lane::Int(1);
            let selectable = SCALABLE_LANES.contains(&lanes) && lanes.is_power_of_two();
            if axis + 1 < shape.len() || !whole_lanes || !selectable {
                return Err(Error::unsupported(format!("SVE has no form for `{ty}`")));
            }
            row.scalable = true;
        }
        Ok(Shape { axes: shape.iter().map(|&size| size as usize).collect(), row })
    }

    /// The shape of an op's only result.
    pub(super) fn result(self, op: &Op) -> Result<Shape> {
        self.shape(op.only_result()?.ty())
    }

    /// The pieces of values of all `types`, end to end.
    pub(super) fn pieces<'a>(self, types: impl IntoIterator<Item = &'a Type>) -> Result<Vec<Ty>> {
        let mut pieces = Vec::new();
        for ty in types {
            let (first, rest) = match ty {
                Type::MemRef(memref) if self.shape(&memref.element)?.row.scalable => {
                    return Err(Error::unsupported(format!("SVE has no form for `{ty}`")));
                }
                _ if is_memref(ty) => (Ty::PTR, Ty::I64),
                _ => self.shape(ty).map(|shape| (shape.row, shape.row))?,
            };
            pieces.extend(iter::once(first).chain(iter::repeat_n(rest, self.count(ty) - 1)));
        }
        Ok(pieces)
    }
}

/// A memref's offset, sizes and strides, as far as its type spells them. `None` is dynamic.
///
/// The identity layout spells the sizes alone: the rest follows from them.
pub(super) fn extents(ty: &MemRefType) -> impl Iterator<Item = Option<i64>> {
    let offset = ty.layout.iter().map(|layout| layout.offset);
    let sizes = ty.shape.iter().map(|size| size.map(|size| size as i64));
    offset.chain(sizes).chain(ty.layout.iter().flat_map(|layout| layout.strides.iter().copied()))
}

/// How many pieces a type has without bounds, if it can be lowered.
pub(super) fn piece_count(ty: &Type) -> usize {
    match ty {
        Type::MemRef(memref) => 1 + extents(memref).filter(Option::is_none).count(),
        Type::Vector(vector) => vector.shape.iter().rev().skip(1).product::<u64>() as usize,
        Type::Opaque(_) => 3 + 2 * MAX_UNRANKED_AXES,
        _ => 1,
    }
}

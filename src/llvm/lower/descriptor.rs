//! Where the elements of a memref lie.

use std::iter;

use super::bounds::Bounds;
use super::types::{
    MAX_UNRANKED_AXES, extents, lane, piece_count, unranked_element, unsupported_type,
};
use crate::ir::{ElementType, Type};
use crate::llvm::abi::stored_shape;
use crate::llvm::text::{Builder, Lane, Operand, Ty, index};
use crate::{Error, Result};

/// All that is known of a memref. What its type fixes is a constant here.
#[derive(Clone)]
pub(super) struct Descriptor {
    /// A scalar or a vector type.
    pub(super) element: Type,
    pub(super) base: Operand,
    /// In elements, as the strides are.
    pub(super) offset: Operand,
    pub(super) sizes: Vec<Operand>,
    pub(super) strides: Vec<Operand>,
    /// Only in a function that a user wrote.
    pub(super) bounds: Option<Bounds>,
}

/// The strides of a row-major box of these `sizes`, in which the last axis has the stride `last`.
pub(super) fn row_major(b: &Builder, sizes: &[Operand], last: Operand) -> Vec<Operand> {
    let mut strides = vec![last; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = b.times(strides[axis], sizes[axis]);
    }
    strides
}

fn lane_of(element: &Type) -> Lane {
    lane(element.element().unwrap_or(ElementType::Index))
}

/// How many numbers one element takes up.
fn span(element: &Type) -> usize {
    stored_shape(element).into_iter().product::<u64>() as usize
}

pub(super) fn element_bytes(element: &Type) -> usize {
    span(element) * lane_of(element).bytes() as usize
}

impl Descriptor {
    /// Reads the pieces of a memref of type `ty`. An unranked one gives all the axes it has room for.
    pub(super) fn from_pieces(b: &Builder, ty: &Type, pieces: &[Operand]) -> Result<Self> {
        let (pieces, bounds) = pieces.split_at(piece_count(ty));
        let (base, bounds) = (pieces[0], Bounds::from_pieces(bounds));
        if let Some(element) = unranked_element(ty) {
            let (sizes, strides) = pieces[3..].split_at(MAX_UNRANKED_AXES);
            let (element, sizes, strides) = (element.into(), sizes.into(), strides.into());
            return Ok(Self { element, base, offset: pieces[1], sizes, strides, bounds });
        }
        let ty = ty.as_memref().ok_or_else(|| unsupported_type(ty))?;
        let (element, mut dynamic) = (ty.element.clone(), pieces[1..].iter().copied());
        let extent = |known: Option<i64>| known.map(|n| Ty::I64.int(n)).or_else(|| dynamic.next());
        let mut sizes: Vec<_> = extents(ty).filter_map(extent).collect();
        if ty.layout.is_some() {
            let (offset, strides) = (sizes.remove(0), sizes.split_off(ty.shape.len()));
            return Ok(Self { element, base, offset, sizes, strides, bounds });
        }
        Ok(Self {
            element,
            base,
            offset: index(0),
            strides: row_major(b, &sizes, index(1)),
            sizes,
            bounds,
        })
    }

    /// Its pieces as a memref of type `ty`, whose static parts are taken on trust.
    pub(super) fn to_pieces(&self, ty: &Type) -> Result<Vec<Operand>> {
        let Self { base, offset, sizes, strides, .. } = self;
        let bounds = Vec::from_iter(self.bounds.into_iter().flat_map(Bounds::pieces));
        if unranked_element(ty).is_some() {
            let unused = MAX_UNRANKED_AXES.checked_sub(sizes.len()).ok_or_else(|| {
                Error::unsupported(format!("an unranked memref may have {MAX_UNRANKED_AXES} axes"))
            })?;
            let ones = &vec![index(1); unused][..];
            return Ok([
                &[*base, *offset, index(sizes.len())],
                &sizes[..],
                ones,
                strides,
                ones,
                &bounds,
            ]
            .concat());
        }
        let ty = ty.as_memref().ok_or_else(|| unsupported_type(ty))?;
        if [sizes.len(), strides.len()] != [ty.shape.len(); 2] {
            return Err(Error::invalid("a memref does not have the rank that is declared for it"));
        }
        let all = match ty.layout {
            Some(_) => [&[*offset], &sizes[..], &strides[..]].concat(),
            None => sizes.clone(),
        };
        let dynamic = extents(ty).zip(all).filter(|(known, _)| known.is_none());
        Ok(iter::once(*base).chain(dynamic.map(|(_, extent)| extent)).chain(bounds).collect())
    }

    /// The type of each number in it.
    pub(super) fn lane(&self) -> Lane {
        lane_of(&self.element)
    }

    /// The same memory as a memref of numbers, in which the axes of a vector come last.
    pub(super) fn unpacked(mut self, b: &Builder) -> Self {
        let Type::Vector(vector) = self.element.clone() else { return self };
        let indices =
            |sizes: &[u64]| sizes.iter().map(|&it| index(it as usize)).collect::<Vec<_>>();
        let span = index(span(&self.element));
        for extent in self.strides.iter_mut().chain([&mut self.offset]) {
            *extent = b.times(*extent, span);
        }
        self.strides.extend(row_major(b, &indices(&stored_shape(&self.element)), index(1)));
        self.sizes.extend(indices(&vector.shape));
        Self { element: vector.element.into(), ..self }
    }

    /// How many elements from the base the one at `indices` is, where missing ones are zero.
    pub(super) fn position(&self, b: &Builder, indices: &[Operand]) -> Operand {
        let terms = iter::zip(indices, &self.strides).map(|(&at, &stride)| b.times(at, stride));
        terms.fold(self.offset, |sum, term| b.plus(sum, term))
    }

    /// As [`position`](Self::position), in bytes.
    pub(super) fn byte_offset(&self, b: &Builder, indices: &[Operand]) -> Operand {
        b.times(self.position(b, indices), index(element_bytes(&self.element)))
    }

    /// The bytes that its elements take if they are adjacent.
    pub(super) fn dense_bytes(&self, b: &Builder) -> Operand {
        let element = index(element_bytes(&self.element));
        self.sizes.iter().fold(element, |bytes, &size| b.times(bytes, size))
    }

    /// The pieces of a memref with the identity layout and these `dynamic` sizes, which starts at
    /// the element at `indices`.
    pub(super) fn rebased(
        &self,
        b: &Builder,
        indices: &[Operand],
        dynamic: &[Operand],
    ) -> Vec<Operand> {
        let bounds = self.bounds.map(|it| it.shifted(b, self.byte_offset(b, indices)));
        let own = iter::once(self.address(b, indices)).chain(dynamic.iter().copied());
        own.chain(bounds.into_iter().flat_map(Bounds::pieces)).collect()
    }

    /// The address of the element at `indices`, where missing ones are zero.
    pub(super) fn address(&self, b: &Builder, indices: &[Operand]) -> Operand {
        match b.times(self.position(b, indices), index(span(&self.element))) {
            at if at.as_int() == Some(0) => self.base,
            at => b.offset(self.base, Ty::scalar(self.lane()).stored().lane, at),
        }
    }
}

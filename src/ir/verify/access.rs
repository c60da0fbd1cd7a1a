//! The ops of the `vector` dialect that read and write memory.

use itertools::Itertools;

use super::memref::check_alignment;
use super::shape::{expect_indices, expect_type};
use crate::Result;
use crate::ir::{Access, Attribute, ElementType, Op, TransferMap, Type, Value};

pub(super) fn check(op: &Op, access: &Access<'_>) -> Result<()> {
    let (base, vector) = (access.base.ty(), access.vector.ty());
    let lanes = op.vector_type(access.vector)?;
    expect_indices(op, "indices", access.indices, op.sizes_of(access.base)?.len())?;
    if access.writes {
        op.expect_types("results", &op.results, base.as_tensor().and(Some(base)))?;
    }
    check_alignment(op)?;
    if op.name.starts_with("vector.transfer_") {
        return check_transfer(op, access);
    }
    if let Some(mask) = access.mask {
        expect_type(op, "a mask", mask, &vector.with_element(ElementType::BOOL))?;
        expect_type(op, "a vector", access.vector, &in_lanes(op, access.base, vector)?)?;
        op.expect_count("axes", lanes.shape.len(), lanes.shape.len().max(1))?;
    }
    if let Some(passthru) = access.fallback {
        expect_type(op, "a pass-through", passthru, vector)?;
    }
    let Some(offsets) = access.offsets else {
        return check_contiguous(op, access.base, access.vector);
    };
    let integer = offsets.ty().element().filter(|element| !element.is_float());
    expect_type(op, "offsets", offsets, &vector.with_element(integer.unwrap_or(ElementType::Index)))
}

/// The type of the elements of `base`, a tensor or a memref.
fn element_of(op: &Op, base: &Value) -> Result<Type> {
    match base.ty().as_memref() {
        Some(memref) => Ok(memref.element.clone()),
        None => Ok(op.tensor_type(base)?.element.into()),
    }
}

/// `vector` with an element of `base` in each lane.
fn in_lanes(op: &Op, base: &Value, vector: &Type) -> Result<Type> {
    let element = element_of(op, base)?;
    let number = element.as_scalar();
    let number = number.ok_or_else(|| op.invalid(format!("expected numbers in {}", base.ty())))?;
    Ok(vector.with_element(number))
}

/// Checks that `vector` is an element of `base`, or a block of them whose rows are contiguous.
pub(super) fn check_contiguous(op: &Op, base: &Value, vector: &Value) -> Result<()> {
    let (memref, lanes) = (op.memref_type(base)?, op.vector_type(vector)?);
    if memref.element.as_vector().is_some() {
        return expect_type(op, "a vector", vector, &memref.element);
    }
    expect_type(op, "a vector", vector, &in_lanes(op, base, vector.ty())?)?;
    if lanes.shape.len() > memref.shape.len().max(1) {
        return Err(op.invalid(format!("has a vector with more axes than {}", base.ty())));
    }
    let is_single = lanes.axes().iter().all(|&axis| axis == (1, false));
    if !is_single && memref.strided().strides.last().is_some_and(|&last| last != Some(1)) {
        return Err(op.invalid(format!("needs a last stride of 1, found {}", base.ty())));
    }
    Ok(())
}

fn check_transfer(op: &Op, access: &Access<'_>) -> Result<()> {
    let (vector, element) = (op.vector_type(access.vector)?, element_of(op, access.base)?);
    let written = op.require("permutation_map", Attribute::as_map)?;
    op.expect_count("inputs in its map", written.dims + written.symbols, access.indices.len())?;
    let map = TransferMap::of(op)?;
    let repeats = access.writes && !access.indices.is_empty() && map.axes.contains(&None);
    if repeats || written.symbols > 0 || !map.axes.iter().flatten().all_unique() {
        return op.require("permutation_map", |_| None);
    }
    let inner = element.as_vector().map_or(Vec::new(), |element| element.axes());
    let outer = vector.shape.len().saturating_sub(inner.len());
    op.expect_count("results in its map", map.axes.len(), outer)?;
    let axes = vector.axes().into_iter().take(outer).chain(inner);
    let number = element.element().unwrap_or(vector.element);
    expect_type(op, "a vector", access.vector, &Type::of_axes(axes, number))?;
    if let Some(padding) = access.fallback {
        expect_type(op, "padding", padding, &element)?;
    }
    access.mask.map_or(Ok(()), |mask| expect_type(op, "a mask", mask, &map.mask_type(vector)))
}

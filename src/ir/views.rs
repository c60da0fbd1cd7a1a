//! Typed views of the ops whose operands and properties spell lists of sizes.
//!
//! A view that exists has one entry for each axis that it describes.

use std::ops::Range;

use super::{Attribute, Block, Mixed, Op, Value};
use crate::Result;

/// A `tensor.extract_slice`, `tensor.insert_slice`, `tensor.parallel_insert_slice` or
/// `memref.subview`.
pub(crate) struct Slice<'a> {
    /// The tensor that is sliced: the source of an extraction, the destination of an insertion.
    pub(crate) whole: &'a Value,
    /// The slice itself: the result of an extraction, the source of an insertion.
    pub(crate) part: &'a Value,
    pub(crate) offsets: Vec<Mixed>,
    pub(crate) sizes: Vec<Mixed>,
    pub(crate) strides: Vec<Mixed>,
    /// For each axis of `whole`, whether it has size 1 in the slice and `part` leaves it out.
    pub(crate) dropped: Vec<bool>,
}

impl<'a> Slice<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let extracts = matches!(&*op.name, "tensor.extract_slice" | "memref.subview");
        let (whole, part, offsets, sizes, strides) = if extracts {
            let [source, offsets, sizes, strides] = op.segments()?;
            (single(op, source)?, op.only_result()?, offsets, sizes, strides)
        } else {
            let [source, dest, offsets, sizes, strides] = op.segments()?;
            (single(op, dest)?, single(op, source)?, offsets, sizes, strides)
        };
        let rank = op.sizes_of(whole)?.len();
        let offsets = list(op, "static_offsets", offsets, rank)?;
        let sizes = list(op, "static_sizes", sizes, rank)?;
        let strides = list(op, "static_strides", strides, rank)?;
        let dropped = dropped_axes(&sizes, op.sizes_of(part)?).ok_or_else(|| {
            let (ty, sizes) = (part.ty(), Mixed::describe(&sizes));
            op.invalid(format!("has a slice of type {ty}, expected sizes {sizes}"))
        })?;
        Ok(Self { whole, part, offsets, sizes, strides, dropped })
    }

    /// The position outside an axis of size `extent` that the static part of an offset, a size and a
    /// stride names, if any. That makes a slice invalid, even if its dynamic size is zero.
    pub(crate) fn overreach(run: [&Mixed; 3], extent: Option<u64>) -> Option<i128> {
        let [offset, size, stride] = run.map(|item| item.as_static().map(i128::from));
        let offset = offset?;
        if offset < 0 {
            return Some(offset);
        }
        let last = offset + size.zip(stride).map_or(0, |(size, step)| (size - 1) * step).max(0);
        (size != Some(0) && last >= extent?.into()).then_some(last)
    }
}

/// Matches `sizes` to `shape` from the last axis on, as upstream does: of several unit axes in a
/// row, the first ones go.
fn dropped_axes(sizes: &[Mixed], shape: &[Option<u64>]) -> Option<Vec<bool>> {
    let mut shape = shape.iter().rev().peekable();
    let mut dropped = vec![false; sizes.len()];
    for (size, dropped) in sizes.iter().zip(&mut dropped).rev() {
        *dropped = shape.next_if(|kept| kept.map(|n| n as i64) == size.as_static()).is_none();
        if *dropped && *size != Mixed::Static(1) {
            return None;
        }
    }
    shape.next().is_none().then_some(dropped)
}

/// A `collapse_shape` or an `expand_shape`, of a tensor or a memref.
pub(crate) struct Reassociation<'a> {
    pub(crate) source: &'a Value,
    /// For each axis of the collapsed tensor, the axes of the expanded one that make it up. A
    /// collapsed tensor without axes has no groups, and needs every expanded axis to have size 1,
    /// which upstream leaves to run time.
    pub(crate) groups: Vec<Range<usize>>,
    /// The sizes of the result of an `expand_shape`. `None` for a `collapse_shape`.
    pub(crate) output_shape: Option<Vec<Mixed>>,
}

impl<'a> Reassociation<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let ([source], sizes) = op.leading_operands()?;
        let from = op.sizes_of(source)?.len();
        let to = op.sizes_of(op.only_result()?)?.len();
        let (collapsed, expanded, output_shape) = if op.name.ends_with(".expand_shape") {
            (from, to, Some(list(op, "static_output_shape", sizes, to)?))
        } else {
            op.fixed_operands::<1>()?;
            (to, from, None)
        };
        let lists: Vec<_> = op.require("reassociation", |groups| {
            groups.as_array()?.iter().map(Attribute::as_ints).collect()
        })?;
        op.expect_count("groups of axes", lists.len(), collapsed)?;
        let in_order = lists.iter().flatten().copied().eq(0..expanded as i64);
        if collapsed > 0 && (!in_order || lists.iter().any(Vec::is_empty)) {
            return Err(op.invalid(format!(
                "has the groups {lists:?}, expected them to split 0..{expanded} in order"
            )));
        }
        let groups = lists.iter().map(|axes| axes[0] as usize..axes[0] as usize + axes.len());
        Ok(Self { source, groups: groups.collect(), output_shape })
    }
}

/// A `tensor.pad`.
pub(crate) struct Pad<'a> {
    pub(crate) source: &'a Value,
    pub(crate) low: Vec<Mixed>,
    pub(crate) high: Vec<Mixed>,
    /// Takes a position in the padded tensor, and yields the value there.
    pub(crate) body: &'a Block,
}

impl<'a> Pad<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let [source, low, high] = op.segments()?;
        let source = single(op, source)?;
        let rank = op.tensor_type(source)?.shape.len();
        let (low, high) =
            (list(op, "static_low", low, rank)?, list(op, "static_high", high, rank)?);
        Ok(Self { source, low, high, body: op.body(0)? })
    }
}

/// A `linalg.pack` or `linalg.unpack`.
///
/// The packed tensor has one outer axis for each axis of the plain one, and then one for each tile.
pub(crate) struct Packing<'a> {
    pub(crate) source: &'a Value,
    pub(crate) dest: &'a Value,
    /// What a `linalg.pack` puts where a tile reaches past the source.
    pub(crate) padding: Option<&'a Value>,
    /// For each outer axis, the axis of the plain tensor that it runs along. Never left empty to
    /// mean the identity.
    pub(crate) outer_dims_perm: Vec<usize>,
    /// For each tile, the axis of the plain tensor that it splits.
    pub(crate) inner_dims_pos: Vec<usize>,
    pub(crate) inner_tiles: Vec<Mixed>,
}

impl<'a> Packing<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let packs = op.name == "linalg.pack";
        let (source, dest, padding, tiles) = if packs {
            let [source, dest, padding, tiles] = op.segments()?;
            let padding = (!padding.is_empty()).then(|| single(op, padding)).transpose()?;
            (single(op, source)?, single(op, dest)?, padding, tiles)
        } else {
            let ([source, dest], tiles) = op.leading_operands()?;
            (source, dest, None, tiles)
        };
        let (plain, packed) = if packs { (source, dest) } else { (dest, source) };
        let rank = op.tensor_type(plain)?.shape.len();
        let inner_dims_pos = op.axes("inner_dims_pos", rank)?;
        let inner_tiles = list(op, "static_inner_tiles", tiles, inner_dims_pos.len())?;
        let packed_rank = op.tensor_type(packed)?.shape.len();
        op.expect_count("packed axes", packed_rank, rank + inner_tiles.len())?;
        let outer_dims_perm = match op.property("outer_dims_perm").and_then(Attribute::as_ints) {
            Some(axes) if !axes.is_empty() => op.permutation("outer_dims_perm", rank)?,
            _ => (0..rank).collect(),
        };
        Ok(Self { source, dest, padding, outer_dims_perm, inner_dims_pos, inner_tiles })
    }

    /// The shape that packing a tensor of shape `plain` gives, with `tiles` of positive size.
    pub(crate) fn packed_shape(
        &self,
        plain: &[Option<u64>],
        tiles: &[Option<u64>],
    ) -> Vec<Option<u64>> {
        let mut outer = plain.to_vec();
        for (&axis, &tile) in self.inner_dims_pos.iter().zip(tiles) {
            outer[axis] = plain[axis].zip(tile).map(|(size, tile)| size.div_ceil(tile));
        }
        self.outer_dims_perm.iter().map(|&axis| outer[axis]).chain(tiles.iter().copied()).collect()
    }
}

/// An `scf.forall`.
pub(crate) struct Forall<'a> {
    pub(crate) lower: Vec<Mixed>,
    pub(crate) upper: Vec<Mixed>,
    pub(crate) steps: Vec<Mixed>,
    /// The `shared_outs`.
    pub(crate) inits: &'a [Value],
    /// Takes one index for each loop, and then one tensor for each init.
    pub(crate) body: &'a Block,
    /// The ops inside the body's `scf.forall.in_parallel`.
    pub(crate) inserts: &'a [Op],
}

impl<'a> Forall<'a> {
    pub(crate) fn of(op: &'a Op) -> Result<Self> {
        let [lower, upper, steps, inits] = op.segments()?;
        let upper = op.mixed("staticUpperBound", upper)?;
        let lower = list(op, "staticLowerBound", lower, upper.len())?;
        let steps = list(op, "staticStep", steps, upper.len())?;
        let body = op.body(0)?;
        let inserts = &op.terminator(body, "scf.forall.in_parallel")?.body(0)?.ops;
        Ok(Self { lower, upper, steps, inits, body, inserts })
    }
}

/// The operand of a segment that must hold exactly one.
fn single<'a>(op: &Op, segment: &'a [Value]) -> Result<&'a Value> {
    op.expect_count("operands in one group", segment.len(), 1)?;
    Ok(&segment[0])
}

/// The list of `count` items in the property `name`.
fn list(op: &Op, name: &str, dynamic: &[Value], count: usize) -> Result<Vec<Mixed>> {
    let items = op.mixed(name, dynamic)?;
    op.expect_count(&format!("items in `{name}`"), items.len(), count)?;
    Ok(items)
}

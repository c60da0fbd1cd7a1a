//! A typed view of the ops that move a vector between memory and a value.

use super::{AffineExpr, Attribute, ElementType, Op, Type, Value, VectorType};
use crate::Result;

/// A `vector` op that reads or writes a memref or a tensor.
pub(crate) struct Access<'a> {
    pub(crate) base: &'a Value,
    /// Where the first lane lies.
    pub(crate) indices: &'a [Value],
    /// The vector that is read, which is the result, or the one that is written.
    pub(crate) vector: &'a Value,
    pub(crate) writes: bool,
    pub(crate) mask: Option<&'a Value>,
    /// What a lane that is not read holds: the pass-through vector, or a transfer's padding.
    pub(crate) fallback: Option<&'a Value>,
    /// The offset of each lane of a gather or a scatter.
    pub(crate) offsets: Option<&'a Value>,
}

impl<'a> Access<'a> {
    /// `None` if `op` is no such op.
    pub(crate) fn of(op: &'a Op) -> Result<Option<Self>> {
        // How many operands come before the base and after the indices.
        let (writes, before, after) = match op.name.strip_prefix("vector.").unwrap_or_default() {
            "load" => (false, 0, 0),
            "store" => (true, 1, 0),
            "maskedload" | "expandload" => (false, 0, 2),
            "maskedstore" | "compressstore" => (true, 0, 2),
            "gather" => (false, 0, 3),
            "scatter" => (true, 0, 3),
            "transfer_read" | "transfer_write" => return Self::of_transfer(op).map(Some),
            _ => return Ok(None),
        };
        let (found, least) = (op.operands.len(), before + 1 + after);
        op.expect_count("operands", found, found.max(least))?;
        let (indices, rest) = op.operands[before + 1..].split_at(found - least);
        let [lanes, mask, offsets] = [0, 1, 2].map(|back| rest.iter().nth_back(back));
        let (vector, fallback) = match writes {
            true => (lanes.unwrap_or(&op.operands[0]), None),
            false => (op.only_result()?, lanes),
        };
        let base = &op.operands[before];
        Ok(Some(Self { base, indices, vector, writes, mask, fallback, offsets }))
    }

    fn of_transfer(op: &'a Op) -> Result<Self> {
        let writes = op.name == "vector.transfer_write";
        let (base, indices, vector, fallback, mask) = match (writes, op.segments()?) {
            (true, [[vector], [base], indices, mask @ ([] | [_])]) => {
                (base, indices, vector, None, mask.first())
            }
            (false, [[base], indices, [padding], mask @ ([] | [_])]) => {
                (base, indices, op.only_result()?, Some(padding), mask.first())
            }
            _ => return op.require(Op::SEGMENT_SIZES, |_| None),
        };
        Ok(Self { base, indices, vector, writes, mask, fallback, offsets: None })
    }
}

/// How a `vector.transfer_read` or a `vector.transfer_write` lays its vector over its base.
pub(crate) struct TransferMap {
    /// The axis of the base that each axis of the vector runs along. `None` repeats an element.
    /// If the base holds vectors, their axes are the last of the vector's, and are not listed.
    pub(crate) axes: Vec<Option<usize>>,
    /// For each of `axes`, whether the op promises to stay within the base.
    pub(crate) in_bounds: Vec<bool>,
}

impl TransferMap {
    pub(crate) fn of(op: &Op) -> Result<Self> {
        let axes: Vec<_> = op.require("permutation_map", |map| {
            let axis = |index: &AffineExpr| match index {
                AffineExpr::Constant(0) => Some(None),
                _ => index.as_dim().map(Some),
            };
            map.as_map()?.results.iter().map(axis).collect()
        })?;
        let flags = op.require("in_bounds", Attribute::as_ints)?;
        op.expect_count("`in_bounds` flags", flags.len(), axes.len())?;
        Ok(Self { axes, in_bounds: flags.into_iter().map(|flag| flag != 0).collect() })
    }

    /// The axes of the vector that a mask has, in the mask's order, which is that of the base.
    pub(crate) fn mask_axes(&self) -> Vec<usize> {
        let mut axes: Vec<_> = (0..self.axes.len()).filter(|&at| self.axes[at].is_some()).collect();
        axes.sort_by_key(|&at| self.axes[at]);
        axes
    }

    /// The type of a mask for `vector`. It has one lane where it would have no axes.
    pub(crate) fn mask_type(&self, vector: &VectorType) -> Type {
        let axes = self.mask_axes();
        let vector = if axes.is_empty() {
            Type::vector([1], vector.element)
        } else {
            Type::of_axes(axes.into_iter().map(|axis| vector.axis(axis)), vector.element)
        };
        vector.with_element(ElementType::BOOL)
    }
}

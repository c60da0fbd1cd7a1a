//! Reading the parts of an op that must have a certain form, with an error where they do not.

use itertools::Itertools;

use super::{Attribute, Block, MemRefType, Op, TensorType, Type, Value, VectorType};
use crate::Result;

impl Op {
    /// The type of `value`, an operand or a result that must be a tensor.
    pub(crate) fn tensor_type<'a>(&self, value: &'a Value) -> Result<&'a TensorType> {
        let ty = value.ty();
        ty.as_tensor().ok_or_else(|| self.invalid(format!("expected a ranked tensor, found {ty}")))
    }

    pub(crate) fn vector_type<'a>(&self, value: &'a Value) -> Result<&'a VectorType> {
        let ty = value.ty();
        ty.as_vector().ok_or_else(|| self.invalid(format!("expected a vector, found {ty}")))
    }

    pub(crate) fn memref_type<'a>(&self, value: &'a Value) -> Result<&'a MemRefType> {
        let ty = value.ty();
        ty.as_memref().ok_or_else(|| self.invalid(format!("expected a ranked memref, found {ty}")))
    }

    /// The sizes of `value`, which must be a tensor unless it is a memref.
    pub(crate) fn sizes_of<'a>(&self, value: &'a Value) -> Result<&'a [Option<u64>]> {
        value.ty().sizes().map_or_else(|| Ok(&self.tensor_type(value)?.shape[..]), Ok)
    }

    /// The operands of an op that takes exactly `N`.
    pub(crate) fn fixed_operands<const N: usize>(&self) -> Result<&[Value; N]> {
        let found = self.operands.len();
        let operands = self.operands[..].try_into();
        operands.map_err(|_| self.invalid(format!("has {found} operands, expected {N}")))
    }

    /// The first `N` operands, and the rest.
    pub(crate) fn leading_operands<const N: usize>(&self) -> Result<(&[Value; N], &[Value])> {
        let found = self.operands.len();
        let split = self.operands.split_first_chunk();
        split.ok_or_else(|| self.invalid(format!("has {found} operands, expected at least {N}")))
    }

    /// The result of an op that has exactly one.
    pub(crate) fn only_result(&self) -> Result<&Value> {
        match &self.results[..] {
            [result] => Ok(result),
            results => Err(self.invalid(format!("has {} results, expected 1", results.len()))),
        }
    }

    /// The last op of `block`, which must be called `name`.
    pub(crate) fn terminator<'a>(&self, block: &'a Block, name: &str) -> Result<&'a Op> {
        let last = block.ops.last().filter(|last| last.name == name);
        last.ok_or_else(|| self.invalid(format!("needs a block that ends in `{name}`")))
    }

    /// Checks that `values`, which a message calls `what`, have exactly the `expected` types.
    pub(crate) fn expect_types<'a>(
        &self,
        what: &str,
        values: &[Value],
        expected: impl IntoIterator<Item = &'a Type, IntoIter: Clone>,
    ) -> Result<()> {
        let (found, expected) = (values.iter().map(Value::ty), expected.into_iter());
        if found.clone().eq(expected.clone()) {
            return Ok(());
        }
        let (found, expected) = (found.format(", "), expected.format(", "));
        Err(self.invalid(format!("has {what} of type ({found}), expected ({expected})")))
    }

    /// Checks that the list called `what` has `expected` items.
    pub(crate) fn expect_count(&self, what: &str, found: usize, expected: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(self.invalid(format!("has {found} {what}, expected {expected}")))
    }

    /// A property that names one of `rank` axes.
    pub(crate) fn axis(&self, name: &str, rank: usize) -> Result<usize> {
        let axis = self.require(name, Attribute::as_int)?;
        let valid = usize::try_from(axis).ok().filter(|&axis| axis < rank);
        valid.ok_or_else(|| self.invalid(format!("has `{name}` {axis}, expected one in 0..{rank}")))
    }

    /// A property that lists some of `rank` axes, each at most once.
    pub(crate) fn axes(&self, name: &str, rank: usize) -> Result<Vec<usize>> {
        let axes = self.require(name, Attribute::as_ints)?;
        if axes.iter().all(|axis| (0..rank as i64).contains(axis)) && axes.iter().all_unique() {
            return Ok(axes.into_iter().map(|axis| axis as usize).collect());
        }
        Err(self.invalid(format!("has `{name}` {axes:?}, expected distinct axes in 0..{rank}")))
    }

    /// A property that lists each of `rank` axes once.
    pub(crate) fn permutation(&self, name: &str, rank: usize) -> Result<Vec<usize>> {
        let axes = self.axes(name, rank)?;
        self.expect_count(&format!("axes in `{name}`"), axes.len(), rank)?;
        Ok(axes)
    }
}

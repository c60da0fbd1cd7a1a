//! Deciding how sizes and positions compare, where nothing in them can wrap.

use super::{Encoder, Shaped};
use crate::ir::IntPredicate;
use crate::term::{Affine, Dim};

impl Encoder<'_> {
    /// Whether `dim >= 0`. `false` means unknown.
    pub(super) fn is_nonnegative(&self, dim: &Dim) -> bool {
        dim.is_nonnegative() && self.magnitudes.is_exact(dim)
    }

    /// Whether `a <= b`, given the assumed equalities. `false` means unknown.
    pub(super) fn is_at_most(&self, a: &Dim, b: &Dim) -> bool {
        if let (Some(a), Some(b)) = (a.as_static(), b.as_static()) {
            return a <= b;
        }
        let is_plain = |dim: &Dim| dim.is_short() && self.magnitudes.is_exact(dim);
        // Front ends write the greatest integer for "to the end".
        *b == i64::MAX
            || a == b
            || is_plain(a) && is_plain(b) && self.assumed.resolve(&a.minimum(b)) == *a
    }

    /// Whether every value of `position` over `shape` provably lies on an axis of `size`.
    pub(super) fn is_within(&self, position: &Affine, shape: &[Dim], size: &Dim) -> bool {
        position.as_axis().is_some_and(|axis| shape[axis] == *size)
            || self.magnitudes.ends(position, shape).is_some_and(|(least, greatest)| {
                self.is_at_most(&Dim::ZERO, &least) && self.is_below(&greatest, size)
            })
    }

    /// Whether `a < b`. `false` means unknown.
    fn is_below(&self, a: &Dim, b: &Dim) -> bool {
        let has_room = self.magnitudes.range(a).is_some_and(|(_, greatest)| greatest < i64::MAX);
        has_room && self.is_at_most(&(a + &Dim::ONE), b)
    }

    /// The result of a comparison, if it is the same at every position.
    pub(super) fn decide(&self, predicate: IntPredicate, operands: &[Shaped]) -> Option<bool> {
        use IntPredicate::*;
        let range = |operand: &Shaped| {
            self.magnitudes.ends(&self.linear(operand.term)?, &self.dag[operand.term].ty.shape)
        };
        let (a, b) = (range(&operands[0])?, range(&operands[1])?);
        let at_most = |a: &(Dim, Dim), b: &(Dim, Dim)| self.is_at_most(&a.1, &b.0);
        let below = |a: &(Dim, Dim), b: &(Dim, Dim)| self.is_below(&a.1, &b.0);
        let (holds, fails) = match predicate {
            Ult | Ule | Ugt | Uge if !self.is_nonnegative(&b.0) => return None,
            Ult if a.1.as_static().is_some_and(|greatest| greatest < 0) => (false, true),
            Ult | Ule | Ugt | Uge if !self.is_nonnegative(&a.0) => return None,
            Eq => (at_most(&a, &b) && at_most(&b, &a), below(&a, &b) || below(&b, &a)),
            Ne => (below(&a, &b) || below(&b, &a), at_most(&a, &b) && at_most(&b, &a)),
            Slt | Ult => (below(&a, &b), at_most(&b, &a)),
            Sle | Ule => (at_most(&a, &b), below(&b, &a)),
            Sgt | Ugt => (below(&b, &a), at_most(&a, &b)),
            Sge | Uge => (at_most(&b, &a), below(&a, &b)),
        };
        (holds || fails).then_some(holds)
    }
}

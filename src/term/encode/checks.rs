//! Assertions: those that the program makes, and those that keep its undefined cases from reading
//! out of bounds.

use std::sync::Arc;

use itertools::Itertools;

use super::{Encoder, Shaped};
use crate::Result;
use crate::error::Position;
use crate::ir::{Attribute, IntPredicate, Op, Plain, Scalar, ScalarOp};
use crate::term::{Affine, Dim, Operator, Step, TermId, View};

/// A [`Step::Assert`] that is not yet placed.
#[derive(Clone)]
pub(super) struct Check {
    message: Arc<str>,
    position: Option<Position>,
    implied: bool,
}

const OUT_OF_BOUNDS: &str = "reaches out of bounds";

impl Encoder<'_> {
    /// A `cf.assert` that runs at each point of `domain`.
    pub(super) fn assertion(&mut self, op: &Op, domain: &[Dim]) -> Result<()> {
        let [condition] = op.fixed_operands()?;
        let message = op.require("msg", Attribute::as_str)?.into();
        let condition = self.everywhere(&self.get(condition)?, domain)?;
        self.assert(condition, Check { message, position: op.position, implied: false })
    }

    /// Checks the equalities that this pass assumes.
    pub(super) fn check_assumptions(&mut self) -> Result<()> {
        for (a, b, check) in self.assumed.checks().to_vec() {
            let sizes = [self.size(&a)?.term, self.size(&b)?.term];
            let equal = self.add(Operator::Map(ScalarOp::CmpI(IntPredicate::Eq)), &sizes)?;
            self.assert(equal, check)?;
        }
        Ok(())
    }

    /// The size that `a` and `b` both are, once that is checked.
    pub(super) fn agree(&mut self, a: &Dim, b: &Dim) -> Result<Dim> {
        if a != b {
            let equal = self.compare(IntPredicate::Eq, a, b)?;
            self.require(equal.term, "has sizes that do not agree")?;
        }
        Ok(if a.as_static().is_none() && b.as_static().is_some() { b } else { a }.clone())
    }

    /// `size`, checked not to be negative.
    pub(super) fn nonnegative(&mut self, size: Dim) -> Result<Dim> {
        if size.is_nonnegative() {
            return Ok(size);
        }
        let valid = self.compare(IntPredicate::Sge, &size, &Dim::ZERO)?;
        self.require(valid.term, "has a negative size")?;
        // The check always fails then, and no type should hold the size.
        Ok(if size.as_static().is_some() { Dim::ZERO } else { size })
    }

    /// Whether every value of `position` over `shape` provably lies on an axis of `size`.
    pub(super) fn is_within(&self, position: &Affine, shape: &[Dim], size: &Dim) -> bool {
        position.range(shape).is_some_and(|(least, greatest)| {
            self.is_at_most(&Dim::ZERO, &least) && self.is_at_most(&(greatest + Dim::ONE), size)
        })
    }

    /// Checks that `view` stays within a tensor of shape `source`, and says whether it may.
    pub(super) fn check_bounds(&mut self, view: &View, source: &[Dim]) -> Result<bool> {
        let mut possible = true;
        for (position, size) in view.source.iter().zip(source) {
            let whole = position.as_axis().is_some_and(|axis| view.shape[axis] == *size);
            if whole || self.is_within(position, &view.shape, size) {
                continue;
            }
            let (least, greatest) = position.range(&view.shape).unwrap_or_else(|| {
                let reaches = || position.coefficients.iter().zip(&view.shape);
                let reaches = || reaches().map(|(step, count)| step * &(count - &Dim::ONE));
                let back: Dim = reaches().map(|reach| reach.minimum(&Dim::ZERO)).sum();
                let forth: Dim = reaches().map(|reach| reach.maximum(&Dim::ZERO)).sum();
                (&position.offset + &back, &position.offset + &forth)
            });
            // Unsigned, so that a negative or an overflowed position fails too.
            let ends = [
                self.compare(IntPredicate::Ult, &least, size)?,
                self.compare(IntPredicate::Ult, &greatest, size)?,
            ];
            let mut valid = self.apply(Plain::AndI, &ends, &[])?;
            for axis in position.axes() {
                let exact = self.reach_is_exact(&position.coefficients[axis], &view.shape[axis])?;
                valid = self.apply(Plain::AndI, &[valid, exact], &[])?;
            }
            // Only the axes that this position varies along: a rule may split the view, and read
            // one part although another is empty.
            for axis in position.axes() {
                let empty = self.compare(IntPredicate::Eq, &view.shape[axis], &Dim::ZERO)?;
                valid = self.apply(Plain::OrI, &[valid, empty], &[])?;
            }
            possible &= self.truth(valid.term) != Some(false);
            self.require(valid.term, OUT_OF_BOUNDS)?;
        }
        Ok(possible)
    }

    /// Whether `count - 1` times `step` is far from wrapping, which would fool a check of the ends.
    fn reach_is_exact(&mut self, step: &Dim, count: &Dim) -> Result<Shaped> {
        const HALF_WORD: i64 = 1 << 31;
        let is_modest = |dim: &Dim| {
            dim.as_static().map_or(dim.is_nonnegative(), |n| n.unsigned_abs() < 1 << 31)
        };
        if matches!(step.as_static(), Some(-1 | 1)) || is_modest(step) && is_modest(count) {
            return self.scalar(Scalar::bool(true));
        }
        let mut modest = Vec::new();
        for dim in [step, count] {
            modest.push(self.compare(
                IntPredicate::Ult,
                &(dim + &HALF_WORD.into()),
                &(2 * HALF_WORD).into(),
            )?);
        }
        let either = [
            self.apply(Plain::AndI, &modest, &[])?,
            self.compare(IntPredicate::Eq, count, &Dim::ONE)?,
        ];
        self.apply(Plain::OrI, &either, &[])
    }

    /// Checks that a padded size is the true sum of its parts.
    pub(super) fn check_amount(&mut self, amount: &Dim) -> Result<()> {
        if amount.as_static().is_none() && amount.is_nonnegative() {
            return Ok(());
        }
        let modest = self.compare(IntPredicate::Ult, amount, &(1 << 61).into())?;
        self.require(modest.term, "makes a tensor that is too large")
    }

    /// Checks that `index` lies on an axis of `size` at each point of `domain`.
    pub(super) fn check_index(&mut self, index: &Shaped, size: &Dim, domain: &[Dim]) -> Result<()> {
        let operands = [index.clone(), self.size(size)?];
        let valid = self.apply(ScalarOp::CmpI(IntPredicate::Ult), &operands, domain)?;
        let valid = self.everywhere(&valid, domain)?;
        self.require(valid, OUT_OF_BOUNDS)
    }

    /// Whether `condition` holds at each point of `domain`, as a scalar.
    fn everywhere(&mut self, condition: &Shaped, domain: &[Dim]) -> Result<TermId> {
        if self.truth(condition.term) == Some(true) {
            return Ok(self.scalar(Scalar::bool(true))?.term);
        }
        let condition = self.narrow(condition)?;
        let condition = self.align(&[condition], Some(domain))?.remove(0);
        let axes = (0..condition.shape.len()).collect_vec();
        Ok(self.reduce(Plain::AndI, &condition, &axes, None)?.term)
    }

    /// Asserts a condition without which the current op is undefined.
    fn require(&mut self, condition: TermId, problem: &str) -> Result<()> {
        let message = format!("`{}` {problem}", self.op.name).into();
        self.assert(condition, Check { message, position: self.op.position, implied: true })
    }

    fn assert(&mut self, condition: TermId, check: Check) -> Result<()> {
        // An implied assertion is not printed, so it cannot stand in for the program's own.
        let repeated = self.asserted.get(&condition).is_some_and(|&was| check.implied || !was);
        if repeated || self.truth(condition) == Some(true) {
            return Ok(());
        }
        self.asserted.insert(condition, check.implied);
        let on_entry = |dims: &[Dim; 2]| {
            let mut known = true;
            for dim in dims {
                dim.for_each_symbol(&mut |symbol| known &= symbol.id < self.entry_symbols);
            }
            known
        };
        if let Some([a, b]) = self.as_equality(condition).filter(on_entry) {
            // The equality may make an earlier assertion fold away, so it must take its place.
            let implied = check.implied && !self.has_asserted;
            self.learned.learn(&a, &b, &Check { implied, ..check.clone() });
        } else {
            self.has_asserted |= !check.implied;
        }
        let Check { message, position, implied } = check;
        self.step(Step::Assert { message, position, implied }, &[condition]).map(drop)
    }
}

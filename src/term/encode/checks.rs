//! Assertions: those that the program makes, and those that keep its undefined cases from reading
//! out of bounds.

use std::sync::Arc;

use itertools::Itertools;

use super::{Encoder, Shaped};
use crate::Result;
use crate::error::Position;
use crate::ir::{
    Attribute, Cast, ElementType, FloatPredicate, IntPredicate, MAX_VOLUME, Op, Plain, Scalar,
    ScalarOp,
};
use crate::term::{Dim, Operator, Step, TermId, View};

/// A [`Step::Assert`] that is not yet placed.
#[derive(Clone)]
pub(super) struct Check {
    message: Arc<str>,
    position: Option<Position>,
    implied: bool,
}

const OUT_OF_BOUNDS: &str = "reaches out of bounds";
const TOO_LARGE: &str = "makes a tensor that is too large";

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
        if self.is_nonnegative(&size) {
            return Ok(size);
        }
        let valid = self.compare(IntPredicate::Sge, &size, &Dim::ZERO)?;
        self.require(valid.term, "has a negative size")?;
        // The check always fails then, and no type should hold the size.
        Ok(if size.as_static().is_some() { Dim::ZERO } else { size })
    }

    /// Checks that `view` stays within a tensor of shape `source`, and says whether it may.
    pub(super) fn check_bounds(&mut self, view: &View, source: &[Dim]) -> Result<bool> {
        let mut possible = true;
        for (position, size) in view.source.iter().zip(source) {
            if self.is_within(position, &view.shape, size) {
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
        if matches!(step.as_static(), Some(-1 | 1)) || self.magnitudes.is_exact_product(step, count)
        {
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

    /// Checks that the slice `place` has each element once, as the place of an insert must.
    pub(super) fn check_strides(&mut self, place: &View) -> Result<()> {
        for (axis, (position, count)) in place.source.iter().zip(&place.shape).enumerate() {
            if position.coefficients[axis].as_static().is_none_or(|stride| stride == 0) {
                let either = [
                    self.compare(IntPredicate::Ne, &position.coefficients[axis], &Dim::ZERO)?,
                    self.compare(IntPredicate::Sle, count, &Dim::ONE)?,
                ];
                let valid = self.apply(Plain::OrI, &either, &[])?;
                self.require(valid.term, "has a stride of zero")?;
            }
        }
        Ok(())
    }

    /// Checks that a padded size is the true sum of its parts.
    pub(super) fn check_amount(&mut self, amount: &Dim) -> Result<()> {
        const LIMIT: i64 = 1 << 61;
        if self.magnitudes.range(amount).is_some_and(|(_, greatest)| greatest < LIMIT) {
            return Ok(());
        }
        let modest = self.compare(IntPredicate::Ult, amount, &LIMIT.into())?;
        self.require(modest.term, TOO_LARGE)
    }

    /// Notes a tensor that is held in memory, and so is not too large.
    pub(super) fn note_volume(&mut self, shape: &[Dim]) {
        if shape.iter().any(|size| size.as_static().is_none()) {
            self.magnitudes.note(shape);
            self.bounded_shapes.insert(shape.to_vec());
        }
    }

    /// Checks that no sum or product of the sizes of `shape` wraps, and says whether that may hold.
    /// A tensor that is never held in memory, such as a splat, has no allocation to check it.
    pub(super) fn check_volume(&mut self, shape: &[Dim]) -> Result<bool> {
        let mut known = shape.iter().filter_map(Dim::as_static).filter(|&size| size != 0);
        let times = |product: i64, size: i64| product.checked_mul(size).filter(|_| size > 0);
        if known.try_fold(1, times).is_none() {
            let never = self.scalar(Scalar::bool(false))?;
            return self.require(never.term, TOO_LARGE).map(|()| false);
        }
        if shape.iter().all(|size| size.as_static().is_some())
            || self.bounded_shapes.contains(shape)
        {
            return Ok(true);
        }
        if !self.magnitudes.has_exact_volume(shape) {
            let fits = self.is_within_max_volume(shape)?;
            self.require(fits.term, TOO_LARGE)?;
            self.magnitudes.note(shape);
        }
        self.bounded_shapes.insert(shape.to_vec());
        Ok(true)
    }

    /// Whether the sizes other than zero multiply to at most [`MAX_VOLUME`]. Floats do not wrap.
    fn is_within_max_volume(&mut self, shape: &[Dim]) -> Result<Shaped> {
        let float = |number: f64| Scalar::float(ElementType::F64, number);
        let known = shape.iter().filter_map(Dim::as_static).map(|size| size.max(1) as f64);
        let mut product = self.scalar(float(known.product()))?;
        let one = self.scalar(Scalar::index(1))?;
        for size in shape.iter().filter(|size| size.as_static().is_none()) {
            let operands = [self.size(size)?, one.clone()];
            let mut size = self.apply(Plain::MaxUI, &operands, &[])?;
            for (cast, to) in
                [(Cast::IndexCast, ElementType::I64), (Cast::UIToFP, ElementType::F64)]
            {
                size = self.apply(ScalarOp::Cast(cast, to), &[size], &[])?;
            }
            product = self.apply(Plain::MulF, &[product, size], &[])?;
        }
        let operands = [product, self.scalar(float(MAX_VOLUME as f64))?];
        self.apply(ScalarOp::CmpF(FloatPredicate::Ole), &operands, &[])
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

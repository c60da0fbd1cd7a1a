//! A stage's expressions as vector code, at one position of its loops.

use itertools::Itertools;

use super::emitter::{Emitter, dim, offset};
use super::lanes::{Cache, Lanes};
use super::memory::signless;
use crate::cost::Cpu;
use crate::error::Position;
use crate::fuse::{Access, Expr, ExprId, Lookup, Setting, Stage};
use crate::ir::{ElementType, IntPredicate, Plain, Scalar, ScalarOp, Value};
use crate::term::Dim;

/// A stage, with the memref and the element type of each of its buffers.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) stage: &'a Stage,
    pub(super) buffers: &'a [(Value, ElementType)],
    pub(super) setting: Setting,
    /// What the stage prefetches as it goes.
    pub(super) ahead: &'a [Access],
}

/// A position in a stage's loops, with the expressions that have been computed there.
pub(super) struct Point<'a> {
    frame: Frame<'a>,
    position: Vec<Dim>,
    lanes: Option<Lanes>,
    /// A value stays a scalar for as long as it is the same in every lane.
    values: Vec<Option<Value>>,
}

impl<'a> Frame<'a> {
    pub(super) fn at(self, position: &[Dim], lanes: Option<&Lanes>) -> Point<'a> {
        let values = vec![None; self.stage.exprs.len()];
        Point { frame: self, position: position.to_vec(), lanes: lanes.cloned(), values }
    }

    /// How many elements of 32 bits fill a vector. LLVM splits a wider vector among registers.
    pub(super) fn lanes(self) -> usize {
        self.setting.cpu.lanes(ElementType::F32)
    }
}

/// `position`, moved to `value` along `axis`.
pub(super) fn moved(position: &[Dim], axis: usize, value: Dim) -> Vec<Dim> {
    let mut position = position.to_vec();
    position[axis] = value;
    position
}

impl Point<'_> {
    /// Gives the stage's reduction its result.
    pub(super) fn with_folded(mut self, folded: Value) -> Self {
        if let Some(at) = self.frame.stage.exprs.iter().position(|expr| *expr == Expr::Folded) {
            self.values[at] = Some(folded);
        }
        self
    }

    /// The value of `expr`, in every lane if there are lanes.
    pub(super) fn wide(&mut self, emitter: &mut Emitter, expr: ExprId) -> Value {
        let value = self.value(emitter, expr);
        emitter.spread(value, self.width())
    }

    /// Computes the stage's value and stores it.
    pub(super) fn finish(&mut self, emitter: &mut Emitter) {
        let value = self.value(emitter, self.frame.stage.value);
        self.store(emitter, value);
    }

    /// Prefetches the lines of [`Frame::ahead`] that lie under the lanes.
    pub(super) fn prefetch(&self, emitter: &mut Emitter) {
        for access in self.frame.ahead {
            let (memref, element) = &self.frame.buffers[access.buffer.0];
            let first = offset(&access.index, &self.position);
            for lane in (0..self.width().unwrap_or(0)).step_by(Cpu::LINE_BYTES / element.bytes()) {
                emitter.prefetch(memref, &(&first + &dim(lane)), Cache::First);
            }
        }
    }

    pub(super) fn store(&self, emitter: &mut Emitter, value: Value) {
        let store = &self.frame.stage.store;
        let memref = &self.frame.buffers[store.buffer.0].0;
        let at = emitter.index(&offset(&store.index, &self.position));
        let Some(lanes) = &self.lanes else { return emitter.store_scalar(value, memref, at) };
        let stride = store.stride(lanes.axis);
        let offsets = (*stride != 1).then(|| emitter.strided(stride, lanes.width));
        emitter.store_lanes(value, memref, at, offsets, lanes);
    }

    /// `value` in the lanes that are on, and `otherwise` in the rest.
    pub(super) fn masked(&self, emitter: &mut Emitter, value: Value, otherwise: Value) -> Value {
        match (&self.lanes, value.ty().as_vector()) {
            (Some(Lanes { mask: Some(mask), .. }), Some(_)) => {
                let otherwise = emitter.spread(otherwise, self.width());
                emitter.apply(Plain::Select, &[mask.clone(), value, otherwise])
            }
            _ => value,
        }
    }

    fn width(&self) -> Option<usize> {
        self.lanes.as_ref().map(|lanes| lanes.width)
    }

    fn value(&mut self, emitter: &mut Emitter, expr: ExprId) -> Value {
        if let Some(value) = &self.values[expr] {
            return value.clone();
        }
        let value = match &self.frame.stage.exprs[expr] {
            Expr::Constant(value) => {
                emitter.constant(Scalar::from_bits(signless(value.element()), value.bits()))
            }
            Expr::Index(affine) => {
                let first = emitter.index(&offset(affine, &self.position));
                match self.lanes.as_ref().filter(|lanes| affine.uses(lanes.axis)) {
                    Some(lanes) => {
                        let steps = emitter.steps(&affine.coefficients[lanes.axis], lanes.width);
                        self.apply(emitter, Plain::AddI, [first, steps])
                    }
                    None => first,
                }
            }
            Expr::Load(access) => self.load(emitter, access, &[], None),
            Expr::Gather(access, lookups, position) => {
                self.load(emitter, access, lookups, *position)
            }
            Expr::Apply(op, operands, position) => {
                let mut operands = operands.iter().map(|&id| self.value(emitter, id)).collect_vec();
                if let (true, [_, divisor]) = (op.can_trap(), &mut operands[..]) {
                    *divisor = self.divisor(emitter, divisor.clone(), *position);
                }
                self.apply(emitter, *op, operands)
            }
            Expr::RoughQuotient(operands) => {
                let [x, y] = operands.map(|id| self.value(emitter, id));
                let is_shared =
                    matches!(y.ty().as_scalar(), Some(ElementType::F32 | ElementType::F64));
                if is_shared && x.ty().as_vector().is_some() {
                    let factors = emitter.reciprocal(y).into_iter();
                    factors.fold(x, |x, factor| self.apply(emitter, Plain::MulF, [x, factor]))
                } else {
                    self.apply(emitter, Plain::DivF, [x, y])
                }
            }
            Expr::Dot(dot, operands) => {
                let width = self.width().unwrap_or(1);
                let words = operands.map(|id| self.value(emitter, id));
                let words = words.map(|word| emitter.spread(word, Some(width)));
                let zeros = emitter.splat(Scalar::zero(ElementType::I32), width);
                let sums = emitter.dot(*dot, words, zeros);
                if self.lanes.is_some() { sums } else { emitter.reduce_lanes(Plain::AddI, sums) }
            }
            Expr::Folded => unreachable!("a reduction runs before what reads it"),
        };
        self.values[expr] = Some(value.clone());
        value
    }

    /// `op` on scalars, or on vectors if any operand is one.
    fn apply(
        &self,
        emitter: &mut Emitter,
        op: impl Into<ScalarOp>,
        operands: impl AsRef<[Value]>,
    ) -> Value {
        let operands = operands.as_ref();
        let width = self.width().filter(|_| operands.iter().any(|x| x.ty().as_vector().is_some()));
        let operands = operands.iter().map(|x| emitter.spread(x.clone(), width)).collect_vec();
        emitter.apply(op, &operands)
    }

    /// Fails unless `holds` is true in every lane that is on.
    fn check(
        &self,
        emitter: &mut Emitter,
        holds: Value,
        message: &str,
        position: Option<Position>,
    ) {
        let yes = emitter.constant(Scalar::bool(true));
        let mut holds = self.masked(emitter, holds, yes);
        if holds.ty().as_vector().is_some() {
            holds = emitter.reduce_lanes(Plain::AndI, holds);
        }
        emitter.assert(holds, message, position);
    }

    /// `divisor`, checked, and harmless in the lanes that are off.
    fn divisor(&self, emitter: &mut Emitter, divisor: Value, position: Option<Position>) -> Value {
        let element = divisor.ty().element().unwrap_or(ElementType::Index);
        let [zero, one] = [0, 1].map(|number| emitter.constant(Scalar::int(element, number)));
        let nonzero =
            self.apply(emitter, ScalarOp::CmpI(IntPredicate::Ne), [divisor.clone(), zero]);
        self.check(emitter, nonzero, "division by zero", position);
        self.masked(emitter, divisor, one)
    }

    fn load(
        &mut self,
        emitter: &mut Emitter,
        access: &Access,
        lookups: &[Lookup],
        position: Option<Position>,
    ) -> Value {
        let (memref, element) = &self.frame.buffers[access.buffer.0];
        let mut at = emitter.index(&offset(&access.index, &self.position));
        // What the lanes add to `at`, if the data moves them apart.
        let mut offsets: Option<Value> = None;
        for lookup in lookups {
            let index = self.value(emitter, lookup.index);
            let (size, stride) = (emitter.index(&lookup.size), emitter.index(&lookup.stride));
            let within =
                self.apply(emitter, ScalarOp::CmpI(IntPredicate::Ult), [index.clone(), size]);
            self.check(emitter, within, "index out of bounds", position);
            let shift = self.apply(emitter, Plain::MulI, [index, stride]);
            match (shift.ty().as_vector(), offsets.take()) {
                (None, earlier) => {
                    (at, offsets) = (emitter.apply(Plain::AddI, &[at, shift]), earlier)
                }
                (Some(_), None) => offsets = Some(shift),
                (Some(_), Some(earlier)) => {
                    offsets = Some(emitter.apply(Plain::AddI, &[earlier, shift]))
                }
            }
        }
        let varying = |lanes: &&Lanes| offsets.is_some() || access.index.uses(lanes.axis);
        let Some(lanes) = self.lanes.as_ref().filter(varying) else {
            return emitter.load_scalar(memref, at, *element);
        };
        if let (None, Some(stride)) = (&offsets, access.short_stride(lanes.axis)) {
            let stored = emitter.load_every(memref, at, stride, lanes);
            return emitter.resize(stored, signless(*element));
        }
        let stride = access.stride(lanes.axis);
        let offsets = match offsets {
            Some(offsets) => {
                let steps = emitter.steps(stride, lanes.width);
                Some(emitter.apply(Plain::AddI, &[offsets, steps]))
            }
            None => (*stride != 1).then(|| emitter.strided(stride, lanes.width)),
        };
        let stored = emitter.load_lanes(memref, at, offsets, lanes);
        emitter.resize(stored, signless(*element))
    }
}

//! The operands of a step, and the printing of its results.
//!
//! Most operands depend on a zero that is known only at run time, so that no compiler folds them.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::generator::Generator;
use crate::types::Element::{Index, Int};
use crate::types::{BOOL, Type, Value};

impl Generator {
    pub(crate) fn splat(&self, ty: &Type, value: f64) -> Value {
        let literal = ty.element.literal(ty.element.encode(value));
        match ty.is_vector {
            true => self.op(ty, format!("arith.constant dense<{literal}> : {ty}")),
            false => self.constant(ty, &[ty.element.encode(value)]),
        }
    }

    fn constant(&self, ty: &Type, numbers: &[u64]) -> Value {
        let element = ty.element;
        self.op(
            ty,
            match ty.is_vector {
                true => format!("arith.constant {} : {ty}", element.dense(&ty.shape, numbers)),
                false if element == BOOL => {
                    format!("arith.constant {}", element.literal(numbers[0]))
                }
                false => format!("arith.constant {} : {ty}", element.literal(numbers[0])),
            },
        )
    }

    pub(crate) fn cast(&self, op: &str, value: &Value, to: &Type) -> Value {
        self.op(to, format!("{op} {value} : {} to {to}", value.ty))
    }

    pub(crate) fn apply(&self, op: &str, operands: &[&Value]) -> Value {
        let ty = &operands[0].ty;
        self.op(ty, format!("{op} {} : {ty}", operands.iter().format(", ")))
    }

    /// A value that holds these bits.
    pub(crate) fn holding(&self, ty: &Type, numbers: &[u64]) -> Value {
        if ty.scalable {
            return self.loaded(ty, numbers);
        } else if self.one_in(5) {
            return self.constant(ty, numbers);
        }
        let bits = ty.of(ty.element.as_integer());
        let mut zero = Value { name: "%zero".into(), ty: Type::scalar(Int(64)) };
        if bits.element != Int(64) {
            let op = if bits.element == Index { "arith.index_cast" } else { "arith.trunci" };
            zero = self.cast(op, &zero, &Type::scalar(bits.element));
        }
        if ty.is_vector {
            zero = self.cast("vector.broadcast", &zero, &bits);
        }
        let value = self.apply("arith.xori", &[&self.constant(&bits, numbers), &zero]);
        if bits == *ty { value } else { self.cast("arith.bitcast", &value, ty) }
    }

    /// A scalable constant can only repeat one number, so others come from memory.
    fn loaded(&self, ty: &Type, numbers: &[u64]) -> Value {
        if ty.element == BOOL {
            let bytes = numbers.iter().map(|bits| bits & 1).collect_vec();
            return self.cast("arith.trunci", &self.loaded(&ty.of(Int(8)), &bytes), ty);
        }
        let (memref, memref_ty) = self.global(ty.element, &ty.shape, numbers);
        let origin = vec![self.splat(&Type::scalar(Index), 0.0).name; ty.rank()].join(", ");
        self.load(ty, &format!("{memref}[{origin}]"), &memref_ty)
    }

    /// Upstream lowers a `vector.load` of several rows only as the transfer that means the same.
    pub(crate) fn load(&self, ty: &Type, place: &str, memref: &str) -> Value {
        let load = format!("vector.load {place} : {memref}, {ty}");
        if ty.rank() < 2 {
            return self.op(ty, load);
        }
        let (padding, inside) = (self.splat(&Type::scalar(ty.element), 0.0), ty.in_bounds());
        self.respelled(
            ty,
            load,
            format!("vector.transfer_read {place}, {padding} {inside} : {memref}, {ty}"),
        )
    }

    /// A value whose lanes `lane` draws.
    pub(crate) fn drawn(&self, ty: &Type, lane: impl Fn() -> f64) -> Value {
        self.holding(ty, &(0..ty.lanes()).map(|_| ty.element.encode(lane())).collect_vec())
    }

    pub(crate) fn value(&self, ty: &Type) -> Value {
        self.holding(ty, &self.numbers(ty.element, ty.lanes()))
    }

    pub(crate) fn index(&self, value: i64) -> Value {
        self.holding(&Type::scalar(Index), &[value as u64])
    }

    /// `%i, %j`.
    pub(crate) fn indices(&self, values: &[usize]) -> String {
        values.iter().map(|&value| self.index(value as i64)).join(", ")
    }

    /// A vector of any element: the result of the step before, or a new one.
    pub(crate) fn source(&self, ranks: RangeInclusive<usize>, may_scale: bool) -> Value {
        let fits = |it: &Value| {
            it.ty.is_vector && ranks.contains(&it.ty.rank()) && (may_scale || !it.ty.scalable)
        };
        self.last.take().filter(fits).unwrap_or_else(|| {
            let ty = self.ty(ranks, self.element(|_| true));
            self.value(&Type { scalable: ty.scalable && may_scale, ..ty })
        })
    }

    /// A mask for the lanes of `ty`, whose bounds may lie outside it.
    pub(crate) fn mask(&self, ty: &Type) -> Value {
        let ty = &ty.of(BOOL);
        let shape = if ty.shape.is_empty() { &[1][..] } else { &ty.shape };
        match self.size(0..=3) {
            0 => {
                let far = [i64::MIN, -(1 << 32) + 1, 1 << 32, i64::MAX];
                let bound = |&size: &usize| match self.one_in(12) {
                    true => self.pick(&far),
                    false => self.int(-1..=size as i64 + 2),
                };
                let bounds = shape.iter().map(|size| self.index(bound(size))).join(", ");
                self.op(ty, format!("vector.create_mask {bounds} : {ty}"))
            }
            1 => {
                let is_scalable = |axis| ty.scalable && axis + 1 == shape.len();
                let size =
                    |(axis, &size)| if is_scalable(axis) { size } else { self.size(1..=size) };
                let is_on = usize::from(!self.one_in(5));
                let sizes = shape.iter().enumerate().map(|axis| is_on * size(axis)).collect_vec();
                self.op(ty, format!("vector.constant_mask {sizes:?} : {ty}"))
            }
            _ => self.drawn(ty, || self.int(0..=2).min(1) as f64),
        }
    }

    /// The bits of `value`, with one NaN for all: the sign and the payload of a NaN are not defined.
    /// The choice is between integers, since LLVM may take any two NaNs to be the same.
    fn bits(&self, value: &Value) -> Value {
        let (ty, integer) = (&value.ty, &value.ty.of(value.ty.element.as_integer()));
        if ty == integer {
            return value.clone();
        }
        let is_nan = self.op(&ty.of(BOOL), format!("arith.cmpf uno, {value}, {value} : {ty}"));
        let (nan, raw) = (self.splat(integer, -1.0), self.cast("arith.bitcast", value, integer));
        self.op(integer, format!("arith.select {is_nan}, {nan}, {raw} : {}, {integer}", is_nan.ty))
    }

    /// `value` with one NaN for all.
    pub(crate) fn settled(&self, value: &Value) -> Value {
        let bits = self.bits(value);
        if bits.ty == value.ty { bits } else { self.cast("arith.bitcast", &bits, &value.ty) }
    }

    /// `value` with `+0.0` for `-0.0`, after an op that may give either.
    pub(crate) fn unsigned_zeros(&self, value: &Value) -> Value {
        if !value.ty.element.is_float() {
            return value.clone();
        }
        self.apply("arith.addf", &[value, &self.splat(&value.ty, 0.0)])
    }

    pub(crate) fn print(&self, value: &Value) {
        self.line(format!("vector.print {value} : {}", value.ty));
    }

    /// Prints the bits of `value`, and offers it to the next step.
    pub(crate) fn show(&self, value: &Value) {
        let bits = self.bits(value);
        let ty = &bits.ty;
        // Upstream prints each axis by a loop, which is slow to compile.
        match ty.rank() > 1 && !ty.scalable {
            true => self.print(&self.cast("vector.shape_cast", &bits, &ty.reshaped([ty.lanes()]))),
            false => self.print(&bits),
        }
        self.last.replace(Some(value.clone()).filter(|_| ty.lanes() <= 32));
    }
}

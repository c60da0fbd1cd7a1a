//! The ops on whole vectors that kernels are made of.

use super::emitter::{Emitter, dim, vector};
use super::memory::storage_of;
use crate::fuse::Dot;
use crate::ir::{Attribute, ElementType, Elements, FloatPredicate, Op, Plain, Scalar, ScalarOp};
use crate::ir::{Tensor, Type, Value};
use crate::term::Dim;

/// A level of cache, by the locality hint that prefetches into it.
#[derive(Clone, Copy)]
pub(super) enum Cache {
    First = 3,
    Second = 2,
}

/// Consecutive iterations of one loop, done at once.
#[derive(Clone)]
pub(super) struct Lanes {
    pub(super) axis: usize,
    pub(super) width: usize,
    /// Which lanes lie within the loop, unless all do. The first always does. The others hold
    /// anything, and must neither touch memory nor trap.
    pub(super) mask: Option<Value>,
    /// How many are on.
    count: Dim,
}

impl Lanes {
    /// Lanes that are all on.
    pub(super) fn whole(axis: usize, width: usize) -> Self {
        Self { axis, width, mask: None, count: dim(width) }
    }
}

impl Emitter {
    /// Lanes of which the first `count` are on, for a `count` of at least one.
    pub(super) fn lanes(&mut self, axis: usize, width: usize, count: &Dim) -> Lanes {
        if dim(width).is_at_most(count) {
            return Lanes::whole(axis, width);
        }
        let ty = vector(width, ElementType::BOOL);
        let mask = Op::new("vector.create_mask", [self.index(count)], [ty]);
        Lanes { axis, width, mask: Some(self.value(mask)), count: count.minimum(&dim(width)) }
    }

    pub(super) fn splat(&mut self, value: Scalar, width: usize) -> Value {
        let scalar = self.constant(value);
        self.spread(scalar, Some(width))
    }

    fn mask(&mut self, lanes: &Lanes) -> Value {
        lanes.mask.clone().unwrap_or_else(|| self.splat(Scalar::bool(true), lanes.width))
    }

    /// `0, stride, 2 * stride, ...`.
    pub(super) fn steps(&mut self, stride: &Dim, width: usize) -> Value {
        let steps = self.value(Op::new("vector.step", [], [vector(width, ElementType::Index)]));
        let stride = self.index(stride);
        let stride = self.spread(stride, Some(width));
        self.apply(Plain::MulI, &[steps, stride])
    }

    /// [`steps`](Self::steps) for a gather or a scatter, which is twice as wide with 32-bit offsets.
    pub(super) fn strided(&mut self, stride: &Dim, width: usize) -> Value {
        let narrow =
            stride.as_static().filter(|stride| stride.unsigned_abs() < (1 << 31) / width as u64);
        let offset = |stride: i64| move |lane| Scalar::int(ElementType::I32, lane as i64 * stride);
        match narrow
            .and_then(|stride| Tensor::generate(ElementType::I32, &[width], offset(stride)).ok())
        {
            Some(offsets) => {
                let ty = vector(width, ElementType::I32);
                let value =
                    Attribute::Elements(Elements { ty: ty.clone(), ..Elements::dense(offsets) });
                self.value(Op::new("arith.constant", [], [ty]).with("value", value))
            }
            None => self.steps(stride, width),
        }
    }

    /// Loads lanes from `at` plus `offsets`, or from `at` on if there are none.
    pub(super) fn load_lanes(
        &mut self,
        memref: &Value,
        at: Value,
        offsets: Option<Value>,
        lanes: &Lanes,
    ) -> Value {
        let element = storage_of(memref);
        let mut operands = vec![memref.clone(), at];
        let name = match (&offsets, &lanes.mask) {
            (None, None) => "vector.load",
            (None, Some(_)) => "vector.maskedload",
            (Some(_), _) => "vector.gather",
        };
        if offsets.is_some() || lanes.mask.is_some() {
            operands.extend(offsets);
            operands.extend([self.mask(lanes), self.splat(Scalar::zero(element), lanes.width)]);
        }
        self.value(Op::new(name, operands, [vector(lanes.width, element)]))
    }

    /// Loads lanes that lie `stride` apart from `at` on, by loading all up to the last and picking.
    pub(super) fn load_every(
        &mut self,
        memref: &Value,
        at: Value,
        stride: usize,
        lanes: &Lanes,
    ) -> Value {
        let span = (&lanes.count - &Dim::ONE) * dim(stride) + Dim::ONE;
        let all = self.lanes(lanes.axis, (lanes.width * stride).next_power_of_two(), &span);
        let all = self.load_lanes(memref, at, None, &all);
        let picked = (0..lanes.width).map(|lane| (lane * stride) as i64);
        let op = Op::new(
            "vector.shuffle",
            [all.clone(), all],
            [vector(lanes.width, storage_of(memref))],
        );
        self.value(op.with("mask", Attribute::ints(picked)))
    }

    /// The counterpart of [`load_lanes`](Self::load_lanes).
    pub(super) fn store_lanes(
        &mut self,
        value: Value,
        memref: &Value,
        at: Value,
        offsets: Option<Value>,
        lanes: &Lanes,
    ) {
        let value = self.spread(value, Some(lanes.width));
        let (value, memref) = (self.resize(value, storage_of(memref)), memref.clone());
        let op = match (offsets, &lanes.mask) {
            (None, None) => Op::new("vector.store", [value, memref, at], []),
            (None, Some(mask)) => {
                Op::new("vector.maskedstore", [memref, at, mask.clone(), value], [])
            }
            (Some(offsets), _) => {
                Op::new("vector.scatter", [memref, at, offsets, self.mask(lanes), value], [])
            }
        };
        self.push(op);
    }

    /// Asks for the cache line of the element `at`, which need not exist.
    pub(super) fn prefetch(&mut self, memref: &Value, at: &Dim, into: Cache) {
        let op = Op::new("memref.prefetch", [memref.clone(), self.index(at)], [])
            .with("isWrite", Attribute::Scalar(Scalar::bool(false)))
            .with("localityHint", Attribute::Scalar(Scalar::int(ElementType::I32, into as i64)))
            .with("isDataCache", Attribute::Scalar(Scalar::bool(true)));
        self.push(op);
    }

    /// Two factors to apply in turn in the place of a division by the scalar `y`. The second is a
    /// power of two that keeps the first a normal number, where `1 / y` would not be.
    pub(super) fn reciprocal(&mut self, y: Value) -> [Value; 2] {
        let element = y.ty().element().unwrap_or(ElementType::F32);
        let (edge, digits) = if element == ElementType::F32 { (125, 26) } else { (1021, 55) };
        let [tiny, huge, up, down, one] = [-edge, edge, digits, -digits, 0]
            .map(|exponent| self.constant(Scalar::float(element, 2f64.powi(exponent))));
        let size = self.apply(Plain::AbsF, std::slice::from_ref(&y));
        let is_tiny = self.apply(ScalarOp::CmpF(FloatPredicate::Olt), &[size.clone(), tiny]);
        let is_huge = self.apply(ScalarOp::CmpF(FloatPredicate::Ogt), &[size, huge]);
        let scale = self.apply(Plain::Select, &[is_huge, down, one.clone()]);
        let scale = self.apply(Plain::Select, &[is_tiny, up, scale]);
        let scaled = self.apply(Plain::MulF, &[y, scale.clone()]);
        [self.apply(Plain::DivF, &[one, scaled]), scale]
    }

    /// Adds the [`Dot`] of each lane of two vectors of `words` to `sums`.
    pub(super) fn dot(&mut self, dot: Dot, words: [Value; 2], sums: Value) -> Value {
        let (ty, element) = (sums.ty().clone(), ElementType::I32);
        let width = ty.as_vector().map_or(1, |vector| vector.shape[0] as usize);
        let widened = [0, 1].map(|at| {
            let parts = vector(width * dot.terms, dot.narrow());
            let parts = self.value(Op::new("vector.bitcast", [words[at].clone()], [parts]));
            self.apply(ScalarOp::Cast(dot.extensions[at], element), &[parts])
        });
        let products = self.apply(Plain::MulI, &widened);
        let by_lane = Type::vector([width as u64, dot.terms as u64], element);
        let products = self.value(Op::new("vector.shape_cast", [products], [by_lane]));
        let op = Op::new("vector.multi_reduction", [products, sums], [ty])
            .with("kind", Attribute::dialect("vector.kind", "add"))
            .with("reduction_dims", Attribute::ints([1]));
        self.value(op)
    }

    /// Combines the lanes of `vector` by `op`.
    pub(super) fn reduce_lanes(&mut self, op: Plain, vector: Value) -> Value {
        let kind = match op {
            Plain::AddF | Plain::AddI => "add",
            Plain::MulF | Plain::MulI => "mul",
            Plain::AndI => "and",
            Plain::OrI => "or",
            Plain::XOrI => "xor",
            other => other.name().trim_start_matches("arith."),
        };
        let ty = vector.ty().element().map(Into::into);
        self.value(
            Op::new("vector.reduction", [vector], ty)
                .with("kind", Attribute::dialect("vector.kind", kind)),
        )
    }
}

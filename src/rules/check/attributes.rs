//! Random attributes and operand types, given the type that a term must have.
//!
//! These are proposals: the caller checks that they fit together, and asks again if not. They lean
//! toward what programs hold, such as transposes, broadcasts, splits and windows.

use fastrand::Rng;
use itertools::{Itertools, izip};

use crate::ir::{Cast, ElementType, FloatPredicate, IntPredicate, Overflow, Plain, ScalarOp};
use crate::rules::literal::arity;
use crate::term::{
    Affine, Contraction, Dim, Kind, Operator, Padding, Reduction, Shape, TermType, View, volume,
};

/// The common ones more than once.
pub(super) const ELEMENTS: &[ElementType] = {
    use ElementType::*;
    &[F32, F32, F32, F32, F64, F16, BF16, Int(32), Int(32), Int(8), Int(64), Int(1), Index]
};

const COMMON_OPS: &[Plain] = {
    use Plain::*;
    &[AddF, SubF, MulF, DivF, MaximumF, NegF, Exp, AddI, SubI, MulI, DivSI, MaxSI, Select]
};

/// A source of choices. Sizes come from a short list, so that they often coincide.
pub(super) struct Chooser<'a> {
    pub(super) rng: Rng,
    pub(super) sizes: &'a [Dim],
}

impl Chooser<'_> {
    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub(super) fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn size(&mut self) -> Dim {
        self.pick(self.sizes)
    }

    pub(super) fn shape(&mut self) -> Shape {
        (0..self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4])).map(|_| self.size()).collect()
    }

    /// Zero, one or a size, as an offset or an amount of padding.
    fn amount(&mut self) -> Dim {
        if self.one_in(3) { self.size() } else { self.rng.i64(0..2).into() }
    }

    /// An amount that provably fits in `room`.
    fn amount_within(&mut self, room: &Dim) -> Dim {
        Some(self.amount()).filter(|amount| amount.is_at_most(room)).unwrap_or(Dim::ZERO)
    }

    fn sometimes_shuffled(&mut self, mut axes: Vec<usize>) -> Vec<usize> {
        if self.rng.bool() {
            self.rng.shuffle(&mut axes);
        }
        axes
    }

    /// An operator of `kind` that takes `count` operands. `first` is the first's type, if known.
    pub(super) fn operator(
        &mut self,
        kind: Kind,
        count: usize,
        first: Option<&TermType>,
        result: &TermType,
    ) -> Option<Operator> {
        let (shape, rank) = (&result.shape, result.rank());
        Some(match kind {
            Kind::Map => Operator::Map(self.scalar_op(count, result.element)?),
            Kind::View => Operator::View(match first {
                Some(source) => self.view_within(shape, &source.shape),
                None => self.view(shape),
            }),
            Kind::Reshape => Operator::Reshape(shape.clone()),
            Kind::Pad => Operator::Pad(self.padding(shape)),
            Kind::Concat => Operator::Concat(self.rng.choice(0..rank)?),
            Kind::Insert => {
                let part = shape.iter().map(|size| size - &self.amount_within(size));
                let part: Shape = part.filter(|size| *size != 1).collect();
                let view = self.view_within(first.map_or(&part, |ty| &ty.shape), shape);
                Operator::Insert(Some(view).filter(View::is_injective)?)
            }
            Kind::Reduce => {
                let mut axes = (0..rank + self.pick(&[1, 1, 1, 2])).collect_vec();
                self.rng.shuffle(&mut axes);
                let axes = axes.into_iter().skip(rank).sorted().collect();
                Operator::Reduce(Reduction { op: self.reducer(result.element)?, axes })
            }
            Kind::Contract => Operator::Contract(self.contraction(rank)),
            Kind::Splat | Kind::Other => return None,
        })
    }

    /// Types for the `count` operands of `operator`.
    pub(super) fn operands(
        &mut self,
        operator: &Operator,
        count: usize,
        result: &TermType,
    ) -> Option<Vec<TermType>> {
        let shape = &result.shape;
        let shapes = match operator {
            Operator::Map(op) => {
                let elements = self.operand_elements(*op, result.element)?;
                return Some(elements.into_iter().map(|e| TermType::new(e, &shape[..])).collect());
            }
            Operator::View(view) => {
                vec![
                    view.source
                        .iter()
                        .map(|at| self.room_for(at, &view.shape))
                        .collect::<Option<_>>()?,
                ]
            }
            Operator::Reshape(_) => vec![self.regrouped(shape)],
            Operator::Pad(Padding { low, high }) => {
                vec![izip!(shape, low, high).map(|(n, a, b)| &(n - a) - b).collect(), Shape::new()]
            }
            &Operator::Concat(axis) => {
                let mut parts = vec![shape.clone(); 2];
                let size = self.amount_within(shape.get(axis)?);
                (parts[0][axis], parts[1][axis]) = (&shape[axis] - &size, size);
                self.rng.shuffle(&mut parts);
                parts
            }
            Operator::Insert(view) => vec![view.shape.clone(), shape.clone()],
            Operator::Reduce(reduction) => {
                let mut source = shape.clone();
                for &axis in &reduction.axes {
                    source.insert(axis.min(source.len()), self.size());
                }
                vec![source, shape.clone()]
            }
            Operator::Contract(contraction) => {
                let mut extents = shape.clone();
                extents.resize_with(contraction.loops(), || self.size());
                let along = |loops: &[usize]| loops.iter().map(|&at| extents[at].clone()).collect();
                vec![along(&contraction.lhs), along(&contraction.rhs), shape.clone()]
            }
            _ => Vec::new(),
        };
        Some(shapes.into_iter().take(count).map(|s| TermType::new(result.element, s)).collect())
    }

    fn scalar_op(&mut self, count: usize, result: ElementType) -> Option<ScalarOp> {
        (0..20).find_map(|_| {
            let op = match self.rng.u8(..12) {
                0 | 1 => ScalarOp::Cast(self.pick(Cast::ALL), result),
                2 => ScalarOp::CmpI(self.pick(IntPredicate::ALL)),
                3 => ScalarOp::CmpF(self.pick(FloatPredicate::ALL)),
                4 => {
                    let op = self.pick(&[Plain::AddI, Plain::SubI, Plain::MulI]);
                    ScalarOp::NoWrap(op, self.pick(Overflow::ALL))
                }
                5..8 => self.pick(COMMON_OPS).into(),
                _ => self.pick(Plain::ALL).into(),
            };
            (arity(op) == count && self.operand_elements(op, result).is_some()).then_some(op)
        })
    }

    fn operand_elements(&mut self, op: ScalarOp, result: ElementType) -> Option<Vec<ElementType>> {
        let others = ELEMENTS.iter().cycle().skip(self.rng.usize(..ELEMENTS.len()));
        (others.take(ELEMENTS.len()))
            .flat_map(|&other| [[other; 3], [result, other, other], [other, result, result]])
            .find(|elements| op.result(&elements[..arity(op)]) == Some(result))
            .map(|elements| elements[..arity(op)].to_vec())
    }

    fn reducer(&mut self, element: ElementType) -> Option<Plain> {
        let ops = match self.rng.u8(..4) {
            0 => Plain::ALL,
            1 => COMMON_OPS,
            _ => &[Plain::AddF, Plain::AddI],
        };
        let reduces = |op: &&Plain| {
            Reduction::start(**op, element).is_some()
                && ScalarOp::from(**op).result(&[element; 2]).is_some()
        };
        self.rng.choice(ops.iter().filter(reduces).copied().collect_vec())
    }

    fn padding(&mut self, padded: &[Dim]) -> Padding {
        let amounts = |size: &Dim| {
            let room = if self.rng.bool() { size } else { &Dim::ZERO };
            let low = self.amount_within(room);
            let high = self.amount_within(&(room - &low));
            (low, high)
        };
        let (low, high) = padded.iter().map(amounts).unzip();
        Padding { low, high }
    }

    fn contraction(&mut self, results: usize) -> Contraction {
        let loops = results + self.pick(&[0, 1, 1, 1, 1, 1, 2, 3]);
        let sides = (0..loops).map(|at| if at < results { self.pick(&[0, 0, 1, 1, 2]) } else { 2 });
        let sides = sides.collect_vec();
        let [lhs, rhs] = [0, 1].map(|other| {
            self.sometimes_shuffled(sides.iter().positions(|&s| s != other).collect())
        });
        Contraction { lhs, rhs, results }
    }

    /// Another shape of the same volume.
    fn regrouped(&mut self, shape: &[Dim]) -> Shape {
        let mut shape = shape.to_vec();
        for _ in 0..self.rng.usize(1..=2) {
            let Some(axis) = self.rng.choice(0..shape.len()) else { break };
            let factor = self.size();
            match shape[axis].exact_div(&factor).filter(|rest| *rest != 1) {
                Some(rest) => drop(shape.splice(axis..=axis, [rest, factor])),
                None if axis > 0 && self.one_in(4) => shape.swap(axis - 1, axis),
                None if axis > 0 => {
                    let merged = volume(&shape[axis - 1..=axis]);
                    shape.splice(axis - 1..=axis, [merged]);
                }
                None => {}
            }
        }
        shape
    }

    /// A view of `shape`, of a source that is yet to be chosen.
    fn view(&mut self, shape: &[Dim]) -> View {
        let (repeats, plain) = (self.one_in(3), self.one_in(3));
        let used = shape.iter().positions(|size| *size != 1);
        let used = used.filter(|_| !repeats || self.rng.bool()).collect();
        let (mut axes, mut source) = (self.sometimes_shuffled(used), Vec::new());
        while let Some(axis) = axes.pop() {
            let mut position = Affine::axis(shape.len(), axis);
            match (self.rng.u8(..12), axes.last()) {
                _ if plain => {}
                (0 | 1, _) => position.offset = self.amount(),
                (2, _) => {
                    (position.offset, position.coefficients[axis]) = (self.amount(), 2.into())
                }
                (3, _) => {
                    position.offset = &shape[axis] - &Dim::ONE;
                    position.coefficients[axis] = Dim::from(-1);
                }
                (4, _) => source.push(Affine::constant(shape.len(), self.amount())),
                // A sliding window, and the split of an axis.
                (5 | 6, Some(&outer)) => {
                    position.coefficients[outer] = self.pick(&[1, 1, 2]).into()
                }
                (7 | 8, Some(&outer)) => position.coefficients[outer] = shape[axis].clone(),
                _ => {}
            }
            // An axis that stays makes a diagonal.
            axes.retain(|&axis| !position.uses(axis) || self.one_in(20));
            source.push(position);
        }
        source.reverse();
        View::new(shape.to_vec(), source)
    }

    /// The size of an axis that holds `position` everywhere in `shape`: mostly the least.
    fn room_for(&mut self, position: &Affine, shape: &[Dim]) -> Option<Dim> {
        let (_, greatest) = position.range(shape)?;
        let spare = if self.one_in(4) { self.amount() } else { Dim::ZERO };
        let sizes = (1..8).map(|extra| &greatest + &spare + Dim::from(extra));
        sizes.into_iter().find(|size| size.is_nonnegative() && *size != 1)
    }

    /// A view of `shape` that slices, transposes and repeats `source`.
    fn view_within(&mut self, shape: &[Dim], source: &[Dim]) -> View {
        let mut free = self.sometimes_shuffled((0..shape.len()).collect());
        let position = |size: &Dim| {
            let fits = |&axis: &usize| shape[axis].is_at_most(size) && !self.one_in(8);
            let Some(axis) = free.iter().position(fits).map(|at| free.remove(at)) else {
                return Affine::constant(shape.len(), self.amount_within(&(size - &Dim::ONE)));
            };
            let slack = size - &shape[axis];
            let offset = if self.one_in(3) { slack } else { self.amount_within(&slack) };
            Affine { offset, ..Affine::axis(shape.len(), axis) }
        };
        View::new(shape.to_vec(), source.iter().map(position).collect())
    }
}

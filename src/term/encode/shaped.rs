//! Building terms in the shapes of the source, unit axes included.
//!
//! Everything here takes and gives full shapes. The unit axes are dropped on the way to the terms.

use itertools::Itertools;

use super::Encoder;
use crate::ir::{ElementType, Elements, ElementsData, Plain, Scalar, ScalarOp};
use crate::term::{
    Affine, Contraction, Dim, Operator, Padding, Reduction, Shape, TermId, TermType, View, volume,
};
use crate::{Error, Result};

/// A term, seen with unit axes among its own.
///
/// Inside a loop nest it has one axis for each loop, of size one if the value is the same all
/// along that loop.
#[derive(Clone, Debug)]
pub(super) struct Shaped {
    pub(super) term: TermId,
    pub(super) shape: Shape,
}

impl Shaped {
    pub(super) fn new(term: TermId, shape: impl Into<Shape>) -> Self {
        Self { term, shape: shape.into() }
    }

    /// The axes that the term has.
    pub(super) fn axes(&self) -> impl Iterator<Item = usize> {
        self.shape.iter().positions(|size| *size != 1)
    }
}

pub(super) fn without_units(shape: &[Dim]) -> Shape {
    shape.iter().filter(|size| **size != 1).cloned().collect()
}

/// `view` of `source`, less the source's unit axes and all of its own but `axes`.
fn restrict(view: &View, source: &Shaped, axes: &[usize]) -> View {
    let pick = |dims: &[Dim]| axes.iter().map(|&axis| dims[axis].clone()).collect_vec();
    let position = |axis: usize| {
        let Affine { offset, coefficients } = &view.source[axis];
        Affine { offset: offset.clone(), coefficients: pick(coefficients) }
    };
    View::new(pick(&view.shape), source.axes().map(position).collect())
}

impl Encoder<'_> {
    pub(super) fn element(&self, x: &Shaped) -> ElementType {
        self.dag[x.term].ty.element
    }

    pub(super) fn scalar(&mut self, value: Scalar) -> Result<Shaped> {
        self.splat(value, &[])
    }

    pub(super) fn splat(&mut self, value: Scalar, shape: &[Dim]) -> Result<Shaped> {
        Ok(Shaped::new(self.add(Operator::Splat(value, without_units(shape)), &[])?, shape))
    }

    pub(super) fn empty(&mut self, element: ElementType, shape: &[Dim]) -> Result<Shaped> {
        let ty = TermType::new(element, without_units(shape));
        Ok(Shaped::new(self.add(Operator::Empty(ty), &[])?, shape))
    }

    pub(super) fn constant(&mut self, elements: &Elements) -> Result<Shaped> {
        let shape = elements.shape().into_iter().map(|size| Dim::from(size as i64)).collect_vec();
        let element = elements.ty.element().ok_or_else(|| Error::internal("an opaque constant"))?;
        match &elements.data {
            ElementsData::Splat(value) => self.splat(*value, &shape),
            ElementsData::Dense(tensor)
                if let Ok(value) = (0..tensor.len()).map(|at| tensor.get(at)).all_equal_value() =>
            {
                self.splat(value, &shape)
            }
            _ => {
                let (index, _) = self.constants.insert_full(elements.clone());
                let ty = TermType::new(element, without_units(&shape));
                Ok(Shaped::new(self.add(Operator::Constant(index, ty), &[])?, shape))
            }
        }
    }

    /// The position along one loop of `domain`.
    pub(super) fn iota(&mut self, domain: &[Dim], axis: usize) -> Result<Shaped> {
        if domain[axis] == 1 {
            return self.scalar(Scalar::index(0));
        }
        let mut shape = vec![Dim::ONE; domain.len()];
        shape[axis] = domain[axis].clone();
        Ok(Shaped::new(self.add(Operator::Iota(domain[axis].clone()), &[])?, shape))
    }

    /// A view that is known to stay within `x`.
    pub(super) fn view(&mut self, x: &Shaped, view: &View) -> Result<Shaped> {
        let axes = view.shape.iter().positions(|size| *size != 1).collect_vec();
        Ok(Shaped::new(self.view_term(x.term, restrict(view, x, &axes))?, &view.shape[..]))
    }

    pub(super) fn view_term(&mut self, term: TermId, view: View) -> Result<TermId> {
        let source = &self.dag[term];
        match &source.operator {
            Operator::View(inner) => self.view_term(source.operands[0], view.compose(inner)),
            Operator::Splat(value, _) => self.add(Operator::Splat(*value, view.shape), &[]),
            Operator::Empty(ty) => {
                self.add(Operator::Empty(TermType::new(ty.element, view.shape)), &[])
            }
            _ => self.add(Operator::View(view), &[term]),
        }
    }

    /// A view that is checked to stay within `x`.
    pub(super) fn checked_view(&mut self, x: &Shaped, view: &View) -> Result<Shaped> {
        match self.check_bounds(view, &x.shape)? {
            true => self.view(x, view),
            false => self.empty(self.element(x), &view.shape),
        }
    }

    /// The tensor whose axes are those of `x` that `permutation` lists.
    pub(super) fn permute(&mut self, x: &Shaped, permutation: &[usize]) -> Result<Shaped> {
        let shape = permutation.iter().map(|&axis| x.shape[axis].clone()).collect();
        let places = (0..permutation.len()).sorted_by_key(|&place| permutation[place]);
        self.view(x, &View::projection(shape, places))
    }

    /// `x` with sizes that have been checked to equal its own.
    pub(super) fn resize(&mut self, x: &Shaped, shape: &[Dim]) -> Result<Shaped> {
        let differ = |(a, b): (&Dim, &Dim)| (a - b).as_static().is_some_and(|gap| gap != 0);
        if x.shape == shape {
            Ok(x.clone())
        } else if x.shape.iter().zip(shape).any(differ) {
            // The check always fails, and folding constants must not read out of bounds first.
            self.empty(self.element(x), shape)
        } else {
            self.view(x, &View::identity(shape))
        }
    }

    /// `x` repeated along its unit axes, and along new leading ones, to fill `shape`.
    pub(super) fn broadcast(&mut self, x: &Shaped, shape: &[Dim]) -> Result<Shaped> {
        if without_units(shape).len() == x.axes().count() {
            return Ok(Shaped::new(x.term, shape));
        }
        self.view(x, &View::projection(shape.to_vec(), shape.len() - x.shape.len()..shape.len()))
    }

    /// `x` with size one on each axis that it only repeats along: the inverse of a broadcast.
    pub(super) fn narrow(&mut self, x: &Shaped) -> Result<Shaped> {
        let mut shape = x.shape.clone();
        for (own, axis) in x.axes().enumerate() {
            match &self.dag[x.term].operator {
                Operator::Splat(..) => shape[axis] = Dim::ONE,
                Operator::View(view) if !view.uses(own) => shape[axis] = Dim::ONE,
                _ => {}
            }
        }
        if shape == x.shape { Ok(x.clone()) } else { self.view(x, &View::identity(&shape)) }
    }

    /// Broadcasts `operands` to their least common shape. For an op that can fail, that includes
    /// the loops of its `domain` that may be empty, so that it does not run when they are.
    pub(super) fn align(
        &mut self,
        operands: &[Shaped],
        domain: Option<&[Dim]>,
    ) -> Result<Vec<Shaped>> {
        let may_be_empty = |size: &Dim| size.as_static().is_none_or(|size| size == 0);
        let guard = |size: &Dim| if may_be_empty(size) { size.clone() } else { Dim::ONE };
        let mut shape = domain.unwrap_or_default().iter().map(guard).collect_vec();
        for operand in operands {
            shape.resize(shape.len().max(operand.shape.len()), Dim::ONE);
            operand.axes().for_each(|axis| shape[axis] = operand.shape[axis].clone());
        }
        operands.iter().map(|operand| self.broadcast(operand, &shape)).collect()
    }

    /// A scalar op at each point of `domain`, over only the loops that its operands vary along.
    pub(super) fn apply(
        &mut self,
        op: impl Into<ScalarOp>,
        operands: &[Shaped],
        domain: &[Dim],
    ) -> Result<Shaped> {
        let op = op.into();
        let operands: Vec<_> = operands.iter().map(|x| self.narrow(x)).try_collect()?;
        if let Some(result) = self.fold(op, &operands)? {
            return Ok(result);
        }
        let safe = |x: &Shaped| match self.dag[x.term].operator {
            Operator::Splat(divisor, _) => divisor.signed() > 0,
            _ => false,
        };
        let traps = op.can_trap() && !operands.last().is_some_and(safe);
        let operands = self.align(&operands, traps.then_some(domain))?;
        let result = self.map(op, &operands)?;
        self.canonical_softmax(result)
    }

    /// The same elements in a shape of the same volume.
    pub(super) fn reshape(&mut self, x: &Shaped, shape: &[Dim]) -> Result<Shaped> {
        let source = &self.dag[x.term];
        let term = match &source.operator {
            Operator::Splat(value, _) => return self.splat(*value, shape),
            Operator::Empty(ty) => return self.empty(ty.element, shape),
            Operator::View(view) if view.source.is_empty() => {
                return self.broadcast(&Shaped::new(source.operands[0], []), shape);
            }
            Operator::Reshape(_) => source.operands[0],
            _ => x.term,
        };
        Ok(Shaped::new(self.add(Operator::Reshape(without_units(shape)), &[term])?, shape))
    }

    /// The term of `x` with exactly `axes`, which may include unit axes that are about to grow.
    fn with_axes(&mut self, x: &Shaped, axes: &[usize]) -> Result<TermId> {
        self.view_term(x.term, restrict(&View::identity(&x.shape), x, axes))
    }

    /// Drops the unit axes that a term still has.
    fn squeeze(&mut self, term: TermId, shape: Shape) -> Result<Shaped> {
        let own = &self.dag[term].ty.shape;
        let kept = without_units(own);
        let mut axes = 0..kept.len();
        let position = |size: &Dim| match (*size != 1).then(|| axes.next()).flatten() {
            Some(axis) => Affine::axis(kept.len(), axis),
            None => Affine::constant(kept.len(), Dim::ZERO),
        };
        let source = own.iter().map(position).collect();
        Ok(Shaped::new(self.view_term(term, View::new(kept, source))?, shape))
    }

    pub(super) fn pad(&mut self, x: &Shaped, padding: &Padding, value: &Shaped) -> Result<Shaped> {
        let shape = padding.padded(&x.shape);
        if volume(&x.shape) == 0 {
            return self.broadcast(value, &shape);
        }
        let axes =
            (0..shape.len()).filter(|&a| x.shape[a] != 1 || padding.touches(a)).collect_vec();
        let pick = |dims: &[Dim]| axes.iter().map(|&axis| dims[axis].clone()).collect();
        let padding = Padding { low: pick(&padding.low), high: pick(&padding.high) };
        let source = self.with_axes(x, &axes)?;
        let term = self.add(Operator::Pad(padding), &[source, value.term])?;
        self.squeeze(term, shape)
    }

    /// Joins `parts`, which differ in size only along `axis`, as a balanced tree.
    pub(super) fn concat(&mut self, parts: &[Shaped], axis: usize) -> Result<Shaped> {
        let (a, b) = match parts {
            [] => return Err(self.op.invalid("needs an operand")),
            [only] => return Ok(only.clone()),
            _ => parts.split_at(parts.len().div_ceil(2)),
        };
        let (a, b) = (self.concat(a, axis)?, self.concat(b, axis)?);
        if a.shape[axis] == 0 || b.shape[axis] == 0 {
            return Ok(if a.shape[axis] == 0 { b } else { a });
        }
        let mut shape = a.shape.clone();
        shape[axis] = &a.shape[axis] + &b.shape[axis];
        if !self.check_volume(&shape)? {
            return Ok(a);
        }
        let axes = (0..shape.len()).filter(|&at| at == axis || shape[at] != 1).collect_vec();
        let operands = [self.with_axes(&a, &axes)?, self.with_axes(&b, &axes)?];
        let along = axes.partition_point(|&at| at < axis);
        let term = self.add(Operator::Concat(along), &operands)?;
        self.squeeze(term, shape)
    }

    /// `dest` with `x`, which has the elements of `view` in order, in the place of that view.
    pub(super) fn insert(&mut self, x: &Shaped, dest: &Shaped, view: &View) -> Result<Shaped> {
        if !self.check_bounds(view, &dest.shape)? || volume(&view.shape) == 0 {
            return Ok(dest.clone());
        }
        let axes = view.shape.iter().positions(|size| *size != 1).collect_vec();
        let view = restrict(view, dest, &axes);
        let term = match view.is_identity(&self.dag[dest.term].ty.shape) {
            true => x.term,
            false => self.add(Operator::Insert(view), &[x.term, dest.term])?,
        };
        Ok(Shaped::new(term, &dest.shape[..]))
    }

    /// Combines `x` along `axes`, which the result and the `init` keep with size one.
    pub(super) fn reduce(
        &mut self,
        op: Plain,
        x: &Shaped,
        axes: &[usize],
        init: Option<&Shaped>,
    ) -> Result<Shaped> {
        let mut shape = x.shape.clone();
        axes.iter().for_each(|&axis| shape[axis] = Dim::ONE);
        let axes = x.axes().positions(|axis| axes.contains(&axis)).collect_vec();
        if axes.is_empty() {
            return Ok(x.clone());
        }
        let operands = [x.term].into_iter().chain(self.needed_init(op, init)).collect_vec();
        Ok(Shaped::new(self.add(Operator::Reduce(Reduction { op, axes }), &operands)?, shape))
    }

    /// The einsum of two operands, each with the loop along each of its axes, added to `init`,
    /// whose axes run along `result`. `None` if it is no contraction, or sums nothing.
    pub(super) fn contract(
        &mut self,
        factors: [(&Shaped, &[usize]); 2],
        init: &Shaped,
        result: &[usize],
    ) -> Result<Option<Shaped>> {
        let labels = |x: &Shaped, loops: &[usize]| x.axes().map(|axis| loops[axis]).collect_vec();
        let [lhs, rhs] = factors.map(|(x, loops)| labels(x, loops));
        let contraction = Contraction::from_labels(&lhs, &rhs, &labels(init, result));
        let Some(contraction) = contraction.filter(|c| c.loops() > c.results) else {
            return Ok(None);
        };
        let start = self.needed_init(Reduction::sum(self.element(init), []).op, Some(init));
        let operands = factors.iter().map(|(x, _)| x.term).chain(start).collect_vec();
        let term = self.add(Operator::Contract(contraction), &operands)?;
        Ok(Some(Shaped::new(term, &init.shape[..])))
    }

    /// The term of `init`, unless it is what a reduction by `op` starts from anyway.
    fn needed_init(&self, op: Plain, init: Option<&Shaped>) -> Option<TermId> {
        init.map(|init| init.term).filter(|&init| match self.dag[init].operator {
            Operator::Splat(value, _) => {
                Reduction::start(op, value.element()).is_none_or(|start| {
                    start != value && !(start.to_f64().is_nan() && value.to_f64().is_nan())
                })
            }
            _ => true,
        })
    }
}

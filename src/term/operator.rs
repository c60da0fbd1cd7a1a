//! What a term computes from its operands, and the type that results.

use std::fmt;

use itertools::{Itertools, izip};

use super::{Affine, Contraction, Dim, Literal, Shape, View, volume};
use crate::ir::{ElementType, Plain, Scalar, ScalarOp};

/// The type of a term: a tensor, which has no axes if it is a scalar.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TermType {
    pub(crate) element: ElementType,
    pub(crate) shape: Shape,
}

impl TermType {
    pub(crate) fn new(element: ElementType, shape: impl Into<Shape>) -> Self {
        Self { element, shape: shape.into() }
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }
}

/// How many elements are added before and after the source on each axis. Never negative.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Padding {
    pub(crate) low: Vec<Dim>,
    pub(crate) high: Vec<Dim>,
}

impl Padding {
    pub(crate) fn touches(&self, axis: usize) -> bool {
        self.low[axis] != 0 || self.high[axis] != 0
    }

    pub(crate) fn padded(&self, source: &[Dim]) -> Shape {
        izip!(&self.low, source, &self.high).map(|(low, size, high)| &(low + size) + high).collect()
    }

    /// The view of the padded tensor that holds the source.
    pub(crate) fn interior(&self, source: &[Dim]) -> View {
        let shifted = |(axis, low): (usize, &Dim)| Affine {
            offset: low.clone(),
            ..Affine::axis(source.len(), axis)
        };
        View::new(source.to_vec(), self.low.iter().enumerate().map(shifted).collect())
    }
}

/// A commutative op that combines the elements along some axes, in row-major order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reduction {
    pub(crate) op: Plain,
    /// Ascending, and not empty.
    pub(crate) axes: Vec<usize>,
}

impl Reduction {
    /// The sum of elements of this type.
    pub(crate) fn sum(element: ElementType, axes: impl IntoIterator<Item = usize>) -> Self {
        let op = Plain::addition(element);
        Self { op, axes: axes.into_iter().collect() }
    }

    /// What a reduction by `op` starts from when it has no init, or `None` if `op` is not a
    /// reduction. This is the op's identity, but that a sum starts from `+0.0`, as programs' do.
    pub(crate) fn start(op: Plain, element: ElementType) -> Option<Scalar> {
        let sign_bit = 1 << (element.bits() - 1);
        Some(match op {
            Plain::AddF | Plain::AddI | Plain::OrI | Plain::XOrI | Plain::MaxUI => {
                Scalar::zero(element)
            }
            Plain::MulF | Plain::MulI => Scalar::int(element, 1),
            Plain::AndI | Plain::MinUI => Scalar::int(element, -1),
            Plain::MaximumF => Scalar::float(element, f64::NEG_INFINITY),
            Plain::MinimumF => Scalar::float(element, f64::INFINITY),
            Plain::MaxNumF | Plain::MinNumF => Scalar::float(element, f64::NAN),
            Plain::MaxSI => Scalar::from_bits(element, sign_bit),
            Plain::MinSI => Scalar::from_bits(element, sign_bit - 1),
            _ => return None,
        })
    }

    /// The axes of an operand of `rank` that the result keeps.
    pub(crate) fn kept(&self, rank: usize) -> impl Iterator<Item = usize> {
        (0..rank).filter(|axis| !self.axes.contains(axis))
    }
}

/// The operator of a term, with its attributes. Operands are listed in brackets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Operator {
    /// `[]`: the value of one of [`Body::inputs`](super::Body::inputs).
    Input(usize, TermType),
    /// `[]`: one of [`Body::constants`](super::Body::constants), in row-major order.
    Constant(usize, TermType),
    /// `[]`: a small constant that belongs to an algorithm, not to the program.
    Literal(Literal),
    /// `[]`: one value everywhere.
    Splat(Scalar, Shape),
    /// `[]`: unspecified values. It may be replaced by any tensor, but equals none.
    Empty(TermType),
    /// `[]`: a size as a scalar `index`.
    Size(Dim),
    /// `[]`: the `index` values from zero up to a size.
    Iota(Dim),
    /// `[operands...]`, all of one shape: a scalar op at each position.
    Map(ScalarOp),
    /// `[source]`.
    View(View),
    /// `[source]`: the same elements in row-major order.
    Reshape(Shape),
    /// `[source, scalar]`.
    Pad(Padding),
    /// `[first, second]`: joined along an axis.
    Concat(usize),
    /// `[source, dest]`: `dest`, with `source` in the place of an injective view of it.
    Insert(View),
    /// `[source, indices...]`: one `index` tensor for each axis of `source`, all of the result's
    /// shape. Fails at run time if an index is out of bounds.
    Gather,
    /// `[source]` or `[source, init]`. Without an init, see [`Reduction::start`].
    Reduce(Reduction),
    /// `[lhs, rhs]` or `[lhs, rhs, init]`, all of one element type: the products are added to the
    /// init, or to zero. Integers wrap.
    Contract(Contraction),
    /// `[previous, operands...]`: one of [`Body::steps`](super::Body::steps), after the step before
    /// it. The first has no `previous`. Its own value means nothing.
    Step(usize),
    /// `[step]`: the value of one of the step's [`results`](super::Step::results).
    Result(usize, TermType),
}

impl Operator {
    /// The type of the result, or `None` if the operator does not take these operands.
    pub(crate) fn infer(&self, operands: &[&TermType]) -> Option<TermType> {
        let alike = |types: &[&TermType]| types.iter().map(|ty| &ty.shape).all_equal();
        let fits = |view: &View, source: &TermType| view.source.len() == source.rank();
        let with_init = |init: &[&TermType], result: TermType| {
            (init.len() <= 1 && init.iter().all(|init| **init == result)).then_some(result)
        };
        Some(match (self, operands) {
            (Self::Input(_, ty) | Self::Constant(_, ty) | Self::Empty(ty), [])
            | (Self::Result(_, ty), [_]) => ty.clone(),
            (Self::Literal(literal), []) => literal.ty(),
            (Self::Splat(value, shape), []) => TermType::new(value.element(), &shape[..]),
            (Self::Size(_), []) => TermType::new(ElementType::Index, []),
            (Self::Iota(size), []) => TermType::new(ElementType::Index, [size.clone()]),
            (Self::Map(op), [first, ..]) if alike(operands) => {
                let elements = operands.iter().map(|ty| ty.element).collect_vec();
                TermType::new(op.result(&elements)?, &first.shape[..])
            }
            (Self::View(view), [x]) if fits(view, x) => TermType::new(x.element, &view.shape[..]),
            (Self::Reshape(shape), [x]) if volume(shape) == volume(&x.shape) => {
                TermType::new(x.element, &shape[..])
            }
            (Self::Pad(padding), [x, value])
                if **value == TermType::new(x.element, []) && padding.low.len() == x.rank() =>
            {
                TermType::new(x.element, padding.padded(&x.shape))
            }
            (&Self::Concat(axis), [a, b]) if axis < a.rank() && a.rank() == b.rank() => {
                let joined = |ty: &TermType| {
                    let mut ty = ty.clone();
                    ty.shape[axis] = &a.shape[axis] + &b.shape[axis];
                    ty
                };
                Some(joined(a)).filter(|ty| *ty == joined(b))?
            }
            (Self::Insert(view), [x, dest])
                if fits(view, dest) && x.shape == view.shape && x.element == dest.element =>
            {
                TermType::clone(dest)
            }
            (Self::Gather, [x, indices @ ..])
                if indices.len() == x.rank()
                    && alike(indices)
                    && indices.iter().all(|ty| ty.element == ElementType::Index) =>
            {
                TermType::new(x.element, &indices.first()?.shape[..])
            }
            (Self::Reduce(reduction), [x, init @ ..]) if *reduction.axes.last()? < x.rank() => {
                Reduction::start(reduction.op, x.element)?;
                ScalarOp::from(reduction.op).result(&[x.element; 2])?;
                let kept = reduction.kept(x.rank()).map(|axis| x.shape[axis].clone());
                with_init(init, TermType::new(x.element, kept.collect_vec()))?
            }
            (Self::Contract(contraction), [a, b, init @ ..]) if a.element == b.element => {
                let extents = contraction.extents(&a.shape, &b.shape)?;
                with_init(init, TermType::new(a.element, &extents[..contraction.results]))?
            }
            (Self::Step(_), _) => TermType::new(ElementType::BOOL, []),
            _ => return None,
        })
    }

    /// Whether the result is the first operand, whose type is `first`.
    pub(crate) fn is_identity(&self, first: &TermType) -> bool {
        match self {
            Self::View(view) => view.is_identity(&first.shape),
            Self::Reshape(shape) => *shape == first.shape,
            Self::Pad(padding) => !(0..first.rank()).any(|axis| padding.touches(axis)),
            _ => false,
        }
    }

    /// Every size in the operator's attributes.
    pub(crate) fn dims(&self) -> Vec<&Dim> {
        match self {
            Self::Input(_, ty) | Self::Constant(_, ty) | Self::Empty(ty) | Self::Result(_, ty) => {
                ty.shape.iter().collect()
            }
            Self::Splat(_, shape) | Self::Reshape(shape) => shape.iter().collect(),
            Self::Size(dim) | Self::Iota(dim) => vec![dim],
            Self::View(view) | Self::Insert(view) => {
                let source =
                    view.source.iter().flat_map(|a| a.coefficients.iter().chain([&a.offset]));
                view.shape.iter().chain(source).collect()
            }
            Self::Pad(padding) => padding.low.iter().chain(&padding.high).collect(),
            Self::Map(_) | Self::Concat(_) | Self::Gather | Self::Step(_) => Vec::new(),
            Self::Literal(_) | Self::Reduce(_) | Self::Contract(_) => Vec::new(),
        }
    }

    /// The operator with `rename` applied to each of its [`dims`](Self::dims).
    pub(crate) fn map_dims(&self, rename: &dyn Fn(&Dim) -> Dim) -> Self {
        let all = |dims: &[Dim]| dims.iter().map(rename).collect_vec();
        let ty = |ty: &TermType| TermType::new(ty.element, all(&ty.shape));
        let affine =
            |a: &Affine| Affine { offset: rename(&a.offset), coefficients: all(&a.coefficients) };
        let view =
            |view: &View| View::new(all(&view.shape), view.source.iter().map(affine).collect());
        match self {
            Self::Input(at, old) => Self::Input(*at, ty(old)),
            Self::Result(at, old) => Self::Result(*at, ty(old)),
            Self::Empty(old) => Self::Empty(ty(old)),
            Self::Splat(value, shape) => Self::Splat(*value, all(shape)),
            Self::Reshape(shape) => Self::Reshape(all(shape)),
            Self::Size(dim) => Self::Size(rename(dim)),
            Self::Iota(dim) => Self::Iota(rename(dim)),
            Self::View(old) => Self::View(view(old)),
            Self::Insert(old) => Self::Insert(view(old)),
            Self::Pad(Padding { low, high }) => {
                Self::Pad(Padding { low: all(low), high: all(high) })
            }
            Self::Constant(..)
            | Self::Literal(_)
            | Self::Map(_)
            | Self::Concat(_)
            | Self::Gather => self.clone(),
            Self::Reduce(_) | Self::Contract(_) | Self::Step(_) => self.clone(),
        }
    }

    /// Whether the value is known at compile time, provided that those of its operands are.
    pub(crate) fn is_static(&self) -> bool {
        !matches!(self, Self::Input(..) | Self::Empty(_) | Self::Step(_) | Self::Result(..))
            && self.dims().iter().all(|dim| dim.as_static().is_some())
    }
}

impl fmt::Debug for TermType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.element, self.shape)
    }
}

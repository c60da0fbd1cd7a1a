//! Views: transposes, broadcasts, slices, splits of an axis and sliding windows, in one form that
//! is closed under composition.

use std::fmt;

use itertools::Itertools;

use super::{Dim, Shape, volume};

/// A linear function of a position: `offset + coefficients · position`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Affine {
    pub(crate) offset: Dim,
    /// One for each axis.
    pub(crate) coefficients: Vec<Dim>,
}

impl Affine {
    pub(crate) fn constant(rank: usize, offset: Dim) -> Self {
        Self { offset, coefficients: vec![Dim::ZERO; rank] }
    }

    /// The position along `axis`.
    pub(crate) fn axis(rank: usize, axis: usize) -> Self {
        let mut affine = Self::constant(rank, Dim::ZERO);
        affine.coefficients[axis] = Dim::ONE;
        affine
    }

    /// The axis whose position this is, if it is no more than that.
    pub(crate) fn as_axis(&self) -> Option<usize> {
        let axis = self.axes().exactly_one().ok()?;
        (self.offset == 0 && self.coefficients[axis] == 1).then_some(axis)
    }

    pub(crate) fn uses(&self, axis: usize) -> bool {
        self.coefficients[axis] != 0
    }

    /// The axes that it varies along.
    pub(crate) fn axes(&self) -> impl Iterator<Item = usize> {
        (0..self.coefficients.len()).filter(|&axis| self.uses(axis))
    }

    /// This function at `position`, which is itself a function of `rank` axes.
    pub(crate) fn compose(&self, position: &[Self], rank: usize) -> Self {
        let mut result = Self::constant(rank, self.offset.clone());
        for axis in self.axes() {
            let (scale, inner) = (&self.coefficients[axis], &position[axis]);
            result.offset = &result.offset + &(scale * &inner.offset);
            for (total, coefficient) in result.coefficients.iter_mut().zip(&inner.coefficients) {
                *total = &*total + &(scale * coefficient);
            }
        }
        result
    }

    /// The least and the greatest value over a non-empty `shape`, if every sign is known.
    pub(crate) fn range(&self, shape: &[Dim]) -> Option<(Dim, Dim)> {
        let (mut least, mut greatest) = (self.offset.clone(), self.offset.clone());
        for (coefficient, size) in self.coefficients.iter().zip(shape) {
            let reach = coefficient * &(size - &Dim::ONE);
            if coefficient.is_nonnegative() {
                greatest = greatest + reach;
            } else if coefficient.is_at_most(&Dim::ZERO) {
                least = least + reach;
            } else {
                return None;
            }
        }
        Some((least, greatest))
    }

    /// Whether every value over `shape` is provably a position on an axis of `size`.
    pub(crate) fn stays_within(&self, shape: &[Dim], size: &Dim) -> bool {
        self.range(shape).is_some_and(|(least, greatest)| {
            least.is_nonnegative() && (greatest + Dim::ONE).is_at_most(size)
        })
    }
}

/// A tensor of `shape` whose element at each position is its source's at `source(position)`.
///
/// A view never reads outside its source: whoever makes one proves that, or asserts it first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct View {
    pub(crate) shape: Shape,
    /// For each axis of the source, the position read.
    pub(crate) source: Vec<Affine>,
}

impl View {
    /// The canonical form, in which nothing varies along a unit axis.
    pub(crate) fn new(shape: Shape, mut source: Vec<Affine>) -> Self {
        for axis in shape.iter().positions(|size| *size == 1) {
            source.iter_mut().for_each(|affine| affine.coefficients[axis] = Dim::ZERO);
        }
        Self { shape, source }
    }

    /// The view whose axes `picked` run along the source's axes, and which repeats along the rest.
    pub(crate) fn projection(shape: Shape, picked: impl IntoIterator<Item = usize>) -> Self {
        let source = picked.into_iter().map(|axis| Affine::axis(shape.len(), axis)).collect();
        Self::new(shape, source)
    }

    pub(crate) fn identity(shape: &[Dim]) -> Self {
        Self::projection(shape.to_vec(), 0..shape.len())
    }

    /// The view that does the row-major reshape `from` → `to`, if that merges no axes.
    pub(crate) fn splitting(from: &[Dim], to: &[Dim]) -> Option<Self> {
        let mut source = Vec::new();
        let mut parts = to.iter().enumerate().rev();
        for size in from.iter().rev() {
            let (mut affine, mut covered) = (Affine::constant(to.len(), Dim::ZERO), Dim::ONE);
            while covered != *size {
                let (axis, part) = parts.next()?;
                affine.coefficients[axis] = covered.clone();
                covered = &covered * part;
            }
            source.push(affine);
        }
        source.reverse();
        parts.all(|(_, part)| *part == 1).then(|| Self::new(to.to_vec(), source))
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }

    /// This view of `inner`, as one view of the source of `inner`.
    pub(crate) fn compose(&self, inner: &Self) -> Self {
        let source = inner.source.iter().map(|affine| affine.compose(&self.source, self.rank()));
        Self::new(self.shape.clone(), source.collect())
    }

    /// The view with just `axes`, in that order, which stays at the start of the others.
    pub(crate) fn along(&self, axes: &[usize]) -> Self {
        let pick = |dims: &[Dim]| axes.iter().map(|&axis| dims[axis].clone()).collect_vec();
        let position = |Affine { offset, coefficients }: &Affine| Affine {
            offset: offset.clone(),
            coefficients: pick(coefficients),
        };
        Self::new(pick(&self.shape), self.source.iter().map(position).collect())
    }

    pub(crate) fn is_identity(&self, source: &[Dim]) -> bool {
        self.shape == source && *self == Self::identity(source)
    }

    /// Whether the element read changes along `axis`.
    pub(crate) fn uses(&self, axis: usize) -> bool {
        self.source.iter().any(|affine| affine.uses(axis))
    }

    /// The axis of the view that each axis of the source runs along, if the view only transposes
    /// and repeats the whole of `source`.
    pub(crate) fn as_projection(&self, source: &[Dim]) -> Option<Vec<usize>> {
        let whole = |(affine, size): (&Affine, &Dim)| {
            affine.as_axis().filter(|&axis| self.shape[axis] == *size)
        };
        let axes: Vec<_> = self.source.iter().zip(source).map(whole).collect::<Option<_>>()?;
        axes.iter().all_unique().then_some(axes)
    }

    /// Whether no element of the source is provably read twice.
    pub(crate) fn is_injective(&self) -> bool {
        // Like the digits of a number: each axis steps over all that the finer ones reach.
        let separates = |affine: &Affine| {
            let step = |axis: usize| &affine.coefficients[axis];
            let mut span = Dim::ONE;
            let finest_first =
                affine.axes().sorted_by(|&a, &b| step(a).estimate().total_cmp(&step(b).estimate()));
            let alone = affine.axes().count() == 1;
            finest_first.into_iter().all(|axis| {
                let clear =
                    span.is_at_most(step(axis)) || alone && step(axis).as_static().is_some();
                span = &span + &(step(axis) * &(&self.shape[axis] - &Dim::ONE));
                clear
            })
        };
        let telling: Vec<_> = self.source.iter().filter(|affine| separates(affine)).collect();
        (0..self.rank()).all(|axis| self.shape[axis] == 1 || telling.iter().any(|a| a.uses(axis)))
    }

    /// Whether it reads each element of `source` exactly once.
    pub(crate) fn is_bijective(&self, source: &[Dim]) -> bool {
        volume(&self.shape) == volume(source) && self.is_injective()
    }
}

impl fmt::Debug for Affine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let term = |axis: usize| match &self.coefficients[axis] {
            one if *one == 1 => format!("d{axis}"),
            scale if scale.as_static().is_some() => format!("{scale}*d{axis}"),
            scale => format!("({scale})*d{axis}"),
        };
        let offset = self.offset != 0 || self.axes().next().is_none();
        let offset = offset.then(|| self.offset.to_string());
        f.write_str(&self.axes().map(term).chain(offset).join("+"))
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}<-{:?}", self.shape, self.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(sizes: &[i64]) -> Shape {
        sizes.iter().map(|&size| size.into()).collect()
    }

    #[test]
    fn a_transpose_composes_with_its_inverse_alone_to_the_identity() {
        let cube = shape(&[4, 4, 4]);
        let rotate = View::projection(cube.clone(), [1, 2, 0]);
        let back = View::projection(cube.clone(), [2, 0, 1]);
        assert!(back.compose(&rotate).is_identity(&cube));
        assert!(!rotate.compose(&rotate).is_identity(&cube));
    }

    #[test]
    fn a_split_is_a_bijective_view_and_a_merge_is_none() {
        let (flat, split) = (shape(&[6, 5]), shape(&[2, 3, 5]));
        assert!(View::splitting(&flat, &split).unwrap().is_bijective(&flat));
        assert_eq!(View::splitting(&split, &flat), None);
    }

    #[test]
    fn windows_are_injective_only_if_they_do_not_overlap() {
        let window = |stride| {
            let source = Affine { offset: Dim::ZERO, coefficients: shape(&[stride, 1]) };
            View::new(shape(&[4, 3]), vec![source])
        };
        assert!(!window(2).is_injective());
        assert!(window(3).is_injective());
    }
}

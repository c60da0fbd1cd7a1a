//! The types of generated values, whose dynamic sizes the generator knows as formulas.

use std::{array, fmt, ops};

use itertools::Itertools;
use linsat::ElementType::{self, BF16, F16, F32, F64, Index, Int};

pub(crate) const BOOL: ElementType = Int(1);

pub(crate) const ELEMENTS: [ElementType; 12] =
    [F32, F64, F16, BF16, BOOL, Int(4), Int(8), Int(16), Int(23), Int(32), Int(64), Index];

/// The bits of an element.
pub(crate) trait Format: Copy {
    fn width(self) -> u32;

    /// How many bits follow the point, if it is a float.
    fn fraction_bits(self) -> Option<u32>;

    fn is_floating(self) -> bool {
        self.fraction_bits().is_some()
    }
}

impl Format for ElementType {
    fn width(self) -> u32 {
        if let Int(bits) = self { bits.into() } else { 8 * self.bytes() as u32 }
    }

    fn fraction_bits(self) -> Option<u32> {
        [(F16, 10), (BF16, 7), (F32, 23), (F64, 52)].iter().find(|it| it.0 == self).map(|it| it.1)
    }
}

/// A number for each of the two symbols that a program's dynamic sizes are made of.
pub(crate) type Symbols = [usize; 2];

/// No run gives the symbols larger values.
pub(crate) const LARGEST: Symbols = [19, 4];

/// `fixed + per · symbols`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) fixed: usize,
    pub(crate) per: Symbols,
    /// Written `?`, though it depends on no symbol.
    pub(crate) hidden: bool,
}

impl Size {
    pub(crate) fn symbol(which: usize) -> Self {
        Self { per: array::from_fn(|at| usize::from(at == which)), ..Self::default() }
    }

    pub(crate) fn as_static(self) -> Option<usize> {
        (self == self.fixed.into()).then_some(self.fixed)
    }

    pub(crate) fn at(self, symbols: Symbols) -> usize {
        self.fixed + self.per[0] * symbols[0] + self.per[1] * symbols[1]
    }

    pub(crate) fn with_fixed(self, fixed: usize) -> Self {
        Self { fixed, ..self }
    }

    /// The quotient, if it is whole for all values of the symbols.
    pub(crate) fn divided(self, by: usize) -> Option<Self> {
        let quotient = Self { fixed: self.fixed / by, per: self.per.map(|n| n / by), ..self };
        (quotient * by == self).then_some(quotient)
    }
}

impl From<usize> for Size {
    fn from(fixed: usize) -> Self {
        Self { fixed, ..Self::default() }
    }
}

impl ops::Add<usize> for Size {
    type Output = Self;

    fn add(self, more: usize) -> Self {
        self.with_fixed(self.fixed + more)
    }
}

impl ops::Mul<usize> for Size {
    type Output = Self;

    /// What is dynamic stays so, even times zero.
    fn mul(self, by: usize) -> Self {
        let hidden = self.hidden || by == 0 && self.as_static().is_none();
        Self { fixed: self.fixed * by, per: self.per.map(|n| n * by), hidden }
    }
}

/// The most elements that `shape` has in any run, with empty axes counted as one.
pub(crate) fn volume(shape: &[Size]) -> usize {
    shape.iter().fold(1, |volume, size| volume.saturating_mul(size.at(LARGEST).max(1)))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub(crate) element: ElementType,
    /// Empty for a scalar.
    pub(crate) shape: Vec<Size>,
    pub(crate) is_tensor: bool,
}

impl Type {
    pub(crate) const INDEX: Self = Self::scalar(Index);

    pub(crate) const fn scalar(element: ElementType) -> Self {
        Self { element, shape: Vec::new(), is_tensor: false }
    }

    pub(crate) fn tensor(element: ElementType, shape: impl IntoIterator<Item = Size>) -> Self {
        Self { element, shape: shape.into_iter().collect(), is_tensor: true }
    }

    pub(crate) fn with_shape(&self, shape: impl IntoIterator<Item = Size>) -> Self {
        Self::tensor(self.element, shape)
    }

    pub(crate) fn with_size(&self, axis: usize, size: Size) -> Self {
        let mut ty = self.clone();
        ty.shape[axis] = size;
        ty
    }

    pub(crate) fn with_element(&self, element: ElementType) -> Self {
        Self { element, ..self.clone() }
    }

    /// The type of one element.
    pub(crate) fn item(&self) -> Self {
        Self::scalar(self.element)
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn static_shape(&self) -> Option<Vec<usize>> {
        self.shape.iter().map(|size| size.as_static()).collect()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |size: &Size| size.as_static().map_or("?x".to_owned(), |n| format!("{n}x"));
        match self.is_tensor {
            true => write!(f, "tensor<{}{}>", self.shape.iter().map(size).format(""), self.element),
            false => self.element.fmt(f),
        }
    }
}

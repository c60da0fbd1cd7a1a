//! Sums of products of two tensors: every matmul, and a convolution of a windowed view.

use std::fmt;

use itertools::Itertools;

use super::{Dim, Shape, View};

/// Which loop runs along each axis of two operands, as in an einsum.
///
/// The first `results` loops are the axes of the result. The others are summed over, the last
/// innermost, and each of those runs along both operands. No loop runs along two axes of one
/// operand.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Contraction {
    pub(crate) lhs: Vec<usize>,
    pub(crate) rhs: Vec<usize>,
    pub(crate) results: usize,
}

impl Contraction {
    /// The einsum `lhs, rhs -> result` over labels of any numbering, if it is a contraction.
    /// It sums in the order of the labels.
    pub(crate) fn from_labels(lhs: &[usize], rhs: &[usize], result: &[usize]) -> Option<Self> {
        let summed = lhs.iter().filter(|label| !result.contains(label)).sorted();
        let loops: Vec<_> = result.iter().chain(summed).collect();
        let number = |labels: &[usize]| -> Option<Vec<_>> {
            labels.iter().map(|label| loops.iter().position(|l| *l == label)).collect()
        };
        let contraction = Self { lhs: number(lhs)?, rhs: number(rhs)?, results: result.len() };
        contraction.is_well_formed().then_some(contraction)
    }

    fn is_well_formed(&self) -> bool {
        let covered = |at| match (self.lhs.contains(&at), self.rhs.contains(&at)) {
            (lhs, rhs) if at < self.results => lhs || rhs,
            (lhs, rhs) => lhs && rhs,
        };
        self.lhs.iter().all_unique()
            && self.rhs.iter().all_unique()
            && (0..self.loops()).all(covered)
    }

    pub(crate) fn loops(&self) -> usize {
        self.lhs.iter().chain(&self.rhs).map(|at| at + 1).fold(self.results, usize::max)
    }

    /// The size of each loop, if the contraction fits operands of these shapes.
    pub(crate) fn extents(&self, lhs: &[Dim], rhs: &[Dim]) -> Option<Shape> {
        if (lhs.len(), rhs.len()) != (self.lhs.len(), self.rhs.len()) || !self.is_well_formed() {
            return None;
        }
        let axes = || self.lhs.iter().zip(lhs).chain(self.rhs.iter().zip(rhs));
        let extent = |at| axes().filter(|(l, _)| **l == at).map(|(_, size)| size).all_equal_value();
        (0..self.loops()).map(|at| extent(at).ok().cloned()).collect()
    }

    /// The views that spread each operand over all the loops.
    pub(crate) fn views(&self, extents: &[Dim]) -> [View; 2] {
        [&self.lhs, &self.rhs]
            .map(|loops| View::projection(extents.to_vec(), loops.iter().copied()))
    }

    /// The same contraction with its operands in the other order.
    pub(crate) fn swapped(&self) -> Self {
        Self { lhs: self.rhs.clone(), rhs: self.lhs.clone(), results: self.results }
    }
}

/// As an einsum, such as `ac,cb->ab`.
impl fmt::Debug for Contraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |at| ('a'..='z').chain('A'..='Z').nth(at).unwrap_or('?');
        let word = |loops: &[usize]| loops.iter().copied().map(letter).collect::<String>();
        let result = word(&(0..self.results).collect_vec());
        write!(f, "{},{}->{result}", word(&self.lhs), word(&self.rhs))
    }
}

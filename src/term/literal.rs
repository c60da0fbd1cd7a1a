//! Small constants that a term holds itself, so that a rule can introduce one.

use itertools::Itertools;

use super::{Dim, TermType};
use crate::Result;
use crate::ir::{ElementType, Elements, Matrix, Scalar, Tensor};

/// A matrix of a few dozen numbers. Weights are never literals: e-nodes are hashed and compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    element: ElementType,
    shape: [usize; 2],
    /// In row-major order.
    values: Vec<Scalar>,
}

impl Literal {
    pub(crate) fn matrix(rows: Matrix, element: ElementType) -> Self {
        let shape = [rows.len(), rows.first().map_or(0, |row| row.len())];
        let entries = rows.iter().copied().flatten();
        Self {
            element,
            shape,
            values: entries.map(|&x| Scalar::float(element, x.into())).collect(),
        }
    }

    pub(crate) fn ty(&self) -> TermType {
        TermType::new(self.element, self.shape.iter().map(|&n| Dim::from(n as i64)).collect_vec())
    }

    pub(crate) fn elements(&self) -> Result<Elements> {
        Tensor::generate(self.element, &self.shape, |at| self.values[at]).map(Elements::dense)
    }
}

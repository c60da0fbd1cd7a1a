//! The ops that a printed program must do without, and the terms that cannot avoid them.

use std::collections::BTreeSet;

use super::view::Chain;
use crate::ir::Plain;
use crate::term::{Operator, Reduction, TermType};

/// Names of ops, each with its dialect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forbidden(BTreeSet<String>);

impl Forbidden {
    pub(crate) fn insert(&mut self, name: String) {
        self.0.insert(name);
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether a term is likely to be printed with a forbidden op.
    pub(crate) fn bars(&self, operator: &Operator, operands: &[&TermType]) -> bool {
        match (operator, operands) {
            _ if self.0.is_empty() => false,
            (Operator::Map(op), _) => self.contains(op.name()),
            (Operator::Reduce(reduction), _) => self.contains(reduction.op.name()),
            (Operator::Contract(_), [lhs, ..]) => {
                let multiply = Plain::multiplication(lhs.element);
                let add = Reduction::sum(lhs.element, []).op;
                self.contains(multiply.name()) || self.contains(add.name())
            }
            (Operator::View(view), [source]) => {
                Chain::of(view, &source.shape).is_some_and(|chain| {
                    chain.slices() && self.contains("tensor.extract_slice")
                        || chain.splits() && self.contains("tensor.expand_shape")
                })
            }
            (Operator::Reshape(shape), [source]) => {
                self.contains(match shape.len() > source.rank() {
                    true => "tensor.expand_shape",
                    false => "tensor.collapse_shape",
                })
            }
            (Operator::Pad(_), _) => self.contains("tensor.pad"),
            (Operator::Concat(_), _) => self.contains("tensor.concat"),
            (Operator::Insert(_), _) => self.contains("tensor.insert_slice"),
            _ => false,
        }
    }
}

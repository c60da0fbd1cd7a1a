//! The guards and computed attributes that rule files call by name.
//!
//! Each is a plain function of attributes and of facts about tensors, named in rules with hyphens
//! for its underscores. One that returns `false` or `None` declines the match.

mod branches;
mod concats;
mod contractions;
mod identities;
mod inserts;
mod padding;
mod repeats;
mod reshapes;
mod scalars;
mod sums;
mod table;
#[cfg(test)]
mod tests;
mod views;
mod winograd;

use std::fmt;

use itertools::Itertools;

use crate::term::{Dag, Kind, Meaning, Operator};

/// What an expression in a rule stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Tensor,
    /// The attribute of a kind of term.
    Attribute(Kind),
    Truth,
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tensor => f.write_str("a tensor"),
            Self::Attribute(kind) => {
                write!(f, "a {} attribute", format!("{kind:?}").to_lowercase())
            }
            Self::Truth => f.write_str("a guard"),
        }
    }
}

/// What a primitive gives when it does not decline.
pub(super) enum Outcome {
    Holds,
    Attribute(Operator),
    /// The last of these terms, in which each input stands for the tensor argument of that number.
    Term(Dag),
    /// The arguments do not belong together, so the rule is at fault.
    Misfit,
}

/// A function that rules can call, with its signature.
pub(super) struct Primitive {
    name: &'static str,
    pub(super) parameters: &'static [Sort],
    pub(super) result: Sort,
    pub(super) call: fn(&[Meaning]) -> Option<Outcome>,
}

impl Primitive {
    /// What rules call it.
    pub(super) fn word(&self) -> String {
        self.name.replace('_', "-")
    }
}

fn all() -> impl Iterator<Item = &'static Primitive> {
    let tables = [
        scalars::TABLE,
        views::TABLE,
        reshapes::TABLE,
        repeats::TABLE,
        padding::TABLE,
        contractions::TABLE,
        inserts::TABLE,
        concats::TABLE,
        sums::TABLE,
        identities::TABLE,
        branches::TABLE,
        winograd::TABLE,
    ];
    tables.into_iter().flatten()
}

pub(crate) fn is_primitive(name: &str) -> bool {
    find(name).is_some()
}

pub(super) fn find(name: &str) -> Option<&'static Primitive> {
    all().find(|primitive| primitive.word() == name)
}

/// Each primitive as it is called, with sorts for arguments: `(compose view view) -> view`.
pub(crate) fn signatures() -> impl Iterator<Item = String> {
    let word = |sort: &Sort| match sort {
        Sort::Tensor => "tensor".to_owned(),
        Sort::Attribute(kind) => format!("{kind:?}").to_lowercase(),
        Sort::Truth => "guard".to_owned(),
    };
    all().map(move |primitive| {
        let parameters = primitive.parameters.iter().map(word).join(" ");
        format!("({} {parameters}) -> {}", primitive.word(), word(&primitive.result))
    })
}

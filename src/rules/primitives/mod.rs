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
#[cfg(test)]
mod tests;
mod views;
mod winograd;

use std::fmt;

use crate::ir::{Scalar, ScalarOp};
use crate::term::{
    Contraction, Dag, Facts, Kind, Meaning, Operator, Padding, Reduction, Shape, View,
};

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
    all().map(move |Primitive { name, parameters, result, .. }| {
        let parameters: String = parameters.iter().map(|sort| format!(" {}", word(sort))).collect();
        format!("({}{parameters}) -> {}", name.replace('_', "-"), word(result))
    })
}

/// A Rust type that stands for a [`Sort`] in a primitive's signature.
trait Sorted {
    const SORT: Sort;
}

trait Parameter: Sorted {
    /// What the Rust function takes a reference to.
    type Argument;

    fn read(meaning: &Meaning) -> Option<&Self::Argument>;
}

trait Returned: Sorted {
    /// What the Rust function returns.
    type Return;

    fn outcome(returned: Self::Return) -> Option<Outcome>;
}

impl Sorted for Facts {
    const SORT: Sort = Sort::Tensor;
}

impl Parameter for Facts {
    type Argument = Self;

    fn read(meaning: &Meaning) -> Option<&Self> {
        meaning.facts()
    }
}

impl Sorted for bool {
    const SORT: Sort = Sort::Truth;
}

impl Returned for bool {
    type Return = Self;

    fn outcome(holds: Self) -> Option<Outcome> {
        holds.then_some(Outcome::Holds)
    }
}

impl Sorted for Dag {
    const SORT: Sort = Sort::Tensor;
}

impl Returned for Dag {
    type Return = Option<Self>;

    fn outcome(terms: Option<Self>) -> Option<Outcome> {
        terms.map(Outcome::Term)
    }
}

/// The attribute of a `concat`.
struct Axis(usize);

/// The attribute of an `insert`: the view of the destination that is replaced.
struct Placement(View);

/// The attribute of a `splat`.
struct Filling(Scalar, Shape);

/// Makes types into results of primitives, given how each becomes an operator.
macro_rules! returned {
    ($($ty:ty: $kind:ident = $operator:expr;)*) => {$(
        impl Sorted for $ty {
            const SORT: Sort = Sort::Attribute(Kind::$kind);
        }

        impl Returned for $ty {
            type Return = Option<Self>;

            fn outcome(attribute: Option<Self>) -> Option<Outcome> {
                attribute.map($operator).map(Outcome::Attribute)
            }
        }
    )*};
}

/// Makes types into parameters of primitives, which get the payload of an operator.
macro_rules! parameters {
    ($($ty:ty: $kind:ident($payload:ty)),*) => {$(
        impl Parameter for $ty {
            type Argument = $payload;

            fn read(meaning: &Meaning) -> Option<&$payload> {
                if let Operator::$kind(payload) = meaning.operator()? { Some(payload) } else { None }
            }
        }
    )*};
}

/// Makes the payloads of operators into parameters and results of primitives.
macro_rules! attributes {
    ($($ty:ty: $kind:ident),*) => {$(
        returned!($ty: $kind = Operator::$kind;);
        parameters!($ty: $kind($ty));
    )*};
}

attributes!(ScalarOp: Map, View: View, Shape: Reshape, Padding: Pad);
attributes!(Reduction: Reduce, Contraction: Contract);
parameters!(Axis: Concat(usize), Placement: Insert(View));
returned! {
    Axis: Concat = |Axis(axis)| Operator::Concat(axis);
    Placement: Insert = |Placement(view)| Operator::Insert(view);
    Filling: Splat = |Filling(value, shape)| Operator::Splat(value, shape);
}

/// Defines `TABLE`, the primitives of one file, from their signatures.
///
/// A primitive may index one argument by the axes of another, as a pattern pairs them. Sorts cannot
/// show that a rule has swapped two views, so its `where` says what it takes for granted.
macro_rules! table {
    ($($name:ident($($parameter:ty),*) -> $result:ty $(where $names:pat => $fit:expr)?;)*) => {
        pub(super) const TABLE: &[super::Primitive] = &[$(super::Primitive {
            name: stringify!($name),
            parameters: &[$(<$parameter as super::Sorted>::SORT),*],
            result: <$result as super::Sorted>::SORT,
            call: |arguments| {
                let mut next = arguments.iter();
                let _all = ($(<$parameter as super::Parameter>::read(next.next()?)?,)*);
                $(
                    let $names = _all;
                    if !$fit {
                        return Some(super::Outcome::Misfit);
                    }
                )?
                next = arguments.iter();
                let returned = $name($(<$parameter as super::Parameter>::read(next.next()?)?),*);
                <$result as super::Returned>::outcome(returned)
            },
        }),*];
    };
}

use table;

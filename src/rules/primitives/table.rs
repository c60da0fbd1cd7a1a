//! Makes primitives of plain Rust functions, whose types give their sorts.

use super::{Outcome, Sort};
use crate::ir::{Scalar, ScalarOp};
use crate::term::{
    Contraction, Dag, Facts, Kind, Meaning, Operator, Padding, Reduction, Shape, View,
};

/// A Rust type that stands for a [`Sort`] in a primitive's signature.
pub(super) trait Sorted {
    const SORT: Sort;
}

pub(super) trait Parameter: Sorted {
    /// What the Rust function takes a reference to.
    type Argument;

    fn read(meaning: &Meaning) -> Option<&Self::Argument>;
}

pub(super) trait Returned: Sorted {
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
pub(super) struct Axis(pub(super) usize);

/// The attribute of an `insert`: the view of the destination that is replaced.
pub(super) struct Placement(pub(super) View);

/// The attribute of a `splat`.
pub(super) struct Filling(pub(super) Scalar, pub(super) Shape);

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
            parameters: &[$(<$parameter as super::table::Sorted>::SORT),*],
            result: <$result as super::table::Sorted>::SORT,
            call: |arguments| {
                use super::table::{Parameter, Returned};

                let mut next = arguments.iter();
                let _all = ($(<$parameter as Parameter>::read(next.next()?)?,)*);
                $(
                    let $names = _all;
                    if !$fit {
                        return Some(super::Outcome::Misfit);
                    }
                )?
                next = arguments.iter();
                let returned = $name($(<$parameter as Parameter>::read(next.next()?)?),*);
                <$result as Returned>::outcome(returned)
            },
        }),*];
    };
}

pub(super) use table;

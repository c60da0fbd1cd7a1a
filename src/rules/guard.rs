//! Guards from outside the crate, and what they see of a match.

use std::iter;
use std::sync::Arc;

use crate::ir::ElementType;
use crate::term::{Dim, Known, Meaning, Operator};

type Test = dyn Fn(&[Meaning]) -> bool + Send + Sync;

/// A condition that rules can name after `:if`.
#[derive(Clone)]
pub(crate) struct Guard {
    pub(crate) name: Arc<str>,
    pub(super) arity: usize,
    /// Takes just that many arguments.
    pub(super) holds: Arc<Test>,
}

impl Guard {
    pub(crate) fn new<const N: usize>(
        name: &str,
        holds: impl Fn([Matched<'_>; N]) -> bool + Send + Sync + 'static,
    ) -> Self {
        let holds = move |all: &[Meaning]| holds(std::array::from_fn(|at| Matched(&all[at])));
        Self { name: name.into(), arity: N, holds: Arc::new(holds) }
    }
}

/// One argument of a [guard](crate::Rules::with_guard): a tensor, or the attribute of a term.
///
/// Each method gives `None` for what it does not apply to. As in all terms, shapes have no axes of
/// size one, and axes are counted without them.
#[derive(Clone, Copy, Debug)]
pub struct Matched<'a>(&'a Meaning);

fn known(size: &Dim) -> Option<usize> {
    size.as_static().and_then(|size| size.try_into().ok())
}

impl<'a> Matched<'a> {
    /// The element type of a tensor.
    pub fn element_type(self) -> Option<ElementType> {
        self.0.facts().map(|facts| facts.ty.element)
    }

    /// The shape of a tensor, or the one that a `view`, a `reshape` or a `splat` gives, or that an
    /// `insert` replaces. A size is `None` if it is dynamic.
    pub fn shape(self) -> Option<Vec<Option<usize>>> {
        let shape = match self.0 {
            Meaning::Tensor(facts) => &facts.ty.shape,
            Meaning::Operator(operator) => match &**operator {
                Operator::View(view) | Operator::Insert(view) => &view.shape,
                Operator::Reshape(shape) | Operator::Splat(_, shape) => shape,
                _ => return None,
            },
        };
        Some(shape.iter().map(known).collect())
    }

    /// Whether it is a tensor that no input's data reaches, as the guard `is-constant` has it.
    pub fn is_constant(self) -> bool {
        self.0.facts().is_some_and(|facts| facts.known > Known::AtRunTime)
    }

    /// The value of every element, as the nearest `f64`, if they are all one constant.
    pub fn splat(self) -> Option<f64> {
        let own =
            if let Some(Operator::Splat(it, _)) = self.0.operator() { Some(*it) } else { None };
        own.or_else(|| self.0.facts()?.splat).map(|value| value.to_f64())
    }

    /// The scalar op of a `map` or a `reduce`, such as `arith.addf`.
    pub fn op(self) -> Option<&'a str> {
        match self.0.operator()? {
            Operator::Map(op) => Some(op.name()),
            Operator::Reduce(reduction) => Some(reduction.op.name()),
            _ => None,
        }
    }

    /// The axes that a `reduce` combines, or the one that a `concat` joins along.
    pub fn axes(self) -> Option<&'a [usize]> {
        match self.0.operator()? {
            Operator::Reduce(reduction) => Some(&reduction.axes),
            Operator::Concat(axis) => Some(std::slice::from_ref(axis)),
            _ => None,
        }
    }

    /// For a `view` that neither shifts nor skips, the axis that runs along each axis of its source.
    pub fn source_axes(self) -> Option<Vec<usize>> {
        let Operator::View(view) = self.0.operator()? else { return None };
        view.source.iter().map(|position| position.as_axis()).collect()
    }

    /// What a `pad` adds before and after each axis. An amount is `None` if it is dynamic.
    pub fn padding(self) -> Option<Vec<[Option<usize>; 2]>> {
        let Operator::Pad(padding) = self.0.operator()? else { return None };
        Some(
            iter::zip(&padding.low, &padding.high)
                .map(|(low, high)| [low, high].map(known))
                .collect(),
        )
    }

    /// A `contract` as an einsum, such as `ac,cb->ab`.
    pub fn einsum(self) -> Option<String> {
        let Operator::Contract(contraction) = self.0.operator()? else { return None };
        Some(format!("{contraction:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Plain, Scalar};
    use crate::term::{Facts, TermType};

    /// `tests/embed/guards.rs` has the other kinds of arguments.
    #[test]
    fn a_guard_tells_attributes_and_inputs_apart() {
        let half = Operator::Splat(Scalar::float(ElementType::F32, 0.5), vec![2.into()]);
        let input = Operator::Input(0, TermType::new(ElementType::F32, []));
        let input = Meaning::Tensor(Facts::of(&input, &[]).unwrap());
        let [half, reshape, map, concat] = [
            half,
            Operator::Reshape(vec![3.into()]),
            Operator::Map(Plain::Exp.into()),
            Operator::Concat(2),
        ]
        .map(|operator| Meaning::Operator(Arc::new(operator)));
        let all = [&half, &reshape, &map, &concat, &input].map(Matched);
        let shapes = [Some(vec![Some(2)]), Some(vec![Some(3)]), None, None, Some(vec![])];
        assert_eq!(all.map(Matched::shape), shapes);
        assert_eq!(all.map(Matched::splat), [Some(0.5), None, None, None, None]);
        assert_eq!(all.map(Matched::op), [None, None, Some("math.exp"), None, None]);
        assert_eq!(all.map(Matched::axes), [None, None, None, Some(&[2][..]), None]);
        assert_eq!(all.map(Matched::is_constant), [false; 5]);
    }
}

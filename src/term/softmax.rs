//! Recognizing a softmax among terms.

use super::{Dag, Operator, Reduction, TermId, View};
use crate::ir::Plain;

/// The terms of `exp(x - max(x)) / sum(exp(x - max(x)))` along one axis.
pub(super) struct Softmax {
    pub(super) input: TermId,
    pub(super) axis: usize,
    /// Either maximum will do: they differ only on a NaN, which makes the sum a NaN.
    pub(super) maximum: Plain,
    /// The terms between the input and the result, each with how many operands it is among these.
    pub(super) parts: [(TermId, usize); 6],
}

impl Softmax {
    /// The softmax whose result is `id`.
    pub(super) fn of(dag: &Dag, id: TermId) -> Option<Self> {
        let [power, sums] = operands(dag, id, Plain::DivF)?;
        let [shifted] = operands(dag, power, Plain::Exp)?;
        let [input, maxima] = operands(dag, shifted, Plain::SubF)?;
        let (sum, Reduction { op: Plain::AddF, axes }) = spread_reduction(dag, sums, power)? else {
            return None;
        };
        let (peak, maximum) = spread_reduction(dag, maxima, input)?;
        let &[axis] = &axes[..] else { return None };
        let parts = [(peak, 1), (maxima, 1), (shifted, 1), (power, 2), (sum, 1), (sums, 1)];
        (matches!(maximum.op, Plain::MaximumF | Plain::MaxNumF) && maximum.axes == *axes)
            .then_some(Self { input, axis, maximum: maximum.op, parts })
    }
}

fn operands<const N: usize>(dag: &Dag, id: TermId, op: Plain) -> Option<[TermId; N]> {
    let applies = dag[id].operator == Operator::Map(op.into());
    dag[id].operands[..].try_into().ok().filter(|_| applies)
}

/// The reduction of `source`, without an init, that `id` repeats along the reduced axes.
fn spread_reduction(dag: &Dag, id: TermId, source: TermId) -> Option<(TermId, &Reduction)> {
    let (Operator::View(view), &[reduced]) = (&dag[id].operator, &dag[id].operands[..]) else {
        return None;
    };
    let Operator::Reduce(reduction) = &dag[reduced].operator else { return None };
    let shape = &dag[source].ty.shape;
    let spreads = *view == View::projection(shape.clone(), reduction.kept(shape.len()));
    (spreads && dag[reduced].operands[..] == [source]).then_some((reduced, reduction))
}

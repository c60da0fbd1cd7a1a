//! Leaving out the terms of a convolution that lie in its padding.
//!
//! A tile in the top or the bottom row of a 3×3 convolution has a third of its terms there. They add
//! nothing but the sign of a zero, unless a weight is not finite. Weights are folded only after the
//! code is made, so that is found out as they are packed.

use super::padding::Margins;
use super::{Access, Buffers, Expr, ExprId, Fold, Product, Source, Stage, layout};
use crate::ir::{ElementType, FloatPredicate, Plain, Scalar, ScalarOp};
use crate::term::{Affine, Dim, volume};

/// An iteration of a product's outermost summed loop counts only if its `position` lies in
/// `start - slack..end + slack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Band {
    /// An [`Expr::Index`] that ignores the other summed loops.
    pub(crate) position: ExprId,
    /// How far each iteration moves the position. Positive.
    pub(crate) step: i64,
    pub(crate) start: i64,
    pub(crate) end: i64,
    /// Zero if all weights are finite, and else so large that every iteration counts.
    pub(crate) slack: ExprId,
}

/// Gives `stage` a band if it is a product of weights and of a buffer that has `margins`. Returns
/// the stage that prepares its slack.
pub(super) fn narrow(
    stage: &mut Stage,
    buffers: &mut Buffers,
    margins: impl FnOnce(&Access) -> Option<Margins>,
) -> Option<Stage> {
    let (tile, product) = (stage.tile.clone()?, Product::of(stage)?);
    let [Expr::Load(data), Expr::Load(weights)] =
        [product.broadcast, product.vector].map(|operand| &stage.exprs[operand])
    else {
        return None;
    };
    let Margins { period, start, end } = margins(data)?;
    // A loop with dynamic bounds is not unrolled, so it must hold another.
    let (outermost, inner) = (stage.parallel, stage.parallel + 1..stage.rank());
    if !tile.cold || inner.is_empty() || !stage.fold?.element.is_float() {
        return None;
    }
    let mut position = data.index.clone();
    for stride in &mut position.coefficients {
        *stride = (stride.as_static().filter(|&stride| stride >= 0)? % period).into();
    }
    let step = position.coefficients[outermost].as_static().filter(|&step| step > 0)?;
    if !position.stays_within(&stage.extents, &period.into()) {
        return None;
    }
    let mut reach = Dim::ZERO;
    for axis in inner {
        let stride = std::mem::replace(&mut position.coefficients[axis], Dim::ZERO);
        reach = reach + stride * (&stage.extents[axis] - &Dim::ONE);
    }
    let start = start - reach.as_static()?;
    if start <= position.offset.as_static()? && end == period {
        return None;
    }
    let slack = slack_stage(weights, period, buffers);
    let nowhere = Affine::constant(stage.rank(), Dim::ZERO);
    let band = Band {
        position: stage.push(Expr::Index(position)),
        slack: stage.push(Expr::Load(Access { buffer: slack.store.buffer, index: nowhere })),
        step,
        start,
        end,
    };
    stage.tile = Some(super::Tile { band: Some(band), ..tile });
    Some(slack)
}

/// The stage that stores `period` if the buffer of `weights` holds an infinity or a NaN, or else 0.
fn slack_stage(weights: &Access, period: i64, buffers: &mut Buffers) -> Stage {
    let panels = &buffers[weights.buffer];
    let (element, extents) = (panels.element, vec![volume(&panels.shape)]);
    let all = Expr::Load(layout::row_major(weights.buffer, &extents));
    let store = buffers.along(&[], &extents, ElementType::Index, Source::Prepared);
    let mut stage = Stage { parallel: 0, ..Stage::storing(extents, all, store) };
    let term = stage.apply(Plain::SubF, &[stage.value; 2]);
    let init = stage.push(Expr::Constant(Scalar::zero(element)));
    stage.fold = Some(Fold { op: Plain::AddF, element, init, term });
    let sum = stage.push(Expr::Folded);
    let is_nan = stage.apply(ScalarOp::CmpF(FloatPredicate::Uno), &[sum; 2]);
    let [wide, none] = [period, 0].map(|slack| stage.push(Expr::Constant(Scalar::index(slack))));
    stage.value = stage.apply(Plain::Select, &[is_nan, wide, none]);
    stage
}

//! The parts of a padded buffer: what is computed inside it, and the border around that.

use rustc_hash::FxHashMap;

use super::Access;
use super::inline::Fate;
use super::layout::{self, Demand};
use crate::term::{Dag, Dim, Operator, Padding, Term, TermId, View};

/// Disjoint views of a padded tensor that cover its border.
pub(super) fn border<'a>(padding: &'a Padding, source: &'a [Dim]) -> impl Iterator<Item = View> {
    let (padded, interior) = (padding.padded(source), padding.interior(source));
    let sides = (0..source.len()).flat_map(move |axis| {
        let past = &padding.low[axis] + &source[axis];
        [(axis, Dim::ZERO, &padding.low[axis]), (axis, past, &padding.high[axis])]
    });
    sides.filter(|(.., size)| **size != 0).map(move |(axis, start, size)| {
        // Whole along the later axes, and within the interior along the earlier ones.
        let shape = [&source[..axis], std::slice::from_ref(size), &padded[axis + 1..]].concat();
        let mut part = View::identity(&shape);
        for (affine, inner) in part.source.iter_mut().zip(&interior.source).take(axis) {
            affine.offset = inner.offset.clone();
        }
        part.source[axis].offset = start;
        part
    })
}

/// For each term that has other readers than a pad, a pad in whose buffer it could lie. That saves
/// the copy of a residual which the next convolution reads too.
pub(super) fn hosts<'a>(dag: &'a Dag, fates: &[Fate]) -> FxHashMap<TermId, (TermId, &'a Padding)> {
    let host = |(pad, term): (TermId, &'a Term)| {
        let Operator::Pad(padding) = &term.operator else { return None };
        let source = term.operands[0];
        let [outer, inner] = [pad, source].map(|id| fates[id.index()]);
        // Dynamic amounts may not be known yet when the source is computed.
        let fits = padding.low.iter().chain(&padding.high).all(|it| it.as_static().is_some())
            && inner.stored
            && inner.prepared == outer.prepared
            && inner.order.and(outer.order) == Demand::NONE
            && !matches!(dag[source].operator, Operator::Pad(_));
        fits.then_some((source, (pad, padding)))
    };
    dag.iter().filter_map(host).collect()
}

/// In each `period` of a buffer's elements, those before `start` and those from `end` on are zeros.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    pub(super) period: i64,
    pub(super) start: i64,
    pub(super) end: i64,
}

impl Margins {
    /// Those of the padded axis that is outermost at `place`.
    pub(super) fn of(padding: &Padding, padded: &[Dim], place: &Access) -> Option<Self> {
        let axes = (0..padded.len()).filter(|&axis| padding.touches(axis));
        let axis = *layout::by_stride(Some(place), axes).first()?;
        let elements = |count: &Dim| (count * place.stride(axis)).as_static();
        let period = elements(&padded[axis]).filter(|&period| period > 0)?;
        let (start, after) = (elements(&padding.low[axis])?, elements(&padding.high[axis])?);
        Some(Self { period, start, end: period - after })
    }
}

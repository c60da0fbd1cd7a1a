//! Copying a small or a constant operand into the order in which a stage reads it.
//!
//! A depthwise convolution over channels-last data thus finds its weights side by side, where it
//! would else gather them for every pixel.

use itertools::Itertools;

use super::{Access, Buffer, Buffers, Expr, ExprId, Source, Stage, layout};
use crate::ir::ElementType;
use crate::term::{Affine, Dim, volume};

/// An operand is worth a copy if each of its elements is read this often.
const MIN_READS: f64 = 8.0;

impl Stage {
    /// Whether `expr` is a load that [`copies`] would give neighbouring lanes.
    pub(super) fn would_repack(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Load(load) if self.fold.is_some()
            && volume(&self.extents).estimate() >= MIN_READS * self.reach(load).estimate())
    }

    /// Where a buffer belongs that is computed from `load` alone.
    pub(super) fn source_after(&self, load: &Access, buffers: &Buffers, prepared: bool) -> Source {
        let loops = load.index.axes().chain(self.parallel..self.rank());
        let mut dims = loops.flat_map(|axis| [&self.extents[axis], load.stride(axis)]);
        let is_static =
            dims.all(|dim| dim.as_static().is_some()) && load.index.offset.as_static().is_some();
        match prepared || (buffers[load.buffer].is_early() && is_static) {
            true => Source::Prepared,
            false => Source::Temporary,
        }
    }
}

impl Buffers {
    /// A new row-major buffer along some of the `loops` that have these `extents`.
    pub(super) fn along(
        &mut self,
        loops: &[usize],
        extents: &[Dim],
        element: ElementType,
        source: Source,
    ) -> Access {
        let shape = loops.iter().map(|&axis| extents[axis].clone()).collect_vec();
        let place = loops.iter().map(|&axis| Affine::axis(extents.len(), axis)).collect_vec();
        let buffer = self.add(Buffer { element, shape: shape.clone(), source });
        layout::row_major(buffer, &shape).compose(&place, extents.len())
    }
}

/// Gives neighbouring lanes to the loads of `stage` that gain by it, among `candidates`. Lanes run
/// along its last parallel loop. Returns the copies that it then needs.
pub(super) fn copies(
    stage: &mut Stage,
    candidates: impl IntoIterator<Item = ExprId>,
    buffers: &mut Buffers,
    prepared: bool,
) -> Vec<Stage> {
    let (lanes, mut copies) = (stage.parallel - 1, Vec::new());
    for at in candidates {
        let expr @ Expr::Load(load) = &stage.exprs[at] else { continue };
        let Buffer { element, shape, .. } = &buffers[load.buffer];
        let source = stage.source_after(load, buffers, prepared);
        let is_free = !prepared
            && source == Source::Prepared
            && stage.reach(load).estimate() <= volume(shape).estimate();
        if load.scatters(lanes) && (is_free || stage.would_repack(expr)) {
            let others = load.index.axes().filter(|&axis| axis != lanes);
            let loops = others.chain([lanes]).collect_vec();
            let packed = buffers.along(&loops, &stage.extents, *element, source);
            let mut copy = Stage::copy(stage.extents.clone(), load.clone(), packed.clone());
            copy.keep_loops(&loops);
            copies.push(copy);
            stage.exprs[at] = Expr::Load(packed);
        }
    }
    copies
}

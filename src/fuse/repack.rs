//! Copying a small operand into the order in which a stage reads it.
//!
//! A depthwise convolution over channels-last data thus finds its weights side by side, where it
//! would else gather them for every pixel.

use itertools::Itertools;

use super::{Access, Buffer, Buffers, Expr, Setting, Source, Stage, Vectorization, layout};
use crate::ir::ElementType;
use crate::term::{Affine, Dim, volume};

/// An operand is worth a copy if each of its elements is read this often.
const MIN_READS: f64 = 8.0;

impl Stage {
    /// Whether `expr` is a load that [`stages`] would give neighbouring lanes.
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

/// The copies that `stage`, which has no tile, gains by, and then the stage that reads them.
pub(super) fn stages(
    mut stage: Stage,
    buffers: &mut Buffers,
    prepared: bool,
    setting: Setting,
) -> Vec<Stage> {
    let mut stages = Vec::new();
    if stage.vectorization(setting) == Vectorization::Parallel {
        let lanes = stage.parallel - 1;
        for at in 0..stage.exprs.len() {
            if let expr @ Expr::Load(load) = &stage.exprs[at]
                && load.scatters(lanes)
                && stage.would_repack(expr)
            {
                let others = load.index.axes().filter(|&axis| axis != lanes);
                let loops = others.chain([lanes]).collect_vec();
                let source = stage.source_after(load, buffers, prepared);
                let packed =
                    buffers.along(&loops, &stage.extents, buffers[load.buffer].element, source);
                let mut copy = Stage::copy(stage.extents.clone(), load.clone(), packed.clone());
                copy.keep_loops(&loops);
                stages.push(copy);
                stage.exprs[at] = Expr::Load(packed);
            }
        }
    }
    stages.push(stage);
    stages
}

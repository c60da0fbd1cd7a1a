//! Counting the instructions of one loop nest, as the back end will emit it.

use crate::cost::{Resource, Table, count, op_cycles, size};
use crate::fuse::{Access, Expr, ExprId, Product, Setting, Stage, Tile, Vectorization};
use crate::fuse::{FOLD_VECTORS, MAX_UNROLLED_TERMS};
use crate::ir::{ElementType, Plain};

const BUSY_ACCUMULATORS: f64 = FOLD_VECTORS as f64;

/// What `stage` asks of a core, leaving its caches aside.
pub(super) fn instructions(stage: &Stage, setting: Setting) -> Table {
    let lanes = setting.cpu.lanes(ElementType::F32) as f64;
    let mut counter = Counter { stage, lanes, work: Table::default() };
    match (&stage.tile, Product::of(stage)) {
        (Some(tile), Some(product)) => counter.tiled(tile, &product),
        _ => counter.plain(stage.vectorization(setting)),
    }
    counter.work
}

struct Counter<'a> {
    stage: &'a Stage,
    lanes: f64,
    work: Table,
}

impl Counter<'_> {
    /// How many vectors cover `loops`, with lanes along the loop `along`.
    fn vectors(&self, loops: usize, along: Option<usize>) -> f64 {
        let extent = |(axis, extent)| match along == Some(axis) {
            true => (size(extent) / self.lanes).ceil(),
            false => size(extent),
        };
        self.stage.extents[..loops].iter().enumerate().map(extent).product()
    }

    fn is_strided(access: &Access, along: Option<usize>) -> bool {
        along.is_some_and(|axis| access.scatters(axis))
    }

    /// Evaluates `root` so many `times`.
    fn evaluate(&mut self, root: ExprId, times: f64, along: Option<usize>) {
        for id in self.stage.cone_ids(root) {
            let (resource, amount) = match &self.stage.exprs[id] {
                expr if let Some(op) = expr.op() => (Resource::of(op), op_cycles(op)),
                Expr::Gather(_, lookups, _)
                    if along
                        .is_some_and(|a| lookups.iter().any(|l| self.stage.varies(l.index, a))) =>
                {
                    (Resource::GatheredLane, self.lanes)
                }
                // Whole vectors are loaded, and then shuffled.
                Expr::Load(load) if let Some(stride) = along.and_then(|a| load.short_stride(a)) => {
                    (Resource::Load, 2.0 * stride as f64)
                }
                Expr::Load(load) | Expr::Gather(load, ..) if Self::is_strided(load, along) => {
                    (Resource::GatheredLane, self.lanes)
                }
                Expr::Load(_) | Expr::Gather(..) => (Resource::Load, 1.0),
                _ => continue,
            };
            self.work[resource] += times * amount;
        }
    }

    /// Computes all that lies outside the reduction with lanes along `loaded`, and stores it with
    /// lanes along `stored`.
    fn finish(&mut self, loaded: Option<usize>, stored: Option<usize>) {
        let stage = self.stage;
        for root in stage.fold.map(|fold| fold.init).into_iter().chain([stage.value]) {
            self.evaluate(root, self.vectors(stage.parallel, loaded), loaded);
        }
        let stores = self.vectors(stage.parallel, stored);
        match Self::is_strided(&stage.store, stored) {
            true => self.work[Resource::ScatteredLane] += stores * self.lanes,
            false => self.work[Resource::Store] += stores,
        }
        if let Some(length) = stored.map(|axis| size(&stage.extents[axis]))
            && length % self.lanes != 0.0
        {
            self.work[Resource::MaskedStore] += count(&stage.extents[..stage.parallel]) / length;
        }
    }

    fn plain(&mut self, vectorization: Vectorization) {
        let (stage, last) = (self.stage, self.stage.parallel.checked_sub(1));
        let (parallel, reduced) = stage.extents.split_at(stage.parallel);
        // The loop of the lanes as the terms are computed, then the value, and as that is stored.
        let (terms, loaded, stored) = match vectorization {
            Vectorization::Parallel => (last, last, last),
            Vectorization::Reduced => (Some(stage.rank() - 1), None, None),
            Vectorization::Transposed(across) => (None, Some(across), last),
            _ => (None, None, None),
        };
        self.finish(loaded, stored);
        if let (Vectorization::Transposed(across), Some(last)) = (vectorization, last) {
            let whole_blocks = (size(&parallel[last]) / self.lanes).ceil() * self.lanes;
            let rows = self.vectors(stage.parallel, Some(across)) / size(&parallel[last]).max(1.0);
            self.work[Resource::Transpose] += rows * whole_blocks;
        } else if let Some(last) = last {
            self.work[Resource::Loop] += count(&parallel[..last]);
        }
        let (Some(fold), Some(innermost)) = (stage.fold, reduced.last()) else { return };
        let steps = self.vectors(stage.rank(), terms);
        self.evaluate(fold.term, steps, terms);
        // The add of a sum of products is one instruction with its multiplication.
        let times = Plain::multiplication(fold.element).into();
        if !matches!(stage.exprs[fold.term], Expr::Apply(op, ..) if op == times) {
            self.work[Resource::Arithmetic] += steps * op_cycles(fold.op.into());
        }
        if vectorization == Vectorization::Reduced {
            self.work[Resource::Combine] += count(parallel);
        }
        // An unrolled reduction has neighbours to hide its latency.
        if count(reduced) > MAX_UNROLLED_TERMS as f64 {
            let abreast = match terms {
                Some(_) if terms == last && stage.slides() => BUSY_ACCUMULATORS,
                Some(axis) => (size(&stage.extents[axis]) / self.lanes).ceil(),
                None => 1.0,
            };
            let abreast = abreast.clamp(1.0, BUSY_ACCUMULATORS);
            self.work[Resource::Wait] += steps * (1.0 / abreast - 1.0 / BUSY_ACCUMULATORS);
            self.work[Resource::Loop] += steps / size(innermost).max(1.0) / abreast;
        }
    }

    fn tiled(&mut self, tile: &Tile, product: &Product) {
        let (stage, columns) = (self.stage, self.stage.parallel - 1);
        let (rows, vectors) = (tile.rows as f64, tile.vectors as f64);
        let batch: f64 = product.batch.iter().map(|&axis| size(&stage.extents[axis])).product();
        // A tile at an edge does the work of a whole one.
        let tiles = batch
            * (size(&product.row_count(stage)) / rows).ceil()
            * (size(&stage.extents[columns]) / tile.columns() as f64).ceil();
        let summed = &stage.extents[stage.parallel..];
        let steps = tiles * count(summed);
        let is_dot = stage.fold.is_some_and(|fold| matches!(stage.exprs[fold.term], Expr::Dot(..)));
        // Whole integers have no multiply-add.
        let is_fused = is_dot || stage.fold.is_some_and(|fold| fold.element.is_float());
        let each = if is_fused { 1.0 } else { 2.0 };
        self.work[Resource::MultiplyAdd] += each * steps * (rows * vectors).max(BUSY_ACCUMULATORS);
        self.work[Resource::TileLoad] += steps * (rows + vectors);
        self.work[Resource::TileVector] += tiles * rows * vectors;
        if stage.fold.is_some_and(|fold| !matches!(stage.exprs[fold.init], Expr::Constant(_))) {
            self.work[Resource::TileInit] += tiles * rows * vectors;
        }
        self.work[Resource::Loop] += tiles * (rows + count(&summed[..summed.len() - 1]));
        // The parts of a word are one load.
        if !is_dot && !matches!(stage.exprs[product.broadcast], Expr::Load(_)) {
            self.evaluate(product.broadcast, steps * rows, None);
        }
        self.finish(Some(columns), Some(columns));
    }
}

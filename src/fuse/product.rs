//! Recognizing a stage as a product, and choosing its register tile.
//!
//! The micro-kernel broadcasts one operand's elements, read in place through any strides, and
//! multiplies them with vectors of the other. So a convolution needs no im2col: its window is only
//! a way of addressing the broadcast operand. The vector operand is copied into panels as wide as
//! the tile, once and for all if it is constant.

use itertools::{Itertools, iproduct};

use super::panels::{panel_stage, tiled};
use super::sweep::fills_threads;
use super::{Access, Band, Buffers, Expr, ExprId, Setting, Stage};
use super::{Vectorization, dot, layout, repack};
use crate::cost::Cpu;
use crate::ir::{Plain, ScalarOp};
use crate::term::{Dim, volume};

/// The block of results that stays in registers while a product's sum runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub(crate) rows: usize,
    pub(crate) vectors: usize,
    pub(crate) lanes: usize,
    /// The elements from one panel of [`columns`](Self::columns) columns to the next.
    pub(crate) panel_stride: Dim,
    /// Whether the operand is copied into whole panels. If not, the last overlaps the one before.
    pub(crate) packed: bool,
    /// Whether the panels are constants, which are rarely in cache when the kernel starts.
    pub(crate) cold: bool,
    /// The terms that count, if some are padding.
    pub(crate) band: Option<Band>,
}

impl Tile {
    pub(crate) fn columns(&self) -> usize {
        self.vectors * self.lanes
    }

    /// How much of the cache that is meant for a block one panel of `stage` takes.
    pub(crate) fn cache_share(&self, stage: &Stage, setting: Setting) -> f64 {
        let bytes = self.columns() * stage.fold.map_or(0, |fold| fold.element.bytes());
        let steps = volume(&stage.extents[stage.parallel..]).estimate();
        steps * bytes as f64 / (setting.cpu.l2_bytes / CACHE_PARTS) as f64
    }
}

/// The roles of a stage's operands and loops. The columns are its last parallel loop.
pub(crate) struct Product {
    /// The operand that is the same in every column.
    pub(crate) broadcast: ExprId,
    /// The operand that is the same in every row.
    pub(crate) vector: ExprId,
    pub(crate) rows: Vec<usize>,
    /// The other parallel loops.
    pub(crate) batch: Vec<usize>,
}

/// The two operands, if the stage sums their product.
pub(super) fn operands(stage: &Stage) -> Option<[ExprId; 2]> {
    let fold = stage.fold?;
    match (fold.op, &stage.exprs[fold.term]) {
        (Plain::AddF, Expr::Apply(ScalarOp::Plain(Plain::MulF), operands, _))
        | (Plain::AddI, Expr::Apply(ScalarOp::Plain(Plain::MulI), operands, _)) => {
            operands[..].try_into().ok()
        }
        (Plain::AddI, Expr::Dot(_, operands)) => Some(*operands),
        _ => None,
    }
}

/// The broadcast and the vector operand, if just one of the two varies along `columns`.
pub(super) fn factors(stage: &Stage, columns: Option<usize>) -> Option<[ExprId; 2]> {
    let [a, b] = operands(stage)?;
    match [a, b].map(|operand| columns.is_some_and(|axis| stage.varies(operand, axis))) {
        [false, true] => Some([a, b]),
        [true, false] => Some([b, a]),
        _ => None,
    }
}

impl Product {
    pub(crate) fn of(stage: &Stage) -> Option<Self> {
        let columns = stage.parallel.checked_sub(1).filter(|_| stage.rank() > stage.parallel)?;
        let [broadcast, vector] = factors(stage, Some(columns))?;
        let (batch, rows) =
            (0..columns).partition(|&axis| axis < stage.shared || stage.varies(vector, axis));
        Some(Self { broadcast, vector, rows, batch })
    }

    pub(crate) fn row_count(&self, stage: &Stage) -> Dim {
        self.rows.iter().map(|&axis| stage.extents[axis].clone()).product()
    }

    /// How many panels the rows pass over at a time. Rows that outgrow the cache are fetched once
    /// for several.
    pub(crate) fn panels_per_block(&self, stage: &Stage, tile: &Tile, setting: Setting) -> usize {
        let panels = blocks(&stage.extents[stage.parallel - 1], tile.columns());
        let share = tile.cache_share(stage, setting);
        let rows_stay = self.row_count(stage).estimate() * share <= 2.0 * tile.columns() as f64;
        if rows_stay { 1 } else { panels.min(1.0 / share).max(1.0) as usize }
    }

    /// The cycles that all the tiles together wait for the broadcast operand in one step of the sum.
    /// Unlike the other operand, it is neither packed nor prefetched.
    fn waiting_cycles(&self, stage: &Stage, tile: &Tile, buffers: &Buffers, cpu: Cpu) -> f64 {
        let (rows, innermost) = (self.row_count(stage), stage.rank() - 1);
        let leaps = |load: &Access| {
            let bytes = buffers[load.buffer].element.bytes() as f64;
            let stride = load.stride(innermost).estimate().abs() * bytes;
            stride >= Cpu::LINE_BYTES as f64
                && stride * stage.extents[innermost].estimate() > cpu.l1_bytes as f64
        };
        let leaps = stage.cone(self.broadcast).filter_map(Expr::access).any(leaps);
        let tiles =
            blocks(&rows, tile.rows) * blocks(&stage.extents[stage.parallel - 1], tile.columns());
        let is_cold = stage.is_early(self.broadcast, buffers);
        f64::from(leaps) * LEAP_CYCLES * tiles + f64::from(is_cold) * COLD_CYCLES * rows.estimate()
    }
}

/// A block of the vector operand gets one of so many parts of the second-level cache. The rest is
/// for the next block as it is prefetched, and for the rows.
const CACHE_PARTS: usize = 4;

/// Each row of a tile keeps its address in a general register, and may fall in the same set of an
/// eight-way cache as the others.
const MAX_ROWS: usize = 8;
const MAX_VECTORS: usize = 8;
/// The cycles from one multiply-add to the next on the same accumulator.
const FMA_LATENCY: f64 = 4.0;
/// Cycles to pack an element at run time.
const PACK_CYCLES: f64 = 0.3;
/// Cycles to wait for each constant that is broadcast, which comes from memory.
const COLD_CYCLES: f64 = 0.4;
/// Cycles that a tile waits in each step of the sum, if the steps are a cache line or more apart and
/// together span more than the first-level cache.
const LEAP_CYCLES: f64 = 3.0;

/// Packing may take this many times the memory of the operand, or of the cache if that is more.
const MAX_SWELLING: f64 = 4.0;

/// A way to run a product.
struct Scheme {
    product: Product,
    tile: Tile,
    cycles: f64,
}

/// How many blocks of `block` cover `count`. A dynamic count ends anywhere in its last block.
fn blocks(count: &Dim, block: usize) -> f64 {
    let blocks = count.estimate() / block as f64;
    if count.as_static().is_some() { blocks.ceil() } else { blocks + 0.5 }
}

fn scheme(stage: &Stage, buffers: &Buffers, setting: Setting) -> Option<Scheme> {
    let product = Product::of(stage)?;
    let (row_count, column_count) = (product.row_count(stage), &stage.extents[stage.parallel - 1]);
    // With one row nothing is reused, and packing would only double the traffic.
    if row_count == 1 && stage.vectorization(setting) == Vectorization::Reduced {
        return None;
    }
    let element = stage.fold?.element;
    let lanes = setting.cpu.lanes(element);
    // Two ports each for multiply-adds and for loads. Vectors stream from the second-level cache,
    // which makes them dearer than broadcasts.
    let step_cycles = |&(rows, vectors): &(usize, usize)| {
        let (m, n) = (rows as f64, vectors as f64);
        let step = (m * n / 2.0).max((m + n) / 2.0).max(FMA_LATENCY) + 0.1 * m + 0.3 * n;
        step * blocks(&row_count, rows) * blocks(column_count, vectors * lanes)
    };
    // One register holds the broadcast, and another the products of pairs until they are added.
    // With none left for the constants of a costly result, LLVM keeps the sums in memory instead.
    let spare = 1
        + stage.exprs.iter().filter(|it| matches!(it, Expr::Dot(..))).count()
        + usize::from(!stage.has_cheap_results());
    let (rows, vectors) = iproduct!(1..=MAX_ROWS, 1..=MAX_VECTORS)
        .filter(|(rows, vectors)| rows * vectors + vectors + spare <= setting.cpu.vector_registers)
        .min_by(|a, b| step_cycles(a).total_cmp(&step_cycles(b)))?;

    let cold = stage.is_early(product.vector, buffers)
        && panel_stage(stage, &product).dims().all(|dim| dim.as_static().is_some());
    let tile = Tile {
        rows,
        vectors,
        lanes,
        panel_stride: ((vectors * lanes) as i64).into(),
        packed: false,
        cold,
        band: None,
    };
    let steps = volume(&stage.extents[stage.parallel..]).estimate();
    let batch: f64 = product.batch.iter().map(|&axis| stage.extents[axis].estimate()).product();
    let cache = (setting.cpu.l2_bytes / element.bytes()) as f64;
    // The panels of a window hold each element once for each tap.
    let packed = batch * steps * blocks(column_count, tile.columns()) * tile.columns() as f64;
    let read = stage.cone(product.vector).filter_map(Expr::access);
    let read: f64 = read.map(|load| volume(&buffers[load.buffer].shape).estimate()).sum();
    let swells = packed > MAX_SWELLING * read.max(cache);
    // Reading in place needs a whole panel, and should have rows too near to evict each other.
    let in_place = matches!(&stage.exprs[product.vector], Expr::Load(load) if {
        let reach = (stage.parallel..stage.rank())
            .map(|axis| (load.stride(axis) * &stage.extents[axis]).estimate().abs());
        *load.stride(stage.parallel - 1) == 1
            && tile.panel_stride.is_at_most(column_count)
            && (reach.sum::<f64>() <= cache / 4.0 || blocks(&row_count, rows) <= 1.0 || swells)
    });
    let packs = !in_place || cold && !swells;
    if packs && (swells || row_count == 1 && !cold) {
        return None;
    }
    let tile = Tile { packed: packs, cold: cold && packs, ..tile };
    let packing = if packs && !cold { PACK_CYCLES * column_count.estimate() } else { 0.0 };
    let waiting = product.waiting_cycles(stage, &tile, buffers, setting.cpu);
    let cycles =
        batch * steps * (step_cycles(&(rows, vectors)) + packing + waiting) + stage.gather_cycles();
    (cycles < stage.plain_cycles(setting)).then_some(Scheme { product, tile, cycles })
}

/// Roughly the cycles that a stage which sums a product takes, with a tile or without.
pub(super) fn cycles(mut stage: Stage, buffers: &Buffers, setting: Setting) -> f64 {
    stage.coalesce(0);
    scheme(&stage, buffers, setting)
        .map_or_else(|| stage.plain_cycles(setting), |scheme| scheme.cycles)
}

/// The stages that do the work of `stage`: those that pack its operands, and then itself, with tiles
/// if it is a product.
pub(super) fn stages(
    mut stage: Stage,
    buffers: &mut Buffers,
    prepared: bool,
    setting: Setting,
) -> Vec<Stage> {
    let mut merged = stage.clone();
    merged.coalesce(0);
    let (Some(scheme), Some(fold)) = (scheme(&merged, buffers, setting), merged.fold) else {
        let is_parallel = stage.vectorization(setting) == Vectorization::Parallel;
        let all = 0..stage.exprs.len();
        let copies = is_parallel.then(|| repack::copies(&mut stage, all, buffers, prepared));
        return copies.into_iter().flatten().chain([stage]).collect();
    };
    let factors = merged.cone_ids(fold.term).collect_vec();
    let others = (0..merged.exprs.len()).filter(|at| !factors.contains(at));
    let mut all = repack::copies(&mut merged, others, buffers, prepared);
    all.extend(product_stages(merged, scheme, buffers, prepared, setting));
    all
}

fn product_stages(
    merged: Stage,
    Scheme { product, tile, .. }: Scheme,
    buffers: &mut Buffers,
    prepared: bool,
    setting: Setting,
) -> Vec<Stage> {
    if let Some(parts) = dot::stages(&merged, &product, buffers, prepared, setting.cpu) {
        return parts.into_iter().flat_map(|it| stages(it, buffers, prepared, setting)).collect();
    }
    let Some((count, size)) = column_blocks(&merged, &product, &tile, setting) else {
        return tiled(merged, tile, buffers, prepared);
    };
    let (columns, done) = (merged.parallel - 1, &count * &size);
    let left = &merged.extents[columns] - &done;
    let mut all = tiled(merged.blocks(columns, &Dim::ZERO, count, size), tile, buffers, prepared);
    if left != 0 {
        let mut rest = merged.blocks(columns, &done, Dim::ONE, left);
        layout::order_loops(&mut rest, setting.fp);
        all.extend(stages(rest, buffers, prepared, setting));
    }
    all
}

/// The number and the width of the blocks of columns that should be packed one at a time. As a
/// batch loop, they let each thread pack into its own cache what it is about to use.
fn column_blocks(
    stage: &Stage,
    product: &Product,
    tile: &Tile,
    setting: Setting,
) -> Option<(Dim, Dim)> {
    let size = (tile.columns() * product.panels_per_block(stage, tile, setting)) as i64;
    let count = stage.extents[stage.parallel - 1].as_static()? / size;
    let pays = tile.packed && !tile.cold && product.batch.is_empty();
    (pays && fills_threads(count as f64, setting)).then(|| (count.into(), size.into()))
}

//! Counting the bytes that each kernel moves, and the cache that they come from.
//!
//! Data is found in a cache if less than the cache holds was touched since its last use. Calls are
//! taken to follow each other, so the last use of a weight lies in the call before.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::planned::bytes;
use crate::cost::{Cpu, Resource, Table, count, size};
use crate::fuse::{
    Access, BufferId, Call, Expr, Item, Plan, Product, Setting, Stage, Vectorization,
};

const LINE_BYTES: f64 = Cpu::LINE_BYTES as f64;
/// Addresses beyond these bits are scattered by the page table.
const PAGE_BITS: u32 = 12;
/// What one core can count on of the shared cache, in second-level caches.
const SHARED_CACHE_IN_L2S: f64 = 16.0;
/// How many runs of memory a core's prefetchers follow at once.
const FOLLOWED_STREAMS: f64 = 64.0;

/// Whole lines of memory that an access touches.
#[derive(Clone, Copy)]
struct Footprint {
    bytes: f64,
    /// The bytes of each piece that is contiguous.
    run_bytes: f64,
    /// What going from one piece to the next counts as.
    jump: Resource,
}

impl Footprint {
    /// What `access` touches as the loops `axes` of `stage` run.
    fn of(stage: &Stage, access: &Access, axes: &[usize], element_bytes: f64) -> Self {
        let step = |axis: usize| access.stride(axis).estimate().abs() * element_bytes;
        let moving = axes.iter().filter(|&&axis| access.index.uses(axis));
        let (mut run_bytes, mut runs) = (element_bytes, 1.0);
        for &axis in moving.sorted_by(|&&a, &&b| step(a).total_cmp(&step(b))) {
            match step(axis) < run_bytes + LINE_BYTES {
                true => run_bytes += step(axis) * (size(&stage.extents[axis]) - 1.0).max(0.0),
                false => runs *= size(&stage.extents[axis]),
            }
        }
        let run_bytes = run_bytes.max(LINE_BYTES);
        Self { bytes: runs * run_bytes, run_bytes, jump: Resource::Jump }
    }
}

/// Adds the fetching of `bytes`, in runs of `run_bytes`, that were last used `distance` bytes ago.
fn fetch(work: &mut Table, cpu: Cpu, footprint: Footprint, distance: f64) {
    let Footprint { bytes, run_bytes, jump } = footprint;
    // Caches evict by sets and not quite by age, so misses begin before one is full.
    let missed = |capacity: f64| bytes * (distance / capacity - 0.5).clamp(0.0, 1.0);
    let (l1, l2) = (cpu.l1_bytes as f64, cpu.l2_bytes as f64);
    let [past_l1, past_l2, past_shared] = [l1, l2, SHARED_CACHE_IN_L2S * l2].map(missed);
    work[Resource::CoreCacheByte] += past_l1 - past_l2;
    work[Resource::SharedCacheByte] += past_l2 - past_shared;
    work[Resource::MemoryByte] += past_shared;
    work[jump] += past_l2 / run_bytes;
}

/// The loads of a stage and its store, each with the number of loops that it lies in.
fn accesses(stage: &Stage) -> Vec<(&Access, usize)> {
    let summed = stage.fold.map_or(Vec::new(), |fold| stage.cone_ids(fold.term).collect());
    let loads = stage.exprs.iter().enumerate().filter_map(|(id, expr)| match expr {
        Expr::Load(load) | Expr::Gather(load, ..) => {
            Some((load, if summed.contains(&id) { stage.rank() } else { stage.parallel }))
        }
        _ => None,
    });
    loads.chain([(&stage.store, stage.parallel)]).unique().collect()
}

/// A kernel's first use of some part of a buffer.
struct Touch {
    buffer: BufferId,
    footprint: Footprint,
    is_store: bool,
}

/// One kernel's use of memory.
struct Visit<'a> {
    call: &'a Call,
    setting: Setting,
}

impl Visit<'_> {
    fn footprint(&self, stage: &Stage, access: &Access, axes: &[usize]) -> Footprint {
        let kernel = &self.call.kernel;
        let scratch = kernel.scratch.iter().map(|(element, _)| element);
        let element = kernel.parameters.iter().chain(scratch).nth(access.buffer.0);
        Footprint::of(stage, access, axes, element.map_or(0.0, |it| it.bytes() as f64))
    }

    /// All that an access touches, in the runs that the stage visits it in.
    fn whole(&self, stage: &Stage, access: &Access, loops: usize) -> Footprint {
        let whole = self.footprint(stage, access, &(0..loops).collect_vec());
        if let (Some(tile), true) = (&stage.tile, loops == stage.parallel) {
            let width = tile.vectors * self.setting.cpu.vector_bytes;
            let run_bytes = whole.run_bytes.min(width as f64).max(LINE_BYTES);
            let jump = if *access == stage.store { Resource::Jump } else { Resource::TileMiss };
            return Footprint { run_bytes, jump, ..whole };
        }
        match stage.vectorization(self.setting) {
            // Each block stores one line in each of its rows.
            Vectorization::Transposed(across)
                if *access == stage.store && size(&stage.extents[across]) > FOLLOWED_STREAMS =>
            {
                Footprint { run_bytes: LINE_BYTES, ..whole }
            }
            _ => whole,
        }
    }

    /// What the kernel touches of the plan's buffers, each byte once.
    fn touches(&self, plan: &Plan) -> Vec<Touch> {
        let (mut touches, mut touched) = (Vec::new(), FxHashMap::<BufferId, f64>::default());
        for stage in &self.call.kernel.stages {
            for (access, loops) in accesses(stage) {
                let Some(&buffer) = self.call.arguments.get(access.buffer.0) else { continue };
                let (whole, before) =
                    (self.whole(stage, access, loops), touched.entry(buffer).or_default());
                let bytes = whole.bytes.min(bytes(&plan.buffers[buffer]) - *before);
                *before += bytes;
                let is_store = *access == stage.store;
                touches.push(Touch { buffer, footprint: Footprint { bytes, ..whole }, is_store });
            }
        }
        touches
    }

    /// The traffic of all that the kernel reads more than once.
    fn rereads(&self) -> Table {
        let mut work = Table::default();
        for stage in &self.call.kernel.stages {
            // A transposition uses up each line at once.
            let is_blocked =
                matches!(stage.vectorization(self.setting), Vectorization::Transposed(_));
            if self.reread_by_tiles(stage, &mut work).is_none() && !is_blocked {
                self.reread_by_loops(stage, &mut work);
            }
        }
        work
    }

    /// Adds what a stage without a tile reads more than once: in each turn of a loop, whatever
    /// the turn before it touched too.
    fn reread_by_loops(&self, stage: &Stage, work: &mut Table) {
        let all = accesses(stage);
        for axis in 0..stage.rank() {
            let within = |&(access, loops): &(&Access, usize), first: usize| {
                self.footprint(stage, access, &(first..loops).collect_vec())
            };
            let distance = all.iter().map(|access| within(access, axis + 1).bytes).sum();
            for access in all.iter().filter(|(_, loops)| axis < *loops) {
                let turn = within(access, axis + 1);
                let again = size(&stage.extents[axis]) * turn.bytes - within(access, axis).bytes;
                let bytes = count(&stage.extents[..axis]) * again.max(0.0);
                fetch(work, self.setting.cpu, Footprint { bytes, ..turn }, distance);
            }
        }
    }

    /// Adds what a product reads more than once: a panel for each tile, and the rows for each
    /// block of panels.
    fn reread_by_tiles(&self, stage: &Stage, work: &mut Table) -> Option<()> {
        let (tile, product) = (stage.tile.as_ref()?, Product::of(stage)?);
        let summed = (stage.parallel..stage.rank()).collect_vec();
        let batch: f64 = product.batch.iter().map(|&axis| size(&stage.extents[axis])).product();
        let tiles = (size(&product.row_count(stage)) / tile.rows as f64).ceil();
        let panels = (size(&stage.extents[stage.parallel - 1]) / tile.columns() as f64).ceil();
        let panel_bytes = count(&stage.extents[stage.parallel..])
            * (tile.columns() * stage.fold?.element.bytes()) as f64;
        let block_bytes = panel_bytes / tile.cache_share(stage, self.setting).max(1.0);
        let together = product.panels_per_block(stage, tile, self.setting) as f64;
        let again = batch * panels * panel_bytes * (tiles - 1.0).max(0.0);
        let streamed = Footprint {
            bytes: again,
            run_bytes: panel_bytes.max(LINE_BYTES),
            jump: Resource::Jump,
        };
        fetch(work, self.setting.cpu, streamed, together * block_bytes);
        for id in stage.cone_ids(product.broadcast) {
            let Expr::Load(load) = &stage.exprs[id] else { continue };
            let rows = self.footprint(stage, load, &[&product.rows[..], &summed].concat());
            // Lines that lie a large power of two apart compete for a few sets of the cache.
            let step = (load.stride(stage.rank() - 1).estimate().abs()
                * stage.fold?.element.bytes() as f64) as u64;
            let spacing = f64::from(1 << step.trailing_zeros().min(PAGE_BITS));
            let (held, steps) = (
                self.setting.cpu.l2_bytes as f64 / spacing,
                count(&stage.extents[stage.parallel..]),
            );
            let depth =
                (steps * block_bytes / panel_bytes).min(size(&stage.extents[stage.rank() - 1]));
            work[Resource::Conflict] +=
                batch * tiles * panels * steps * (1.0 - held / depth).max(0.0);
            // Blocks of columns that are packed one at a time are a batch over the same rows.
            let all = self.footprint(stage, load, &(0..stage.rank()).collect_vec());
            let bytes = (batch * rows.bytes * (panels / together).ceil() - all.bytes).max(0.0);
            let distance = rows.bytes + together * block_bytes;
            fetch(work, self.setting.cpu, Footprint { bytes, ..rows }, distance);
        }
        Some(())
    }
}

/// The traffic of each kernel of `plan`. No two uses of a buffer are further apart than
/// `resident_bytes`, since buffers that are dead give their place to others.
pub(super) fn of_kernels(plan: &Plan, setting: Setting, resident_bytes: f64) -> Vec<Table> {
    let visits = plan.items.iter().filter_map(|item| match item {
        Item::Work(call) => Some(Visit { call, setting }),
        Item::Step(..) => None,
    });
    let (touches, mut work): (Vec<_>, Vec<_>) =
        visits.map(|it| (it.touches(plan), it.rereads())).unzip();
    // The first round is the call before, which leaves the caches as this one finds them.
    let (mut clock, mut last_use) = (0.0, FxHashMap::default());
    for is_counted in [false, true] {
        for (touches, work) in touches.iter().zip(&mut work) {
            let own: f64 = touches.iter().map(|touch| touch.footprint.bytes).sum();
            let now = clock + own / 2.0;
            for touch in touches.iter().filter(|_| is_counted) {
                let distance: f64 = now - last_use.get(&touch.buffer).unwrap_or(&0.0);
                // A line that is stored to is fetched, and later written back.
                for _ in 0..=u8::from(touch.is_store) {
                    fetch(work, setting.cpu, touch.footprint, distance.min(resident_bytes));
                }
            }
            last_use.extend(touches.iter().map(|touch| (touch.buffer, now)));
            clock += own;
        }
    }
    work
}

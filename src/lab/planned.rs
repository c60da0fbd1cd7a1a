//! A block as the back end will run it: its work, its memory, and what tells it from others.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{traffic, work};
use crate::Result;
use crate::cache::digest;
use crate::cost::{Rates, Resource, Table, count};
use crate::fuse::{
    Buffer, BufferId, Entry, Expr, Item, Kernel, Plan, Setting, Source, Stage, fuse,
};
use crate::term::{Body, Step};

/// The kernels of a block, and those of the blocks inside it.
pub(crate) struct Planned {
    plan: Plan,
    setting: Setting,
    /// For each step, its blocks.
    nested: Vec<Vec<Self>>,
}

pub(super) fn bytes(buffer: &Buffer) -> f64 {
    count(&buffer.shape) * buffer.element.bytes() as f64
}

fn kernels(items: &[Item]) -> impl Iterator<Item = &Kernel> {
    items
        .iter()
        .filter_map(|item| if let Item::Work(call) = item { Some(&call.kernel) } else { None })
}

/// What a stage does, whatever the order of its ops, its constants and the names of its buffers.
fn outline(stage: &Stage) -> u64 {
    let part = |expr: &Expr| match expr {
        Expr::Load(load) | Expr::Gather(load, ..) => Some(digest(&load.index.coefficients)),
        _ => expr.op().map(|op| digest(&op)),
    };
    let parts = stage.exprs.iter().filter_map(part).sorted().collect_vec();
    let Stage { extents, parallel, shared, tile, store, .. } = stage;
    digest(&(extents, parallel, shared, tile, &store.index.coefficients, parts))
}

impl Planned {
    /// # Errors
    /// If a buffer is too large to address.
    pub(crate) fn new(body: &Body, setting: Setting) -> Result<Self> {
        let inside = |step: &Step| match step {
            Step::Op { bodies, .. } => bodies.iter().map(|body| Self::new(body, setting)).collect(),
            _ => Ok(Vec::new()),
        };
        let nested = body.steps.iter().map(inside).collect::<Result<_>>()?;
        Ok(Self { nested, ..Self::alone(body, setting)? })
    }

    /// The same, as if the blocks inside `body` did nothing.
    pub(super) fn alone(body: &Body, setting: Setting) -> Result<Self> {
        let plan = fuse(body, Entry { always_runs: true, owned: &[] }, setting)?;
        Ok(Self { plan, setting, nested: body.steps.iter().map(|_| Vec::new()).collect() })
    }

    /// This block, and all those inside it.
    fn blocks(&self) -> Vec<&Self> {
        let (mut blocks, mut next) = (vec![self], 0);
        while let Some(&block) = blocks.get(next) {
            blocks.extend(block.nested.iter().flatten());
            next += 1;
        }
        blocks
    }

    /// The same for two programs that run the same kernels, in any order.
    pub(crate) fn fingerprint(&self) -> u64 {
        let stages = |block: &Self| {
            let stages = kernels(&block.plan.items).flat_map(|kernel| &kernel.stages);
            stages.map(outline).sorted().collect_vec()
        };
        digest(&self.blocks().into_iter().map(stages).collect_vec())
    }

    /// The iterations of all the loop nests, be they run at compile time or in each call.
    #[cfg(feature = "backend")]
    pub(super) fn iterations(&self) -> f64 {
        let lists = self.blocks().into_iter().flat_map(|it| [&it.plan.prepare, &it.plan.items]);
        let stages = lists.flat_map(|items| kernels(items)).flat_map(|kernel| &kernel.stages);
        stages.map(|stage| count(&stage.extents)).sum()
    }

    /// The bytes of the arguments and weights that a call reads, and of its own buffers at their peak.
    pub(super) fn resident_bytes(&self) -> f64 {
        let used = self.plan.items.iter().flat_map(Item::buffers).unique();
        let lasting = used.map(|&id| &self.plan.buffers[id]);
        let lasting =
            lasting.filter(|it| !matches!(it.source, Source::Temporary | Source::Result { .. }));
        lasting.map(bytes).sum::<f64>() + self.peak_bytes()
    }

    /// What each kernel of a call asks of the machine. A loop's body counts once.
    pub(super) fn work(&self) -> Vec<Table> {
        let of_block = |block: &Self| {
            let mut tables =
                traffic::of_kernels(&block.plan, block.setting, block.resident_bytes());
            for (kernel, table) in kernels(&block.plan.items).zip(&mut tables) {
                kernel.stages.iter().for_each(|it| *table += work::instructions(it, block.setting));
                // A kernel of one element is emitted in place of its call.
                table[Resource::Kernel] = kernel.stages.iter().any(|it| it.rank() > 0).into();
            }
            tables
        };
        self.blocks().into_iter().flat_map(of_block).collect()
    }

    /// The time of a call on one core.
    pub(super) fn cycles(&self, rates: &Rates) -> f64 {
        self.work().iter().map(|work| rates.cycles(work)).fold(0.0, |sum, cycles| sum + cycles)
    }

    /// The most bytes that are live at once in one call, in buffers that the call allocates.
    pub(crate) fn peak_bytes(&self) -> f64 {
        let Plan { buffers, items, .. } = &self.plan;
        let mut spans = FxHashMap::<BufferId, (usize, usize)>::default();
        let mut step_at = FxHashMap::default();
        for (at, item) in items.iter().enumerate() {
            if let Item::Step(step, _) = item {
                step_at.insert(*step, at);
            }
            for &id in item.buffers() {
                let first = match buffers[id].source {
                    Source::Temporary => at,
                    Source::Result { step, .. } => step_at.get(&step).copied().unwrap_or(at),
                    _ => continue,
                };
                spans.entry(id).or_insert((first, at)).1 = at;
            }
        }
        let mut changes = vec![0.0; items.len() + 1];
        for (id, (first, last)) in spans {
            changes[first] += bytes(&buffers[id]);
            changes[last + 1] -= bytes(&buffers[id]);
        }
        let mut live = 0.0;
        let held = items.iter().zip(changes).map(|(item, change)| {
            live += change;
            live + self.passing_bytes(item)
        });
        held.fold(0.0, f64::max)
    }

    /// What `item` holds only while it runs.
    fn passing_bytes(&self, item: &Item) -> f64 {
        match item {
            Item::Work(call) => (call.kernel.scratch.iter())
                .map(|(element, length)| length.estimate() * element.bytes() as f64)
                .sum(),
            Item::Step(step, _) => {
                self.nested[*step].iter().map(Self::peak_bytes).fold(0.0, f64::max)
            }
        }
    }
}

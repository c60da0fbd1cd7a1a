//! A block as the back end will run it, and the memory that it then needs.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::fuse::{Buffer, BufferId, Entry, Item, Plan, Setting, Source, fuse};
use crate::term::{Body, Step};

/// The kernels of a block, and those of the blocks inside it.
pub(crate) struct Planned {
    pub(super) plan: Plan,
    pub(super) setting: Setting,
    /// For each step, its blocks.
    nested: Vec<Vec<Self>>,
}

pub(super) fn bytes(buffer: &Buffer) -> f64 {
    let elements: f64 = buffer.shape.iter().map(|size| size.estimate().max(0.0)).product();
    elements * buffer.element.bytes() as f64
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
        let plan = fuse(body, Entry { always_runs: true, owned: &[] }, setting)?;
        Ok(Self { plan, setting, nested })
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

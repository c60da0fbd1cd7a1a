//! Sharing a product's batch loops with the stages around it.
//!
//! Attention then runs head by head, with the scores in a thread's own cache, and a matmul packs
//! each panel just before it multiplies with it.

use super::group::{Group, keeps_to_slabs};
use super::{Item, Setting, Stage};
use crate::term::volume;

/// How many kernels back a producer is looked for.
const MAX_DISTANCE: usize = 8;
/// Bounds the code of one kernel.
const MAX_STAGES: usize = 32;
/// How much longer than an even split the busiest thread may work.
const MAX_IMBALANCE: f64 = 1.1;

/// Groups that run in turn inside their `shared` outer loops, which are none if there is one group.
pub(super) struct Sweep {
    pub(super) groups: Vec<Group>,
    pub(super) shared: usize,
    /// How many of the last groups share one more loop, over blocks of their rows.
    pub(super) blocked: usize,
}

/// Whether `count` equal tasks keep all the threads busy.
pub(super) fn fills_threads(count: f64, setting: Setting) -> bool {
    let each = count / setting.threads as f64;
    each >= 2.0 && each.ceil() <= MAX_IMBALANCE * each
}

/// Whether no iteration of the first `shared` loops of `stages` touches what another writes.
pub(super) fn can_share(stages: &[&Stage], shared: usize) -> bool {
    // What no stage reads may be written in any pattern, as the merged heads are.
    let is_read = |buffer| stages.iter().flat_map(|s| s.loads()).any(|l| l.buffer == buffer);
    stages.iter().all(|writer| {
        let rivals = stages.iter().filter(|s| s.store.buffer == writer.store.buffer);
        (rivals.count() == 1 && !is_read(writer.store.buffer))
            || stages.iter().all(|stage| keeps_to_slabs(stage, &writer.store, shared))
    })
}

impl Sweep {
    pub(super) fn stages(&self) -> impl Iterator<Item = &Stage> + Clone {
        self.groups.iter().flat_map(|group| &group.stages)
    }

    /// Whether `other` touches a buffer that this writes.
    fn feeds(&self, other: &Self) -> bool {
        self.groups.iter().any(|own| other.groups.iter().any(|group| own.feeds(group)))
    }

    /// How many loops it would share with `earlier`, if the two should join.
    fn admits(&self, earlier: &Self, setting: Setting) -> Option<usize> {
        let stages = earlier.stages().chain(self.stages()).collect::<Vec<_>>();
        if stages.len() > MAX_STAGES
            || stages.iter().all(|stage| stage.tile.is_none())
            || !earlier.feeds(self)
        {
            return None;
        }
        let most = earlier.groups.iter().chain(&self.groups).map(Group::sharable).min()?;
        (1..=most).rev().find(|&shared| {
            let loops = &stages[0].extents[..shared];
            stages.iter().all(|stage| stage.extents[..shared] == *loops)
                && fills_threads(volume(loops).estimate(), setting)
                && can_share(&stages, shared)
        })
    }
}

/// Joins each group with the producers that can wait for it.
pub(super) fn join(items: Vec<Item<Group>>, setting: Setting) -> Vec<Item<Sweep>> {
    let mut joined: Vec<Item<Sweep>> = Vec::new();
    for item in items {
        let item = item.map(|group| {
            let mut sweep = Sweep { groups: vec![group], shared: 0, blocked: 0 };
            for at in (joined.len().saturating_sub(MAX_DISTANCE)..joined.len()).rev() {
                let Item::Work(earlier) = &joined[at] else { break };
                let is_unrelated = |passed: &Item<Sweep>| {
                    matches!(passed, Item::Work(it) if !it.feeds(earlier) && !earlier.feeds(it))
                };
                if let Some(shared) = sweep.admits(earlier, setting)
                    && joined[at + 1..].iter().all(is_unrelated)
                    && let Item::Work(earlier) = joined.remove(at)
                {
                    sweep.groups.splice(..0, earlier.groups);
                    sweep.shared = shared;
                }
            }
            sweep
        });
        joined.push(item);
    }
    joined
}

//! Which methods a search tries, in which order, and how deep it may go.

use Step::{Anneal, Probe, Relax, Repair, Sweep};

/// Subproblems nest no deeper than this, which bounds the stack.
const MAX_DEPTH: usize = 200;

/// The graphs of nested subproblems have at most this many nodes and edges in all: about 1 GB.
const MAX_HELD: usize = 12_000_000;

/// Something to try before branching.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    /// A sweep of this width that gives up unless it is cheap. Each costs more than all before it,
    /// which are not wasted: a better plan guides the next, and rules out more nodes.
    Probe(usize),
    /// A sweep that may take long.
    Sweep(usize),
    /// Lagrangian relaxation.
    Relax,
    /// Large-neighbourhood search, until this many neighbourhoods in a row bring nothing.
    Repair(usize),
    /// Simulated annealing.
    Anneal,
}

/// How a problem may be attacked, given where it arose.
#[derive(Clone, Copy)]
pub(crate) struct Tactics {
    /// How many more levels of subproblems there may be.
    depth: usize,
    /// How large their graphs may be in all.
    room: usize,
    pub(super) steps: &'static [Step],
}

impl Tactics {
    /// What is cheap and often enough comes first.
    pub(crate) const ANYTIME: Self = Self::new(&[
        Probe(4),
        Probe(16),
        Probe(64),
        Relax,
        Repair(20),
        Sweep(256),
        Sweep(1024),
        Anneal,
        Repair(100),
    ]);

    pub(crate) const EXACT: Self =
        Self::new(&[Probe(4), Probe(16), Probe(64), Relax, Sweep(256), Sweep(1024)]);

    pub(crate) const fn new(steps: &'static [Step]) -> Self {
        Self { depth: MAX_DEPTH, room: MAX_HELD, steps }
    }

    pub(crate) fn anneals(self) -> bool {
        self.steps.contains(&Anneal)
    }

    pub(super) fn can_nest(self) -> bool {
        self.depth > 0 && self.room > 0
    }

    /// For a subproblem of a graph of this `size`.
    pub(super) fn nested(self, size: usize, steps: &'static [Step]) -> Self {
        Self { depth: self.depth - 1, room: self.room.saturating_sub(size), steps }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_ends_at_the_limit_on_depth_or_on_memory() {
        let levels = |size| {
            let deeper = |it: &Tactics| it.can_nest().then(|| it.nested(size, &[]));
            std::iter::successors(Some(Tactics::EXACT), deeper).skip(1).take(1000).count()
        };
        assert_eq!([levels(1), levels(MAX_HELD / 3)], [MAX_DEPTH, 3]);
    }
}

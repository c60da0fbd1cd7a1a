//! Limits on a search: work, which gives the same result on every machine, and time.

use std::time::Instant;

use crate::Cancel;

/// The clock is read once in this many units of work: about every 50 µs.
const UNITS_PER_TICK: u64 = 1 << 12;

/// What [`Budget::linear`] allows for each node and edge, and in any case.
const LINEAR_PASSES: u64 = 64;
const LINEAR_EXTRA: u64 = 4_000_000;

/// What a search may still spend. A unit of work is about one visit to an edge of the graph.
#[derive(Debug)]
pub(super) struct Budget {
    /// `None` if work is not limited.
    left: Option<u64>,
    deadline: Option<Instant>,
    cancel: Option<Cancel>,
    /// Whether the deadline has passed, or the search is cancelled.
    is_late: bool,
    spent: u64,
    next_tick: u64,
}

impl Budget {
    pub(super) fn new(work: Option<u64>, deadline: Option<Instant>) -> Self {
        Self { left: work, deadline, cancel: None, is_late: false, spent: 0, next_tick: 0 }
    }

    pub(super) fn until(self, cancel: Option<&Cancel>) -> Self {
        Self { cancel: cancel.cloned(), ..self }
    }

    /// For a pass that runs to its end whatever it costs.
    pub(super) fn unlimited() -> Self {
        Self::new(None, None)
    }

    pub(super) fn spend(&mut self, units: usize) {
        self.spent += units as u64;
        self.left = self.left.map(|left| left.saturating_sub(units as u64));
        if self.spent >= self.next_tick {
            self.read_clock();
        }
    }

    /// All the work done so far.
    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left == Some(0) || self.is_late
    }

    pub(super) fn is_late(&self) -> bool {
        self.is_late
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Runs `task` on `part / whole` of what is left, and takes back what it does not use.
    pub(super) fn share<T>(
        &mut self,
        part: usize,
        whole: usize,
        task: impl FnOnce(&mut Self) -> T,
    ) -> T {
        debug_assert!(part <= whole);
        let work = self.left.map(|left| (u128::from(left) * part as u128 / whole as u128) as u64);
        let deadline = self.deadline.map(|deadline| {
            let now = Instant::now();
            now + deadline.saturating_duration_since(now).mul_f64(part as f64 / whole as f64)
        });
        self.lend(work, deadline, task)
    }

    /// Runs `task` on at most `units` of what is left.
    pub(super) fn cap<T>(&mut self, units: u64, task: impl FnOnce(&mut Self) -> T) -> T {
        self.lend(Some(self.left.map_or(units, |left| left.min(units))), self.deadline, task)
    }

    /// Runs `task`, which is quadratic on rare graphs, on work that is linear in `size`. It gets that
    /// much even if less is left, though no more time.
    pub(super) fn linear<T>(&mut self, size: usize, task: impl FnOnce(&mut Self) -> T) -> T {
        self.lend(Some(LINEAR_PASSES * size as u64 + LINEAR_EXTRA), self.deadline, task)
    }

    fn lend<T>(
        &mut self,
        work: Option<u64>,
        deadline: Option<Instant>,
        task: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut loan = Self { left: work, deadline, cancel: self.cancel.clone(), ..*self };
        let result = task(&mut loan);
        // A pass that overruns its loan does not take from what was withheld for others.
        let used = (loan.spent - self.spent).min(work.unwrap_or(u64::MAX));
        self.left = self.left.map(|left| left.saturating_sub(used));
        self.spent = loan.spent;
        self.read_clock();
        result
    }

    fn read_clock(&mut self) {
        self.next_tick = self.spent + UNITS_PER_TICK;
        self.is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.cancel.as_ref().is_some_and(Cancel::is_cancelled);
    }
}

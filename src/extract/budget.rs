//! A limit on the search that counts work, so that results do not depend on the machine.

/// Units of work still allowed. A unit is about one visit to an edge of the graph.
#[derive(Debug)]
pub(super) struct Budget {
    left: u64,
}

impl Budget {
    pub(super) fn new(units: u64) -> Self {
        Self { left: units }
    }

    pub(super) fn spend(&mut self, units: usize) {
        self.left = self.left.saturating_sub(units as u64);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left == 0
    }

    /// Runs `task` on `part / whole` of what is left, and takes back what it does not use.
    pub(super) fn share<T>(
        &mut self,
        part: usize,
        whole: usize,
        task: impl FnOnce(&mut Self) -> T,
    ) -> T {
        debug_assert!(part <= whole);
        let granted = (u128::from(self.left) * part as u128 / whole as u128) as u64;
        let withheld = self.left - granted;
        self.left = granted;
        let result = task(self);
        self.left += withheld;
        result
    }
}

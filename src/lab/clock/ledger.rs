//! The rounds of one experiment in the cache, so that it can go on where it was interrupted.

use std::iter;

use itertools::Itertools;

use super::Timings;
use crate::cache::digest;

/// A place in an experiment's rounds. Times from different days do not compare, so each round's
/// keys depend on its own total time and on that of every round before it: a run that times a round
/// again thereby cuts off all that other runs left of that round and of later ones.
pub(crate) struct Ledger<'a> {
    timings: &'a Timings,
    /// What tells each program from the others.
    programs: Vec<u64>,
    /// The key of the next round's total time.
    head: u64,
}

impl<'a> Ledger<'a> {
    /// Starts before the first round of `experiment`.
    pub(crate) fn new(timings: &'a Timings, experiment: u64, programs: Vec<u64>) -> Self {
        Self { timings, programs, head: experiment }
    }

    /// The head after a round that took `total` seconds, and the keys of its programs.
    fn keys(&self, total: f64) -> (u64, Vec<u64>) {
        let head = digest(&(self.head, total.to_bits()));
        (head, self.programs.iter().map(|it| digest(&("turn", head, it))).collect())
    }

    /// The next round, if the cache has it for every program.
    pub(crate) fn read(&mut self) -> Option<Vec<f64>> {
        let (head, keys) = self.keys(self.timings.get(self.head)?);
        let seconds = keys.into_iter().map(|key| self.timings.get(key)).collect::<Option<_>>()?;
        self.head = head;
        Some(seconds)
    }

    /// Keeps the next round.
    pub(crate) fn write(&mut self, seconds: &[f64]) {
        let total = seconds.iter().sum();
        let (head, keys) = self.keys(total);
        let turns = iter::zip(keys, seconds.iter().copied());
        self.timings.put(&turns.chain([(self.head, total)]).collect_vec());
        self.head = head;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cache;

    #[test]
    fn times_from_two_runs_are_never_mixed() {
        let timings = Timings::open(&Cache::none());
        let ledger = |programs: &[u64]| Ledger::new(&timings, 0, programs.to_vec());
        let rounds = |programs| {
            let mut ledger = ledger(programs);
            iter::from_fn(|| ledger.read()).collect_vec()
        };
        let mut first = ledger(&[1, 2]);
        first.write(&[1.0, 2.0]);
        first.write(&[1.5, 2.5]);
        assert_eq!(rounds(&[1, 2]), [[1.0, 2.0], [1.5, 2.5]]);
        assert_eq!(rounds(&[1]), [[1.0], [1.5]]);

        // On a slower day, with another model's pick, and interrupted after one round.
        ledger(&[1, 3]).write(&[10.0, 30.0]);
        assert!(rounds(&[1, 2]).is_empty());
        assert_eq!(rounds(&[1]), [[10.0]]);
    }
}

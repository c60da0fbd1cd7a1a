//! Timing programs in turns, so that whatever slows the machine slows them all alike.

use std::ops::Range;
use std::time::Instant;

use itertools::Itertools;

use super::Native;
use super::statistics::{midmean, quantile, spearman};
use crate::cache::digest;
use crate::{Result, Tensor};

/// Calls a program once, and says how many seconds that took.
pub(crate) type Stopwatch = dyn Fn(&Native, &[Tensor]) -> Result<f64> + Send + Sync;

/// A turn goes on for this long, and for at least two calls: the first finds the caches cold.
const TURN_SECONDS: f64 = 0.002;
const MAX_CALLS: usize = 200;
/// A call this long is not repeated. Cold caches are a small part of it.
const LONG_SECONDS: f64 = 0.03;
/// A turn is corrected by so many turns on each side of it, and that so many times over.
const NEIGHBOURS: usize = 2;
const CORRECTIONS: usize = 8;
/// No call takes less, whatever a coarse clock says, so ratios of times are finite.
const MIN_SECONDS: f64 = 1e-9;

/// The stopwatch that reads the machine's clock.
pub(crate) fn wall_clock(program: &Native, arguments: &[Tensor]) -> Result<f64> {
    let start = Instant::now();
    let _results = program.call(arguments)?;
    Ok(start.elapsed().as_secs_f64())
}

/// The quickest of a few calls in a row.
pub(super) fn turn(mut call: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (mut best, mut total) = (f64::INFINITY, 0.0);
    for calls in 1..=MAX_CALLS {
        let seconds = call()?;
        (best, total) = (best.min(seconds), total + seconds);
        if total >= if calls == 1 { LONG_SECONDS } else { TURN_SECONDS } {
            break;
        }
    }
    Ok(best.max(MIN_SECONDS))
}

/// The time of each program in each round so far.
#[derive(Default)]
pub(crate) struct Rounds(pub(crate) Vec<Vec<f64>>);

/// The order of `count` programs in a round. More programs leave that of these as it is.
fn order(round: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).sorted_by_cached_key(|&at| digest(&(round, at)))
}

impl Rounds {
    /// Gives each of `count` programs one turn, in an order of this round's own.
    pub(crate) fn run(
        &mut self,
        count: usize,
        call: impl Fn(usize) -> Result<f64>,
    ) -> Result<&[f64]> {
        let mut seconds = vec![0.0; count];
        for at in order(self.0.len(), count) {
            seconds[at] = turn(|| call(at))?;
        }
        Ok(self.0.push_mut(seconds))
    }

    /// The time of each program.
    pub(crate) fn seconds(&self) -> Vec<f64> {
        self.summary(0..self.0.len())
    }

    /// A machine's speed drifts and jumps, by far more than similar programs differ. So each turn
    /// is corrected by how slow the turns around it were, and a program's time is the mean of the
    /// middle half of its corrected turns.
    fn summary(&self, rounds: Range<usize>) -> Vec<f64> {
        let count = self.0.first().map_or(0, Vec::len);
        let turns = rounds
            .flat_map(|round| order(round, count).map(move |at| (at, self.0[round][at].ln())));
        let turns = turns.collect_vec();
        let typical = |slowness: &dyn Fn(usize) -> f64| {
            let mut logs = vec![Vec::new(); count];
            turns
                .iter()
                .enumerate()
                .for_each(|(nth, &(at, log))| logs[at].push(log - slowness(nth)));
            logs.into_iter().map(midmean).collect_vec()
        };
        let mut logs = typical(&|_| 0.0);
        for _ in 0..CORRECTIONS {
            let around = |nth: usize| {
                let near = nth.saturating_sub(NEIGHBOURS)..turns.len().min(nth + NEIGHBOURS + 1);
                quantile(
                    near.filter(|&it| it != nth).map(|it| turns[it].1 - logs[turns[it].0]),
                    0.5,
                )
            };
            // Halfway, or two programs would only hand their errors back and forth.
            logs =
                typical(&around).iter().zip(&logs).map(|(new, old)| new.midpoint(*old)).collect();
        }
        logs.into_iter().map(f64::exp).collect()
    }

    /// How well the earlier half of the rounds agrees with the later on the first `count` programs:
    /// the median of their relative differences, once both are brought to one speed, and the rank
    /// correlation that a perfect model could expect.
    pub(crate) fn noise(&self, count: usize) -> (f64, f64) {
        let middle = self.0.len() / 2;
        let (early, late) =
            (&self.summary(0..middle)[..count], &self.summary(middle..self.0.len())[..count]);
        let shifts = || early.iter().zip(late).map(|(a, b)| (a / b).ln());
        let common = quantile(shifts(), 0.5);
        // Spearman and Brown's formula gives the reliability of both halves together, and its root
        // is their correlation with the true times.
        let halves = spearman(early, late).max(0.0);
        (
            quantile(shifts().map(|it| (it - common).abs()), 0.5).exp_m1(),
            (2.0 * halves / (1.0 + halves)).sqrt(),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn slow_spells_and_cold_calls_leave_close_times_apart() {
        let (truth, mut rounds) =
            ([1.00, 1.01, 1.02, 1.03, 2.0].map(|ms| ms * 1e-3), Rounds::default());
        let (previous, calls) = (Cell::new(None), Cell::new(0.0_f64));
        for _ in 0..60 {
            let call = |at: usize| {
                let cold = if previous.replace(Some(at)) == Some(at) { 1.0 } else { 1.5 };
                let drift = 1.2 + 0.2 * (calls.replace(calls.get() + 1.0) / 29.0).sin();
                Ok(truth[at] * cold * drift)
            };
            rounds.run(truth.len(), call).unwrap();
        }
        let seconds = rounds.seconds();
        for (found, true_time) in seconds.iter().zip(truth) {
            assert!((found / seconds[0] - true_time / truth[0]).abs() < 0.003, "{seconds:?}");
        }
        let (noise, ceiling) = rounds.noise(truth.len());
        assert!(noise < 0.003 && ceiling == 1.0);
    }

    #[test]
    fn rounds_that_disagree_allow_no_correlation() {
        let (noise, ceiling) = Rounds(vec![vec![9.0, 10.0, 11.0], vec![11.0, 10.0, 9.0]]).noise(3);
        assert!((noise - 2.0 / 9.0).abs() < 1e-9 && ceiling == 0.0);
    }
}

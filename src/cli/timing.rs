//! Timing calls, and for `--compare` the optimized program beside the unoptimized one.

use std::fmt;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::Result;
use linsat::{Compiled, FpMode, Tensor};
use serde::Serialize;

/// Without `--repeat`, calls go on for about this long, and each program gets at least this many.
const RACE_TIME: Duration = Duration::from_secs(1);
const MIN_CALLS: u32 = 3;
/// Calls in a row before the other program's turn. The first of each turn finds the caches cold.
const TURN: u32 = 10;

/// The results of the last call, and the time of each.
#[derive(Default)]
pub(crate) struct Timing {
    pub(crate) results: Vec<Tensor>,
    pub(crate) seconds: Vec<f64>,
}

impl Timing {
    /// Times one more call.
    pub(crate) fn call(
        &mut self,
        function: impl FnOnce() -> linsat::Result<Vec<Tensor>>,
    ) -> Result<()> {
        // Freed first, as by a caller that is done with them, so that the call reuses their memory.
        self.results.clear();
        let start = Instant::now();
        self.results = function()?;
        self.seconds.push(start.elapsed().max(Duration::from_nanos(1)).as_secs_f64());
        Ok(())
    }

    pub(crate) fn median(&self) -> Duration {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        Duration::from_secs_f64(sorted.get(sorted.len() / 2).copied().unwrap_or_default())
    }
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    unoptimized_run_seconds: Vec<f64>,
    /// The largest difference in a result, over the element's size plus the result's typical size.
    relative_error: f64,
    pub(crate) results_agree: bool,
    #[serde(skip)]
    medians: [Duration; 2],
}

/// Times both functions in turns, so that a busy machine slows both alike.
pub(crate) fn race(
    baseline: &Compiled,
    optimized: &Compiled,
    arguments: &[Tensor],
    fp: FpMode,
    repeat: Option<NonZero<u32>>,
) -> Result<(Timing, Comparison)> {
    let [mut before, mut after] = [Timing::default(), Timing::default()];
    let start = Instant::now();
    let mut calls = 0;
    while repeat
        .map_or(calls < MIN_CALLS || start.elapsed() < RACE_TIME, |repeat| calls < repeat.get())
    {
        let turn = repeat.map_or(calls.clamp(1, TURN), |repeat| TURN.min(repeat.get() - calls));
        for (timing, function) in [(&mut before, baseline), (&mut after, optimized)] {
            (0..turn).try_for_each(|_| timing.call(|| function.call(arguments)))?;
        }
        calls += turn;
    }
    let mut pairs = after.results.iter().zip(&before.results);
    let relative_error = pairs.clone().map(|(a, b)| a.relative_error(b)).fold(0.0, f64::max);
    let results_agree = pairs.all(|(a, b)| a.agrees_with(b, fp));
    let medians = [before.median(), after.median()];
    Ok((
        after,
        Comparison {
            unoptimized_run_seconds: before.seconds,
            relative_error,
            results_agree,
            medians,
        },
    ))
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = self.medians;
        let (speed, calls) = (before.div_duration_f64(after), self.unoptimized_run_seconds.len());
        writeln!(f, "before: {before:.2?}")?;
        writeln!(f, "after:  {after:.2?} ({speed:.2}× the speed; medians of {calls} calls)")?;
        let verdict = if self.results_agree { "agree" } else { "DIFFER" };
        write!(f, "the results {verdict}: relative error {:.1e}", self.relative_error)
    }
}

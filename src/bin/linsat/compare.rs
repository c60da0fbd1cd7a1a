//! `linsat run --compare`: the optimized program beside the unoptimized one.

use std::fmt;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::Result;
use linsat::{Compiled, ElementType, Tensor};
use serde::Serialize;

use crate::run::Timing;

/// Without `--repeat`, calls go on for about this long, and each program gets at least this many.
const RACE_TIME: Duration = Duration::from_secs(1);
const MIN_CALLS: u32 = 3;
/// Calls in a row before the other program's turn. The first of each turn finds the caches cold.
const TURN: u32 = 10;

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
    let errors = before
        .results
        .iter()
        .zip(&after.results)
        .map(|(a, b)| (relative_error(a, b), tolerance(a)));
    let (relative_error, results_agree) = errors
        .fold((0.0, true), |(worst, agree), (error, limit)| {
            (error.max(worst), agree && error <= limit)
        });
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

/// Wide enough for regrouped sums of thousands of terms, and too narrow for a lost digit of type.
fn tolerance(result: &Tensor) -> f64 {
    match result.element_type() {
        ElementType::F64 => 1e-11,
        ElementType::F32 => 2e-4,
        ElementType::F16 => 3e-2,
        ElementType::BF16 => 2e-1,
        _ => 0.0,
    }
}

fn relative_error(expected: &Tensor, actual: &Tensor) -> f64 {
    if expected == actual {
        return 0.0;
    } else if expected.shape() != actual.shape() || tolerance(expected) == 0.0 {
        return f64::MAX;
    }
    let (expected, actual) = (expected.to_f64(), actual.to_f64());
    let squares = expected.iter().filter(|x| x.is_finite()).map(|x| x * x);
    let typical = (squares.sum::<f64>() / expected.len() as f64).sqrt();
    let error = |(a, b): (&f64, &f64)| match (a.is_finite(), b.is_finite()) {
        (true, true) if a != b => ((a - b).abs() / (a.abs() + typical)).min(f64::MAX),
        // Regrouping may turn an infinity into a NaN, but neither into a number.
        (true, true) | (false, false) => 0.0,
        _ => f64::MAX,
    };
    expected.iter().zip(&actual).map(error).fold(0.0, f64::max)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn error(expected: &[f32], actual: &[f32]) -> f64 {
        let tensor = |values: &[f32]| Tensor::from_f32(&[values.len()], values).unwrap();
        relative_error(&tensor(expected), &tensor(actual))
    }

    #[test]
    fn rounding_passes_and_anything_more_does_not() {
        assert!(error(&[1.0, 0.0], &[1.000_001, 1e-7]) < 2e-4);
        assert!(error(&[1.0, 0.0], &[1.01, 0.0]) > 2e-4);
        assert!(error(&[0.0], &[1.0]) > 2e-4);
        assert!(error(&[1.0], &[1.0, 1.0]) > 2e-4);
    }

    #[test]
    fn a_value_that_is_not_finite_must_stay_so() {
        assert_eq!(error(&[f32::INFINITY, 1.0], &[f32::NAN, 1.0]), 0.0);
        assert!(error(&[f32::NAN, 1.0], &[0.0, 1.0]) > 1.0);
        assert!(error(&[0.0, 1.0], &[f32::NAN, 1.0]) > 1.0);
    }
}

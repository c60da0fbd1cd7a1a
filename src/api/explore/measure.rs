//! Timing programs against each other.

use std::time::{Duration, Instant};

use crate::term::TYPICAL_SIZE;
use crate::{Options, Program, Result};

/// Calls go on for about this long for each program, and each gets at least this many turns.
const TIME_EACH: Duration = Duration::from_millis(200);
const MIN_TURNS: usize = 3;
/// Timed calls in a turn. One more goes before them, since it finds the caches cold.
const CALLS_IN_A_TURN: usize = 3;

/// The median seconds of a call of each of `programs` as it is written, on the same random inputs.
/// They take turns, so that a busy machine slows all alike.
pub(super) fn medians(programs: &[Program], options: &Options) -> Result<Vec<f64>> {
    let options = options.clone().saturate(false).verify(false);
    let functions = programs.iter().map(|it| it.callable(&options)).collect::<Result<Vec<_>>>()?;
    let Some(first) = programs.first() else { return Ok(Vec::new()) };
    let arguments = first.signature(&options)?.sample(0, TYPICAL_SIZE)?;
    let (start, mut times, mut turns) = (Instant::now(), vec![Vec::new(); functions.len()], 0);
    while turns < MIN_TURNS || start.elapsed() < TIME_EACH * functions.len() as u32 {
        for (function, times) in functions.iter().zip(&mut times) {
            options.cancel.check()?;
            function(&arguments)?;
            for _ in 0..CALLS_IN_A_TURN {
                let start = Instant::now();
                function(&arguments)?;
                times.push(start.elapsed());
            }
        }
        turns += 1;
    }
    let median = |mut times: Vec<Duration>| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64()
    };
    Ok(times.into_iter().map(median).collect())
}

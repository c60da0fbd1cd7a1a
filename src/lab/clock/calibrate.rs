//! Fitting the analytic model to this machine.

use fastrand::Rng;
use itertools::Itertools;

use super::exercises::{EXERCISES, Exercise, Maker};
use super::fit::{Observation, fit, quality};
use super::probe::{Loaded, Probe};
use super::{LabProgress, Rounds, Stopwatch, host_name, wall_clock};
use crate::Result;
use crate::cost::{Cpu, Rates, Resource};
use crate::fuse::Setting;
use crate::ir::FpMode;
use crate::lab::calibration::{Calibration, FORMAT};

const PROGRAMS: usize = 200;
const ROUNDS: usize = 10;

impl Calibration {
    /// Times generated micro-programs on one core, for some seconds, and fits the rates to them.
    ///
    /// ```no_run
    /// use linsat::{Calibration, Options};
    ///
    /// let calibration = Calibration::measure(|progress| eprintln!("{progress}"))?;
    /// let options = Options::new().cost_model(calibration.model());
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no libLLVM is found.
    pub fn measure(listener: impl Fn(LabProgress<'_>)) -> Result<Self> {
        Self::measure_with(PROGRAMS, &wall_clock, &listener)
    }

    fn measure_with(
        count: usize,
        stopwatch: &Stopwatch,
        listener: &dyn Fn(LabProgress<'_>),
    ) -> Result<Self> {
        let setting = Setting { cpu: Cpu::host(), fp: FpMode::Relaxed, threads: 1 };
        let load = |(done, exercise): (usize, &Exercise)| {
            listener(LabProgress::Compiling { done, total: count });
            let mut maker = Maker { probe: Probe::default(), rng: Rng::with_seed(done as u64) };
            let result = exercise(&mut maker)?;
            maker.probe.load(result, setting)
        };
        let programs: Vec<_> = [Maker::nothing as Exercise]
            .iter()
            .chain(EXERCISES.iter().cycle())
            .take(count)
            .enumerate()
            .map(load)
            .try_collect()?;
        let mut rounds = Rounds::default();
        for done in 0..ROUNDS {
            listener(LabProgress::Timing { done, total: ROUNDS });
            rounds.run(count, |at| stopwatch(&programs[at].native, &programs[at].arguments))?;
        }
        let seconds = rounds.seconds();
        // What is left of a program that is hardly slower than an empty call is mostly noise.
        let timed = programs.iter().zip(&seconds).filter(|(_, it)| **it > 2.0 * seconds[0]);
        let observe = |(it, own): (&Loaded, _)| Observation {
            work: it.planned.work(),
            seconds: own - seconds[0],
        };
        let observations = timed.map(observe).collect_vec();
        let rates = fit(&observations);
        let (seconds_per_cycle, error_after) = quality(&rates, &observations);
        Ok(Self {
            format: FORMAT,
            cpu: host_name(),
            seconds_per_cycle,
            error_before: quality(&Rates::BUILT_IN, &observations).1,
            error_after,
            rates: Resource::ALL.iter().map(|&it| (it.name().to_owned(), rates.0[it])).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{AnyCostModel, Cache};

    #[test]
    fn every_exercise_runs_and_the_fit_survives_the_cache() {
        let by_size = |program: &crate::lab::clock::Native, arguments: &[crate::Tensor]| {
            Ok(1.0 + program.call(arguments)?[0].as_bytes().len() as f64)
        };
        let made = Calibration::measure_with(1 + EXERCISES.len(), &by_size, &|_| {}).unwrap();
        assert!(made.error_after < made.error_before);
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path());
        assert!(Calibration::load(&cache).unwrap().is_none());
        let path = made.save(&cache).unwrap();
        let loaded = Calibration::load(&cache).unwrap().unwrap();
        assert!(
            made.rates.iter().all(|(name, rate)| (loaded.rates[name] / rate - 1.0).abs() < 1e-12)
        );
        assert_ne!(loaded.model().whole, AnyCostModel::default().whole);

        let text = made.to_string();
        for (damaged, cause) in [
            (text.replace("\"format\": 1", "\"format\": 2"), "its format is 2"),
            (text.replace("\"store\": ", "\"store\": -"), "`store` cannot be"),
            (text.replace("\"store\"", "\"shop\""), "no rate `shop`"),
            (text[..40].to_owned(), "line 3"),
        ] {
            fs::write(&path, damaged).unwrap();
            let error = Calibration::load(&cache).unwrap_err();
            assert!(error.message().contains(cause), "{error}");
        }
    }
}

//! Fitting the analytic model to this machine, and the file that keeps the result.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use fastrand::Rng;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::exercises::{EXERCISES, Exercise, Maker};
use super::fit::{Observation, fit, quality};
use super::probe::{Loaded, Probe};
use super::{Cache, LabProgress, Rounds, Stopwatch, host_name, wall_clock};
use crate::cost::{Cpu, Model, Rates, Resource};
use crate::fuse::Setting;
use crate::ir::FpMode;
use crate::{Error, Result};

/// The version of a calibration file.
const FORMAT: u32 = 1;
const PROGRAMS: usize = 200;
const ROUNDS: usize = 10;
/// No machine's rate lies further from the built-in one.
const MAX_STRAY: f64 = 1e6;

/// The rates of the analytic model, as fitted to one machine. It displays as its file's JSON.
///
/// Nothing uses a calibration unless it is asked to, so that output never depends on a timing.
///
/// ```no_run
/// use linsat::{Calibration, Options};
///
/// let calibration = Calibration::measure(|progress| eprintln!("{progress}"))?;
/// let options = Options::new().cost_model(calibration.model());
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    format: u32,
    /// The CPU that it was made on.
    pub cpu: String,
    /// The time of one of the model's cycles there.
    pub seconds_per_cycle: f64,
    /// The median relative error over the timed programs, with the built-in rates.
    pub error_before: f64,
    /// The same with the fitted rates.
    pub error_after: f64,
    /// By [`Resource::name`]. One that is missing has the built-in rate.
    rates: BTreeMap<String, f64>,
}

impl Calibration {
    /// Times generated micro-programs on one core, for some seconds, and fits the rates to them.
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

    /// The analytic model with these rates, by the name `calibrated`.
    pub fn model(&self) -> Model {
        self.model_named("calibrated")
    }

    pub(crate) fn model_named(&self, name: &str) -> Model {
        let mut rates = Rates::BUILT_IN;
        for &resource in Resource::ALL {
            rates.0[resource] =
                self.rates.get(resource.name()).copied().unwrap_or(rates.0[resource]);
        }
        Model::analytic(name, rates)
    }

    /// Reads the contents of the file `path`.
    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let invalid = |cause: &dyn fmt::Display| {
            Error::invalid(format!(
                "{}: {cause}; `linsat calibrate` makes a calibration",
                path.display()
            ))
        };
        let Versioned { format } = serde_json::from_str(text).map_err(|error| invalid(&error))?;
        if format != FORMAT {
            return Err(invalid(&format!(
                "its format is {format}, and this linsat reads {FORMAT}"
            )));
        }
        let calibration: Self = serde_json::from_str(text).map_err(|error| invalid(&error))?;
        for (name, rate) in &calibration.rates {
            let resource = Resource::ALL.iter().find(|it| it.name() == name);
            let resource =
                resource.ok_or_else(|| invalid(&format!("there is no rate `{name}`")))?;
            if !(0.0..=MAX_STRAY * Rates::BUILT_IN.0[*resource]).contains(rate) {
                return Err(invalid(&format!("the rate `{name}` cannot be {rate:e}")));
            }
        }
        Ok(calibration)
    }

    fn path(cache: &Cache) -> Option<PathBuf> {
        cache.file("calibration", "json")
    }

    /// The calibration that `cache` holds for this CPU and this version of linsat, if any.
    ///
    /// # Errors
    /// If its file is damaged.
    pub fn load(cache: &Cache) -> Result<Option<Self>> {
        let Some(path) = Self::path(cache).filter(|path| path.exists()) else { return Ok(None) };
        let bytes = fs::read(&path).map_err(|error| Error::io(path.display(), error))?;
        Self::parse(&path, &String::from_utf8_lossy(&bytes)).map(Some)
    }

    /// Puts it in `cache`, whole or not at all, and returns the path of its file.
    ///
    /// # Errors
    /// If the cache has no folder, or that cannot be written.
    pub fn save(&self, cache: &Cache) -> Result<PathBuf> {
        let path = Self::path(cache).ok_or_else(|| Error::invalid("there is no cache folder"))?;
        let write = |folder: &Path| {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{self}")?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        let failed = |error| Error::io(format_args!("cannot write {}", path.display()), error);
        path.parent().map_or(Ok(()), write).map_err(failed)?;
        Ok(path)
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_exercise_runs_and_the_fit_survives_the_cache() {
        let by_size = |program: &crate::lab::Native, arguments: &[crate::Tensor]| {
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
        assert_ne!(loaded.model().whole, Model::default().whole);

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

//! The rates of the analytic model on one machine, and the file that keeps them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::host::host_name;
use crate::cost::{Rates, Resource};
use crate::{AnyCostModel, Cache, Error, Result};

/// The version of a calibration file.
pub(super) const FORMAT: u32 = 1;
/// No machine's rate lies further from the built-in one.
const MAX_STRAY: f64 = 1e6;
/// File systems allow 255.
const MAX_NAME_BYTES: usize = 200;

/// The rates of the analytic model, as fitted to one machine. It displays as its file's JSON.
///
/// Nothing uses a calibration unless it is asked to, so that output never depends on a timing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    pub(super) format: u32,
    /// The CPU that it was made on.
    pub cpu: String,
    /// The time of one of the model's cycles there.
    pub seconds_per_cycle: f64,
    /// The median relative error over the timed programs, with the built-in rates.
    pub error_before: f64,
    /// The same with the fitted rates.
    pub error_after: f64,
    /// By [`Resource::name`]. One that is missing has the built-in rate.
    pub(super) rates: BTreeMap<String, f64>,
}

/// How a file is read. Private, so that nothing gets past the checks of [`Calibration::parse`].
#[derive(Deserialize)]
#[serde(remote = "Calibration")]
struct Stored {
    format: u32,
    cpu: String,
    seconds_per_cycle: f64,
    error_before: f64,
    error_after: f64,
    rates: BTreeMap<String, f64>,
}

impl Calibration {
    /// The analytic model with these rates, by the name `calibrated`.
    pub fn model(&self) -> AnyCostModel {
        self.model_named("calibrated")
    }

    pub(crate) fn model_named(&self, name: &str) -> AnyCostModel {
        let mut rates = Rates::BUILT_IN;
        for &resource in Resource::ALL {
            rates.0[resource] =
                self.rates.get(resource.name()).copied().unwrap_or(rates.0[resource]);
        }
        AnyCostModel::analytic(name, rates)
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
        let calibration = Stored::deserialize(&mut serde_json::Deserializer::from_str(text));
        let calibration = calibration.map_err(|error| invalid(&error))?;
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
        cache.file(|| file_name(&host_name()))
    }

    /// The calibration that `cache` holds for this CPU, if any.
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

/// It spells out the CPU, since later versions must find the file, and a hash may change with them.
fn file_name(cpu: &str) -> String {
    let words = cpu.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    format!("calibration-{:.MAX_NAME_BYTES$}.json", words.map(str::to_ascii_lowercase).join("-"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_name_of_the_file_depends_on_the_cpu_alone() {
        let name = super::file_name("Intel(R) Xeon(R) @ 2.0GHz, model 85/7");
        assert_eq!(name, "calibration-intel-r-xeon-r-2-0ghz-model-85-7.json");
    }
}

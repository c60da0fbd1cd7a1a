//! The folder in which results outlive the process, and the hash that names them.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// The folder that keeps timings, a calibration and compiled code. Any number of processes may share
/// one.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// `$LINSAT_CACHE`, or else `linsat` in `$XDG_CACHE_HOME` or in `~/.cache`.
    pub fn user() -> Self {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let shared = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
        let shared = shared.or_else(|| Some(env::home_dir()?.join(".cache")));
        Self { folder: variable("LINSAT_CACHE").or_else(|| Some(shared?.join("linsat"))) }
    }

    /// This folder, which is made when it is first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()) }
    }

    /// No folder: nothing is remembered.
    pub fn none() -> Self {
        Self { folder: None }
    }

    /// The folder of compiled code, whose files say themselves what they hold for.
    pub(crate) fn objects(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("objects"))
    }

    /// The path of a file in the folder, if there is a folder.
    pub(crate) fn file(&self, name: impl FnOnce() -> String) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(name()))
    }
}

/// A hash that is the same in every run of one build.
pub(crate) fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

//! Telling this machine from others.

use std::{env, fs, iter};

use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The model of this machine's CPU, as far as the system tells it.
pub(crate) fn host_name() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fields =
        info.lines().take_while(|line| !line.is_empty()).filter_map(|it| it.split_once(':'));
    let fields: FxHashMap<_, _> = fields.map(|(key, value)| (key.trim(), value.trim())).collect();
    let details = ["cpu family", "model", "CPU implementer", "CPU part"].into_iter();
    let details = details.filter_map(|key| Some(format!("{key} {}", fields.get(key)?)));
    let name = fields.get("model name").copied().unwrap_or(env::consts::ARCH);
    iter::once(name.to_owned()).chain(details).join(", ")
}

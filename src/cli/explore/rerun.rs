//! The command that explores the same programs again, for the page to build on.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory};

use crate::cli::args::Cli;

/// The flags that ask or write something, and so do not decide which programs there are.
const LEFT_OUT: &[&str] = &[
    "candidate",
    "dot",
    "explain",
    "at",
    "measure",
    "mlir",
    "output",
    "profile",
    "report",
    "threads",
    "what_if",
    "why_not",
];

/// What clap read of `explore`'s flags, and the words of the `call` without those in [`LEFT_OUT`].
pub(super) fn this_call(call: &[OsString]) -> (ArgMatches, Vec<String>) {
    let cli = Cli::command();
    let matches = cli
        .clone()
        .try_get_matches_from(call)
        .unwrap_or_default()
        .remove_subcommand()
        .unwrap_or_default()
        .1;
    let mut words = Vec::new();
    for arg in cli.find_subcommand("explore").iter().flat_map(|it| it.get_arguments()) {
        let id = arg.get_id().as_str();
        if matches.value_source(id) == Some(ValueSource::CommandLine) && !LEFT_OUT.contains(&id) {
            let places = matches.indices_of(id).into_iter().flatten();
            for (at, value) in places.zip(matches.get_raw(id).into_iter().flatten()) {
                let value = arg.get_action().takes_values().then(|| value.to_string_lossy().into());
                words.push((at, [arg.get_long().map(|flag| format!("--{flag}")), value]));
            }
        }
    }
    words.sort();
    let words = words.into_iter().flat_map(|(_, words)| words).flatten();
    (matches, ["linsat", "explore"].map(str::to_owned).into_iter().chain(words).collect())
}

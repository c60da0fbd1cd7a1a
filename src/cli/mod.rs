//! The `linsat` command line, for a program or a package that carries it.
//!
//! In go arguments; out come files, text on the standard streams and an exit status. It is built on
//! the library's public API alone, and never ends the process.

pub(crate) mod args;
mod compile;
mod console;
mod costs;
mod equiv;
mod explore;
mod extract;
mod files;
mod opt;
mod report;
mod rules;
mod run;
mod timing;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;
use linsat::ErrorKind;

use args::{Cli, Command};
use console::Console;

const SUCCESS: u8 = 0;
/// The exit status for a negative answer, such as results that differ.
const NEGATIVE: u8 = 1;
/// The exit status for bad input or usage, or a check that failed at run time.
const FAILURE: u8 = 2;

/// Runs one command, and returns its exit status: 0 if it is done, 1 for a negative answer, and 2 for
/// bad input. The first of `words` is the name of the program, as in [`std::env::args_os`].
///
/// ```
/// assert_eq!(linsat::cli::main(["linsat", "--version"]), 0);
/// assert_eq!(linsat::cli::main(["linsat", "opt", "no-such-file.mlir"]), 2);
/// ```
pub fn main(words: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let status = match Cli::try_parse_from(&words) {
        Ok(Cli { command }) => dispatch(&command, &words),
        Err(usage) => {
            drop(usage.print());
            if usage.use_stderr() { FAILURE } else { SUCCESS }
        }
    };
    // A host that is not written in Rust would not.
    drop(io::stdout().flush());
    status
}

fn dispatch(command: &Command, words: &[OsString]) -> u8 {
    let console = Console::new();
    let outcome = match command {
        Command::Opt(args) => opt::opt(args, &console).map(|()| true),
        Command::Equiv(args) => equiv::equiv(args, &console),
        Command::Run(args) => run::run(args, &console),
        Command::Explore(command) => explore::run(command, words, &console),
        Command::Costs(command) => costs::run(command, &console),
        Command::Extract(command) => extract::run(command, &console),
        Command::Rules(command) => rules::rules(command, &console),
        Command::Compile(args) => compile::compile(args, &console).map(|()| true),
    };
    console.idle();
    match outcome {
        Ok(true) => SUCCESS,
        Ok(false) => NEGATIVE,
        Err(error) => {
            console.say(format_args!("error: {error:#}"));
            let kind = error.downcast_ref().map(linsat::Error::kind);
            let is_negative = matches!(kind, Some(ErrorKind::Mismatch | ErrorKind::Forbidden));
            if is_negative { NEGATIVE } else { FAILURE }
        }
    }
}

//! The programs that equal the input, and why one of them won.

use anyhow::Result;
use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: &Command, _console: &Console) -> Result<bool> {
    match *command {}
}

//! Cost models, and how they fare against the clock.

use anyhow::Result;
use clap::{Args, Subcommand};
use linsat::{Model, Options};

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: &Command, _console: &Console) -> Result<bool> {
    match *command {}
}

/// The flags that every command that optimizes takes.
#[derive(Args)]
#[group(id = "costs_choice")]
pub(crate) struct Choice {
    /// What to minimize: machine, ops, flops, bytes or memory [default: machine]
    #[arg(long, value_name = "NAME|FILE")]
    cost: Option<String>,
}

impl Choice {
    pub(crate) fn apply(&self, options: Options) -> linsat::Result<Options> {
        Ok(options.cost_model(self.cost.as_deref().map_or(Ok(Model::default()), Model::named)?))
    }
}

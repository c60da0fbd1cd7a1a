//! `linsat costs` and `linsat calibrate`, and the flag that chooses a model for the other commands.
//!
//! In: programs, and models by name or file. Out: a scoreboard, or a calibration.

mod score;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use linsat::{AnyCostModel, Cache, Calibration, Options};

use crate::cli::console::Console;
use crate::cli::files::Outputs;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Time many equal programs for each file, and score every cost model against the clock
    Costs(Box<score::Costs>),
    /// Fit the analytic cost model to this machine, for --cost calibrated
    Calibrate(Calibrate),
}

pub(crate) fn run(command: &Command, console: &Console) -> Result<bool> {
    match command {
        Command::Costs(args) => score::costs(args, console),
        Command::Calibrate(args) => calibrate(args, console),
    }
    .map(|()| true)
}

/// The flags that every command that optimizes takes.
#[derive(Args)]
#[group(id = "costs_choice")]
pub(crate) struct Choice {
    /// What to minimize: machine, ops, flops, bytes, memory, measured, calibrated, or a file of
    /// formulas or a calibration [default: machine]
    #[arg(long, value_name = "NAME|FILE")]
    pub(crate) cost: Option<PathBuf>,
}

impl Choice {
    pub(crate) fn apply(&self, options: Options) -> linsat::Result<Options> {
        Ok(options.cost_model(self.cost.as_deref().map_or(Ok(AnyCostModel::default()), model)?))
    }
}

/// The model that `--cost` means. A name wins over a file that has it, which `./NAME` reaches.
fn model(choice: &Path) -> linsat::Result<AnyCostModel> {
    let is_word = |name: &&str| !name.contains(['.', '/']);
    match choice.to_str().filter(is_word).map(AnyCostModel::named) {
        Some(named) if named.is_ok() || !choice.is_file() => named,
        _ => AnyCostModel::open(choice),
    }
}

#[derive(Args)]
pub(crate) struct Calibrate {
    /// Write the calibration here, for --cost FILE, and leave the cache alone
    #[arg(short, long, value_name = "OUT.json")]
    output: Option<PathBuf>,
}

fn calibrate(args: &Calibrate, console: &Console) -> Result<()> {
    let calibration = Calibration::measure(|progress| console.busy(progress))?;
    console.idle();
    console.say(format_args!(
        "median error on the micro-programs: {:.1}% with the built-in rates, {:.1}% with the fitted ones",
        100.0 * calibration.error_before,
        100.0 * calibration.error_after
    ));
    if args.output.is_some() {
        let mut outputs = Outputs::default();
        outputs.write(args.output.as_deref(), |out| Ok(writeln!(out, "{calibration}")?))?;
        return outputs.commit();
    }
    let path = calibration.save(&Cache::user())?;
    console.say(format_args!("wrote {}; only `--cost calibrated` uses it", path.display()));
    Ok(())
}

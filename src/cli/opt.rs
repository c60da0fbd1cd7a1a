//! `linsat opt`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use linsat::Options;

use crate::cli::args::Common;
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::report;

#[derive(Args)]
pub(crate) struct Opt {
    /// Compare the result with the input on random data; if they differ, name the rule and exit 1
    #[arg(long)]
    verify: bool,

    /// Where to write the program [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Print the cheapest program without this op, such as tensor.pad; exit 1 if there is none
    #[arg(long, value_name = "OP", value_parser = op_name)]
    forbid: Vec<String>,

    #[command(flatten)]
    common: Common,
}

fn op_name(name: &str) -> Result<String, &'static str> {
    match name.split_once('.') {
        Some((dialect, op)) if !dialect.is_empty() && !op.is_empty() => Ok(name.to_owned()),
        _ => Err("expected an op with its dialect, such as tensor.pad"),
    }
}

pub(crate) fn opt(args: &Opt, console: &Console) -> Result<()> {
    let program = files::read_program(&args.common.file, console)?;
    let options = args.common.options(console)?.verify(args.verify);
    let options = args.forbid.iter().fold(options, Options::forbid);
    let (optimized, report) = program.optimize(&options)?;
    console.idle();
    console.notes(&report);
    let mut outputs = Outputs::sparing(args.common.inputs());
    report::write(&mut outputs, args.common.report.as_deref(), &report)?;
    outputs.update([&args.common.file], args.output.as_deref(), |out| Ok(optimized.write(out)?))?;
    outputs.commit()
}

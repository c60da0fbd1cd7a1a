//! `linsat equiv`: a proof, a counterexample, or neither.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use linsat::{Equivalence, Verdict};

use crate::cli::args::{Entry, Search};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::report;

#[derive(Args)]
pub(crate) struct Equiv {
    /// MLIR with linalg on tensors, or - for standard input
    #[arg(value_name = "A")]
    first: PathBuf,

    /// The program to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,

    #[command(flatten)]
    entry: Entry,

    /// Write the verdict and its evidence as JSON
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,

    /// Write the arguments of a counterexample as PREFIX0.npy, PREFIX1.npy and so on
    #[arg(long, value_name = "PREFIX")]
    counterexample: Option<String>,

    #[command(flatten)]
    search: Search,
}

/// Returns whether the functions are proven equal.
pub(crate) fn equiv(args: &Equiv, console: &Console) -> Result<bool> {
    let first = files::read_program(&args.first, console)?;
    let second = files::read_program(&args.second, console)?;
    let options = args.entry.apply(args.search.options(console)?);
    let answer = first.equivalence(&second, &options)?;
    console.idle();
    let mut outputs =
        Outputs::sparing(args.search.inputs().iter().chain([&args.first, &args.second]));
    report::write(&mut outputs, args.report.as_deref(), &answer)?;
    if let (Some(prefix), Some(found)) = (&args.counterexample, &answer.counterexample) {
        for (at, argument) in found.arguments.iter().enumerate() {
            let path = PathBuf::from(format!("{prefix}{at}.npy"));
            outputs.write(Some(&path), |out| Ok(argument.write_npy(out)?))?;
        }
    }
    outputs.commit()?;
    Outputs::default().write(None, |out| describe(&answer, out))?;
    Ok(answer.verdict == Verdict::Equal)
}

fn describe(answer: &Equivalence, out: &mut dyn Write) -> Result<()> {
    if let Some(found) = &answer.counterexample {
        writeln!(out, "different: found a counterexample\n  {}", found.difference)?;
        for (at, argument) in found.arguments.iter().enumerate() {
            writeln!(out, "  argument {at} = {argument:?}")?;
        }
    } else if answer.verdict != Verdict::Equal {
        let why = match answer.stop_reason.is_limit() {
            true => "saturation reached a limit before any proof",
            false => "the rules reach no proof",
        };
        match answer.inputs_agreed {
            0 => writeln!(out, "no answer: {why}, and no input could be tried")?,
            n => writeln!(out, "no answer: {why}, and the results agree on {n} random input(s)")?,
        }
    } else if answer.rules.is_empty() {
        writeln!(out, "equal: both are the same terms, before any rule")?;
    } else {
        writeln!(out, "equal: proven in {} step(s)", answer.rules.len())?;
        for (count, rule) in answer.rules.iter().dedup_with_count() {
            match count {
                1 => writeln!(out, "  {rule}")?,
                _ => writeln!(out, "  {rule} × {count}")?,
            }
        }
    }
    Ok(())
}

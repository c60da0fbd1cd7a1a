//! `linsat explore`.
//!
//! In: a program, and flags that become [`Questions`]. Out: the answers as text, and the files that
//! were asked for. A file that goes to standard output has it to itself.

mod rerun;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgMatches, Args, Subcommand};
use linsat::{Options, Questions};

use crate::cli::args::{Common, Entry, thread_count};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::report;

const EXAMPLES: &str = "\
Examples:
  linsat explore model.mlir -o page.html
  linsat explore model.mlir --explain --candidate 2
  linsat explore model.mlir --why-not regroup-products --at %3
  linsat explore model.mlir --pin %3=2 --mlir pinned.mlir

A PLACE is a line, such as 12, or a value, such as %3. A CHOICE is a value and one of the alternatives that --at lists for it, such as %3=2.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the cheapest distinct programs, and ask why one won or another did not come up
    #[command(after_help = EXAMPLES)]
    Explore(Explore),
}

#[derive(Args)]
pub(crate) struct Explore {
    #[command(flatten)]
    entry: Entry,

    /// How many candidates to list
    #[arg(short = 'n', long, value_name = "N", default_value = "10")]
    candidates: NonZero<usize>,

    /// The candidate for --explain, --profile, --mlir and --dot
    #[arg(long, value_name = "N", default_value = "1")]
    candidate: NonZero<usize>,

    #[command(flatten)]
    common: Common,

    /// Say what became of this rule at each op
    #[arg(long, value_name = "RULE", help_heading = "Questions")]
    why_not: Option<String>,

    /// List the alternatives and the rules at one op, or narrow --why-not or --explain to it
    #[arg(long, value_name = "PLACE", help_heading = "Questions")]
    at: Option<String>,

    /// Give the best cost without each rule and under each model and mode, and time against memory
    #[arg(long, help_heading = "Questions")]
    what_if: bool,

    /// List the kernels, the growth of the e-graph and the time of each rule
    #[arg(long, help_heading = "Questions")]
    profile: bool,

    /// Compile and time the input and each candidate
    #[arg(long, help_heading = "Questions")]
    measure: bool,

    /// How many threads --measure runs on [default: one for each core]
    #[arg(long, value_name = "N", requires = "measure", help_heading = "Questions")]
    #[arg(value_parser = thread_count())]
    threads: Option<NonZero<usize>>,

    /// Keep to the programs that make this choice; may be repeated
    #[arg(long, value_name = "CHOICE", help_heading = "Questions")]
    pin: Vec<String>,

    /// Keep to those without this choice, or without an op such as tensor.pad; may be repeated
    #[arg(long, value_name = "CHOICE|OP", help_heading = "Questions")]
    forbid: Vec<String>,

    /// Write all of this as one page that opens from disk
    #[arg(short, long, value_name = "PAGE.html", help_heading = "Files")]
    output: Option<PathBuf>,

    /// Write the candidate as MLIR, or - for standard output
    #[arg(long, value_name = "OUT", help_heading = "Files")]
    mlir: Option<PathBuf>,

    /// Write the graphs of the input and of the candidate for Graphviz
    #[arg(long, value_name = "OUT", help_heading = "Files")]
    dot: Option<PathBuf>,
}

fn is_op(name: &str) -> bool {
    name.contains('.') && !name.contains(['%', '='])
}

impl Explore {
    /// Whether one of the files goes to standard output.
    fn is_piped(&self) -> Result<bool> {
        let paths = [&self.output, &self.dot, &self.common.report, &self.mlir];
        match paths.into_iter().flatten().filter(|path| *path == "-").count() {
            2.. => bail!("only one output can go to standard output"),
            piped => Ok(piped == 1),
        }
    }

    fn options(&self, console: &Console) -> Result<Options> {
        let options = self.entry.apply(self.common.options(console)?);
        let options = self.threads.into_iter().fold(options, Options::threads);
        Ok(self.forbid.iter().filter(|it| is_op(it)).fold(options, Options::forbid))
    }

    fn questions(&self, matches: &ArgMatches) -> Questions {
        let mut questions = Questions::new()
            .candidates(self.candidates)
            .candidate(self.candidate)
            .what_if(self.what_if)
            .profile(self.profile)
            .measure(self.measure)
            .brief(self.output.is_none() && self.common.report.is_none());
        questions = self.why_not.iter().fold(questions, Questions::why_not);
        questions = self.at.iter().fold(questions, Questions::at);
        // Each is met near the program that the ones before it left, so their order counts.
        let places = |flag| matches.indices_of(flag).into_iter().flatten();
        let pins = places("pin").zip(&self.pin).map(|(at, choice)| (at, choice, true));
        let bans = places("forbid").zip(&self.forbid).map(|(at, choice)| (at, choice, false));
        let mut demands: Vec<_> = pins.chain(bans.filter(|it| !is_op(it.1))).collect();
        demands.sort_unstable();
        demands.into_iter().fold(questions, |questions, (_, choice, pins)| match pins {
            true => questions.pin(choice),
            false => questions.forbid(choice),
        })
    }
}

pub(crate) fn run(
    Command::Explore(args): &Command,
    words: &[OsString],
    console: &Console,
) -> Result<bool> {
    let (matches, command) = rerun::this_call(words);
    let is_piped = args.is_piped()?;
    let program = files::read_program(&args.common.file, console)?;
    let found = program.explore(&args.options(console)?, &args.questions(&matches))?;
    let mut outputs = Outputs::sparing(args.common.inputs());
    if is_piped {
        console.idle();
    }
    report::write(&mut outputs, args.common.report.as_deref(), &found)?;
    if let Some(path) = &args.output {
        outputs.write(Some(path), |out| Ok(found.write_page(&command, out)?))?;
    }
    if let Some(path) = &args.mlir {
        let candidate = found.program(args.candidate.get())?;
        outputs.update([&args.common.file], Some(path), |out| Ok(candidate.write(out)?))?;
    }
    if let Some(path) = &args.dot {
        outputs.write(Some(path), |out| Ok(found.write_dot(out)?))?;
    }
    outputs.commit()?;
    console.idle();
    console.notes(found.report());
    if !is_piped {
        Outputs::default().write(None, |out| Ok(write!(out, "{found}")?))?;
    }
    Ok(true)
}

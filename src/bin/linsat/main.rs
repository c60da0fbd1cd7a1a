//! The `linsat` command line, built on the library's public API alone.

mod args;
mod compare;
mod console;
mod costs;
mod equiv;
mod explore;
mod extract;
mod files;
mod rules;
mod run;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use linsat::{ErrorKind, Options};

use args::{Cli, Command, Compile, Opt};
use console::Console;
use files::Outputs;

/// The exit status for a negative answer, such as results that differ.
const NEGATIVE: u8 = 1;
/// The exit status for bad input or usage, or a check that failed at run time.
const FAILURE: u8 = 2;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let console = Console::new();
    let outcome = match &command {
        Command::Opt(args) => opt(args, &console).map(|()| true),
        Command::Equiv(args) => equiv::equiv(args, &console),
        Command::Run(args) => run::run(args, &console),
        Command::Explore(command) => explore::run(command, &console),
        Command::Costs(command) => costs::run(command, &console),
        Command::Extract(command) => extract::run(command, &console),
        Command::Rules(command) => rules::rules(command, &console),
        Command::Compile(args) => compile(args, &console).map(|()| true),
    };
    console.idle();
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(NEGATIVE),
        // Whoever closed the pipe, as `head` does, has all that they want.
        Err(error) if files::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console.say(format_args!("error: {error:#}"));
            let kind = error.downcast_ref().map(linsat::Error::kind);
            let is_negative = matches!(kind, Some(ErrorKind::Mismatch | ErrorKind::Forbidden));
            ExitCode::from(if is_negative { NEGATIVE } else { FAILURE })
        }
    }
}

fn opt(args: &Opt, console: &Console) -> Result<()> {
    let program = files::read_program(&args.common.file, console)?;
    let options = args.common.options(console)?.verify(args.verify);
    let options = args.forbid.iter().fold(options, Options::forbid);
    let (optimized, report) = program.optimize(&options)?;
    console.idle();
    console.notes(&report);
    let mut outputs = Outputs::default();
    outputs.report(args.common.report.as_deref(), &report)?;
    outputs.write(args.output.as_deref(), |out| Ok(optimized.write(out)?))?;
    outputs.commit()
}

fn compile(args: &Compile, console: &Console) -> Result<()> {
    if args.emit.is_binary() && args.output.is_none() {
        files::refuse_terminal()?;
    }
    let program = files::read_program(&args.common.file, console)?;
    let mut options = args.backend.apply(args.common.options(console)?);
    if let Some(triple) = &args.target {
        options = options.target(triple);
    }
    let (bytes, report) = program.emit(args.emit.into(), &options)?;
    console.idle();
    console.notes(&report);
    let mut outputs = Outputs::default();
    outputs.report(args.common.report.as_deref(), &report)?;
    outputs.write(args.output.as_deref(), |out| Ok(out.write_all(&bytes)?))?;
    outputs.commit()
}

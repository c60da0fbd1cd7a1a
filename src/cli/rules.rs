//! `linsat rules`, and the flags that choose rules for the other commands.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use itertools::Itertools;
use linsat::{RuleCheck, Rules};

use crate::cli::console::Console;
use crate::cli::files::Outputs;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Test each rule against the interpreter, and print a counterexample if one is wrong
    Check(Check),
    /// Print the rules by group, each with its floating-point mode and its comment
    List(List),
}

#[derive(Args)]
pub(crate) struct Selection {
    /// Add the rules of this file; may be repeated
    #[arg(long = "rules", value_name = "FILE", help_heading = "Rules")]
    pub(crate) files: Vec<PathBuf>,

    /// Leave out a rule, or a group: the rules of one file, by its stem; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Rules")]
    disable: Vec<String>,
}

impl Selection {
    pub(crate) fn load(&self) -> linsat::Result<Rules> {
        with_files(Rules::built_in(), &self.files)?.without(&self.disable)
    }
}

fn with_files(rules: Rules, files: &[PathBuf]) -> linsat::Result<Rules> {
    files.iter().try_fold(rules, |rules, file| rules.with_file(file))
}

#[derive(Args)]
pub(crate) struct Check {
    /// The files to check [default: the built-in rules]
    #[arg(value_name = "RULE_FILE")]
    files: Vec<PathBuf>,

    /// Check just this rule or group; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// The seed of the generated terms and values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// On how many terms to test each rule
    #[arg(long, value_name = "N", default_value = "100")]
    trials: NonZero<usize>,

    /// Also list the rules that pass
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Args)]
pub(crate) struct List {
    /// Print the primitives that rules can call, with their signatures
    #[arg(long, conflicts_with_all = ["files", "disable"])]
    primitives: bool,

    #[command(flatten)]
    rules: Selection,
}

/// Returns whether every rule that was checked passed.
pub(crate) fn rules(command: &Command, console: &Console) -> Result<bool> {
    match command {
        Command::Check(args) => check(args, console),
        Command::List(args) => {
            console.idle();
            Outputs::default().write(None, |out| list(args, out)).map(|()| true)
        }
    }
}

fn check(args: &Check, console: &Console) -> Result<bool> {
    let start = if args.files.is_empty() { Rules::built_in() } else { Rules::none() };
    let mut rules = with_files(start, &args.files)?;
    if !args.only.is_empty() {
        rules = rules.only(&args.only)?;
    }
    console.busy("checking rules");
    let checks = rules.check(args.seed, args.trials.get());
    console.idle();
    Outputs::default().write(None, |out| {
        for RuleCheck { name, member, trials, failure, .. } in &checks {
            let member = if member.is_empty() { String::new() } else { format!(" with {member}") };
            match failure {
                Some(failure) => writeln!(out, "// FAILED: {name}{member}\n{failure}")?,
                None if args.verbose => writeln!(out, "// passed {trials} trials: {name}{member}")?,
                None => {}
            }
        }
        Ok(())
    })?;
    let failed = checks.iter().filter(|check| check.failure.is_some()).map(|check| &check.name);
    let failed = failed.dedup().collect_vec();
    let (count, trials) = (rules.iter().count(), checks.iter().map(|c| c.trials).sum::<usize>());
    if failed.is_empty() {
        console.say(format_args!("{count} rule(s) passed {trials} trials"));
        return Ok(true);
    }
    let names = failed.iter().format(", ");
    console.say(format_args!("{} of {count} rule(s) failed: {names}", failed.len()));
    Ok(false)
}

fn list(args: &List, out: &mut dyn Write) -> Result<()> {
    if args.primitives {
        return Ok(writeln!(out, "{}", Rules::primitives().sorted().format("\n"))?);
    }
    let rules = args.rules.load()?;
    for (group, rules) in &rules.iter().chunk_by(|rule| rule.group) {
        writeln!(out, "{group}")?;
        for rule in rules {
            writeln!(out, "  {} ({})", rule.name, rule.fp)?;
            if !rule.comment.is_empty() {
                writeln!(out, "      {}", rule.comment)?;
            }
        }
    }
    Ok(())
}

//! The commands, and the flags that several of them share.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use linsat::{FpMode, Options};

use crate::cli::console::Console;
use crate::cli::{compile, costs, equiv, explore, extract, opt, rules, run};

const EXAMPLES: &str = "\
Examples:
  linsat opt model.mlir -o better.mlir
  linsat run model.mlir --compare
  linsat run model.mlir --input x.npy --output y.npy
  linsat compile model.mlir --emit obj -o model.o
  linsat equiv model.mlir better.mlir

Exit status: 0 done; 1 a negative answer, such as no proof or different results; 2 bad input, or a check failed at run time.";

/// Optimize MLIR tensor programs by equality saturation, and run them as native code.
#[derive(Parser)]
#[command(bin_name = "linsat", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the cheapest equal program, as MLIR
    Opt(opt::Opt),
    /// Optimize, compile and call one function
    Run(run::Run),
    /// Optimize one function and lower it to the vector dialect, LLVM IR or machine code
    Compile(compile::Compile),
    /// Prove two programs equal, or search for an input on which they differ
    Equiv(equiv::Equiv),
    #[command(flatten)]
    Explore(explore::Command),
    #[command(flatten)]
    Costs(costs::Command),
    #[command(flatten)]
    Extract(extract::Command),
    /// List the rewrite rules, or test them against the interpreter
    #[command(subcommand)]
    Rules(rules::Command),
}

/// The input and the flags of every command that extracts a program.
#[derive(Args)]
pub(crate) struct Common {
    /// MLIR with linalg on tensors, or - for standard input
    pub(crate) file: PathBuf,

    /// Write costs, times and every fallback as JSON
    #[arg(long, value_name = "R.json")]
    pub(crate) report: Option<PathBuf>,

    /// List the rules that lead from the input to the result
    #[arg(long)]
    explain: bool,

    #[command(flatten)]
    pub(crate) search: Search,

    #[command(flatten)]
    cost: costs::Choice,

    #[command(flatten)]
    extractor: extract::Choice,
}

impl Common {
    pub(crate) fn options(&self, console: &Console) -> linsat::Result<Options> {
        let options = self.search.options(console)?.explain(self.explain);
        Ok(self.extractor.apply(self.cost.apply(options)?))
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.file].into_iter().chain(self.search.inputs()).chain(&self.cost.cost)
    }
}

/// What decides the programs that saturation finds.
#[derive(Args)]
pub(crate) struct Search {
    /// What may change in floating-point results
    ///
    /// strict: nothing. relaxed: rounding and the sign of zero, but never a NaN or an infinity.
    /// fast: also what assumes finite data.
    #[arg(long, value_name = "MODE", default_value = "relaxed", value_parser = fp_mode())]
    pub(crate) fp: FpMode,

    /// The CPU to optimize for, such as x86-64-v3 or znver4 [default: this one]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,

    /// Stop at about this many e-nodes in a block [default: grows with the block]
    #[arg(long, value_name = "N", help_heading = "Saturation")]
    node_limit: Option<usize>,

    /// Stop after this many iterations [default: 500]
    #[arg(long, value_name = "N", help_heading = "Saturation")]
    iteration_limit: Option<usize>,

    #[command(flatten)]
    rules: rules::Selection,
}

fn fp_mode() -> impl TypedValueParser<Value = FpMode> {
    PossibleValuesParser::new(["strict", "relaxed", "fast"]).try_map(|name| name.parse::<FpMode>())
}

impl Search {
    pub(crate) fn options(&self, console: &Console) -> linsat::Result<Options> {
        let mut options = Options::new().fp(self.fp).on_progress(console.listener());
        if let Some(cpu) = &self.cpu {
            options = options.cpu(cpu);
        }
        if let Some(nodes) = self.node_limit {
            options = options.node_limit(nodes);
        }
        if let Some(iterations) = self.iteration_limit {
            options = options.iteration_limit(iterations);
        }
        Ok(options.rules(self.rules.load()?))
    }

    pub(crate) fn inputs(&self) -> &[PathBuf] {
        &self.rules.files
    }
}

#[derive(Args)]
pub(crate) struct Entry {
    /// The function to work on [default: the only public one, else main]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
}

impl Entry {
    pub(crate) fn apply(&self, options: Options) -> Options {
        self.entry.iter().fold(options, Options::entry)
    }
}

/// More than any machine has cores, and few enough that starting them cannot exhaust one.
const MAX_THREADS: i64 = 1024;

pub(crate) fn thread_count() -> impl TypedValueParser<Value = NonZero<usize>> {
    value_parser!(u16).range(1..=MAX_THREADS).try_map(|count| usize::from(count).try_into())
}

/// What decides the code that `run` and `compile` make.
#[derive(Args)]
pub(crate) struct Backend {
    #[command(flatten)]
    entry: Entry,

    /// How many threads to split the work for [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<NonZero<usize>>,

    /// Skip saturation; kernels are still fused and tiled
    #[arg(long)]
    no_opt: bool,
}

impl Backend {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let options = self.entry.apply(options).saturate(!self.no_opt);
        self.threads.into_iter().fold(options, Options::threads)
    }
}

//! The commands and their flags.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use linsat::{Emit, FpMode, Options};

use crate::cli::console::Console;
use crate::cli::{costs, explore, extract, rules};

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
    Opt(Opt),
    /// Optimize, compile and call one function
    Run(Run),
    /// Optimize one function and lower it to the vector dialect, LLVM IR or machine code
    Compile(Compile),
    /// Prove two programs equal, or search for an input on which they differ
    Equiv(crate::cli::equiv::Equiv),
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
        self.extractor.apply(self.cost.apply(options)?)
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
    fp: FpMode,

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
}

/// More than any machine has cores, and few enough that starting them cannot exhaust one.
const MAX_THREADS: i64 = 1024;

#[derive(Args)]
pub(crate) struct Backend {
    /// The function to compile [default: the only public one, else main]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// How many threads to split the work for [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,

    /// Skip saturation; kernels are still fused and tiled
    #[arg(long)]
    no_opt: bool,
}

impl Backend {
    pub(crate) fn apply(&self, mut options: Options) -> Options {
        if let Some(entry) = &self.entry {
            options = options.entry(entry);
        }
        if let Some(threads) = self.threads.and_then(|threads| NonZero::new(threads.into())) {
            options = options.threads(threads);
        }
        options.saturate(!self.no_opt)
    }
}

#[derive(Args)]
pub(crate) struct Opt {
    /// Compare the result with the input on random data; if they differ, name the rule and exit 1
    #[arg(long)]
    pub(crate) verify: bool,

    /// Where to write the program [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,

    /// Print the cheapest program without this op, such as tensor.pad; exit 1 if there is none
    #[arg(long, value_name = "OP", value_parser = op_name)]
    pub(crate) forbid: Vec<String>,

    #[command(flatten)]
    pub(crate) common: Common,
}

fn op_name(name: &str) -> Result<String, &'static str> {
    match name.split_once('.') {
        Some((dialect, op)) if !dialect.is_empty() && !op.is_empty() => Ok(name.to_owned()),
        _ => Err("expected an op with its dialect, such as tensor.pad"),
    }
}

#[derive(Args)]
pub(crate) struct Run {
    /// One for each argument, in order [default: seeded random values]
    #[arg(long = "input", value_name = "X.npy")]
    pub(crate) inputs: Vec<PathBuf>,

    /// One for each result, in order [default: print a summary]
    #[arg(long = "output", value_name = "Y.npy")]
    pub(crate) outputs: Vec<PathBuf>,

    /// Call the function this many times [default: 1, or enough to time it with --compare]
    #[arg(long, value_name = "N")]
    pub(crate) repeat: Option<NonZero<u32>>,

    /// Also run the unoptimized program; check the results, and print both times and the rules used
    #[arg(long, conflicts_with_all = ["no_opt", "interpret"])]
    pub(crate) compare: bool,

    /// Compare the result with the input on random data; if they differ, name the rule and exit 1
    #[arg(long, conflicts_with = "interpret")]
    pub(crate) verify: bool,

    /// Also show each kernel's time, GFLOP/s, GB/s and share of the machine's peak
    #[arg(long, conflicts_with = "interpret")]
    pub(crate) profile: bool,

    /// Neither read nor write the cache of machine code in $LINSAT_CACHE or ~/.cache/linsat
    #[arg(long)]
    pub(crate) no_cache: bool,

    /// Evaluate the program as written with the slow reference interpreter, which needs no LLVM
    #[arg(long)]
    pub(crate) interpret: bool,

    /// The seed of random inputs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "inputs")]
    pub(crate) seed: u64,

    /// Every dynamic size of random inputs
    #[arg(long, value_name = "N", default_value_t = 128, conflicts_with = "inputs")]
    pub(crate) size: usize,

    #[command(flatten)]
    pub(crate) backend: Backend,

    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct Compile {
    /// What to produce
    #[arg(long, value_name = "FORM")]
    pub(crate) emit: Form,

    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,

    /// Also write a header for C and C++
    #[arg(long, value_name = "FILE")]
    pub(crate) header: Option<PathBuf>,

    /// The NAME in the exported symbols [default: the function's]
    #[arg(long, value_name = "NAME")]
    pub(crate) name: Option<String>,

    /// An x86-64 or AArch64 target triple [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    pub(crate) target: Option<String>,

    #[command(flatten)]
    pub(crate) backend: Backend,

    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Form {
    /// MLIR in the vector, memref, scf and arith dialects
    Vector,
    /// LLVM IR text
    Llvm,
    /// Assembly text
    Asm,
    /// An object file that exports NAME_run and _mlir_ciface_NAME
    Obj,
    /// The same as a shared library
    Shared,
}

impl Form {
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Obj | Self::Shared)
    }
}

impl From<Form> for Emit {
    fn from(form: Form) -> Self {
        match form {
            Form::Vector => Self::Vector,
            Form::Llvm => Self::Llvm,
            Form::Asm => Self::Asm,
            Form::Obj => Self::Object,
            Form::Shared => Self::Shared,
        }
    }
}

//! `linsat extract` and `linsat egraph`, and the flags that choose an extractor for other commands.
//!
//! In: e-graphs, as JSON or as programs to saturate. Out: a row for each e-graph and extractor, as
//! text, JSON, CSV or a plot; or the e-graph itself.

mod input;
mod plot;
mod rows;
mod table;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use itertools::Itertools;
use linsat::{BuiltInExtractor, ExtractionLimits, Extractor, Options};

use crate::cli::console::Console;
use crate::cli::files::Outputs;
use crate::cli::report::{self, Versioned};
use input::Saturation;
use rows::{Comparison, Row};

/// The solver may never finish on the e-graph of a whole model.
const ILP_TIME: Duration = Duration::from_secs(10);

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Extract from e-graphs in egraph-serialize JSON, or compare extractors on them
    Extract(Extract),
    /// Write the saturated e-graph of one function as egraph-serialize JSON
    Egraph(Egraph),
}

#[derive(Args)]
pub(crate) struct Extract {
    /// JSON as extraction-gym and egglog write it, or - for standard input. A file that ends in
    /// .mlir stands for its saturated e-graph
    #[arg(required = true, value_name = "EGRAPH.json")]
    egraphs: Vec<PathBuf>,

    /// The extractor, or several to compare
    #[arg(long, value_name = "NAME", default_value = "anytime", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(names().chain(["all"])))]
    extract: Vec<String>,

    /// Wall-clock time for each extractor on each e-graph, or inf
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,

    /// An e-class to extract, in the place of the file's root_eclasses; may be repeated
    #[arg(long = "root", value_name = "ECLASS")]
    roots: Vec<String>,

    /// Write the choices, their cost and the time as JSON [default: print a summary]
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,

    /// Write a row for each e-graph and extractor
    #[arg(long, value_name = "R.csv")]
    csv: Option<PathBuf>,

    /// Draw cost against time
    #[arg(long, value_name = "PLOT.svg")]
    svg: Option<PathBuf>,

    #[command(flatten, next_help_heading = "For .mlir files")]
    saturation: Saturation,
}

#[derive(Args)]
pub(crate) struct Egraph {
    /// MLIR with linalg on tensors, or - for standard input
    file: PathBuf,

    /// Where to write the e-graph [default: standard output]
    #[arg(short, long, value_name = "G.json")]
    output: Option<PathBuf>,

    #[command(flatten)]
    saturation: Saturation,
}

pub(crate) fn run(command: &Command, console: &Console) -> Result<bool> {
    let mut outputs = match command {
        Command::Extract(args) => Outputs::sparing(args.saturation.inputs().chain(&args.egraphs)),
        Command::Egraph(args) => Outputs::sparing(args.saturation.inputs().chain([&args.file])),
    };
    match command {
        Command::Extract(args) => extract(args, &mut outputs, console)?,
        Command::Egraph(args) => {
            let graph = args.saturation.egraph(&args.file, console)?;
            console.idle();
            outputs.write(args.output.as_deref(), |out| Ok(graph.write_json(out)?))?;
        }
    }
    outputs.commit().map(|()| true)
}

fn extract(args: &Extract, outputs: &mut Outputs, console: &Console) -> Result<()> {
    let named = |name: &String| {
        BuiltInExtractor::ALL.iter().filter(|it| name == "all" || name == it.name()).collect_vec()
    };
    let extractors = args.extract.iter().flat_map(named).copied().unique().collect_vec();
    let limits = ExtractionLimits::new().with_time(args.time_limit);
    // All are read first, so that a bad file does not end a long comparison.
    let read = |path: &PathBuf| input::read(path, &args.roots, &args.saturation, console);
    let graphs: Vec<_> = args.egraphs.iter().map(read).try_collect()?;

    let mut rows = Vec::new();
    for (path, graph) in args.egraphs.iter().zip(&graphs) {
        let file = path.display().to_string();
        for &extractor in &extractors {
            console.busy(format_args!("extracting from {file}: {extractor}"));
            let extraction = graph.extract(extractor, &limits)?;
            for fallback in &extraction.fallbacks {
                console.say(format_args!("note: {file}: {fallback}"));
            }
            rows.push(Row::new(&file, graph, extractor, extraction));
        }
    }
    console.idle();

    let comparison = Comparison::new(rows, extractors.len());
    match &comparison.results[..] {
        [row] => report::write(outputs, args.report.as_deref(), &Versioned::new(row))?,
        _ => report::write(outputs, args.report.as_deref(), &Versioned::new(&comparison))?,
    }
    if let Some(path) = &args.csv {
        outputs.write(Some(path), |out| table::write_csv(&comparison, out))?;
    }
    if let Some(path) = &args.svg {
        outputs.write(Some(path), |out| Ok(out.write_all(plot::svg(&comparison)?.as_bytes())?))?;
    }
    let takes_stdout =
        [&args.report, &args.csv, &args.svg].into_iter().flatten().any(|it| it == "-");
    match &comparison.results[..] {
        _ if takes_stdout => Ok(()),
        [_] if args.report.is_some() => Ok(()),
        [row] => outputs.write(None, |out| Ok(table::write_summary(row, out)?)),
        _ => outputs.write(None, |out| Ok(table::write_comparison(&comparison, out)?)),
    }
}

/// The flags that every command that optimizes takes.
#[derive(Args)]
#[group(id = "extract_choice")]
pub(crate) struct Choice {
    /// What chooses a program from the e-graph [default: anytime]
    #[arg(long, value_name = "NAME", help_heading = "Extraction")]
    #[arg(value_parser = PossibleValuesParser::new(names()).try_map(|it| it.parse::<BuiltInExtractor>()))]
    extract: Option<BuiltInExtractor>,

    /// Wall-clock time for the extraction of each block, or inf [default: for anytime, a fixed
    /// amount of work, so that output is reproducible; for exact, no limit; for ilp, 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Extraction")]
    time_limit: Option<Duration>,
}

impl Choice {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let is_ilp = self.extract == Some(BuiltInExtractor::Ilp);
        let time = self.time_limit.or(is_ilp.then_some(ILP_TIME));
        let options = self.extract.into_iter().fold(options, Options::extractor);
        time.into_iter().fold(options, Options::extraction_time_limit)
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    BuiltInExtractor::ALL.iter().map(Extractor::name)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.0..) => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        _ => Err("expected a number of seconds that is not negative, or inf"),
    }
}

//! `linsat costs`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use itertools::Itertools;
use linsat::{AnyCostModel, Cache, Calibration, Lab, Program, Scoreboard, Scorecard};

use crate::cli::args::{Entry, Search, thread_count};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::{extract, report};

#[derive(Args)]
pub(crate) struct Costs {
    /// MLIR with linalg on tensors. Weights that a file leaves out are made up
    #[arg(id = "programs", required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Also score this model, such as a file of formulas; may be repeated
    #[arg(long, value_name = "NAME|FILE")]
    cost: Vec<PathBuf>,

    /// Score only the models that --cost names
    #[arg(long, requires = "cost")]
    only: bool,

    /// Write every score, cost and time as JSON
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,

    /// Write each model's cost and the time of each program as CSV
    #[arg(long, value_name = "OUT.csv")]
    csv: Option<PathBuf>,

    /// Draw predicted against measured time
    #[arg(long, value_name = "OUT.svg")]
    svg: Option<PathBuf>,

    /// How many programs to draw for each file
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = value_parser!(u16).range(1..))]
    candidates: u16,

    /// How many turns each program gets on the clock [default: 30 to 150]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..))]
    rounds: Option<u16>,

    /// The seed of the draws and of the arguments
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Time every round again, rather than resume from those in the cache
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    entry: Entry,

    /// How many threads programs run on; the built-in models are of one core
    #[arg(long, value_name = "N", default_value = "1", value_parser = thread_count())]
    threads: NonZero<usize>,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    extractor: extract::Choice,
}

impl Costs {
    fn outputs(&self) -> Outputs {
        Outputs::sparing(self.files.iter().chain(&self.cost).chain(self.search.inputs()))
    }

    fn models(&self, cache: &Cache, console: &Console) -> Result<Vec<AnyCostModel>> {
        let chosen = self.cost.iter().unique().map(|choice| super::model(choice));
        let chosen: Vec<_> = chosen.try_collect()?;
        let mut models = Vec::new();
        if !self.only {
            models = AnyCostModel::built_in();
            models.push(AnyCostModel::measured(cache)?);
            match Calibration::load(cache) {
                Ok(calibration) => models.extend(calibration.map(|it| it.model())),
                Err(error) => console.say(format_args!("warning: {error}")),
            }
            models.retain(|model| !self.cost.iter().any(|choice| choice == model.name()));
        }
        Ok([models, chosen].concat())
    }
}

/// The shortest ends of `paths` that tell them apart, without their extensions.
fn short_names(paths: &[PathBuf]) -> Vec<String> {
    let parts = paths.iter().map(|path| {
        path.with_extension("").iter().map(|part| part.to_string_lossy().into_owned()).collect_vec()
    });
    let parts = parts.collect_vec();
    let ends = |count| parts.iter().map(move |it| it[it.len().saturating_sub(count)..].join("/"));
    let longest = parts.iter().map(Vec::len).max().unwrap_or(0);
    match (1..=longest).find(|&count| ends(count).all_unique()) {
        Some(count) => ends(count).collect(),
        None => paths.iter().map(|path| path.display().to_string()).collect(),
    }
}

/// Scores one program, and shows the lab's progress after `label`.
fn score(
    lab: &Lab,
    name: &str,
    program: &Program,
    label: &str,
    console: &Console,
) -> linsat::Result<Scorecard> {
    let (sender, activities) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(|| {
            activities.into_iter().for_each(|it| console.busy(format_args!("{label}: {it}")))
        });
        lab.clone().on_progress(move |it| drop(sender.send(it.to_string()))).score(name, program)
    })
}

/// Fails now, rather than after minutes of timing, if `paths` cannot all be written.
fn check_writable(mut trial: Outputs, paths: &[&PathBuf]) -> Result<()> {
    // Opening a pipe would end its reader's wait.
    let is_stream = |path: &Path| path.exists() && !path.is_file() && !path.is_dir();
    let mut files = paths.iter().filter(|path| !is_stream(path));
    files.try_for_each(|path| trial.write(Some(path), |_| Ok(())))
}

pub(super) fn costs(args: &Costs, console: &Console) -> Result<()> {
    let programs: Vec<_> =
        args.files.iter().map(|path| files::read_program(path, console)).try_collect()?;
    let paths = [&args.report, &args.csv, &args.svg].into_iter().flatten().collect_vec();
    check_writable(args.outputs(), &paths)?;
    let options = args.entry.apply(args.search.options(console)?).threads(args.threads);
    let cache = Cache::user();
    let lab = (Lab::new(args.extractor.apply(options))
        .models(args.models(&cache, console)?)
        .cache(cache))
    .candidates(args.candidates.into())
    .seed(args.seed)
    .fresh(args.fresh);
    let lab = args.rounds.into_iter().map(usize::from).fold(lab, Lab::rounds);

    let mut cards = Vec::new();
    for (program, name) in programs.iter().zip(short_names(&args.files)) {
        let label = format!("[{}/{}] {name}", cards.len() + 1, programs.len());
        let card = score(&lab, &name, program, &label, console)
            .with_context(|| format!("cannot score {name}"))?;
        let resumed = match card.resumed_rounds {
            0 => String::new(),
            rounds => format!("; {rounds} of {} rounds were in the cache", card.rounds),
        };
        console.say(format_args!("{label}: {} program(s){resumed}", card.seconds.len()));
        card.fallbacks.iter().for_each(|note| console.say(format_args!("note: {note}")));
        cards.push(card);
    }
    console.idle();

    let (board, mut outputs) = (Scoreboard::new(cards), args.outputs());
    report::write(&mut outputs, args.report.as_deref(), &board)?;
    if let Some(path) = &args.csv {
        outputs.write(Some(path), |out| Ok(board.write_csv(out)?))?;
    }
    if let Some(path) = &args.svg {
        outputs.write(Some(path), |out| Ok(board.write_svg(out)?))?;
    }
    outputs.commit()?;
    // An output that went to standard output has it to itself.
    if paths.into_iter().any(|path| path == "-") {
        console.say(board);
        return Ok(());
    }
    Outputs::default().write(None, |out| Ok(write!(out, "{board}")?))
}

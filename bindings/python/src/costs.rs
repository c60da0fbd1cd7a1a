//! Scoring cost models against the clock.

use linsat::{Cache, Lab, Scoreboard};
use pyo3::prelude::*;

use crate::errors::{Failure, Outcome};
use crate::job;
use crate::model::{self, Choice};
use crate::program::Program;
use crate::settings::{Keeping, Settings};

/// `linsat._costs.Trial`.
#[derive(FromPyObject)]
pub(crate) struct Trial {
    models: Vec<Choice>,
    only: bool,
    candidates: usize,
    rounds: Option<usize>,
    seed: u64,
    fresh: bool,
    cache: Keeping,
}

/// This machine's CPU, as the library names it beside its own timings.
#[pyfunction]
pub(crate) fn host_cpu() -> String {
    Scoreboard::new(Vec::new()).cpu
}

/// The scoreboard as JSON, as tables, as CSV and as SVG.
#[pyfunction]
pub(crate) fn costs(
    py: Python<'_>,
    programs: Vec<(String, Program)>,
    settings: Settings,
    trial: Trial,
) -> PyResult<(String, String, String, String)> {
    job::attend(py, move |caller| {
        let (options, listener) = settings.options_and_listener(caller)?;
        let cache = Cache::from(trial.cache);
        let mut models = if trial.only { Vec::new() } else { model::usual(&cache)? };
        for choice in trial.models {
            let chosen = choice.load(&cache, caller)?;
            models.retain(|model| model.name() != chosen.name());
            models.push(chosen);
        }
        let lab = (Lab::new(options).models(models).cache(cache))
            .candidates(trial.candidates)
            .seed(trial.seed)
            .fresh(trial.fresh);
        let lab = trial.rounds.into_iter().fold(lab, Lab::rounds);

        let score = |(name, program): (String, Program)| {
            let (listener, label) = (listener.clone(), name.clone());
            let lab =
                lab.clone().on_progress(move |it| listener.tell(format_args!("{label}: {it}")));
            let card = lab.score(&name, &program.0);
            card.map_err(|error| Failure::from(error).context(format_args!("cannot score {name}")))
        };
        let board = Scoreboard::new(programs.into_iter().map(score).collect::<Outcome<_>>()?);
        let [mut csv, mut svg] = [Vec::new(), Vec::new()];
        board.write_csv(&mut csv)?;
        board.write_svg(&mut svg)?;
        let [csv, svg] = [csv, svg].map(|it| String::from_utf8_lossy(&it).into_owned());
        Ok((serde_json::to_string(&board)?, board.to_string(), csv, svg))
    })
}

//! What an experiment found, for one file and for many.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::api::report::Format;
use crate::lab::clock::host_name;
use crate::lab::clock::statistics::{geometric_mean, mean};

/// How one model fared on one program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The model's name.
    #[serde(skip)]
    pub model: String,
    /// The rank correlation of `costs` with the measured times, if there are three or more.
    pub spearman: Option<f64>,
    /// The same for the sums over terms that extraction minimizes. It differs for a model that
    /// also scores whole programs, as `machine` and `memory` do.
    pub spearman_of_sums: Option<f64>,
    /// `pick_seconds` over the fastest time of any candidate or pick.
    pub regret: f64,
    /// The model's cost for the program that optimizing under it gives.
    pub pick_cost: f64,
    /// The time of that program.
    pub pick_seconds: f64,
    /// Its cost for each candidate.
    pub costs: Vec<f64>,
}

/// The times of one program's candidates, and each model's score on them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scorecard {
    /// What the program is called.
    pub name: String,
    /// The time of one call of each candidate. The first is the input.
    pub seconds: Vec<f64>,
    /// The least time of any candidate or pick.
    pub fastest_seconds: f64,
    /// The median relative difference between a candidate's times in the two halves of the rounds,
    /// if there are three or more candidates.
    pub noise: Option<f64>,
    /// The rank correlation that a perfect model could expect through that noise.
    pub ceiling: Option<f64>,
    /// How many programs were drawn and found too large to time.
    pub too_large: usize,
    /// How many turns each program had.
    pub rounds: usize,
    /// How many of those rounds came from the cache.
    pub resumed_rounds: usize,
    /// Every way in which the experiment fell back.
    pub fallbacks: Vec<String>,
    /// One for each model. It serializes to an object, by their names.
    #[serde(serialize_with = "scores_by_name")]
    pub models: Vec<Score>,
}

/// How one model fared on all the programs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The model's name.
    #[serde(skip)]
    pub model: String,
    /// The mean of [`Score::spearman`], over the programs that have one.
    pub spearman: Option<f64>,
    /// The mean of [`Score::spearman_of_sums`].
    pub spearman_of_sums: Option<f64>,
    /// The geometric mean of [`Score::regret`].
    pub regret: f64,
}

/// The scorecards of many programs, and their means.
///
/// It displays as a table, and serializes to the JSON object that `linsat costs --report` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scoreboard {
    format: Format,
    /// This machine's CPU.
    pub cpu: String,
    /// One for each model. It serializes to an object, by their names.
    #[serde(serialize_with = "standings_by_name")]
    pub models: Vec<Standing>,
    /// The mean of [`Scorecard::noise`], over the programs that have one.
    pub noise: Option<f64>,
    /// The mean of [`Scorecard::ceiling`].
    pub ceiling: Option<f64>,
    /// The scorecards.
    pub files: Vec<Scorecard>,
}

fn scores_by_name<S: Serializer>(scores: &[Score], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(scores.iter().map(|score| (&score.model, score)))
}

fn standings_by_name<S: Serializer>(standings: &[Standing], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(standings.iter().map(|standing| (&standing.model, standing)))
}

impl Scorecard {
    /// The score of the model that has this name.
    pub fn model(&self, name: &str) -> Option<&Score> {
        self.models.iter().find(|score| score.model == name)
    }
}

impl Scoreboard {
    /// Takes the means over `files`.
    pub fn new(files: Vec<Scorecard>) -> Self {
        let standing = |name: &String| {
            let scores = || files.iter().filter_map(|file| file.model(name));
            Standing {
                model: name.clone(),
                spearman: mean(scores().filter_map(|score| score.spearman)),
                spearman_of_sums: mean(scores().filter_map(|score| score.spearman_of_sums)),
                regret: geometric_mean(scores().map(|score| score.regret)).unwrap_or(1.0),
            }
        };
        let names = files.iter().flat_map(|file| &file.models).map(|score| &score.model);
        Self {
            format: Format,
            cpu: host_name(),
            models: names.unique().map(standing).collect(),
            noise: mean(files.iter().filter_map(|file| file.noise)),
            ceiling: mean(files.iter().filter_map(|file| file.ceiling)),
            files,
        }
    }
}

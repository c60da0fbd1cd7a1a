//! One experiment: draw programs, ask each model, time them all, and compare.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::bench::Bench;
use super::{Score, Scorecard};
use crate::api::study::Study;
use crate::cache::digest;
use crate::lab::Planned;
use crate::lab::clock::statistics::spearman;
use crate::lab::clock::{Candidate, Drawn, Ledger, Native, Rounds, Timings};
use crate::lab::clock::{draw_candidates, wall_clock};
use crate::words::plural;
use crate::{AnyCostModel, Cache, Error, LabProgress, Options, Program, Result, Tensor};

/// With fewer programs a rank correlation says nothing, and noise passes for a change of speed.
const MIN_RANKED: usize = 3;
/// The noise is the difference between two halves of the rounds.
const MIN_ROUNDS: usize = 2;
/// The turns that a file's candidates get between them, unless the rounds are given.
const TURNS: usize = 1200;
/// Where code and buffers happen to lie moves a program's time by a percent or two, so all are
/// compiled afresh after this many rounds.
const ROUNDS_PER_LOAD: usize = 15;

/// Scores cost models against the clock.
///
/// ```no_run
/// use linsat::{Lab, Options, Program, Scoreboard};
///
/// let lab = Lab::new(Options::new().threads(1.try_into().unwrap()));
/// let card = lab.score("attention", &Program::open("attention.mlir")?)?;
/// println!("{}", Scoreboard::new(vec![card]));
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Lab {
    options: Options,
    models: Vec<AnyCostModel>,
    cache: Cache,
    fresh: bool,
    candidates: usize,
    rounds: Option<usize>,
    seed: u64,
    listener: Arc<dyn Fn(LabProgress<'_>) + Send + Sync>,
    pub(super) stopwatch: Arc<Stopwatch>,
}

/// Calls a program, whose kernels are also given, and says how many seconds that took.
type Stopwatch = dyn Fn(&Planned, &Native, &[Tensor]) -> Result<f64> + Send + Sync;

/// What a model says of a function's candidates.
struct Opinion {
    costs: Vec<f64>,
    sums: Vec<f64>,
    pick_cost: f64,
    /// The pick's place among the programs to time, unless it is too large for that.
    pick: Option<usize>,
}

fn fastest(seconds: &[f64]) -> f64 {
    seconds.iter().copied().fold(f64::INFINITY, f64::min)
}

impl Opinion {
    /// `seconds` are the times of the candidates, and then of the picks that are none of them.
    fn score(self, model: &AnyCostModel, seconds: &[f64]) -> Score {
        let correlation = |costs: &[f64]| {
            (costs.len() >= MIN_RANKED).then(|| spearman(costs, &seconds[..costs.len()]))
        };
        // What is too large to time is taken to be no better than the worst of the rest.
        let slowest = seconds.iter().copied().fold(0.0, f64::max);
        let pick_seconds = self.pick.map_or(slowest, |at| seconds[at]);
        Score {
            model: model.name().to_owned(),
            spearman: correlation(&self.costs),
            spearman_of_sums: correlation(&self.sums),
            regret: pick_seconds / fastest(seconds),
            pick_cost: self.pick_cost,
            pick_seconds,
            costs: self.costs,
        }
    }
}

impl Lab {
    /// A lab for the [built-in](AnyCostModel::built_in) models, with no cache. `options` decide the
    /// e-graph, the extractor that finds each pick, and the threads that programs run on.
    pub fn new(options: Options) -> Self {
        Self {
            options: options.saturate(true).explain(false).cost_model(AnyCostModel::default()),
            models: AnyCostModel::built_in(),
            cache: Cache::none(),
            fresh: false,
            candidates: 40,
            rounds: None,
            seed: 0,
            listener: Arc::new(|_| {}),
            stopwatch: Arc::new(|_, program, arguments| wall_clock(program, arguments)),
        }
    }

    /// Scores this model too.
    pub fn model(mut self, model: impl Into<AnyCostModel>) -> Self {
        self.models.push(model.into());
        self
    }

    /// Scores these models, in the place of all the others.
    pub fn models(self, models: impl IntoIterator<Item = AnyCostModel>) -> Self {
        Self { models: models.into_iter().collect(), ..self }
    }

    /// Keeps each round's timings here, so that an experiment goes on where it was interrupted.
    pub fn cache(self, cache: Cache) -> Self {
        Self { cache, ..self }
    }

    /// Whether to time every round again, rather than resume from those in the cache.
    pub fn fresh(self, fresh: bool) -> Self {
        Self { fresh, ..self }
    }

    /// How many programs to draw, the input among them. The default is 40.
    pub fn candidates(self, candidates: usize) -> Self {
        Self { candidates, ..self }
    }

    /// How many turns each program gets: at least 2. The default is 30 to 150, and more where
    /// there are fewer programs.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds: Some(rounds.max(MIN_ROUNDS)), ..self }
    }

    /// The seed of the draws and of the arguments.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls `listener` as the work goes on.
    pub fn on_progress(self, listener: impl Fn(LabProgress<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), ..self }
    }

    /// Times programs that equal the entry function of `program`, and scores each model by them.
    /// The scorecard goes by `name`.
    ///
    /// # Errors
    /// If two models have one name, a model gives no valid cost, or the function cannot be compiled
    /// or run. [`Mismatch`](crate::ErrorKind::Mismatch) if a candidate's results are not the input's.
    pub fn score(&self, name: &str, program: &Program) -> Result<Scorecard> {
        if let Some(name) = self.models.iter().map(AnyCostModel::name).duplicates().next() {
            return Err(Error::invalid(format!("two cost models have the name `{name}`")));
        }
        self.experiment(name, program).map_err(|error| program.source.explain(error))
    }

    fn experiment(&self, name: &str, program: &Program) -> Result<Scorecard> {
        let mut study = Study::as_compiled(program, &self.options)?;
        (self.listener)(LabProgress::Drawing);
        let assemble = |dags: &[_]| study.body(dags);
        let Drawn { candidates: mut programs, too_large, fills_memory } = draw_candidates(
            &study.spaces,
            &assemble,
            study.setting(),
            self.candidates,
            self.seed,
            &self.options.cancel,
        )?;
        let count = programs.len();
        let opinions =
            self.models.iter().map(|model| self.ask(model, &mut study, &mut programs, count));
        let opinions: Vec<_> = opinions.try_collect()?;

        let (bench, made_up) = Bench::new(&mut study, self.seed)?;
        let timings = Timings::open(&self.cache);
        let kernels = programs.iter().map(|program| program.planned.fingerprint()).collect();
        let ledger = Ledger::new(&timings, self.identity(&bench, &programs[..count])?, kernels);
        let total =
            self.rounds.unwrap_or((TURNS / count / ROUNDS_PER_LOAD).clamp(2, 10) * ROUNDS_PER_LOAD);
        let (rounds, resumed_rounds) = self.time(&bench, &programs, total, ledger)?;

        let (all, (noise, ceiling)) = (rounds.seconds(), rounds.noise(count));
        let mut fallbacks = Vec::from_iter(timings.failure());
        if made_up > 0 {
            fallbacks
                .push(format!("made up {} that the file leaves out", plural(made_up, "weight")));
        }
        if fills_memory {
            fallbacks.push(format!("memory has room for only {}", plural(count, "candidate")));
        }
        for (model, opinion) in self.models.iter().zip(&opinions) {
            fallbacks.extend(model.fallbacks());
            if opinion.pick.is_none() {
                let name = model.name();
                fallbacks.push(format!(
                    "the pick of `{name}` is too large to time, and counts as the slowest"
                ));
            }
        }
        let scores = self.models.iter().zip(opinions).map(|(model, it)| it.score(model, &all));
        Ok(Scorecard {
            name: name.to_owned(),
            models: scores.collect(),
            seconds: all[..count].to_vec(),
            fastest_seconds: fastest(&all),
            noise: (count >= MIN_RANKED).then_some(noise),
            ceiling: (count >= MIN_RANKED).then_some(ceiling),
            too_large,
            rounds: total,
            resumed_rounds,
            fallbacks,
        })
    }

    /// Prices the first `count` of `programs`, and adds the model's pick to them if it is new.
    fn ask(
        &self,
        model: &AnyCostModel,
        study: &mut Study<'_>,
        programs: &mut Vec<Candidate>,
        count: usize,
    ) -> Result<Opinion> {
        (self.listener)(LabProgress::Pricing { model: model.name() });
        let pricing = study.pricing(model);
        let price = |program: &Candidate| -> Result<_> {
            let sum = pricing
                .value(program.dags.iter().map(|dag| pricing.program(dag)).sum::<Result<_>>()?);
            Ok((program.planned.score(model).unwrap_or(sum), sum))
        };
        let (costs, sums) = programs[..count].iter().map(price).collect::<Result<_>>()?;
        let dags = study.picks_under(model)?;
        let pick = Candidate { planned: Planned::new(&study.body(&dags), study.setting())?, dags };
        let (pick_cost, kernels) = (price(&pick)?.0, pick.planned.fingerprint());
        let mut place =
            programs.iter().position(|program| program.planned.fingerprint() == kernels);
        if place.is_none() && !pick.dwarfs(&programs[0]) {
            place = Some(programs.len());
            programs.push(pick);
        }
        Ok(Opinion { costs, sums, pick_cost, pick: place })
    }

    /// A hash of all that the times of `candidates` depend on, but for the machine. The input's
    /// code stands for what terms do not hold, such as callees and weights, and for the back end.
    fn identity(&self, bench: &Bench<'_>, candidates: &[Candidate]) -> Result<u64> {
        let terms = candidates.iter().map(|it| format!("{:?}", it.dags)).collect_vec();
        let Options { fp, threads, cpu, .. } = &self.options;
        // A debug build takes microseconds longer to make a call.
        let setting = (format!("{fp:?}"), threads, cpu, self.seed, cfg!(debug_assertions));
        Ok(digest(&(terms, bench.digest(&candidates[0].dags)?, setting)))
    }

    /// All the rounds, and how many of them were in the cache.
    fn time(
        &self,
        bench: &Bench<'_>,
        programs: &[Candidate],
        total: usize,
        mut ledger: Ledger<'_>,
    ) -> Result<(Rounds, usize)> {
        let kept = (0..total).filter(|_| !self.fresh).map_while(|_| ledger.read());
        let mut rounds = Rounds(kept.collect());
        let (resumed, mut natives) = (rounds.0.len(), Vec::new());
        for done in resumed..total {
            if done == resumed || done % ROUNDS_PER_LOAD == 0 {
                natives.clear();
                for program in programs {
                    (self.listener)(LabProgress::Compiling {
                        done: natives.len(),
                        total: programs.len(),
                    });
                    self.options.cancel.check()?;
                    natives.push(bench.compile(&program.dags)?);
                }
            }
            if done == resumed {
                bench.check(&natives)?;
            }
            (self.listener)(LabProgress::Timing { done, total });
            let call = |at: usize| {
                self.options.cancel.check()?;
                (self.stopwatch)(&programs[at].planned, &natives[at], &bench.arguments)
            };
            ledger.write(rounds.run(natives.len(), call)?);
        }
        Ok((rounds, resumed))
    }
}

impl fmt::Debug for Lab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lab").field("models", &self.models).finish_non_exhaustive()
    }
}

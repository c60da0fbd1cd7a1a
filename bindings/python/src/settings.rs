//! From the package's options to the library's.

use std::fmt::Display;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use linsat::{BuiltInExtractor, Cache, Options};
use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::job::Caller;
use crate::model::Choice;
use crate::rules::Rules;

/// What the command line gives `ilp` too, which on a large e-graph would never end.
const ILP_SECONDS: f64 = 10.0;

/// `linsat._options.Settings`.
#[derive(FromPyObject)]
pub(crate) struct Settings {
    fp: String,
    cpu: Option<String>,
    rules: Rules,
    node_limit: Option<usize>,
    iteration_limit: Option<usize>,
    extract: Option<String>,
    time_limit: Option<f64>,
    progress: Option<Py<PyAny>>,
    model: Choice,
    entry: Option<String>,
    threads: Option<NonZero<usize>>,
    explain: bool,
    verify: bool,
    saturate: bool,
    forbid: Vec<String>,
}

/// Tells the user's `progress` function, if there is one, what is going on.
#[derive(Clone)]
pub(crate) struct Listener(Option<(Arc<Py<PyAny>>, Caller)>);

impl Listener {
    pub(crate) fn tell(&self, news: impl Display) {
        if let Some((function, caller)) = self.0.clone() {
            let news = news.to_string();
            caller.ask(move |py| function.call1(py, (news,)).map(drop));
        }
    }
}

impl Settings {
    pub(crate) fn options(self, caller: &Caller) -> Outcome<Options> {
        Ok(self.options_and_listener(caller)?.0)
    }

    pub(crate) fn options_and_listener(self, caller: &Caller) -> Outcome<(Options, Listener)> {
        let listener = Listener(self.progress.map(|it| (Arc::new(it), caller.clone())));
        let extractor = self.extract.map(|name| name.parse::<BuiltInExtractor>()).transpose()?;
        let is_ilp = extractor == Some(BuiltInExtractor::Ilp);
        let time = self.time_limit.or(is_ilp.then_some(ILP_SECONDS));
        let time = time.map(|it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX));

        let own = listener.clone();
        let mut options = choosing(self.entry)
            .fp(self.fp.parse()?)
            .rules(self.rules.0)
            .explain(self.explain)
            .verify(self.verify)
            .saturate(self.saturate)
            .cost_model(self.model.load(&Cache::user(), caller)?)
            .cancel(caller.cancel.clone())
            .on_progress(move |progress| own.tell(progress));
        options = self.cpu.into_iter().fold(options, Options::cpu);
        options = self.threads.into_iter().fold(options, Options::threads);
        options = self.node_limit.into_iter().fold(options, Options::node_limit);
        options = self.iteration_limit.into_iter().fold(options, Options::iteration_limit);
        options = self.forbid.into_iter().fold(options, Options::forbid);
        options = extractor.into_iter().fold(options, Options::extractor);
        Ok((time.into_iter().fold(options, Options::extraction_time_limit), listener))
    }
}

/// Options that do no more than choose a function.
pub(crate) fn choosing(entry: Option<String>) -> Options {
    entry.into_iter().fold(Options::new(), Options::entry)
}

/// The value of a `cache` keyword.
#[derive(FromPyObject)]
pub(crate) enum Keeping {
    InUserCache(bool),
    In(PathBuf),
}

impl From<Keeping> for Cache {
    fn from(keeping: Keeping) -> Self {
        match keeping {
            Keeping::InUserCache(true) => Self::user(),
            Keeping::InUserCache(false) => Self::none(),
            Keeping::In(folder) => Self::at(folder),
        }
    }
}

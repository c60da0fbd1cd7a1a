//! The explorer.

use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Arc;

use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::job;
use crate::program::Program;
use crate::settings::Settings;

/// `linsat._explore.Questions`.
#[derive(FromPyObject)]
pub(crate) struct Questions {
    candidates: NonZero<usize>,
    candidate: NonZero<usize>,
    pin: Vec<String>,
    forbid: Vec<String>,
    why_not: Option<String>,
    at: Option<String>,
    what_if: bool,
    profile: bool,
    measure: bool,
    brief: bool,
}

impl From<Questions> for linsat::Questions {
    fn from(asked: Questions) -> Self {
        let mut questions = Self::new()
            .candidates(asked.candidates)
            .candidate(asked.candidate)
            .what_if(asked.what_if)
            .profile(asked.profile)
            .measure(asked.measure)
            .brief(asked.brief);
        questions = asked.why_not.into_iter().fold(questions, Self::why_not);
        questions = asked.at.into_iter().fold(questions, Self::at);
        questions = asked.pin.into_iter().fold(questions, Self::pin);
        asked.forbid.into_iter().fold(questions, Self::forbid)
    }
}

#[pyclass(frozen, module = "linsat._native")]
pub(crate) struct Exploration(Arc<linsat::Exploration>);

#[pyfunction]
pub(crate) fn explore(
    py: Python<'_>,
    program: Program,
    settings: Settings,
    questions: Questions,
) -> PyResult<Exploration> {
    job::attend(py, move |caller| {
        let found = program.0.explore(&settings.options(caller)?, &questions.into())?;
        Ok(Exploration(Arc::new(found)))
    })
}

#[pymethods]
impl Exploration {
    fn candidates(&self) -> Outcome<String> {
        Ok(serde_json::to_string(self.0.candidates())?)
    }

    fn report(&self) -> Outcome<String> {
        Ok(serde_json::to_string(self.0.report())?)
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, |found, out| write!(out, "{found}"))
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, |found, out| Ok(serde_json::to_writer(out, found)?))
    }

    fn page(&self, py: Python<'_>, command: Vec<String>) -> PyResult<String> {
        self.written(py, move |found, out| found.write_page(&command, out))
    }

    fn dot(&self, py: Python<'_>) -> PyResult<String> {
        self.written(py, linsat::Exploration::write_dot)
    }

    fn program(&self, py: Python<'_>, candidate: usize) -> PyResult<Program> {
        let found = self.0.clone();
        job::run(py, move || Ok(found.program(candidate)?.into()))
    }
}

impl Exploration {
    fn written(
        &self,
        py: Python<'_>,
        write: impl FnOnce(&linsat::Exploration, &mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> PyResult<String> {
        let found = self.0.clone();
        job::run(py, move || {
            let mut bytes = Vec::new();
            write(&found, &mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        })
    }
}

//! Libraries of rules.

use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::job;

#[pyclass(frozen, from_py_object, module = "linsat._native")]
#[derive(Clone)]
pub(crate) struct Rules(pub(crate) linsat::Rules);

/// The fields of `linsat.RuleCheck`.
type Check = (String, String, usize, Option<String>);

#[pymethods]
impl Rules {
    #[new]
    fn built_in() -> Self {
        Self(linsat::Rules::built_in())
    }

    fn with_text(&self, name: &str, text: &str) -> Outcome<Self> {
        Ok(Self(self.0.with_text(name, text)?))
    }

    fn without(&self, names: Vec<String>) -> Outcome<Self> {
        Ok(Self(self.0.without(&names)?))
    }

    fn only(&self, names: Vec<String>) -> Outcome<Self> {
        Ok(Self(self.0.only(&names)?))
    }

    /// The fields of `linsat.RuleInfo`, for each rule.
    fn describe(&self) -> Vec<(&str, &str, String, &str)> {
        self.0.iter().map(|it| (it.name, it.group, it.fp.to_string(), it.comment)).collect()
    }

    fn check(&self, py: Python<'_>, seed: u64, trials: usize) -> PyResult<Vec<Check>> {
        let rules = self.0.clone();
        job::run(py, move || {
            let checks = rules.check(seed, trials).into_iter();
            Ok(checks.map(|it| (it.name, it.member, it.trials, it.failure)).collect())
        })
    }
}

//! Programs, and what is done with them short of compiling.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use linsat::{Signature, Tensor, ValueType};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyTuple;

use crate::arrays::{self, Argument};
use crate::errors::{Failure, Outcome};
use crate::job;
use crate::settings::{Settings, choosing};

#[pyclass(frozen, from_py_object, module = "linsat._native")]
#[derive(Clone)]
pub(crate) struct Program(pub(crate) Arc<linsat::Program>);

impl From<linsat::Program> for Program {
    fn from(program: linsat::Program) -> Self {
        Self(Arc::new(program))
    }
}

/// The fields of `linsat.Signature`.
pub(crate) type Spelled = (String, Vec<String>, Vec<String>);

pub(crate) fn spell(signature: &Signature) -> Spelled {
    let types = |types: &[ValueType]| types.iter().map(ToString::to_string).collect();
    (signature.name().to_owned(), types(signature.arguments()), types(signature.results()))
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python<'_>, name: String, text: PyBackedBytes) -> PyResult<Self> {
        let text = py.detach(|| text.to_vec());
        job::run(py, move || Ok(linsat::Program::from_bytes(&name, text)?.into()))
    }

    /// Reads the file rather than mapping it. A session outlives many versions of a file, and a
    /// mapping of one that is rewritten in place would change the weights, or end the process.
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        job::run(py, move || {
            let name = path.display().to_string();
            let text = fs::read(&path).map_err(|error| {
                Failure::new(linsat::ErrorKind::Io, format_args!("cannot read {name}: {error}"))
            })?;
            Ok(linsat::Program::from_bytes(&name, text)?.into())
        })
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        let program = self.0.clone();
        job::run(py, move || Ok(program.to_string()))
    }

    fn signature(&self, entry: Option<String>) -> Outcome<Spelled> {
        Ok(spell(&self.signature_of(entry)?))
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        entry: Option<String>,
        seed: u64,
        size: usize,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let signature = self.signature_of(entry)?;
        arrays::to_numpy(py, job::run(py, move || Ok(signature.sample(seed, size)?))?)
    }

    fn interpret<'py>(
        &self,
        entry: Option<String>,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, program) = (arguments.py(), self.0.clone());
        let lent = Argument::all(arguments, &self.signature_of(entry.clone())?)?;
        let values = copies(py, &lent)?;
        let results = job::run(py, move || Ok(program.interpret(&values, &choosing(entry))?))?;
        arrays::to_numpy(py, results)
    }

    /// Copies the values, so that a later change to an array cannot reach half of a function.
    fn bind(
        &self,
        py: Python<'_>,
        entry: Option<String>,
        values: Vec<(usize, Bound<'_, PyAny>)>,
    ) -> PyResult<Self> {
        let (program, signature) = (self.0.clone(), self.signature_of(entry.clone())?);
        let lent = values.iter().map(|(at, value)| Argument::new(value, *at, &signature));
        let tensors = copies(py, &lent.collect::<PyResult<Vec<_>>>()?)?;
        let values: Vec<_> = values.iter().map(|(at, _)| *at).zip(tensors).collect();
        job::run(py, move || Ok(program.bind(values, &choosing(entry))?.into()))
    }
}

impl Program {
    fn signature_of(&self, entry: Option<String>) -> Outcome<Signature> {
        Ok(self.0.signature(&choosing(entry))?)
    }
}

fn copies(py: Python<'_>, arguments: &[Argument]) -> Outcome<Vec<Tensor>> {
    py.detach(|| arguments.iter().map(Argument::to_tensor).collect())
}

/// The cheapest equal program, and the report.
#[pyfunction]
pub(crate) fn optimize(
    py: Python<'_>,
    program: Program,
    settings: Settings,
) -> PyResult<(Program, String)> {
    job::attend(py, move |caller| {
        let (optimized, report) = program.0.optimize(&settings.options(caller)?)?;
        Ok((optimized.into(), serde_json::to_string(&report)?))
    })
}

/// The answer, and the arguments of its counterexample.
#[pyfunction]
pub(crate) fn equiv(
    py: Python<'_>,
    first: Program,
    second: Program,
    settings: Settings,
) -> PyResult<(String, Bound<'_, PyTuple>)> {
    let (answer, arguments) = job::attend(py, move |caller| {
        let answer = first.0.equivalence(&second.0, &settings.options(caller)?)?;
        Ok((serde_json::to_string(&answer)?, answer.counterexample.map(|it| it.arguments)))
    })?;
    Ok((answer, arrays::to_numpy(py, arguments.unwrap_or_default())?))
}

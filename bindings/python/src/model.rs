//! Cost models, among them Python functions.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use linsat::{AnyCostModel, Cache, Calibration, CostModel, Operation};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::Outcome;
use crate::job::Caller;

/// `linsat._options.Model`.
#[derive(FromPyObject)]
pub(crate) struct Choice {
    name: String,
    path: Option<PathBuf>,
    function: Option<Py<PyAny>>,
}

impl Choice {
    /// The model, which keeps any timings in `cache`.
    pub(crate) fn load(self, cache: &Cache, caller: &Caller) -> Outcome<AnyCostModel> {
        let Self { name, path, function } = self;
        Ok(match (function.map(Arc::new), path) {
            (Some(function), _) => {
                Scripted { name, function, caller: caller.clone(), known: Mutex::default() }.into()
            }
            (_, Some(path)) => AnyCostModel::open(path)?,
            _ if name == "measured" => AnyCostModel::measured(cache)?,
            _ => AnyCostModel::named(&name)?,
        })
    }
}

/// The models that `linsat costs` scores without being asked.
pub(crate) fn usual(cache: &Cache) -> Outcome<Vec<AnyCostModel>> {
    let mut models = AnyCostModel::built_in();
    models.push(AnyCostModel::measured(cache)?);
    // One that cannot be read is an error only for those who name it.
    models.extend(Calibration::load(&Cache::user()).ok().flatten().map(|it| it.model()));
    Ok(models)
}

/// A Python function as a cost model.
struct Scripted {
    name: String,
    function: Arc<Py<PyAny>>,
    caller: Caller,
    /// An e-graph has far more ops than distinct ones, and each question costs two thread switches.
    known: Mutex<HashMap<Description, f64>>,
}

impl CostModel for Scripted {
    fn name(&self) -> &str {
        &self.name
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        // Held throughout, so that no op is asked about twice. The caller answers one at a time anyway.
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(Description::of(op)).or_insert_with_key(|op| {
            let (op, function, name) = (op.clone(), self.function.clone(), self.name.clone());
            let errand = move |py: Python<'_>| {
                let answer = function.bind(py).call1((op.into_python(py)?,))?;
                answer.extract::<f64>().map_err(|_| {
                    PyTypeError::new_err(format!(
                        "the cost model `{name}` gives {answer:?}, not a number"
                    ))
                })
            };
            // A NaN fails the work, in whose place the caller raises the function's exception.
            self.caller.ask(errand).unwrap_or(f64::NAN)
        })
    }
}

/// All that Python is told of an op.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Description {
    kind: String,
    name: String,
    element_type: linsat::ElementType,
    shape: Vec<usize>,
    operand_shapes: Vec<Vec<usize>>,
    operand_is_constant: Vec<bool>,
    is_constant: bool,
    matmul_sizes: Option<[u64; 4]>,
    /// The bits of its flops, its bytes, and those of its result.
    work: [u64; 3],
}

impl Description {
    fn of(op: &Operation<'_>) -> Self {
        let operand_shapes = op.operand_shapes();
        Self {
            kind: op.kind().to_owned(),
            name: op.name().to_owned(),
            element_type: op.element_type(),
            shape: op.shape(),
            operand_is_constant: (0..operand_shapes.len())
                .map(|at| op.operand_is_constant(at))
                .collect(),
            operand_shapes,
            is_constant: op.is_constant(),
            matmul_sizes: op.matmul_sizes().map(|sizes| sizes.map(|size| size as u64)),
            work: [op.flops(), op.bytes(), op.result_bytes()].map(f64::to_bits),
        }
    }

    fn into_python(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let shapes = self.operand_shapes.iter().map(|shape| PyTuple::new(py, shape));
        let fields = PyDict::new(py);
        fields.set_item("kind", self.kind)?;
        fields.set_item("name", self.name)?;
        fields.set_item("element_type", self.element_type.to_string())?;
        fields.set_item("shape", PyTuple::new(py, self.shape)?)?;
        fields
            .set_item("operand_shapes", PyTuple::new(py, shapes.collect::<PyResult<Vec<_>>>()?)?)?;
        fields.set_item("operand_is_constant", PyTuple::new(py, self.operand_is_constant)?)?;
        fields.set_item("is_constant", self.is_constant)?;
        fields.set_item("matmul_sizes", self.matmul_sizes.map(<(u64, u64, u64, u64)>::from))?;
        for (name, bits) in ["flops", "bytes", "result_bytes"].into_iter().zip(self.work) {
            fields.set_item(name, f64::from_bits(bits))?;
        }
        py.import("linsat._operation")?.getattr("Operation")?.call((), Some(&fields))
    }
}

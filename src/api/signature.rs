//! What a function takes and returns, and making values for it.

use std::io::Write;
use std::path::Path;

use crate::codegen::carrier;
use crate::ir::{ElementType, Function, Scalar, Type};
use crate::{Error, Result, Tensor, npy};

/// The types of a function's arguments and results.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(super) name: String,
    pub(super) inputs: Vec<Type>,
    pub(super) results: Vec<Type>,
}

impl Signature {
    pub(super) fn of(function: Function<'_>) -> Self {
        let (inputs, results) = (function.inputs.to_vec(), function.results.to_vec());
        Self { name: function.name.to_owned(), inputs, results }
    }

    /// The function's name, without its `@`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many arguments the function takes.
    pub fn argument_count(&self) -> usize {
        self.inputs.len()
    }

    /// How many results it returns.
    pub fn result_count(&self) -> usize {
        self.results.len()
    }

    /// `value` in the type of an argument, from the type that stands for that in NumPy: `int64` for
    /// `index`, `float32` for `bf16`, and the next wider integer for one like `i4`. A memref or a
    /// vector is given as a tensor of its shape.
    ///
    /// # Errors
    /// If there is no such argument, or `value` has another type or shape.
    pub fn conform(&self, argument: usize, value: Tensor) -> Result<Tensor> {
        let ty = self.inputs.get(argument).ok_or_else(|| self.wrong_count(argument + 1))?;
        npy::conform(value, &carrier(ty)).map_err(|error| {
            Error::new(error.kind(), format!("argument {argument} of `@{}`: {error}", self.name))
        })
    }

    pub(super) fn conform_all(&self, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        if arguments.len() != self.inputs.len() {
            return Err(self.wrong_count(arguments.len()));
        }
        arguments.iter().enumerate().map(|(at, value)| self.conform(at, value.clone())).collect()
    }

    fn wrong_count(&self, given: usize) -> Error {
        Error::invalid(format!(
            "`@{}` takes {} argument(s), not {given}",
            self.name,
            self.inputs.len()
        ))
    }

    /// Random arguments that are the same for the same `seed`, with every dynamic size `size`.
    ///
    /// Floats lie between -1 and 1. Tensors of 64-bit integers are mostly token ids and masks, so
    /// they hold 0 and 1. Other integers may be divisors or small indices: a scalar is 1, and a
    /// tensor holds 1 to 7.
    ///
    /// # Errors
    /// If an argument cannot be given as a tensor, or is too large.
    pub fn sample(&self, seed: u64, size: usize) -> Result<Vec<Tensor>> {
        let mut random = fastrand::Rng::with_seed(seed);
        let sample = |ty: &Type| {
            let (element, shape) = match &carrier(ty) {
                Type::Scalar(element) => (*element, Vec::new()),
                Type::Tensor(tensor) => (
                    tensor.element,
                    tensor.shape.iter().map(|n| n.map_or(size, |n| n as usize)).collect(),
                ),
                _ => return Err(Error::unsupported(format!("cannot make a value of type {ty}"))),
            };
            Tensor::generate(element, &shape, |_| match element {
                _ if element.is_float() => Scalar::float(element, 2.0 * random.f64() - 1.0),
                _ if shape.is_empty() => Scalar::int(element, 1),
                ElementType::BOOL | ElementType::I64 | ElementType::Index => {
                    Scalar::int(element, random.i64(0..=1))
                }
                _ => Scalar::int(element, random.i64(1..=7)),
            })
        };
        self.inputs.iter().map(sample).collect()
    }
}

impl Tensor {
    /// Reads a NumPy `.npy` file, in any byte order and axis order.
    ///
    /// # Errors
    /// If the file cannot be read, or holds something other than an array of real numbers.
    pub fn read_npy(path: impl AsRef<Path>) -> Result<Self> {
        npy::read(path.as_ref())
    }

    /// Writes the tensor as a NumPy `.npy` file. See [`Signature::conform`] for the types that
    /// NumPy lacks.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_npy(&self, out: &mut dyn Write) -> Result<()> {
        npy::write(self, out)
    }
}

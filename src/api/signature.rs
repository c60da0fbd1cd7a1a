//! What a function takes and returns, and making values for it.

use std::fmt;
use std::io::Write;
use std::iter;
use std::path::Path;

use crate::ir::{ElementType, Function, Scalar, TensorType, Type};
use crate::{Error, Result, Tensor, TensorView, npy};

/// The type of an argument or a result. It displays as in MLIR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueType {
    pub(super) ty: Type,
    pub(super) element: ElementType,
    shape: Vec<Option<usize>>,
}

impl ValueType {
    pub(super) fn of(ty: &Type) -> Result<Self> {
        let Some(TensorType { shape, element }) = ty.as_array() else {
            let message = format!("a value of type `{ty}` cannot be passed as a tensor");
            return Err(Error::unsupported(message));
        };
        let shape = shape.into_iter().map(|size| size.map(|size| size as usize)).collect();
        Ok(Self { ty: ty.clone(), element, shape })
    }

    /// The type of each element.
    pub fn element_type(&self) -> ElementType {
        self.element
    }

    /// The size of each axis, or `None` where it is dynamic. A scalar has no axes.
    pub fn shape(&self) -> &[Option<usize>] {
        &self.shape
    }

    /// Whether `view` is a value of this type as it stands, with no need of a copy.
    pub(super) fn admits(&self, view: TensorView<'_>) -> bool {
        let fits = |(size, found): (&Option<usize>, &usize)| size.is_none_or(|size| size == *found);
        self.element.is_held_by(view.element_type())
            && self.shape.len() == view.shape().len()
            && iter::zip(&self.shape, view.shape()).all(fits)
            && view.is_canonical()
    }

    /// The scalar or tensor type of what carries such a value.
    fn carrier(&self) -> Type {
        match self.ty.as_array() {
            Some(array) if self.ty.as_scalar().is_none() => Type::Tensor(array.into()),
            _ => self.ty.clone(),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty.fmt(f)
    }
}

/// The types of a function's arguments and results.
#[derive(Clone, Debug)]
pub struct Signature {
    name: String,
    arguments: Vec<ValueType>,
    results: Vec<ValueType>,
}

impl Signature {
    pub(super) fn of(function: Function<'_>) -> Result<Self> {
        let types = |types: &[Type]| {
            let types = types.iter().map(ValueType::of).collect::<Result<_>>();
            types.map_err(|error| error.at(function.op.position))
        };
        let (arguments, results) = (types(function.inputs)?, types(function.results)?);
        Ok(Self { name: function.name.to_owned(), arguments, results })
    }

    /// The function's name, without its `@`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of each argument.
    pub fn arguments(&self) -> &[ValueType] {
        &self.arguments
    }

    /// The type of each result.
    pub fn results(&self) -> &[ValueType] {
        &self.results
    }

    /// `value` in the type of an argument, from the type that stands for that in NumPy: `int64` for
    /// `index`, `float32` for `bf16`, and the next wider integer for one like `i4`. A memref or a
    /// vector is given as a tensor of its shape.
    ///
    /// # Errors
    /// If there is no such argument, or `value` has another type or shape.
    pub fn conform(&self, argument: usize, mut value: Tensor) -> Result<Tensor> {
        let name = &self.name;
        let ty = self.arguments.get(argument).ok_or_else(|| {
            let count = self.arguments.len();
            Error::invalid(format!(
                "`@{name}` takes {count} argument(s), so none is number {argument}"
            ))
        })?;
        if ty.admits(value.view()) {
            value.retype(ty.element);
            return Ok(value);
        }
        npy::conform(value.canonical()?, &ty.carrier()).map_err(|error| {
            Error::new(error.kind(), format!("argument {argument} of `@{name}`: {error}"))
        })
    }

    pub(super) fn conform_all(&self, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        self.check_count(arguments.len())?;
        arguments.iter().enumerate().map(|(at, value)| self.conform(at, value.clone())).collect()
    }

    pub(super) fn check_count(&self, given: usize) -> Result<()> {
        match (&self.name, self.arguments.len()) {
            (_, count) if count == given => Ok(()),
            (name, count) => {
                Err(Error::invalid(format!("`@{name}` takes {count} argument(s), not {given}")))
            }
        }
    }

    /// Random arguments that are the same for the same `seed`, with every dynamic size `size`.
    ///
    /// Floats lie between -1 and 1. Tensors of 64-bit integers are mostly token ids and masks, so
    /// they hold 0 and 1. Other integers may be divisors or small indices: a scalar is 1, and a
    /// tensor holds 1 to 7.
    ///
    /// # Errors
    /// If an argument is too large.
    pub fn sample(&self, seed: u64, size: usize) -> Result<Vec<Tensor>> {
        let mut random = fastrand::Rng::with_seed(seed);
        let sample = |ty: &ValueType| {
            let element = ty.element;
            let shape: Vec<_> = ty.shape.iter().map(|known| known.unwrap_or(size)).collect();
            Tensor::generate(element, &shape, |_| match element {
                _ if element.is_float() => Scalar::float(element, 2.0 * random.f64() - 1.0),
                _ if shape.is_empty() => Scalar::int(element, 1),
                ElementType::BOOL | ElementType::I64 | ElementType::Index => {
                    Scalar::int(element, random.i64(0..=1))
                }
                _ => Scalar::int(element, random.i64(1..=7)),
            })
        };
        self.arguments.iter().map(sample).collect()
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

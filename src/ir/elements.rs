//! Tensor and vector constants. Weights stay in the source text until something reads them.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::{Bytes, ElementType, Scalar, Tensor, Type};
use crate::{Error, Result};

/// A named blob of a file's `dialect_resources` section. Equal only to itself, and hashed by its
/// address, so never iterate over a hash table of them.
pub(crate) struct Resource {
    pub(crate) name: Arc<str>,
    /// The source text, and the range of the blob's hex digits in it. `None` if it was elided.
    hex: Option<(Bytes, Range<usize>)>,
}

/// A blob opens with its alignment, as a 32-bit number.
const HEADER_DIGITS: usize = 8;

impl Resource {
    /// The name that MLIR gives to every constant that it leaves out, however they differ.
    pub(crate) const ANONYMOUS: &str = "__elided__";

    /// The blob whose hex digits, after `0x`, lie at `digits` in `source`.
    pub(crate) fn new(name: Arc<str>, source: Bytes, digits: Range<usize>) -> Self {
        Self { name, hex: Some((source, digits)) }
    }

    /// A resource that the file names but does not hold.
    pub(crate) fn elided(name: Arc<str>) -> Self {
        Self { name, hex: None }
    }

    /// Fails if the file that holds the blob has changed.
    pub(crate) fn check(&self) -> Result<()> {
        self.hex.as_ref().map_or(Ok(()), |(source, _)| source.check())
    }

    /// The blob's hex digits, with their header. [`check`](Self::check) comes before reading them.
    pub(crate) fn digits(&self) -> Option<&[u8]> {
        self.hex.as_ref().map(|(source, range)| &source.as_bytes()[range.clone()])
    }

    fn decode(&self, element: ElementType, shape: &[usize]) -> Result<Tensor> {
        self.check()?;
        let name = &self.name;
        let digits = self.digits().ok_or_else(|| {
            Error::invalid(format!("the data of resource `{name}` is elided from the file"))
        })?;
        let digits = digits.get(HEADER_DIGITS..).unwrap_or_default();
        let expected = Tensor::stated_bytes(element, shape)?;
        if digits.len() / 2 != expected {
            let found = digits.len() / 2;
            let message = format!("resource `{name}` holds {found} bytes, not {expected}");
            return Err(Error::invalid(message));
        }
        Tensor::build(element, shape, |bytes| {
            const_hex::decode_to_slice(digits, bytes)
                .map_err(|error| Error::invalid(format!("resource `{name}`: {error}")))
        })
    }
}

impl std::fmt::Debug for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "dense_resource<{}>", self.name)
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Where the numbers of a constant are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ElementsData {
    Splat(Scalar),
    Dense(Tensor),
    Resource(Arc<Resource>),
}

/// A splat if all elements are equal, so that a constant has one form however it was written.
impl From<Tensor> for ElementsData {
    fn from(numbers: Tensor) -> Self {
        numbers.as_splat().map_or(Self::Dense(numbers), Self::Splat)
    }
}

/// A constant of a statically shaped tensor or vector type. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Elements {
    pub(crate) ty: Type,
    pub(crate) data: ElementsData,
}

/// No list of strides, dilations or axes is longer. Bounds what a splat may expand to.
const MAX_INTS: usize = 1 << 10;

impl Elements {
    /// `tensor` as a constant of its own tensor type.
    pub(crate) fn dense(tensor: Tensor) -> Self {
        Self { ty: tensor.ty(), data: ElementsData::Dense(tensor) }
    }

    /// `tensor` as the resource `name`, which is printed after the program rather than inside it.
    pub(crate) fn resource(name: Arc<str>, tensor: &Tensor) -> Self {
        let alignment = (tensor.element_type().bytes() as u32).to_le_bytes();
        let digits =
            const_hex::encode_upper(alignment) + &const_hex::encode_upper(tensor.as_bytes());
        let all = 0..digits.len();
        let resource = Resource::new(name, Arc::new(digits.into_bytes()), all);
        Self { ty: tensor.ty(), data: ElementsData::Resource(Arc::new(resource)) }
    }

    /// `numbers` as a constant of type `ty`, and as a splat if they are all the same.
    pub(crate) fn of_type(ty: Type, numbers: Tensor) -> Self {
        Self { ty, data: numbers.into() }
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        match &self.ty {
            Type::Vector(vector) => vector.shape.iter().map(|&size| size as usize).collect(),
            Type::Tensor(tensor) => tensor.shape.iter().flatten().map(|&n| n as usize).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the file left the numbers out.
    pub(crate) fn is_elided(&self) -> bool {
        matches!(&self.data, ElementsData::Resource(resource) if resource.hex.is_none())
    }

    /// The numbers. A resource is decoded anew on each call, so that no copy outlives its use.
    pub(crate) fn to_tensor(&self) -> Result<Tensor> {
        match &self.data {
            ElementsData::Splat(value) => Tensor::splat(*value, &self.shape()),
            ElementsData::Dense(tensor) => Ok(tensor.clone()),
            ElementsData::Resource(resource) => {
                let element = self.ty.element();
                let element =
                    element.ok_or_else(|| Error::internal("a constant of opaque type"))?;
                resource.decode(element, &self.shape())
            }
        }
    }

    pub(super) fn as_ints(&self) -> Option<Vec<i64>> {
        let short = matches!(self.shape()[..], [count] if count <= MAX_INTS);
        if !short || self.ty.element()?.is_float() {
            return None;
        }
        let tensor = self.to_tensor().ok()?;
        Some((0..tensor.len()).map(|at| tensor.get(at).signed()).collect())
    }
}

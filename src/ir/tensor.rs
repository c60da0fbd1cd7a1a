//! Tensor values: what constants hold, and what programs take and return.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{ElementType, Scalar, TensorType, Type};
use crate::{Error, Result};

/// Anything that owns a run of bytes: a vector, a mapped file, a block of the runtime's pool.
pub(crate) trait Storage: Send + Sync {
    /// The same bytes, at the same address, for as long as the owner lives.
    fn as_bytes(&self) -> &[u8];
}

/// Shared, immutable bytes.
pub(crate) type Bytes = Arc<dyn Storage>;

impl Storage for Vec<u8> {
    fn as_bytes(&self) -> &[u8] {
        self
    }
}

/// A cache line, and the widest vector: aligned data never splits a load.
const ALIGNMENT: usize = 64;

/// A vector whose bytes from `start` on are aligned.
struct Aligned {
    bytes: Vec<u8>,
    start: usize,
}

impl Aligned {
    fn zeroed(count: usize) -> Result<Self> {
        let mut bytes: Vec<u8> = Vec::new();
        bytes
            .try_reserve_exact(count.saturating_add(ALIGNMENT))
            .map_err(|_| Error::runtime(format!("out of memory: a tensor needs {count} bytes")))?;
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.resize(start + count, 0);
        Ok(Self { bytes, start })
    }
}

impl Storage for Aligned {
    fn as_bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

/// An immutable array of numbers in row-major order. Cheap to clone.
///
/// A scalar is a tensor with no axes. Each element takes [`ElementType::bytes`] little-endian
/// bytes. Tensors are equal when their types and their bytes are.
#[derive(Clone)]
pub struct Tensor {
    element: ElementType,
    shape: Arc<[usize]>,
    data: Bytes,
}

impl Tensor {
    /// Copies `bytes` into a new tensor.
    ///
    /// # Errors
    /// If there are not exactly as many bytes as the shape needs.
    pub fn from_bytes(element: ElementType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        Self::check_length(element, shape, bytes)?;
        Self::build(element, shape, |data| {
            data.copy_from_slice(bytes);
            Ok(())
        })
    }

    /// Copies `values` into a new tensor of `f32`.
    ///
    /// # Errors
    /// If there are not exactly as many values as the shape needs.
    pub fn from_f32(shape: &[usize], values: &[f32]) -> Result<Self> {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::from_bytes(ElementType::F32, shape, &bytes)
    }

    /// A tensor over `data`, without a copy.
    pub(crate) fn from_storage(element: ElementType, shape: &[usize], data: Bytes) -> Result<Self> {
        Self::check_length(element, shape, data.as_bytes())?;
        Ok(Self { element, shape: shape.into(), data })
    }

    /// A tensor whose bytes, zero at first, `write` fills in.
    pub(crate) fn build(
        element: ElementType,
        shape: &[usize],
        write: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut data = Aligned::zeroed(Self::byte_count(element, shape)?)?;
        write(&mut data.bytes[data.start..])?;
        Ok(Self { element, shape: shape.into(), data: Arc::new(data) })
    }

    /// A tensor whose element at each row-major position is `value(position)`.
    pub(crate) fn generate(
        element: ElementType,
        shape: &[usize],
        mut value: impl FnMut(usize) -> Scalar,
    ) -> Result<Self> {
        Self::build(element, shape, |bytes| {
            for position in 0..bytes.len() / element.bytes() {
                Scalar::from_bits(element, value(position).bits()).store(bytes, position);
            }
            Ok(())
        })
    }

    pub(crate) fn splat(value: Scalar, shape: &[usize]) -> Result<Self> {
        Self::generate(value.element(), shape, |_| value)
    }

    /// The bytes that a tensor of this type takes.
    pub(crate) fn byte_count(element: ElementType, shape: &[usize]) -> Result<usize> {
        if shape.contains(&0) {
            return Ok(0);
        }
        shape
            .iter()
            .try_fold(element.bytes(), |bytes, &size| bytes.checked_mul(size))
            .filter(|&bytes| isize::try_from(bytes).is_ok())
            .ok_or_else(|| Error::runtime(format!("a tensor of shape {shape:?} is too large")))
    }

    fn check_length(element: ElementType, shape: &[usize], bytes: &[u8]) -> Result<()> {
        match (Self::byte_count(element, shape)?, bytes.len()) {
            (needed, found) if needed == found => Ok(()),
            (needed, found) => Err(Error::invalid(format!(
                "a tensor of {element} with shape {shape:?} needs {needed} bytes, not {found}"
            ))),
        }
    }

    /// The type of each element.
    pub fn element_type(&self) -> ElementType {
        self.element
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements' bytes, in row-major order.
    pub fn as_bytes(&self) -> &[u8] {
        self.data.as_bytes()
    }

    /// The elements in row-major order, each converted to the nearest `f64`.
    pub fn to_f64(&self) -> Vec<f64> {
        (0..self.len()).map(|position| self.get(position).to_f64()).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.as_bytes().len() / self.element.bytes()
    }

    /// The element at a row-major position below [`len`](Self::len).
    pub(crate) fn get(&self, position: usize) -> Scalar {
        Scalar::load(self.element, self.as_bytes(), position)
    }

    /// The same bytes, seen with another type and shape.
    pub(crate) fn reinterpret(&self, element: ElementType, shape: &[usize]) -> Result<Self> {
        Self::from_storage(element, shape, self.data.clone())
    }

    /// Whether this tensor can [carry](Type::as_array) a value of type `ty`.
    pub(crate) fn conforms_to(&self, ty: &Type) -> bool {
        let Some(TensorType { shape, element }) = ty.as_array() else { return false };
        let fits = |(size, &found): (&Option<u64>, &usize)| size.is_none_or(|n| n == found as u64);
        element == self.element
            && shape.len() == self.shape.len()
            && shape.iter().zip(self.shape()).all(fits)
    }

    pub(crate) fn ty(&self) -> Type {
        let shape: Vec<_> = self.shape.iter().map(|&size| Some(size as u64)).collect();
        Type::tensor(shape, self.element)
    }
}

impl Scalar {
    /// The element at `position` of a tensor's bytes.
    #[inline]
    pub(crate) fn load(element: ElementType, bytes: &[u8], position: usize) -> Self {
        let bits = match element.bits() {
            ..=8 => bytes[position].into(),
            9..=16 => u16::from_le_bytes(bytes.as_chunks().0[position]).into(),
            17..=32 => u32::from_le_bytes(bytes.as_chunks().0[position]).into(),
            _ => u64::from_le_bytes(bytes.as_chunks().0[position]),
        };
        Self::from_bits(element, bits)
    }

    /// The inverse of [`load`](Self::load).
    #[inline]
    pub(crate) fn store(self, bytes: &mut [u8], position: usize) {
        let bits = self.bits();
        match self.element().bits() {
            ..=8 => bytes[position] = bits as u8,
            9..=16 => bytes.as_chunks_mut().0[position] = (bits as u16).to_le_bytes(),
            17..=32 => bytes.as_chunks_mut().0[position] = (bits as u32).to_le_bytes(),
            _ => bytes.as_chunks_mut().0[position] = bits.to_le_bytes(),
        }
    }
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        (self.element, &self.shape) == (other.element, &other.shape)
            && (Arc::ptr_eq(&self.data, &other.data) || self.as_bytes() == other.as_bytes())
    }
}

impl Eq for Tensor {}

impl Hash for Tensor {
    /// Reads a prefix alone, so that a table can key on weights.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bytes = self.as_bytes();
        (self.element, &self.shape, &bytes[..bytes.len().min(ALIGNMENT)]).hash(state);
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        write!(f, "{} ", self.ty())?;
        let mut list = f.debug_list();
        list.entries((0..self.len().min(SHOWN)).map(|position| self.get(position).to_f64()));
        if self.len() > SHOWN { list.finish_non_exhaustive() } else { list.finish() }
    }
}

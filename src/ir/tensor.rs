//! Tensor values: what constants hold, and what programs take and return.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::storage::{ALIGNMENT, Aligned, Foreign};
use super::{Bytes, Element, ElementType, Scalar, Storage, TensorType, TensorView, Type};
use crate::{Error, Result};

/// The most that the sizes of a tensor multiply to at run time, less any that are zero. No address
/// space holds more, and below it arithmetic on sizes has room not to wrap.
pub(crate) const MAX_VOLUME: i64 = 1 << 48;

/// An array of numbers in row-major order. Clones are cheap, and share their bytes.
///
/// A scalar is a tensor with no axes. Each element takes [`ElementType::bytes`] little-endian
/// bytes. A boolean is true unless its byte is zero; of an integer such as `i4`, only the low bits
/// count. Tensors are equal when their types and their bytes are.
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
        TensorView::new(element, shape, bytes)?.to_tensor()
    }

    /// Copies `values` into a new tensor of `f32`.
    ///
    /// # Errors
    /// If there are not exactly as many values as the shape needs.
    pub fn from_f32(shape: &[usize], values: &[f32]) -> Result<Self> {
        TensorView::from_slice(shape, values)?.to_tensor()
    }

    /// Takes over `values`, without a copy.
    ///
    /// # Errors
    /// If there are not exactly as many values as the shape needs.
    pub fn from_vec<T: Element>(shape: &[usize], values: Vec<T>) -> Result<Self> {
        Self::from_storage(T::TYPE, shape, Arc::new(values))
    }

    /// A tensor over the bytes of `owner`, which is dropped with the last clone, on any thread.
    ///
    /// The bytes are copied only if they are not aligned to the size of an element, or hold a
    /// boolean other than 0 and 1.
    ///
    /// # Errors
    /// If there are not exactly as many bytes as the shape needs.
    ///
    /// # Panics
    /// Whatever reads the tensor panics if `owner` does not give the same slice each time.
    pub fn from_owner(
        element: ElementType,
        shape: &[usize],
        owner: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::from_storage(element, shape, Arc::new(Foreign::new(owner)))?.canonical()
    }

    /// A tensor over `data`, without a copy.
    pub(crate) fn from_storage(element: ElementType, shape: &[usize], data: Bytes) -> Result<Self> {
        TensorView::new(element, shape, data.as_bytes())?;
        Ok(Self { element, shape: shape.into(), data })
    }

    /// A tensor whose bytes, zero at first, `write` fills in.
    pub(crate) fn build(
        element: ElementType,
        shape: &[usize],
        write: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let data = Aligned::new(Self::byte_count(element, shape)?, write)?;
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
        match shape.iter().fold(1, |volume: usize, &size| volume.saturating_mul(size.max(1))) {
            volume if volume as u64 > MAX_VOLUME as u64 => {
                Err(Error::runtime(format!("a tensor of shape {shape:?} is too large")))
            }
            _ if shape.contains(&0) => Ok(0),
            volume => Ok(volume * element.bytes()),
        }
    }

    /// The same for a shape that a file states, where an excess is no fault of a run.
    pub(crate) fn stated_bytes(element: ElementType, shape: &[usize]) -> Result<usize> {
        Self::byte_count(element, shape).map_err(|error| Error::unsupported(error.message()))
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

    /// The elements in row-major order.
    ///
    /// # Errors
    /// If `T` does not [stand for](Element) the type of the elements.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        let values = self.element.is_held_by(T::TYPE).then(|| T::slice_of(self.as_bytes()));
        values.flatten().ok_or_else(|| {
            Error::invalid(format!("a {} holds no `{}`", self.ty(), std::any::type_name::<T>()))
        })
    }

    /// The elements' bytes, to write to. They are copied first if a clone shares them, or if they
    /// came from [`from_vec`](Self::from_vec) or [`from_owner`](Self::from_owner). From then on
    /// they stay at their address for as long as the tensor lives and is not cloned.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn make_mut(&mut self) -> Result<&mut [u8]> {
        if Arc::get_mut(&mut self.data).and_then(Storage::as_bytes_mut).is_none() {
            *self = self.view().to_tensor()?;
        }
        let bytes = Arc::get_mut(&mut self.data).and_then(Storage::as_bytes_mut);
        bytes.ok_or_else(|| Error::internal("a fresh copy is shared"))
    }

    /// Borrows the tensor.
    pub fn view(&self) -> TensorView<'_> {
        TensorView { element: self.element, shape: &self.shape, bytes: self.as_bytes() }
    }

    /// The tensor itself if it [is canonical](TensorView::is_canonical), and else a copy that is.
    pub(crate) fn canonical(self) -> Result<Self> {
        if self.view().is_canonical() { Ok(self) } else { self.view().to_tensor() }
    }

    /// The elements in row-major order, each converted to the nearest `f64`.
    pub fn to_f64(&self) -> Vec<f64> {
        let view = self.view();
        (0..self.len()).map(|position| view.get(position).to_f64()).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.as_bytes().len() / self.element.bytes()
    }

    /// The element at a row-major position below [`len`](Self::len).
    pub(crate) fn get(&self, position: usize) -> Scalar {
        Scalar::load(self.element, self.as_bytes(), position)
    }

    /// The one number that every element is, if there are any.
    pub(crate) fn as_splat(&self) -> Option<Scalar> {
        let shifted = self.as_bytes().get(self.element.bytes()..)?;
        self.as_bytes().starts_with(shifted).then(|| self.get(0))
    }

    /// The same bytes, seen with another type and shape.
    pub(crate) fn reinterpret(&self, element: ElementType, shape: &[usize]) -> Result<Self> {
        Self::from_storage(element, shape, self.data.clone())
    }

    /// Sees the bytes as another type of the same size.
    pub(crate) fn retype(&mut self, element: ElementType) {
        self.element = self.view().retyped(element).element;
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
        self.view().ty()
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
    /// Reads some runs of bytes alone, so that a table can key on weights. They are spread out,
    /// since masks and tables often start alike.
    fn hash<H: Hasher>(&self, state: &mut H) {
        const RUNS: usize = 64;
        (self.element, &self.shape).hash(state);
        let runs = self.as_bytes().chunks(ALIGNMENT);
        let step = runs.len().div_ceil(RUNS).max(1);
        runs.step_by(step).for_each(|run| run.hash(state));
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

//! Tensors as arrays for Python, which may write to them.

#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::Arc;

use linsat::{ElementType, Tensor};
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};

use super::Imports;
use super::dlpack::{self, CPU, DataType, IS_COPIED, Legacy, Managed, VERSION, Versioned};
use crate::errors::{Failure, Outcome};

pub(crate) fn to_dlpack(py: Python<'_>, tensors: Vec<Tensor>) -> PyResult<Bound<'_, PyTuple>> {
    PyTuple::new(py, tensors.into_iter().map(Array::new).collect::<Outcome<Vec<_>>>()?)
}

pub(crate) fn to_numpy(py: Python<'_>, tensors: Vec<Tensor>) -> PyResult<Bound<'_, PyTuple>> {
    let from_dlpack = Imports::get(py)?.from_dlpack.bind(py);
    let array = |tensor: Tensor| {
        let is_bf16 = tensor.element_type() == ElementType::BF16;
        let tensor = if is_bf16 { py.detach(|| widened(&tensor))? } else { tensor };
        from_dlpack.call1((Array::new(tensor)?,))
    };
    PyTuple::new(py, tensors.into_iter().map(array).collect::<PyResult<Vec<_>>>()?)
}

/// A tensor of `bf16`, which NumPy lacks, as the same numbers in `f32`.
fn widened(tensor: &Tensor) -> Outcome<Tensor> {
    let halves = tensor.as_bytes().as_chunks().0.iter();
    let mut values = Vec::new();
    values.try_reserve_exact(halves.len()).map_err(|_| Failure::out_of_memory("a result"))?;
    values.extend(halves.map(|&[low, high]| f32::from_le_bytes([0, 0, low, high])));
    Ok(Tensor::from_vec(tensor.shape(), values)?)
}

/// Fills the unused bits of each integer such as `i4`, so that it reads right in the next width.
fn extend(element: ElementType, bytes: &mut [u8]) {
    let (bits, is_signed) = match element {
        ElementType::Int(bits @ 2..) | ElementType::Signed(bits) => (bits, true),
        ElementType::Unsigned(bits) => (bits, false),
        _ => return,
    };
    let (width, unused) = (element.bytes(), 64 - bits);
    if usize::from(bits) < 8 * width {
        for value in bytes.chunks_exact_mut(width) {
            let mut word = [0; 8];
            word[..width].copy_from_slice(value);
            let top = u64::from_le_bytes(word) << unused;
            let word = if is_signed { (top as i64 >> unused) as u64 } else { top >> unused };
            value.copy_from_slice(&word.to_le_bytes()[..width]);
        }
    }
}

/// A tensor that nothing else shares, and its description.
struct Memory {
    /// Python may write to its bytes at any time, so they are read only to be copied.
    tensor: Tensor,
    data: *mut u8,
    shape: Vec<i64>,
    strides: Vec<i64>,
}

// SAFETY: `data` points into the tensor, which any thread may hold and drop.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

/// A result, which any library's `from_dlpack` takes without a copy.
#[pyclass(frozen, module = "linsat")]
pub(crate) struct Array(Arc<Memory>);

impl Array {
    fn new(mut tensor: Tensor) -> Outcome<Self> {
        let shape: Vec<_> = tensor.shape().iter().map(|&size| size as i64).collect();
        let mut strides = vec![1_i64; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis].saturating_mul(shape[axis].max(1));
        }
        let (element, bytes) = (tensor.element_type(), tensor.make_mut()?);
        extend(element, bytes);
        Ok(Self(Arc::new(Memory { data: bytes.as_mut_ptr(), tensor, shape, strides })))
    }

    fn copied(&self) -> Outcome<Self> {
        Self::new(self.0.tensor.view().to_tensor()?)
    }

    fn capsule<'py, M: Managed>(
        &self,
        py: Python<'py>,
        flags: u64,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let memory = self.0.clone();
        let tensor = dlpack::Tensor {
            data: memory.data.cast(),
            device: CPU,
            rank: memory.shape.len() as i32,
            element: DataType::holding(memory.tensor.element_type()),
            shape: memory.shape.as_ptr(),
            strides: memory.strides.as_ptr(),
            byte_offset: 0,
        };
        let export =
            Box::new(Export { managed: M::new(tensor, flags, delete::<M>), _memory: memory });
        let pointer = NonNull::from(Box::leak(export)).cast();
        // SAFETY: the pointer is to what the name says, and stays valid until its deleter runs.
        unsafe {
            PyCapsule::new_with_pointer_and_destructor(py, pointer, M::CAPSULE, Some(discard::<M>))
        }
    }
}

#[pymethods]
impl Array {
    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<i64>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        if stream.is_some_and(|stream| stream != -1) {
            return Err(PyValueError::new_err("an array in the CPU's memory has no stream"));
        }
        if dl_device.is_some_and(|device| device != self.__dlpack_device__()) {
            return Err(PyBufferError::new_err("the array can only stay in the CPU's memory"));
        }
        let copy = (copy == Some(true)).then(|| self.copied()).transpose()?;
        let (array, flags) = copy.as_ref().map_or((self, 0), |copy| (copy, IS_COPIED));
        match max_version.is_some_and(|(major, _)| major >= VERSION.major) {
            true => array.capsule::<Versioned>(py, flags),
            false => array.capsule::<Legacy>(py, flags),
        }
    }

    fn __dlpack_device__(&self) -> (i32, i32) {
        (CPU.kind, CPU.id)
    }

    /// The size of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.0.shape)
    }

    /// The type of the elements, as MLIR spells it.
    #[getter]
    fn element_type(&self) -> String {
        self.0.tensor.element_type().to_string()
    }

    fn __repr__(&self) -> String {
        let sizes: String = self.0.shape.iter().map(|size| format!("{size}x")).collect();
        format!("<linsat.Array {sizes}{}>", self.element_type())
    }
}

/// What a consumer holds. The managed tensor comes first, so its address is also this one's.
#[repr(C)]
struct Export<M> {
    managed: M,
    _memory: Arc<Memory>,
}

/// Needs no GIL, as consumers may free a tensor on any thread.
unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: it is the start of a box that `capsule` leaked, and DLPack deletes it once.
    drop(unsafe { Box::from_raw(managed.cast::<Export<M>>()) });
}

unsafe extern "C" fn discard<M: Managed>(capsule: *mut ffi::PyObject) {
    let name = M::CAPSULE.as_ptr();
    // SAFETY: a consumer that takes the tensor over renames the capsule, so this one is unclaimed.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, name) == 1 {
            delete::<M>(ffi::PyCapsule_GetPointer(capsule, name).cast());
        }
    }
}

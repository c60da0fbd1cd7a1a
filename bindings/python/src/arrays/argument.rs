//! A Python value as the argument of a function.

#![allow(unsafe_code)]

use std::{iter, ptr, slice};

use linsat::{ElementType, Signature, Tensor, TensorView};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::dlpack::HOST_DEVICES;
use super::lend::Loan;
use crate::errors::{Failure, Outcome};
use crate::process;

/// An array that Python has lent. It must be dropped with the GIL, and can be read without.
pub(crate) struct Argument {
    element: ElementType,
    shape: Vec<usize>,
    /// Its first element.
    data: *const u8,
    /// The bytes of its elements, were they dense.
    length: usize,
    /// In bytes. `None` if it is dense and in row-major order.
    strides: Option<Vec<isize>>,
    /// Its elements in that order, once they have been gathered.
    dense: Vec<u8>,
    _loan: Loan,
}

// SAFETY: the loan keeps the memory alive, and it is only read. The manual forbids other threads to
// write to an argument during a call, since an index may be checked by one kernel and used by the next.
unsafe impl Send for Argument {}
// SAFETY: as above.
unsafe impl Sync for Argument {}

impl Argument {
    pub(crate) fn all(values: &Bound<'_, PyTuple>, signature: &Signature) -> PyResult<Vec<Self>> {
        let (name, count, given) = (signature.name(), signature.arguments().len(), values.len());
        if count != given {
            let message = format_args!("`@{name}` takes {count} argument(s), not {given}");
            return Err(Failure::invalid(message).into());
        }
        values.iter().enumerate().map(|(at, value)| Self::new(&value, at, signature)).collect()
    }

    /// `value` for the argument `at`. Its type and its shape are left for the library to check.
    pub(crate) fn new(value: &Bound<'_, PyAny>, at: usize, function: &Signature) -> PyResult<Self> {
        let (py, name, types) = (value.py(), function.name(), function.arguments());
        let ty = types.get(at).ok_or_else(|| {
            let count = types.len();
            Failure::invalid(format_args!(
                "`@{name}` takes {count} argument(s), so none is number {at}"
            ))
        })?;
        process::check_exit()?;
        let _busy = process::CONVERSIONS.enter();
        Loan::of(value, ty.element_type()).and_then(Self::over).map_err(|cause| {
            match cause.is_instance_of::<PyException>(py) {
                true => {
                    let cause = cause.value(py);
                    Failure::invalid(format_args!("argument {at} of `@{name}`: {cause}")).into()
                }
                false => cause,
            }
        })
    }

    fn over(loan: Loan) -> PyResult<Self> {
        let (tensor, refusal) = (loan.tensor, PyValueError::new_err::<&str>);
        if !HOST_DEVICES.contains(&tensor.device.kind) {
            return Err(refusal("the array is not in the CPU's memory"));
        }
        let element = (tensor.element.element())
            .ok_or_else(|| refusal("the array's elements are of a type that linsat lacks"))?;
        if tensor.rank < 0 || tensor.rank > 0 && tensor.shape.is_null() {
            return Err(refusal("the array has no shape"));
        }
        let axes = |list: *const i64| match usize::try_from(tensor.rank) {
            // SAFETY: a list that is there has an entry for each axis, and the loan keeps it alive.
            Ok(rank) if !list.is_null() => unsafe { slice::from_raw_parts(list, rank) },
            _ => &[],
        };
        let shape: Vec<_> = axes(tensor.shape).iter().map(|&size| size as usize).collect();
        let length = shape.iter().fold(element.bytes(), |bytes, &size| bytes.saturating_mul(size));
        if isize::try_from(length).is_err() {
            return Err(refusal("the array is too large"));
        }
        if length > 0 && tensor.data.is_null() {
            return Err(refusal("the array has no data"));
        }
        let strides = axes(tensor.strides);
        let in_bytes = |&stride: &i64| (stride as isize).wrapping_mul(element.bytes() as isize);
        let strides = (length > 0 && !is_dense(&shape, strides))
            .then(|| strides.iter().map(in_bytes).collect());
        let data = tensor.data.cast::<u8>().wrapping_add(tensor.byte_offset as usize);
        Ok(Self { element, shape, data, length, strides, dense: Vec::new(), _loan: loan })
    }

    /// Its memory if that is dense and in row-major order, and otherwise a copy that is.
    pub(crate) fn view(&mut self) -> Outcome<TensorView<'_>> {
        if let Some(strides) = &self.strides {
            self.dense = self.gather(strides)?;
        }
        let bytes = if self.strides.is_some() { &self.dense } else { self.in_place() };
        Ok(TensorView::new(self.element, &self.shape, bytes)?)
    }

    pub(crate) fn to_tensor(&self) -> Outcome<Tensor> {
        Ok(match &self.strides {
            Some(strides) => Tensor::from_bytes(self.element, &self.shape, &self.gather(strides)?),
            None => Tensor::from_bytes(self.element, &self.shape, self.in_place()),
        }?)
    }

    fn in_place(&self) -> &[u8] {
        if self.length == 0 || self.strides.is_some() {
            return &[];
        }
        // SAFETY: a dense array has that many bytes, and the loan keeps them alive.
        unsafe { slice::from_raw_parts(self.data, self.length) }
    }

    /// The elements of an array that has some, and at least one axis.
    fn gather(&self, strides: &[isize]) -> Outcome<Vec<u8>> {
        let mut dense = Vec::new();
        dense.try_reserve_exact(self.length).map_err(|_| Failure::out_of_memory("an argument"))?;
        dense.resize(self.length, 0);
        let (last, width) = (self.shape.len() - 1, self.element.bytes());
        let copy = match width {
            1 => copy_row::<1>,
            2 => copy_row::<2>,
            4 => copy_row::<4>,
            _ => copy_row::<8>,
        };
        let (mut index, mut source) = (vec![0; last], self.data);
        for row in dense.chunks_exact_mut(self.shape[last] * width) {
            // SAFETY: `source` is the start of the row at `index`, which lies within the shape.
            unsafe { copy(source, strides[last], row) };
            for axis in (0..last).rev() {
                index[axis] += 1;
                source = source.wrapping_offset(strides[axis]);
                if index[axis] < self.shape[axis] {
                    break;
                }
                source = source.wrapping_offset(-strides[axis] * index[axis] as isize);
                index[axis] = 0;
            }
        }
        Ok(dense)
    }
}

/// Whether `strides`, which may be none, are those of row-major order wherever they matter.
fn is_dense(shape: &[usize], strides: &[i64]) -> bool {
    let mut expected = 1;
    iter::zip(shape, strides).rev().all(|(&size, &stride)| {
        let fits = size == 1 || stride == expected;
        expected *= size as i64;
        fits
    })
}

/// # Safety
/// As many elements as `row` holds must be readable, from `source` on and `stride` bytes apart.
unsafe fn copy_row<const WIDTH: usize>(source: *const u8, stride: isize, row: &mut [u8]) {
    // SAFETY: promised by the caller. An array of bytes needs no alignment.
    unsafe {
        if stride == WIDTH as isize {
            return ptr::copy_nonoverlapping(source, row.as_mut_ptr(), row.len());
        }
        for (at, element) in row.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            *element = source.offset(stride * at as isize).cast::<[u8; WIDTH]>().read();
        }
    }
}

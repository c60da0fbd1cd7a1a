//! Tensors under construction, and walks over their indices.

use crate::ir::{ElementType, Scalar, Tensor, VectorType};
use crate::{Error, Result};

/// A tensor whose elements can still change.
pub(super) struct Array {
    element: ElementType,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Array {
    pub(super) fn copy_of(tensor: &Tensor) -> Result<Self> {
        let (mut bytes, count) = (Vec::new(), tensor.as_bytes().len());
        bytes
            .try_reserve_exact(count)
            .map_err(|_| Error::runtime(format!("out of memory: a tensor needs {count} bytes")))?;
        bytes.extend_from_slice(tensor.as_bytes());
        Ok(Self { element: tensor.element_type(), shape: tensor.shape().to_vec(), bytes })
    }

    #[inline]
    pub(super) fn get(&self, position: usize) -> Scalar {
        Scalar::load(self.element, &self.bytes, position)
    }

    #[inline]
    pub(super) fn set(&mut self, position: usize, value: Scalar) {
        value.store(&mut self.bytes, position);
    }

    pub(super) fn finish(self) -> Result<Tensor> {
        Tensor::from_bytes(self.element, &self.shape, &self.bytes)
    }
}

/// Calls `visit` on each index of `shape`, in row-major order.
pub(super) fn for_each_index(
    shape: &[usize],
    mut visit: impl FnMut(&[usize]) -> Result<()>,
) -> Result<()> {
    if shape.contains(&0) {
        return Ok(());
    }
    let mut index = vec![0; shape.len()];
    'indices: loop {
        visit(&index)?;
        for (at, &size) in index.iter_mut().zip(shape).rev() {
            *at += 1;
            if *at < size {
                continue 'indices;
            }
            *at = 0;
        }
        return Ok(());
    }
}

/// The tensor whose element at each index is `value(index)`.
pub(super) fn tabulate(
    element: ElementType,
    shape: &[usize],
    mut value: impl FnMut(&[usize]) -> Result<Scalar>,
) -> Result<Tensor> {
    Tensor::build(element, shape, |bytes| {
        let mut position = 0;
        for_each_index(shape, |index| {
            value(index)?.store(bytes, position);
            position += 1;
            Ok(())
        })
    })
}

pub(super) fn zeros(element: ElementType, shape: &[usize]) -> Result<Tensor> {
    Tensor::build(element, shape, |_| Ok(()))
}

/// The row-major position of an index that lies within `shape`.
pub(super) fn position(shape: &[usize], index: impl IntoIterator<Item = usize>) -> usize {
    shape.iter().zip(index).fold(0, |position, (size, at)| position * size + at)
}

/// The element at an index that lies within the tensor.
pub(super) fn element_at(tensor: &Tensor, index: impl IntoIterator<Item = usize>) -> Scalar {
    tensor.get(position(tensor.shape(), index))
}

/// The row-major position of an index that the program computed.
pub(super) fn checked_position(shape: &[usize], index: &[i64]) -> Result<usize> {
    expect_within(shape, index)?;
    Ok(position(shape, index.iter().map(|&at| at as usize)))
}

pub(super) fn expect_within(shape: &[usize], index: &[i64]) -> Result<()> {
    if shape.iter().zip(index).all(|(&size, &at)| usize::try_from(at).is_ok_and(|at| at < size)) {
        return Ok(());
    }
    Err(Error::runtime(format!("index {index:?} is out of bounds for shape {shape:?}")))
}

/// The sizes that the program computed, none of which may be negative.
pub(super) fn checked_sizes(sizes: impl IntoIterator<Item = i64>) -> Result<Vec<usize>> {
    let checked = |size| {
        usize::try_from(size).map_err(|_| Error::runtime(format!("size {size} is negative")))
    };
    sizes.into_iter().map(checked).collect()
}

/// The sum or the product of `sizes`, by `combine` from `identity`, which must fit an `index`.
pub(super) fn combined_size(
    sizes: &[usize],
    identity: usize,
    combine: fn(usize, usize) -> usize,
) -> Result<usize> {
    let size = sizes.iter().copied().fold(identity, combine);
    if isize::try_from(size).is_ok() {
        return Ok(size);
    }
    Err(Error::runtime(format!("an axis made of sizes {sizes:?} is too large")))
}

/// Checks that two shapes that an op needs to be equal are.
pub(super) fn expect_shape(found: &[usize], expected: &[usize]) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::runtime(format!("an operand has shape {found:?}, expected {expected:?}")))
}

/// `shape` in the form that types hold it in.
pub(super) fn to_static(shape: &[usize]) -> Vec<Option<u64>> {
    shape.iter().map(|&size| Some(size as u64)).collect()
}

/// The shape of a vector, with a `vscale` of 1.
pub(super) fn lanes(vector: &VectorType) -> Vec<usize> {
    vector.shape.iter().map(|&size| size as usize).collect()
}

/// The inverse of [`to_static`].
pub(super) fn from_static(shape: &[Option<u64>]) -> Vec<usize> {
    shape.iter().flatten().map(|&size| size as usize).collect()
}

/// Calls `visit` on the positions of each line of elements along `axis`, in row-major order.
pub(super) fn for_each_line(
    shape: &[usize],
    axis: usize,
    mut visit: impl FnMut(&[usize]) -> Result<()>,
) -> Result<()> {
    if shape.contains(&0) {
        return Ok(());
    }
    let mut starts = shape.to_vec();
    starts[axis] = 1;
    let stride: usize = shape[axis + 1..].iter().product();
    for_each_index(&starts, |start| {
        let start = position(shape, start.iter().copied());
        visit(&(0..shape[axis]).map(|step| start + step * stride).collect::<Vec<_>>())
    })
}

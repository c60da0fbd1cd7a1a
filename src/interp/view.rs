//! Memrefs: where each element, and each lane of one, lies in a buffer.

use std::cell::Cell;
use std::iter::zip;
use std::rc::Rc;

use super::array::{expect_shape, expect_within, for_each_index, lanes, tabulate};
use super::buffer::{Address, Buffer, Lifetime};
use super::machine::Datum;
use crate::ir::{ElementType, MemRefType, Tensor, Type};
use crate::{Error, Result};

/// A number or a vector, as memory holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Element {
    pub(super) number: ElementType,
    /// The shape of a vector.
    pub(super) lanes: Option<Vec<usize>>,
}

impl Element {
    pub(super) fn of(ty: &Type) -> Self {
        let lanes = ty.as_vector().map(lanes);
        Self { number: ty.element().expect("a memref holds numbers or vectors"), lanes }
    }

    pub(super) fn shape(&self) -> &[usize] {
        self.lanes.as_deref().unwrap_or_default()
    }

    /// LLVM packs the lanes of a row, and pads it to a power of two.
    fn row_bytes(&self) -> usize {
        let bits = self.shape().last().unwrap_or(&1) * self.number.bits() as usize;
        bits.div_ceil(8).next_power_of_two()
    }

    pub(super) fn bytes(&self) -> usize {
        self.shape().iter().rev().skip(1).product::<usize>() * self.row_bytes()
    }

    /// How far a lane lies from the first.
    pub(super) fn lane(&self, index: &[usize]) -> Address {
        let Some((column, row)) = index.split_last() else { return 0 };
        let row = zip(row, self.shape()).fold(0, |row, (at, size)| row * size + at);
        (8 * row * self.row_bytes() + column * self.number.bits() as usize) as Address
    }
}

/// The value of a memref. The offset and the strides count elements.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub(super) buffer: Rc<Buffer>,
    /// Where the offset counts from. Only a `memref.view` moves it.
    pub(super) base: Address,
    pub(super) offset: i64,
    pub(super) sizes: Vec<usize>,
    pub(super) strides: Vec<i64>,
    pub(super) element: Element,
}

pub(super) fn row_major(sizes: &[usize]) -> Vec<i64> {
    let product =
        |sizes: &[usize]| sizes.iter().fold(1, |n: i64, &size| n.wrapping_mul(size as i64));
    (1..=sizes.len()).map(|next| product(&sizes[next..])).collect()
}

impl View {
    /// New memory. What the layout of `ty` leaves open is as in row-major order.
    pub(super) fn allocate(ty: &MemRefType, sizes: Vec<usize>, lifetime: Lifetime) -> Result<Self> {
        let (layout, element) = (ty.strided(), Element::of(&ty.element));
        // A dynamic stride must clear all that the axes after it reach.
        let (mut strides, mut reach) = (vec![0; sizes.len()], 1_i64);
        for (axis, &size) in sizes.iter().enumerate().rev() {
            strides[axis] = layout.strides[axis].unwrap_or(reach);
            reach =
                reach.saturating_add(strides[axis].max(0).saturating_mul(size as i64 - 1)).max(0);
        }
        let offset = layout.offset.unwrap_or(0);
        let count = if sizes.contains(&0) { 0 } else { reach.saturating_add(offset.max(0)) };
        let bytes = (count as usize).saturating_mul(element.bytes());
        let buffer = Rc::new(Buffer::zeroed(bytes, lifetime)?);
        Ok(Self { buffer, base: 0, offset, sizes, strides, element })
    }

    /// The elements of `tensor`, which are copied when one is written.
    pub(super) fn sharing(tensor: Tensor, lifetime: Lifetime) -> Self {
        let (sizes, number) = (tensor.shape().to_vec(), tensor.element_type());
        let (strides, element) = (row_major(&sizes), Element { number, lanes: None });
        let buffer = Rc::new(Buffer::sharing(tensor, lifetime));
        Self { buffer, base: 0, offset: 0, sizes, strides, element }
    }

    /// A memref of type `ty` that holds the numbers of `tensor`.
    pub(super) fn holding(ty: &MemRefType, tensor: &Tensor, lifetime: Lifetime) -> Result<Self> {
        if ty.layout.is_none() && ty.element.as_scalar().is_some() {
            return Self::sharing(tensor.clone(), lifetime).of_type(ty);
        }
        let sizes = tensor.shape().iter().copied().take(ty.shape.len()).collect();
        // It has to be written before it can be constant.
        let lifetime = if let Lifetime::Constant = lifetime { Lifetime::Global } else { lifetime };
        let view = Self::allocate(ty, sizes, lifetime)?.of_type(ty)?;
        view.assign(tensor).map(|()| view)
    }

    /// The same memref, once it is checked against all that `ty` says of it.
    pub(super) fn of_type(mut self, ty: &MemRefType) -> Result<Self> {
        let layout = ty.strided();
        let mut fits =
            self.element == Element::of(&ty.element) && self.sizes.len() == ty.shape.len();
        let is_empty = self.sizes.contains(&0);
        fits &= is_empty || layout.offset.is_none_or(|offset| offset == self.offset);
        for axis in 0..if fits { self.sizes.len() } else { 0 } {
            let (size, stride) = (self.sizes[axis], &mut self.strides[axis]);
            // The stride of an axis with one position means nothing, so the type may name any.
            if size == 1 || is_empty {
                *stride = layout.strides[axis].unwrap_or(*stride);
            }
            fits &= ty.shape[axis].is_none_or(|expected| expected == size as u64)
                && layout.strides[axis].is_none_or(|expected| expected == *stride);
        }
        if fits {
            return Ok(self);
        }
        let Self { sizes, strides, offset, element, .. } = self;
        Err(Error::runtime(format!(
            "expected {}, found {} with sizes {sizes:?}, strides {strides:?} and offset {offset}",
            Type::MemRef(ty.clone().into()),
            element.number,
        )))
    }

    /// How many elements after the base the one at `index` lies.
    pub(super) fn position(&self, index: impl IntoIterator<Item = i64>) -> i64 {
        let terms = zip(index, &self.strides).map(|(at, &stride)| at.saturating_mul(stride));
        terms.fold(self.offset, i64::saturating_add)
    }

    /// Where the element at `index` lies, or would if the axes went that far.
    pub(super) fn address(&self, index: impl IntoIterator<Item = i64>) -> Address {
        self.base + 8 * Address::from(self.position(index)) * self.element.bytes() as Address
    }

    /// Where a number lies, given its index in [`Self::shape`].
    fn number(&self, index: &[usize]) -> Address {
        let (outer, lane) = index.split_at(self.sizes.len());
        self.address(outer.iter().map(|&at| at as i64)) + self.element.lane(lane)
    }

    /// The axes of the memref, and then those of its vectors.
    fn shape(&self) -> Vec<usize> {
        [&self.sizes, self.element.shape()].concat()
    }

    /// The memref without axes that holds the element at `index`.
    fn at(&self, index: &[i64]) -> Result<Self> {
        expect_within(&self.sizes, index)?;
        let (offset, element) = (self.position(index.iter().copied()), self.element.clone());
        let buffer = self.buffer.clone();
        Ok(Self {
            buffer,
            base: self.base,
            offset,
            sizes: Vec::new(),
            strides: Vec::new(),
            element,
        })
    }

    pub(super) fn load(&self, index: &[i64]) -> Result<Datum> {
        let place = self.at(index)?;
        Ok(match self.element.lanes {
            None => self.buffer.read(self.element.number, place.number(&[]))?.into(),
            Some(_) => place.to_tensor()?.into(),
        })
    }

    pub(super) fn store(&self, index: &[i64], value: &Datum) -> Result<()> {
        let place = self.at(index)?;
        match value {
            Datum::Tensor(vector) => place.assign(vector),
            _ => self.buffer.write(place.number(&[]), value.as_scalar()?),
        }
    }

    pub(super) fn to_tensor(&self) -> Result<Tensor> {
        let number = self.element.number;
        tabulate(number, &self.shape(), |index| self.buffer.read(number, self.number(index)))
    }

    /// Writes every number of `tensor`.
    pub(super) fn assign(&self, tensor: &Tensor) -> Result<()> {
        expect_shape(tensor.shape(), &self.shape())?;
        let mut position = 0;
        for_each_index(tensor.shape(), |index| {
            position += 1;
            self.buffer.write(self.number(index), tensor.get(position - 1))
        })
    }

    /// The pointer that the program sees. Each buffer takes the next of the `given` ones, so that
    /// they are aligned, far apart, and the same in each run.
    pub(super) fn pointer(&self, given: &Cell<u64>) -> u64 {
        let next = || {
            given.set(given.get() + 1);
            given.get() << 32
        };
        self.buffer.pointer.get_or_init(next).wrapping_add((self.base / 8) as u64)
    }
}

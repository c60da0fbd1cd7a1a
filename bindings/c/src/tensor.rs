//! Tensors as C describes them.

use std::ffi::c_void;

use linsat::{ElementType, TensorView};

use crate::boundary::{Result, array};
use crate::error::Error;

/// `f16`, `f32` or `f64`.
pub const LINSAT_FLOAT: u32 = 1;
/// `bf16`.
pub const LINSAT_BFLOAT: u32 = 2;
/// A signless integer, such as `i32`. With 1 bit it is a `bool`.
pub const LINSAT_INT: u32 = 3;
/// Such as `si32`.
pub const LINSAT_SIGNED: u32 = 4;
/// Such as `ui8`.
pub const LINSAT_UNSIGNED: u32 = 5;
/// `index`, which has 64 bits.
pub const LINSAT_INDEX: u32 = 6;

/// Elements in row-major order, each in 1, 2, 4 or 8 bytes. It owns nothing.
#[repr(C)]
pub struct Tensor {
    /// `LINSAT_FLOAT` or one of its kin.
    pub kind: u32,
    /// The width of an element.
    pub bits: u32,
    /// 0 for a scalar.
    pub rank: usize,
    /// `rank` sizes.
    pub shape: *const usize,
    /// It may be null if there are no elements.
    pub data: *const c_void,
}

impl Tensor {
    pub(crate) fn new(element: ElementType, shape: &[usize], data: *const u8) -> Result<Self> {
        let (kind, bits) = match element {
            ElementType::F16 => (LINSAT_FLOAT, 16),
            ElementType::F32 => (LINSAT_FLOAT, 32),
            ElementType::F64 => (LINSAT_FLOAT, 64),
            ElementType::BF16 => (LINSAT_BFLOAT, 16),
            ElementType::Int(bits) => (LINSAT_INT, bits.into()),
            ElementType::Signed(bits) => (LINSAT_SIGNED, bits.into()),
            ElementType::Unsigned(bits) => (LINSAT_UNSIGNED, bits.into()),
            ElementType::Index => (LINSAT_INDEX, 64),
            other => return Err(Error::invalid(&format!("C has no name for `{other}`"))),
        };
        Ok(Self { kind, bits, rank: shape.len(), shape: shape.as_ptr(), data: data.cast() })
    }

    fn element(&self) -> Result<ElementType> {
        Ok(match (self.kind, self.bits) {
            (LINSAT_FLOAT, 16) => ElementType::F16,
            (LINSAT_FLOAT, 32) => ElementType::F32,
            (LINSAT_FLOAT, 64) => ElementType::F64,
            (LINSAT_BFLOAT, 16) => ElementType::BF16,
            (LINSAT_INT, bits @ 1..=64) => ElementType::Int(bits as u8),
            (LINSAT_SIGNED, bits @ 1..=64) => ElementType::Signed(bits as u8),
            (LINSAT_UNSIGNED, bits @ 1..=64) => ElementType::Unsigned(bits as u8),
            (LINSAT_INDEX, 64) => ElementType::Index,
            (kind, bits) => {
                return Err(Error::invalid(&format!("no element has kind {kind} and {bits} bits")));
            }
        })
    }

    /// # Safety
    /// Each pointer is null, or leads to as much as the other fields say.
    pub(crate) unsafe fn view(&self) -> Result<TensorView<'_>> {
        let element = self.element()?;
        // SAFETY: promised by the caller.
        let shape = unsafe { array(self.shape, self.rank, "shape") }?;
        let width = self.bits.div_ceil(8).next_power_of_two() as usize;
        let length = shape.iter().fold(width, |bytes, &size| bytes.saturating_mul(size));
        // SAFETY: as above.
        Ok(TensorView::new(element, shape, unsafe { array(self.data.cast(), length, "data") }?)?)
    }
}

//! Numbers of any element type.

use std::fmt;

use half::{bf16, f16};

use super::ElementType;

/// One number, held by its bits: `0.0` and `-0.0` differ, and a NaN equals itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Scalar {
    element: ElementType,
    /// Zero above the type's width.
    bits: u64,
}

impl Scalar {
    /// Keeps the low bits that the type has room for.
    pub(crate) fn from_bits(element: ElementType, bits: u64) -> Self {
        Self { element, bits: bits & (u64::MAX >> (64 - element.bits())) }
    }

    /// `value` wrapped to an integer type, or rounded to a float type.
    pub(crate) fn int(element: ElementType, value: i64) -> Self {
        if element.is_float() {
            Self::float(element, value as f64)
        } else {
            Self::from_bits(element, value as u64)
        }
    }

    /// `value` rounded to a float type, or truncated to an integer type.
    pub(crate) fn float(element: ElementType, value: f64) -> Self {
        let bits = match element {
            ElementType::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            ElementType::BF16 => bf16::from_f32(round_to_odd(value)).to_bits().into(),
            ElementType::F32 => (value as f32).to_bits().into(),
            ElementType::F64 => value.to_bits(),
            _ => value as i64 as u64,
        };
        Self::from_bits(element, bits)
    }

    pub(crate) fn index(value: i64) -> Self {
        Self::int(ElementType::Index, value)
    }

    pub(crate) fn bool(value: bool) -> Self {
        Self::from_bits(ElementType::BOOL, value.into())
    }

    /// The integer zero, or `+0.0`.
    pub(crate) fn zero(element: ElementType) -> Self {
        Self::from_bits(element, 0)
    }

    pub(crate) fn element(self) -> ElementType {
        self.element
    }

    /// The bits, which for an integer are its unsigned value.
    pub(crate) fn bits(self) -> u64 {
        self.bits
    }

    /// The bits as a two's complement integer. `true` is -1.
    pub(crate) fn signed(self) -> i64 {
        let unused = 64 - self.element.bits();
        (self.bits << unused) as i64 >> unused
    }

    /// The number itself: exact for floats. `true` is 1, and other signless integers are signed.
    pub(crate) fn to_f64(self) -> f64 {
        match self.element {
            ElementType::F16 => f16::from_bits(self.bits as u16).to_f64(),
            ElementType::BF16 => bf16::from_bits(self.bits as u16).to_f64(),
            ElementType::F32 => f32::from_bits(self.bits as u32).into(),
            ElementType::F64 => f64::from_bits(self.bits),
            ElementType::BOOL | ElementType::Unsigned(_) => self.bits as f64,
            _ => self.signed() as f64,
        }
    }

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

/// Narrows to `f32` with a sticky last bit, so that rounding again to 16 bits rounds only once.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element {
            ElementType::F64 => write!(f, "{:?}", self.to_f64()),
            element if element.is_float() => write!(f, "{:?}", self.to_f64() as f32),
            ElementType::BOOL | ElementType::Unsigned(_) => self.bits.fmt(f),
            _ => self.signed().fmt(f),
        }
    }
}

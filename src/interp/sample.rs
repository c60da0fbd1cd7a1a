//! Random values on which to compare two programs.

use fastrand::Rng;

use crate::Result;
use crate::ir::{ElementType, FpMode, Scalar, Tensor};

/// Which numbers a test draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sample {
    /// Floats between -1 and 1, and small integers.
    Ordinary,
    /// Floats between 0 and 1, and integers from 1 up: safe under a root or as a divisor.
    Positive,
    /// Ordinary numbers mixed with the worst that the mode still makes a promise about.
    Hostile(FpMode),
}

impl Sample {
    pub(crate) fn tensor(
        self,
        rng: &mut Rng,
        element: ElementType,
        shape: &[usize],
    ) -> Result<Tensor> {
        // One NaN hides all else in a sum, so some tensors get few special values, or none.
        let share = [0.0, 0.05, 0.3, 1.0][rng.usize(..4)];
        Tensor::generate(element, shape, |_| match self {
            Self::Hostile(fp) if rng.f64() < share => special(rng, element, fp),
            Self::Positive if element.is_float() => Scalar::float(element, 1.0 - rng.f64()),
            Self::Positive => Scalar::int(element, rng.i64(1..=4)),
            _ if element.is_float() => Scalar::float(element, 2.0 * rng.f64() - 1.0),
            _ => Scalar::int(element, rng.i64(-4..=5)),
        })
    }
}

fn special(rng: &mut Rng, element: ElementType, fp: FpMode) -> Scalar {
    let sign_bit = 1 << (element.bits() - 1);
    if !element.is_float() {
        let width = element.bits().into();
        let bits = [0, 1, u64::MAX, sign_bit, sign_bit - 1, width - 1, width, rng.u64(..)];
        return Scalar::from_bits(element, bits[rng.usize(..bits.len())]);
    }
    let float = |value| Scalar::float(element, value).bits();
    let infinity = float(f64::INFINITY);
    let (largest, smallest) = (infinity - 1, 1);
    let magnitudes =
        [0, float(1.0), float(2.0), infinity, float(f64::NAN), largest, smallest, rng.u64(..)];
    let count = match fp {
        FpMode::Strict => magnitudes.len(),
        // At the ends of the range, any change of rounding can overflow or underflow.
        FpMode::Relaxed => 5,
        FpMode::Fast => 3,
    };
    let sign = if rng.bool() { sign_bit } else { 0 };
    Scalar::from_bits(element, magnitudes[rng.usize(..count)] | sign)
}

//! Whether two results are the same, as far as a floating-point mode promises.

use std::fmt;

use crate::ir::{ElementType, FpMode, Scalar, Tensor, Type};

/// How a result differs from the one expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Difference {
    Type { expected: Type, actual: Type },
    Element { index: Vec<usize>, expected: Scalar, actual: Scalar },
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type { expected, actual } => write!(f, "expected {expected}, found {actual}"),
            Self::Element { index, expected, actual } => {
                write!(f, "expected {expected}, found {actual}")?;
                if index.is_empty() { Ok(()) } else { write!(f, " at {index:?}") }
            }
        }
    }
}

/// The first place where `actual` strays further from `expected` than `fp` allows.
pub(crate) fn difference(expected: &Tensor, actual: &Tensor, fp: FpMode) -> Option<Difference> {
    difference_at_scale(expected, actual, fp, 0.0)
}

/// As [`difference`], for results computed from numbers as large as `scale`, whose rounding errors
/// remain when the numbers themselves cancel.
pub(crate) fn difference_at_scale(
    expected: &Tensor,
    actual: &Tensor,
    fp: FpMode,
    scale: f64,
) -> Option<Difference> {
    if expected == actual {
        return None;
    } else if expected.ty() != actual.ty() {
        return Some(Difference::Type { expected: expected.ty(), actual: actual.ty() });
    }
    let scale = typical_size(expected).max(scale);
    let mut position =
        (0..expected.len()).find(|&at| !agree(expected.get(at), actual.get(at), fp, scale))?;
    let mut index = expected.shape().to_vec();
    let (expected, actual) = (expected.get(position), actual.get(position));
    for slot in index.iter_mut().rev() {
        (*slot, position) = (position % *slot, position / *slot);
    }
    Some(Difference::Element { index, expected, actual })
}

fn agree(expected: Scalar, actual: Scalar, fp: FpMode, scale: f64) -> bool {
    let (a, b) = (expected.to_f64(), actual.to_f64());
    match fp {
        _ if expected == actual || (a.is_nan() && b.is_nan()) => true,
        _ if !expected.element().is_float() => false,
        FpMode::Strict => false,
        FpMode::Fast if !a.is_finite() => true,
        FpMode::Relaxed | FpMode::Fast => error(a, b, scale) <= tolerance(expected.element(), fp),
    }
}

/// Wide enough for regrouped sums of thousands of terms, and too narrow for a lost digit of type.
fn tolerance(element: ElementType, fp: FpMode) -> f64 {
    // Winograd's larger tiles lose about one more decimal digit.
    let lost = if fp == FpMode::Fast { 10.0 } else { 1.0 };
    match element {
        ElementType::F64 => 1e-11 * lost,
        ElementType::F16 => 3e-2,
        ElementType::BF16 => 2e-1,
        _ => 2e-4 * lost,
    }
}

fn error(expected: f64, actual: f64, scale: f64) -> f64 {
    match (expected.is_finite(), actual.is_finite()) {
        (true, true) if expected != actual => {
            ((expected - actual).abs() / (expected.abs() + scale)).min(f64::MAX)
        }
        // Regrouping may turn an infinity into a NaN, but neither into a number.
        (true, true) | (false, false) => 0.0,
        _ => f64::MAX,
    }
}

/// The root mean square of the finite elements.
pub(crate) fn typical_size(tensor: &Tensor) -> f64 {
    let values = (0..tensor.len()).map(|at| tensor.get(at).to_f64());
    let norm = values.filter(|x| x.is_finite()).fold(0.0, f64::hypot);
    norm / (tensor.len().max(1) as f64).sqrt()
}

impl Tensor {
    /// Whether an optimization in mode `fp` may have turned `expected` into this result.
    ///
    /// ```
    /// use linsat::{FpMode, Tensor};
    ///
    /// let expected = Tensor::from_f32(&[2], &[1.0, 0.0])?;
    /// let rounded = Tensor::from_f32(&[2], &[1.000_001, -0.0])?;
    /// assert!(rounded.agrees_with(&expected, FpMode::Relaxed));
    /// assert!(!rounded.agrees_with(&expected, FpMode::Strict));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    pub fn agrees_with(&self, expected: &Self, fp: FpMode) -> bool {
        difference(expected, self, fp).is_none()
    }

    /// The largest error in an element, over its expected size plus the typical size of all.
    ///
    /// It is `f64::MAX` if the types differ, if integers do, or if an element is finite in one
    /// tensor alone.
    pub fn relative_error(&self, expected: &Self) -> f64 {
        if self == expected {
            return 0.0;
        } else if self.ty() != expected.ty() || !self.element_type().is_float() {
            return f64::MAX;
        }
        let scale = typical_size(expected);
        let error = |at| error(expected.get(at).to_f64(), self.get(at).to_f64(), scale);
        (0..self.len()).map(error).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::FpMode::{Fast, Relaxed, Strict};

    fn tensor(values: &[f32]) -> Tensor {
        Tensor::from_f32(&[values.len()], values).unwrap()
    }

    #[test]
    fn each_mode_allows_what_it_says_and_no_more() {
        let (nan, infinity) = (f32::NAN, f32::INFINITY);
        let cases: [(&[f32], &[f32], _); 10] = [
            (&[nan, 1.0], &[-nan, 1.0], Some(Strict)),
            (&[], &[], Some(Strict)),
            (&[0.0], &[-0.0], Some(Relaxed)),
            (&[1.0, 0.0], &[1.000_001, 1e-7], Some(Relaxed)),
            (&[infinity, 1.0], &[nan, 1.0], Some(Relaxed)),
            (&[nan, 1.0], &[0.0, 1.0], Some(Fast)),
            (&[0.0, 1.0], &[nan, 1.0], None),
            (&[1.0, 0.0], &[1.01, 0.0], None),
            (&[0.0], &[1.0], None),
            (&[1.0], &[1.0, 1.0], None),
        ];
        for (expected, actual, strictest) in cases {
            let (expected, actual) = (tensor(expected), tensor(actual));
            let mode =
                [Strict, Relaxed, Fast].into_iter().find(|&fp| actual.agrees_with(&expected, fp));
            assert_eq!(mode, strictest, "{expected:?} and {actual:?}");
            assert_eq!(actual.relative_error(&expected) < 2e-4, mode.is_some_and(|fp| fp < Fast));
        }
    }

    #[test]
    fn integers_are_exact_and_the_place_is_named() {
        let tensor = |last| {
            let value = |at| Scalar::index(if at == 5 { last } else { i64::MAX });
            Tensor::generate(ElementType::Index, &[2, 3], value).unwrap()
        };
        let found = difference(&tensor(7), &tensor(8), Fast).unwrap();
        assert_eq!(found.to_string(), "expected 7, found 8 at [1, 2]");
    }
}

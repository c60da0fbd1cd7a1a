//! The types of generated values, and the numbers that fill them.

use std::fmt;

use fastrand::Rng;
use half::{bf16, f16};
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Int(u32),
    Index,
    F16,
    BF16,
    F32,
    F64,
}

use Element::*;

pub(crate) const BOOL: Element = Int(1);
pub(crate) const ELEMENTS: [Element; 10] =
    [BOOL, Int(8), Int(16), Int(32), Int(64), Index, F16, BF16, F32, F64];

impl Element {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Int(bits) => bits,
            F16 | BF16 => 16,
            F32 => 32,
            Index | F64 => 64,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        !matches!(self, Int(_) | Index)
    }

    /// The type that holds the same bits as an integer.
    pub(crate) fn as_integer(self) -> Self {
        if self.is_float() { Int(self.bits()) } else { self }
    }

    /// The bits of `value` in this type.
    pub(crate) fn encode(self, value: f64) -> u64 {
        match self {
            F16 => f16::from_f64(value).to_bits().into(),
            BF16 => bf16::from_f64(value).to_bits().into(),
            F32 => (value as f32).to_bits().into(),
            F64 => value.to_bits(),
            _ => value as i64 as u64,
        }
    }

    /// The bits of a number, which is at an edge of the type with the given `chance`.
    pub(crate) fn sample(self, rng: &mut Rng, chance: f64) -> u64 {
        let sign = 1 << (self.bits() - 1);
        match (self.is_float(), rng.f64() < chance) {
            (false, false) => rng.i64(-100..100) as u64,
            (false, true) => [0, 1, u64::MAX, sign, sign - 1, rng.u64(..)][rng.usize(..6)],
            (true, false) => self.encode(16.0 * rng.f64() - 8.0),
            (true, true) => {
                let [infinity, nan, tie] = [f64::INFINITY, f64::NAN, 2.5].map(|x| self.encode(x));
                let edges = [0, 0, 1, infinity - 1, infinity, nan, tie, rng.u64(..infinity)];
                edges[rng.usize(..edges.len())] | if rng.bool() { sign } else { 0 }
            }
        }
    }

    /// The text of the number with these `bits`.
    pub(crate) fn literal(self, bits: u64) -> String {
        let unused = 64 - self.bits();
        match self {
            BOOL => (bits & 1 == 1).to_string(),
            Int(_) | Index => ((bits << unused) as i64 >> unused).to_string(),
            _ => format!("{bits:#x}"),
        }
    }

    /// `dense<...>` for an array of this shape.
    pub(crate) fn dense(self, shape: &[usize], numbers: &[u64]) -> String {
        let mut items = numbers.iter().map(|&bits| self.literal(bits)).collect_vec();
        for &size in shape.iter().rev() {
            items = items.chunks(size).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        format!("dense<{}>", items[0])
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Index => f.write_str("index"),
            BF16 => f.write_str("bf16"),
            Int(bits) => write!(f, "i{bits}"),
            _ => write!(f, "f{}", self.bits()),
        }
    }
}

/// A number or a vector.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Type {
    pub(crate) element: Element,
    pub(crate) shape: Vec<usize>,
    pub(crate) is_vector: bool,
    /// Whether the last axis is scalable. LLVM has no type in which another one is.
    pub(crate) scalable: bool,
}

impl Type {
    pub(crate) fn scalar(element: Element) -> Self {
        Self { is_vector: false, ..Self::vector([], element) }
    }

    pub(crate) fn vector(shape: impl Into<Vec<usize>>, element: Element) -> Self {
        Self { element, shape: shape.into(), is_vector: true, scalable: false }
    }

    /// A vector, or a number if `shape` is empty.
    pub(crate) fn shaped(shape: impl Into<Vec<usize>>, element: Element) -> Self {
        let vector = Self::vector(shape, element);
        Self { is_vector: vector.rank() > 0, ..vector }
    }

    pub(crate) fn of(&self, element: Element) -> Self {
        Self { element, ..self.clone() }
    }

    /// A vector of another shape, whose last axis is scalable if this one's is.
    pub(crate) fn reshaped(&self, shape: impl Into<Vec<usize>>) -> Self {
        let vector = Self::vector(shape, self.element);
        Self { scalable: self.scalable && vector.rank() > 0, ..vector }
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The attributes of a transfer of this vector that stays within its base.
    pub(crate) fn in_bounds(&self) -> String {
        format!("{{in_bounds = {:?}}}", vec![true; self.rank()])
    }

    pub(crate) fn lanes(&self) -> usize {
        self.shape.iter().product()
    }
}

/// `4x2x`.
pub(crate) fn sizes(shape: &[usize]) -> String {
    shape.iter().map(|size| format!("{size}x")).collect()
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape.split_last() {
            _ if !self.is_vector => self.element.fmt(f),
            Some((last, rest)) if self.scalable => {
                write!(f, "vector<{}[{last}]x{}>", sizes(rest), self.element)
            }
            _ => write!(f, "vector<{}{}>", sizes(&self.shape), self.element),
        }
    }
}

/// Displays as its name.
#[derive(Clone)]
pub(crate) struct Value {
    pub(crate) name: String,
    pub(crate) ty: Type,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

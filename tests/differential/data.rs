//! The numbers that constants hold and that programs run on.

use fastrand::Rng;
use half::{bf16, f16};
use itertools::Itertools;
use linsat::{ElementType, Tensor};

use crate::program::Argument;
use crate::types::{BOOL, Format, Size, Symbols};

/// What an argument may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Any,
    Size(Size),
    /// Integers from `least` to `most`. In a faulty run, one element is `bad`.
    Between {
        least: i64,
        most: i64,
        bad: i64,
    },
    /// Anything. In a faulty run, its first axis is one too long.
    Misfit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavor {
    /// Small whole numbers, whose sums and products come out the same in any order.
    Whole,
    /// Numbers that use all their digits.
    Rough,
    /// Those, and among them NaNs, infinities, signed zeros and the ends of the range.
    Hostile,
}

/// The bits of `value` as an `element`.
pub(crate) fn encode(element: ElementType, value: f64) -> u64 {
    match element {
        ElementType::F16 => f16::from_f64(value).to_bits().into(),
        ElementType::BF16 => bf16::from_f64(value).to_bits().into(),
        ElementType::F32 => (value as f32).to_bits().into(),
        ElementType::F64 => value.to_bits(),
        _ => value as i64 as u64 & mask(element),
    }
}

fn mask(element: ElementType) -> u64 {
    u64::MAX >> (64 - element.width())
}

fn special(rng: &mut Rng, element: ElementType) -> u64 {
    let (sign, width) = (1 << (element.width() - 1), element.width().into());
    if !element.is_floating() {
        return rng.choice([0, u64::MAX, sign, sign - 1, width - 1, width]).unwrap()
            & mask(element);
    }
    let [infinity, nan, half, large] =
        [f64::INFINITY, f64::NAN, 0.5, 100.0].map(|value| encode(element, value));
    let any = rng.u64(..infinity);
    let magnitudes = [0, 0, infinity, infinity, nan, nan, infinity - 1, 1, half, large, any];
    rng.choice(magnitudes).unwrap() | if rng.bool() { sign } else { 0 }
}

impl Flavor {
    pub(crate) fn draw(self, rng: &mut Rng, element: ElementType, count: usize) -> Vec<u64> {
        // One NaN hides all else in a sum, so most tensors get few special values, or none.
        let share = rng.choice([0.0, 1.0 / count as f64, 0.05, 0.6]).unwrap();
        let wraps = rng.bool();
        let number = |_| match self {
            Self::Hostile if rng.f64() < share => special(rng, element),
            Self::Whole => encode(element, rng.i8(-2..=3).into()),
            _ if element.is_floating() => encode(element, 4.0 * rng.f64() - 2.0),
            _ if wraps => rng.u64(..) & mask(element),
            _ => encode(element, rng.i8(-9..=9).into()),
        };
        (0..count).map(number).collect()
    }
}

pub(crate) fn tensor(element: ElementType, shape: &[usize], bits: &[u64]) -> Tensor {
    let bytes = bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(element.bytes()));
    Tensor::from_bytes(element, shape, &bytes.collect_vec()).unwrap()
}

pub(crate) fn bits(tensor: &Tensor) -> Vec<u64> {
    let element = tensor.element_type();
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    tensor.as_bytes().chunks(element.bytes()).map(|bytes| word(bytes) & mask(element)).collect()
}

/// MLIR's text for a number: decimal if that is short and exact.
pub(crate) fn literal(element: ElementType, bits: u64) -> String {
    let unused = 64 - element.width();
    match element {
        BOOL => (bits == 1).to_string(),
        _ if !element.is_floating() => ((bits << unused) as i64 >> unused).to_string(),
        _ => match tensor(element, &[], &[bits]).to_f64()[0] {
            value if value.abs() < 1e6 && (value * 256.0).fract() == 0.0 => format!("{value:?}"),
            _ => format!("0x{bits:00$X}", 2 * element.bytes()),
        },
    }
}

/// MLIR's text for the elements of a tensor.
pub(crate) fn dense(element: ElementType, shape: &[usize], bits: &[u64]) -> String {
    let mut rows = bits.iter().map(|&bits| literal(element, bits)).collect_vec();
    for &size in shape.iter().rev().filter(|_| !bits.is_empty()) {
        rows = rows.chunks(size).map(|row| format!("[{}]", row.join(", "))).collect();
    }
    format!("dense<{}>", rows.concat())
}

/// One call of a program.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) seed: u64,
    pub(crate) flavor: Flavor,
    pub(crate) symbols: Symbols,
    /// Whether the arguments that can make the program fail do so.
    pub(crate) is_faulty: bool,
}

impl Run {
    /// It depends on no other argument, so that reducing a program changes no data.
    pub(crate) fn argument(&self, Argument { value, domain }: &Argument) -> Tensor {
        let rng = &mut Rng::with_seed(self.seed ^ (value.id as u64) << 32);
        let mut shape = value.ty.shape.iter().map(|size| size.at(self.symbols)).collect_vec();
        if *domain == Domain::Misfit && self.is_faulty {
            shape[0] += 1;
        }
        let (element, count) = (value.ty.element, shape.iter().product());
        let bits = match *domain {
            Domain::Any | Domain::Misfit => self.flavor.draw(rng, element, count),
            Domain::Size(size) => vec![size.at(self.symbols) as u64],
            Domain::Between { least, most, bad } => {
                let spoilt = rng.choice(0..count).filter(|_| self.is_faulty);
                let number = |at| if spoilt == Some(at) { bad } else { rng.i64(least..=most) };
                (0..count).map(number).map(|number| number as u64 & mask(element)).collect()
            }
        };
        tensor(element, &shape, &bits)
    }
}

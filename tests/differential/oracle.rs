//! Whether results are among those that a floating-point mode allows.
//!
//! Equal bits pass at once. For the rest, trials of the program's [noisy twin](crate::twin) measure
//! how far each element can move. Trials run only while some element is unexplained, so a pass
//! mostly takes none, and a failure has had every chance.

use std::iter::zip;

use itertools::{Itertools, izip};
use linsat::{ElementType, FpMode, Options, Program, Tensor};

use crate::data::{bits, encode, literal, tensor};
use crate::types::Format;

const MAX_TRIALS: u64 = 120;
/// An element may stray this many times as far as it did in any trial.
const SLACK: f64 = 3.0;
/// Outside `strict`, an error of so many units in the last place of an element, or of the median
/// element, needs no trial.
const FREE_ULPS: f64 = 4.0;

/// An element that moves by this many times its size, and the size of the data, can be anything.
const HOPELESS: f64 = 4.0;

/// What one call may return in one mode.
pub(crate) struct Oracle<'a> {
    fp: FpMode,
    arguments: &'a [Tensor],
    expected: &'a [Tensor],
    /// For each element of each result, the furthest that a trial moved it.
    spreads: Vec<Vec<f64>>,
    trials: u64,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(fp: FpMode, arguments: &'a [Tensor], expected: &'a [Tensor]) -> Self {
        let spreads = expected.iter().map(|result| free_spread(result, fp)).collect();
        Self { fp, arguments, expected, spreads, trials: 0 }
    }

    /// `twin` is asked for only if it is needed. Without one, no trial runs.
    pub(crate) fn admit<'t>(
        &mut self,
        actual: &[Tensor],
        twin: impl Fn() -> Option<&'t Program>,
    ) -> Result<(), String> {
        let ty = |tensor: &Tensor| (tensor.element_type(), tensor.shape().to_vec());
        let [want, got] = [self.expected, actual].map(|all| all.iter().map(ty).collect_vec());
        if want != got {
            return Err(format!("the results have the types {got:?}, not {want:?}"));
        }
        let may_be_nan = self.may_multiply_nothing();
        for (which, (expected, actual)) in zip(self.expected, actual).enumerate() {
            let distances = distances(expected, actual, self.fp);
            for (at, mut distance, want, got) in
                izip!(0.., distances, expected.to_f64(), actual.to_f64())
            {
                if may_be_nan && got.is_nan() {
                    continue;
                }
                // Rounding alone takes a number at the end of the range to infinity.
                if self.fp != FpMode::Strict && want.is_finite() && got.is_infinite() {
                    distance = (greatest(expected.element_type()).copysign(got) - want).abs();
                }
                while distance > SLACK * self.spreads[which][at] {
                    let Some(twin) = twin().filter(|_| self.trials < MAX_TRIALS) else {
                        let (want, got) = (show(expected, at), show(actual, at));
                        let spread = self.spreads[which][at];
                        return Err(format!(
                            "element {at} of result {which} is {got}, not {want} ± {spread:.1e}"
                        ));
                    };
                    self.try_once(twin);
                }
            }
        }
        Ok(())
    }

    /// `fast` takes a factor to be finite, and so may pull it out of a sum that has no terms. The
    /// twin cannot show that, since no op of it reads the factor.
    fn may_multiply_nothing(&self) -> bool {
        let mut numbers = self.arguments.iter().flat_map(Tensor::to_f64);
        self.fp == FpMode::Fast
            && self.arguments.iter().any(|it| it.shape().contains(&0))
            && numbers.any(|it| !it.is_finite())
    }

    fn try_once(&mut self, twin: &Program) {
        let trial = tensor(ElementType::Int(64), &[], &[self.trials]);
        self.trials += 1;
        let results = twin.interpret(&[self.arguments, &[trial]].concat(), &Options::new());
        let results = results.unwrap_or_else(|error| panic!("the twin fails: {error}"));
        for (spreads, expected, shaken) in izip!(&mut self.spreads, self.expected, &results) {
            let distances = distances(expected, shaken, self.fp);
            for (spread, distance, value) in izip!(spreads, distances, expected.to_f64()) {
                // With no digit left, it may be as near a pole as to be anything.
                let is_lost = distance > HOPELESS * value.abs().max(1.0);
                *spread = if is_lost { f64::INFINITY } else { spread.max(distance) };
            }
        }
    }
}

fn greatest(element: ElementType) -> f64 {
    tensor(element, &[], &[encode(element, f64::INFINITY) - 1]).to_f64()[0]
}

fn show(tensor: &Tensor, at: usize) -> String {
    match tensor.element_type() {
        element if element.is_floating() => format!("{:?}", tensor.to_f64()[at]),
        element => literal(element, bits(tensor)[at]),
    }
}

fn free_spread(expected: &Tensor, fp: FpMode) -> Vec<f64> {
    let sizes = expected.to_f64().into_iter().map(|x| if x.is_finite() { x.abs() } else { 0.0 });
    let sizes = sizes.collect_vec();
    let median = sizes.iter().copied().sorted_by(f64::total_cmp).nth(sizes.len() / 2);
    let share = match expected.element_type().fraction_bits() {
        Some(bits) if fp != FpMode::Strict => FREE_ULPS / SLACK / (1_u64 << bits) as f64,
        _ => 0.0,
    };
    sizes.iter().map(|size| share * size.max(median.unwrap_or(0.0))).collect()
}

/// How far apart each two elements are. Unequal integers are infinitely so, as is a finite float
/// from one that is not.
fn distances(expected: &Tensor, actual: &Tensor, fp: FpMode) -> Vec<f64> {
    if !expected.element_type().is_floating() {
        let distance = |(a, b)| if a == b { 0.0 } else { f64::INFINITY };
        return zip(bits(expected), bits(actual)).map(distance).collect();
    }
    let distance = |(a, b): (f64, f64)| match (a.is_finite(), b.is_finite()) {
        _ if a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() => 0.0,
        // The two zeros are the least distance apart.
        (true, true) if fp == FpMode::Strict => (a - b).abs().max(f64::from_bits(1)),
        (true, true) => (a - b).abs(),
        // An infinity may become a NaN, or the reverse. Only rounding can change its sign.
        (false, false) if fp != FpMode::Strict && (a.is_nan() || b.is_nan()) => 0.0,
        _ => f64::INFINITY,
    };
    zip(expected.to_f64(), actual.to_f64()).map(distance).collect()
}

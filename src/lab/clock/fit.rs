//! Finding the rates that best explain a set of timings.

use super::statistics::quantile;
use crate::cost::{Rates, Resource, Table};

/// How much a rate pays for straying from the built-in one, against one program's error. It keeps
/// a rate that the programs hardly exercise from following their noise.
const STIFFNESS: f64 = 0.1;
/// Errors beyond about this share count linearly, so that a few odd programs do not decide.
const USUAL_ERROR: f64 = 0.1;
/// The search tries to change each rate by these factors, in turn.
const FACTORS: [f64; 5] = [2.0, 1.4, 1.15, 1.05, 1.01];
const MAX_SWEEPS: usize = 50;

/// The work of each kernel of a program, and the seconds that it took.
pub(super) struct Observation {
    pub(super) work: Vec<Table>,
    pub(super) seconds: f64,
}

/// The logarithm of the seconds that a cycle takes by each observation, and the median of those.
fn paces(rates: &Rates, observations: &[Observation]) -> (Vec<f64>, f64) {
    let pace = |it: &Observation| {
        (it.seconds / it.work.iter().map(|work| rates.cycles(work)).sum::<f64>()).ln()
    };
    let paces: Vec<_> = observations.iter().map(pace).collect();
    let median = quantile(paces.iter().copied(), 0.5);
    (paces, median)
}

/// The seconds of a cycle, and the median of the relative errors that remain.
pub(super) fn quality(rates: &Rates, observations: &[Observation]) -> (f64, f64) {
    let (paces, median) = paces(rates, observations);
    (median.exp(), quantile(paces.iter().map(|pace| (pace - median).abs()), 0.5).exp_m1())
}

/// The rates with the least relative error, by a search along one rate at a time.
pub(super) fn fit(observations: &[Observation]) -> Rates {
    let loss = |rates: &Rates| {
        let (paces, median) = paces(rates, observations);
        let errors = paces.iter().map(|pace| (pace - median).hypot(USUAL_ERROR));
        let strays = Resource::ALL.iter().map(|&it| (rates.0[it] / Rates::BUILT_IN.0[it]).ln());
        errors.sum::<f64>() + STIFFNESS * strays.map(|stray| stray * stray).sum::<f64>()
    };
    let (mut best, mut least) = (Rates::BUILT_IN, loss(&Rates::BUILT_IN));
    for factor in FACTORS {
        for _ in 0..MAX_SWEEPS {
            let before = least;
            for &resource in Resource::ALL {
                for factor in [factor, 1.0 / factor] {
                    let trial = scaled(&best, resource, factor);
                    let loss = loss(&trial);
                    if loss < least {
                        (best, least) = (trial, loss);
                    }
                }
            }
            if least == before {
                break;
            }
        }
    }
    best
}

/// `rates` with one of them changed by `factor`. A multiply-add is the unit, so to change that is
/// to change all the others the other way.
fn scaled(rates: &Rates, resource: Resource, factor: f64) -> Rates {
    let mut rates = *rates;
    match resource {
        Resource::MultiplyAdd => (Resource::ALL.iter().filter(|&&other| other != resource))
            .for_each(|&other| rates.0[other] /= factor),
        _ => rates.0[resource] *= factor,
    }
    rates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rates_behind_exact_timings_are_recovered() {
        let truth =
            scaled(&scaled(&Rates::BUILT_IN, Resource::Store, 3.0), Resource::MemoryByte, 0.4);
        let used = [Resource::MultiplyAdd, Resource::Store, Resource::MemoryByte];
        let mut rng = fastrand::Rng::with_seed(0);
        let observe = |_| {
            let mut work = Table::default();
            used.iter()
                .for_each(|&resource| work[resource] = 1e6 * rng.f64().powi(4) / truth.0[resource]);
            Observation { work: vec![work], seconds: truth.cycles(&work) * 2e-9 }
        };
        let observations: Vec<_> = (0..60).map(observe).collect();
        let found = fit(&observations);
        for resource in used {
            assert!((found.0[resource] / truth.0[resource] - 1.0).abs() < 0.03, "{found:?}");
        }
        let (seconds_per_cycle, error) = quality(&found, &observations);
        assert!((seconds_per_cycle / 2e-9 - 1.0).abs() < 0.03 && error < 0.02);
    }
}

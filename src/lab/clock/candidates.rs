//! The programs that cost models are scored on. No model has a say in which they are.

use fastrand::Rng;
use itertools::izip;
use rustc_hash::FxHashSet;

use crate::cost::{CostModel, Operation, Pricing};
use crate::fuse::Setting;
use crate::lab::Planned;
use crate::lab::draw::{Chance, Urn};
use crate::saturate::Space;
use crate::term::{Body, Dag, Forbidden};
use crate::{Cancel, Result};

/// Draws take these in turn, from small programs with small changes to programs drawn blindly.
const CHANCES: [Chance; 4] = [
    Chance { power: 1.0, spread: 2.0, steps: 0 },
    Chance { power: 1.0, spread: 2.0, steps: 8 },
    Chance { power: 0.5, spread: 12.0, steps: 0 },
    Chance { power: 0.0, spread: 16.0, steps: 64 },
];
/// Drawing ends after this many draws in a row that bring nothing new.
const PATIENCE: usize = 400;
/// A program is too large to time if it has this many times the input's iterations or bytes, and
/// more than the least that is worth refusing.
const MAX_GROWTH: f64 = 32.0;
const FEW_ITERATIONS: f64 = 1e8;
const FEW_BYTES: f64 = 256e6;
/// All the candidates are in memory at once.
const MAX_TOTAL_BYTES: f64 = 4e9;

/// How large an op is. It only keeps draws from being absurd, and knows nothing of speed.
struct Bulk;

impl CostModel for Bulk {
    fn name(&self) -> &str {
        "bulk"
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        op.flops().max(op.result_bytes()).sqrt().powi(if op.is_constant() { 1 } else { 2 })
    }
}

/// One program: the terms of each block, and the kernels that they become.
pub(crate) struct Candidate {
    pub(crate) dags: Vec<Dag>,
    pub(crate) planned: Planned,
}

/// What was drawn from a function's e-graphs.
pub(crate) struct Drawn {
    /// The input first. No two have the same kernels.
    pub(crate) candidates: Vec<Candidate>,
    /// How many others were too large to time.
    pub(crate) too_large: usize,
    /// Whether drawing ended early, because more would not fit in memory.
    pub(crate) fills_memory: bool,
}

impl Candidate {
    /// Whether timing this would take too long or too much memory, beside the `input`.
    pub(crate) fn dwarfs(&self, input: &Self) -> bool {
        let (own, input) = (&self.planned, &input.planned);
        own.iterations() > FEW_ITERATIONS.max(MAX_GROWTH * input.iterations())
            || own.resident_bytes() > FEW_BYTES.max(MAX_GROWTH * input.resident_bytes())
    }
}

/// Up to `wanted` programs from `spaces`, which `assemble` turns into the function's body.
pub(crate) fn draw_candidates(
    spaces: &[Space],
    assemble: &dyn Fn(&[Dag]) -> Body,
    setting: Setting,
    wanted: usize,
    seed: u64,
    cancel: &Cancel,
) -> Result<Drawn> {
    let candidate = |dags: Vec<Dag>| -> Result<_> {
        Ok(Candidate { planned: Planned::new(&assemble(&dags), setting)?, dags })
    };
    let input = candidate(spaces.iter().map(|space| space.source.clone()).collect())?;
    let neutral = Pricing::new(&Bulk.into(), setting.cpu, &Forbidden::default());
    let mut urns = spaces.iter().map(|it| Urn::priced(it, &neutral)).collect::<Result<Vec<_>>>()?;
    let (mut rng, mut latest) = (Rng::with_seed(seed), input.dags.clone());
    let mut seen = FxHashSet::from_iter([input.planned.fingerprint()]);
    let (mut total_bytes, mut in_vain) = (input.planned.resident_bytes(), 0);
    let mut drawn = Drawn { candidates: vec![input], too_large: 0, fills_memory: false };
    for &chance in CHANCES.iter().cycle() {
        let is_done = drawn.candidates.len() >= wanted || in_vain == PATIENCE;
        drawn.fills_memory = !is_done && total_bytes > MAX_TOTAL_BYTES;
        if is_done || drawn.fills_memory {
            break;
        }
        cancel.check()?;
        in_vain += 1;
        let mut is_new = false;
        for (space, urn, dag) in izip!(spaces, &mut urns, &mut latest) {
            if let Some(new) = urn.draw(chance, &mut rng)? {
                (*dag, is_new) = (space.dag(&new)?, true);
            }
        }
        // Planning fails only on a buffer that no machine could address.
        match is_new.then(|| candidate(latest.clone())) {
            None => {}
            Some(Ok(new)) if !seen.insert(new.planned.fingerprint()) => {}
            Some(Ok(new)) if !new.dwarfs(&drawn.candidates[0]) => {
                (total_bytes, in_vain) = (total_bytes + new.planned.resident_bytes(), 0);
                drawn.candidates.push(new);
            }
            Some(_) => drawn.too_large += 1,
        }
    }
    Ok(drawn)
}

//! Searching, with the interpreter, for an input on which two functions differ.

use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Counterexample, Options, Program};
use crate::interp::{self, Sample};
use crate::ir::{FpMode, Function, Type};
use crate::term::{self, Atom, Body, Dim, Shape, Step};
use crate::{Result, Tensor};

const MAX_TRIALS: usize = 96;
/// How much slower the interpreter is in this build than in an optimized one.
const SLOWDOWN: f64 = if cfg!(debug_assertions) { 30.0 } else { 1.0 };
/// Scalar ops for the whole search: about a second of the interpreter.
const MAX_WORK: f64 = 1e7 / SLOWDOWN;
/// The first trial may take longer, so that a large model gets one.
const MAX_WORK_AT_ONCE: f64 = 1e8 / SLOWDOWN;
/// The work of callees is not counted, and that of loops is a guess, so the clock is a backstop.
const PATIENCE: Duration = Duration::from_secs(10);
/// How often a region is taken to run.
const TRIPS: f64 = 4.0;
/// Small, and yet enough for a window or a slice to fit, and for most tiles to divide one of them.
const SIZES: [i64; 12] = [3, 4, 2, 8, 5, 6, 12, 1, 16, 7, 24, 0];

/// What a search came to.
pub(super) struct Search {
    pub(super) counterexample: Option<Counterexample>,
    /// On how many inputs both functions were defined and agreed.
    pub(super) agreements: usize,
}

/// Runs two functions of one signature on seeded random inputs.
pub(super) fn search(sides: [(&Program, Function<'_>); 2], options: &Options) -> Result<Search> {
    let fp = options.fp;
    let mut search = Search { counterexample: None, agreements: 0 };
    let [(_, a), (_, b)] = sides;
    let Some(elements) = a.inputs.iter().map(number_type).collect::<Option<Vec<_>>>() else {
        return Ok(search);
    };
    let pair = term::encode_pair([&a.blocks()[0], &b.blocks()[0]])?;
    let declared = pair.bodies[0].inputs.iter().map(|port| port.shape.clone()).collect_vec();
    let (mut rng, mut work) = (Rng::with_seed(0), 0.0);
    let start = Instant::now();
    for trial in (0..MAX_TRIALS).take_while(|_| start.elapsed() < PATIENCE) {
        options.cancel.check()?;
        // Mostly sizes that fit together, but an assertion shows only on those that do not.
        let shapes = if trial % 4 == 3 { &declared } else { &pair.shapes };
        let mut chosen = FxHashMap::default();
        let mut size = |dim: &Dim| {
            let pick = |rng: &mut Rng| if trial % 2 == 0 { trial / 2 } else { rng.usize(..) };
            let mut value = |atom: &Atom| match atom {
                Atom::Symbol(symbol) => Some(
                    *chosen.entry(*symbol).or_insert_with(|| SIZES[pick(&mut rng) % SIZES.len()]),
                ),
                _ => None,
            };
            let size = dim.substitute(&mut |atom| value(atom).map(Dim::from)).as_static();
            size.unwrap_or(0).max(0) as usize
        };
        let sizes = |shape: &Shape| shape.iter().map(&mut size).collect_vec();
        let shapes = shapes.iter().map(sizes).collect_vec();
        work += pair.bodies.iter().map(|body| scalar_ops(body, &mut size)).sum::<f64>();
        if work > if trial == 0 { MAX_WORK_AT_ONCE } else { MAX_WORK } {
            break;
        }
        let sample = [Sample::Ordinary, Sample::Positive, Sample::Hostile(fp)][trial % 3];
        let arguments: Vec<_> = (elements.iter().zip(&shapes))
            .map(|(&element, shape)| {
                // An integer on its own may be a size or a trip count.
                let is_count = shape.is_empty() && !element.is_float();
                let is_hostile = matches!(sample, Sample::Hostile(_));
                let sample = if is_count && is_hostile { Sample::Ordinary } else { sample };
                sample.tensor(&mut rng, element, shape)
            })
            .try_collect()?;
        let [first, second] = sides
            .map(|(program, function)| interp::call(&program.module, function.name, &arguments));
        let difference = match (first, second) {
            (Ok(first), Ok(second)) => {
                let found = difference(&first, &second, &arguments, fp);
                search.agreements += usize::from(found.is_none());
                found
            }
            (Err(error), Ok(_)) if interp::is_failed_assertion(&error) => {
                Some(format!("only the first stops ({})", error.message()))
            }
            (Ok(_), Err(error)) if interp::is_failed_assertion(&error) => {
                Some(format!("only the second stops ({})", error.message()))
            }
            _ => None,
        };
        if let Some(difference) = difference {
            search.counterexample = Some(Counterexample { arguments, difference });
            break;
        }
    }
    Ok(search)
}

fn number_type(ty: &Type) -> Option<crate::ElementType> {
    ty.as_scalar().or(ty.as_tensor().map(|tensor| tensor.element))
}

fn difference(a: &[Tensor], b: &[Tensor], arguments: &[Tensor], fp: FpMode) -> Option<String> {
    let floats = arguments.iter().filter(|argument| argument.element_type().is_float());
    let scale = floats.map(interp::typical_size).fold(0.0, f64::max);
    a.iter().zip(b).enumerate().find_map(|(at, (a, b))| {
        // `fast` promises nothing where either function meets a NaN or an infinity.
        interp::difference_at_scale(b, a, fp, scale)?;
        Some(format!("result {at}: {}", interp::difference_at_scale(a, b, fp, scale)?))
    })
}

/// About how many scalar ops the terms of `body` take, given the value of each size.
pub(super) fn scalar_ops(body: &Body, size: &mut impl FnMut(&Dim) -> usize) -> f64 {
    let points = body.dag.iter().map(|(_, term)| body.dag.points(term));
    let mut total: f64 = points.map(|points| size(&points) as f64).sum();
    for step in &body.steps {
        if let Step::Op { bodies, .. } = step {
            total += TRIPS * bodies.iter().map(|inner| scalar_ops(inner, size)).sum::<f64>();
        }
    }
    total
}

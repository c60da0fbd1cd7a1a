//! Searching, with the interpreter, for an input on which two functions differ.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Counterexample, Options, Program, verify};
use crate::interp::{self, Sample};
use crate::ir::{FpMode, Function, Type};
use crate::term::{self, Atom, Body, Dim, Shape, Step, Symbol};
use crate::{ElementType, Error, Result, Tensor};

const MAX_TRIALS: usize = 96;
/// How much slower the interpreter is in this build than in an optimized one.
const SLOWDOWN: f64 = if cfg!(debug_assertions) { 30.0 } else { 1.0 };
/// Scalar ops for the whole search: about a second of the interpreter.
const MAX_WORK: f64 = 1e7 / SLOWDOWN;
/// The first trial may take longer, so that a large model gets one.
const MAX_WORK_AT_ONCE: f64 = 1e8 / SLOWDOWN;
/// Those estimates leave out callees and guess at loops, so the interpreter counts too. It takes a few
/// units for a scalar op, and has this many.
const UNITS_PER_OP: f64 = 8.0;
/// What a small function gets for its loops: a few seconds.
const MIN_UNITS: f64 = 3.0 * MAX_WORK;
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
    let (mut rng, mut ops, mut units) = (Rng::with_seed(0), 0.0, 0);
    for trial in 0..MAX_TRIALS {
        options.cancel.check()?;
        // Mostly sizes that fit together, but an assertion shows only on those that do not.
        let shapes = if trial % 4 == 3 { &declared } else { &pair.shapes };
        let mut chosen = FxHashMap::default();
        let mut size = |dim: &Dim| size(dim, trial, &mut chosen, &mut rng);
        let sizes = |shape: &Shape| shape.iter().map(&mut size).collect_vec();
        let shapes = shapes.iter().map(sizes).collect_vec();
        ops += pair.bodies.iter().map(|body| scalar_ops(body, &mut size)).sum::<f64>();
        if ops > if trial == 0 { MAX_WORK_AT_ONCE } else { MAX_WORK } {
            break;
        } else if trial == 0 {
            units = units_for(ops);
        }
        let sample = [Sample::Ordinary, Sample::Positive, Sample::Hostile(fp)][trial % 3];
        let draw = |(&element, shape): (_, &Vec<_>)| argument(sample, element, shape, &mut rng);
        let arguments: Vec<_> = elements.iter().zip(&shapes).map(draw).try_collect()?;
        let [first, second] = sides.map(|(program, function)| {
            // Half of what is left, so that an input on which it never ends leaves room for others.
            let mut share = units / 2;
            units -= share;
            let results =
                interp::call_within(&program.module, function.name, &arguments, &mut share);
            units += share;
            results
        });
        let agreed = first.is_ok() && second.is_ok();
        if let Some(difference) = difference(first, second, &arguments, fp) {
            search.counterexample = Some(Counterexample { arguments, difference });
            break;
        }
        search.agreements += usize::from(agreed);
    }
    Ok(search)
}

/// The work that the interpreter may spend on what is estimated to take so many scalar `ops`.
pub(super) fn units_for(ops: f64) -> u64 {
    (UNITS_PER_OP * ops).max(MIN_UNITS) as u64
}

/// The value of `dim` in one trial. Every other trial gives all symbols the same size.
fn size(dim: &Dim, trial: usize, chosen: &mut FxHashMap<Symbol, i64>, rng: &mut Rng) -> usize {
    let mut pick = || if trial.is_multiple_of(2) { trial / 2 } else { rng.usize(..) };
    let mut value = |atom: &Atom| match atom {
        Atom::Symbol(symbol) => {
            Some(Dim::from(*chosen.entry(*symbol).or_insert_with(|| SIZES[pick() % SIZES.len()])))
        }
        _ => None,
    };
    dim.substitute(&mut value).as_static().unwrap_or(0).max(0) as usize
}

fn argument(
    sample: Sample,
    element: ElementType,
    shape: &[usize],
    rng: &mut Rng,
) -> Result<Tensor> {
    // An integer on its own may be a size or a trip count.
    let is_count = shape.is_empty() && !element.is_float();
    let is_hostile = matches!(sample, Sample::Hostile(_));
    if is_count && is_hostile { Sample::Ordinary } else { sample }.tensor(rng, element, shape)
}

fn number_type(ty: &Type) -> Option<ElementType> {
    ty.as_scalar().or(ty.as_tensor().map(|tensor| tensor.element))
}

/// How two runs on the same `arguments` differ, where MLIR defines both.
fn difference(
    first: Result<Vec<Tensor>>,
    second: Result<Vec<Tensor>>,
    arguments: &[Tensor],
    fp: FpMode,
) -> Option<String> {
    let stops = |which, error: Error| {
        let message = format!("only the {which} stops ({})", error.message());
        interp::is_failed_assertion(&error).then_some(message)
    };
    let (first, second) = match (first, second) {
        (Ok(first), Ok(second)) => (first, second),
        (Err(error), Ok(_)) => return stops("first", error),
        (Ok(_), Err(error)) => return stops("second", error),
        (Err(_), Err(_)) => return None,
    };
    let scale = verify::scale(arguments);
    first.iter().zip(&second).enumerate().find_map(|(at, (a, b))| {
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

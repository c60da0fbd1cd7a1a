//! Evaluating what rules made of the weights, so that the printed program holds the new weights.
//!
//! This runs after extraction, so that the candidates that lost cost nothing, and on the
//! interpreter, so that it needs no LLVM. Compiled programs fold their weights in native code.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Elements, ElementsData, Function, Module};
use crate::term::{self, Body, Dag, Operator, Step, Term, TermId};
use crate::{Cancel, Error, Result, interp};

/// Scalar ops for one weight: a few seconds of the interpreter.
const MAX_WORK: f64 = 2e8;

/// What is known of a term whose value depends on constants alone.
#[derive(Clone, Copy, Default)]
struct Static {
    /// Whether it reads a stored constant. If not, its formula is shorter than its elements.
    has_data: bool,
    is_elided: bool,
}

/// Replaces arithmetic on constants with its result, in `body` and in the bodies inside it.
pub(super) fn fold(
    body: &mut Body,
    cancel: &Cancel,
    fallbacks: &mut BTreeSet<String>,
) -> Result<()> {
    body.nested_mut().try_for_each(|inner| fold(inner, cancel, fallbacks))?;
    let mut folded = FxHashMap::default();
    for roots in in_waves(&body.dag, &roots(body)) {
        let value = |&root| cancel.check().map(|()| evaluate(body, root, &folded));
        let values = roots.par_iter().map(value).collect::<Result<Vec<_>>>()?;
        for (root, value) in roots.into_iter().zip(values) {
            let ty = body.dag[root].ty.clone();
            match value {
                Ok(value) if ty.rank() == 0 => {
                    folded.insert(root, Operator::Splat(value.to_tensor()?.get(0), ty.shape));
                }
                Ok(value) => {
                    folded.insert(root, Operator::Constant(body.constants.len(), ty));
                    body.constants.push(value);
                }
                Err(error) => {
                    let reason = error.message();
                    fallbacks.insert(format!("a constant is left to run time: {reason}"));
                }
            }
        }
    }
    if let Some(last) = body.dag.last() {
        body.dag = body.dag.with_leaves(last, |id, _| folded.remove(&id))?;
    }
    Ok(())
}

/// `roots` in groups, each of which reads only those of earlier groups.
fn in_waves(dag: &Dag, roots: &FxHashSet<TermId>) -> Vec<Vec<TermId>> {
    let (mut waves, mut depths) = (Vec::<Vec<_>>::new(), Vec::new());
    for (id, term) in dag.iter() {
        let depth = term.operands.iter().map(|id| depths[id.index()]).max().unwrap_or(0);
        if roots.contains(&id) {
            waves.resize(waves.len().max(depth + 1), Vec::new());
            waves[depth].push(id);
        }
        depths.push(depth + usize::from(roots.contains(&id)));
    }
    waves
}

/// The last arithmetic on weights before they meet run-time data. Views above it stay views, since
/// folding a broadcast would only make the file larger.
fn roots(body: &Body) -> FxHashSet<TermId> {
    let is_static = body.dag.static_terms();
    let mut facts = Vec::<Static>::new();
    for (_, term) in body.dag.iter() {
        let own = match term.operator {
            Operator::Constant(index, _) => {
                Static { has_data: true, is_elided: body.constants[index].is_elided() }
            }
            _ => Static::default(),
        };
        facts.push(term.operands.iter().map(|id| facts[id.index()]).fold(own, |a, b| Static {
            has_data: a.has_data || b.has_data,
            is_elided: a.is_elided || b.is_elided,
        }));
    }
    let (mut needed, mut roots) = (vec![false; body.dag.len()], FxHashSet::default());
    for (id, term) in body.dag.iter().rev() {
        let Static { has_data, is_elided } = facts[id.index()];
        let computes = !matches!(
            term.operator,
            Operator::Constant(..) | Operator::View(_) | Operator::Reshape(_)
        );
        if is_static[id.index()] && computes && has_data && !is_elided {
            roots.extend(needed[id.index()].then_some(id));
        } else if needed[id.index()] || !is_static[id.index()] {
            term.operands.iter().for_each(|operand| needed[operand.index()] = true);
        }
    }
    roots
}

fn work(dag: &Dag, term: &Term) -> f64 {
    if matches!(term.operator, Operator::Constant(..)) { 0.0 } else { dag.points(term).estimate() }
}

/// A weight that is made from resources becomes one, named after the largest of them.
fn resource_name(constants: &[Elements]) -> Option<String> {
    let resources = constants.iter().filter_map(|constant| match &constant.data {
        ElementsData::Resource(resource) => Some(resource),
        _ => None,
    });
    let largest = resources.max_by_key(|resource| resource.digits().map(<[u8]>::len))?;
    Some(format!("{}_folded", largest.name.trim_end_matches("_folded")))
}

/// Runs the function that returns `root`, given the terms that are `folded` already.
fn evaluate(body: &Body, root: TermId, folded: &FxHashMap<TermId, Operator>) -> Result<Elements> {
    let mut constants = Vec::new();
    let mut dag = body.dag.with_leaves(root, |id, term| {
        let Operator::Constant(index, ty) = folded.get(&id).unwrap_or(&term.operator) else {
            return folded.get(&id).cloned();
        };
        constants.push(body.constants[*index].clone());
        Some(Operator::Constant(constants.len() - 1, ty.clone()))
    })?;
    if dag.iter().map(|(_, term)| work(&dag, term)).sum::<f64>() > MAX_WORK {
        return Err(Error::unsupported("it would take too long to fold"));
    }
    dag.add(Operator::Step(0), dag.last().as_slice())?;
    let ty = &body.dag[root].ty;
    let name = resource_name(&constants).filter(|_| ty.rank() > 0 && ty.element.is_float());
    let steps = vec![Step::returning(ty)];
    let body = Body { arguments: Vec::new(), inputs: Vec::new(), constants, steps, dag };
    let module = Module {
        ops: vec![Function::build("weight", true, term::decode(&body)?)],
        ..Module::default()
    };
    let weight = interp::call(&module, "weight", &[])?.swap_remove(0);
    Ok(match name {
        Some(name) => Elements::resource(name.into(), &weight),
        None => Elements::dense(weight),
    })
}

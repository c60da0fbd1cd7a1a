//! Which rules lead from the input to the program that was extracted.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use egg::Id;
use rustc_hash::FxHashSet;

use crate::term::{Dag, EGraph, add_dag};
use crate::{Error, Result};

/// egg builds and drops a proof by recursion, a few frames for each level of the program. Only the
/// pages that it touches are ever backed by memory.
const STACK_BYTES_PER_NODE: usize = 8 << 10;
const BASE_STACK_BYTES: usize = 8 << 20;

/// How many steps of the proof that `input` equals the last term of `result` use each rule.
pub(super) fn rules_between(
    egraph: &mut EGraph,
    input: Id,
    result: &Dag,
) -> Result<BTreeMap<Arc<str>, usize>> {
    let output = add_dag(egraph, result).pop().unwrap_or(input);
    egraph.rebuild();
    let mut counts = BTreeMap::new();
    for rule in chain(egraph, &[[input, output]])? {
        *counts.entry(rule).or_default() += 1;
    }
    Ok(counts)
}

/// The rule of each step on the way from the first term of each pair to the second, in order. A
/// step that the proof uses again is listed once.
pub(super) fn chain(egraph: &mut EGraph, pairs: &[[Id; 2]]) -> Result<Vec<Arc<str>>> {
    let stack_bytes = BASE_STACK_BYTES + STACK_BYTES_PER_NODE * egraph.total_size();
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(stack_bytes);
        let rules = || pairs.iter().flat_map(|&[a, b]| list_rules(egraph, a, b)).collect();
        let worker = worker.spawn_scoped(scope, rules);
        let worker = worker.map_err(|error| Error::io("cannot start a thread", error))?;
        worker.join().map_err(|_| Error::internal("the e-graph cannot explain its result"))
    })
}

fn list_rules(egraph: &mut EGraph, input: Id, output: Id) -> Vec<Arc<str>> {
    let proof = egraph.explain_id_equivalence(input, output);
    let (mut rules, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<_> = proof.explanation_trees.iter().rev().collect();
    while let Some(step) = pending.pop() {
        if seen.insert(Rc::as_ptr(step)) {
            rules.extend(step.forward_rule.or(step.backward_rule).map(|rule| rule.as_str().into()));
            pending.extend(step.child_proofs.iter().flatten().rev());
        }
    }
    rules
}

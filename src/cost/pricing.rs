//! Applying a cost model to the terms of a program or of an e-graph.

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cpu, Machine, Producer, cycles};
use crate::extract::Cost;
use crate::term::{Dag, EGraph, Forbidden, Known, Node, Operator, TermId, parts};
use crate::{Error, Result};

/// What a term with a forbidden op costs: minutes of one core, and yet thousands of them add up
/// without saturating. The term stays, so that the input is always a candidate.
const PENALTY: Cost = Cost::new(1 << 50);

/// Which cost model to use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {}

/// A cost model for one CPU, and the ops to avoid at any cost.
#[derive(Clone)]
pub(crate) struct Pricing {
    machine: Machine,
    forbidden: Forbidden,
}

impl Pricing {
    pub(crate) fn new(_model: &Model, cpu: Cpu, forbidden: &Forbidden) -> Self {
        Self { machine: Machine(cpu), forbidden: forbidden.clone() }
    }

    /// A cost in the model's own unit.
    pub(crate) fn value(&self, cost: Cost) -> f64 {
        cycles(cost)
    }

    /// The cost of a whole program.
    pub(crate) fn program(&self, dag: &Dag) -> Result<Cost> {
        Ok(self.terms(dag)?.into_iter().sum())
    }

    /// The cost of each term of a program.
    pub(crate) fn terms(&self, dag: &Dag) -> Result<Vec<Cost>> {
        let is_static = dag.static_terms();
        let costs = dag.iter().map(|(id, term)| {
            let operands = term.operands.iter().map(|&operand| &dag[operand].ty).collect_vec();
            let producer = term.operands.first().map_or(Producer::Other, |&x| producer(dag, x));
            self.machine.cost(&term.operator, &operands, producer, &term.ty, is_static[id.index()])
        });
        Ok(costs.collect())
    }

    /// The cost of each of `nodes`, which come with their e-classes.
    pub(crate) fn enodes<'a>(
        &self,
        egraph: &EGraph,
        nodes: impl Iterator<Item = (Id, &'a Node)>,
    ) -> Result<Vec<Cost>> {
        let mut producers = FxHashMap::default();
        let costs = nodes.map(|(class, node)| {
            let (operator, operands) = parts(egraph, node)?;
            let result = &egraph[class].data.facts()?.ty;
            let is_static =
                operator.is_static() && operands.iter().all(|x| x.known == Known::AtCompileTime);
            let types = operands.iter().map(|x| &*x.ty).collect_vec();
            let producer = node.children().get(1).map_or(Producer::Other, |&x| {
                *producers.entry(x).or_insert_with(|| class_producer(egraph, x))
            });
            let cost = self.machine.cost(operator, &types, producer, result, is_static);
            Some(if self.forbidden.bars(operator, &types) { cost + PENALTY } else { cost })
        });
        costs.collect::<Option<_>>().ok_or_else(|| Error::internal("an e-node is no term"))
    }

    /// Whether some term of `dag` needs a forbidden op.
    pub(crate) fn bars(&self, dag: &Dag) -> bool {
        dag.iter().any(|(_, term)| {
            let operands = term.operands.iter().map(|&operand| &dag[operand].ty).collect_vec();
            self.forbidden.bars(&term.operator, &operands)
        })
    }
}

/// What computes the term `id`.
fn producer(dag: &Dag, id: TermId) -> Producer {
    let source = dag[id].operands.first().map(|&source| &dag[source]);
    match (&dag[id].operator, source.map(|source| (&source.operator, &source.ty))) {
        // In an e-graph, the transpose would have sunk into the op below it.
        (Operator::View(view), Some((Operator::Map(_) | Operator::Contract(_), x)))
            if view.is_bijective(&x.shape) =>
        {
            Producer::Other
        }
        (operator, source) => Producer::of(&[(operator, source.map(|(_, ty)| ty))]),
    }
}

/// What computes the e-class `id`, whichever of its terms is chosen.
fn class_producer(egraph: &EGraph, id: Id) -> Producer {
    let terms = egraph[id].iter().filter_map(|node| parts(egraph, node));
    Producer::of(&terms.map(|(op, operands)| (op, operands.first().map(|x| &*x.ty))).collect_vec())
}

//! Applying a cost model to the terms of a program or of an e-graph.

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AnyCostModel, Cpu, Operand, Operation, Producer};
use crate::extract::Cost;
use crate::term::{Dag, EGraph, Forbidden, Known, Node, Operator, TermId, parts};
use crate::{Error, Result};

/// A term with a forbidden op costs more than all the others together. That is at most about this,
/// so that hundreds of them add up without saturating. The term stays: the input is always a candidate.
const MAX_PENALTY: u128 = 1 << 55;

/// A cost model for one CPU, and the ops to avoid at any cost.
#[derive(Clone)]
pub(crate) struct Pricing {
    model: AnyCostModel,
    cpu: Cpu,
    forbidden: Forbidden,
    /// If set, every other e-node is priced as if it were forbidden.
    allowed: Option<FxHashSet<Node>>,
}

impl Pricing {
    pub(crate) fn new(model: &AnyCostModel, cpu: Cpu, forbidden: &Forbidden) -> Self {
        Self { model: model.clone(), cpu, forbidden: forbidden.clone(), allowed: None }
    }

    /// The pricing under which extraction finds the program that is made of `nodes`.
    pub(crate) fn confined_to(&self, nodes: impl IntoIterator<Item = Node>) -> Self {
        Self { allowed: Some(nodes.into_iter().collect()), ..self.clone() }
    }

    /// A cost in the model's own unit.
    pub(crate) fn value(&self, cost: Cost) -> f64 {
        self.model.value(cost)
    }

    /// The cost of a whole program.
    pub(crate) fn program(&self, dag: &Dag) -> Result<Cost> {
        Ok(self.terms(dag)?.into_iter().sum())
    }

    /// The cost of each term of a program.
    pub(crate) fn terms(&self, dag: &Dag) -> Result<Vec<Cost>> {
        let is_static = dag.static_terms();
        let values = dag.iter().map(|(id, _)| term_value(dag, id, is_static[id.index()]));
        let values = values.collect_vec();
        let costs = dag.iter().map(|(_, term)| {
            let operands = &term.operands.iter().map(|id| values[id.index()]).collect_vec();
            let (operator, result) = (&term.operator, &term.ty);
            self.model.price(&Operation { operator, operands, result, cpu: self.cpu })
        });
        costs.collect()
    }

    /// The cost of each of `nodes`, which come with their e-classes.
    pub(crate) fn enodes<'a>(
        &self,
        egraph: &EGraph,
        nodes: impl Iterator<Item = (Id, &'a Node)>,
    ) -> Result<Vec<Cost>> {
        let mut values = FxHashMap::default();
        let mut value = |id| *values.entry(id).or_insert_with(|| class_value(egraph, id));
        let priced = nodes.map(|(class, node)| {
            let mut described = || {
                let (&operator, operands) = node.children().split_first()?;
                let operands = operands.iter().map(|&id| value(id)).collect::<Option<Vec<_>>>()?;
                Some((egraph[operator].data.operator()?, operands, value(class)?.ty))
            };
            let (operator, operands, result) =
                described().ok_or_else(|| Error::internal("an e-node is no term"))?;
            let op = Operation { operator, operands: &operands, result, cpu: self.cpu };
            let types = operands.iter().map(|operand| operand.ty).collect_vec();
            let is_outside = self.allowed.as_ref().is_some_and(|nodes| !nodes.contains(node));
            Ok((self.model.price(&op)?, is_outside || self.forbidden.bars(operator, &types)))
        });
        Ok(penalized(&priced.collect::<Result<Vec<_>>>()?))
    }

    /// Whether some term of `dag` needs a forbidden op.
    pub(crate) fn bars(&self, dag: &Dag) -> bool {
        dag.iter().any(|(_, term)| {
            let operands = term.operands.iter().map(|&operand| &dag[operand].ty).collect_vec();
            self.forbidden.bars(&term.operator, &operands)
        })
    }
}

/// The costs, with a penalty on each that is barred. They are scaled down if it could not outweigh
/// them otherwise, as when a model answers infinity.
fn penalized(priced: &[(Cost, bool)]) -> Vec<Cost> {
    let total: u128 = priced.iter().map(|(cost, _)| u128::from(cost.get())).sum();
    let bars_any = priced.iter().any(|&(_, barred)| barred);
    let divisor = if bars_any { total.div_ceil(MAX_PENALTY).max(1) as u64 } else { 1 };
    let scaled = |cost: Cost| Cost::new(cost.get().div_ceil(divisor));
    let penalty = priced.iter().map(|&(cost, _)| scaled(cost)).sum();
    let charge = |barred| if barred { penalty } else { Cost::new(0) };
    priced.iter().map(|&(cost, barred)| scaled(cost) + charge(barred)).collect()
}

/// The term `id` as an operand.
fn term_value(dag: &Dag, id: TermId, is_constant: bool) -> Operand<'_> {
    let (term, source) = (&dag[id], dag[id].operands.first().map(|&source| &dag[source]));
    let value =
        Operand::computed_by(&[(&term.operator, source.map(|x| &x.ty))], &term.ty, is_constant);
    match (&term.operator, source.map(|source| (&source.operator, &source.ty))) {
        // In an e-graph, the transpose would have sunk into the op below it.
        (Operator::View(view), Some((Operator::Map(_) | Operator::Contract(_), x)))
            if view.is_bijective(&x.shape) =>
        {
            Operand { producer: Producer::Other, ..value }
        }
        _ => value,
    }
}

/// The e-class `id` as an operand, whichever of its terms is chosen.
fn class_value(egraph: &EGraph, id: Id) -> Option<Operand<'_>> {
    let facts = egraph[id].data.facts()?;
    let terms = egraph[id].iter().filter_map(|node| parts(egraph, node));
    let terms = terms.map(|(op, operands)| (op, operands.first().map(|x| &*x.ty))).collect_vec();
    Some(Operand::computed_by(&terms, &facts.ty, facts.known == Known::AtCompileTime))
}

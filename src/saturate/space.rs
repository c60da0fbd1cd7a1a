//! All the programs that saturation found for one block: its e-graph as a problem for `extract`,
//! and the way back from a choice to terms.

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Growth;
use crate::cost::Pricing;
use crate::extract::{Graph, NodeId};
use crate::term::{Body, Dag, EGraph, Node, Operator, TermId, parts};
use crate::{Error, Result};

/// A saturated e-graph, with its terms numbered as the nodes of [`Space::priced`].
pub(crate) struct Space {
    pub(crate) egraph: EGraph,
    pub(crate) growth: Growth,
    /// Whether some rules were given up, because they made two different constants equal.
    pub(crate) retreated: bool,
    /// The block as it was written.
    pub(crate) source: Dag,
    /// The id of each term of `source`, which names that very term, as explanations need.
    pub(crate) source_ids: Vec<Id>,
    /// The e-class behind each class of the graph.
    pub(crate) classes: Vec<Id>,
    /// The term behind each node of the graph.
    pub(crate) terms: Vec<Alternative>,
    /// For each term of `source`, its place in `terms`.
    source_terms: Vec<usize>,
}

/// One way to compute an e-class.
pub(crate) struct Alternative {
    pub(crate) class: Id,
    pub(crate) node: Node,
    /// Its operands, and the steps that define the symbols that it mentions.
    needs: Vec<Id>,
}

fn broken() -> Error {
    Error::internal("the e-graph has lost the input program")
}

impl Space {
    /// `source_ids` are the terms of `body` in `egraph`, which is rebuilt.
    pub(super) fn new(
        egraph: EGraph,
        growth: Growth,
        body: &Body,
        source_ids: Vec<Id>,
    ) -> Result<Self> {
        let tensors = egraph.classes().filter(|class| class.data.facts().is_some());
        let classes = tensors.map(|class| class.id).sorted().collect_vec();
        let definitions: FxHashMap<_, _> = body.late_symbols().collect();
        let (mut terms, mut numbers) = (Vec::new(), FxHashMap::default());
        for &class in &classes {
            for node in egraph[class].iter() {
                let (operator, _) = parts(&egraph, node).ok_or_else(broken)?;
                let mut needs = node.children()[1..].to_vec();
                for dim in operator.dims() {
                    dim.for_each_symbol(&mut |symbol| {
                        needs.extend(definitions.get(&symbol).map(|step| source_ids[step.index()]));
                    });
                }
                needs.iter_mut().for_each(|id| *id = egraph.find(*id));
                numbers.insert(node, terms.len());
                terms.push(Alternative { class, node: node.clone(), needs });
            }
        }
        let number = |&id: &Id| {
            let node = egraph.id_to_node(id).clone().map_children(|child| egraph.find(child));
            numbers.get(&node).copied().ok_or_else(broken)
        };
        let source_terms = source_ids.iter().map(number).collect::<Result<_>>()?;
        let source = body.dag.clone();
        let retreated = false;
        Ok(Self { egraph, growth, retreated, source, source_ids, classes, terms, source_terms })
    }

    /// The extraction problem under `pricing`, and the nodes of the source in it, children first.
    /// Only the costs differ between two pricings.
    pub(crate) fn priced(&self, pricing: &Pricing) -> Result<(Graph, Vec<NodeId>)> {
        let costs = pricing.enodes(&self.egraph, self.terms.iter().map(|t| (t.class, &t.node)))?;
        let mut graph = Graph::new();
        let classes: FxHashMap<_, _> =
            self.classes.iter().map(|&id| (id, graph.add_class())).collect();
        let add = |(term, cost): (&Alternative, _)| {
            graph.add_node(classes[&term.class], cost, term.needs.iter().map(|id| classes[id]))
        };
        let nodes = self.terms.iter().zip(costs).map(add).collect_vec();
        let root = self.source_ids.last().ok_or_else(broken)?;
        graph.add_root(classes[&self.egraph.find(*root)]);
        Ok((graph, self.source_terms.iter().map(|&at| nodes[at]).collect()))
    }

    /// The operator of the term behind `node`.
    pub(crate) fn operator(&self, node: NodeId) -> Result<&Operator> {
        let operator = self.terms[node.index()].node.children().first();
        operator.and_then(|&id| self.egraph[id].data.operator()).ok_or_else(broken)
    }

    /// The program of a complete choice, whose nodes come children first.
    pub(crate) fn dag(&self, choice: &[NodeId]) -> Result<Dag> {
        let (mut dag, mut chosen) = (Dag::default(), FxHashMap::<Id, TermId>::default());
        for &number in choice {
            let Alternative { class, node, .. } = &self.terms[number.index()];
            let operand = |&id: &Id| chosen.get(&self.egraph.find(id)).copied().ok_or_else(broken);
            let operands: Vec<_> = node.children()[1..].iter().map(operand).try_collect()?;
            chosen.insert(*class, dag.add(self.operator(number)?.clone(), &operands)?);
        }
        // Backwards, so that a value is named after the first term that computed it.
        for (id, term) in self.source.iter().rev().filter(|(_, t)| t.origin.position.is_some()) {
            if let Some(&new) = chosen.get(&self.egraph.find(self.source_ids[id.index()])) {
                *dag.origin_mut(new) = term.origin.clone();
            }
        }
        Ok(dag)
    }
}

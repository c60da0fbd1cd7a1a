//! Pricing an e-graph for `extract`, and reading its choice back as terms.

use egg::{Id, Language};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::cost::{Machine, Producer};
use crate::extract::{self, Cost, Graph};
use crate::term::{Body, Dag, EGraph, Forbidden, Known, Node, Operator, TermId, parts};
use crate::{Error, Result};

/// What a term with a forbidden op costs: minutes of one core, and yet thousands of them add up
/// without saturating. The term stays, so that the input is always a candidate.
const PENALTY: Cost = Cost::new(1 << 50);

pub(super) struct Selection {
    pub(super) dag: Dag,
    pub(super) optimal: bool,
}

/// The cost of a program: each term once.
pub(super) fn cost(dag: &Dag, model: &Machine) -> Cost {
    let is_static = dag.static_terms();
    dag.iter()
        .map(|(id, term)| {
            let operands = term.operands.iter().map(|&operand| &dag[operand].ty).collect_vec();
            let producer = term.operands.first().map_or(Producer::Other, |&x| producer(dag, x));
            model.cost(&term.operator, &operands, producer, &term.ty, is_static[id.index()])
        })
        .sum()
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

/// Whether some term of `dag` needs a forbidden op.
pub(super) fn is_barred(dag: &Dag, forbidden: &Forbidden) -> bool {
    dag.iter().any(|(_, term)| {
        let operands = term.operands.iter().map(|&operand| &dag[operand].ty).collect_vec();
        forbidden.bars(&term.operator, &operands)
    })
}

/// The cheapest terms in `egraph` that equal those of `body`, whose e-classes are `input`.
pub(super) fn cheapest(
    egraph: &EGraph,
    body: &Body,
    input: &[Id],
    model: &Machine,
    forbidden: &Forbidden,
) -> Result<Selection> {
    let broken = || Error::internal("the e-graph has lost the input program");
    let class_of = |term: TermId| egraph.find(input[term.index()]);
    let tensors = egraph.classes().filter_map(|class| Some((class, class.data.facts()?)));
    let tensors = tensors.sorted_by_key(|(class, _)| class.id).collect_vec();

    let mut graph = Graph::new();
    let classes: FxHashMap<_, _> = tensors.iter().map(|(c, _)| (c.id, graph.add_class())).collect();
    let definitions: FxHashMap<_, _> = body.late_symbols().collect();
    let producers: FxHashMap<_, _> =
        tensors.iter().map(|(class, _)| (class.id, class_producer(egraph, class.id))).collect();
    let mut nodes: Vec<(Id, &Node)> = Vec::new();
    let mut numbers = FxHashMap::default();
    for (class, facts) in tensors {
        for node in class.iter() {
            let (operator, operands) = parts(egraph, node).ok_or_else(broken)?;
            let is_static =
                operator.is_static() && operands.iter().all(|x| x.known == Known::AtCompileTime);
            let types = operands.iter().map(|x| &*x.ty).collect_vec();
            let producer = node.children().get(1).map_or(Producer::Other, |x| producers[x]);
            let mut cost = model.cost(operator, &types, producer, &facts.ty, is_static);
            if forbidden.bars(operator, &types) {
                cost += PENALTY;
            }
            // A term that mentions a symbol must come after the step that defines it.
            let mut children = node.children()[1..].to_vec();
            for dim in operator.dims() {
                dim.for_each_symbol(&mut |s| {
                    children.extend(definitions.get(&s).copied().map(class_of))
                });
            }
            let children = children.into_iter().unique().map(|child| classes[&egraph.find(child)]);
            numbers.insert(node, graph.add_node(classes[&class.id], cost, children));
            nodes.push((class.id, node));
        }
    }
    graph.add_root(classes[&egraph.find(*input.last().ok_or_else(broken)?)]);

    let number = |&id: &Id| {
        numbers
            .get(&egraph.id_to_node(id).clone().map_children(|child| egraph.find(child)))
            .copied()
    };
    let incumbent: Vec<_> = input.iter().map(number).collect::<Option<_>>().ok_or_else(broken)?;
    let extraction =
        extract::extract(&graph, Some(&incumbent), extract::DEFAULT_BUDGET).ok_or_else(broken)?;

    let (mut dag, mut chosen) = (Dag::default(), FxHashMap::<Id, TermId>::default());
    for number in extraction.order() {
        let (class, node) = nodes[number.index()];
        let (operator, _) = parts(egraph, node).ok_or_else(broken)?;
        let operands =
            node.children()[1..].iter().map(|&id| chosen[&egraph.find(id)]).collect_vec();
        chosen.insert(class, dag.add(operator.clone(), &operands)?);
    }
    // Backwards, so that a value is named after the first term that computed it.
    for (id, term) in body.dag.iter().rev().filter(|(_, term)| term.origin.position.is_some()) {
        if let Some(&new) = chosen.get(&class_of(id)) {
            *dag.origin_mut(new) = term.origin.clone();
        }
    }
    Ok(Selection { dag, optimal: extraction.is_optimal() })
}

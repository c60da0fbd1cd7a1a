//! The ways to compute a value that a user would tell apart.
//!
//! An e-graph holds `a + b` beside `b + a`, and a product beside the transpose of its transpose.
//! All such e-nodes are one form, so that forbidding a form leaves no spelling of it to escape by.

use std::mem::discriminant;

use indexmap::IndexMap;
use itertools::Itertools;

use super::atlas::Atlas;
use crate::extract::{ClassId, NodeId};
use crate::term::Operator;

/// The e-nodes of one block that apply one op to the same operands, in whatever layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Form(usize);

#[derive(Default)]
pub(super) struct Forms {
    of_node: Vec<Form>,
    members: Vec<Vec<NodeId>>,
}

impl Forms {
    pub(super) fn new(atlas: &Atlas<'_>) -> Self {
        let cores = cores(atlas);
        let mut forms = IndexMap::<_, Vec<_>>::new();
        let mut of_node = Vec::new();
        for node in atlas.graph.nodes() {
            let operator = atlas.operators[node];
            let op = if let Operator::Map(op) = operator { Some(*op) } else { None };
            // How a weight is prepared makes no difference once it is folded.
            let operands = atlas.operands[node].iter().filter(|&&it| !atlas.is_constant(it));
            let operands = operands.map(|&operand| cores[operand]).sorted().collect_vec();
            let (core, arity) = (cores[atlas.graph.class(node)], atlas.operands[node].len());
            let kind = (!rearranges(atlas, node)).then(|| discriminant(operator));
            let entry = forms.entry((core, kind, op, arity, operands));
            of_node.push(Form(entry.index()));
            entry.or_default().push(node);
        }
        Self { of_node, members: forms.into_values().collect() }
    }

    pub(super) fn of(&self, node: NodeId) -> Form {
        self.of_node[node]
    }

    pub(super) fn members(&self, Form(at): Form) -> &[NodeId] {
        &self.members[at]
    }
}

impl Atlas<'_> {
    /// The forms of `class` in the order that numbers them, which no cost model changes: those of
    /// the source first.
    pub(super) fn forms_of(&self, class: ClassId) -> Vec<Form> {
        let written = self.names[class].written.keys();
        written.chain(self.graph.nodes_of(class)).map(|&it| self.forms.of(it)).unique().collect()
    }
}

/// Whether `node` holds just the elements of its operand.
fn rearranges(atlas: &Atlas<'_>, node: NodeId) -> bool {
    match (atlas.operators[node], &atlas.operands[node][..]) {
        (Operator::View(view), &[source]) => view.is_bijective(&atlas.facts[source].ty.shape),
        (operator, _) => matches!(operator, Operator::Reshape(_)),
    }
}

/// For each class, a number that it shares with its transposes and reshapes.
fn cores(atlas: &Atlas<'_>) -> Vec<usize> {
    fn find(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents = (0..atlas.facts.len()).collect_vec();
    for node in atlas.graph.nodes().filter(|&node| rearranges(atlas, node)) {
        let ends = [atlas.graph.class(node), atlas.operands[node][0]];
        let [a, b] = ends.map(|class| find(&mut parents, class.index()));
        parents[a] = b;
    }
    (0..parents.len()).map(|at| find(&mut parents, at)).collect()
}

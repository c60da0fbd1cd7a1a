//! The e-graph as extractors see it.

use std::fmt;
use std::sync::Arc;

use crate::extract::{ClassId, Graph, NodeId, Scale};

/// An extraction problem: choose a node for each class that the roots need, without a cycle, so
/// that the costs of the chosen nodes have the least sum. At least one such choice exists.
///
/// It comes from an [`EGraphBuilder`](crate::EGraphBuilder), [`EGraph::open`] or
/// [`Program::egraph`](crate::Program::egraph), never changes, and is cheap to clone. Its methods
/// panic on an id from another e-graph that is out of range.
#[derive(Clone)]
pub struct EGraph(pub(super) Arc<Contents>);

#[derive(Default)]
pub(super) struct Contents {
    /// With whole costs, and with a loop on each node of infinite cost, so that no plan holds it.
    pub(super) graph: Graph,
    pub(super) scale: Scale,
    pub(super) costs: Vec<f64>,
    pub(super) incumbent: Option<Vec<NodeId>>,
    /// Both are empty for a graph that is only passing from the optimizer to an extractor.
    pub(super) classes: Vec<ClassText>,
    pub(super) nodes: Vec<NodeText>,
}

pub(super) struct ClassText {
    pub(super) name: Box<str>,
    pub(super) ty: Option<Box<str>>,
}

pub(super) struct NodeText {
    pub(super) name: Box<str>,
    pub(super) op: Box<str>,
    /// In their order, with repeats.
    pub(super) children: Box<[ClassId]>,
}

impl fmt::Debug for EGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EGraph")
            .field("classes", &self.classes().len())
            .field("nodes", &self.nodes().len())
            .finish_non_exhaustive()
    }
}

impl EGraph {
    /// The optimizer's own problem, whose costs are whole numbers already.
    pub(super) fn unnamed(graph: &Graph, incumbent: Option<&[NodeId]>) -> Self {
        Self(Arc::new(Contents {
            graph: graph.clone(),
            costs: graph.nodes().map(|node| graph.cost(node).get() as f64).collect(),
            incumbent: incumbent.map(<[_]>::to_vec),
            ..Contents::default()
        }))
    }

    /// The classes that every choice must compute.
    pub fn roots(&self) -> &[ClassId] {
        self.0.graph.roots()
    }

    /// Every class, in order of [`ClassId::index`].
    pub fn classes(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        self.0.graph.classes()
    }

    /// Every node, in order of [`NodeId::index`].
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        self.0.graph.nodes()
    }

    /// The ways to compute `class`.
    pub fn nodes_of(&self, class: ClassId) -> &[NodeId] {
        self.0.graph.nodes_of(class)
    }

    /// The class that `node` computes.
    pub fn class(&self, node: NodeId) -> ClassId {
        self.0.graph.class(node)
    }

    /// The classes that `node` needs. One may occur several times.
    pub fn children(&self, node: NodeId) -> &[ClassId] {
        let text = self.0.nodes.get(node.index());
        text.map_or_else(|| self.0.graph.children(node), |text| &text.children)
    }

    /// The cost of `node` without its children. It may be negative, and it is [`f64::INFINITY`] for
    /// a node that must not be chosen.
    pub fn cost(&self, node: NodeId) -> f64 {
        self.0.costs[node]
    }

    /// A valid choice that is known already, children first: the first term that the input
    /// program has in each class.
    pub fn incumbent(&self) -> Option<&[NodeId]> {
        self.0.incumbent.as_deref()
    }

    /// What `node` does. Like the names, it is empty in the e-graphs that an extractor is given
    /// through [`Options::extractor`](crate::Options::extractor).
    pub fn op(&self, node: NodeId) -> &str {
        self.0.nodes.get(node.index()).map_or("", |text| &text.op)
    }

    /// The id of `node` in JSON.
    pub fn node_name(&self, node: NodeId) -> &str {
        self.0.nodes.get(node.index()).map_or("", |text| &text.name)
    }

    /// The id of `class` in JSON.
    pub fn class_name(&self, class: ClassId) -> &str {
        self.0.classes.get(class.index()).map_or("", |text| &text.name)
    }

    /// The type of the value of `class`, where that is known.
    pub fn class_type(&self, class: ClassId) -> Option<&str> {
        self.0.classes.get(class.index())?.ty.as_deref()
    }

    /// `class` as messages show it.
    pub(super) fn describe(&self, class: ClassId) -> String {
        match self.0.classes.get(class.index()) {
            Some(text) => format!("e-class `{}`", text.name),
            None => format!("e-class {}", class.index()),
        }
    }
}

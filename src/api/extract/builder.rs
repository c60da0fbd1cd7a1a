//! Putting an e-graph together, and checking that it has a solution.

use std::sync::Arc;

use super::EGraph;
use super::egraph::{ClassText, Contents, NodeText};
use crate::extract::{ClassId, Cost, NodeId, Plan, Scale, computable};
use crate::{Error, Result};

/// Makes an [`EGraph`]. Its methods panic on an id from another builder that is out of range.
///
/// ```
/// use linsat::{BuiltInExtractor, EGraphBuilder, ExtractionLimits};
///
/// let mut builder = EGraphBuilder::new();
/// let [x, doubled] = [builder.add_class(), builder.add_class()];
/// builder.add_node(x, "x", 4.0, []);
/// builder.add_node(doubled, "shift", 1.5, [x]);
/// let add = builder.add_node(doubled, "add", 1.0, [x, x]);
/// builder.add_root(doubled);
///
/// let best = builder.build()?.extract(BuiltInExtractor::Anytime, &ExtractionLimits::new())?;
/// assert_eq!((best.dag_cost, best.tree_cost, best.optimal), (5.0, 9.0, true));
/// assert_eq!(best.nodes.last(), Some(&add));
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Default)]
pub struct EGraphBuilder(Contents);

impl std::fmt::Debug for EGraphBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EGraphBuilder").finish_non_exhaustive()
    }
}

impl EGraphBuilder {
    /// A builder with no class.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a class, which has no node yet.
    pub fn add_class(&mut self) -> ClassId {
        self.add_named_class(self.0.classes.len().to_string().into())
    }

    /// Adds a way to compute `class`. `cost` is the node's own, without that of its children. It
    /// may be negative, or [`f64::INFINITY`] to rule the node out.
    pub fn add_node(
        &mut self,
        class: ClassId,
        op: &str,
        cost: f64,
        children: impl IntoIterator<Item = ClassId>,
    ) -> NodeId {
        let name = format!("{}.{}", self.0.classes[class].name, self.0.graph.nodes_of(class).len());
        let children = children.into_iter().collect();
        self.add_named_node(class, cost, NodeText { name: name.into(), op: op.into(), children })
    }

    /// Requires every choice to compute `class`.
    pub fn add_root(&mut self, class: ClassId) {
        assert!(class.index() < self.0.classes.len(), "the root is not a class of this builder");
        self.0.graph.add_root(class);
    }

    /// The finished e-graph.
    ///
    /// # Errors
    /// If a cost is NaN or minus infinity, or a root cannot be computed.
    pub fn build(self) -> Result<EGraph> {
        let mut contents = self.0;
        let Contents { graph, costs, classes, nodes, incumbent, .. } = &mut contents;
        if let Some(node) = costs.iter().position(|&it| it.is_nan() || it == f64::NEG_INFINITY) {
            let (name, cost) = (&nodes[node].name, costs[node]);
            return Err(Error::invalid(format!("node `{name}` costs {cost}")));
        }
        let Some(scale) = Scale::apply(graph, costs) else {
            let computable = computable(graph);
            let root = graph.roots().iter().find(|&&root| !computable[root]);
            return Err(Error::invalid(format!(
                "root e-class `{}` cannot be computed: every way to it has a cycle, an e-class \
                 with no node, or a node that is subsumed or costs infinitely much",
                root.map_or("", |&root| &classes[root].name)
            )));
        };
        let incumbent = incumbent.take().and_then(|nodes| Plan::new(graph, nodes));
        Ok(EGraph(Arc::new(Contents {
            scale,
            incumbent: incumbent.map(|it| it.nodes),
            ..contents
        })))
    }

    pub(super) fn add_named_class(&mut self, name: Box<str>) -> ClassId {
        self.0.classes.push(ClassText { name, ty: None });
        self.0.graph.add_class()
    }

    pub(super) fn add_named_node(&mut self, class: ClassId, cost: f64, text: NodeText) -> NodeId {
        let barred = (cost == f64::INFINITY).then_some(class);
        let needs = text.children.iter().copied().chain(barred);
        let node = self.0.graph.add_node(class, Cost::ZERO, needs);
        self.0.costs.push(cost);
        self.0.nodes.push(text);
        node
    }

    pub(super) fn set_type(&mut self, class: ClassId, ty: Box<str>) {
        self.0.classes[class].ty = Some(ty);
    }

    /// Adds to the choice that extractors may start from. The first node of each class counts.
    pub(super) fn extend_incumbent(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        self.0.incumbent.get_or_insert_default().extend(nodes);
    }
}

//! Chooses the cheapest acyclic DAG from an AND/OR graph, counting shared classes once.
//!
//! In: a [`Graph`], and optionally the input program as a choice to beat. Out: an [`Extraction`].
//! It is always complete and acyclic, never costs more than the input program, and is the same on
//! every run. Nothing here recurses on the depth of the graph.

mod graph;
mod greedy;
mod plan;
mod sets;

pub(crate) use graph::{ClassId, Cost, Graph, NodeId};
use plan::Plan;

/// The work that [`extract`] may do unless the user asks otherwise.
pub(crate) const DEFAULT_BUDGET: u64 = 50_000_000;

/// A node for each class that the roots need.
#[derive(Clone, Debug)]
pub(crate) struct Extraction {
    /// The sum of the costs of the chosen nodes.
    pub(crate) cost: Cost,
    /// No acyclic choice costs less than this.
    pub(crate) lower_bound: Cost,
    /// Whether `cost` is proven to be the least possible.
    pub(crate) optimal: bool,
    choices: Vec<Option<NodeId>>,
    order: Vec<NodeId>,
}

impl Extraction {
    fn new(graph: &Graph, plan: Plan, lower_bound: Cost) -> Self {
        let Plan { nodes: order, cost } = plan;
        let mut choices = graph.per_class(None);
        for &node in &order {
            choices[graph.class(node)] = Some(node);
        }
        Self { cost, lower_bound, optimal: lower_bound == cost, choices, order }
    }

    /// The node chosen for `class`, or `None` if the roots do not need it.
    pub(crate) fn choice(&self, class: ClassId) -> Option<NodeId> {
        self.choices[class]
    }

    /// The chosen nodes, children first.
    pub(crate) fn order(&self) -> &[NodeId] {
        &self.order
    }
}

/// Finds a cheap acyclic choice for the roots of `graph`, or `None` if there is no such choice.
///
/// `incumbent` lists the nodes of the input program, children first; where it has several nodes of
/// one class, the first counts. The result never costs more.
pub(crate) fn extract(
    graph: &Graph,
    incumbent: Option<&[NodeId]>,
    _budget: u64,
) -> Option<Extraction> {
    let incumbent = incumbent.and_then(|nodes| Plan::new(graph, nodes.iter().copied()));
    let greedy = Plan::new(graph, greedy::cheapest_dags(graph));
    let plan = incumbent.into_iter().chain(greedy).min_by_key(|plan| plan.cost)?;
    Some(Extraction::new(graph, plan, Cost::ZERO))
}

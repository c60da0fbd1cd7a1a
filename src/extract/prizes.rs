//! Negative costs, as prizes that a plan forgoes for the classes that it does not need.
//!
//! The prize of a class is minus the cost of its cheapest node, and its nodes cost that much more.
//! Every plan then costs the sum of all prizes more than it really does, and no sum is negative.

use super::graph::{ClassId, Cost, Graph, NodeId};
use super::plan::Plan;

/// A prize for each class, or for none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prizes {
    of: Vec<Cost>,
    total: Cost,
}

impl Prizes {
    pub(crate) const NONE: Self = Self { of: Vec::new(), total: Cost::ZERO };

    pub(super) fn new(of: Vec<Cost>) -> Self {
        Self { total: of.iter().copied().sum(), of }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == Cost::ZERO
    }

    pub(super) fn total(&self) -> Cost {
        self.total
    }

    pub(super) fn of(&self, class: ClassId) -> Cost {
        self.of.get(class.index()).copied().unwrap_or_default()
    }

    /// As [`Plan::new`], with the prizes that the plan forgoes added to its cost.
    pub(super) fn plan(
        &self,
        graph: &Graph,
        choices: impl IntoIterator<Item = NodeId>,
    ) -> Option<Plan> {
        let mut plan = Plan::new(graph, choices)?;
        plan.cost += self.total - plan.nodes.iter().map(|&node| self.of(graph.class(node))).sum();
        Some(plan)
    }
}

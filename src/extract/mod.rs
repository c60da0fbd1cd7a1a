//! Chooses the cheapest acyclic DAG from an AND/OR graph, counting shared classes once.
//!
//! In: a [`Graph`], the input program as a choice to beat, and limits on work and time. Out: an
//! [`Extraction`] with a lower bound. Whatever the limits, the choice is complete and acyclic and
//! costs no more than the input program; without a limit on time it is the same on every run.
//! Nothing recurses on the depth of the graph, and on chain-like graphs time and memory are
//! near-linear.
//!
//! The problem is NP-hard, so [`search`] combines methods that fail on different graphs:
//!
//! 1. [`simplify`] drops what no optimal choice needs, and splits the rest into independent parts.
//! 2. [`greedy`] gives each part a first [`plan`], which is optimal in a [`forest`].
//! 3. [`bound`] proves a lower bound, and rules out the nodes that cannot close the gap to it.
//! 4. [`sweep`] improves the plan by dynamic programming, exactly where the cuts are narrow.
//! 5. [`relax`] raises the bound, and [`repair`] and [`anneal`] search near the plan.
//! 6. Branch and bound takes what is left, and begins again at step 1 in each branch.
//!
//! All of that works on whole numbers that are not negative. [`scale`] turns real costs into such
//! numbers and [`prizes`], for which [`collect`] searches. [`strategy`] chooses between these
//! searches, the greedy baselines and [`ilp`].

mod anneal;
mod bound;
mod budget;
mod collect;
mod forest;
mod graph;
mod greedy;
mod ilp;
mod layers;
mod needs;
mod plan;
mod prizes;
mod reach;
mod relax;
mod repair;
mod scale;
mod search;
mod sets;
mod simplify;
mod strategy;
mod sweep;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use graph::{ClassId, NodeId};
pub(crate) use graph::{Cost, Graph};
pub(crate) use plan::{Flaw, Plan};
pub(crate) use prizes::Prizes;
pub(crate) use reach::computable;
pub(crate) use scale::Scale;
pub use strategy::BuiltInExtractor;
pub(crate) use strategy::Task;

use crate::{Cancel, Result};

/// The work of the anytime search unless it is given a limit: about half a second's worth.
pub(crate) const DEFAULT_BUDGET: u64 = 40_000_000;

/// An extractor other than the default. Like [`Method::run`], it gets a graph and an incumbent.
pub(crate) type Plugin =
    dyn Fn(&Graph, Option<&[NodeId]>, &Method) -> Result<Option<Extraction>> + Send + Sync;

/// Which extractor to use, and for how long.
#[derive(Clone, Default)]
pub(crate) struct Method {
    pub(crate) plugin: Option<Arc<Plugin>>,
    pub(crate) work: Option<u64>,
    /// For each call of [`Self::run`]. Only a plugin is held to it.
    pub(crate) time: Option<Duration>,
    pub(crate) cancel: Option<Cancel>,
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, time, .. } = self;
        f.debug_struct("Method").field("work", work).field("time", time).finish_non_exhaustive()
    }
}

impl Method {
    /// Limits the search to `work` visits to edges, in place of [`DEFAULT_BUDGET`].
    pub(crate) fn with_work(mut self, work: u64) -> Self {
        self.work = Some(work);
        self
    }

    /// Finds a cheap acyclic choice for the roots of `graph`, or `None` if there is no such choice.
    ///
    /// `incumbent` lists the nodes of the input program, children first; where it has several nodes
    /// of one class, the first counts. The result never costs more, and keeps those nodes on ties
    /// where it can. Simplification and the greedy plans run to their end whatever the work allowed.
    pub(crate) fn run(
        &self,
        graph: &Graph,
        incumbent: Option<&[NodeId]>,
    ) -> Result<Option<Extraction>> {
        let Some(plugin) = &self.plugin else {
            let (work, cancel) = (self.work.or(Some(DEFAULT_BUDGET)), self.cancel.as_ref());
            let task =
                Task { graph, prizes: &Prizes::NONE, incumbent, work, deadline: None, cancel };
            let found = task.solve(BuiltInExtractor::Anytime);
            return cancel.map_or(Ok(()), Cancel::check).map(|()| found);
        };
        let incumbent = incumbent.and_then(|nodes| Plan::new(graph, nodes.iter().copied()));
        let found = plugin(graph, incumbent.as_ref().map(|plan| &plan.nodes[..]), self)?;
        Ok(found.map(|found| found.or_incumbent(incumbent)))
    }
}

/// A node for each class that the roots need.
#[derive(Clone, Debug)]
pub(crate) struct Extraction {
    /// The sum of the costs of the chosen nodes, and of any prizes that they forgo.
    pub(crate) cost: Cost,
    /// No acyclic choice costs less than this.
    pub(crate) lower_bound: Cost,
    /// Why the extractor gave up before its limits, if it did.
    pub(crate) warning: Option<String>,
    order: Vec<NodeId>,
}

impl Extraction {
    pub(crate) fn new(plan: Plan, lower_bound: Cost) -> Self {
        let lower_bound = lower_bound.min(plan.cost);
        Self { cost: plan.cost, lower_bound, warning: None, order: plan.nodes }
    }

    /// The same bound for `incumbent`, unless that is dearer.
    fn or_incumbent(self, incumbent: Option<Plan>) -> Self {
        match incumbent.filter(|plan| plan.cost <= self.cost) {
            Some(plan) => Self::new(plan, self.lower_bound).with_warning(self.warning),
            None => self,
        }
    }

    pub(crate) fn with_warning(self, warning: Option<String>) -> Self {
        Self { warning, ..self }
    }

    /// Whether `cost` is proven to be the least possible.
    pub(crate) fn is_optimal(&self) -> bool {
        self.lower_bound == self.cost
    }

    /// The chosen nodes, children first.
    pub(crate) fn order(&self) -> &[NodeId] {
        &self.order
    }
}

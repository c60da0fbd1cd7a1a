//! Equality saturation: a block's terms go in, and the cheapest equal terms come out.
//!
//! Budgets count work, not seconds, and matches are applied in a fixed order, so the result is the
//! same on any number of threads. It never costs more than an input that has no forbidden op.

mod explain;
mod grow;
mod hoist;
mod prove;
mod select;
mod siblings;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use grow::StopReason;
pub(crate) use grow::{Budget, Growth};
pub(crate) use hoist::{HOIST_PADDING, hoist_padding};

use crate::Result;
use crate::cost::Machine;
use crate::extract::Cost;
use crate::ir::FpMode;
use crate::rules::Rule;
use crate::term::{Body, EGraph, Forbidden, add_dag};

/// How to optimize.
pub(crate) struct Optimizer<'a> {
    pub(crate) rules: &'a [Rule],
    pub(crate) fp: FpMode,
    pub(crate) budget: Budget,
    pub(crate) model: Machine,
    /// Ops to avoid at any cost.
    pub(crate) forbidden: &'a Forbidden,
    /// Whether to find out which rules lead to the result, which takes several times as long.
    pub(crate) explain: bool,
    /// Told the iteration and the number of e-nodes, as each iteration starts.
    pub(crate) progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// What optimizing one block did.
pub(crate) struct Outcome {
    pub(crate) growth: Growth,
    pub(crate) cost_before: Cost,
    pub(crate) cost_after: Cost,
    /// Whether no cheaper program is in the e-graph.
    pub(crate) optimal: bool,
    /// Whether some rules were given up, because they made two different constants equal.
    pub(crate) retreated: bool,
    /// How often each rule is used on the way from the input to the result. Empty unless asked for.
    pub(crate) derivation: BTreeMap<Arc<str>, usize>,
}

impl Optimizer<'_> {
    /// Replaces the terms of `body`, though not of the bodies inside it, with the cheapest.
    pub(crate) fn optimize(&self, body: &mut Body) -> Result<Outcome> {
        let mut egraph = EGraph::default();
        if self.explain {
            egraph = egraph.with_explanations_enabled().without_explanation_length_optimization();
        }
        let input = add_dag(&mut egraph, &body.dag);
        siblings::propose(&mut egraph, &body.dag, &input);
        let growth = self.grow(&mut egraph);
        if egraph.analysis.is_contradictory {
            // Exact rules cannot contradict each other, unless one is wrong.
            let rules = if self.fp == FpMode::Strict { &[] } else { self.rules };
            let outcome = Optimizer { fp: FpMode::Strict, rules, ..*self }.optimize(body)?;
            return Ok(Outcome { retreated: true, ..outcome });
        }
        let selection = select::cheapest(&egraph, body, &input, &self.model, self.forbidden)?;
        let derivation = match input.last() {
            Some(&root) if self.explain => {
                explain::rules_between(&mut egraph, root, &selection.dag)?
            }
            _ => BTreeMap::new(),
        };
        let outcome = Outcome {
            growth,
            cost_before: select::cost(&body.dag, &self.model),
            cost_after: select::cost(&selection.dag, &self.model),
            optimal: selection.optimal,
            retreated: false,
            derivation,
        };
        // An e-class counts as static if any of its terms is, so extraction can underrate a choice.
        if outcome.cost_after > outcome.cost_before && !select::is_barred(&body.dag, self.forbidden)
        {
            let (cost_after, derivation) = (outcome.cost_before, BTreeMap::new());
            return Ok(Outcome { cost_after, optimal: false, derivation, ..outcome });
        }
        body.dag = selection.dag;
        Ok(outcome)
    }
}

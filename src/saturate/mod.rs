//! Equality saturation: a block's terms go in, and the cheapest equal terms come out.
//!
//! Budgets count work, not seconds, and matches are applied in a fixed order, so the result is the
//! same on any number of threads. It never costs more than an input that has no forbidden op.

mod chains;
mod explain;
mod grow;
mod hoist;
mod products;
mod prove;
mod siblings;
mod space;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

pub use grow::StopReason;
pub(crate) use grow::{Budget, Growth};
pub(crate) use hoist::{HOIST_PADDING, hoist_padding};
pub(crate) use space::Space;

use crate::cost::Pricing;
use crate::extract::Method;
use crate::ir::FpMode;
use crate::rules::Rule;
use crate::term::{Body, Dag, EGraph, add_dag};
use crate::{Cancel, Error, Result};

/// How to optimize.
pub(crate) struct Optimizer<'a> {
    pub(crate) rules: &'a [Rule],
    pub(crate) fp: FpMode,
    pub(crate) budget: Budget,
    pub(crate) pricing: &'a Pricing,
    pub(crate) extractor: &'a Method,
    /// Whether to find out which rules lead to the result, which takes several times as long.
    pub(crate) explain: bool,
    pub(crate) cancel: &'a Cancel,
    /// Told the iteration and the number of e-nodes, as each iteration starts.
    pub(crate) progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// The program that was picked from a [`Space`]. Costs are in the model's unit.
pub(crate) struct Pick {
    pub(crate) dag: Dag,
    pub(crate) cost_before: f64,
    pub(crate) cost_after: f64,
    /// No program in the e-graph costs less.
    pub(crate) lower_bound: f64,
    /// Whether no cheaper program is in the e-graph.
    pub(crate) optimal: bool,
    pub(crate) extraction_seconds: f64,
    /// How the extractor fell back, if it did.
    pub(crate) warning: Option<String>,
    /// How often each rule is used on the way from the input to the result. Empty unless asked for.
    pub(crate) derivation: BTreeMap<Arc<str>, usize>,
}

impl Optimizer<'_> {
    /// All that the rules make of the terms of `body`, though not of the bodies inside it.
    pub(crate) fn saturate(&self, body: &Body) -> Result<Space> {
        let mut egraph = EGraph::default();
        if self.explain {
            egraph = egraph.with_explanations_enabled().without_explanation_length_optimization();
        }
        let input = add_dag(&mut egraph, &body.dag);
        siblings::propose(&mut egraph, &body.dag, &input);
        chains::propose(&mut egraph, &body.dag, &input);
        let growth = self.grow(&mut egraph)?;
        if egraph.analysis.is_contradictory {
            // Exact rules cannot contradict each other, unless one is wrong.
            let rules = if self.fp == FpMode::Strict { &[] } else { self.rules };
            let mut space = Optimizer { fp: FpMode::Strict, rules, ..*self }.saturate(body)?;
            space.retreated = true;
            return Ok(space);
        }
        Space::new(egraph, growth, body, input)
    }

    /// The cheapest program in `space`.
    pub(crate) fn pick(&self, space: &mut Space) -> Result<Pick> {
        let (pricing, start) = (self.pricing, Instant::now());
        let (graph, source) = space.priced(pricing)?;
        let extraction = (self.extractor.run(&graph, Some(&source))?)
            .ok_or_else(|| Error::internal("the e-graph has lost the input program"))?;
        let dag = space.dag(extraction.order())?;
        let (before, after) = (pricing.program(&space.source)?, pricing.program(&dag)?);
        // An e-class counts as static if any of its terms is, so extraction can underrate a choice.
        let keeps_source = after > before && !pricing.bars(&space.source);
        let (dag, after) = if keeps_source { (space.source.clone(), before) } else { (dag, after) };
        let extraction_seconds = start.elapsed().as_secs_f64();
        let derivation = match space.source_ids.last() {
            Some(&root) if self.explain && !keeps_source => {
                explain::rules_between(&mut space.egraph, root, &dag)?
            }
            _ => BTreeMap::new(),
        };
        let gap = extraction.cost - extraction.lower_bound;
        Ok(Pick {
            dag,
            cost_before: pricing.value(before),
            cost_after: pricing.value(after),
            lower_bound: pricing.value(after.min(extraction.cost) - gap),
            optimal: extraction.is_optimal() && !keeps_source,
            extraction_seconds,
            warning: extraction.warning,
            derivation,
        })
    }
}

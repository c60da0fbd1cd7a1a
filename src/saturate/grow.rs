//! The loop that applies rules until they find nothing new or a budget is spent.
//!
//! It stands in for egg's `Runner`, which checks its limits only between rules and whose scheduler
//! bans a rule for having many matches, as any rule has in a large model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egg::Id;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Optimizer;
use crate::Result;
use crate::rules::Match;
use crate::term::EGraph;

/// Why saturation ended. Whatever the reason, the result is correct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// Saturation was turned off.
    #[default]
    NotRun,
    /// The terms that were to be proven equal met.
    Proven,
    /// No rule has anything to add.
    Saturated,
    /// The limit on iterations was reached.
    IterationLimit,
    /// The limit on matches, which follows from the one on e-nodes, was reached.
    MatchLimit,
    /// The limit on e-nodes was reached.
    NodeLimit,
}

impl StopReason {
    /// Whether a limit was reached, so that a higher one may give a better result.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::IterationLimit | Self::MatchLimit | Self::NodeLimit)
    }

    /// The reason to give for two runs together: whichever is listed later.
    pub(crate) fn joined(self, other: Self) -> Self {
        if other as u8 > self as u8 { other } else { self }
    }
}

/// Limits on the work for one block, and whether to account for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// `None` allows [`BASE_NODES`] and [`NODES_PER_INPUT_NODE`] for each e-node of the input.
    pub(crate) nodes: Option<usize>,
    pub(crate) iterations: usize,
    /// Whether to keep a [`Trace`], which changes nothing in the e-graph.
    pub(crate) is_traced: bool,
}

const BASE_NODES: usize = 50_000;
const NODES_PER_INPUT_NODE: usize = 20;
/// Bounds the search when rules keep finding what the e-graph already has.
const MATCHES_PER_NODE: usize = 40;
/// E-classes searched between two looks at the budget.
const BATCH: usize = 512;

impl Default for Budget {
    /// A view sinks past one op in each iteration, so the longest useful run is about the depth of
    /// a model. Iterations are cheap, since each searches only near what changed.
    fn default() -> Self {
        Self { nodes: None, iterations: 500, is_traced: false }
    }
}

impl Budget {
    /// The limit on e-nodes for an input of `input_nodes`.
    pub(super) fn node_limit(self, input_nodes: usize) -> usize {
        self.nodes.unwrap_or(BASE_NODES + NODES_PER_INPUT_NODE * input_nodes)
    }

    /// The time, which only a trace needs.
    fn clock(self) -> Option<Instant> {
        self.is_traced.then(Instant::now)
    }
}

/// How an e-graph grew.
#[derive(Default)]
pub(crate) struct Growth {
    pub(crate) stop_reason: StopReason,
    pub(crate) iterations: usize,
    pub(crate) enodes: usize,
    pub(crate) eclasses: usize,
    /// How many equalities each rule added.
    pub(crate) applied: BTreeMap<Arc<str>, usize>,
    /// Rules with matches that were skipped because the replacement was ill-typed.
    pub(crate) ill_typed: BTreeSet<Arc<str>>,
    /// Empty unless the budget asks for it.
    pub(crate) trace: Trace,
}

/// All that happened as an e-graph grew. A rule is given by its place in [`Optimizer::rules`].
#[derive(Default)]
pub(crate) struct Trace {
    /// The e-nodes and e-classes before each iteration, and at the end.
    pub(crate) sizes: Vec<(usize, usize)>,
    /// Each match that added an equality, in order, with its rule.
    pub(crate) equalities: Vec<(usize, Match)>,
    /// For each rule, how often its pattern fitted, and the time of all threads on those fits.
    pub(crate) effort: BTreeMap<usize, (usize, Duration)>,
}

impl Trace {
    fn spend(&mut self, rule: usize, fits: usize, time: Option<Duration>) {
        if let Some(time) = time {
            let effort = self.effort.entry(rule).or_default();
            *effort = (effort.0 + fits, effort.1 + time);
        }
    }
}

impl Optimizer<'_> {
    /// Applies the rules to `egraph`, and leaves it rebuilt.
    pub(super) fn grow(&self, egraph: &mut EGraph) -> Result<Growth> {
        self.grow_until(egraph, self.budget, |_| false)
    }

    /// As [`grow`](Self::grow), but stops once `is_proven`. A later call goes on from there.
    pub(super) fn grow_until(
        &self,
        egraph: &mut EGraph,
        budget: Budget,
        is_proven: impl Fn(&EGraph) -> bool,
    ) -> Result<Growth> {
        let node_limit = budget.node_limit(egraph.total_size());
        let mut matches_left = node_limit.saturating_mul(MATCHES_PER_NODE);
        let depth = self.rules.iter().map(|rule| rule.depth).max().unwrap_or(0);
        let mut growth = Growth::default();
        growth.stop_reason = 'run: loop {
            self.cancel.check()?;
            egraph.rebuild();
            if is_proven(egraph) {
                break StopReason::Proven;
            }
            let classes = near_changes(egraph, depth);
            if classes.is_empty() {
                break StopReason::Saturated;
            } else if matches_left == 0 {
                break StopReason::MatchLimit;
            } else if growth.iterations == budget.iterations {
                break StopReason::IterationLimit;
            }
            growth.iterations += 1;
            let mut size = egraph.total_number_of_nodes();
            (self.progress)(growth.iterations, size);
            growth.trace.sizes.extend(budget.is_traced.then(|| tensor_counts(egraph)));

            let matches = self.search(egraph, &classes, budget, &mut matches_left, &mut growth)?;
            for (at, found) in matches {
                self.cancel.check()?;
                if size >= node_limit {
                    break 'run StopReason::NodeLimit;
                }
                let (rule, start) = (&self.rules[at], budget.clock());
                let (added, merged) = rule.apply(egraph, &found);
                growth.trace.spend(at, 0, start.map(|start| start.elapsed()));
                size += added;
                if merged {
                    *growth.applied.entry(rule.name.clone()).or_default() += 1;
                    growth.trace.equalities.extend(budget.is_traced.then_some((at, found)));
                }
            }
        };
        egraph.rebuild();
        (growth.enodes, growth.eclasses) = tensor_counts(egraph);
        growth.trace.sizes.extend(budget.is_traced.then_some((growth.enodes, growth.eclasses)));
        Ok(growth)
    }

    /// The matches at `classes`, in order, each with the place of its rule. The work is taken from
    /// `matches_left`, which is zero afterwards if that ended the search.
    fn search(
        &self,
        egraph: &mut EGraph,
        classes: &[(Id, usize)],
        budget: Budget,
        matches_left: &mut usize,
        growth: &mut Growth,
    ) -> Result<Vec<(usize, Match)>> {
        let mut matches = Vec::new();
        for batch in classes.chunks(BATCH) {
            self.cancel.check()?;
            let limit = matches_left.div_ceil(batch.len());
            let search = |&(class, height): &(Id, usize)| {
                let egraph = &*egraph;
                let rules = self.rules.iter().enumerate();
                let near = rules.filter(move |(_, rule)| rule.depth >= height);
                near.filter(move |(_, rule)| rule.may_match(egraph, class)).map(
                    move |(at, rule)| {
                        let start = budget.clock();
                        let findings = rule.search(egraph, class, self.fp, limit);
                        (at, findings, start.map(|start| start.elapsed()))
                    },
                )
            };
            let found: Vec<_> = batch.par_iter().flat_map_iter(search).collect();
            let mut cut_short = false;
            for (at, findings, time) in found {
                let rule = &self.rules[at];
                growth.trace.spend(at, findings.candidates, time);
                *matches_left = matches_left.saturating_sub(findings.candidates);
                cut_short |= findings.candidates == limit;
                growth.ill_typed.extend(findings.ill_typed.then(|| rule.name.clone()));
                matches.extend(findings.matches.into_iter().map(|found| (at, found)));
            }
            if cut_short || *matches_left == 0 {
                *matches_left = 0;
                // What was not searched is still to do, so this is not saturation.
                egraph.analysis.changed.extend(batch.iter().map(|(class, _)| class));
                break;
            }
        }
        Ok(matches)
    }
}

/// The e-nodes and the e-classes that stand for tensors, rather than for operators.
pub(super) fn tensor_counts(egraph: &EGraph) -> (usize, usize) {
    let tensors = egraph.classes().filter(|class| class.data.facts().is_some());
    tensors.fold((0, 0), |(enodes, eclasses), class| (enodes + class.len(), eclasses + 1))
}

/// The e-classes at which a pattern of `depth` can see something that changed, in order. With each
/// comes the least depth that does.
///
/// A splat is left out: nothing is cheaper, and all equal splats are one e-class already.
fn near_changes(egraph: &mut EGraph, depth: usize) -> Vec<(Id, usize)> {
    let mut level = std::mem::take(&mut egraph.analysis.changed);
    let (mut seen, mut classes) = (FxHashSet::default(), Vec::new());
    for height in 0..=depth {
        let start = classes.len();
        let new = level.iter().map(|&id| egraph.find(id)).filter(|&id| seen.insert(id));
        classes.extend(new.map(|id| (id, height)));
        level = classes[start..].iter().flat_map(|&(id, _)| egraph[id].parents()).collect();
    }
    classes.retain(|&(id, _)| egraph[id].data.facts().is_some_and(|facts| facts.splat.is_none()));
    classes.sort_unstable();
    classes
}

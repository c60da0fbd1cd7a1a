//! Running an extractor against the clock, and checking what it returns.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::extractor::TOLERANCE;
use super::{EGraph, ExtractionLimits, Extractor, ExtractorError, Selection};
use crate::extract::{BuiltInExtractor, Flaw, NodeId, Plan};
use crate::{Cancel, Error, Result};

/// An extractor that stops at its deadline has this long to wind up, plus a twentieth of its time.
const GRACE: Duration = Duration::from_millis(200);

/// How often the wait for an extractor looks whether it is cancelled.
const POLL: Duration = Duration::from_millis(20);

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A complete choice without a cycle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction {
    /// One for each class that the roots need, children first.
    pub nodes: Vec<NodeId>,
    /// The sum of their costs.
    pub dag_cost: f64,
    /// The same if a class counts at every use. It can overflow, to infinity or NaN.
    pub tree_cost: f64,
    /// No choice has a lower `dag_cost`, if the extractor gives a bound.
    pub lower_bound: Option<f64>,
    /// Whether the extractor proved that no choice is cheaper. Where the built-in ones had to round
    /// costs, none is cheaper by more than one part in 10⁹, and `lower_bound` says by how much.
    pub optimal: bool,
    /// The time that the extractor took.
    pub seconds: f64,
    /// Each way in which the extractor fell back.
    pub fallbacks: Vec<String>,
}

impl EGraph {
    /// Runs `extractor`. See [`EGraphBuilder`](crate::EGraphBuilder) for an example.
    ///
    /// # Errors
    /// If the extractor fails, its choice is incomplete or has a cycle, or a greedy choice refutes
    /// its claims. None of that happens with those that are built in, unless the sum of the costs
    /// overflows an `f64`.
    pub fn extract(
        &self,
        extractor: impl Extractor,
        limits: &ExtractionLimits,
    ) -> Result<Extraction> {
        let (extractor, start) = (Arc::new(extractor), Instant::now());
        let name = extractor.name();
        let selection = match self.select_in_time(&extractor, limits)? {
            Some(selection) => selection
                .map_err(|cause| Error::invalid(format!("extractor `{name}` failed: {cause}")))?,
            None => Selection {
                warning: Some(format!("`{name}` had no result in time; this is a greedy choice")),
                ..Selection::new(self.quick_choice())
            },
        };
        let seconds = start.elapsed().as_secs_f64();
        let extraction = self.check(selection, seconds);
        let extraction =
            extraction.map_err(|it| Error::invalid(format!("extractor `{name}` {it}")))?;
        if !extraction.dag_cost.is_finite() {
            return Err(Error::unsupported("the sum of the costs overflows a 64-bit float"));
        }
        Ok(extraction)
    }

    /// The sum of the costs of `nodes`, with Neumaier's correction: large costs may cancel.
    pub(super) fn dag_cost(&self, nodes: &[NodeId]) -> f64 {
        let (mut sum, mut lost) = (0.0_f64, 0.0);
        for cost in nodes.iter().map(|&node| self.cost(node)) {
            let (large, small) = if sum.abs() >= cost.abs() { (sum, cost) } else { (cost, sum) };
            sum += cost;
            lost += (large - sum) + small;
        }
        if sum.is_finite() { sum + lost } else { sum }
    }

    /// `None` if the extractor is late.
    fn select_in_time(
        &self,
        extractor: &Arc<impl Extractor>,
        limits: &ExtractionLimits,
    ) -> Result<Option<Result<Selection, ExtractorError>>> {
        let ExtractionLimits { time, cancel, .. } = limits;
        if time.is_none() && cancel.is_none() {
            return Ok(Some(extractor.select(self, limits)));
        }
        let patience = time.map_or(Duration::MAX, |time| time.saturating_add(GRACE + time / 20));
        let start = Instant::now();
        let (sender, receiver) = mpsc::channel();
        let (graph, extractor, limits) = (self.clone(), Arc::clone(extractor), limits.clone());
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || drop(sender.send(extractor.select(&graph, &limits))))
            .map_err(|cause| Error::io("cannot start a thread for the extractor", cause))?;
        loop {
            let left = patience.saturating_sub(start.elapsed());
            let answer = receiver.recv_timeout(left.min(POLL));
            cancel.as_ref().map_or(Ok(()), Cancel::check)?;
            match answer {
                Ok(selection) => return Ok(Some(selection)),
                Err(RecvTimeoutError::Timeout) if left <= POLL => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    resume_unwind(worker.join().expect_err("only a panic drops the sender unused"))
                }
            }
        }
    }

    /// The cheaper of the incumbent and the cheapest tree, found in near-linear time.
    fn quick_choice(&self) -> Vec<NodeId> {
        let tree = BuiltInExtractor::TreeGreedy.select(self, &ExtractionLimits::new());
        let choices =
            self.incumbent().map(<[_]>::to_vec).into_iter().chain(tree.map(|it| it.nodes));
        choices.min_by(|a, b| self.dag_cost(a).total_cmp(&self.dag_cost(b))).unwrap_or_default()
    }

    /// On failure, says what the extractor did.
    fn check(&self, selection: Selection, seconds: f64) -> Result<Extraction, String> {
        let Selection { nodes, lower_bound, is_optimal, warning } = selection;
        let mut chosen = vec![None; self.classes().len()];
        for &node in &nodes {
            if node.index() >= self.nodes().len() {
                return Err("chose a node of another e-graph".to_owned());
            }
            if chosen[self.class(node)].replace(node).is_some_and(|other| other != node) {
                return Err(format!("chose two nodes of {}", self.describe(self.class(node))));
            }
        }
        let plan = Plan::checked(&self.0.graph, nodes).map_err(|flaw| match flaw {
            Flaw::Missing(class) => format!("chose no node of {}", self.describe(class)),
            Flaw::Cycle(class) if chosen[class].is_some_and(|it| self.cost(it).is_infinite()) => {
                format!("chose a node of infinite cost in {}", self.describe(class))
            }
            Flaw::Cycle(class) => format!("chose a cycle through {}", self.describe(class)),
        })?;

        let dag_cost = self.dag_cost(&plan.nodes);
        let lower_bound = lower_bound.or(is_optimal.then_some(dag_cost));
        if let Some(bound) = lower_bound {
            let claim = if is_optimal { dag_cost.max(bound) } else { bound };
            let known = dag_cost.min(self.dag_cost(&self.quick_choice()));
            if bound.is_nan()
                || claim - known > TOLERANCE * claim.abs().max(known.abs()).min(f64::MAX)
            {
                return Err(format!(
                    "claims that no choice is below {claim}, but one costs {known}"
                ));
            }
        }
        let mut trees = vec![0.0; self.classes().len()];
        for &node in &plan.nodes {
            let below: f64 = self.children(node).iter().map(|&child| trees[child]).sum();
            trees[self.class(node)] = self.cost(node) + below;
        }
        Ok(Extraction {
            nodes: plan.nodes,
            dag_cost,
            tree_cost: self.roots().iter().fold(0.0, |sum, &root| sum + trees[root]),
            lower_bound: lower_bound.map(|bound| bound.min(dag_cost)),
            optimal: is_optimal,
            seconds,
            fallbacks: warning.into_iter().collect(),
        })
    }
}

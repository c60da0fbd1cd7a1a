//! The trait of extractors, and its implementation for those that come with linsat.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::EGraph;
use crate::extract::{BuiltInExtractor, DEFAULT_BUDGET, NodeId, Task};
use crate::{Cancel, Error, Result};

/// A choice counts as optimal if it is so after the rounding of costs, and rounding has moved its
/// cost by no more than this share.
pub(super) const TOLERANCE: f64 = 1e-9;

/// Why an [`Extractor`] has no result.
pub type ExtractorError = Box<dyn std::error::Error + Send + Sync>;

/// A way to choose nodes from an e-graph. linsat checks whatever it returns.
///
/// ```
/// use linsat::{EGraph, ExtractionLimits, Extractor, ExtractorError, Options, Program, Selection};
///
/// /// Keeps to the terms of the input program.
/// struct Timid;
///
/// impl Extractor for Timid {
///     fn name(&self) -> &str {
///         "timid"
///     }
///
///     fn select(&self, graph: &EGraph, _: &ExtractionLimits) -> Result<Selection, ExtractorError> {
///         Ok(Selection::new(graph.incumbent().ok_or("there is no program")?.iter().copied()))
///     }
/// }
///
/// let program: Program = "
///     func.func @f(%x: i32) -> i32 {
///       %one = arith.constant 1 : i32
///       %y = arith.muli %x, %one : i32
///       return %y : i32
///     }"
/// .parse()?;
/// let (_, report) = program.optimize(&Options::new().extractor(Timid))?;
/// assert!(!report.optimal, "it has proven nothing");
/// # Ok::<(), linsat::Error>(())
/// ```
pub trait Extractor: Send + Sync + 'static {
    /// What messages and reports call it.
    fn name(&self) -> &str;

    /// Chooses a node for each class that the roots need, so that no class needs itself.
    ///
    /// Under a limit on time or with a [`Cancel`], this runs on a thread of its own, which is left to
    /// end by itself if it heeds neither. If it is late, linsat goes on with a greedy choice, and
    /// reports that as a fallback.
    ///
    /// # Errors
    /// For any reason. The error reaches the caller with the extractor's name.
    fn select(
        &self,
        graph: &EGraph,
        limits: &ExtractionLimits,
    ) -> Result<Selection, ExtractorError>;
}

impl<T: Extractor + ?Sized> Extractor for Arc<T> {
    fn name(&self) -> &str {
        T::name(self)
    }

    fn select(
        &self,
        graph: &EGraph,
        limits: &ExtractionLimits,
    ) -> Result<Selection, ExtractorError> {
        T::select(self, graph, limits)
    }
}

/// When an extractor should stop, and return the best choice that it has.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct ExtractionLimits {
    /// Wall-clock time from the call. The result may then differ from run to run.
    pub time: Option<Duration>,
    /// Steps of search, of which about 10⁸ take a second. The result is the same on every run.
    pub work: Option<u64>,
    /// Once this is cancelled, nobody waits for the result.
    pub cancel: Option<Cancel>,
}

impl ExtractionLimits {
    /// No limit but the extractor's own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`time`](Self::time).
    pub fn with_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Sets [`work`](Self::work).
    pub fn with_work(self, work: u64) -> Self {
        Self { work: Some(work), ..self }
    }

    /// Sets [`cancel`](Self::cancel).
    pub fn with_cancel(self, token: Cancel) -> Self {
        Self { cancel: Some(token), ..self }
    }
}

/// What an [`Extractor`] returns: nodes, and what it has proven about them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Selection {
    pub(super) nodes: Vec<NodeId>,
    pub(super) lower_bound: Option<f64>,
    pub(super) is_optimal: bool,
    pub(super) warning: Option<String>,
}

impl Selection {
    /// At most one node of each class, in any order. Those that the roots do not need are dropped.
    pub fn new(nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let nodes = nodes.into_iter().collect();
        Self { nodes, lower_bound: None, is_optimal: false, warning: None }
    }

    /// Claims that no choice costs less than `bound`.
    pub fn with_lower_bound(self, bound: f64) -> Self {
        Self { lower_bound: Some(bound), ..self }
    }

    /// Claims that no choice costs less than this one.
    pub fn proven_optimal(self) -> Self {
        Self { is_optimal: true, ..self }
    }
}

impl BuiltInExtractor {
    /// Every one, from the quickest to the default.
    pub const ALL: &[Self] =
        &[Self::TreeGreedy, Self::DagGreedy, Self::Ilp, Self::Exact, Self::Anytime];
}

impl Extractor for BuiltInExtractor {
    fn name(&self) -> &str {
        match self {
            Self::Anytime => "anytime",
            Self::Exact => "exact",
            Self::Ilp => "ilp",
            Self::DagGreedy => "dag-greedy",
            Self::TreeGreedy => "tree-greedy",
        }
    }

    fn select(
        &self,
        egraph: &EGraph,
        limits: &ExtractionLimits,
    ) -> Result<Selection, ExtractorError> {
        let (graph, scale) = (&egraph.0.graph, &egraph.0.scale);
        let needs_limit = *self == Self::Anytime && limits.time.is_none();
        let task = Task {
            graph,
            prizes: &scale.prizes,
            incumbent: egraph.incumbent(),
            work: limits.work.or(needs_limit.then_some(DEFAULT_BUDGET)),
            deadline: limits.time.and_then(|time| Instant::now().checked_add(time)),
            cancel: limits.cancel.as_ref(),
        };
        let found = task.solve(*self).ok_or("the roots cannot be computed")?;
        let nodes = found.order().iter().copied();
        let selection = Selection { warning: found.warning.clone(), ..Selection::new(nodes) };
        if matches!(self, Self::DagGreedy | Self::TreeGreedy) {
            return Ok(selection);
        }
        let (cost, bound) = (egraph.dag_cost(found.order()), scale.real(found.lower_bound));
        Ok(Selection {
            lower_bound: Some(bound.min(cost)),
            is_optimal: found.is_optimal() && cost - bound <= TOLERANCE * cost.abs(),
            ..selection
        })
    }
}

impl fmt::Display for BuiltInExtractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for BuiltInExtractor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name).ok_or_else(|| {
            let names = Self::ALL.iter().join(", ");
            Error::invalid(format!("unknown extractor `{name}`; expected one of {names}"))
        })
    }
}

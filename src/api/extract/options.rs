//! Any extractor in the place of the optimizer's own.

use std::sync::Arc;
use std::time::Duration;

use super::{EGraph, ExtractionLimits, Extractor};
use crate::extract::{self, BuiltInExtractor, Cost, Graph, Method, NodeId, Plan};
use crate::{Options, Result};

impl Options {
    /// What chooses a program from each e-graph, in the place of [`BuiltInExtractor::Anytime`].
    /// The input is kept wherever the choice is no cheaper. See [`Extractor`] for an example.
    pub fn extractor(mut self, extractor: impl Extractor) -> Self {
        let extractor = Arc::new(extractor);
        self.extractor.plugin = Some(Arc::new(move |graph, incumbent, method| {
            run(Arc::clone(&extractor), graph, incumbent, method)
        }));
        self
    }

    /// Gives the extraction of each block this much wall-clock time, in the place of a fixed amount
    /// of work. A result that is not proven optimal may then differ from run to run.
    pub fn extraction_time_limit(mut self, time: Duration) -> Self {
        self.extractor.time = Some(time);
        if self.extractor.plugin.is_some() {
            self
        } else {
            self.extractor(BuiltInExtractor::Anytime)
        }
    }
}

fn run(
    extractor: impl Extractor,
    graph: &Graph,
    incumbent: Option<&[NodeId]>,
    method: &Method,
) -> Result<Option<extract::Extraction>> {
    let computable = extract::computable(graph);
    if !graph.roots().iter().all(|&root| computable[root]) {
        return Ok(None);
    }
    let limits =
        ExtractionLimits { time: method.time, work: method.work, cancel: method.cancel.clone() };
    let found = EGraph::unnamed(graph, incumbent).extract(extractor, &limits)?;
    Ok(Plan::new(graph, found.nodes).map(|plan| {
        // A float can round up to the cost, which would pass for a proof.
        let bound =
            Cost::new(found.lower_bound.unwrap_or(0.0) as u64).min(plan.cost - Cost::new(1));
        let bound = if found.optimal { plan.cost } else { bound };
        extract::Extraction::new(plan, bound).with_warning(found.fallbacks.into_iter().next())
    }))
}

//! The results of extractors on e-graphs, as the report has them.

use std::collections::BTreeMap;

use linsat::{BuiltInExtractor, EGraph, Extraction};
use serde::Serialize;

/// A cost within this share of the best is as good: sums of floats differ in their last bits.
const TIE: f64 = 1e-9;

/// One extractor on one e-graph.
#[derive(Serialize)]
pub(super) struct Row<'a> {
    #[serde(flatten)]
    pub(super) figures: Figures,
    fallbacks: Vec<String>,
    /// From e-class to node.
    pub(super) choices: BTreeMap<&'a str, &'a str>,
}

/// The columns of the CSV file.
#[derive(Serialize)]
pub(super) struct Figures {
    pub(super) file: String,
    pub(super) enodes: usize,
    pub(super) eclasses: usize,
    pub(super) extractor: String,
    pub(super) dag_cost: f64,
    pub(super) tree_cost: f64,
    pub(super) lower_bound: Option<f64>,
    pub(super) optimal: bool,
    pub(super) seconds: f64,
}

impl<'a> Row<'a> {
    pub(super) fn new(
        file: &str,
        graph: &'a EGraph,
        extractor: BuiltInExtractor,
        extraction: Extraction,
    ) -> Self {
        let Extraction { nodes, dag_cost, tree_cost, lower_bound, optimal, seconds, .. } =
            extraction;
        let figures = Figures {
            file: file.to_owned(),
            enodes: graph.nodes().len(),
            eclasses: graph.classes().len(),
            extractor: extractor.to_string(),
            dag_cost,
            tree_cost,
            lower_bound,
            optimal,
            seconds,
        };
        let choice = |node| (graph.class_name(graph.class(node)), graph.node_name(node));
        Self {
            figures,
            fallbacks: extraction.fallbacks,
            choices: nodes.into_iter().map(choice).collect(),
        }
    }
}

/// One extractor on all the e-graphs.
#[derive(Default, Serialize)]
pub(super) struct Score {
    pub(super) name: String,
    /// The e-graphs on which no other found a cheaper choice.
    pub(super) best: usize,
    pub(super) proven: usize,
    /// The mean of [`Comparison::excesses`].
    pub(super) mean_excess: f64,
    pub(super) seconds: f64,
}

#[derive(Serialize)]
pub(super) struct Comparison<'a> {
    pub(super) extractors: Vec<Score>,
    /// By e-graph, and then by extractor.
    pub(super) results: Vec<Row<'a>>,
    /// For each result, how far it is above the best for its e-graph, as a share of that.
    #[serde(skip)]
    pub(super) excesses: Vec<f64>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(results: Vec<Row<'a>>, per_graph: usize) -> Self {
        let score =
            |row: &Row<'_>| Score { name: row.figures.extractor.clone(), ..Score::default() };
        let mut extractors: Vec<_> = results[..per_graph].iter().map(score).collect();
        let mut excesses = Vec::new();
        let graphs = (results.len() / per_graph) as f64;
        for rivals in results.chunks(per_graph) {
            let best = rivals.iter().map(|row| row.figures.dag_cost).fold(f64::INFINITY, f64::min);
            for (Row { figures, .. }, score) in rivals.iter().zip(&mut extractors) {
                // Anything above a best of zero counts as 100% more.
                let base = if best == 0.0 { figures.dag_cost } else { best.abs() };
                let excess = Some((figures.dag_cost - best) / base).filter(|&it| it > TIE);
                score.best += usize::from(excess.is_none());
                score.proven += usize::from(figures.optimal);
                score.mean_excess += excess.unwrap_or(0.0) / graphs;
                score.seconds += figures.seconds;
                excesses.push(excess.unwrap_or(0.0));
            }
        }
        Self { extractors, results, excesses }
    }
}

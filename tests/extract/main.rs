//! Extractors and the `egraph-serialize` format, through the library and the command line.

mod brute_force;
mod cli;
mod costs;
mod custom;
mod json;
mod shapes;

use linsat::{BuiltInExtractor, EGraph, Extraction, ExtractionLimits};

/// The extractors that prove their results.
const PROVERS: [BuiltInExtractor; 3] =
    [BuiltInExtractor::Anytime, BuiltInExtractor::Exact, BuiltInExtractor::Ilp];

fn extract(graph: &EGraph, extractor: BuiltInExtractor) -> Extraction {
    graph.extract(extractor, &ExtractionLimits::new()).unwrap()
}

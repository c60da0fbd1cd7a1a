//! Extractors, and e-graphs in the format that other tools read and write.
//!
//! In: an [`EGraph`], from a builder, from JSON or from a program, and any [`Extractor`]. Out: an
//! [`Extraction`] that has been checked to be complete and acyclic, and that came in time.

mod builder;
mod egraph;
mod export;
mod extraction;
mod extractor;
mod options;
mod read;
mod write;

pub use builder::EGraphBuilder;
pub use egraph::EGraph;
pub use extraction::Extraction;
pub use extractor::{ExtractionLimits, Extractor, ExtractorError, Selection};

/// The version of the JSON, under the key `linsat_format`, which other tools leave out and ignore.
const FORMAT: u32 = 1;

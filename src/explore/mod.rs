//! The programs that equal the input, why one of them won, and why others never came up.
//!
//! In: the traced [`Space`](crate::saturate::Space) of each block of a function, what `opt` picks
//! from each, and the function's text. Out: [`facts`], and those as text, as DOT and as a page.
//!
//! Every cost is that of a whole program that the e-graphs hold, priced as `opt` prices its own.
//! Budgets count work, so all but the times is the same on every run. Nothing here changes an
//! e-graph, and what the user reads is in MLIR's words: SSA names, op names, types and lines.

mod atlas;
mod derive;
mod dot;
pub(crate) mod facts;
mod forms;
mod grounds;
mod kernels;
mod listing;
mod names;
mod numbers;
mod page;
mod reextract;
mod relate;
mod search;
mod steps;
mod structure;
mod terms;
mod text;
mod values;
mod why;
mod words;

pub(crate) use dot::write_dot;
pub(crate) use listing::Listing;
pub(crate) use page::write_page;
pub(crate) use relate::tagged;
pub(crate) use search::{Search, Variant};
pub(crate) use steps::Way;
pub(crate) use structure::{Structure, structure};
pub(crate) use text::{Shown, Text};

use self::atlas::Atlas;
use crate::Result;
use crate::cost::Pricing;
use crate::ir::FpMode;
use crate::rules::Rule;
use crate::saturate::Space;
use crate::term::{Body, Step};

/// One function's e-graphs, with the names and the places that its text gives their values.
pub(crate) struct Explorer<'a> {
    /// One for each block, outer blocks first.
    atlases: Vec<Atlas<'a>>,
    /// The function as it was written.
    pub(crate) input: Listing,
    rules: &'a [Rule],
    fp: FpMode,
    pricing: &'a Pricing,
}

impl<'a> Explorer<'a> {
    /// `spaces` grew from the blocks of `body`, under `rules` and `fp`.
    pub(crate) fn new(
        spaces: &'a [Space],
        body: &Body,
        input: Listing,
        rules: &'a [Rule],
        fp: FpMode,
        pricing: &'a Pricing,
    ) -> Result<Self> {
        let atlases = spaces.iter().map(|space| Atlas::new(space, rules, pricing));
        let mut explorer =
            Self { atlases: atlases.collect::<Result<_>>()?, input, rules, fp, pricing };
        explorer.name_values(&blocks(body))?;
        Ok(explorer)
    }
}

/// `body` and the bodies inside it, in the order of their spaces.
fn blocks(body: &Body) -> Vec<&Body> {
    let (mut blocks, mut pending) = (Vec::new(), vec![body]);
    while let Some(body) = pending.pop() {
        blocks.push(body);
        for step in body.steps.iter().rev() {
            if let Step::Op { bodies, .. } = step {
                pending.extend(bodies.iter().rev());
            }
        }
    }
    blocks
}

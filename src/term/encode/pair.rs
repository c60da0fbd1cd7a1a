//! Encoding two blocks that are to be compared.

use super::equalities::Equalities;
use super::{MAX_PASSES, encode_assuming};
use crate::Result;
use crate::ir::Block;
use crate::term::{Body, Shape, Step};

/// Two blocks with the same types of arguments, and so with the same symbols on entry.
pub(crate) struct Pair {
    pub(crate) bodies: [Body; 2],
    /// The shape of each input, in as few symbols as the checks of the blocks leave free.
    pub(crate) shapes: Vec<Shape>,
}

/// Encodes each block under the equalities of sizes without which either is undefined, so that one
/// size has one name in both.
pub(crate) fn encode_pair([a, b]: [&Block; 2]) -> Result<Pair> {
    let encode = |block, assumed| encode_assuming(block, &[], assumed);
    let mut sides = [encode(a, Equalities::default())?, encode(b, Equalities::default())?];
    // What one block takes for granted must not excuse the other from an assertion of its own.
    let asserts = |step: &Step| matches!(step, Step::Assert { implied: false, .. });
    if !sides.iter().any(|(encoded, _)| encoded.body.steps.iter().any(asserts)) {
        for _ in 0..MAX_PASSES {
            let known = sides[0].1.joined(&sides[1].1);
            if known.len() == 0 {
                break;
            }
            sides = [encode(a, known.clone())?, encode(b, known.clone())?];
            if sides.iter().all(|(_, learned)| learned.len() == known.len()) {
                break;
            }
        }
    }
    let known = sides[0].1.joined(&sides[1].1);
    let bodies = sides.map(|(encoded, _)| encoded.body);
    let resolved = |shape: &Shape| shape.iter().map(|size| known.resolve(size)).collect();
    let shapes = bodies[0].inputs.iter().map(|port| resolved(&port.shape)).collect();
    Ok(Pair { bodies, shapes })
}

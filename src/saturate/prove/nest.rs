//! A structured op that does not split, in a form that its spellings share.

use itertools::{Itertools, izip};
use rustc_hash::FxHashSet;

use crate::ir::{AffineExpr, Attribute, Block, Op, Scalar, Structured};
use crate::term::{Dim, Shape};

/// The loops of a structured op, without those that run once and without unit axes.
#[derive(PartialEq)]
pub(super) struct Nest {
    /// For each operand, the size of each axis and the position that the loops give on it.
    axes: Vec<Vec<(Dim, AffineExpr)>>,
    /// For each operand, whether its elements matter, and not just its shape.
    pub(super) is_read: Vec<bool>,
}

impl Nest {
    /// The loops of `structured`, whose operands have `shapes`, and the body that goes with them.
    pub(super) fn of(structured: Structured<'_>, shapes: &[&Shape]) -> (Self, Block) {
        let Structured { inputs, maps, iterators, body, .. } = structured;
        let count = iterators.len();
        let positions =
            || maps.iter().zip(shapes).map(|(map, shape)| map.results.iter().zip(*shape));
        // Other positions, such as quotients, stay as they are, and so then must the loops.
        let is_linear = positions().flatten().all(|(expr, _)| expr.as_linear(count).is_some());
        let runs_once =
            |at| positions().flatten().any(|(e, size)| e.as_dim() == Some(at) && *size == 1);
        let loops = (0..count).filter(|&at| !is_linear || !runs_once(at)).collect_vec();
        let axis = |(expr, size): (&AffineExpr, &Dim)| match expr.as_linear(count) {
            Some(_) if is_linear && *size == 1 => None,
            Some((steps, offset)) => {
                let steps = loops.iter().map(|&at| steps[at]).collect_vec();
                Some((size.clone(), AffineExpr::from_linear(&steps, offset)))
            }
            None => Some((size.clone(), expr.clone())),
        };
        let axes = positions().map(|operand| operand.filter_map(axis).collect()).collect();

        let mut used = FxHashSet::default();
        body.ops.iter().for_each(|op| op.walk(&mut |op| used.extend(&op.operands)));
        let is_read = izip!(0.., &body.arguments, &maps).map(|(at, argument, map)| {
            let is_whole = map.results.iter().all(|expr| expr.as_dim().is_some());
            let is_overwritten =
                is_whole && map.results.len() == count && map.results.iter().all_unique();
            used.contains(argument) || at >= inputs.len() && !is_overwritten
        });
        let nest = Self { axes, is_read: is_read.collect() };
        let mut body = body.into_owned();
        renumber(&mut body, &loops);
        (nest, body)
    }
}

/// Makes each `linalg.index` count among `loops`. Along any other loop it is zero.
fn renumber(block: &mut Block, loops: &[usize]) {
    for op in &mut block.ops {
        if op.name == "linalg.index" {
            let old = op.property("dim").and_then(Attribute::as_int);
            match loops.iter().position(|&at| Some(at as i64) == old) {
                Some(new) => {
                    drop(op.properties.insert("dim".to_owned(), Attribute::int(new as i64)))
                }
                None => {
                    let zero = Op::new("arith.constant", [], []);
                    let zero = zero.with("value", Attribute::Scalar(Scalar::index(0)));
                    *op = Op { results: op.results.clone(), ..zero };
                }
            }
        } else if !op.name.starts_with("linalg.") {
            op.blocks_mut().for_each(|block| renumber(block, loops));
        }
    }
}

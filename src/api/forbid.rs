//! Keeping ops out of an optimized program.
//!
//! Extraction avoids the terms that print as a forbidden op, and the decoder the spellings. What is
//! left to do here needs no rule: any named op can be written as a `linalg.generic`.

use crate::ir::{Attribute, Block, Elementwise, Module, Op, Structured};
use crate::term::Forbidden;
use crate::{Error, ErrorKind, Result};

/// The ops that the optimized form of `module` should not be printed with.
///
/// MLIR after version 22, as in IREE, no longer reads `linalg.add` and its kin. So `arith` and `math`
/// ops on tensors stand for them, unless the input has one or generics are forbidden.
pub(super) fn unspelled(module: &Module, forbidden: &Forbidden) -> Forbidden {
    let is_named = |op: &Op| Elementwise::op_names().any(|name| op.name == name);
    let is_known =
        forbidden.contains("linalg.generic") || module.ops.iter().any(|op| op.any(&is_named));
    let mut unspelled = forbidden.clone();
    Elementwise::op_names().filter(|_| !is_known).for_each(|name| unspelled.insert(name.into()));
    unspelled
}

/// Lets each `tensor.pad` in `ops` be rewritten, even one that asks to stay.
pub(super) fn release_pads(ops: &mut [Op]) {
    for op in ops {
        if op.name == "tensor.pad" {
            op.properties.remove("nofold");
        }
        op.blocks_mut().for_each(|block| release_pads(&mut block.ops));
    }
}

/// Writes each forbidden structured op in `block` as a `linalg.generic`.
pub(super) fn generalize(block: &mut Block, forbidden: &Forbidden) {
    for op in &mut block.ops {
        if forbidden.contains(&op.name)
            && let Ok(Some(Structured { inputs, inits, maps, iterators, body, .. })) =
                Structured::of(op)
        {
            let generic = Op::generic(inputs, inits, maps, &iterators, body.into_owned());
            let (results, location) = (op.results.clone(), op.location.clone());
            *op = Op { results, location, position: op.position, ..generic };
        }
        op.blocks_mut().for_each(|block| generalize(block, forbidden));
    }
}

/// Fails at the first forbidden op in `module`. A named op holds the ops of the body that it implies.
pub(super) fn check(module: &Module, forbidden: &Forbidden) -> Result<()> {
    let mut found = None;
    for op in &module.ops {
        op.walk(&mut |op| {
            found = found.take().or_else(|| {
                let message =
                    format!("the rules reach no program without `{}`", offender(op, forbidden)?);
                Some(Error::new(ErrorKind::Forbidden, message).at(op.position))
            });
        });
    }
    found.map_or(Ok(()), Err)
}

fn offender<'a>(op: &Op, forbidden: &'a Forbidden) -> Option<&'a str> {
    let text = op.property("text").and_then(Attribute::as_str).filter(|_| op.name == Op::VERBATIM);
    let structured = Structured::of(op).ok().flatten();
    forbidden.names().find(|&name| {
        op.name == name
            || structured.iter().flat_map(|it| &it.body.ops).any(|inner| inner.name == name)
            || text.is_some_and(|text| {
                text.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_')
                    .any(|word| word == name)
            })
    })
}

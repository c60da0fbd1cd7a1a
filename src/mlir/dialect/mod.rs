//! The custom syntax of each op that linsat knows, by dialect.
//!
//! A name goes in and its [`Syntax`] comes out. Operands, properties and defaults are those of
//! MLIR 22's generic form. To add an op, add an entry to its dialect and a use to `tests/syntax`.

mod affine;
mod arith;
mod bufferization;
mod builtin;
mod cf;
mod func;
mod index;
mod linalg;
mod math;
mod memref;
mod obsolete;
mod scf;
mod tensor;
mod tm_tensor;
mod ub;
mod vector;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) use linalg::payload_inputs;

use super::syntax::Syntax;
use crate::Result;
use crate::ir::{Block, Builder, Op, Region};

static ALL: LazyLock<Vec<Syntax>> = LazyLock::new(|| {
    let dialects = [
        affine::ops,
        arith::ops,
        bufferization::ops,
        builtin::ops,
        cf::ops,
        func::ops,
        index::ops,
        linalg::ops,
        math::ops,
        memref::ops,
        obsolete::ops,
        scf::ops,
        tensor::ops,
        tm_tensor::ops,
        ub::ops,
        vector::ops,
    ];
    dialects.iter().flat_map(|ops| ops()).collect()
});

static BY_NAME: LazyLock<FxHashMap<&str, (&str, &Syntax)>> = LazyLock::new(|| {
    let entries = ALL.iter().flat_map(|op| op.names().map(move |name| (name, (name, op))));
    let mut table: FxHashMap<_, _> = entries.collect();
    for (old, new) in obsolete::RENAMED {
        table.insert(old, table[new]);
    }
    table
});

/// The present name and the syntax of the op called `name`.
pub(super) fn lookup(name: &str) -> Option<(&'static str, &'static Syntax)> {
    BY_NAME.get(name).copied()
}

/// Brings an op that was just read to its one form in memory. `before` takes any ops that an
/// older spelling needs ahead of it.
pub(super) fn complete(op: &mut Op, before: &mut Builder) -> Result<()> {
    while let Some((name, syntax)) = lookup(&op.name) {
        syntax.complete(op, before)?;
        if op.name == name {
            break;
        }
    }
    Ok(())
}

/// The last block of `region`, which is given one if it was written as `{}`.
fn last_block(region: &mut Region) -> &mut Block {
    if region.blocks.is_empty() {
        region.blocks.push(Block::default());
    }
    let last = region.blocks.len() - 1;
    &mut region.blocks[last]
}

/// Adds `region` to `op`, ending it with the `terminator` that custom syntax may leave out.
fn push_terminated(op: &mut Op, mut region: Region, terminator: Op) {
    let block = last_block(&mut region);
    if block.ops.last().is_none_or(|last| last.name != terminator.name) {
        block.ops.push(Op { position: op.position, ..terminator });
    }
    op.regions.push(region);
}

/// The syntax of terminators that pass on any number of values.
fn yield_like(names: &'static str) -> Syntax {
    Syntax::new(names, "values*", "&attrs{ %values : !values}")
}

/// The syntax of ops that turn one value into another, with both types written.
fn cast_like(names: &'static str) -> Syntax {
    Syntax::new(names, "source -> result", " %source&attrs : !source to !result")
}

//! The verifier: a module goes in, and the first thing that is wrong with it comes out.
//!
//! Once a module passes, each op that linsat knows has the right number of operands, results and
//! regions. Unless it touches a [`Type::Opaque`], or is a `linalg` op on memrefs that is not
//! structured, its types, ranks, properties and terminators are right too, and its typed view
//! exists. Other ops pass unchecked, but their regions do not.
//!
//! What MLIR 22 accepts passes, so where upstream lets a static size meet a dynamic one, or leaves
//! sizes unchecked, the comparison falls to run time. The exceptions contradict themselves, and
//! only slip through upstream: a pad or a pack that changes the element type, a softmax or a
//! Winograd transform on anything but floats of one type, and an `expand_shape` whose
//! `output_shape` is not that of its result.

mod access;
mod affine;
mod arity;
mod control;
mod linalg;
mod memref;
mod reduce;
mod scalar;
mod shape;
mod tensor;
mod tm_tensor;
mod vector;

pub(crate) use self::shape::compatible;
use rustc_hash::{FxHashMap, FxHashSet};

use self::arity::Arity;
use super::{Attribute, Block, MAX_RANK, Module, Op, Region, Structured, Type, Value};
use crate::{Error, Result};

/// The most lanes of a vector. The widest register has 64.
const MAX_LANES: u64 = 1 << 24;

/// Checks every op of `module`.
pub(crate) fn verify(module: &Module) -> Result<()> {
    let symbols = symbols(&module.ops)?;
    let scope = Scope { symbols: &symbols, loops: 0 };
    let mut verifier = Verifier::default();
    module.ops.iter().try_for_each(|op| verifier.op(op, scope))
}

type Symbols<'a> = FxHashMap<&'a str, &'a Op>;

fn symbols(ops: &[Op]) -> Result<Symbols<'_>> {
    let mut symbols = Symbols::default();
    for op in ops {
        if let Some(name) = op.property("sym_name").and_then(Attribute::as_str)
            && symbols.insert(name, op).is_some()
        {
            return Err(Error::invalid(format!("`@{name}` is defined twice")).at(op.position));
        }
    }
    Ok(symbols)
}

/// What an op may refer to, apart from values.
#[derive(Clone, Copy)]
struct Scope<'a> {
    symbols: &'a Symbols<'a>,
    /// How many loops a `linalg.index` may ask about.
    loops: usize,
}

#[derive(Default)]
struct Verifier {
    /// The results of the ops that are still to come in the enclosing blocks.
    pending: FxHashSet<Value>,
}

impl Verifier {
    fn op(&mut self, op: &Op, mut scope: Scope<'_>) -> Result<()> {
        if let Some(early) = op.operands.iter().find(|value| self.pending.contains(value)) {
            let name = early.name().unwrap_or_default();
            return Err(op.invalid(format!("uses `%{name}` before it is defined")));
        }
        let defined = op.results.iter().chain(op.blocks().flat_map(|block| &block.arguments));
        defined.map(Value::ty).try_for_each(|ty| check_size(op, ty))?;
        let arity = Arity::of(op);
        if let Some(arity) = &arity {
            arity.check(op)?;
            check_known(op, scope)?;
        }
        if let Some(structured) = Structured::of_any(op)? {
            scope.loops = structured.iterators.len();
            check_limit(op, "loops", scope.loops)?;
            linalg::check_sizes(&structured)?;
        } else if arity.is_none() || op.name.starts_with("linalg.") {
            scope.loops = usize::MAX;
        } else if !["scf.", "affine.", "memref."].iter().any(|it| op.name.starts_with(it)) {
            scope.loops = 0;
        }
        // The regions of an unknown op may be graphs, in which order means nothing.
        let ordered = arity.is_some();
        for region in &op.regions {
            for block in &region.blocks {
                self.block(block, region, ordered, scope)?;
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &Block, region: &Region, ordered: bool, scope: Scope) -> Result<()> {
        let holds_functions = block.ops.iter().any(|op| op.name == "func.func");
        let own_symbols = holds_functions.then(|| symbols(&block.ops)).transpose()?;
        let scope = Scope { symbols: own_symbols.as_ref().unwrap_or(scope.symbols), ..scope };
        if ordered {
            self.pending.extend(block.ops.iter().flat_map(|op| &op.results).cloned());
        }
        for (at, op) in block.ops.iter().enumerate() {
            if op.is_terminator() && at + 1 < block.ops.len() {
                return Err(op.invalid("must be the last op of its block"));
            }
            self.op(op, scope)?;
            control::check_successors(op, region)?;
            for result in &op.results {
                self.pending.remove(result);
            }
        }
        Ok(())
    }
}

/// Checks an op that has the right [`Arity`], apart from the ops inside it.
fn check_known(op: &Op, scope: Scope<'_>) -> Result<()> {
    let mut types = op.operands.iter().chain(&op.results).map(Value::ty);
    match op.name.split_once('.').map_or("", |(dialect, _)| dialect) {
        "func" | "scf" | "cf" => control::check(op, scope.symbols),
        "affine" if !op.regions.is_empty() => affine::check(op),
        "memref" if !op.regions.is_empty() => memref::check(op, scope.symbols),
        "tm_tensor" => tm_tensor::check(op),
        _ if types.clone().any(|ty| matches!(ty, Type::Opaque(_))) => Ok(()),
        "tensor" => tensor::check(op),
        "affine" => affine::check(op),
        "memref" | "bufferization" => memref::check(op, scope.symbols),
        "vector" => vector::check(op),
        "linalg" if types.any(|ty| ty.as_memref().is_some()) => Ok(()),
        "linalg" => linalg::check(op, scope.loops),
        _ => scalar::check(op),
    }
}

fn check_size(op: &Op, ty: &Type) -> Result<()> {
    let sizes = ty.sizes().unwrap_or_default();
    check_limit(op, "axes", sizes.len())?;
    // Strides are products of sizes too, so a zero among them excuses nothing.
    let times = |count: i64, &size: &u64| count.checked_mul(size.max(1).try_into().ok()?);
    if sizes.iter().flatten().try_fold(1, times).is_none() {
        let message = format!("{ty} is too large: the limit is 2^63 - 1 elements");
        return Err(Error::unsupported(message).at(op.position));
    }
    let Some(vector) = ty.as_memref().map_or(ty, |memref| &memref.element).as_vector() else {
        return Ok(());
    };
    if vector.shape.iter().fold(1, |lanes: u64, &size| lanes.saturating_mul(size)) > MAX_LANES {
        let message = format!("{ty} has more lanes than the limit of {MAX_LANES}");
        return Err(Error::unsupported(message).at(op.position));
    }
    check_limit(op, "axes", vector.shape.len())
}

fn check_limit(op: &Op, what: &str, count: usize) -> Result<()> {
    if count <= MAX_RANK {
        return Ok(());
    }
    let message = format!("`{}` has {count} {what}, over the limit of {MAX_RANK}", op.name);
    Err(Error::unsupported(message).at(op.position))
}

//! From ops to LLVM instructions.
//!
//! In goes a function; out comes a [`Unit`] with its definition and those of its parallel bodies.
//!
//! Each value becomes a list of operands, its *pieces*: one for a scalar, one for each row of a
//! vector, and for a memref its address and whatever its type leaves dynamic, and in a user's
//! function its `bounds`. Branches and closures move pieces without knowing what they are. An `f16`
//! or a `bf16` is held as its bits, in an `i16`.
//!
//! Three mechanisms carry the vector ops: `shuffle` moves lanes, `contraction` combines them, and
//! `access` takes them to and from memory.

mod access;
mod affine;
mod allocation;
mod bounds;
mod cast;
mod ciface;
mod contraction;
mod control;
mod descriptor;
mod dispatch;
mod dot;
mod failure;
mod footprint;
mod function;
mod graph;
mod half;
mod integer;
mod lanes;
mod math;
mod memref;
mod parallel;
mod plain;
mod print;
mod reduction;
mod rows;
mod runner;
mod scalar;
mod session;
mod shuffle;
mod slice;
mod transfer;
mod types;
mod vector;
mod wrapper;

use std::cell::RefCell;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::allocation::Frame;
use self::types::Types;
use super::text::{Builder, Operand, Ty, Unit};
use super::{Symbols, Target};
use crate::ir::{Block, FpMode, Function, Op, Value};
use crate::{Error, Result};

pub(super) use ciface::c_interface;
pub(super) use plain::{is_plain, plain_interface};
pub(crate) use reduction::identity;
pub(super) use wrapper::slot_interface;

/// Whether functions can be called from other LLVM modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Linkage {
    External,
    Internal,
}

/// What the lowerings of all functions in a module share.
struct Environment<'a> {
    symbols: &'a Symbols<'a>,
    target: &'a Target,
    fp: FpMode,
    linkage: Linkage,
    types: Types,
}

/// The slow paths that the code takes, as sentences.
pub(super) type Fallbacks = BTreeSet<String>;

/// One unit for each function, in order, and then the `interface` of each that is `exposed`.
///
/// A program must work at any `vscale`. So if some op has no form in SVE, all of them use 1.
pub(super) fn lower(
    symbols: &Symbols<'_>,
    target: &Target,
    fp: FpMode,
    linkage: Linkage,
    exposed: &[Function<'_>],
    interface: impl Fn(Types, Function<'_>) -> Result<Unit>,
) -> Result<(Vec<Unit>, Fallbacks)> {
    let attempt = |scalable| -> Result<(Vec<Unit>, Fallbacks)> {
        let types = Types { scalable, bounded: false };
        let environment = Environment { symbols, target, fp, linkage, types };
        let functions: Vec<_> = symbols.functions.values().collect();
        let lowered: Vec<_> =
            functions.into_par_iter().map(|&it| environment.function(it)).collect();
        let (mut units, fallbacks): (Vec<_>, Vec<_>) =
            lowered.into_iter().collect::<Result<_>>()?;
        for &function in exposed {
            units.push(interface(types, function).map_err(|error| error.at(function.op.position))?);
        }
        Ok((units, fallbacks.into_iter().flatten().collect()))
    };
    if !target.has_feature("sve") {
        return attempt(false);
    }
    attempt(true).or_else(|obstacle| {
        let (units, mut fallbacks) = attempt(false)?;
        fallbacks.insert(format!("`vscale` is fixed at 1, since {}", obstacle.message()));
        Ok((units, fallbacks))
    })
}

type Pieces = SmallVec<[Operand; 2]>;

/// The lowering of one LLVM function.
struct Lowering<'a> {
    environment: &'a Environment<'a>,
    types: Types,
    b: Builder,
    /// The function's symbol, and how many other symbols have been named after it.
    name: String,
    companions: usize,
    context: Operand,
    /// The pieces of the function's results.
    results: Vec<Ty>,
    frame: Frame,
    values: FxHashMap<Value, Pieces>,
    /// The op behind each value that is the one result of an op in this function.
    definitions: FxHashMap<Value, &'a Op>,
    fallbacks: RefCell<Fallbacks>,
}

impl<'a> Lowering<'a> {
    fn new(environment: &'a Environment<'a>, types: Types, name: String, results: Vec<Ty>) -> Self {
        let b = Builder::new();
        Self {
            environment,
            types,
            context: b.register(Ty::PTR),
            b,
            name,
            companions: 0,
            results,
            frame: Frame::new(),
            values: FxHashMap::default(),
            definitions: FxHashMap::default(),
            fallbacks: RefCell::default(),
        }
    }

    /// Whether a user wrote the function. Its divisors, steps and indices are then checked as it
    /// runs, and it keeps the sign of each zero, which printing would show.
    fn by_user(&self) -> bool {
        self.types.bounded
    }

    /// Lowers `block` on the pieces of its arguments, and returns those of its terminator's
    /// operands.
    fn block(&mut self, block: &'a Block, arguments: &[Operand]) -> Result<Vec<Operand>> {
        let last = self.contents(block, arguments)?;
        self.pieces(&last.operands)
    }

    /// Lowers all of `block` but its terminator, which it returns.
    fn contents(&mut self, block: &'a Block, arguments: &[Operand]) -> Result<&'a Op> {
        self.bind(&block.arguments, arguments)?;
        let (last, ops) =
            block.ops.split_last().ok_or_else(|| Error::invalid("a block lacks its terminator"))?;
        for op in ops {
            self.op(op).map_err(|error| error.at(op.position))?;
        }
        if dispatch::TERMINATORS.contains(&&*last.name) {
            Ok(last)
        } else {
            Err(unsupported(last, ""))
        }
    }

    fn op(&mut self, op: &'a Op) -> Result<()> {
        // Types come first, since lowering a vector that is too large could take for ever.
        self.types.pieces(op.results.iter().map(Value::ty))?;
        let results = self.dispatch(op)?;
        self.b.release_scratch();
        if let [result] = &op.results[..] {
            self.definitions.insert(result.clone(), op);
        }
        self.bind(&op.results, &results)
    }

    /// Deals `pieces` out to `values`.
    fn bind(&mut self, values: &[Value], pieces: &[Operand]) -> Result<()> {
        check_types(pieces, &self.types.pieces(values.iter().map(Value::ty))?)?;
        for (value, (_, own)) in
            values.iter().zip(self.types.deal(values.iter().map(Value::ty), pieces))
        {
            self.values.insert(value.clone(), own.into());
        }
        Ok(())
    }

    /// The pieces of all `values`, end to end.
    fn pieces(&self, values: &[Value]) -> Result<Vec<Operand>> {
        let mut pieces = Vec::with_capacity(values.len());
        for value in values {
            let undefined = || Error::invalid(format!("{value:?} is used before it is defined"));
            pieces.extend(self.values.get(value).ok_or_else(undefined)?);
        }
        Ok(pieces)
    }

    /// The pieces of `values`, which must be `N` scalars or vectors among the operands of `op`.
    fn exactly<const N: usize>(&self, op: &Op, values: &[Value]) -> Result<[Operand; N]> {
        self.pieces(values)?.try_into().map_err(|_| malformed(op))
    }

    /// The op that defines `value`, if it has this `name`.
    fn definition(&self, value: &Value, name: &str) -> Option<&'a Op> {
        self.definitions.get(value).copied().filter(|op| op.name == name)
    }

    /// A fresh symbol for something that belongs to this function.
    fn companion(&mut self, kind: &str) -> String {
        self.companions += 1;
        format!("{kind}{}.{}", self.companions, self.name)
    }
}

fn check_types(pieces: &[Operand], expected: &[Ty]) -> Result<()> {
    if pieces.iter().map(|piece| &piece.ty).eq(expected) {
        Ok(())
    } else {
        Err(Error::invalid("values do not have the types that are declared for them"))
    }
}

fn malformed(op: &Op) -> Error {
    op.invalid("has the wrong number or types of operands or results")
}

/// `form` is empty, or says which form of the op is meant, after a space.
fn unsupported(op: &Op, form: &str) -> Error {
    Error::unsupported(format!("`{}`{form} cannot be lowered to LLVM", op.name)).at(op.position)
}

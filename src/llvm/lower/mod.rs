//! From ops to LLVM instructions.
//!
//! In goes a function; out comes a [`Unit`] with its definition and those of its parallel bodies.
//!
//! Each value becomes a list of operands, its *pieces*: one for a scalar or a vector, and for a
//! memref its address and whatever its type leaves dynamic. Calls, branches and closures move
//! pieces without knowing what they are. An `f16` or a `bf16` is held as its bits, in an `i16`.

mod access;
mod cast;
mod control;
mod failure;
mod function;
mod half;
mod integer;
mod math;
mod memref;
mod parallel;
mod reduction;
mod scalar;
mod types;
mod vector;
mod wrapper;

use std::cell::RefCell;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::text::{Builder, Operand, Ty, Unit};
use super::{Symbols, Target};
use crate::ir::{Block, FpMode, Op, ScalarOp, Value};
use crate::{Error, Result};

pub(super) use wrapper::{c_interface, slot_interface};

/// Whether functions can be called from other LLVM modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Linkage {
    External,
    Internal,
}

/// What the lowerings of all functions in a module share.
pub(super) struct Environment<'a> {
    pub(super) symbols: &'a Symbols<'a>,
    pub(super) target: &'a Target,
    pub(super) fp: FpMode,
    pub(super) linkage: Linkage,
}

/// The names of the ops that call the C library once for each lane.
pub(super) type Fallbacks = BTreeSet<&'static str>;

impl Environment<'_> {
    /// One unit for each function, in order.
    pub(super) fn lower(&self) -> Result<(Vec<Unit>, Fallbacks)> {
        let functions: Vec<_> = self.symbols.functions.values().collect();
        let lowered: Vec<_> = functions.into_par_iter().map(|&it| self.function(it)).collect();
        let (units, fallbacks): (_, Vec<_>) = lowered.into_iter().collect::<Result<_>>()?;
        Ok((units, fallbacks.into_iter().flatten().collect()))
    }
}

type Pieces = SmallVec<[Operand; 2]>;

/// The lowering of one LLVM function.
struct Lowering<'a> {
    environment: &'a Environment<'a>,
    b: Builder,
    /// The function's symbol, and how many other symbols have been named after it.
    name: String,
    companions: usize,
    context: Operand,
    /// The pieces that the function returns after its status.
    results: Vec<Ty>,
    values: FxHashMap<Value, Pieces>,
    /// The `arith.constant` behind each value that has one.
    constants: FxHashMap<Value, &'a Op>,
    fallbacks: RefCell<Fallbacks>,
}

impl<'a> Lowering<'a> {
    fn new(environment: &'a Environment<'a>, name: String, results: Vec<Ty>) -> Self {
        let b = Builder::new();
        Self {
            environment,
            context: b.register(Ty::PTR),
            b,
            name,
            companions: 0,
            results,
            values: FxHashMap::default(),
            constants: FxHashMap::default(),
            fallbacks: RefCell::default(),
        }
    }

    /// Lowers `block` on the pieces of its arguments, and returns those of its terminator's
    /// operands.
    fn block(&mut self, block: &'a Block, arguments: &[Operand]) -> Result<Vec<Operand>> {
        const TERMINATORS: [&str; 4] = ["func.return", "scf.yield", "scf.condition", "scf.reduce"];
        self.bind(&block.arguments, arguments)?;
        let (last, ops) = (block.ops.split_last())
            .filter(|(last, _)| TERMINATORS.contains(&&*last.name))
            .ok_or_else(|| Error::invalid("a block lacks its terminator"))?;
        for op in ops {
            self.op(op).map_err(|error| error.at(op.position))?;
        }
        self.pieces(&last.operands)
    }

    fn op(&mut self, op: &'a Op) -> Result<()> {
        let results = match &*op.name {
            "arith.constant" => vec![self.constant(op)?],
            "arith.select" => self.select(op)?,
            "cf.assert" => self.assert(op)?,
            "func.call" => self.call(op)?,
            "scf.for" => self.for_loop(op)?,
            "scf.if" => self.conditional(op)?,
            "scf.while" => self.while_loop(op)?,
            "scf.parallel" => self.parallel(op)?,

            "memref.alloc" => self.alloc(op)?,
            "memref.alloca" => self.alloca(op)?,
            "memref.dealloc" => self.dealloc(op)?,
            "memref.get_global" => self.get_global(op)?,
            "memref.view" => self.view(op)?,
            "memref.cast" => self.memref_cast(op)?,
            "memref.reinterpret_cast" => self.reinterpret_cast(op)?,
            "memref.dim" => vec![self.dim(op)?],

            "memref.load" | "vector.load" => vec![self.load(op)?],
            "memref.store" | "vector.store" => self.store(op)?,
            "vector.maskedload" => vec![self.masked_load(op, access::Lanes::Adjacent)?],
            "vector.gather" => vec![self.masked_load(op, access::Lanes::Indexed)?],
            "vector.maskedstore" => self.masked_store(op, access::Lanes::Adjacent)?,
            "vector.scatter" => self.masked_store(op, access::Lanes::Indexed)?,
            "memref.prefetch" => self.prefetch(op)?,
            "memref.copy" => self.copy(op)?,

            "vector.bitcast" => vec![self.vector_bitcast(op)?],
            "vector.broadcast" => vec![self.broadcast(op)?],
            "vector.constant_mask" => vec![self.constant_mask(op)?],
            "vector.create_mask" => vec![self.create_mask(op)?],
            "vector.extract" => vec![self.extract(op)?],
            "vector.insert" => vec![self.insert(op)?],
            "vector.from_elements" => vec![self.assemble(op)?],
            "vector.shuffle" => vec![self.shuffle(op)?],
            "vector.step" => vec![self.step(types::result_type(op)?)],
            "vector.reduction" => vec![self.reduction(op)?],
            "vector.fma" => vec![self.elementwise(op, crate::ir::Plain::Fma.into())?],

            _ => match ScalarOp::of(op) {
                Some(scalar) => vec![self.elementwise(op, scalar)?],
                None => return Err(unsupported(op, "")),
            },
        };
        self.bind(&op.results, &results)
    }

    /// Deals `pieces` out to `values`.
    fn bind(&mut self, values: &[Value], mut pieces: &[Operand]) -> Result<()> {
        check_types(pieces, &types::piece_types(values.iter().map(Value::ty))?)?;
        for value in values {
            let (own, rest) = pieces.split_at(types::piece_count(value.ty()));
            self.values.insert(value.clone(), own.into());
            pieces = rest;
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

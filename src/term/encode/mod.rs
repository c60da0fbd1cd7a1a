//! From `ir` to terms.
//!
//! The one block of a verified function goes in, and a [`Body`] comes out whose [`Dag`] is well
//! typed and holds no dead term. It computes the same values bit for bit. Where MLIR leaves a case
//! undefined, and compiled code would read out of bounds, an implied [`Step::Assert`] comes before
//! every step that needs the term it guards.
//!
//! A block is encoded in one forward pass, after a backward one that finds what is [`Live`]. If
//! the pass meets [`Equalities`] among the sizes that the block starts with, it runs again with
//! those checked first and substituted throughout.

mod branches;
mod checks;
mod composite;
mod equalities;
mod liveness;
mod magnitudes;
mod order;
mod pair;
mod scalar;
mod shaped;
mod sizes;
mod steps;
mod structured;
mod tensor;
mod tm_tensor;
mod winograd;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::equalities::Equalities;
use self::liveness::Live;
use self::magnitudes::Magnitudes;
pub(crate) use self::pair::encode_pair;
use self::shaped::Shaped;
use self::steps::{Capture, Nested};
use super::{Affine, Body, Dag, Dim, Operator, Shape, Step, TermId};
use crate::ir::{Block, Elements, Op, Structured, Transform, Type, Value};
use crate::{Error, Result};

/// A block as terms, and what its author should be told about it.
#[derive(Debug)]
pub(crate) struct Encoded {
    pub(crate) body: Body,
    /// The names of the ops that are carried through without being understood, each once.
    pub(crate) opaque_ops: Vec<String>,
    pub(crate) warnings: Vec<Error>,
}

/// Encodes the one block of a verified function.
pub(crate) fn encode(block: &Block) -> Result<Encoded> {
    encode_block(block, &[])
}

/// Bounds the time spent on a block. Equalities that the last pass meets are checked in place.
const MAX_PASSES: usize = 4;

fn encode_block(block: &Block, captures: &[Capture]) -> Result<Encoded> {
    encode_assuming(block, captures, Equalities::default()).map(|(encoded, _)| encoded)
}

/// Encodes a block that first checks `equalities`. Returns those too, with any that it adds.
fn encode_assuming(
    block: &Block,
    captures: &[Capture],
    mut equalities: Equalities,
) -> Result<(Encoded, Equalities)> {
    let block =
        branches::inline_decided(block, captures.iter().filter_map(Capture::scalar).collect());
    let block = tm_tensor::expand_all(&block)?;
    let terminator = block.ops.last().ok_or_else(|| Error::invalid("a block has no terminator"))?;
    let live = Live::of(&block)?;
    let mut passes = 1;
    loop {
        let mut encoder = Encoder::new(terminator, &live, equalities);
        let inputs = encoder.enter(&block.arguments, captures)?;
        for op in block.ops.iter().dropping_back(1).filter(|op| live.runs(op)) {
            encoder.op = op;
            encoder.encode_op(op).map_err(|error| error.at(op.position))?;
        }
        encoder.op = terminator;
        let root = encoder.keep_terminator()?;
        if encoder.learned.len() == encoder.assumed.len() || passes == MAX_PASSES {
            let learned = std::mem::take(&mut encoder.learned);
            return Ok((encoder.finish(block.arguments.clone(), inputs, root)?, learned));
        }
        (equalities, passes) = (encoder.learned, passes + 1);
    }
}

/// The state of one pass over a block.
struct Encoder<'a> {
    /// The op being encoded, which new terms and checks are attributed to.
    op: &'a Op,
    live: &'a Live,
    values: FxHashMap<Value, Shaped>,
    dag: Dag,
    constants: IndexSet<Elements>,
    steps: Vec<Step>,
    last_step: Option<TermId>,
    /// The steps whose regions are encoded once the last pass is done.
    nested: Vec<Nested<'a>>,
    /// The conditions asserted so far, and whether only by implication.
    asserted: FxHashMap<TermId, bool>,
    /// Whether the program has asserted anything but an equality of the sizes known on entry.
    has_asserted: bool,
    /// The scalar ops on sizes and positions whose results are linear in the position.
    linear: FxHashMap<TermId, Affine>,
    /// The scalars that are data, but that something needed as a size.
    bound: FxHashMap<TermId, Dim>,
    /// The symbols that stand for integers that may wrap.
    stand_ins: FxHashMap<Dim, Dim>,
    magnitudes: Magnitudes,
    /// The dynamic shapes that are known not to be too large.
    bounded_shapes: FxHashSet<Shape>,
    symbols: u32,
    /// The symbols below this number are known on entry.
    entry_symbols: u32,
    /// What this pass checks first and then relies on.
    assumed: Equalities,
    /// What the next pass may assume.
    learned: Equalities,
    opaque_ops: Vec<String>,
    warnings: Vec<Error>,
}

impl<'a> Encoder<'a> {
    fn new(op: &'a Op, live: &'a Live, assumed: Equalities) -> Self {
        Self {
            op,
            live,
            values: FxHashMap::default(),
            dag: Dag::default(),
            constants: IndexSet::new(),
            steps: Vec::new(),
            last_step: None,
            nested: Vec::new(),
            asserted: FxHashMap::default(),
            has_asserted: false,
            linear: FxHashMap::default(),
            bound: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            magnitudes: Magnitudes::default(),
            bounded_shapes: FxHashSet::default(),
            symbols: 0,
            entry_symbols: 0,
            learned: assumed.clone(),
            assumed,
            opaque_ops: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn encode_op(&mut self, op: &'a Op) -> Result<()> {
        if !op.operands.iter().chain(&op.results).all(has_term) {
            return self.keep(&[]).map(drop);
        }
        if let Some(structured) = Structured::of(op)? {
            return self.structured(&structured);
        }
        if op.name == "cf.assert" {
            return self.assertion(op, &[]);
        }
        let result = match &*op.name {
            _ if scalar::is_scalar_op(op) => Some(self.lanewise(op)?),
            "linalg.softmax" => Some(self.softmax(op)?),
            "linalg.pack" => Some(self.pack(op)?),
            "linalg.unpack" => Some(self.unpack(op)?),
            _ if Transform::of(op).is_some() => Some(self.winograd(op)?),
            _ => self.tensor_op(op)?,
        };
        match result {
            Some(result) => self.define(op.only_result()?, &result),
            None => self.keep(&[]).map(drop),
        }
    }

    /// Adds a term, which comes from the current op unless it exists already.
    fn add(&mut self, operator: Operator, operands: &[TermId]) -> Result<TermId> {
        let count = self.dag.len();
        let term = self.dag.add(operator, operands)?;
        if self.dag.len() > count {
            let origin = self.dag.origin_mut(term);
            (origin.position, origin.location) = (self.op.position, self.op.location.clone());
        }
        Ok(term)
    }

    fn get(&self, value: &Value) -> Result<Shaped> {
        let found = self.values.get(value).cloned();
        found.ok_or_else(|| Error::internal(format!("{value:?} has no term")))
    }

    fn get_all(&self, values: &[Value]) -> Result<Vec<Shaped>> {
        values.iter().map(|value| self.get(value)).collect()
    }

    /// Records what `value` is, with the static sizes of its type.
    fn define(&mut self, value: &Value, shaped: &Shaped) -> Result<()> {
        let mut shape = shaped.shape.clone();
        let tensor = value.ty().as_tensor();
        for (size, declared) in shape.iter_mut().zip(tensor.iter().flat_map(|ty| &ty.shape)) {
            if let Some(declared) = *declared {
                *size = self.agree(&Dim::from(declared as i64), size)?;
            }
        }
        let shaped = if self.check_volume(&shape)? {
            self.resize(shaped, &shape)?
        } else {
            // No type should hold these sizes.
            let declared = tensor.iter().flat_map(|ty| &ty.shape);
            shape = declared.map(|size| Dim::from(size.unwrap_or(0) as i64)).collect();
            self.empty(self.element(shaped), &shape)?
        };
        let origin = self.dag.origin_mut(shaped.term);
        origin.name = origin.name.take().or_else(|| value.name().map(Into::into));
        origin.shape = origin.shape.take().or(tensor.and(Some(shape)));
        self.values.insert(value.clone(), shaped);
        Ok(())
    }
}

/// Whether `value` is a scalar or a tensor.
fn has_term(value: &Value) -> bool {
    matches!(value.ty(), Type::Scalar(_) | Type::Tensor(_))
}

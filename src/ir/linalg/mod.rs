//! Structured `linalg` ops, each seen as the `linalg.generic` that it stands for.
//!
//! An [`Op`] goes in and a [`Structured`] comes out: loops, one indexing map for each operand, and
//! a body on scalars. Loop order, casts and the meaning of arithmetic on `i1` are those of MLIR 22.
//! A view that exists is consistent: each map has one dimension for each loop and one result for
//! each axis of its operand, and the body takes and yields the operands' element types. Whether
//! the sizes agree is left to the verifier and to run time.

mod body;
mod elementwise;
mod named;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use itertools::Itertools;

use self::body::Payload;
pub(crate) use self::elementwise::Elementwise;
pub(crate) use self::named::{Body, Named};
use super::{AffineExpr, AffineMap, Attribute, Block, Op, Type, Value};
use crate::Result;

/// How a loop's iterations relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum IteratorType {
    Parallel,
    Reduction,
}

/// A structured op as a nest of loops around a body.
#[derive(Clone, Debug)]
pub(crate) struct Structured<'a> {
    pub(crate) op: &'a Op,
    pub(crate) inputs: &'a [Value],
    pub(crate) inits: &'a [Value],
    /// One for each input, then one for each init. None has symbols.
    pub(crate) maps: Vec<AffineMap>,
    /// One for each loop, outermost first.
    pub(crate) iterators: Vec<IteratorType>,
    /// Takes one element of each input and init, and ends in a `linalg.yield`.
    pub(crate) body: Cow<'a, Block>,
}

/// The families of structured ops, which differ in where their maps and bodies come from.
#[derive(Clone, Copy)]
enum Family {
    Generic,
    Map,
    Reduce,
    Transpose,
    Broadcast,
    Contract,
    Elementwise,
    FillRng,
    /// An op of any rank whose operands all have the result's shape, or no axes.
    Pointwise(Payload),
    Named(&'static Named),
}

impl Family {
    fn of(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("linalg.")? {
            "generic" => Self::Generic,
            "map" => Self::Map,
            "reduce" => Self::Reduce,
            "transpose" => Self::Transpose,
            "broadcast" => Self::Broadcast,
            "contract" => Self::Contract,
            "elementwise" => Self::Elementwise,
            "fill_rng_2d" => Self::FillRng,
            "copy" | "fill" => Self::Pointwise(Payload::Convert),
            _ => match Elementwise::from_op_name(name) {
                Some(function) => Self::Pointwise(Payload::Apply(function)),
                None => Self::Named(Named::find(name)?),
            },
        })
    }

    /// The inputs and the inits of `op`.
    fn operands(self, op: &Op) -> Result<(&[Value], &[Value])> {
        let count = op.operands.len();
        let (inputs, inits) = match self {
            Self::Map | Self::Transpose | Self::Broadcast => {
                op.operands.split_at(count.saturating_sub(1))
            }
            Self::Reduce => op.operands.split_at(count / 2),
            _ => op.segments::<2>()?.into(),
        };
        let expected = match self {
            Self::Generic => inits.len(),
            Self::Reduce => inputs.len().max(1),
            _ => 1,
        };
        if inits.len() != expected {
            return Err(op.invalid(format!("has {} inits, expected {expected}", inits.len())));
        }
        Ok((inputs, inits))
    }

    /// What the body computes, unless the op spells it out in a region.
    fn payload(self, op: &Op) -> Result<Option<Payload>> {
        Ok(Some(match self {
            Self::Generic | Self::Map | Self::Reduce => return Ok(None),
            Self::Transpose | Self::Broadcast => Payload::Forward,
            Self::Contract => Payload::Accumulate(Body::MultiplyAdd),
            Self::Elementwise => {
                Payload::Apply(op.require("kind", |kind| Elementwise::from_name(kind.as_str()?))?)
            }
            Self::FillRng => Payload::Random,
            Self::Pointwise(payload) => payload,
            Self::Named(named) => Payload::Accumulate(named.body),
        }))
    }

    /// The maps and the loops of `op`, which has `inputs` inputs.
    fn loops(self, op: &Op, inputs: usize) -> Result<(Vec<AffineMap>, Vec<IteratorType>)> {
        let count = op.operands.len();
        let output_rank = op.operands.last().map_or(0, rank);
        let identity = AffineMap::identity(output_rank);
        let scalar = |loops| AffineMap::projection(loops, []);
        let has_maps = op.property("indexing_maps").is_some();
        let maps = match self {
            Self::Generic => return Ok((indexing_maps(op)?, iterator_types(op)?)),
            Self::Named(named) if has_maps => return Ok((indexing_maps(op)?, named.iterators())),
            Self::Named(named) => return Ok((named.maps_of(op)?, named.iterators())),
            Self::Contract => indexing_maps(op)?,
            Self::Elementwise if has_maps => indexing_maps(op)?,
            Self::Elementwise | Self::Map => vec![identity; count],
            Self::FillRng => vec![scalar(2), scalar(2), scalar(2), AffineMap::identity(2)],
            Self::Pointwise(_) => (op.operands.iter())
                .map(|value| if rank(value) == 0 { scalar(output_rank) } else { identity.clone() })
                .collect(),
            Self::Transpose => {
                let permutation = op.permutation("permutation", output_rank)?;
                let inverse = (0..output_rank).sorted_by_key(|&axis| permutation[axis]);
                vec![AffineMap::projection(output_rank, inverse), identity]
            }
            Self::Broadcast => vec![without_dimensions(op, output_rank)?, identity],
            Self::Reduce => {
                let loops = rank(&op.operands[0]);
                let mut maps = vec![AffineMap::identity(loops); inputs];
                maps.resize(count, without_dimensions(op, loops)?);
                maps
            }
        };
        let iterators = maps.last().map(iterators_for).unwrap_or_default();
        Ok((maps, iterators))
    }
}

impl<'a> Structured<'a> {
    /// Whether ops called `name` are structured.
    pub(super) fn includes(name: &str) -> bool {
        Family::of(name).is_some()
    }

    /// The view of `op`. `None` if it is not a structured op, or has an operand that is neither
    /// a ranked tensor of numbers nor a number.
    pub(crate) fn of(op: &'a Op) -> Result<Option<Self>> {
        let on_memrefs = op.operands.iter().any(|value| value.ty().as_memref().is_some());
        if on_memrefs { Ok(None) } else { Self::of_any(op) }
    }

    /// As [`Self::of`], but operands may also be memrefs of numbers. Such an init has no result.
    pub(crate) fn of_any(op: &'a Op) -> Result<Option<Self>> {
        let known = |value: &Value| match value.ty() {
            Type::MemRef(memref) => memref.element.as_scalar().is_some(),
            ty => matches!(ty, Type::Tensor(_) | Type::Scalar(_)),
        };
        let Some(family) = Family::of(&op.name).filter(|_| op.operands.iter().all(known)) else {
            return Ok(None);
        };
        let (inputs, inits) = family.operands(op)?;
        let body = match family.payload(op)? {
            Some(payload) => Cow::Owned(payload.build(op)?),
            None => Cow::Borrowed(op.body(0)?),
        };
        let (maps, iterators) = family.loops(op, inputs.len())?;
        let structured = Self { op, inputs, inits, maps, iterators, body };
        structured.check_maps()?;
        structured.check_types()?;
        Ok(Some(structured))
    }

    /// For each loop, the operand and the axis that give its extent: the first that it indexes
    /// alone.
    pub(crate) fn extent_sources(&self) -> Result<Vec<(usize, usize)>> {
        let source = |dim| {
            self.maps.iter().enumerate().find_map(|(operand, map)| {
                Some((operand, map.results.iter().position(|e| e.as_dim() == Some(dim))?))
            })
        };
        let missing = |dim| self.op.invalid(format!("has no axis that gives the extent of d{dim}"));
        (0..self.iterators.len()).map(|dim| source(dim).ok_or_else(|| missing(dim))).collect()
    }

    fn check_maps(&self) -> Result<()> {
        let (op, loops) = (self.op, self.iterators.len());
        if self.maps.len() != op.operands.len() {
            let (found, expected) = (self.maps.len(), op.operands.len());
            return Err(op.invalid(format!("has {found} indexing maps, expected {expected}")));
        }
        for (at, (map, operand)) in self.maps.iter().zip(&op.operands).enumerate() {
            if (map.dims, map.symbols) != (loops, 0) {
                return Err(op.invalid(format!(
                    "has the indexing map {map}, expected {loops} dimensions and no symbols"
                )));
            }
            if map.results.len() != rank(operand) {
                let (ty, rank) = (operand.ty(), map.results.len());
                return Err(op.invalid(format!("operand {at} has type {ty}, expected rank {rank}")));
            }
        }
        self.extent_sources().map(drop)
    }

    fn check_types(&self) -> Result<()> {
        let op = self.op;
        let elements = |values: &[Value]| -> Vec<Type> {
            values.iter().filter_map(|value| value.ty().element()).map(Type::from).collect()
        };
        for init in self.inits {
            op.sizes_of(init)?;
        }
        let tensors = self.inits.iter().map(Value::ty).filter(|ty| ty.as_tensor().is_some());
        op.expect_types("results", &op.results, tensors)?;
        op.expect_types("block arguments", &self.body.arguments, &elements(&op.operands))?;
        let yielded = &op.terminator(&self.body, "linalg.yield")?.operands;
        op.expect_types("yielded values", yielded, &elements(self.inits))
    }
}

fn rank(value: &Value) -> usize {
    value.ty().sizes().map_or(0, <[_]>::len)
}

/// The loops of an op whose result is indexed by `output`: those that it leaves out reduce.
fn iterators_for(output: &AffineMap) -> Vec<IteratorType> {
    let kind = |dim| match output.results.contains(&AffineExpr::Dim(dim)) {
        true => IteratorType::Parallel,
        false => IteratorType::Reduction,
    };
    (0..output.dims).map(kind).collect()
}

fn indexing_maps(op: &Op) -> Result<Vec<AffineMap>> {
    op.require("indexing_maps", |maps| {
        maps.as_array()?.iter().map(|map| map.as_map().cloned()).collect()
    })
}

fn iterator_types(op: &Op) -> Result<Vec<IteratorType>> {
    let kind = |kind: &Attribute| match kind.as_str()? {
        "parallel" => Some(IteratorType::Parallel),
        "reduction" => Some(IteratorType::Reduction),
        _ => None,
    };
    op.require("iterator_types", |kinds| kinds.as_array()?.iter().map(kind).collect())
}

/// The identity on `loops` dimensions, less those that the op's `dimensions` lists.
fn without_dimensions(op: &Op, loops: usize) -> Result<AffineMap> {
    let dropped = op.axes("dimensions", loops)?;
    Ok(AffineMap::projection(loops, (0..loops).filter(|dim| !dropped.contains(dim))))
}

//! A step as the prover compares it: what it does, apart from what it does it to.

use egg::Id;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Prover;
use super::nest::Nest;
use crate::Result;
use crate::ir::{Attributes, Block, Builder, Op, Region, Structured, Type, Value, rename};
use crate::term::{self, Body, EGraph, Shape};

/// A value that a step reads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Operand {
    pub(super) id: Id,
    pub(super) ty: Type,
    /// With the unit axes that its term lacks.
    pub(super) shape: Shape,
}

/// Which op a step is, however it is spelled.
#[derive(PartialEq)]
pub(super) enum Head {
    Assert,
    Bind,
    Loops(Nest),
    Op(String),
}

pub(super) struct Site {
    head: Head,
    attributes: [Attributes; 2],
    operands: Vec<Operand>,
    results: Vec<Type>,
    regions: Vec<Region>,
    /// What the regions may read from outside.
    captures: FxHashMap<Value, Operand>,
}

impl Site {
    /// A step that only looks at one scalar.
    pub(super) fn scalar(head: Head, operand: Operand) -> Self {
        Self {
            head,
            attributes: Default::default(),
            operands: vec![operand],
            results: Vec::new(),
            regions: Vec::new(),
            captures: FxHashMap::default(),
        }
    }

    /// The step for `op`, whose regions may be in `bodies`, given each value that it reads.
    pub(super) fn op(op: &Op, bodies: &[Body], read: impl Fn(&Value) -> Operand) -> Result<Self> {
        let operands = op.operands.iter().map(&read).collect_vec();
        let region = |block| Region { blocks: vec![block] };
        let (head, attributes, regions) = match Structured::of(op).ok().flatten() {
            Some(structured)
                if operands
                    .iter()
                    .all(|operand| matches!(operand.ty, Type::Scalar(_) | Type::Tensor(_))) =>
            {
                let (nest, body) =
                    Nest::of(structured, &operands.iter().map(|x| &x.shape).collect_vec());
                (Head::Loops(nest), Default::default(), vec![region(body)])
            }
            _ => {
                let decoded: Vec<_> =
                    bodies.iter().map(term::decode).map_ok(region).try_collect()?;
                let attributes = [op.properties.clone(), op.discardable.clone()];
                (Head::Op(op.name.to_string()), attributes, [&op.regions[..], &decoded].concat())
            }
        };
        let captures = Block::captures(regions.iter().flat_map(|region| &region.blocks));
        Ok(Self {
            head,
            attributes,
            operands,
            results: op.results.iter().map(|result| result.ty().clone()).collect(),
            regions,
            captures: captures.into_iter().map(|value| (value.clone(), read(&value))).collect(),
        })
    }

    /// Whether the two could be equal, once their operands and regions are.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|site| site.operands.iter().map(|x| (&x.ty, &x.shape)));
        // A nest holds the shapes that matter, and its body the types of the elements.
        let same_types =
            matches!(self.head, Head::Loops(_)) || self.results == other.results && a.eq(b);
        self.head == other.head
            && self.results.len() == other.results.len()
            && self.regions.len() == other.regions.len()
            && same_types
    }

    /// The operands that must be equal, given that the two resemble each other.
    pub(super) fn operand_pairs(&self, other: &Self) -> impl Iterator<Item = [Id; 2]> {
        let is_read = |at: usize| match &self.head {
            Head::Loops(nest) => nest.is_read[at],
            _ => true,
        };
        let read = (0..self.operands.len()).filter(move |&at| is_read(at));
        read.map(|at| [self.operands[at].id, other.operands[at].id])
    }

    pub(super) fn has_operands_of(&self, other: &Self, egraph: &EGraph) -> bool {
        self.operand_pairs(other).all(|[a, b]| egraph.find(a) == egraph.find(b))
    }

    pub(super) fn has_captures(&self) -> bool {
        !self.captures.is_empty()
    }
}

impl Prover<'_> {
    /// Whether two sites that resemble each other have equal attributes and regions. If so, gives
    /// the pairs of captures that were taken to be one.
    pub(super) fn insides(
        &mut self,
        sites: [&Site; 2],
        egraph: &EGraph,
    ) -> Result<Option<Vec<[Id; 2]>>> {
        let [a, b] = sites;
        let mut shared = Vec::new();
        let equal = self.attempt(|prover| {
            if !a.attributes.iter().zip(&b.attributes).all(|(a, b)| prover.attributes(a, b)) {
                return Ok(false);
            }
            for (first, second) in a.regions.iter().zip(&b.regions) {
                let blocks = match (&first.blocks[..], &second.blocks[..]) {
                    ([], []) => continue,
                    ([first], [second]) => closed(sites, [first, second], egraph, &mut shared),
                    _ => return Ok(false),
                };
                if !prover.blocks(blocks.each_ref())? {
                    return Ok(false);
                }
            }
            Ok(true)
        })?;
        Ok(equal.then_some(shared))
    }
}

/// The blocks with one more argument for each e-class that either captures. A constant scalar is
/// made inside instead, where rules can see what it is.
fn closed(
    sites: [&Site; 2],
    blocks: [&Block; 2],
    egraph: &EGraph,
    shared: &mut Vec<[Id; 2]>,
) -> [Block; 2] {
    let mut arguments = IndexMap::<Operand, (Id, Value)>::new();
    let mut closed = [0, 1].map(|side| {
        let (mut builder, mut renames) = (Builder::default(), FxHashMap::default());
        for value in Block::captures([blocks[side]]) {
            let operand = &sites[side].captures[&value];
            let splat = egraph[operand.id].data.facts().and_then(|facts| facts.splat);
            let inside = match splat.filter(|_| operand.ty.as_scalar().is_some()) {
                Some(number) => builder.constant(number),
                None => {
                    let class = Operand { id: egraph.find(operand.id), ..operand.clone() };
                    let new = || (operand.id, Value::new(operand.ty.clone()));
                    let (first, argument) = arguments.entry(class).or_insert_with(new);
                    shared.push([*first, operand.id]);
                    argument.clone()
                }
            };
            renames.insert(value, inside);
        }
        let mut block = builder.finish(blocks[side].arguments.clone());
        block.ops.extend(blocks[side].ops.iter().cloned());
        block.ops.iter_mut().for_each(|op| rename(op, &renames));
        // The region of an `scf.forall.in_parallel` has no terminator, and may have nothing else.
        if block.ops.is_empty() {
            block.ops.push(Op::new("scf.yield", [], []));
        }
        block
    });
    for block in &mut closed {
        block.arguments.extend(arguments.values().map(|(_, argument)| argument.clone()));
    }
    closed
}

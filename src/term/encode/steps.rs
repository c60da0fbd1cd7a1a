//! Where values enter and leave the terms: a block's inputs, and the ops that stay as they are.

use itertools::{Itertools, chain};

use super::scalar::is_scalar_op;
use super::shaped::without_units;
use super::{Encoded, Encoder, Shaped, encode_block, has_term};
use crate::Result;
use crate::ir::{Block, ElementType, Elements, Op, Scalar, Structured, Value};
use crate::term::{Body, Dim, Operator, Port, Shape, Step, TermId, TermType};

/// A scalar or a tensor that a block reads from outside.
#[derive(Clone)]
pub(super) struct Capture {
    value: Value,
    /// If it has one, the block makes the value anew, where rules can see what it is.
    recipe: Option<(Recipe, Shape)>,
}

impl Capture {
    /// The value and its number, if it is a constant scalar.
    pub(super) fn scalar(&self) -> Option<(Value, Scalar)> {
        let (Recipe::Splat(number), _) = self.recipe.as_ref()? else { return None };
        self.value.ty().as_scalar().map(|_| (self.value.clone(), *number))
    }
}

#[derive(Clone)]
enum Recipe {
    Splat(Scalar),
    Empty(ElementType),
    Constant(Elements),
}

/// A block inside a step.
pub(super) struct Nested<'a> {
    step: usize,
    block: &'a Block,
    captures: Vec<Capture>,
}

/// The ops whose regions are encoded too.
const CONTROL_FLOW: &[&str] =
    &["scf.for", "scf.forall", "scf.if", "scf.while", "scf.execute_region", "scf.index_switch"];

impl<'a> Encoder<'a> {
    pub(super) fn step(&mut self, step: Step, operands: &[TermId]) -> Result<TermId> {
        let operands = self.last_step.iter().chain(operands).copied().collect_vec();
        let term = self.add(Operator::Step(self.steps.len()), &operands)?;
        self.steps.push(step);
        self.last_step = Some(term);
        Ok(term)
    }

    /// Defines the values that the block starts with, and returns its inputs.
    pub(super) fn enter(&mut self, arguments: &[Value], captures: &[Capture]) -> Result<Vec<Port>> {
        let passed = captures.iter().filter(|capture| capture.recipe.is_none());
        let values = arguments.iter().chain(passed.map(|capture| &capture.value));
        let inputs = values.filter_map(|value| self.new_port(value)).collect_vec();
        self.entry_symbols = self.symbols;
        inputs.iter().for_each(|port| self.note_volume(&port.shape));
        self.check_assumptions()?;
        for (at, port) in inputs.iter().enumerate() {
            let shape = port.shape.iter().map(|size| self.assumed.resolve(size)).collect_vec();
            self.receive(port, &shape, |ty| Operator::Input(at, ty), &[])?;
        }
        for Capture { value, recipe } in captures {
            let made = match recipe {
                Some((Recipe::Splat(value), shape)) => self.splat(*value, shape)?,
                Some((Recipe::Empty(element), shape)) => self.empty(*element, shape)?,
                Some((Recipe::Constant(elements), shape)) => {
                    Shaped::new(self.constant(elements)?.term, &shape[..])
                }
                None => continue,
            };
            self.define(value, &made)?;
        }
        Ok(inputs)
    }

    /// The port by which `value` enters, if it is a scalar or a tensor.
    fn new_port(&mut self, value: &Value) -> Option<Port> {
        let sizes = value.ty().as_tensor().into_iter().flat_map(|tensor| &tensor.shape);
        let size = |size: &Option<u64>| {
            size.map_or_else(|| self.new_symbol(true).into(), |size| Dim::from(size as i64))
        };
        has_term(value).then(|| Port { value: value.clone(), shape: sizes.map(size).collect() })
    }

    /// Defines a value that enters by `port`, and is known to have `shape`.
    fn receive(
        &mut self,
        port: &Port,
        shape: &[Dim],
        operator: impl FnOnce(TermType) -> Operator,
        operands: &[TermId],
    ) -> Result<()> {
        // The term keeps exactly the port's axes, so a view drops a dynamic one of size one.
        let size = |(own, known): (&Dim, &Dim)| {
            if *known == 1 || own.as_static().is_some() { own.clone() } else { known.clone() }
        };
        let own = port.shape.iter().zip(shape).map(size).collect_vec();
        let element = port.value.ty().element().unwrap_or(ElementType::BOOL);
        let term = self.add(operator(TermType::new(element, without_units(&own))), operands)?;
        let value = self.resize(&Shaped::new(term, own), shape)?;
        self.note_volume(shape);
        self.define(&port.value, &value)
    }

    /// Keeps the current op as a step. `shapes` holds those of its results, if they are known.
    pub(super) fn keep(&mut self, shapes: &[Shape]) -> Result<TermId> {
        let results = self.op.results.iter().filter_map(|value| self.new_port(value)).collect_vec();
        let step = self.keep_with(results.clone())?;
        for (at, port) in results.iter().enumerate() {
            let shape = shapes.get(at).unwrap_or(&port.shape);
            self.receive(port, shape, |ty| Operator::Result(at, ty), &[step])?;
        }
        Ok(step)
    }

    /// Keeps the block's last op. An unknown one may have results, but nothing may follow it.
    pub(super) fn keep_terminator(&mut self) -> Result<TermId> {
        self.keep_with(Vec::new())
    }

    fn keep_with(&mut self, results: Vec<Port>) -> Result<TermId> {
        let op = self.op;
        let mut kept = Box::new(without_regions(op));
        let mut read = op.operands.clone();
        if CONTROL_FLOW.contains(&&*op.name) && op.regions.iter().all(|r| r.blocks.len() <= 1) {
            for block in op.blocks() {
                let values = Block::captures([block]).into_iter().filter(has_term);
                let captures: Vec<_> = values.map(|value| self.capture(value)).try_collect()?;
                let passed = captures.iter().filter(|capture| capture.recipe.is_none());
                read.extend(passed.map(|capture| capture.value.clone()));
                self.nested.push(Nested { step: self.steps.len(), block, captures });
            }
        } else {
            kept.regions = op.regions.clone();
            read.extend(Block::captures(op.blocks()));
            op.walk(&mut |op| {
                if !is_understood(op) {
                    self.opaque_ops.push(op.name.to_string());
                }
            });
        }
        let read = read.into_iter().filter(has_term).unique().collect_vec();
        let (terms, operands): (Vec<_>, _) = (self.get_all(&read)?.into_iter().zip(read))
            .map(|(Shaped { term, shape }, value)| (term, Port { value, shape }))
            .unzip();
        self.step(Step::Op { op: kept, operands, results, bodies: Vec::new() }, &terms)
    }

    fn capture(&self, value: Value) -> Result<Capture> {
        let Shaped { term, shape } = self.get(&value)?;
        let recipe = match &self.dag[term].operator {
            _ if shape.iter().any(|size| size.as_static().is_none()) => None,
            Operator::Splat(value, _) => Some(Recipe::Splat(*value)),
            Operator::Empty(ty) => Some(Recipe::Empty(ty.element)),
            Operator::Constant(at, _) => Some(Recipe::Constant(self.constants[*at].clone())),
            _ => None,
        };
        Ok(Capture { value, recipe: recipe.map(|recipe| (recipe, shape)) })
    }

    /// Encodes the blocks inside the steps, and prunes what `root` does not depend on.
    pub(super) fn finish(
        self,
        arguments: Vec<Value>,
        inputs: Vec<Port>,
        root: TermId,
    ) -> Result<Encoded> {
        let Self { dag, constants, mut steps, nested, mut opaque_ops, mut warnings, .. } = self;
        for Nested { step, block, captures } in nested {
            let inner = encode_block(block, &captures)?;
            opaque_ops.extend(inner.opaque_ops);
            warnings.extend(inner.warnings);
            if let Step::Op { bodies, .. } = &mut steps[step] {
                bodies.push(inner.body);
            }
        }
        let constants = constants.into_iter().collect();
        let body = Body { arguments, inputs, constants, steps, dag: dag.pruned(root) };
        Ok(Encoded { body, opaque_ops: opaque_ops.into_iter().unique().collect(), warnings })
    }
}

/// A copy of `op` that does not pay for copying its regions.
fn without_regions(op: &Op) -> Op {
    Op {
        name: op.name.clone(),
        operands: op.operands.clone(),
        results: op.results.clone(),
        properties: op.properties.clone(),
        discardable: op.discardable.clone(),
        regions: Vec::new(),
        successors: op.successors.clone(),
        position: op.position,
        location: op.location.clone(),
    }
}

/// Whether linsat knows what an op that stays in a step means.
fn is_understood(op: &Op) -> bool {
    const OTHERS: &[&str] = &[
        "cf.assert",
        "func.call",
        "func.return",
        "linalg.index",
        "linalg.yield",
        "scf.condition",
        "scf.forall.in_parallel",
        "scf.yield",
        "tensor.generate",
        "tensor.pad",
        "tensor.parallel_insert_slice",
        "tensor.yield",
    ];
    chain(CONTROL_FLOW, OTHERS).contains(&&*op.name)
        || is_scalar_op(op)
        || matches!(Structured::of(op), Ok(Some(_)))
}

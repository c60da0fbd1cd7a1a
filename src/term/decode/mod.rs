//! From terms to `ir`.
//!
//! Any well-typed [`Body`] goes in. Out comes a block with the same arguments that computes the
//! same values bit for bit, in upstream's dialects: named ops where one fits, fused generics
//! elsewhere, and no dead code. Implied assertions leave no trace.
//!
//! A backward pass [plans](plan) which terms become values, by which op and with which unit axes.
//! Each is then emitted just before the first step that needs it, without a thought for sharing,
//! and [`tidy`] merges what was emitted twice and drops what went unused.

mod forbidden;
mod loops;
mod named;
mod nest;
mod pattern;
mod plan;
mod tensor;
mod values;
mod view;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use self::forbidden::Forbidden;
use self::plan::{Method, Task};
use self::values::{Held, spread};
use super::{Body, Dag, Operator, Port, Step, Symbol, TermId, tensor_type};
use crate::ir::{Block, Builder, Mixed, Op, Region, Value};
use crate::ir::{rename, tidy};
use crate::{Error, Result};

/// The block that `body` stands for.
pub(crate) fn decode(body: &Body) -> Result<Block> {
    decode_without(body, &Forbidden::default())
}

/// As [`decode`], with no `linalg.softmax` or `linalg.generic` that is forbidden and avoidable.
pub(crate) fn decode_without(body: &Body, forbidden: &Forbidden) -> Result<Block> {
    let mut decoder = Decoder {
        body,
        forbidden,
        dag: &body.dag,
        ops: Vec::new(),
        builder: Builder::default(),
        held: vec![None; body.dag.len()],
        symbols: FxHashMap::default(),
    };
    decoder.define_symbols(&body.inputs);
    for task in plan::tasks(body, forbidden) {
        decoder.perform(&task)?;
    }
    Ok(Block { arguments: body.arguments.clone(), ops: tidy(decoder.ops) })
}

struct Decoder<'a> {
    body: &'a Body,
    forbidden: &'a Forbidden,
    dag: &'a Dag,
    /// The ops of the tasks that are done.
    ops: Vec<Op>,
    /// The ops of the current task.
    builder: Builder,
    /// For each term that has been emitted, its value.
    held: Vec<Option<Held>>,
    symbols: FxHashMap<Symbol, Value>,
}

impl Decoder<'_> {
    /// Emits a term, and gives its ops the name and the place that it had in the source.
    fn perform(&mut self, task: &Task) -> Result<()> {
        let origin = &self.dag[task.term].origin;
        self.builder.position = origin.position;
        let mut held = match self.dag[task.term].operator {
            Operator::Step(at) => self.step(at, task.term).map(|()| None)?,
            _ => Some(self.emit(task)?),
        };
        let mut ops = std::mem::take(&mut self.builder).into_ops();
        for op in ops.iter_mut().filter(|op| op.location.is_none()) {
            op.location = origin.location.clone();
        }
        if let (Some(held), Some(name), Some(last)) = (&mut held, &origin.name, ops.last_mut())
            && last.results == [held.value.clone()]
        {
            held.value = Value::named(held.value.ty().clone(), name);
            last.results = vec![held.value.clone()];
        }
        self.held[task.term.index()] = held;
        self.ops.append(&mut ops);
        Ok(())
    }

    fn emit(&mut self, task: &Task) -> Result<Held> {
        let (term, shape) = (&self.dag[task.term], &task.shape[..]);
        match (&task.method, &term.operator, &term.operands[..]) {
            (Method::Nest(nest), ..) => self.nest(task, nest),
            (Method::Named(call), ..) => self.named(task.term, call),
            (&Method::Softmax { input, axis }, ..) => self.softmax(task, input, axis),
            (Method::Lanewise, &Operator::Map(op), operands) => self.lanewise(task, op, operands),
            (Method::Chain(chain), _, &[source]) => {
                let source = self.any(source)?;
                self.chain(source, chain, shape)
            }
            (Method::Join(parts), &Operator::Concat(axis), _) => self.concat(task, parts, axis),
            (_, &Operator::Input(at, _), _) => Ok(self.receive(&self.body.inputs[at], task.term)),
            (_, &Operator::Result(at, _), &[step]) => {
                let Operator::Step(step) = self.dag[step].operator else {
                    return Err(Error::internal("a result of something other than a step"));
                };
                Ok(self.receive(&self.body.steps[step].results()[at], task.term))
            }
            (_, &Operator::Constant(at, _), _) => self.constant(&self.body.constants[at], shape),
            (_, Operator::Literal(literal), _) => self.constant(&literal.elements()?, shape),
            (_, Operator::Map(op), operands) => {
                let operands: Vec<_> = operands.iter().map(|&x| self.scalar(x)).try_collect()?;
                Ok(Held::scalar(self.builder.apply(*op, &operands)))
            }
            (_, Operator::Gather, &[source, ref indices @ ..]) => {
                let indices: Vec<_> = indices.iter().map(|&x| self.scalar(x)).try_collect()?;
                let op = self.extraction(source, &indices)?;
                Ok(Held::scalar(self.builder.value(op)))
            }
            (_, Operator::View(view), &[source]) => {
                let indices: Vec<_> = view
                    .source
                    .iter()
                    .map(|position| self.index(&position.offset))
                    .try_collect()?;
                let op = self.extraction(source, &indices)?;
                Ok(Held::scalar(self.builder.value(op)))
            }
            (_, Operator::Reshape(_), &[source]) => {
                Ok(Held::new(self.tensor(source, shape)?, shape))
            }
            (_, Operator::Pad(padding), &[source, value]) => self.pad(task, source, padding, value),
            (_, Operator::Insert(view), &[source, dest]) => self.insert(task, source, dest, view),
            (_, operator, _) => Err(Error::internal(format!("no plan for {operator:?}"))),
        }
    }

    fn step(&mut self, at: usize, term: TermId) -> Result<()> {
        let terms = Step::own_operands(at, &self.dag[term].operands);
        match &self.body.steps[at] {
            step if step.is_unprinted(self.dag, terms) => {}
            Step::Assert { message, position, .. } => {
                let op = Op::assert(self.scalar(terms[0])?, message);
                self.builder.push(Op { position: *position, ..op });
            }
            Step::Bind(symbol) => {
                let value = self.scalar(terms[0])?;
                self.symbols.insert(*symbol, value);
            }
            Step::Op { op, operands, results, bodies } => {
                let mut op = Op::clone(op);
                for body in bodies {
                    op = op.with_body(decode_without(body, self.forbidden)?);
                }
                if op.name == "scf.if" {
                    op.regions.resize_with(2, Region::default);
                }
                let mut renames = FxHashMap::default();
                for (port, &term) in operands.iter().zip(terms) {
                    // A parallel insertion must name the loop's own argument as its destination.
                    if op.name != "scf.forall.in_parallel"
                        || !self.body.arguments.contains(&port.value)
                    {
                        renames.insert(port.value.clone(), self.send(port, term)?);
                    }
                }
                rename(&mut op, &renames);
                self.builder.push(op);
                self.define_symbols(results);
            }
        }
        Ok(())
    }

    fn define_symbols(&mut self, ports: &[Port]) {
        for port in ports {
            for (size, value) in port.shape.iter().zip(self.builder.sizes(&port.value)) {
                if let (Some(symbol), Mixed::Dynamic(value)) = (size.as_symbol(), value) {
                    self.symbols.insert(symbol, value);
                }
            }
        }
    }

    /// The value that enters by `port` as `term`, which may know its sizes better.
    fn receive(&mut self, port: &Port, term: TermId) -> Held {
        if port.value.ty().as_scalar().is_some() {
            return Held::scalar(port.value.clone());
        }
        let ty = &self.dag[term].ty;
        let shape = spread(&port.shape, &ty.shape, &ty.shape, 1.into());
        Held::new(self.cast(port.value.clone(), &tensor_type(&shape, ty.element)), shape)
    }

    /// `term` with the type of the value that it leaves as.
    fn send(&mut self, port: &Port, term: TermId) -> Result<Value> {
        if port.value.ty().as_scalar().is_some() {
            return self.scalar(term);
        }
        let value = self.tensor(term, &port.shape)?;
        Ok(self.cast(value, port.value.ty()))
    }
}

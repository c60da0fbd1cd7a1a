//! Lowering one block: its kernels and steps in order, and the life of each buffer.
//!
//! Between blocks a tensor is a row-major memref. A block owns what it allocates, the results of its
//! steps and, in a region, its arguments; it frees each after its last use, unless it passes it on.
//! Operands of terminators and of loops are passed on. Everything else is only lent.

use itertools::{Itertools, izip};
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::Buffers;
use super::emitter::Emitter;
use super::loops;
use super::memory::{signless, storage};
use super::program::{Global, Program};
use crate::fuse::{self, BufferId, Entry, Item, Plan, Source};
use crate::ir::{Op, Region, Structured, Type, Value};
use crate::term::{self, Body, Port, Step};
use crate::{Error, Result};

/// Lowers the blocks of one function.
pub(super) struct Lowering<'a> {
    program: &'a mut Program,
    emitter: &'a mut Emitter,
    /// What each value of the source that crosses a step has become.
    values: FxHashMap<Value, Value>,
}

/// Ops that own the tensors they are given, and whose regions own their arguments.
const CONSUMERS: &[&str] = &["func.return", "scf.yield", "scf.condition", "scf.for", "scf.while"];

/// The type that a value has in generated code.
pub(crate) fn lowered(ty: &Type) -> Type {
    match ty {
        Type::Tensor(tensor) => Type::memref(tensor.shape.clone(), storage(tensor.element)),
        Type::Scalar(element) => signless(*element).into(),
        other => other.clone(),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(program: &'a mut Program, emitter: &'a mut Emitter) -> Self {
        Self { program, emitter, values: FxHashMap::default() }
    }

    /// Emits `body`, terminator included, and returns the arguments of the new block.
    pub(super) fn body(&mut self, body: &Body, entry: Entry) -> Result<Vec<Value>> {
        let arguments = self.define(&body.arguments);
        let outer_symbols = std::mem::take(&mut self.emitter.symbols);
        self.contents(body, entry, &mut |lowering, op, operands| lowering.op(op, operands, &[]))?;
        self.emitter.symbols = outer_symbols;
        Ok(arguments)
    }

    fn define(&mut self, values: &[Value]) -> Vec<Value> {
        let new = values.iter().map(|value| Value::new(lowered(value.ty()))).collect_vec();
        self.values.extend(values.iter().cloned().zip(new.iter().cloned()));
        new
    }

    /// Emits the items of `body`, leaving its terminator to `terminate`.
    fn contents(
        &mut self,
        body: &Body,
        entry: Entry,
        terminate: &mut dyn FnMut(&mut Self, &Op, Vec<Value>) -> Result<()>,
    ) -> Result<()> {
        let plan = fuse::fuse(body, entry, self.program.setting)?;
        let globals = self.prepare(body, &plan)?;
        let mut buffers = Buffers::new(
            self.emitter,
            &plan.buffers,
            &plan.items,
            &globals,
            &|step| matches!(&body.steps[step], Step::Op { op, .. } if CONSUMERS.contains(&&*op.name)),
        );
        let owns = |port: &Port| entry == Entry::Region && body.arguments.contains(&port.value);
        let inputs = body.inputs.iter().enumerate();
        let inputs = inputs.map(|(index, port)| (port, Source::Input { index, owned: owns(port) }));
        self.receive(&mut buffers, inputs.collect())?;
        // An argument that the block never mentions is still its own to free.
        let unread = |value: &&Value| body.inputs.iter().all(|port| port.value != **value);
        for value in
            body.arguments.iter().filter(|value| value.ty().as_tensor().is_some()).filter(unread)
        {
            if entry == Entry::Region {
                self.emitter.free(self.values[value].clone());
            }
        }
        for (at, item) in plan.items.iter().enumerate() {
            match item {
                Item::Work(call) => {
                    let memrefs =
                        call.arguments.iter().map(|&id| buffers.flat(self.emitter, id)).collect();
                    self.program.call(self.emitter, &call.kernel, memrefs);
                }
                Item::Step(step, operands) => match &body.steps[*step] {
                    Step::Assert { message, position, .. } => {
                        let condition = buffers.scalar(self.emitter, operands[0]);
                        self.emitter.assert(condition, message, *position);
                    }
                    Step::Bind(symbol) => {
                        let value = buffers.scalar(self.emitter, operands[0]);
                        self.emitter.symbols.insert(*symbol, value);
                    }
                    Step::Op { op, operands: ports, results, bodies } => {
                        let shadowed = self.lend(&mut buffers, ports, operands);
                        let passed = self.pass(&mut buffers, at, op, ports, operands, bodies)?;
                        if at + 1 == plan.items.len() {
                            buffers.finish(self.emitter, at);
                            terminate(self, op, passed)?;
                            self.values.extend(shadowed);
                            return Ok(());
                        }
                        match Structured::of(op)? {
                            Some(structured) => self.as_loops(&structured, ports),
                            None => self.op(op, passed, bodies),
                        }
                        .map_err(|error| error.at(op.position))?;
                        self.values.extend(shadowed);
                        let results = results.iter().enumerate();
                        let results = results
                            .map(|(index, port)| (port, Source::Result { step: *step, index }));
                        self.receive(&mut buffers, results.collect())?;
                    }
                },
            }
            buffers.release(self.emitter, at);
        }
        Err(Error::internal("a block has no terminator"))
    }

    /// Adds the plan's compile-time work to the initializer. Returns the buffers that are globals.
    fn prepare(&mut self, body: &Body, plan: &Plan) -> Result<FxHashMap<BufferId, Global>> {
        let mut globals = FxHashMap::default();
        let at_run_time: FxHashSet<_> = plan.items.iter().flat_map(Item::buffers).collect();
        for (id, buffer) in plan.buffers.iter() {
            let global = match buffer.source {
                Source::Constant(index) => {
                    self.program.constant(&body.constants[index], buffer.element)?
                }
                Source::Prepared if at_run_time.contains(&id) => {
                    self.program.variable(buffer.element, &buffer.shape)
                }
                _ => continue,
            };
            globals.insert(id, global);
        }
        let mut emitter = std::mem::take(&mut self.program.initializer);
        let mut buffers =
            Buffers::new(&mut emitter, &plan.buffers, &plan.prepare, &globals, &|_| false);
        for (at, item) in plan.prepare.iter().enumerate() {
            if let Item::Work(call) = item {
                let memrefs =
                    call.arguments.iter().map(|&id| buffers.flat(&mut emitter, id)).collect();
                self.program.call(&mut emitter, &call.kernel, memrefs);
            }
            buffers.release(&mut emitter, at);
        }
        buffers.finish(&mut emitter, plan.prepare.len());
        self.program.initializer = emitter;
        Ok(globals)
    }

    fn lookup(&self, value: &Value) -> Result<Value> {
        let found = self.values.get(value).cloned();
        found.ok_or_else(|| Error::internal(format!("{value:?} is used before it is lowered")))
    }

    /// Takes in values from outside the terms: their sizes define symbols, and their data buffers.
    fn receive(&mut self, buffers: &mut Buffers<'_>, ports: Vec<(&Port, Source)>) -> Result<()> {
        for (port, source) in ports {
            let value = self.lookup(&port.value)?;
            for (axis, size) in port.shape.iter().enumerate() {
                if let Some(symbol) = size.as_symbol() {
                    let axis = self.emitter.index(&(axis as i64).into());
                    let size = self.emitter.value(Op::new(
                        "memref.dim",
                        [value.clone(), axis],
                        [Type::INDEX],
                    ));
                    self.emitter.symbols.insert(symbol, size);
                }
            }
            buffers.adopt(self.emitter, source, value, &port.shape);
        }
        Ok(())
    }

    /// Makes a step's operands visible to its regions. Returns what they hide meanwhile.
    fn lend(
        &mut self,
        buffers: &mut Buffers<'_>,
        ports: &[Port],
        operands: &[BufferId],
    ) -> Vec<(Value, Value)> {
        let mut shadowed = Vec::new();
        for (port, &id) in ports.iter().zip(operands) {
            let value = match port.value.ty() {
                Type::Scalar(_) => buffers.scalar(self.emitter, id),
                ty => {
                    let memref = buffers.flat(self.emitter, id);
                    self.emitter.reshape(&memref, &port.shape, lowered(ty))
                }
            };
            shadowed.extend(
                self.values.insert(port.value.clone(), value).map(|old| (port.value.clone(), old)),
            );
        }
        shadowed
    }

    /// The operands of `op`. A tensor that it consumes is copied, unless this is its last use.
    fn pass(
        &mut self,
        buffers: &mut Buffers<'_>,
        at: usize,
        op: &Op,
        ports: &[Port],
        operands: &[BufferId],
        bodies: &[Body],
    ) -> Result<Vec<Value>> {
        let buffer_of =
            |value: &Value| izip!(ports, operands).find(|(port, _)| port.value == *value);
        let captures =
            bodies.iter().flat_map(|body| &body.inputs).filter_map(|port| buffer_of(&port.value));
        let captured = captures.map(|(_, &id)| id).collect_vec();
        let mut passed = Vec::new();
        for operand in &op.operands {
            let mut value = self.lookup(operand)?;
            if let (Some(tensor), Some((port, &id))) =
                (operand.ty().as_tensor(), buffer_of(operand))
                && CONSUMERS.contains(&&*op.name)
                && (captured.contains(&id) || !buffers.give_away(id, at))
            {
                let memory = self.emitter.allocate(tensor.element, &port.shape);
                let copy = self.emitter.reshape(&memory, &port.shape, value.ty().clone());
                self.emitter.push(Op::new("memref.copy", [value, copy.clone()], []));
                value = copy;
            }
            passed.push(value);
        }
        Ok(passed)
    }

    /// Emits a step's op on its lowered operands, and defines its results.
    fn op(&mut self, op: &Op, operands: Vec<Value>, bodies: &[Body]) -> Result<()> {
        let is_tensor = |value: &Value| value.ty().as_tensor().is_some();
        let on_tensors = op.operands.iter().chain(&op.results).any(is_tensor);
        let keeps_structure = ["scf.", "func."].iter().any(|dialect| op.name.starts_with(dialect));
        if !op.regions.is_empty() || (on_tensors && !keeps_structure) {
            return Err(Error::unsupported(format!("cannot compile `{}`", op.name)).at(op.position));
        }
        let mut regions = Vec::new();
        for body in bodies {
            let outer = self.emitter.enter();
            let arguments = self.body(body, Entry::Region)?;
            regions.push(Region { blocks: vec![self.emitter.leave(outer, arguments)] });
        }
        if op.name == "scf.if" {
            regions.resize_with(2, Region::default);
        }
        let results = self.define(&op.results);
        self.emitter.push(Op { operands, results, regions, ..op.clone() });
        Ok(())
    }

    /// Runs a structured op that has no terms as plain loops over its elements.
    fn as_loops(&mut self, structured: &Structured<'_>, ports: &[Port]) -> Result<()> {
        let op = structured.op;
        self.program
            .fallbacks
            .insert(format!("a `{}` that does not split runs as scalar loops", op.name));
        let arguments = ports.iter().map(|port| port.value.clone()).collect();
        let body = term::encode(&loops::of_structured(structured, arguments)?)?.body;
        let outer_symbols = std::mem::take(&mut self.emitter.symbols);
        self.contents(&body, Entry::Callee, &mut |lowering, _, results| {
            lowering.values.extend(op.results.iter().cloned().zip(results));
            Ok(())
        })?;
        self.emitter.symbols = outer_symbols;
        Ok(())
    }
}

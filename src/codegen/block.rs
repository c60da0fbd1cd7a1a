//! Lowering one block: its kernels and steps in order, and the life of each buffer.
//!
//! Between blocks a tensor is a row-major memref. A block owns what it allocates, the results of its
//! steps and, in a region, its arguments; it frees each after its last use, unless it passes it on.
//! Operands of terminators and of loops are passed on. Everything else is only lent.

use std::mem;

use indexmap::IndexMap;
use itertools::{Itertools, izip};
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::Buffers;
use super::copies::as_memref;
use super::emitter::Emitter;
use super::generalize::generalized;
use super::loops;
use super::memory::{signless, storage};
use super::program::Program;
use super::written::holds_tensors;
use crate::fuse::{self, BufferId, Entry, Item, Source};
use crate::ir::{Block, Builder, Op, Region, Structured, Type, Value, rename};
use crate::term::{self, Body, Port, Step};
use crate::{Error, Result};

/// Lowers the blocks of one function.
pub(super) struct Lowering<'a> {
    program: &'a mut Program,
    emitter: &'a mut Emitter,
    /// What each value of the source that crosses a step has become.
    values: FxHashMap<Value, Value>,
    /// How many calls are under way, the one of this function included.
    depth: Value,
}

/// Whether `op` takes over the tensors that it is given.
fn consumes(op: &Op) -> bool {
    let updates = matches!(&*op.name, "vector.transfer_write" | "vector.scatter");
    updates
        || matches!(
            &*op.name,
            "func.return" | "scf.yield" | "scf.condition" | "scf.for" | "scf.while"
        )
}

/// A step's op at its place in a plan.
struct Site<'a> {
    /// Its place among the items.
    at: usize,
    op: &'a Op,
    bodies: &'a [Body],
    /// Each scalar or tensor that it reads, with the buffer that holds that.
    operands: IndexMap<&'a Value, (&'a Port, BufferId)>,
}

impl Site<'_> {
    /// Passes on the dying tensors that an `scf.if` captures, which it may then update in place:
    /// just one of its branches runs, and only once.
    fn give_to_branches(&self, buffers: &mut Buffers<'_>) -> Vec<Value> {
        if self.op.name != "scf.if" || self.bodies.len() != 2 {
            return Vec::new();
        }
        let names = self.operands.values().counts_by(|&(_, id)| id);
        let tensors = self.operands.values().filter(|(it, _)| it.value.ty().as_tensor().is_some());
        let given = tensors.filter(|(_, id)| names[id] == 1 && buffers.give_away(*id, self.at));
        given.map(|(port, _)| port.value.clone()).collect()
    }
}

/// The type that a value has in generated code.
pub(crate) fn lowered(ty: &Type) -> Type {
    match ty {
        Type::Tensor(tensor) => Type::memref(tensor.shape.clone(), storage(tensor.element)),
        Type::Scalar(element) => signless(*element).into(),
        other => as_memref(other),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(program: &'a mut Program, emitter: &'a mut Emitter, depth: Value) -> Self {
        Self { program, emitter, values: FxHashMap::default(), depth }
    }

    /// Emits `body`, terminator included, and returns the arguments of the new block.
    pub(super) fn body(&mut self, body: &Body, entry: Entry<'_>) -> Result<Vec<Value>> {
        let arguments = self.define(&body.arguments);
        let (terminator, operands) = self.contents(body, entry)?;
        self.op(terminator, operands, &[], &[])?;
        Ok(arguments)
    }

    fn define(&mut self, values: &[Value]) -> Vec<Value> {
        let new = values.iter().map(|value| Value::new(lowered(value.ty()))).collect_vec();
        self.values.extend(values.iter().cloned().zip(new.iter().cloned()));
        new
    }

    /// Emits all of `body` but its terminator, which it returns with its lowered operands.
    fn contents<'b>(&mut self, body: &'b Body, entry: Entry<'_>) -> Result<(&'b Op, Vec<Value>)> {
        let plan = fuse::fuse(body, entry, self.program.setting)?;
        let globals = self.program.prepare(body, &plan)?;
        let consumes = |step: usize| match &body.steps[step] {
            Step::Op { op, .. } => consumes(op) || op.name == "scf.if",
            _ => false,
        };
        // Each body numbers its symbols for itself.
        let outer_symbols = mem::take(&mut self.emitter.symbols);
        let mut buffers =
            Buffers::new(self.emitter, &plan.buffers, &plan.items, &globals, &consumes);
        self.enter(&mut buffers, body, entry)?;
        for (at, item) in plan.items.iter().enumerate() {
            let (step, operands) = match item {
                Item::Step(step, operands) => (*step, operands),
                Item::Work(call) => {
                    self.program.call(self.emitter, call, &mut buffers);
                    buffers.release(self.emitter, at);
                    continue;
                }
            };
            match &body.steps[step] {
                Step::Assert { message, position, .. } => {
                    let condition = buffers.scalar(self.emitter, operands[0]);
                    self.emitter.assert(condition, message, *position);
                }
                Step::Bind(symbol) => {
                    let value = buffers.scalar(self.emitter, operands[0]);
                    self.emitter.symbols.insert(*symbol, value);
                }
                Step::Op { op, operands: ports, results, bodies } => {
                    let operands = izip!(ports, operands).map(|(it, &id)| (&it.value, (it, id)));
                    let site = Site { at, op, bodies, operands: operands.collect() };
                    let shadowed = self.lend(&mut buffers, &site);
                    let passed = self.pass(&mut buffers, &site)?;
                    if step + 1 == body.steps.len() {
                        buffers.finish(self.emitter, at);
                        self.values.extend(shadowed);
                        self.emitter.symbols = outer_symbols;
                        return Ok((op, passed));
                    }
                    let emitted = match self.restated(op, ports)? {
                        Some(block) => self.inline(&block, &op.results),
                        None => self.op(op, passed, bodies, &site.give_to_branches(&mut buffers)),
                    };
                    emitted.map_err(|error| error.at(op.position))?;
                    self.values.extend(shadowed);
                    self.receive(&mut buffers, results, |index, _| Source::Result { step, index })?;
                }
            }
            buffers.release(self.emitter, at);
        }
        Err(Error::internal("a block has no terminator"))
    }

    /// Takes in the inputs of `body`.
    fn enter(&mut self, buffers: &mut Buffers<'_>, body: &Body, entry: Entry<'_>) -> Result<()> {
        let owned = entry.owned;
        // A tensor that the block never mentions is still its own to free.
        for value in owned.iter().filter(|value| value.ty().as_tensor().is_some()) {
            if body.inputs.iter().all(|port| port.value != *value) {
                self.emitter.free(self.lookup(value)?);
            }
        }
        let source =
            |index, port: &Port| Source::Input { index, owned: owned.contains(&port.value) };
        self.receive(buffers, &body.inputs, source)
    }

    fn lookup(&self, value: &Value) -> Result<Value> {
        let found = self.values.get(value).cloned();
        found.ok_or_else(|| Error::internal(format!("{value:?} is used before it is lowered")))
    }

    /// Takes in values from outside the terms: their sizes define symbols, and their data buffers.
    fn receive(
        &mut self,
        buffers: &mut Buffers<'_>,
        ports: &[Port],
        source: impl Fn(usize, &Port) -> Source,
    ) -> Result<()> {
        for (index, port) in ports.iter().enumerate() {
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
            buffers.adopt(self.emitter, source(index, port), value, &port.shape);
        }
        Ok(())
    }

    /// Makes a step's operands visible to its regions. Returns what they hide meanwhile.
    fn lend(&mut self, buffers: &mut Buffers<'_>, site: &Site<'_>) -> Vec<(Value, Value)> {
        let mut shadowed = Vec::new();
        for &(port, id) in site.operands.values() {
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

    /// The operands of the op. A tensor that it consumes is copied, unless this is its last use.
    fn pass(&mut self, buffers: &mut Buffers<'_>, site: &Site<'_>) -> Result<Vec<Value>> {
        let Site { at, op, bodies, ref operands } = *site;
        let inputs = bodies.iter().flat_map(|body| &body.inputs);
        let captured: FxHashSet<_> =
            inputs.filter_map(|port| Some(operands.get(&port.value)?.1)).collect();
        let mut passed = Vec::new();
        for operand in &op.operands {
            let mut value = self.lookup(operand)?;
            if let (Some(tensor), Some(&(port, id))) =
                (operand.ty().as_tensor(), operands.get(operand))
                && consumes(op)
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

    /// Emits a step's op on its lowered operands, and defines its results. Each of its regions
    /// owns its arguments, and the captured tensors that are `given` to it.
    fn op(
        &mut self,
        op: &Op,
        operands: Vec<Value>,
        bodies: &[Body],
        given: &[Value],
    ) -> Result<()> {
        let mut b = Builder::at(op.position);
        let is_control = ["scf.", "func."].iter().any(|dialect| op.name.starts_with(dialect));
        if is_control && op.regions.is_empty() && !self.program.calls_out(op) {
            let op = self.control(op, operands, bodies, given)?;
            // The calls inside its regions are counted already.
            match &*op.name {
                "func.call" => self.program.push_counted(&mut b, op, &self.depth)?,
                _ => _ = b.push(op),
            }
        } else {
            let mut renamed = op.clone();
            rename(&mut renamed, &self.values);
            if !op.regions.is_empty() && holds_tensors(op) {
                let message = format!("cannot compile `{}`", op.name);
                return Err(Error::unsupported(message).at(op.position));
            }
            let op = &Op { operands: op.operands.clone(), ..renamed };
            let results = self.program.written_op(&mut b, op, operands, &self.depth)?;
            self.values.extend(op.results.iter().cloned().zip(results));
        }
        b.into_ops().into_iter().for_each(|op| _ = self.emitter.push(op));
        Ok(())
    }

    /// A loop, a choice, a call or a terminator, with its `bodies` as regions.
    fn control(
        &mut self,
        op: &Op,
        operands: Vec<Value>,
        bodies: &[Body],
        given: &[Value],
    ) -> Result<Op> {
        let mut regions = Vec::new();
        for body in bodies {
            let outer = self.emitter.enter();
            let owned = &[&body.arguments, given].concat();
            let arguments = self.body(body, Entry { always_runs: false, owned })?;
            regions.push(Region { blocks: vec![self.emitter.leave(outer, arguments)] });
        }
        if op.name == "scf.if" {
            regions.resize_with(2, Region::default);
        }
        let results = self.define(&op.results);
        Ok(Op { operands, results, regions, ..op.clone() })
    }

    /// A block of simpler ops that does what `op` does, if that is a tensor op without terms.
    fn restated(&mut self, op: &Op, ports: &[Port]) -> Result<Option<Block>> {
        let arguments = ports.iter().map(|port| port.value.clone()).collect();
        let Some(structured) = Structured::of(op)? else { return generalized(op, arguments) };
        self.program
            .fallbacks
            .insert(format!("a `{}` that does not split runs as scalar loops", op.name));
        loops::of_structured(&structured, arguments).map(Some)
    }

    /// Emits `block` in place, and defines `results` as what it returns.
    fn inline(&mut self, block: &Block, results: &[Value]) -> Result<()> {
        let body = term::encode(block)?.body;
        let (_, returned) = self.contents(&body, Entry::default())?;
        self.values.extend(results.iter().cloned().zip(returned));
        Ok(())
    }
}

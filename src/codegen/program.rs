//! The generated module as a whole: its functions, kernels and globals.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Lowering;
use super::buffers::Buffers;
use super::emitter::Emitter;
use super::kernel;
use super::memory::{Global, storage};
use crate::fuse::{BufferId, Call, Entry, Item, Kernel, Plan, Setting, Source};
use crate::ir::{Attribute, ElementType, Elements, ElementsData, Module, Op, Scalar, Type, Value};
use crate::term::{Body, Dim, Operator};
use crate::{Error, Result};

/// A module for `llvm`, and the slow paths that it takes.
pub(crate) struct Generated {
    pub(crate) module: Module,
    pub(crate) kernels: usize,
    pub(crate) fallbacks: Vec<String>,
}

/// What the functions of a module share.
pub(super) struct Program {
    pub(super) setting: Setting,
    /// Starts each generated name, and not the entry's.
    prefix: &'static str,
    kernels: IndexSet<Kernel>,
    /// The global that holds each constant.
    constants: FxHashMap<Elements, Global>,
    globals: Vec<Op>,
    initializer: Emitter,
    pub(super) fallbacks: IndexSet<String>,
}

/// Generates the function `name` from `entry`, and the functions that calls can reach.
pub(crate) fn generate(
    name: &str,
    entry: &Body,
    callees: &IndexMap<&str, Body>,
    setting: Setting,
) -> Result<Generated> {
    let prefix = if name.starts_with("linsat_") { "generated_" } else { "linsat_" };
    let mut program = Program {
        setting,
        prefix,
        kernels: IndexSet::new(),
        constants: FxHashMap::default(),
        globals: Vec::new(),
        initializer: Emitter::default(),
        fallbacks: IndexSet::new(),
    };
    let mut emitter = Emitter::default();
    let depth = emitter.index(&Dim::ONE);
    let arguments = Lowering::new(&mut program, &mut emitter, depth)
        .body(entry, Entry { always_runs: true, owned: &[] })?;
    let mut ops = vec![emitter.finish(name, true, arguments)];
    for (name, body) in callees {
        let (mut emitter, depth) = (Emitter::default(), Value::new(Type::INDEX));
        let mut arguments = Lowering::new(&mut program, &mut emitter, depth.clone())
            .body(body, Entry::default())?;
        arguments.push(depth);
        ops.push(emitter.finish(&program.callee_name(name), false, arguments));
    }
    let Program { prefix, kernels, globals, mut initializer, fallbacks, .. } = program;
    initializer.push(Op::new("func.return", [], []));
    let mut initializer = initializer.finish(&format!("{prefix}initialize"), false, Vec::new());
    initializer.discardable.insert("linsat.initializer".to_owned(), Attribute::Unit);
    ops.push(initializer);
    let kernels = kernels.into_iter().collect_vec();
    let function =
        |(number, each)| kernel::function(&kernel_name(prefix, number, each), each, setting);
    ops.par_extend(kernels.par_iter().enumerate().map(function));
    let module = Module { ops: [globals, ops].into_iter().concat(), ..Module::default() };
    Ok(Generated { module, kernels: kernels.len(), fallbacks: fallbacks.into_iter().collect() })
}

fn kernel_name(prefix: &str, number: usize, kernel: &Kernel) -> String {
    let stage = &kernel.stages[0];
    let kind = match () {
        () if stage.tile.is_some() => "product",
        () if kernel.stages.len() > 1 => "rows",
        () if stage.fold.is_some() => "reduce",
        () => "map",
    };
    let sizes =
        stage.extents.iter().map(|size| size.as_static().map_or("n".to_owned(), |n| n.to_string()));
    format!("{prefix}{kind}{number}_{}", sizes.format("x"))
}

impl Program {
    /// The name of a function of the source, which takes the depth of calls as its last argument.
    pub(super) fn callee_name(&self, name: &str) -> String {
        format!("{}function_{name}", self.prefix)
    }

    /// Calls `kernel`, or does its work in place if that is a single element's.
    pub(super) fn call(&mut self, emitter: &mut Emitter, call: &Call, buffers: &mut Buffers<'_>) {
        let Call { kernel, arguments } = call;
        let buffers = arguments.iter().map(|&id| buffers.flat(emitter, id)).collect_vec();
        if kernel.stages.iter().all(|stage| stage.rank() == 0) {
            return kernel::emit(emitter, kernel, &buffers, self.setting);
        }
        let name = kernel_name(self.prefix, self.kernels.insert_full(kernel.clone()).0, kernel);
        let sizes = kernel.symbols().into_iter().map(|symbol| emitter.symbols[&symbol].clone());
        let op = Op::new("func.call", buffers.into_iter().chain(sizes), []);
        emitter.push(op.with("callee", Attribute::Symbol(name.into())));
    }

    /// Adds the plan's compile-time work to the initializer. Returns the buffers that are globals.
    pub(super) fn prepare(
        &mut self,
        body: &Body,
        plan: &Plan,
    ) -> Result<FxHashMap<BufferId, Global>> {
        let mut globals = FxHashMap::default();
        let at_run_time: FxHashSet<_> = plan.items.iter().flat_map(Item::buffers).collect();
        for (id, buffer) in plan.buffers.iter() {
            let global = match buffer.source {
                Source::Constant(index) => self.constant(&body.constants[index], buffer.element)?,
                Source::Literal(term) => match &body.dag[term].operator {
                    Operator::Literal(literal) => {
                        self.constant(&literal.elements()?, buffer.element)?
                    }
                    _ => return Err(Error::internal("a literal's buffer names another term")),
                },
                Source::Prepared if at_run_time.contains(&id) => {
                    self.variable(buffer.element, &buffer.shape)
                }
                _ => continue,
            };
            globals.insert(id, global);
        }
        let mut emitter = std::mem::take(&mut self.initializer);
        let mut buffers =
            Buffers::new(&mut emitter, &plan.buffers, &plan.prepare, &globals, &|_| false);
        for (at, item) in plan.prepare.iter().enumerate() {
            if let Item::Work(call) = item {
                self.call(&mut emitter, call, &mut buffers);
            }
            buffers.release(&mut emitter, at);
        }
        buffers.finish(&mut emitter, plan.prepare.len());
        self.initializer = emitter;
        Ok(globals)
    }

    /// A new global that the initializer fills.
    fn variable(&mut self, element: ElementType, shape: &[Dim]) -> Global {
        let shape = shape.iter().map(|size| size.as_static().map(|size| size as u64)).collect_vec();
        self.global("prepared", Type::memref(shape, storage(element)), Attribute::Unit)
    }

    /// The global that holds `constant`.
    fn constant(&mut self, constant: &Elements, element: ElementType) -> Result<Global> {
        if let Some(global) = self.constants.get(constant) {
            return Ok(global.clone());
        }
        let shape = constant.shape().iter().map(|&size| Some(size as u64)).collect_vec();
        let stored = storage(element);
        let data = match &constant.data {
            ElementsData::Splat(value) => {
                ElementsData::Splat(Scalar::from_bits(stored, value.bits()))
            }
            ElementsData::Dense(tensor) => {
                ElementsData::Dense(tensor.reinterpret(stored, tensor.shape())?)
            }
            resource @ ElementsData::Resource(_) => resource.clone(),
        };
        let value = Attribute::Elements(Elements { ty: Type::tensor(shape.clone(), stored), data });
        let global = self.global("constant", Type::memref(shape, stored), value);
        self.constants.insert(constant.clone(), global.clone());
        Ok(global)
    }

    fn global(&mut self, kind: &str, ty: Type, value: Attribute) -> Global {
        let name = format!("{}{kind}{}", self.prefix, self.globals.len());
        let is_constant = value != Attribute::Unit;
        let op = Op::new("memref.global", [], [])
            .with("sym_name", Attribute::String(name.as_str().into()))
            .with("sym_visibility", Attribute::String("private".into()))
            .with("type", Attribute::Type(ty.clone()))
            .with("alignment", Attribute::int(64))
            .with("initial_value", value);
        self.globals.push(if is_constant { op.with("constant", Attribute::Unit) } else { op });
        (name, ty)
    }
}

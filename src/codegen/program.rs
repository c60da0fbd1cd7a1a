//! The generated module as a whole: its functions, kernels and globals.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Lowering;
use super::buffers::Buffers;
use super::emitter::Emitter;
use super::kernel;
use super::memory::{Global, global, storage};
use crate::fuse::{BufferId, Call, Entry, Item, Kernel, Plan, Setting, Source, Stage};
use crate::ir::{
    Attribute, ElementType, Elements, ElementsData, Function, Module, Op, Scalar, Type, Value,
};
use crate::llvm::{BY_USER, INITIALIZER};
use crate::term::{Body, Dim, Operator, volume};
use crate::{Error, Result};

/// A module for `llvm`, and the slow paths that it takes.
pub(crate) struct Generated {
    pub(crate) module: Module,
    /// By the names of their functions.
    pub(crate) kernels: IndexMap<String, Kernel>,
    pub(crate) fallbacks: Vec<String>,
}

/// What the functions of a module share.
pub(super) struct Program {
    pub(super) setting: Setting,
    /// Starts each generated name, and none that is kept from the source.
    prefix: &'static str,
    /// The functions that are declared but not defined.
    externals: FxHashSet<String>,
    kernels: IndexSet<Kernel>,
    /// The global that holds each constant.
    constants: FxHashMap<Elements, Global>,
    globals: Vec<Op>,
    initializer: Emitter,
    pub(super) fallbacks: IndexSet<String>,
}

/// The body of a function, in the form in which it is compiled.
pub(crate) enum Code {
    Terms(Body),
    /// A `func.func` that holds no tensors, or has no body.
    Written(Op),
}

/// A function of the source.
pub(crate) struct Definition {
    pub(crate) code: Code,
    /// Whether it has ops whose indices and divisors no encoding has checked.
    pub(crate) by_user: bool,
}

/// Generates the function `name` from `entry`, beside the functions that calls can reach and the
/// `globals` of the source that they use.
pub(crate) fn generate(
    name: &str,
    entry: &Definition,
    callees: &IndexMap<String, Definition>,
    globals: Vec<Op>,
    setting: Setting,
) -> Result<Generated> {
    let is_declaration = |definition: &Definition| match &definition.code {
        Code::Written(op) => op.regions.iter().all(|region| region.blocks.is_empty()),
        Code::Terms(_) => false,
    };
    let externals =
        callees.iter().filter(|(_, it)| is_declaration(it)).map(|(name, _)| name.clone());
    let kept_names = globals.iter().filter_map(|op| op.property("sym_name")?.as_str());
    let is_taken = kept_names.chain([name]).any(|it| it.starts_with("linsat_"));
    let prefix = if is_taken { "generated_" } else { "linsat_" };
    let mut program = Program {
        setting,
        prefix,
        externals: externals.collect(),
        kernels: IndexSet::new(),
        constants: FxHashMap::default(),
        globals,
        initializer: Emitter::default(),
        fallbacks: IndexSet::new(),
    };
    let mut ops = vec![program.function(name, entry, true)?];
    for (name, definition) in callees {
        let name =
            if is_declaration(definition) { name.clone() } else { program.callee_name(name) };
        ops.push(program.function(&name, definition, false)?);
    }
    let Program { prefix, kernels, globals, mut initializer, fallbacks, .. } = program;
    initializer.push(Op::new("func.return", [], []));
    let mut initializer = initializer.finish(&format!("{prefix}initialize"), false, Vec::new());
    initializer.discardable.insert(INITIALIZER.to_owned(), Attribute::Unit);
    ops.push(initializer);
    let named = |(number, each)| (kernel_name(prefix, number, &each), each);
    let kernels = kernels.into_iter().enumerate().map(named).collect_vec();
    ops.par_extend(kernels.par_iter().map(|(name, each)| kernel::function(name, each, setting)));
    let kernels = kernels.into_iter().collect();
    let module = Module { ops: [globals, ops].into_iter().concat(), ..Module::default() };
    Ok(Generated { module, kernels, fallbacks: fallbacks.into_iter().collect() })
}

fn kernel_name(prefix: &str, number: usize, kernel: &Kernel) -> String {
    let size = |stage: &Stage| volume(&stage.extents).estimate();
    let largest = kernel.stages.iter().min_by(|a, b| size(b).total_cmp(&size(a)));
    let stage = largest.unwrap_or(&kernel.stages[0]);
    let kind = match () {
        () if kernel.stages.iter().filter(|it| it.tile.is_some()).count() > 1 => "products",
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
    fn function(&mut self, name: &str, definition: &Definition, is_entry: bool) -> Result<Op> {
        let mut function = match &definition.code {
            Code::Written(op) => {
                let function = Function::of(op).ok_or_else(|| op.invalid("is not a function"))?;
                self.written_function(function, name, is_entry)?
            }
            Code::Terms(body) => {
                let mut emitter = Emitter::default();
                let depth =
                    if is_entry { emitter.index(&Dim::ONE) } else { Value::new(Type::INDEX) };
                let mut arguments = Lowering::new(self, &mut emitter, depth.clone())
                    .body(body, Entry { always_runs: is_entry, owned: &[] })?;
                arguments.extend((!is_entry).then_some(depth));
                emitter.finish(name, is_entry, arguments)
            }
        };
        if definition.by_user {
            function.discardable.insert(BY_USER.to_owned(), Attribute::Unit);
        }
        Ok(function)
    }

    /// Whether `op` calls a function that has no body.
    pub(super) fn calls_out(&self, op: &Op) -> bool {
        op.property("callee")
            .and_then(Attribute::as_str)
            .is_some_and(|it| self.externals.contains(it))
    }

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
        let op = Op::call(&name, buffers.into_iter().chain(sizes), []);
        emitter.push(op);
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
        let declared = (name, ty);
        self.globals.push(global(&declared, value));
        declared
    }
}

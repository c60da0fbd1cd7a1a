//! The functions and globals of a module, and which of them use which.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::abi::stored_shape;
use crate::ir::{Attribute, ElementType, Elements, Function, Module, Op, Tensor, Type};
use crate::{Error, Result};

/// Marks a function that fills in globals, and must run once before any other.
pub(crate) const INITIALIZER: &str = "linsat.initializer";

/// Marks a function that a user wrote, whose divisors, steps and indices nothing has checked yet.
pub(crate) const BY_USER: &str = "linsat.by_user";

/// A view of a `memref.global`.
#[derive(Clone, Copy)]
pub(crate) struct Global<'a> {
    op: &'a Op,
    pub(crate) name: &'a str,
    pub(super) element: ElementType,
    pub(crate) bytes: usize,
    /// `None` if it is uninitialized.
    value: Option<&'a Elements>,
}

impl<'a> Global<'a> {
    fn of(op: &'a Op) -> Result<Self> {
        let (element, shape) = op.require("type", |attribute| {
            let Attribute::Type(Type::MemRef(ty)) = attribute else { return None };
            let shape: Option<Vec<_>> =
                ty.shape.iter().map(|&size| size?.try_into().ok()).collect();
            let lanes = stored_shape(&ty.element).into_iter().map(|size| size as usize);
            let shape = shape.map(|outer| outer.into_iter().chain(lanes).collect::<Vec<_>>());
            ty.element.element().zip(shape).filter(|_| ty.layout.is_none())
        })?;
        // Nothing else is linked in, so a global that is only declared is defined here.
        let value = match op.property("initial_value") {
            Some(Attribute::Elements(elements)) => Some(elements),
            Some(Attribute::Unit) | None => None,
            Some(_) => return Err(op.invalid("needs a valid `initial_value` attribute")),
        };
        let bytes = Tensor::byte_count(element, &shape).map_err(|error| error.at(op.position))?;
        Ok(Self { op, name: op.require("sym_name", Attribute::as_str)?, element, bytes, value })
    }

    /// Whether it has a value that nothing writes over.
    pub(crate) fn is_constant(self) -> bool {
        self.value.is_some() && self.op.property("constant").is_some()
    }

    pub(super) fn is_initialized(self) -> bool {
        self.value.is_some()
    }

    /// Its first value, decoded: exactly [`bytes`](Self::bytes) long.
    pub(crate) fn decode(self) -> Result<Option<Tensor>> {
        let Some(elements) = self.value else { return Ok(None) };
        let tensor = elements.to_tensor().map_err(|error| error.at(self.op.position))?;
        match tensor.as_bytes().len() {
            found if found == self.bytes => Ok(Some(tensor)),
            found => Err(self.op.invalid(format!("takes {} bytes, not {found}", self.bytes))),
        }
    }
}

/// What a module defines, in its order.
pub(crate) struct Symbols<'a> {
    pub(super) functions: IndexMap<&'a str, Function<'a>>,
    pub(super) globals: IndexMap<&'a str, Global<'a>>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn of(module: &'a Module) -> Result<Self> {
        let mut symbols = Self { functions: IndexMap::new(), globals: IndexMap::new() };
        for op in &module.ops {
            let repeated = if op.name == "memref.global" {
                let global = Global::of(op)?;
                symbols.globals.insert(global.name, global).is_some()
            } else if let Some(function) = Function::of(op) {
                !function.blocks().is_empty()
                    && symbols.functions.insert(function.name, function).is_some()
            } else {
                let message = format!("`{}` cannot be lowered to LLVM", op.name);
                return Err(Error::unsupported(message).at(op.position));
            };
            if repeated {
                return Err(op.invalid("redefines a symbol"));
            }
        }
        if let Some(it) = symbols.initializers().find(|it| it.inputs.len() + it.results.len() > 0) {
            return Err(it.op.invalid("is an initializer, so it can take and return nothing"));
        }
        Ok(symbols)
    }

    pub(crate) fn globals(&self) -> impl Iterator<Item = Global<'a>> {
        self.globals.values().copied()
    }

    pub(crate) fn initializers(&self) -> impl Iterator<Item = Function<'a>> {
        self.functions.values().copied().filter(|&function| is_initializer(function))
    }

    /// The functions that can be called from outside.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Function<'a>> {
        self.functions.values().copied().filter(|&it| it.is_public() && !is_initializer(it))
    }

    /// The names of the globals that are still needed once the initializers have run.
    pub(crate) fn globals_of_entries(&self) -> FxHashSet<&'a str> {
        let called = self.reachable(self.entries()).into_iter();
        let mut globals = FxHashSet::default();
        for function in
            called.filter_map(|name| self.functions.get(name).copied()).chain(self.entries())
        {
            globals.extend(references(function, "memref.get_global", "name"));
        }
        globals
    }

    /// Whether a call of `function` may lead to another.
    pub(super) fn is_recursive(&self, function: Function<'a>) -> bool {
        self.reachable([function]).contains(function.name)
    }

    /// The names of the functions that `callers` call, directly or not.
    fn reachable(&self, callers: impl IntoIterator<Item = Function<'a>>) -> FxHashSet<&'a str> {
        let (mut pending, mut called) = (Vec::from_iter(callers), FxHashSet::default());
        while let Some(function) = pending.pop() {
            let names = references(function, "func.call", "callee").into_iter();
            let new = names.filter(|&name| called.insert(name));
            pending.extend(new.filter_map(|name| self.functions.get(name)));
        }
        called
    }
}

/// The symbol in `property` of each op of `function` that is called `name`.
fn references<'a>(function: Function<'a>, name: &str, property: &str) -> Vec<&'a str> {
    let mut symbols = Vec::new();
    function.op.walk(&mut |op| {
        if op.name == name {
            symbols.extend(op.property(property).and_then(Attribute::as_str));
        }
    });
    symbols
}

fn is_initializer(function: Function<'_>) -> bool {
    function.op.discardable.contains_key(INITIALIZER)
}

// Prefixes keep a module's names apart from each other and from C's, such as `main` and `exp`.

pub(super) fn function_symbol(name: &str) -> String {
    format!("fn.{name}")
}

pub(super) fn entry_symbol(name: &str) -> String {
    format!("entry.{name}")
}

pub(super) fn global_symbol(name: &str) -> String {
    format!("global.{name}")
}

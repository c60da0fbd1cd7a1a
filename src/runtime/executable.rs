//! A module that is ready to be called.

#![allow(unsafe_code)]

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::allocator::Allocator;
use super::call::Call;
use super::globals::Globals;
use super::pool::Pool;
use super::signature::Signature;
use crate::ir::{FpMode, Module, Tensor};
use crate::llvm::abi::Entry;
use crate::llvm::{Jit, Objects, Symbols, Target};
use crate::{Error, Result};

/// Compiled code with its globals, its threads and its memory, all of which go when it is dropped.
pub(crate) struct Executable {
    /// By name. A function whose types are not those of tensors has the error that says so.
    entries: FxHashMap<String, (Entry, Result<Signature>)>,
    pool: Pool,
    allocator: Arc<Allocator>,
    jit: Jit,
    _globals: Globals,
}

impl Executable {
    /// Compiles `module` and runs its initializers. Calls use up to `threads`, their own included.
    pub(crate) fn load(
        module: &Module,
        target: &Target,
        fp: FpMode,
        threads: usize,
    ) -> Result<Self> {
        Self::load_through(&Objects::default(), module, target, fp, threads)
    }

    /// The same, but takes from `cache` what was compiled before, and keeps there what was not.
    pub(crate) fn load_through(
        cache: &Objects,
        module: &Module,
        target: &Target,
        fp: FpMode,
        threads: usize,
    ) -> Result<Self> {
        let (symbols, threads) = (Symbols::of(module)?, threads.max(1));
        let (jit, globals) =
            rayon::join(|| Jit::compile(&symbols, target, fp, cache), || Globals::new(&symbols));
        let (jit, mut globals) = (jit?, globals?);
        globals.place(&jit)?;
        let entries = (symbols.entries())
            .map(|it| Ok((it.name.to_owned(), (jit.entry(it.name)?, Signature::of(it)))))
            .collect::<Result<_>>()?;

        let pool = Pool::new(threads)?;
        for initializer in symbols.initializers() {
            let entry = jit.entry(initializer.name)?;
            // An allocator of its own, so that its blocks are not kept for calls that need none.
            let allocator = Arc::new(Allocator::new(threads));
            // SAFETY: the code and the globals are alive, and an initializer has no slots.
            Call::scope(&pool, &allocator, |call| unsafe { call.enter(entry, &[], &mut []) })?;
        }
        globals.retain(&symbols.globals_of_entries());
        let allocator = Arc::new(Allocator::new(threads));
        Ok(Self { entries, pool, allocator, jit, _globals: globals })
    }

    /// Calls a public function. A scalar is a tensor with no axes, and `i1` may stand for `i8`.
    pub(crate) fn call(&self, function: &str, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        let (entry, signature) = (self.entries.get(function))
            .ok_or_else(|| Error::invalid(format!("there is no public function `@{function}`")))?;
        let signature = signature.as_ref().map_err(Error::clone)?;
        let inputs = signature.input_slots(function, arguments)?;
        let mut outputs = signature.output_slots();
        Call::scope(&self.pool, &self.allocator, |call| {
            // SAFETY: `self` keeps the code and the globals that entries use, the slots follow
            // the signature, and `arguments` outlives the call.
            unsafe { call.enter(*entry, &inputs, &mut outputs)? };
            signature.results(&outputs, call)
        })
    }

    /// The slow paths that the code takes.
    pub(crate) fn fallbacks(&self) -> &[String] {
        self.jit.fallbacks()
    }
}

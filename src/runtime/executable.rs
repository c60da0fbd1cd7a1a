//! A module that is ready to be called.

#![allow(unsafe_code)]

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::allocator::Allocator;
use super::block::Block;
use super::call::Call;
use super::globals::Globals;
use super::guard::{self, Guard};
use super::pool::Pool;
use super::signature::Signature;
use crate::ir::{FpMode, Module, Tensor, TensorView};
use crate::llvm::abi::Entry;
use crate::llvm::{Jit, Objects, Symbols, Target};
use crate::{Cancel, Error, Result};

/// How to load a module.
pub(crate) struct Setup<'a> {
    pub(crate) target: &'a Target,
    pub(crate) fp: FpMode,
    /// How many threads a call may use, its own included.
    pub(crate) threads: usize,
    /// Holds what was compiled before, and keeps what was not.
    pub(crate) cache: Objects,
    pub(crate) cancel: Cancel,
}

impl<'a> Setup<'a> {
    /// With no cache, and nothing to cancel the work.
    pub(crate) fn new(target: &'a Target, fp: FpMode, threads: usize) -> Self {
        Self { target, fp, threads, cache: Objects::default(), cancel: Cancel::new() }
    }
}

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
    /// Compiles `module` and runs its initializers.
    pub(crate) fn load(module: &Module, setup: &Setup<'_>) -> Result<Self> {
        let Setup { target, fp, threads, cache, cancel } = setup;
        let separated = Guard::chosen().map(|_| guard::with_separate_buffers(module));
        let module = separated.as_ref().unwrap_or(module);
        let (symbols, threads) = (Symbols::of(module)?, (*threads).max(1));
        let compile = || Jit::compile(&symbols, target, *fp, cache, cancel);
        let (jit, globals) = rayon::join(compile, || Globals::new(&symbols));
        let (jit, mut globals) = (jit?, globals?);
        globals.place(&jit)?;
        let entries = (symbols.entries())
            .map(|it| Ok((it.name.to_owned(), (jit.entry(it.name)?, Signature::of(it)))))
            .collect::<Result<_>>()?;

        let pool = Pool::new(threads)?;
        for initializer in symbols.initializers() {
            cancel.check()?;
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
        self.call_borrowed(function, arguments.iter().map(Tensor::view))
    }

    /// The same for arguments that are aligned to the size of their elements.
    pub(crate) fn call_borrowed<'a>(
        &self,
        function: &str,
        arguments: impl ExactSizeIterator<Item = TensorView<'a>>,
    ) -> Result<Vec<Tensor>> {
        if Guard::chosen().is_none() {
            return self.enter(function, arguments);
        }
        let copies = arguments.map(Block::frozen).collect::<Result<Vec<_>>>()?;
        self.enter(function, copies.iter().map(Tensor::view))
    }

    fn enter<'a>(
        &self,
        function: &str,
        arguments: impl ExactSizeIterator<Item = TensorView<'a>>,
    ) -> Result<Vec<Tensor>> {
        let (entry, signature) = (self.entries.get(function))
            .ok_or_else(|| Error::invalid(format!("there is no public function `@{function}`")))?;
        let signature = signature.as_ref().map_err(Error::clone)?;
        let inputs = signature.input_slots(function, arguments)?;
        let mut outputs = signature.output_slots();
        Call::scope(&self.pool, &self.allocator, |call| {
            // SAFETY: `self` keeps the code and the globals that entries use, the slots follow
            // the signature, and what `arguments` borrow outlives the call.
            unsafe { call.enter(*entry, &inputs, &mut outputs)? };
            signature.results(&outputs, call)
        })
    }

    /// The slow paths that the code takes.
    pub(crate) fn fallbacks(&self) -> &[String] {
        self.jit.fallbacks()
    }
}

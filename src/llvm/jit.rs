//! Compiling a module in parallel, and linking it into this process.

#![allow(unsafe_code)]

use std::cmp::Reverse;
use std::ptr::null_mut;

use rayon::prelude::*;

use super::abi::Entry;
use super::api::{Api, Ref, SymbolDefinition, c_string};
use super::compile::{FileType, PASSES, compile};
use super::lower::{Linkage, lower, slot_interface};
use super::symbols::{entry_symbol, global_symbol};
use super::text::Unit;
use super::{Objects, Symbols, Target, library};
use crate::ir::FpMode;
use crate::{Cancel, Result};

/// More than one evens out a poor estimate of the work; each costs a few milliseconds to set up.
const MODULES_PER_THREAD: usize = 2;

/// `LLVMJITSymbolGenericFlagsExported`.
const EXPORTED: u8 = 1;

/// Machine code in this process. It is unmapped on drop.
pub(crate) struct Jit {
    api: &'static Api,
    jit: Ref,
    fallbacks: Vec<String>,
}

// SAFETY: an LLJIT locks its own state, and is tied to no thread.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

impl Jit {
    /// Compiles every function, with an [`Entry`] for each entry and initializer.
    pub(crate) fn compile(
        symbols: &Symbols<'_>,
        target: &Target,
        fp: FpMode,
        cache: &Objects,
        cancel: &Cancel,
    ) -> Result<Self> {
        target.check_runs_here()?;
        let lower = || {
            let exposed = symbols.entries().chain(symbols.initializers()).collect::<Vec<_>>();
            lower(symbols, target, fp, Linkage::External, &exposed, slot_interface)
        };
        let (api, lowered) = rayon::join(library::api, lower);
        let (units, fallbacks) = lowered?;
        let api = api?;
        let objects = balance(units, rayon::current_num_threads() * MODULES_PER_THREAD)
            .into_par_iter()
            .map(|unit| unit.into_module(target))
            .map(|text| {
                cancel.check()?;
                // The text names the CPU and its features.
                let key =
                    format!("{} {:?} {PASSES:?}\n{text}", env!("CARGO_PKG_VERSION"), api.version());
                cache
                    .get(&key, || compile(api, &text, std::iter::empty(), target, FileType::Object))
            })
            .collect::<Result<Vec<_>>>()?;

        let mut jit = null_mut();
        // SAFETY: with no builder, LLVM makes a JIT for this machine.
        unsafe { api.check((api.LLVMOrcCreateLLJIT)(&raw mut jit, null_mut()))? };
        let jit =
            Self { api, jit, fallbacks: fallbacks.into_iter().chain(cache.failure()).collect() };
        jit.add_libm()?;
        for object in objects {
            let (add, object) = (api.LLVMOrcLLJITAddObjectFile, api.buffer(&object));
            // SAFETY: the JIT takes over the buffer.
            unsafe { api.check(add(jit.jit, jit.dylib(), object))? };
        }
        Ok(jit)
    }

    /// The slow paths that the code takes.
    pub(crate) fn fallbacks(&self) -> &[String] {
        &self.fallbacks
    }

    /// Says where a global is. All must be placed before the first [`entry`](Self::entry).
    pub(crate) fn place_global(&self, name: &str, address: usize) -> Result<()> {
        let (api, name) = (self.api, c_string(&global_symbol(name))?);
        // SAFETY: the unit takes over the interned name, and the dylib takes over the unit.
        unsafe {
            let name = (api.LLVMOrcLLJITMangleAndIntern)(self.jit, name.as_ptr());
            let mut symbol =
                SymbolDefinition { name, address: address as u64, flags: [EXPORTED, 0] };
            let unit = (api.LLVMOrcAbsoluteSymbols)(&raw mut symbol, 1);
            api.check((api.LLVMOrcJITDylibDefine)(self.dylib(), unit))
        }
    }

    /// Links an entry or an initializer. The result is valid for as long as `self` lives.
    pub(crate) fn entry(&self, function: &str) -> Result<Entry> {
        let (api, name, mut address) = (self.api, c_string(&entry_symbol(function))?, 0);
        // SAFETY: `slot_interface` alone defines such symbols, and gives them this signature.
        unsafe {
            api.check((api.LLVMOrcLLJITLookup)(self.jit, &raw mut address, name.as_ptr()))?;
            let code = std::ptr::with_exposed_provenance::<()>(address as usize);
            Ok(std::mem::transmute::<*const (), Entry>(code))
        }
    }

    fn dylib(&self) -> Ref {
        // SAFETY: the JIT is alive.
        unsafe { (self.api.LLVMOrcLLJITGetMainJITDylib)(self.jit) }
    }

    /// The JIT sees this process's symbols, but glibc keeps its math where Rust may not link it.
    fn add_libm(&self) -> Result<()> {
        if !cfg!(all(target_os = "linux", target_env = "gnu")) {
            return Ok(());
        }
        let (api, mut generator) = (self.api, null_mut());
        let create = api.LLVMOrcCreateDynamicLibrarySearchGeneratorForPath;
        // SAFETY: the filter is optional, and the dylib takes over the generator.
        unsafe {
            api.check(create(
                &raw mut generator,
                c"libm.so.6".as_ptr(),
                0,
                null_mut(),
                null_mut(),
            ))?;
            (api.LLVMOrcJITDylibAddGenerator)(self.dylib(), generator);
        }
        Ok(())
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: nothing uses the JIT afterwards. A failure to unmap can only leak.
        let _ = unsafe { self.api.check((self.api.LLVMOrcDisposeLLJIT)(self.jit)) };
    }
}

/// Merges `units` into at most `count` of about equal weight, placing the heaviest first.
fn balance(mut units: Vec<Unit>, count: usize) -> Vec<Unit> {
    units.sort_by_key(|unit| Reverse(unit.weight()));
    for unit in units.split_off(count.min(units.len())) {
        if let Some(lightest) = units.iter_mut().min_by_key(|unit| unit.weight()) {
            lightest.append(unit);
        }
    }
    units
}

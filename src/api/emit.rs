//! Compiling ahead of time, to the contents of a file.

use super::compile::Lowered;
use super::{Options, Program, Report};
use crate::codegen::Generated;
use crate::{Result, llvm, mlir};

/// A form that [`Program::emit`] can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// MLIR in the vector, memref, scf and arith dialects. Needs no libLLVM.
    Vector,
    /// LLVM IR text. Needs no libLLVM.
    Llvm,
    /// Assembly text.
    Asm,
    /// An object file that exports the entry as `_mlir_ciface_NAME`.
    Object,
    /// The same as a shared library, linked by `$CC` or else by the C compiler for the target.
    Shared,
}

impl Program {
    /// Optimizes the entry function and compiles it to the contents of a file.
    ///
    /// # Errors
    /// As for [`compile`](Self::compile).
    pub fn emit(&self, form: Emit, options: &Options) -> Result<(Vec<u8>, Report)> {
        let Lowered { generated: Generated { module, .. }, target, mut report, start, .. } =
            self.lower(options)?;
        let through_llvm = |form| llvm::emit(&module, &target, options.fp, form);
        let emitted = match form {
            Emit::Vector => Ok((mlir::print_to_string(&module).into_bytes(), Vec::new())),
            Emit::Llvm => through_llvm(llvm::Emit::Llvm),
            Emit::Asm => through_llvm(llvm::Emit::Asm),
            Emit::Object => through_llvm(llvm::Emit::Object),
            Emit::Shared => through_llvm(llvm::Emit::Shared),
        };
        let (bytes, fallbacks) = emitted.map_err(|error| self.source.explain(error))?;
        report.fallbacks.extend(fallbacks);
        Ok((bytes, Report { seconds: start.elapsed().as_secs_f64(), ..report }))
    }
}

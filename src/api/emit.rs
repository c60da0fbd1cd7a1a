//! Compiling ahead of time, to the contents of a file.

use super::compile::Lowered;
use super::{Options, Program, Report};
use crate::codegen::Generated;
use crate::llvm::{self, Exports};
use crate::{Error, Result, mlir};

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
    /// An object file that exports the entry as `NAME_run`, and in MLIR's C convention as
    /// `_mlir_ciface_NAME`.
    Object,
    /// The same as a shared library, linked by `$CC` or else by the C compiler for the target.
    Shared,
    /// A header for C and C++ that declares `NAME_run`. Needs no libLLVM, and optimizes nothing.
    Header,
}

impl Program {
    /// Optimizes the entry function and compiles it to the contents of a file, under its own name.
    ///
    /// # Errors
    /// As for [`compile`](Self::compile). A header cannot declare a vector or a strided memref.
    pub fn emit(&self, form: Emit, options: &Options) -> Result<(Vec<u8>, Report)> {
        self.emit_under(self.entry(options)?.name, form, options)
    }

    /// As [`emit`](Self::emit), with `name` in the symbols that the file exports.
    ///
    /// ```
    /// use linsat::{Emit, Options, Program};
    ///
    /// let program: Program = "func.func @main(%x: f32) -> f32 { return %x : f32 }".parse()?;
    /// let (header, _) = program.emit_as("same", Emit::Header, &Options::new())?;
    /// assert!(String::from_utf8_lossy(&header).contains("int same_run("));
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`emit`](Self::emit), or if `name` is not an identifier in C.
    pub fn emit_as(&self, name: &str, form: Emit, options: &Options) -> Result<(Vec<u8>, Report)> {
        let is_letter = |it: char| it.is_ascii_alphabetic() || it == '_';
        if !name.starts_with(is_letter)
            || name.contains(|it: char| !is_letter(it) && !it.is_ascii_digit())
        {
            return Err(Error::invalid(format!("the name `{name}` is not an identifier in C")));
        }
        self.emit_under(name, form, options)
    }

    fn emit_under(&self, name: &str, form: Emit, options: &Options) -> Result<(Vec<u8>, Report)> {
        let (entry, explain) = (self.entry(options)?, |error| self.source.explain(error));
        let through_llvm = match form {
            Emit::Header => {
                let text = llvm::header(entry, name).map_err(explain)?;
                return Ok((text.into_bytes(), Report::default()));
            }
            Emit::Vector => None,
            Emit::Llvm => Some(llvm::Emit::Llvm),
            Emit::Asm => Some(llvm::Emit::Asm),
            Emit::Object => Some(llvm::Emit::Object),
            Emit::Shared => Some(llvm::Emit::Shared),
        };
        let Lowered { generated: Generated { module, .. }, target, mut report, start, .. } =
            self.lower(options)?;
        let exports = Exports { entry: Some((entry, name)), threads: options.threads };
        let (bytes, fallbacks) = match through_llvm {
            Some(form) => {
                llvm::emit(&module, &exports, &target, options.fp, form).map_err(explain)?
            }
            None => (mlir::print_to_string(&module).into_bytes(), Vec::new()),
        };
        options.cancel.check()?;
        report.fallbacks.extend(fallbacks);
        Ok((bytes, Report { seconds: start.elapsed().as_secs_f64(), ..report }))
    }
}

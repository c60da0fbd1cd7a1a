//! Files that need neither linsat nor LLVM when they run.
//!
//! In goes a module. Out comes its code, joined with the [`runtime`], and a [`header()`] for that.
//! Each entry is exported as `_mlir_ciface_<name>`, in MLIR's C convention, and if its types allow
//! as `<name>_run` and `<name>_free`. No other symbol is global, so any number of files can be
//! linked together.

mod header;
mod link;
mod runtime;

use self::link::link;
use super::abi::ALIGNMENT;
use super::compile::{FileType, compile};
use super::lower::{Fallbacks, Linkage, c_interface, is_plain, lower, plain_interface};
use super::symbols::global_symbol;
use super::text::{Unit, quoted, symbol};
use super::{Global, Symbols, Target, library};
use crate::Result;
use crate::ir::{FpMode, Function, Module};

pub(crate) use header::header;

/// How a file appears to its callers.
#[derive(Default)]
pub(crate) struct Exports<'a> {
    /// The function that the module's entry was generated from, and the name to export it under.
    pub(crate) entry: Option<(Function<'a>, &'a str)>,
    pub(crate) threads: usize,
}

/// `name`, with `_` for each character that C does not allow in an identifier.
fn identifier(name: &str) -> String {
    let guard = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    guard.to_owned() + &name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}

/// A byte takes up to four characters, so text leaves a value larger than this to the linker.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Emit {
    /// LLVM IR as it is lowered, before any pass. It alone needs no libLLVM.
    Llvm,
    Asm,
    Object,
    /// A shared library, linked by `$CC` or else by the C compiler for the target.
    Shared,
}

/// Compiles `module` to the contents of a file. Also returns the fallbacks that it takes.
pub(crate) fn emit(
    module: &Module,
    exports: &Exports<'_>,
    target: &Target,
    fp: FpMode,
    what: Emit,
) -> Result<(Vec<u8>, Vec<String>)> {
    let symbols = Symbols::of(module)?;
    let is_text = matches!(what, Emit::Llvm | Emit::Asm);
    let is_defined =
        |it: Global<'_>| !(is_text && it.is_initialized() && it.bytes > MAX_TEXT_BYTES);
    let (functions, mut fallbacks) = code(&symbols, exports, target, fp)?;
    let mut unit = runtime::runtime(&symbols, is_defined, target, exports.threads);
    functions.into_iter().for_each(|function| unit.append(function));
    let mut deferred = Vec::new();
    for global in symbols.globals() {
        if !global.is_initialized() {
            define(&mut unit, global, None);
        } else if !is_defined(global) {
            let (name, bytes) = (global_symbol(global.name), global.bytes);
            fallbacks.insert(format!("`{name}` has {bytes} bytes, and is left an external symbol"));
        } else if what == Emit::Llvm {
            let value = global.decode()?.map(|tensor| format!("c{}", quoted(tensor.as_bytes())));
            define(&mut unit, global, value.as_deref());
        } else {
            define(&mut unit, global, None);
            deferred.push(global);
        }
    }
    let text = unit.into_module(target);
    // Decoded one at a time, since LLVM keeps a copy of each.
    let contents = deferred.into_iter().filter_map(|global| {
        Some(global.decode().transpose()?.map(|tensor| (global_symbol(global.name), tensor)))
    });
    let compiled = |file_type| compile(library::api()?, &text, contents, target, file_type);
    let bytes = match what {
        Emit::Llvm => text.into_bytes(),
        Emit::Asm => compiled(FileType::Assembly)?,
        Emit::Object => compiled(FileType::Object)?,
        Emit::Shared => link(&compiled(FileType::Object)?, target)?,
    };
    Ok((bytes, fallbacks.into_iter().collect()))
}

/// The functions and their C interfaces.
fn code(
    symbols: &Symbols<'_>,
    exports: &Exports<'_>,
    target: &Target,
    fp: FpMode,
) -> Result<(Vec<Unit>, Fallbacks)> {
    let entries: Vec<_> = symbols.entries().collect();
    let interface = |types, function: Function<'_>| {
        let (source, name) = exports.entry.unwrap_or((function, function.name));
        let mut unit = c_interface(types, function, source, name)?;
        if source.inputs.iter().chain(source.results).all(is_plain) {
            unit.append(plain_interface(types, function, &identifier(name))?);
        }
        Ok(unit)
    };
    lower(symbols, target, fp, Linkage::Internal, &entries, interface)
}

/// Defines `global` as the text `value`, or else as zeros.
fn define(unit: &mut Unit, global: Global<'_>, value: Option<&str>) {
    let name = global_symbol(global.name);
    let kind = if global.is_constant() { "constant" } else { "global" };
    let (bytes, value) = (global.bytes, value.unwrap_or("zeroinitializer"));
    let text = format!("internal {kind} [{bytes} x i8] {value}, align {ALIGNMENT}");
    unit.define(&name, &format!("{} = {text}", symbol(&name)));
}

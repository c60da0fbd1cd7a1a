//! A program that has been read and checked.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;

use super::{Options, Signature};
use crate::ir::{self, Attribute, Function, Module, Op};
use crate::mlir::{self, Source};
use crate::{Error, Result, Tensor, interp};

/// An MLIR module. It displays as MLIR text.
///
/// ```
/// use linsat::{Options, Program, Tensor};
///
/// let program: Program = "
///     func.func @double(%x: tensor<?xf32>) -> tensor<?xf32> {
///       %y = arith.addf %x, %x : tensor<?xf32>
///       return %y : tensor<?xf32>
///     }"
/// .parse()?;
/// let results = program.interpret(&[Tensor::from_f32(&[2], &[1.0, 2.5])?], &Options::new())?;
/// assert_eq!(results[0].to_f64(), [2.0, 5.0]);
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    pub(super) source: Source,
    pub(super) module: Module,
}

impl Program {
    /// Reads a file of MLIR text or bytecode.
    ///
    /// A file of 16 MiB or more is mapped, and its weights are read when they are needed. It may
    /// be deleted or replaced meanwhile. If it is rewritten in place, what needs them fails.
    ///
    /// # Errors
    /// If the file cannot be read, or is not valid MLIR.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Source::open(path.as_ref())?)
    }

    /// Reads the contents of a file, which messages call `name`.
    ///
    /// # Errors
    /// If they are not valid MLIR.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::read(Source::new(name, bytes)?)
    }

    fn read(source: Source) -> Result<Self> {
        let module = mlir::parse(&source)?;
        ir::verify(&module).map_err(|error| source.explain(error))?;
        Ok(Self { source, module })
    }

    /// Writes the program as MLIR text, without holding all of that in memory.
    ///
    /// # Errors
    /// If `out` fails, or the file that holds the weights [has changed](Self::open).
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        mlir::print(&self.module, out)
    }

    /// The arguments and results of the entry function.
    ///
    /// # Errors
    /// If there is no such function, or it takes or returns what no tensor can stand for.
    pub fn signature(&self, options: &Options) -> Result<Signature> {
        Signature::of(self.entry(options)?).map_err(|error| self.source.explain(error))
    }

    /// Runs the entry function as written, in the reference interpreter: slow, and always in order.
    /// What the program prints goes to standard output.
    ///
    /// # Errors
    /// If the arguments do not fit, an op is not supported, or a check fails as the program runs.
    pub fn interpret(&self, arguments: &[Tensor], options: &Options) -> Result<Vec<Tensor>> {
        let entry = self.entry(options)?;
        let arguments = self.signature(options)?.conform_all(arguments)?;
        let print = |text: &[u8]| io::stdout().write_all(text);
        let results = interp::call_printing(&self.module, entry.name, &arguments, Some(&print));
        let flushed = io::stdout().flush().map_err(|error| Error::io("cannot print", error));
        results
            .and_then(|results| flushed.and(Ok(results)))
            .map_err(|error| self.source.explain(error))
    }

    pub(super) fn entry(&self, options: &Options) -> Result<Function<'_>> {
        let defined = self.module.functions().filter(|function| !function.blocks().is_empty());
        let public = defined.filter(|function| function.is_public()).map(|function| function.name);
        let names = public.chain(self.module.ops.iter().filter_map(unread_function)).collect_vec();
        match (&options.entry, &names[..]) {
            (Some(name), _) => self.function(name.trim_start_matches('@')),
            (None, [name]) => self.function(name),
            (None, _) if self.module.function("main").is_some() || names.contains(&"main") => {
                self.function("main")
            }
            (None, []) => Err(self.source.explain(why_no_entry(&self.module))),
            (None, _) => Err(Error::invalid(format!(
                "choose an entry among the public functions: {}",
                names.iter().take(20).format(", ")
            ))),
        }
    }

    /// The function of this name, with its body, or why there is none.
    pub(super) fn function(&self, name: &str) -> Result<Function<'_>> {
        if let Some(op) = self.module.ops.iter().find(|op| unread_function(op) == Some(name)) {
            return Err(self.source.explain(why_unread(op)));
        }
        match self.module.function(name) {
            Some(function) if !function.blocks().is_empty() => Ok(function),
            Some(function) => {
                Err(self.source.explain(function.op.invalid(format!("`@{name}` has no body"))))
            }
            None => {
                let names =
                    self.module.functions().map(|function| function.name).take(20).join(", ");
                Err(Error::invalid(format!("there is no function `@{name}` among: {names}")))
            }
        }
    }

    /// The op of a function that is known to be there.
    pub(super) fn function_mut(&mut self, name: &str) -> Result<&mut Op> {
        let is_wanted = |op: &&mut Op| Function::of(op).is_some_and(|it| it.name == name);
        self.module
            .ops
            .iter_mut()
            .find(is_wanted)
            .ok_or_else(|| Error::internal("the entry is lost"))
    }
}

/// Why `module` has no public function at its top level.
fn why_no_entry(module: &Module) -> Error {
    let is_function = |op: &Op| op.name == "func.func" || unread_function(op).is_some();
    let holds_function = |op: &&Op| op.name == "builtin.module" && op.any(&is_function);
    let error = Error::invalid("the file has no public function");
    if let Some(nested) = module.ops.iter().find(holds_function) {
        let advice = "its functions are in nested modules, or in parts split by `// -----`, so save \
                      the one that you want by itself";
        return error.advise(advice).at(nested.position);
    }
    match (module.ops.iter().find(|op| op.name == Op::VERBATIM), module.functions().next()) {
        (_, Some(function)) if !function.blocks().is_empty() => {
            error.advise(&format!("name a private one, such as `{}`, as the entry", function.name))
        }
        (Some(unread), _) => why_unread(unread),
        (None, _) => module.ops.iter().find_map(mlir::unlowered).unwrap_or(error),
    }
}

/// The name of the function that `op` holds as text.
pub(super) fn unread_function(op: &Op) -> Option<&str> {
    op.property("sym_name").filter(|_| op.name == Op::VERBATIM)?.as_str()
}

/// Why `op` holds its source as text.
pub(super) fn why_unread(op: &Op) -> Error {
    let reason = op.property("reason").and_then(Attribute::as_str);
    Error::unsupported(reason.unwrap_or("unknown syntax")).at(op.position)
}

impl FromStr for Program {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes("<string>", text.into())
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mlir::print_to_string(&self.module))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let functions = self.module.functions().map(|function| function.name).collect_vec();
        f.debug_struct("Program").field("functions", &functions).finish_non_exhaustive()
    }
}

//! `linsat compile`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use linsat::Emit;

use crate::cli::args::{Backend, Common};
use crate::cli::console::Console;
use crate::cli::files::{self, Outputs};
use crate::cli::report;

#[derive(Args)]
pub(crate) struct Compile {
    /// What to produce
    #[arg(long, value_name = "FORM")]
    emit: Form,

    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Also write a header for C and C++
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,

    /// The NAME in the exported symbols [default: the function's]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,

    /// An x86-64 or AArch64 target triple [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,

    #[command(flatten)]
    backend: Backend,

    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// MLIR in the vector, memref, scf and arith dialects
    Vector,
    /// LLVM IR text
    Llvm,
    /// Assembly text
    Asm,
    /// An object file that exports NAME_run and _mlir_ciface_NAME
    Obj,
    /// The same as a shared library
    Shared,
}

impl Form {
    fn is_binary(self) -> bool {
        matches!(self, Self::Obj | Self::Shared)
    }
}

impl From<Form> for Emit {
    fn from(form: Form) -> Self {
        match form {
            Form::Vector => Self::Vector,
            Form::Llvm => Self::Llvm,
            Form::Asm => Self::Asm,
            Form::Obj => Self::Object,
            Form::Shared => Self::Shared,
        }
    }
}

pub(crate) fn compile(args: &Compile, console: &Console) -> Result<()> {
    if args.emit.is_binary() && args.output.is_none() {
        files::refuse_terminal()?;
    }
    let program = files::read_program(&args.common.file, console)?;
    let mut options = args.backend.apply(args.common.options(console)?);
    if let Some(triple) = &args.target {
        options = options.target(triple);
    }
    let emit = |form| match &args.name {
        Some(name) => program.emit_as(name, form, &options),
        None => program.emit(form, &options),
    };
    let header = args.header.is_some().then(|| emit(Emit::Header)).transpose()?;
    let (bytes, report) = emit(args.emit.into())?;
    console.idle();
    console.notes(&report);
    let mut outputs = Outputs::sparing(args.common.inputs());
    report::write(&mut outputs, args.common.report.as_deref(), &report)?;
    if let Some((text, _)) = header {
        outputs.write(args.header.as_deref(), |out| Ok(out.write_all(&text)?))?;
    }
    outputs.write(args.output.as_deref(), |out| Ok(out.write_all(&bytes)?))?;
    outputs.commit()
}

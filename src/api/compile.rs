//! From `ir` through the e-graph to native code.

use std::mem;
use std::time::Instant;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::optimize::{Pass, only_block};
use super::verify::Callable;
use super::{Compiled, Options, Program, Progress, Report};
use crate::Result;
use crate::codegen::{self, Code, Definition, Generated, Restater};
use crate::cost::Cpu;
use crate::fuse::Setting;
use crate::ir::{Attribute, Function, Module, Op};
use crate::llvm::{Objects, Target};
use crate::runtime::{Executable, Setup};

/// A function in the vector dialect, and how it came about.
pub(super) struct Lowered {
    pub(super) generated: Generated,
    pub(super) cpu: Cpu,
    pub(super) target: Target,
    pub(super) report: Report,
    pub(super) start: Instant,
}

impl Program {
    /// Optimizes the entry function and compiles it in this process.
    ///
    /// ```
    /// use linsat::{Options, Program, Tensor};
    ///
    /// let program: Program = "
    ///     func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {
    ///       %y = arith.mulf %x, %x : tensor<?xf32>
    ///       return %y : tensor<?xf32>
    ///     }"
    /// .parse()?;
    /// let square = program.compile(&Options::new())?;
    /// let results = square.call(&[Tensor::from_f32(&[3], &[1.0, 2.0, 3.0])?])?;
    /// assert_eq!(results[0].to_f64(), [1.0, 4.0, 9.0]);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an op cannot be compiled, the weights are elided, or no libLLVM is found.
    pub fn compile(&self, options: &Options) -> Result<Compiled> {
        self.load(self.lower(options)?, options)
    }

    /// The same, for callers that also exist without a back end.
    pub(super) fn callable(&self, options: &Options) -> Result<Callable<'static>> {
        let compiled = self.compile(options)?;
        Ok(Box::new(move |arguments| compiled.call(arguments)))
    }

    pub(super) fn load(&self, lowered: Lowered, options: &Options) -> Result<Compiled> {
        let Lowered { generated: Generated { mut module, .. }, target, mut report, start, .. } =
            lowered;
        let signature = self.signature(options)?;
        let explain = |error| self.source.explain(error);
        codegen::adapt_entry(&mut module, self.entry(options)?).map_err(explain)?;
        let setup = Setup {
            cache: Objects::new(options.cache.objects()),
            cancel: options.cancel.clone(),
            ..Setup::new(&target, options.fp, options.threads)
        };
        let load = |module: &Module| Executable::load(module, &setup).map_err(explain);
        let executable = load(&module)?;
        report.fallbacks.extend(executable.fallbacks().iter().cloned());
        report.seconds = start.elapsed().as_secs_f64();
        let is_variable = |op: &Op| op.name == "memref.global" && op.property("constant").is_none();
        let has_state = self.module.ops.iter().any(is_variable);
        let mut compiled =
            Compiled::new(executable, signature, has_state, self.source.clone(), report);
        if options.verify && has_state {
            let reason = "a trial run would change its globals";
            compiled
                .report
                .warnings
                .push(format!("`@{}` is not verified: {reason}", compiled.signature().name()));
        } else if options.verify {
            // Trial runs must print nothing.
            let silent =
                codegen::remove_printing(&mut module).then(|| load(&module)).transpose()?;
            let real = silent.map(|silent| mem::replace(&mut compiled.executable, silent));
            let warning =
                self.verify_compiled(&|values| compiled.call(values), options, compiled.report())?;
            compiled.report.warnings.extend(warning);
            compiled.executable = real.unwrap_or(compiled.executable);
        }
        options.cancel.check()?;
        Ok(compiled)
    }

    /// The entry function, and those that it calls, in the vector dialect.
    pub(super) fn lower(&self, options: &Options) -> Result<Lowered> {
        let start = Instant::now();
        let target = Target::new(options.target.as_deref(), options.cpu.as_deref())?;
        let mut pass = Pass::new(self, options)?;
        let entry = self.entry(options)?;
        let setting = Setting { cpu: pass.cpu, fp: options.fp, threads: options.threads };
        let generated =
            self.generate(entry, &mut pass, setting).map_err(|e| self.source.explain(e))?;
        pass.report.fallbacks.extend(generated.fallbacks.iter().cloned());
        (options.progress)(Progress::Compiling { kernels: generated.kernels.len() });
        options.cancel.check()?;
        Ok(Lowered { generated, cpu: pass.cpu, target, report: pass.report, start })
    }

    fn generate(
        &self,
        entry: Function<'_>,
        pass: &mut Pass<'_>,
        setting: Setting,
    ) -> Result<Generated> {
        let mut restater = Restater::default();
        let (mut callees, mut global_names) = (IndexMap::new(), FxHashSet::default());
        let mut pending = Vec::new();
        let mut define =
            |mut op: Op, restater: &mut Restater, pending: &mut Vec<String>| -> Result<_> {
                restater.function(&mut op)?;
                op.walk(&mut |op| {
                    let symbol =
                        |name| op.property(name).and_then(Attribute::as_str).map(str::to_owned);
                    pending.extend(symbol("callee"));
                    global_names.extend(symbol("name").filter(|_| op.name == "memref.get_global"));
                });
                let function = Function::of(&op).ok_or_else(|| op.invalid("is not a function"))?;
                let by_user = codegen::is_low_level(function);
                let code = match codegen::stays_as_written(function) {
                    true => Code::Written(op),
                    false => Code::Terms(pass.terms(only_block(function)?)?),
                };
                Ok(Definition { code, by_user })
            };
        let definition = define(entry.op.clone(), &mut restater, &mut pending)?;
        while let Some(name) = pending.pop() {
            if !callees.contains_key(&name) {
                let outlined = restater.outlined.iter().filter_map(Function::of);
                let known = outlined.chain(self.module.functions()).find(|it| it.name == name);
                let op = known.map_or_else(|| self.function(&name), Ok)?.op.clone();
                callees.insert(name, define(op, &mut restater, &mut pending)?);
            }
        }
        pass.report.fallbacks.extend(restater.fallbacks);
        let is_used = |op: &&Op| {
            let name = op.property("sym_name").and_then(Attribute::as_str);
            op.name == "memref.global" && name.is_some_and(|name| global_names.contains(name))
        };
        let globals = self.module.ops.iter().filter(is_used).cloned().collect();
        codegen::generate(entry.name, &definition, &callees, globals, setting)
    }
}

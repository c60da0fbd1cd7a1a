//! Compiling the programs of one function, and checking them against it.

use std::iter;

use fastrand::Rng;
use indexmap::IndexMap;

use crate::api::optimize::{Pass, only_block};
use crate::api::study::Study;
use crate::api::verify::mismatch;
use crate::codegen::{Code, Definition};
use crate::ir::{Attribute, Block, Function, Type};
use crate::lab::clock::{Native, load_weights};
use crate::llvm::Target;
use crate::term::{Dag, TYPICAL_SIZE};
use crate::{Error, ErrorKind, Options, Program, Result, Tensor, codegen};

/// All that the programs of a study share when they run.
pub(super) struct Bench<'a> {
    study: &'a Study<'a>,
    callees: IndexMap<String, Definition>,
    target: Target,
    /// The types of the function's results.
    results: Vec<Type>,
    pub(super) arguments: Vec<Tensor>,
}

fn retyped(value: &Tensor, ty: &Type) -> Result<Tensor> {
    value.reinterpret(ty.element().unwrap_or(value.element_type()), value.shape())
}

/// The names of the functions that `function` calls.
fn callees(function: Function<'_>) -> Vec<&str> {
    let mut names = Vec::new();
    function.op.walk(&mut |op| names.extend(op.property("callee").and_then(Attribute::as_str)));
    names
}

/// The block of a function on tensors, with only such ops as the back end takes.
fn restated(function: Function<'_>) -> Result<Block> {
    let mut op = function.op.clone();
    codegen::Restater::default().function(&mut op)?;
    match Function::of(&op).filter(|_| !codegen::is_low_level(function)) {
        Some(restated) => only_block(restated).cloned(),
        None => Err(Error::unsupported(format!(
            "`@{}` prints, branches, or holds memrefs or vectors; only functions on tensors are timed",
            function.name
        ))
        .at(op.position)),
    }
}

impl<'a> Study<'a> {
    /// The function as `run` saturates it.
    pub(super) fn as_compiled(program: &'a Program, options: &'a Options) -> Result<Self> {
        Self::prepared(program, options, |_, function| restated(function))
    }
}

impl<'a> Bench<'a> {
    /// Also gives how many weights the file leaves out, which were made up.
    pub(super) fn new(study: &'a mut Study<'a>, seed: u64) -> Result<(Self, usize)> {
        let (program, options, rng) = (study.program, study.options, &mut Rng::with_seed(seed));
        let mut made_up = load_weights(study.body_mut(), rng)?;
        let (mut bodies, mut pending) = (IndexMap::new(), callees(program.entry(options)?));
        while let Some(name) = pending.pop() {
            if !bodies.contains_key(name) {
                let function = program.function(name)?;
                pending.extend(callees(function));
                let mut body = Pass::new(program, options)?.terms(&restated(function)?)?;
                made_up += load_weights(&mut body, rng)?;
                bodies.insert(
                    name.to_owned(),
                    Definition { code: Code::Terms(body), by_user: false },
                );
            }
        }
        let signature = program.signature(options)?;
        let arguments =
            iter::zip(signature.sample(seed, TYPICAL_SIZE)?, program.entry(options)?.inputs);
        let arguments = arguments.map(|(value, ty)| retyped(&value, &codegen::lowered(ty)));
        let arguments = arguments.collect::<Result<_>>()?;
        let target = Target::new(options.target.as_deref(), options.cpu.as_deref())?;
        let results = program.entry(options)?.results.to_vec();
        Ok((Self { study, callees: bodies, target, results, arguments }, made_up))
    }

    pub(super) fn compile(&self, dags: &[Dag]) -> Result<Native> {
        Native::compile(self.study.body(dags), &self.callees, &self.target, self.study.setting())
    }

    /// A hash of the code that `dags` become.
    pub(super) fn digest(&self, dags: &[Dag]) -> Result<u64> {
        Native::digest(self.study.body(dags), &self.callees, self.study.setting())
    }

    /// Checks the results of each of `programs` against those of the first, which is the input.
    pub(super) fn check(&self, programs: &[Native]) -> Result<()> {
        let expected = self.results(&programs[0])?;
        for (number, program) in programs.iter().enumerate().skip(1) {
            let (actual, fp) = (self.results(program)?, self.study.options.fp);
            if let Some(found) = mismatch(&expected, &actual, &self.arguments, fp) {
                let message = format!("candidate {number} differs from the input in {found}");
                let advice = "`linsat rules check` tests the rules";
                return Err(Error::new(ErrorKind::Mismatch, format!("{message}; {advice}")));
            }
        }
        Ok(())
    }

    fn results(&self, program: &Native) -> Result<Vec<Tensor>> {
        let results = iter::zip(program.call(&self.arguments)?, &self.results);
        results.map(|(value, ty)| retyped(&value, ty)).collect()
    }
}

//! Comparing an optimized program with its input on random data, and finding the rule at fault.

use std::cell::Cell;

use fastrand::Rng;
use itertools::Itertools;

use super::refute::{scalar_ops, units_for};
use super::{Options, Program, Report};
use crate::interp::{self, Sample};
use crate::ir::{FpMode, Function, Scalar};
use crate::term;
use crate::{Error, ErrorKind, Result, Tensor};

/// Scalar ops for one call: about a second of the interpreter. A larger function is compiled.
const MAX_INTERPRETED_WORK: f64 = 2e7;
/// Every dynamic size takes one of these. The later ones are for functions that refuse the first.
const SIZES: [usize; 6] = [5, 8, 12, 32, 2, 1];
const WANTED_INPUTS: usize = 2;
/// A result that cancels to nothing keeps its inputs' rounding errors. This share of their size
/// allows for those, and still tests results as small as the probabilities of a wide softmax.
const CANCELLED_SHARE: f64 = 0.01;
/// The optimized function may take the interpreter this many times the input's budget.
const MAX_GROWTH: u64 = 8;
/// How hard the rule checker looks for a suspect.
const TRIALS: usize = 50;

/// One function, ready to be called.
pub(super) type Callable<'a> = Box<dyn Fn(&[Tensor]) -> Result<Vec<Tensor>> + 'a>;

/// What the input's function gives on a few arguments.
struct Reference {
    /// With the function as the entry.
    options: Options,
    /// The interpreter's budget for the function's calls, or `None` if it is too large for that.
    units: Option<u64>,
    /// The mode that results are held to.
    fp: FpMode,
    /// Arguments and results.
    calls: Vec<(Vec<Tensor>, Vec<Tensor>)>,
}

impl Program {
    /// Checks each function of `optimized`, which `options` made from this program. Returns a
    /// warning for each that cannot be run.
    pub(super) fn verify_optimized(
        &self,
        optimized: &Self,
        options: &Options,
        report: &Report,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for module in self.module.ops.iter().filter(|op| op.name == "builtin.module") {
            let cause = Error::unsupported("it is inside a nested module");
            module.walk(&mut |op| {
                warnings.extend(Function::of(op).map(|it| not_verified(it.name, &cause)));
            });
        }
        for function in self.module.functions().filter(|function| function.blocks().len() == 1) {
            let reference = match Reference::new(self, function.name, options, false) {
                Ok(reference) => reference,
                Err(error) => {
                    warnings.push(not_verified(function.name, &error));
                    continue;
                }
            };
            let check = |program: &Self| -> Result<_> {
                Ok(reference.mismatch(&reference.as_written(program, MAX_GROWTH)?))
            };
            if let Some(mismatch) = check(optimized)? {
                let is_wrong = |options: &Options| Ok(check(&self.optimize(options)?.0)?.is_some());
                return Err(reference.blame(&mismatch, report, is_wrong)?);
            }
        }
        Ok(warnings)
    }

    /// The same for one function, compiled.
    #[cfg(feature = "backend")]
    pub(super) fn verify_compiled(
        &self,
        compiled: &dyn Fn(&[Tensor]) -> Result<Vec<Tensor>>,
        options: &Options,
        report: &Report,
    ) -> Result<Option<String>> {
        let name = self.entry(options)?.name;
        let reference = match Reference::new(self, name, options, true) {
            Ok(reference) => reference,
            Err(error) => return Ok(Some(not_verified(name, &error))),
        };
        let Some(mismatch) = reference.mismatch(compiled) else { return Ok(None) };
        let is_wrong =
            |options: &Options| Ok(reference.mismatch(&self.callable(options)?).is_some());
        Err(reference.blame(&mismatch, report, is_wrong)?)
    }

    fn has_op(&self, prefix: &str) -> bool {
        self.module.ops.iter().any(|op| op.any(&|op| op.name.starts_with(prefix)))
    }

    /// About how many scalar ops one call of each function takes, with one trip of each loop.
    fn work(&self) -> f64 {
        let size = &mut |size: &term::Dim| size.value(&|_| SIZES[1] as i64).max(0) as usize;
        let blocks = self.module.functions().filter_map(|function| function.blocks().first());
        blocks.filter_map(|block| term::encode(block).ok()).map(|e| scalar_ops(&e.body, size)).sum()
    }
}

impl Reference {
    /// `native` says that what will be compared with this is compiled, whatever its size.
    fn new(program: &Program, name: &str, options: &Options, native: bool) -> Result<Self> {
        let options = options.clone().entry(name).verify(false);
        if program.has_op("vector.print") {
            return Err(Error::unsupported("running it would print"));
        }
        let ops = program.work();
        let units = (ops <= MAX_INTERPRETED_WORK).then(|| WANTED_INPUTS as u64 * units_for(ops));
        // Compiled `math` functions differ from the interpreter's, and so from folded ones.
        let is_inexact = (native || units.is_none()) && program.has_op("math.");
        let fp = options.fp.max(if is_inexact { FpMode::Relaxed } else { FpMode::Strict });
        let signature = program.signature(&options)?;
        let mut reference = Self { options, units, fp, calls: Vec::new() };
        let function = reference.as_written(program, 1)?;
        let (mut calls, mut refusal) = (Vec::new(), None);
        for (seed, size) in (0..).zip(SIZES) {
            let arguments = signature.sample(seed, size)?;
            let hostile = (fp < FpMode::Fast).then(|| hostile(&arguments, seed, fp)).transpose()?;
            for arguments in [arguments].into_iter().chain(hostile) {
                match function(&arguments) {
                    Ok(results) => calls.push((arguments, results)),
                    Err(error) => refusal = refusal.or(Some(error)),
                }
            }
            if calls.len() >= WANTED_INPUTS {
                break;
            }
        }
        reference.calls = calls;
        refusal.filter(|_| reference.calls.is_empty()).map_or(Ok(reference), Err)
    }

    /// The function in `program`, with no rule applied. Random data may keep a loop from ending, so
    /// it fails once it has been interpreted for so many `budgets`.
    fn as_written<'a>(&self, program: &'a Program, budgets: u64) -> Result<Callable<'a>> {
        let Some(units) = self.units else {
            return program.callable(&self.options.clone().saturate(false));
        };
        let (name, left) = (program.entry(&self.options)?.name, Cell::new(units * budgets));
        Ok(Box::new(move |arguments| {
            let mut units = left.get();
            let results = interp::call_within(&program.module, name, arguments, &mut units);
            left.set(units);
            results
        }))
    }

    /// How `function` first fails to give the expected results.
    fn mismatch(&self, function: &dyn Fn(&[Tensor]) -> Result<Vec<Tensor>>) -> Option<String> {
        self.calls.iter().find_map(|(arguments, expected)| match function(arguments) {
            Ok(actual) => mismatch(expected, &actual, arguments, self.fp),
            Err(error) => Some(format!("it fails: {}", error.message())),
        })
    }

    /// The error that names the first rule whose addition makes the result wrong.
    ///
    /// That alone could name a sound rule which merely lets an unsound one pay. So the rules that
    /// pass the checker are added first.
    fn blame(
        &self,
        mismatch: &str,
        report: &Report,
        is_wrong: impl Fn(&Options) -> Result<bool>,
    ) -> Result<Error> {
        let mut names = report.rules_applied.keys().collect_vec();
        let applied = self.options.rules.only(&names)?;
        let checks = applied.check(0, TRIALS);
        let failure = |name: &str| {
            checks
                .iter()
                .filter(|check| check.name == name)
                .find_map(|check| check.failure.as_ref())
        };
        let place = |name: &str| applied.iter().position(|rule| rule.name == name);
        names.sort_by_key(|name| (failure(name).is_some(), place(name)));
        // The result is wrong with the first `wrong` rules, and right with any fewer than `fewest`.
        let (mut fewest, mut wrong) = (0, names.len());
        while fewest < wrong {
            let middle = fewest.midpoint(wrong);
            match is_wrong(&self.options.clone().rules(applied.only(&names[..middle])?))? {
                true => wrong = middle,
                false => fewest = middle + 1,
            }
        }
        let cause = match names[..wrong].last() {
            None => "it is wrong with no rule at all (this is a bug in linsat)".to_owned(),
            Some(name) => format!(
                "the first rule that makes it wrong is `{name}`\n{}",
                failure(name).map_or("", String::as_str)
            ),
        };
        let name = self.options.entry.as_deref().unwrap_or_default();
        let message = format!("optimizing changed what `@{name}` computes: {mismatch}\n{cause}");
        Ok(Error::new(ErrorKind::Mismatch, message.trim_end()))
    }
}

/// The size of the floats among `arguments`, to which the rounding errors of results are relative.
pub(super) fn scale(arguments: &[Tensor]) -> f64 {
    let floats = arguments.iter().filter(|argument| argument.element_type().is_float());
    floats.map(interp::typical_size).fold(0.0, f64::max)
}

/// How `actual` first strays further from `expected` than `fp` allows on these `arguments`.
pub(super) fn mismatch(
    expected: &[Tensor],
    actual: &[Tensor],
    arguments: &[Tensor],
    fp: FpMode,
) -> Option<String> {
    expected.iter().zip(actual).enumerate().find_map(|(at, (expected, actual))| {
        // The arguments may be far larger than the results, so they are read only in doubt.
        interp::difference(expected, actual, fp)?;
        let scale = CANCELLED_SHARE * scale(arguments);
        Some(format!("result {at}: {}", interp::difference_at_scale(expected, actual, fp, scale)?))
    })
}

fn not_verified(function: &str, cause: &Error) -> String {
    format!("`@{function}` is not verified: {}", cause.message())
}

/// `arguments` with hostile floats. Integers stay, since they may be sizes or positions.
fn hostile(arguments: &[Tensor], seed: u64, fp: FpMode) -> Result<Vec<Tensor>> {
    let mut rng = Rng::with_seed(seed);
    let replace = |old: &Tensor| match old.element_type() {
        element if element.is_float() && fp == FpMode::Strict => {
            Sample::Hostile(fp).tensor(&mut rng, element, old.shape())
        }
        // One NaN alone: a zero that changes sign may rightly change all that follows.
        element if element.is_float() => {
            let spoilt = rng.usize(..old.len().max(1));
            let value =
                |at| if at == spoilt { Scalar::float(element, f64::NAN) } else { old.get(at) };
            Tensor::generate(element, old.shape(), value)
        }
        _ => Ok(old.clone()),
    };
    arguments.iter().map(replace).collect()
}

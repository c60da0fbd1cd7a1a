//! Takes one program down every route in every mode, and compares what comes out.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;

use itertools::{Itertools, izip};
use linsat::{Cache, CostModel, ErrorKind, FpMode, Operation, Options, Program, Rules, Tensor};
use serde::{Deserialize, Serialize};

use crate::oracle::Oracle;
use crate::program::Source;
use crate::twin::twin;

pub(crate) const MODES: [FpMode; 3] = [FpMode::Strict, FpMode::Relaxed, FpMode::Fast];

/// How to optimize and compile.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) modes: Vec<FpMode>,
    /// Else the host.
    pub(crate) cpu: Option<String>,
    pub(crate) threads: NonZero<usize>,
    /// The seed of a cost model of random prices, to take the place of the default.
    pub(crate) prices: Option<u64>,
    /// How many iterations saturation gets, if not all that it needs.
    pub(crate) iterations: Option<usize>,
    /// The same for its e-nodes.
    pub(crate) nodes: Option<usize>,
    pub(crate) forbid: Option<String>,
}

/// Makes extraction pick programs that no sensible model would, so that every rule's result runs.
struct RandomPrices(u64);

impl CostModel for RandomPrices {
    fn name(&self) -> &str {
        "random"
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        let mut hasher = DefaultHasher::new();
        (self.0, op.name(), op.shape(), op.operand_shapes()).hash(&mut hasher);
        // The term for work keeps out what would take the interpreter long.
        (hasher.finish() % 12) as f64 * (hasher.finish() % 7) as f64 + op.flops() / 1e5
    }
}

impl Setup {
    fn options(&self, rules: &Rules, fp: FpMode) -> Options {
        let options = Options::new().rules(rules.clone()).fp(fp).threads(self.threads);
        let options = self.cpu.iter().fold(options, Options::cpu);
        let options = self.prices.map(RandomPrices).into_iter().fold(options, Options::cost_model);
        let options = self.nodes.into_iter().fold(options, Options::node_limit);
        self.iterations.into_iter().fold(options, Options::iteration_limit)
    }
}

pub(crate) struct Subject<'a> {
    pub(crate) text: String,
    /// What the text was printed from. Without it there is no twin, so results must be all but exact.
    pub(crate) source: Option<&'a Source>,
    /// The arguments of each call.
    pub(crate) calls: Vec<Vec<Tensor>>,
    pub(crate) setup: &'a Setup,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// What kind of failure it is: the same for a program and for its reduced form.
    pub(crate) kind: String,
    pub(crate) detail: String,
}

impl Failure {
    pub(crate) fn new(kind: impl Into<String>, detail: impl ToString) -> Self {
        Self { kind: kind.into(), detail: detail.to_string() }
    }
}

/// What a check that passed has seen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub(crate) rules: BTreeSet<String>,
    /// The distinct optimized programs.
    pub(crate) outputs: Vec<String>,
    /// How many calls were meant to fail, and did.
    pub(crate) errors: usize,
}

type Outcome = linsat::Result<Vec<Tensor>>;

pub(crate) fn check(subject: &Subject<'_>, rules: &Rules) -> Result<Findings, Failure> {
    let Subject { text, source, calls, setup } = subject;
    let program: Program = text.parse().map_err(|error| Failure::new("invalid input", error))?;
    let plain = Options::new();
    let expected = calls.iter().map(|it| program.interpret(it, &plain)).collect_vec();
    let errors = expected.iter().filter_map(|outcome| outcome.as_ref().err()).collect_vec();
    if let Some(error) = errors.iter().find(|error| error.kind() != ErrorKind::Runtime) {
        return Err(Failure::new("uninterpreted input", error));
    }
    let mut findings = Findings { errors: errors.len(), ..Findings::default() };

    // Kernels that two modes lower alike then go through LLVM once.
    let folder = tempfile::tempdir().unwrap();
    let mut last_compiled = None;
    for &fp in &setup.modes {
        let noisy = LazyCell::new(|| source.map(|it| read_twin(it, fp)));
        let oracles = izip!(calls, &expected)
            .map(|(arguments, expected)| Ok(Oracle::new(fp, arguments, expected.as_ref()?)));
        let mut oracles: Vec<Result<_, &linsat::Error>> = oracles.collect();
        let mut compare = |route: &str, call: &dyn Fn(&[Tensor]) -> Outcome| {
            let is_compiled = route == "compiled";
            for (at, (arguments, oracle)) in izip!(calls, &mut oracles).enumerate() {
                // What MLIR leaves undefined stays so in a printed program, which has no checks for it.
                if !is_compiled
                    && oracle.as_ref().is_err_and(|it| !it.message().starts_with("assertion"))
                {
                    continue;
                }
                // The interpreter's `math` functions are the same for both programs.
                let has_noise = is_compiled || fp != FpMode::Strict;
                let twin = || has_noise.then(|| noisy.as_ref()).flatten();
                judge(oracle, call(arguments), twin).map_err(|(what, detail)| {
                    Failure::new(
                        format!("{what} {route} under {fp}"),
                        format!("call {at}: {detail}"),
                    )
                })?;
            }
            Ok(())
        };

        let options = setup.options(rules, fp).cache(Cache::at(folder.path()));
        let refused = |what: &str, error| Failure::new(format!("{what} under {fp}"), error);
        let forbidding = setup.forbid.iter().fold(options.clone(), Options::forbid);
        let (optimized, report) = match program.optimize(&forbidding) {
            Err(error) if error.kind() == ErrorKind::Forbidden => program.optimize(&options),
            other => other,
        }
        .map_err(|error| refused("no optimized program", error))?;
        let output = optimized.to_string();
        // What passed under a stricter mode passes under this one.
        if !findings.outputs.contains(&output) {
            let reread = output.parse::<Program>().map_err(|e| refused("unreadable output", e))?;
            compare("optimized", &|it| reread.interpret(it, &plain))?;
            findings.outputs.push(output);
        }

        // The back end tells `strict` from the other two modes, but not those from each other.
        let key = Some((fp == FpMode::Strict, report.rules_applied.clone()));
        if key != last_compiled {
            let compiled = program.compile(&options).map_err(|e| refused("no compiled code", e))?;
            compare("compiled", &|it| compiled.call(it))?;
        }
        last_compiled = key;
        findings.rules.extend(report.rules_applied.into_keys());
    }
    Ok(findings)
}

fn read_twin(source: &Source, fp: FpMode) -> Program {
    twin(source, fp).to_string().parse().unwrap_or_else(|error| panic!("invalid twin: {error}"))
}

/// What is wrong with `actual`, if anything: in a few words, and in full.
fn judge<'t>(
    expected: &mut Result<Oracle<'_>, &linsat::Error>,
    actual: Outcome,
    twin: impl Fn() -> Option<&'t Program>,
) -> Result<(), (&'static str, String)> {
    match (expected, actual) {
        (Ok(oracle), Ok(actual)) => oracle.admit(&actual, twin).map_err(|it| ("wrong result", it)),
        (Err(_), Err(error)) if error.kind() == ErrorKind::Runtime => Ok(()),
        (Err(error), Ok(_)) => Err(("lost error", error.to_string())),
        (_, Err(error)) => Err(("new error", error.to_string())),
    }
}

//! Whether two programs compute the same.

use std::time::Instant;

use itertools::Itertools;
use serde::Serialize;

use super::optimize::{Pass, only_block};
use super::report::Format;
use super::{Options, Program, forbid, refute};
use crate::ir::Function;
use crate::{Result, StopReason, Tensor};

/// The answer of [`Program::equivalence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The rules prove the functions equal, on every input for which MLIR defines both.
    Equal,
    /// There is a [`Counterexample`].
    Different,
    /// Neither a proof nor a counterexample was found.
    Unknown,
}

/// What shows two functions to differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The input. It is empty if the signatures differ.
    #[serde(skip)]
    pub arguments: Vec<Tensor>,
    /// What differs, in words. The first function's result is the one "expected".
    pub difference: String,
}

/// A verdict on two functions, with its evidence.
///
/// It serializes to the JSON object that `linsat equiv --report` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Equivalence {
    format: Format,
    /// The answer.
    pub verdict: Verdict,
    /// The rule of each step of the proof, in order. Many spellings are equal without any.
    pub rules: Vec<String>,
    /// What shows the functions to differ, if they do.
    pub counterexample: Option<Counterexample>,
    /// On how many inputs the functions ran and agreed. None is tried once there is a proof.
    pub inputs_agreed: usize,
    /// The terms in the e-graphs when the search for a proof ended.
    pub enodes: usize,
    /// Why it ended: a limit, if any block reached one.
    pub stop_reason: StopReason,
    /// The time that the whole call took.
    pub seconds: f64,
}

impl Program {
    /// Whether the entry function equals the function of the same name in `other`, as far as
    /// [`Options::fp`] asks. Arguments are matched by position. If no entry is chosen and `other`
    /// has no such function, its own entry is taken.
    ///
    /// ```
    /// use linsat::{Options, Program, Verdict};
    ///
    /// let function = |body: &str| {
    ///     format!("func.func @f(%a: f32, %b: f32) -> f32 {{ %c = {body} : f32 return %c : f32 }}")
    ///         .parse::<Program>()
    /// };
    /// let (sum, options) = (function("arith.addf %a, %b")?, Options::new());
    ///
    /// let swapped = sum.equivalence(&function("arith.addf %b, %a")?, &options)?;
    /// assert_eq!(swapped.verdict, Verdict::Equal);
    /// assert_eq!(swapped.rules, ["commute"]);
    ///
    /// let other = sum.equivalence(&function("arith.subf %a, %b")?, &options)?;
    /// assert_eq!(other.verdict, Verdict::Different);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either function is missing, could not be read, or branches between blocks.
    pub fn equivalence(&self, other: &Self, options: &Options) -> Result<Equivalence> {
        let start = Instant::now();
        let first = self.entry(options)?;
        let second = match other.module.function(first.name) {
            Some(_) => other.function(first.name)?,
            None => other.entry(options)?,
        };
        let sides = [(self, first), (other, second)];
        for (program, function) in sides {
            only_block(function).map_err(|error| program.source.explain(error))?;
        }
        // `nofold` is about what is printed, not about what is computed.
        let mut modules = [self.module.clone(), other.module.clone()];
        modules.iter_mut().for_each(|module| forbid::release_pads(&mut module.ops));
        let attempt = Pass::new(self, options)?.with_optimizer(|_, optimizer| {
            optimizer.prove(modules.each_ref(), [first.name, second.name])
        })?;
        let (counterexample, inputs_agreed) = match [first, second].map(signature) {
            _ if attempt.proof.is_some() => (None, 0),
            [a, b] if a != b => {
                let difference = format!("signature: expected {a}, found {b}");
                (Some(Counterexample { arguments: Vec::new(), difference }), 0)
            }
            _ => refute::search(sides, options).map(|it| (it.counterexample, it.agreements))?,
        };
        Ok(Equivalence {
            format: Format,
            verdict: match (&attempt.proof, &counterexample) {
                (Some(_), _) => Verdict::Equal,
                (_, Some(_)) => Verdict::Different,
                _ => Verdict::Unknown,
            },
            rules: attempt.proof.iter().flatten().map(ToString::to_string).collect(),
            counterexample,
            inputs_agreed,
            enodes: attempt.enodes,
            stop_reason: attempt.stop_reason,
            seconds: start.elapsed().as_secs_f64(),
        })
    }
}

fn signature(function: Function<'_>) -> String {
    let [inputs, results] = [function.inputs, function.results].map(|list| list.iter().join(", "));
    format!("({inputs}) -> ({results})")
}

//! All that the explorer finds, as the report, the page and the terminal show it.
//!
//! The names of the fields are keys of the report, which `docs/explorer.md` lists. Costs are those
//! of whole programs, unless a field says otherwise. Candidates are numbered from 1.

use serde::Serialize;

/// One of the cheapest distinct programs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Under the cost model of the options.
    pub cost: f64,
    /// The rules that lead to it from the input, in the order of their first use.
    pub rules: Vec<String>,
    /// The most bytes that one call holds at once, as modelled.
    pub peak_bytes: Option<f64>,
    /// The median time of a call, if [`Questions::measure`](crate::Questions::measure) asked.
    pub seconds: Option<f64>,
    /// How it differs from the first, in words.
    pub summary: String,
    /// The flags of `linsat explore` that make it the first.
    pub flags: Vec<String>,
    /// `None` where a large program leaves no room for them.
    pub(crate) steps: Option<Vec<Step>>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Step {
    /// `None` for several rules that could not be told apart.
    pub(crate) rule: Option<String>,
    /// That rule, or those several.
    pub(crate) rules: Vec<String>,
    pub(crate) backward: bool,
    /// Whether it only reorders operands.
    pub(crate) minor: bool,
    pub(crate) value: String,
    pub(crate) line: Option<usize>,
    pub(crate) from: String,
    pub(crate) to: String,
    /// After it. A very long derivation is priced only at intervals.
    pub(crate) cost: Option<f64>,
}

/// A value, and the ways to compute it.
#[derive(Serialize)]
pub(crate) struct Value {
    pub(crate) name: String,
    pub(crate) line: Option<usize>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    /// Whether it is computed at compile time, where no choice matters.
    pub(crate) constant: bool,
    pub(crate) alternatives: Vec<Alternative>,
}

#[derive(Serialize)]
pub(crate) struct Alternative {
    /// What `--pin` and `--forbid` call it.
    pub(crate) choice: String,
    pub(crate) expression: String,
    /// The rules that added it.
    pub(crate) rules: Vec<String>,
    pub(crate) written: bool,
    /// Whether the first candidate uses it.
    pub(crate) chosen: bool,
    /// With it pinned. `None` if the search had no work left for it.
    pub(crate) cost: Option<f64>,
    /// With it forbidden, if it is chosen and there is another way.
    pub(crate) cost_without: Option<f64>,
}

/// What became of a rule at one op of the input.
#[derive(Serialize)]
pub(crate) struct Verdict {
    pub(crate) rule: String,
    pub(crate) value: String,
    pub(crate) line: usize,
    pub(crate) outcome: Outcome,
    pub(crate) reason: String,
    /// If it lost: the choice that takes it, and the cost then.
    pub(crate) choice: Option<String>,
    pub(crate) cost: Option<f64>,
}

/// From the furthest that a rule can get to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Used,
    Lost,
    NoEffect,
    Limit,
    Fp,
    Guard,
    IllTyped,
    Missed,
}

/// The best program under other options.
#[derive(Serialize)]
pub(crate) struct WhatIf {
    pub(crate) kind: Change,
    pub(crate) name: String,
    /// Under the cost model in use, even for another model's pick. `None` if it was not tried.
    pub(crate) cost: Option<f64>,
    /// What another model says of its own pick.
    pub(crate) own_cost: Option<f64>,
    pub(crate) candidate: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    Fp,
    Model,
    Group,
    Rule,
}

/// A program in the plane of time against memory.
#[derive(Serialize)]
pub(crate) struct Point {
    /// Under the default model, whichever is in use.
    pub(crate) cycles: f64,
    pub(crate) peak_bytes: f64,
    /// Whether no other point is as good in both and better in one.
    pub(crate) on_front: bool,
    pub(crate) candidate: Option<usize>,
    pub(crate) summary: String,
    pub(crate) flags: Vec<String>,
}

/// A rule, and its part in saturation.
#[derive(Serialize)]
pub(crate) struct RuleUse {
    pub(crate) name: String,
    pub(crate) group: String,
    pub(crate) fp: String,
    pub(crate) comment: String,
    pub(crate) pattern: String,
    pub(crate) replacement: String,
    pub(crate) guards: Vec<String>,
    /// Whether all that it did was to reorder operands.
    pub(crate) minor: bool,
    pub(crate) matches: usize,
    pub(crate) applied: usize,
    pub(crate) seconds: f64,
}

/// The size of the e-graphs after some iterations.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Size {
    pub(crate) enodes: usize,
    pub(crate) eclasses: usize,
}

/// A kernel of the candidate in view.
#[derive(Serialize)]
pub(crate) struct Kernel {
    pub(crate) value: String,
    pub(crate) line: Option<usize>,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) ops: Vec<String>,
    /// Of the modelled cycles.
    pub(crate) share: f64,
}

#[derive(Default, Serialize)]
pub(crate) struct Facts {
    pub(crate) file: String,
    pub(crate) function: String,
    pub(crate) fp: String,
    /// The report of `opt` has this key already.
    #[serde(skip)]
    pub(crate) cost_model: String,
    pub(crate) input_cost: f64,
    pub(crate) input_peak_bytes: Option<f64>,
    pub(crate) input_seconds: Option<f64>,
    /// The cost of what `opt` picks, which the what-ifs are to be compared with.
    #[serde(skip)]
    pub(crate) best_cost: f64,
    /// The candidate whose kernels these are.
    pub(crate) in_view: usize,
    #[serde(skip)]
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) values: Vec<Value>,
    pub(crate) verdicts: Vec<Verdict>,
    /// The verdicts that were asked for, misses among them.
    pub(crate) why_not: Vec<Verdict>,
    pub(crate) what_if: Vec<WhatIf>,
    pub(crate) pareto: Vec<Point>,
    pub(crate) rules: Vec<RuleUse>,
    pub(crate) growth: Vec<Size>,
    pub(crate) kernels: Vec<Kernel>,
}

impl Facts {
    /// By how much the steps of `rule` move the cost, up or down, on the way to the first candidate.
    pub(crate) fn stake(&self, rule: &str) -> f64 {
        let steps = self.candidates[0].steps.iter().flatten();
        let changes = steps.scan(self.input_cost, |cost, step| {
            let before = std::mem::replace(cost, step.cost.unwrap_or(*cost));
            Some(if step.rules.iter().any(|it| it == rule) { (*cost - before).abs() } else { 0.0 })
        });
        changes.sum()
    }
}

//! What an optimization or a compilation did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::StopReason;
use crate::saturate::{Pick, Space};

/// Figures summed over all the blocks of a program, and every way in which linsat fell back.
///
/// It serializes to the JSON object that `--report` writes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The cost of the input: by default, modelled cycles on one core. A loop's body counts once.
    pub cost_before: f64,
    /// The same for the result. Never above `cost_before`, unless an op is forbidden.
    pub cost_after: f64,
    /// No program in the e-graphs costs less than this.
    pub lower_bound: f64,
    /// Whether extraction proved that the e-graphs hold nothing cheaper.
    pub optimal: bool,
    /// The terms in the e-graphs when saturation ended.
    pub enodes: usize,
    /// The sets of equal terms among those.
    pub eclasses: usize,
    /// The most iterations that any block took.
    pub iterations: usize,
    /// Why saturation ended: a limit, if any block reached one.
    pub stop_reason: StopReason,
    /// The time that the whole call took.
    pub seconds: f64,
    /// The part of that time that went into pricing terms and choosing among them.
    pub extraction_seconds: f64,
    /// How many equalities each rule added, whether or not the result uses them.
    pub rules_applied: BTreeMap<String, usize>,
    /// How many steps from the input to the result use each rule, if
    /// [`Options::explain`](crate::Options::explain) asked.
    pub rules_used: BTreeMap<String, usize>,
    /// The ops that were carried through without being understood.
    pub opaque_ops: BTreeSet<String>,
    /// The functions that were copied unchanged. A warning gives the reason for each.
    pub skipped_functions: Vec<String>,
    /// What runs on a slow path, or was left for run time though it is constant.
    pub fallbacks: BTreeSet<String>,
    /// What is doubtful in the input, each with its place.
    pub warnings: Vec<String>,
}

impl Report {
    pub(super) fn add(&mut self, space: &Space, pick: &Pick) {
        let Space { growth, retreated, .. } = space;
        self.optimal = pick.optimal && (self.optimal || self.stop_reason == StopReason::NotRun);
        self.cost_before += pick.cost_before;
        self.cost_after += pick.cost_after;
        self.lower_bound += pick.lower_bound;
        self.extraction_seconds += pick.extraction_seconds;
        self.enodes += growth.enodes;
        self.eclasses += growth.eclasses;
        self.iterations = self.iterations.max(growth.iterations);
        self.stop_reason = self.stop_reason.max(growth.stop_reason);
        for (total, counts) in
            [(&mut self.rules_applied, &growth.applied), (&mut self.rules_used, &pick.derivation)]
        {
            for (rule, count) in counts {
                *total.entry(rule.to_string()).or_default() += count;
            }
        }
        if *retreated {
            let note = "rules made two constants equal, so a block was optimized with fewer rules";
            self.fallbacks.insert(note.to_owned());
        }
        let skipped = |rule| format!("rule `{rule}` was skipped where it made an ill-typed term");
        self.fallbacks.extend(growth.ill_typed.iter().map(skipped));
    }
}

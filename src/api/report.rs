//! What an optimization or a compilation did.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use crate::StopReason;
use crate::lab::Review;
use crate::saturate::{Pick, Space};

/// A field that serializes as [`Report::FORMAT`], so that no stored report lacks its version.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Format;

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u32(Report::FORMAT)
    }
}

/// Figures summed over all the blocks of a program, and every way in which linsat fell back.
///
/// It serializes to the JSON object that `--report` writes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(super) format: Format,
    /// The name of the cost model.
    pub cost_model: String,
    /// The sum of the costs of the input's ops: by default, modelled cycles on one core. A loop's
    /// body counts once.
    pub cost_before: f64,
    /// The same for the result. Never above `cost_before`, unless an op is forbidden.
    pub cost_after: f64,
    /// The model's score of the input as a whole: for `machine` the cycles of its kernels, for
    /// `memory` its peak bytes, and for a model that knows only ops `cost_before` again.
    pub score_before: f64,
    /// The same for the result.
    pub score_after: f64,
    /// In how many blocks that score preferred another program to the one that was extracted.
    pub overruled: usize,
    /// No program in the e-graphs costs less than this.
    pub lower_bound: f64,
    /// Whether extraction proved that the e-graphs hold nothing cheaper than what it extracted.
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
    /// The version of every report, under its key `format`. Keys may be added within a version.
    pub const FORMAT: u32 = 1;

    pub(super) fn add(&mut self, space: &Space, pick: &Pick, review: Option<Review>) {
        let Space { growth, retreated, .. } = space;
        self.optimal = pick.optimal && (self.optimal || self.stop_reason == StopReason::NotRun);
        self.cost_before += pick.cost_before;
        self.cost_after += pick.cost_after;
        let sums = Review { before: pick.cost_before, after: pick.cost_after, overruled: false };
        let Review { before, after, overruled } = review.unwrap_or(sums);
        self.score_before += before;
        self.score_after += after;
        self.overruled += usize::from(overruled);
        self.optimal &= !overruled || pick.cost_after <= pick.lower_bound;
        self.lower_bound += pick.lower_bound;
        self.extraction_seconds += pick.extraction_seconds;
        self.enodes += growth.enodes;
        self.eclasses += growth.eclasses;
        self.iterations = self.iterations.max(growth.iterations);
        self.stop_reason = self.stop_reason.joined(growth.stop_reason);
        for (total, counts) in
            [(&mut self.rules_applied, &growth.applied), (&mut self.rules_used, &pick.derivation)]
        {
            for (rule, count) in counts {
                *total.entry(rule.to_string()).or_default() += count;
            }
        }
        self.fallbacks.extend(pick.warning.clone());
        if *retreated {
            let note = "rules made two constants equal, so a block was optimized with fewer rules";
            self.fallbacks.insert(note.to_owned());
        }
        let skipped = |rule| format!("rule `{rule}` was skipped where it made an ill-typed term");
        self.fallbacks.extend(growth.ill_typed.iter().map(skipped));
    }
}

//! The facts for a terminal: the candidates, or the answers to what was asked.

mod steps;
mod table;
mod verdicts;

use std::fmt::{self, Formatter};

use indexmap::IndexMap;
use itertools::Itertools;

use self::table::{Table, printable};
use super::facts::{Change, Facts, Kernel, Value};
use super::numbers::{bytes, change, count, percent, seconds};
use crate::words::plural;

/// A list that is longer than this is grouped or cut. The report has all of it.
const MAX_ROWS: usize = 30;

/// What to show in the place of the candidates.
#[derive(Default)]
pub(crate) struct Shown {
    pub(crate) steps: bool,
    /// Narrows the steps.
    pub(crate) line: Option<usize>,
    pub(crate) value: Option<Value>,
    pub(crate) verdicts: bool,
    /// What the verdicts are about, unless that is every rule.
    pub(crate) rule: Option<String>,
    pub(crate) what_if: bool,
    pub(crate) profile: bool,
}

pub(crate) struct Text<'a>(pub(crate) &'a Facts, pub(crate) &'a Shown);

fn or_blank<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn number(number: Option<usize>) -> String {
    or_blank(number, |it| it.to_string())
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(facts, shown) = *self;
        let (function, cost) = (printable(&facts.function), count(facts.input_cost));
        let time = or_blank(facts.input_seconds, |it| format!(" and takes {}", seconds(it)));
        let Facts { cost_model, fp, .. } = facts;
        writeln!(f, "@{function} costs {cost}{time} as written (--cost {cost_model}, --fp {fp}).")?;
        let is_asked = shown.steps || shown.verdicts || shown.what_if || shown.profile;
        if !is_asked || facts.input_seconds.is_some() {
            self.candidates(f)?;
        }
        shown.value.iter().try_for_each(|value| self.alternatives(f, value))?;
        type Section<'a> = fn(&Text<'a>, &mut Formatter<'_>) -> fmt::Result;
        let sections: [(bool, Section<'_>); 6] = [
            (shown.steps, Self::steps),
            (shown.verdicts, Self::verdicts),
            (shown.what_if, Self::what_if),
            (shown.what_if, Self::pareto),
            (shown.profile, Self::kernels),
            (shown.profile, Self::saturation),
        ];
        sections
            .iter()
            .filter(|(is_shown, _)| *is_shown)
            .try_for_each(|(_, section)| section(self, f))
    }
}

impl Text<'_> {
    fn versus_first(&self, cost: Option<f64>) -> [String; 2] {
        [or_blank(cost, count), or_blank(cost, |it| change(it, self.0.candidates[0].cost))]
    }

    /// The rules that do more than reorder operands: all, or how they differ from the first's.
    fn rules(&self, candidate: usize) -> String {
        let is_major =
            |name: &&String| !self.0.rules.iter().any(|it| it.minor && it.name == **name);
        let major = |at: usize| self.0.candidates[at].rules.iter().filter(is_major).collect_vec();
        let (first, own) = (major(0), major(candidate));
        let more = own.iter().filter(|it| !first.contains(it)).map(|it| format!(", +{it}"));
        let less = first.iter().filter(|it| !own.contains(it)).map(|it| format!(", -{it}"));
        let (all, difference) = (own.iter().join(", "), more.chain(less).join(""));
        match () {
            () if own.is_empty() => all,
            () if candidate > 0 && difference.len() + 20 < all.len() => {
                format!("by the rules of 1{difference}")
            }
            () => format!("by {all}"),
        }
    }

    fn candidates(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[">#", ">cost", ">vs. 1", ">memory", ">time", "program"]);
        for (at, it) in self.0.candidates.iter().enumerate() {
            let [cost, versus] = self.versus_first(Some(it.cost));
            let (memory, time) = (or_blank(it.peak_bytes, bytes), or_blank(it.seconds, seconds));
            let versus = if at == 0 { String::new() } else { versus };
            let mut changes = it.summary.split("; ").map(str::to_owned);
            let first = changes.next().unwrap_or_default();
            table.row([(at + 1).to_string(), cost, versus, memory, time, first]);
            changes.for_each(|change| table.more(&change));
            table.note(&self.rules(at));
        }
        write!(f, "\n{table}")
    }

    fn alternatives(&self, f: &mut Formatter<'_>, value: &Value) -> fmt::Result {
        let Value { name, ty, alternatives, .. } = value;
        if value.constant {
            return writeln!(f, "\n{name} : {} is computed at compile time.", printable(ty));
        }
        let mut table = Table::new(&["choice", ">cost", ">vs. 1", "alternative"]);
        for it in alternatives {
            let [cost, versus] = self.versus_first(it.cost);
            let [without, by] = self.versus_first(it.cost_without);
            table.row([it.choice.clone(), cost, versus, it.expression.clone()]);
            let notes = [
                it.written.then(|| "as written".to_owned()),
                (!it.rules.is_empty()).then(|| format!("from {}", it.rules.join(", "))),
                it.chosen.then(|| "in candidate 1".to_owned()),
                it.cost_without.map(|_| format!("forbidding it costs {without} ({by})")),
            ];
            table.note(&notes.into_iter().flatten().join("; "));
        }
        write!(f, "\nWays to compute {name} : {}\n{table}", printable(ty))
    }

    fn what_if(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["what if", ">cost", ">change", ">candidate", ">its own cost"]);
        for it in &self.0.what_if {
            let flag = match it.kind {
                Change::Fp => format!("--fp {}", it.name),
                Change::Model => format!("--cost {}", it.name),
                Change::Group => format!("--disable {} (a group)", it.name),
                Change::Rule => format!("--disable {}", it.name),
            };
            let cost = it.cost.map_or_else(|| "not tried".to_owned(), count);
            let change = or_blank(it.cost, |cost| change(cost, self.0.best_cost));
            table.row([flag, cost, change, number(it.candidate), or_blank(it.own_cost, count)]);
        }
        writeln!(f, "\n{table}No other rule is on the way to the best program.")
    }

    fn pareto(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[">cycles", ">memory", ">candidate", "flags", "program"]);
        for it in self.0.pareto.iter().filter(|it| it.on_front) {
            let (cycles, memory) = (count(it.cycles), bytes(it.peak_bytes));
            table.row([
                cycles,
                memory,
                number(it.candidate),
                it.flags.join(" "),
                it.summary.clone(),
            ]);
        }
        let programs = plural(self.0.pareto.len(), "program");
        write!(f, "\nTime against peak memory: the front of {programs}.\n{table}")
    }

    fn kernels(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.kernels.is_empty() {
            return writeln!(f, "\nNo kernels are listed for candidate {}.", self.0.in_view);
        }
        let mut alike = IndexMap::<_, Vec<_>>::new();
        self.0.kernels.iter().for_each(|it| alike.entry((&it.ops, &it.ty)).or_default().push(it));
        let share = |kernels: &[&Kernel]| kernels.iter().map(|it| it.share).sum::<f64>();
        let mut table = Table::new(&[">share", ">count", ">line", "value", "type", "ops"]);
        for kernels in alike.values().sorted_by(|a, b| share(b).total_cmp(&share(a))).take(MAX_ROWS)
        {
            let (first, count) = (kernels[0], number(Some(kernels.len()).filter(|&it| it > 1)));
            let (value, ty, ops) = (first.value.clone(), first.ty.clone(), first.ops.join(" "));
            table.row([percent(share(kernels)), count, number(first.line), value, ty, ops]);
        }
        write!(f, "\nThe kernels of candidate {}, by modelled time:\n{table}", self.0.in_view)
    }

    fn saturation(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sizes = self.0.growth.iter().map(|size| size.enodes).dedup().collect_vec();
        let shown = sizes.iter().rev().step_by(sizes.len().div_ceil(12).max(1)).rev().join(" → ");
        let iterations = plural(self.0.growth.len().saturating_sub(1), "iteration");
        let mut table = Table::new(&[">time", ">matches", ">applied", "rule"]);
        let rules = self.0.rules.iter().filter(|it| it.matches > 0);
        for it in rules.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).take(MAX_ROWS) {
            table.row([
                seconds(it.seconds),
                it.matches.to_string(),
                it.applied.to_string(),
                it.name.clone(),
            ]);
        }
        write!(f, "\nE-nodes over {iterations}: {shown}\n{table}")
    }
}

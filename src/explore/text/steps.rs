//! A derivation for a terminal: each step, or for a model the steps at each place together.

use std::fmt::{self, Formatter};

use indexmap::IndexMap;
use itertools::Itertools;

use super::table::Table;
use super::{MAX_ROWS, Text, number, or_blank};
use crate::explore::facts::{Facts, Step};
use crate::explore::numbers::{change, count};
use crate::words::plural;

impl Text<'_> {
    pub(super) fn steps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(Facts { candidates, in_view, input_cost, .. }, shown) = *self;
        let steps = candidates[in_view - 1].steps.as_deref().unwrap_or_default();
        let steps = steps.iter().scan(*input_cost, |cost, step| {
            Some((step, std::mem::replace(cost, step.cost.unwrap_or(*cost)), step.cost))
        });
        let is_shown = |step: &Step| shown.line.is_none_or(|line| step.line == Some(line));
        let (minor, steps): (Vec<_>, Vec<_>) =
            steps.filter(|it| is_shown(it.0)).partition(|it| it.0.minor);
        let place = or_blank(shown.line, |line| format!(" at line {line}"));
        if steps.is_empty() {
            return writeln!(
                f,
                "\nNo rule changes anything{place} on the way to candidate {in_view}."
            );
        }
        writeln!(f, "\nFrom the input to candidate {in_view}{place}:")?;
        if steps.len() > MAX_ROWS && shown.line.is_none() {
            return grouped_steps(f, &steps, *input_cost);
        }
        let mut table = Table::new(&[">line", ">cost", ">change", "", "step"]);
        for &(step, before, after) in &steps {
            let uphill = after.filter(|&it| it > before * 1.001).map(|_| "uphill".to_owned());
            let (cost, change) = (or_blank(after, count), or_blank(after, |it| change(it, before)));
            table.row([number(step.line), cost, change, uphill.unwrap_or_default(), rule_of(step)]);
            table.note(&format!("  {}", step.from));
            table.note(&format!("→ {}", step.to));
        }
        write!(f, "{table}")?;
        match minor.len() {
            0 => Ok(()),
            steps => writeln!(f, "Not shown: {} of operands.", plural(steps, "reordering")),
        }
    }
}

fn rule_of(step: &Step) -> String {
    match &step.rule {
        None => format!("several rules: {}", step.rules.join(", ")),
        Some(rule) if step.backward => format!("{rule}, backwards"),
        Some(rule) => rule.clone(),
    }
}

/// Takes the steps at each line together, and then the lines at which the same rules apply.
fn grouped_steps(
    f: &mut Formatter<'_>,
    steps: &[(&Step, f64, Option<f64>)],
    input: f64,
) -> fmt::Result {
    let mut lines = IndexMap::<_, (Vec<_>, f64)>::new();
    for &(step, before, after) in steps {
        let (rules, change) = lines.entry(step.line).or_default();
        rules.extend(&step.rules);
        *change += after.map_or(0.0, |after| after - before);
    }
    let mut alike = IndexMap::<_, (Vec<_>, f64)>::new();
    for (line, (rules, change)) in lines.into_iter().sorted_by_key(|(line, _)| *line) {
        let (lines, total) = alike.entry(rules.into_iter().unique().collect_vec()).or_default();
        lines.extend(line);
        *total += change;
    }
    let mut table = Table::new(&[">change", "lines", "rules"]);
    let ranked = alike.iter().sorted_by(|a, b| b.1.1.abs().total_cmp(&a.1.1.abs()));
    for (rules, (lines, total)) in ranked.take(MAX_ROWS) {
        let more =
            if lines.len() > 2 { format!(" and {} more", lines.len() - 2) } else { String::new() };
        let lines = format!("{}{more}", lines.iter().take(2).join(", "));
        table.row([change(input + total, input), lines, rules.iter().join(", ")]);
    }
    writeln!(f, "{table}These are {} steps. See those at one line with --at.", steps.len())
}

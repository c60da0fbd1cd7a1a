//! For a terminal: what became of one rule at each op, or of each rule at one op.

use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::table::Table;
use super::{MAX_ROWS, Text, or_blank};
use crate::explore::facts::{Outcome, Verdict};
use crate::words::plural;

impl Text<'_> {
    pub(super) fn verdicts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verdicts = self.0.why_not.iter().sorted_by_key(|it| it.outcome);
        let Some(rule) = self.0.rules.iter().find(|it| Some(&it.name) == self.1.rule.as_ref())
        else {
            let (told, rest): (Vec<_>, Vec<_>) =
                verdicts.partition(|it| !matches!(it.outcome, Outcome::NoEffect | Outcome::Guard));
            let mut table = Table::new(&[">line", "rule", "outcome"]);
            told.iter().for_each(|it| self.verdict(&mut table, String::new(), &it.rule, it));
            for (outcome, verdicts) in &rest.iter().chunk_by(|it| it.outcome) {
                let names = verdicts.map(|it| &it.rule).join(", ");
                table.row([
                    String::new(),
                    "others".to_owned(),
                    format!("{}: {names}", words(outcome)),
                ]);
            }
            return match self.0.why_not.is_empty() {
                true => writeln!(f, "\nNo rule's pattern fits there."),
                false => write!(f, "\nThe rules whose patterns fit there:\n{table}"),
            };
        };
        let fits = self.0.why_not.iter().filter(|it| it.outcome != Outcome::Missed).count();
        let told = if fits > 0 { fits } else { self.0.why_not.len() }.min(MAX_ROWS);
        let mut table = Table::new(&[">line", "value", "outcome"]);
        verdicts
            .take(told)
            .for_each(|it| self.verdict(&mut table, it.line.to_string(), &it.value, it));
        write!(f, "\n{} looks for {}\n{table}", rule.name, rule.pattern)?;
        match self.0.why_not.len() - told {
            0 if told == 0 => writeln!(f, "That op computes nothing that a rule could match."),
            0 => Ok(()),
            rest if told == fits => {
                writeln!(f, "Its pattern misses {}; --at says how.", plural(rest, "other op"))
            }
            rest => writeln!(f, "Not shown: {}; ask with --at.", plural(rest, "other op")),
        }
    }

    fn verdict(&self, table: &mut Table, line: String, subject: &str, verdict: &Verdict) {
        let [cost, versus] = self.versus_first(verdict.cost);
        let loss = or_blank(verdict.cost, |_| format!(", at {cost} ({versus})"));
        let pin = or_blank(verdict.choice.as_ref(), |choice| format!("; try --pin {choice}"));
        table.row([line, subject.to_owned(), format!("{}{loss}{pin}", words(verdict.outcome))]);
        if verdict.outcome != Outcome::Used {
            table.note(&verdict.reason);
        }
    }
}

fn words(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Used => "used",
        Outcome::Lost => "lost on cost",
        Outcome::NoEffect => "no effect",
        Outcome::Limit => "not reached",
        Outcome::Fp => "excluded by --fp",
        Outcome::Guard => "a guard refused",
        Outcome::IllTyped => "ill-typed",
        Outcome::Missed => "the pattern missed",
    }
}

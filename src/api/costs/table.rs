//! A scoreboard as tables: for people, and as CSV.

use std::time::Duration;
use std::{fmt, io, iter};

use itertools::Itertools;

use super::{Scoreboard, Scorecard};

fn correlation(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.2}"))
}

fn time(seconds: f64) -> String {
    format!("{:.1?}", Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Writes rows with their columns aligned: the first to the left, and the others to the right.
fn aligned(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let cell = |(at, cell)| match width(at) {
        width if at == 0 => format!("{cell:<width$}"),
        width => format!("{cell:>width$}"),
    };
    rows.iter().try_for_each(|row| {
        writeln!(f, "{}", row.iter().enumerate().map(cell).join("  ").trim_end())
    })
}

impl Scoreboard {
    /// A table with a column for each model, a row for each file, and a row of means.
    fn by_file(&self, title: &str, cell: impl Fn(Option<f64>, f64) -> String) -> Vec<Vec<String>> {
        let row = |name: &str, cells: Vec<String>| [vec![name.to_owned()], cells].concat();
        let of_file = |file: &Scorecard| {
            let scores = self.models.iter().map(|standing| file.model(&standing.model));
            let cells =
                scores.map(|it| it.map_or("-".to_owned(), |it| cell(it.spearman, it.regret)));
            row(&file.name, cells.collect())
        };
        let head = row(title, self.models.iter().map(|it| it.model.clone()).collect());
        let means = row("all", self.models.iter().map(|it| cell(it.spearman, it.regret)).collect());
        iter::once(head).chain(self.files.iter().map(of_file)).chain([means]).collect()
    }

    /// Writes the columns `file`, `program`, `model`, `cost` and `seconds`, with a row for each
    /// model and each candidate, by its number, and for each model's `pick`.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_csv(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(["file", "program", "model", "cost", "seconds"])?;
        for file in &self.files {
            for score in &file.models {
                let points = iter::zip(&score.costs, &file.seconds).enumerate();
                let points = points.map(|(at, point)| (at.to_string(), point));
                let pick = ("pick".to_owned(), (&score.pick_cost, &score.pick_seconds));
                for (program, (cost, seconds)) in points.chain([pick]) {
                    writer.serialize((&file.name, program, &score.model, cost, seconds))?;
                }
            }
        }
        writer.flush()
    }
}

impl fmt::Display for Scoreboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = ["timing", "programs", "input", "fastest", "slowest", "noise", "ceiling"];
        let percent =
            |share: Option<f64>| share.map_or("-".to_owned(), |it| format!("{:.1}%", 100.0 * it));
        let of_file = |file: &Scorecard| {
            let slowest = file.seconds.iter().copied().fold(0.0, f64::max);
            let input = file.seconds.first().copied().unwrap_or_default();
            let times = [input, file.fastest_seconds, slowest].map(time);
            let (name, count) = (file.name.clone(), file.seconds.len().to_string());
            [&[name, count], &times[..], &[percent(file.noise), correlation(file.ceiling)]].concat()
        };
        let means = ["all", "", "", "", "", &percent(self.noise), &correlation(self.ceiling)];
        let rows =
            iter::once(head.map(str::to_owned).to_vec()).chain(self.files.iter().map(of_file));
        aligned(f, &rows.chain([means.map(str::to_owned).to_vec()]).collect_vec())?;
        writeln!(f)?;
        aligned(f, &self.by_file("spearman", |spearman, _| correlation(spearman)))?;
        writeln!(f)?;
        aligned(f, &self.by_file("regret", |_, regret| format!("{regret:.3}")))
    }
}

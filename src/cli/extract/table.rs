//! Results as text and as CSV.

use std::io::{self, Write};

use super::rows::{Comparison, Figures, Row};

pub(super) fn write_summary(row: &Row<'_>, out: &mut dyn Write) -> io::Result<()> {
    let Figures { file, enodes, eclasses, extractor, dag_cost, seconds, .. } = &row.figures;
    let verdict = match row.figures.lower_bound {
        _ if row.figures.optimal => "proven optimal".to_owned(),
        Some(bound) => format!("not proven optimal; the lower bound is {}", number(bound)),
        None => "not proven optimal".to_owned(),
    };
    writeln!(out, "{file}: {enodes} e-nodes in {eclasses} e-classes")?;
    writeln!(out, "{extractor} chose {} of them in {seconds:.3} s", row.choices.len())?;
    writeln!(out, "DAG cost   {} ({verdict})", number(*dag_cost))?;
    writeln!(out, "tree cost  {}", number(row.figures.tree_cost))
}

pub(super) fn write_comparison(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let per_graph = comparison.extractors.len();
    let header =
        ["e-graph", "extractor", "DAG cost", "over best", "lower bound", "proven", "seconds"];
    let results = comparison.results.iter().zip(&comparison.excesses).enumerate();
    let lines = results.map(|(index, (Row { figures, .. }, &excess))| {
        [
            if index % per_graph == 0 { figures.file.clone() } else { String::new() },
            figures.extractor.clone(),
            number(figures.dag_cost),
            percent(excess),
            figures.lower_bound.map_or("-".to_owned(), number),
            if figures.optimal { "yes" } else { "no" }.to_owned(),
            format!("{:.4}", figures.seconds),
        ]
    });
    write_columns(header, 2, lines, out)?;

    let graphs = comparison.results.len() / per_graph;
    if graphs == 1 {
        return Ok(());
    }
    let lines = comparison.extractors.iter().map(|score| {
        let [best, proven] = [score.best, score.proven].map(|it| format!("{it} of {graphs}"));
        [
            score.name.clone(),
            best,
            proven,
            percent(score.mean_excess),
            format!("{:.4}", score.seconds),
        ]
    });
    writeln!(out)?;
    write_columns(["extractor", "best", "proven", "mean over best", "seconds"], 1, lines, out)
}

pub(super) fn write_csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    comparison.results.iter().try_for_each(|row| writer.serialize(&row.figures))?;
    Ok(writer.flush()?)
}

/// The first `names` columns are aligned to the left, and the rest to the right.
fn write_columns<const N: usize>(
    header: [&str; N],
    names: usize,
    lines: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let lines: Vec<_> = [header.map(str::to_owned)].into_iter().chain(lines).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    for line in &lines {
        let cells = line.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < names { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  "))?;
    }
    Ok(())
}

fn percent(share: f64) -> String {
    if share == 0.0 { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}

/// To nine significant digits, without trailing zeros.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.8e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs());
    if is_plain { format!("{rounded}") } else { format!("{rounded:e}") }
}

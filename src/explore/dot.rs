//! The input and one candidate side by side, for Graphviz.

use std::io::{self, Write};

use super::listing::{Entry, Listing, Role};
use super::numbers::{count, percent};

/// Each graph comes with its title and its cost.
pub(crate) fn write_dot(
    function: &str,
    graphs: &[(String, f64, &Listing)],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(
        out,
        "digraph linsat {{\n  label={};\n  labelloc=t;",
        quoted(&[format!("@{function}")])
    )?;
    writeln!(out, "  fontname=monospace;\n  node [shape=box, style=rounded, fontname=monospace];")?;
    for (graph, (title, cost, listing)) in graphs.iter().enumerate() {
        let label = quoted(&[format!("{title}: cost {}", count(*cost))]);
        writeln!(out, "  subgraph cluster_{graph} {{\n    label={label};")?;
        let is_shown = |at: &usize| listing.ops[*at].role != Role::Filler;
        for at in (0..listing.ops.len()).filter(is_shown) {
            let Entry { name, op, body, ty, role, line, operands, cost: own, .. } =
                &listing.ops[at];
            let head = if name.is_empty() { op.clone() } else { format!("{name} = {op}") };
            let share = (*own >= 0.001 * cost && *own > 0.0)
                .then(|| format!("{} of the cost", percent(own / cost)));
            let label = quoted(&[head, body.clone(), ty.clone(), share.unwrap_or_default()]);
            let style = if *role == Role::Weight { ", style=\"rounded,dashed\"" } else { "" };
            writeln!(out, "    n{graph}_{at} [label={label}, tooltip=\"line {line}\"{style}];")?;
            for operand in operands.iter().copied().filter(is_shown) {
                writeln!(out, "    n{graph}_{operand} -> n{graph}_{at};")?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// A label of these lines. Graphviz reads escapes and HTML entities even between quotes.
fn quoted(lines: &[String]) -> String {
    let escape = |line: &String| {
        let line = line.replace(char::is_control, "\u{fffd}");
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    let lines: Vec<_> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join("\\n"))
}

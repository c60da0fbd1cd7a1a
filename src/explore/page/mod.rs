//! One HTML file that holds the facts, the code that shows them, and nothing that needs a network.
//!
//! The facts go in as JSON, and the scripts put them on the page as text alone, never as markup.

use std::io::{self, Write};

use serde::Serialize;

const TEMPLATE: &str = include_str!("page.html");
const STYLES: &[&str] =
    &[include_str!("base.css"), include_str!("programs.css"), include_str!("tables.css")];
const LAYOUT: &str = include_str!("third-party/dagre.min.js");
const LAYOUT_LICENCE: &str = include_str!("third-party/LICENSE");
/// In the order in which they need each other. They share one scope.
const SCRIPTS: &[&str] = &[
    include_str!("dom.js"),
    include_str!("facts.js"),
    include_str!("charts.js"),
    include_str!("layers.js"),
    include_str!("graph.js"),
    include_str!("text.js"),
    include_str!("inspector.js"),
    include_str!("programs.js"),
    include_str!("candidates.js"),
    include_str!("derivation.js"),
    include_str!("what-if.js"),
    include_str!("rules.js"),
    include_str!("kernels.js"),
    include_str!("search.js"),
    include_str!("main.js"),
];

pub(crate) fn write_page(facts: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // In JSON a `<` occurs only in strings. Without one, nothing can end the script or open a comment.
    let facts = serde_json::to_string(facts)?.replace('<', "\\u003c");
    for line in TEMPLATE.lines() {
        match line.trim() {
            "<!-- styles -->" => writeln!(out, "<style>\n{}</style>", STYLES.join("\n")),
            "<!-- facts -->" => {
                writeln!(out, "<script id=\"facts\" type=\"application/json\">{facts}</script>")
            }
            "<!-- scripts -->" => {
                writeln!(out, "<script>\n/* dagre\n{LAYOUT_LICENCE}*/\n{LAYOUT}</script>")?;
                writeln!(out, "<script>\n\"use strict\";\n{}</script>", SCRIPTS.join("\n"))
            }
            _ => writeln!(out, "{line}"),
        }?;
    }
    Ok(())
}

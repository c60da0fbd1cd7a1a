//! Columns for a terminal.

use std::fmt;

use itertools::Itertools;

/// So that a table is about a hundred characters wide.
const LAST_COLUMN: usize = 72;

/// Rows under headings. A heading that starts with `>` is that of numbers, set flush right.
pub(super) struct Table {
    headings: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new(headings: &[&'static str]) -> Self {
        Self { headings: headings.to_vec(), rows: Vec::new() }
    }

    /// A long last cell goes on in the rows below.
    pub(super) fn row<const N: usize>(&mut self, cells: [String; N]) {
        let mut cells = Vec::from(cells);
        let last = cells.pop().unwrap_or_default();
        self.wrap(cells, "", &last);
    }

    /// Another line for the last cell of the row above.
    pub(super) fn more(&mut self, text: &str) {
        self.wrap(vec![String::new(); self.headings.len() - 1], "", text);
    }

    /// A remark under the last cell of the row above, if there is one.
    pub(super) fn note(&mut self, text: &str) {
        if !text.is_empty() {
            self.wrap(vec![String::new(); self.headings.len() - 1], "  ", text);
        }
    }

    fn wrap(&mut self, mut cells: Vec<String>, indent: &str, text: &str) {
        let mut lines = vec![indent.to_owned()];
        let is_bare = |line: &str| matches!(line.trim(), "" | "→");
        for word in text.split_inclusive(' ') {
            match lines.last_mut() {
                Some(line) if line.len() + word.len() <= LAST_COLUMN || is_bare(line) => {
                    line.push_str(word)
                }
                _ => lines.push(format!("{indent}    {word}")),
            }
        }
        for line in lines {
            let blanks = vec![String::new(); cells.len()];
            self.rows.push([std::mem::replace(&mut cells, blanks), vec![line]].concat());
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let headings =
            self.headings.iter().map(|it| it.trim_start_matches('>').to_owned()).collect_vec();
        let rows = || [&headings].into_iter().chain(&self.rows);
        let is_used = |at: &usize| self.rows.iter().any(|row| !row[*at].is_empty());
        let width = |at: usize| (at, rows().map(|row| row[at].chars().count()).max().unwrap_or(0));
        let columns = (0..headings.len()).filter(is_used).map(width).collect_vec();
        rows().try_for_each(|row| {
            let cell = |&(at, width): &(usize, usize)| match self.headings[at].starts_with('>') {
                true => format!("  {:>width$}", row[at]),
                false => format!("  {:width$}", row[at]),
            };
            writeln!(f, "{}", printable(columns.iter().map(cell).join("").trim_end()))
        })
    }
}

/// `text` from the input, with nothing that a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

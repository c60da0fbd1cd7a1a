//! The S-expressions of a rule file, each with its place in the text.

use std::{fmt, iter};

use itertools::Itertools;

use crate::error::Position;
use crate::{Error, Result};

/// Far above any rule, and far below what overflows the stack of the code that walks one.
const MAX_NESTING: usize = 64;

/// A word, a quoted string or a list.
#[derive(Clone)]
pub(super) struct Form<'a> {
    pub(super) position: Position,
    /// As written, with any parentheses or quotes.
    text: &'a str,
    items: Option<Vec<Self>>,
}

impl<'a> Form<'a> {
    pub(super) fn word(&self) -> Option<&'a str> {
        (!self.text.starts_with(['(', '"'])).then_some(self.text)
    }

    pub(super) fn variable(&self) -> Option<&'a str> {
        self.word().filter(|word| word.starts_with('?'))
    }

    pub(super) fn string(&self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }

    pub(super) fn list(&self) -> Option<&[Self]> {
        self.items.as_deref()
    }

    /// The first word of a list, and the rest.
    pub(super) fn call(&self) -> Option<(&'a str, &[Self])> {
        let (head, rest) = self.list()?.split_first()?;
        Some((head.word()?, rest))
    }

    /// The form with each variable that `values` lists replaced. The values stay as they are.
    pub(super) fn substituted(&self, values: &[(&str, &Self)]) -> Self {
        match (&self.items, values.iter().find(|(variable, _)| *variable == self.text)) {
            (None, Some(&(_, value))) => value.clone(),
            (items, _) => {
                let each =
                    |items: &Vec<Self>| items.iter().map(|it| it.substituted(values)).collect();
                Self { items: items.as_ref().map(each), ..*self }
            }
        }
    }

    /// How many words, strings and lists the form is made of.
    pub(super) fn size(&self) -> usize {
        1 + self.items.iter().flatten().map(Self::size).sum::<usize>()
    }

    /// The whole form, without its line breaks and comments.
    pub(super) fn on_one_line(&self) -> String {
        match &self.items {
            Some(items) => format!("({})", items.iter().map(Self::on_one_line).join(" ")),
            None => self.text.to_owned(),
        }
    }

    pub(super) fn error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).at(self.position)
    }

    pub(super) fn expected(&self, what: impl fmt::Display) -> Error {
        self.error(format!("expected {what}, found `{self}`"))
    }
}

impl fmt::Display for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.text.lines();
        f.write_str(lines.next().unwrap_or_default())?;
        if lines.next().is_some() { f.write_str(" ...") } else { Ok(()) }
    }
}

/// The top-level forms of `text`. Each is read when it is asked for, so that a file of a later
/// version is refused for that, and not for some new syntax further down.
pub(super) fn read(text: &str) -> impl Iterator<Item = Result<Form<'_>>> {
    let mut end = 0;
    iter::from_fn(move || next(text, &mut end).transpose())
}

/// The first top-level form from `end` on, which moves past it.
fn next<'a>(text: &'a str, end: &mut usize) -> Result<Option<Form<'a>>> {
    let ends_word = |c: char| c.is_whitespace() || "();\"".contains(c);
    // For each open list, where it starts and its items so far.
    let mut open: Vec<(usize, Vec<Form<'_>>)> = Vec::new();
    while let Some(first) = text[*end..].chars().next() {
        let (start, rest) = (*end, &text[*end..]);
        let fail = |cause: &str| Error::invalid(cause).at(Position(start));
        *end += match first {
            ';' => rest.find('\n').unwrap_or(rest.len()),
            '"' => 2 + rest[1..].find('"').ok_or_else(|| fail("this string is never closed"))?,
            _ if ends_word(first) => first.len_utf8(),
            _ => rest.find(ends_word).unwrap_or(rest.len()),
        };
        let (start, items) = match first {
            '(' if open.len() == MAX_NESTING => {
                return Err(fail(&format!(
                    "nesting is deeper than the limit of {MAX_NESTING} levels"
                )));
            }
            '(' => {
                open.push((start, Vec::new()));
                continue;
            }
            ')' => {
                let (start, items) = open.pop().ok_or_else(|| fail("this closes nothing"))?;
                (start, Some(items))
            }
            _ if first == ';' || first.is_whitespace() => continue,
            _ => (start, None),
        };
        let form = Form { position: Position(start), text: &text[start..*end], items };
        match open.last_mut() {
            Some((_, outer)) => outer.push(form),
            None => return Ok(Some(form)),
        }
    }
    match open.first() {
        Some(&(at, _)) => Err(Error::invalid("this parenthesis is never closed").at(Position(at))),
        None => Ok(None),
    }
}

/// The comment on the lines just above `position`, as one paragraph.
pub(super) fn comment_above(text: &str, Position(offset): Position) -> String {
    let above = text[..offset].lines().rev().map(str::trim).take_while(|l| l.starts_with(';'));
    let mut lines: Vec<_> = above.map(|line| line.trim_start_matches(';').trim()).collect();
    lines.reverse();
    lines.join(" ")
}

//! The S-expressions of a rule file, each with its place in the text.

use std::fmt;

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

    /// Puts `value` wherever `variable` is.
    pub(super) fn substitute(&mut self, variable: &str, value: &Self) {
        match &mut self.items {
            Some(items) => items.iter_mut().for_each(|item| item.substitute(variable, value)),
            None if self.text == variable => *self = value.clone(),
            None => {}
        }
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

/// The top-level forms of `text`.
pub(super) fn read(text: &str) -> Result<Vec<Form<'_>>> {
    let ends_word = |c: char| c.is_whitespace() || "();\"".contains(c);
    // For each open list, where it starts and the items of the list around it.
    let mut open: Vec<(usize, Vec<Form<'_>>)> = Vec::new();
    let (mut items, mut end) = (Vec::new(), 0);
    while let Some(first) = text[end..].chars().next() {
        let (start, rest) = (end, &text[end..]);
        let fail = |cause: &str| Error::invalid(cause).at(Position(start));
        end += match first {
            ';' => rest.find('\n').unwrap_or(rest.len()),
            '"' => 2 + rest[1..].find('"').ok_or_else(|| fail("this string is never closed"))?,
            _ if ends_word(first) => first.len_utf8(),
            _ => rest.find(ends_word).unwrap_or(rest.len()),
        };
        let form =
            |start, items| Form { position: Position(start), text: &text[start..end], items };
        match first {
            '(' if open.len() == MAX_NESTING => return Err(fail("the rule is nested too deeply")),
            '(' => open.push((start, std::mem::take(&mut items))),
            ')' => {
                let (start, outer) = open.pop().ok_or_else(|| fail("this closes nothing"))?;
                let list = form(start, Some(std::mem::replace(&mut items, outer)));
                items.push(list);
            }
            _ if first == ';' || first.is_whitespace() => {}
            _ => items.push(form(start, None)),
        }
    }
    match open.first() {
        Some(&(at, _)) => Err(Error::invalid("this parenthesis is never closed").at(Position(at))),
        None => Ok(items),
    }
}

/// The comment on the lines just above `position`, as one paragraph.
pub(super) fn comment_above(text: &str, Position(offset): Position) -> String {
    let above = text[..offset].lines().rev().map(str::trim).take_while(|l| l.starts_with(';'));
    let mut lines: Vec<_> = above.map(|line| line.trim_start_matches(';').trim()).collect();
    lines.reverse();
    lines.join(" ")
}

//! Where tokens begin and end. The text is bytes, since comments and strings need not be UTF-8.

use std::iter;
use std::ops::Range;

use memchr::{memchr2, memchr3};

pub(super) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub(super) fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

/// Whether `byte` may be part of the name after a `%`, `^`, `#` or `!`.
pub(super) fn continues_name(byte: u8) -> bool {
    continues_word(byte) || byte == b'-'
}

/// The end of the run of bytes from `start` that are `wanted`.
pub(super) fn run_end(text: &[u8], start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let mut end = start;
    while end < text.len() && wanted(text[end]) {
        end += 1;
    }
    end
}

/// The start of the next token: past white space and comments.
pub(super) fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        match &text[at..] {
            [b' ' | b'\t' | b'\n' | b'\r' | 0, ..] => at += 1,
            // A byte-order mark, which joining two files leaves in the middle.
            [0xef, 0xbb, 0xbf, ..] => at += 3,
            [b'/', b'/', line @ ..] => at += 2 + memchr2(b'\n', b'\r', line).unwrap_or(line.len()),
            _ => return at,
        }
    }
}

/// The end of the string that opens at `start`, if it closes on its line.
///
/// Nearly all of a model's file is strings of hex digits, so this sets the speed of reading it.
pub(super) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// The end of the token at `start`: a string, a name with its sigil, a word, `->` or one byte.
/// A string that does not close runs to the end of the text.
pub(super) fn token_end(text: &[u8], start: usize) -> usize {
    match &text[start..] {
        [] => start,
        [b'"', ..] => string_end(text, start).unwrap_or(text.len()),
        [b'-', b'>', ..] => start + 2,
        [b'%' | b'#', b'0'..=b'9', ..] => run_end(text, start + 1, |byte| byte.is_ascii_digit()),
        [b'%' | b'^' | b'#' | b'!', ..] => run_end(text, start + 1, continues_name),
        [first, ..] if *first == b'@' || continues_word(*first) => {
            run_end(text, start + 1, continues_word)
        }
        _ => start + 1,
    }
}

/// The tokens of `text` from `at` on.
pub(super) fn tokens(text: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let start = skip_trivia(text, at);
        at = token_end(text, start);
        (at > start).then_some(start..at)
    })
}

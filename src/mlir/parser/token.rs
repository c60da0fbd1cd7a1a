//! Taking tokens, and saying what was expected when the wrong one comes.

use std::fmt::Display;
use std::mem;

use super::Parser;
use crate::error::Position;
use crate::mlir::lexer;
use crate::{Error, Result};

/// Bytes of a token that a message quotes. A string of weights is a single token.
const QUOTED_BYTES: usize = 40;

/// Text that the lexer has already found to be ASCII.
pub(super) fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

/// The start of a token, fit for a message.
pub(super) fn quote(token: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&token[..token.len().min(QUOTED_BYTES)]);
    let cut = if token.len() > QUOTED_BYTES { "..." } else { "" };
    format!("`{}{cut}`", shown.replace(char::is_control, " "))
}

impl<'a> Parser<'a> {
    pub(crate) fn position(&self) -> Position {
        Position(self.at)
    }

    pub(crate) fn at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// The first byte of the next token, or zero at the end.
    pub(crate) fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    pub(super) fn peek_token(&self) -> &'a [u8] {
        &self.text[self.at..lexer::token_end(self.text, self.at)]
    }

    /// Moves to the first token at or after `offset`.
    pub(super) fn seek(&mut self, offset: usize) {
        self.end = offset;
        self.at = lexer::skip_trivia(self.text, offset);
    }

    /// The text of the tokens taken since `start`.
    pub(super) fn since(&self, Position(start): Position) -> &'a [u8] {
        &self.text[start..self.end.max(start)]
    }

    /// Whether the next token is the punctuation or the whole word `token`.
    pub(crate) fn sees(&self, token: &str) -> bool {
        match self.text[self.at..].strip_prefix(token.as_bytes()) {
            None => false,
            Some([b'-', b'#', ..]) if token == "{" => false,
            Some([next, ..]) if lexer::starts_word(self.peek()) => !lexer::continues_word(*next),
            Some(_) => true,
        }
    }

    /// Takes `token` if it is next.
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.seek(self.at + token.len());
        }
        found
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The error for a next token that is not `wanted`.
    pub(crate) fn expected(&self, wanted: impl Display) -> Error {
        if self.at_end() {
            let message = format!("expected {wanted}, found the end of the file");
            return Error::invalid(message).at(Position(self.end));
        }
        let found = match self.text[self.at..].utf8_chunks().next() {
            Some(chunk) if !self.peek().is_ascii() => match chunk.valid().chars().next() {
                Some(letter) => format!("`{}`", letter.escape_debug()),
                None => format!("the byte {:#04x}", self.peek()),
            },
            _ if self.peek().is_ascii_control() => format!("the byte {:#04x}", self.peek()),
            _ => quote(self.peek_token()),
        };
        Error::invalid(format!("expected {wanted}, found {found}")).at(self.position())
    }

    /// Takes a bare identifier if one is next.
    pub(crate) fn word(&mut self) -> Option<&'a str> {
        let word = lexer::starts_word(self.peek()).then(|| self.peek_token())?;
        self.seek(self.at + word.len());
        Some(ascii(word))
    }

    /// Takes one of `keywords` and returns its place among them.
    pub(crate) fn keyword(&mut self, keywords: &[&str]) -> Result<usize> {
        let found = keywords.iter().position(|keyword| self.eat(keyword));
        found.ok_or_else(|| self.expected(format_args!("one of `{}`", keywords.join("`, `"))))
    }

    /// Takes a name that starts with `sigil`, and returns it with the sigil.
    pub(super) fn sigil_name(&mut self, sigil: u8, wanted: &str) -> Result<&'a str> {
        match self.peek_token() {
            name @ [first, _, ..] if *first == sigil => {
                self.seek(self.at + name.len());
                Ok(ascii(name))
            }
            _ => Err(self.expected(wanted)),
        }
    }

    /// Takes a string and returns what is between its quotes, escapes and all.
    pub(super) fn raw_string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let end = lexer::string_end(self.text, self.at).ok_or_else(|| {
            Error::invalid("this string has no closing quote on its line").at(self.position())
        })?;
        let inside = &self.text[self.at + 1..end - 1];
        self.seek(end);
        Ok(inside)
    }

    pub(super) fn string_bytes(&mut self) -> Result<Vec<u8>> {
        let start = self.position();
        let mut rest = self.raw_string()?;
        let mut bytes = Vec::with_capacity(rest.len());
        loop {
            let (byte, length) = match rest {
                [] => return Ok(bytes),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte @ (b'\\' | b'"'), ..] => (*byte, 2),
                [b'\\', escape @ ..] => {
                    let code = escape.get(..2).and_then(|hex| const_hex::decode_to_array(hex).ok());
                    let [byte] = code.ok_or_else(|| {
                        Error::invalid("this string has an unknown escape").at(start)
                    })?;
                    (byte, 3)
                }
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub(crate) fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string_bytes()?).into_owned())
    }

    /// The name of an attribute or a resource, bare or in quotes.
    pub(super) fn key(&mut self) -> Result<String> {
        match self.word() {
            Some(word) => Ok(word.to_owned()),
            None if self.peek() == b'"' => self.string(),
            None => Err(self.expected("a name")),
        }
    }

    /// `@name` or `@"name"`, without the `@`.
    pub(crate) fn symbol(&mut self) -> Result<String> {
        if !self.eat("@") {
            return Err(self.expected("a symbol such as `@main`"));
        }
        self.key()
    }

    /// Takes a number without its sign: `12`, `0x1f` or `1.5e-3`.
    pub(super) fn unsigned_number(&mut self) -> Result<&'a str> {
        let (text, start) = (self.text, self.at);
        let digits = |from| lexer::run_end(text, from, |byte| byte.is_ascii_digit());
        let mut end = digits(start);
        match &text[start..] {
            _ if end == start => return Err(self.expected("a number")),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                end = lexer::run_end(text, start + 2, |byte| byte.is_ascii_hexdigit());
            }
            _ if text.get(end) == Some(&b'.') => {
                end = digits(end + 1);
                if let [b'e' | b'E', b'0'..=b'9', ..]
                | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = &text[end..]
                {
                    end = digits(end + 2);
                }
            }
            _ => {}
        }
        self.seek(end);
        Ok(ascii(&text[start..end]))
    }

    /// Items with commas between them: at least one.
    pub(crate) fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between `open` and `close`.
    pub(crate) fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let items = if self.sees(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) {
            Ok(items)
        } else {
            Err(self.expected(format_args!("`,` or `{close}`")))
        }
    }

    /// Takes `open` and everything up to its partner, and returns the tokens between the two.
    pub(super) fn bracketed(&mut self, open: &str) -> Result<&'a [u8]> {
        let start = self.at;
        self.expect(open)?;
        let mut unclosed = vec![self.text[start]];
        let mut inside = self.at..self.at;
        for token in lexer::tokens(self.text, self.at) {
            let last_end = mem::replace(&mut inside.end, token.end);
            let opener = match self.text[token.start] {
                // Resources lie outside all brackets.
                b'{' if self.text[token.end..].starts_with(b"-#") => break,
                opener @ (b'(' | b'[' | b'{' | b'<') => {
                    unclosed.push(opener);
                    continue;
                }
                b')' => b'(',
                b']' => b'[',
                b'}' => b'{',
                b'>' if unclosed.last() == Some(&b'<') => b'<',
                _ => continue,
            };
            // A `<` that is still open at the end of its brackets was a comparison.
            while opener != b'<' && unclosed.pop_if(|last| *last == b'<').is_some() {}
            if unclosed.pop() != Some(opener) {
                break;
            }
            if unclosed.is_empty() {
                self.seek(token.end);
                return Ok(&self.text[inside.start..last_end]);
            }
        }
        Err(Error::invalid(format!("this `{open}` is never closed")).at(Position(start)))
    }
}

//! `#name = ...` and `!name = ...`. The IR keeps no alias: each use becomes what it stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::token::{ascii, quote};
use super::{Parser, defined_twice};
use crate::error::Position;
use crate::ir::{Attribute, Op};
use crate::mlir::lexer;
use crate::{Error, Result};

/// Aliases that use each other can double in size with every line. All uses together may expand to
/// this many bytes, and [`EXPANSION_RATIO`] more for each byte of the file.
const EXPANSION_BYTES: usize = 4 << 20;
const EXPANSION_RATIO: usize = 32;

/// A longer location, such as a very deep call stack, is dropped. It does not affect meaning.
const MAX_LOCATION_BYTES: usize = 16 << 10;

const UNKNOWN_LOCATION: &str = "unknown";

enum Alias {
    /// An attribute or a type, its text with aliases expanded, and how deep it nests.
    Value { value: Attribute, text: String, depth: usize },
    /// The text inside `loc(...)`.
    Location(Arc<str>),
}

/// The aliases so far, by name and sigil.
pub(super) struct Aliases<'a> {
    table: FxHashMap<&'a str, Alias>,
    bytes_left: usize,
}

impl Aliases<'_> {
    pub(super) fn for_text(text: &[u8]) -> Self {
        let bytes_left = text.len().saturating_mul(EXPANSION_RATIO).saturating_add(EXPANSION_BYTES);
        Self { table: FxHashMap::default(), bytes_left }
    }

    /// Forgets every alias, but not what they have expanded to.
    pub(super) fn clear(&mut self) {
        self.table = FxHashMap::default();
    }

    fn get(&self, name: &str) -> Result<&Alias> {
        let undefined = || Error::invalid(format!("{} is not defined", quote(name.as_bytes())));
        self.table.get(name).ok_or_else(undefined)
    }

    /// Accounts for `bytes` that the file implies but does not hold.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    /// `text` with its aliases replaced, or `None` if they come to more than `limit` bytes.
    fn substitute(&self, text: &[u8], is_location: bool, limit: usize) -> Result<Option<String>> {
        let mut expanded = String::new();
        let (mut copied, mut added) = (0, 0);
        // Inside `loc(...)`, a location is written without a `loc` of its own.
        let mut location_depth = usize::from(is_location);
        let mut previous: &[u8] = &[];
        for range in lexer::tokens(text, 0) {
            let token = &text[range.clone()];
            match token {
                b"(" if location_depth > 0 || previous == b"loc" => location_depth += 1,
                b")" => location_depth = location_depth.saturating_sub(1),
                _ if names_alias(token, text.get(range.end)) => {
                    expanded += &String::from_utf8_lossy(&text[copied..range.start]);
                    copied = range.end;
                    if text[..range.start].ends_with(previous) && would_run_on(previous) {
                        expanded.push(' ');
                    }
                    let before = expanded.len();
                    match self.get(ascii(token))? {
                        Alias::Value { text, .. } => expanded += text,
                        Alias::Location(text) if location_depth > 0 => expanded += text,
                        Alias::Location(text) => expanded.extend(["loc(", text, ")"]),
                    }
                    added += expanded.len() - before;
                    if added > limit {
                        return Ok(None);
                    }
                }
                _ => {}
            }
            previous = token;
        }
        Ok(Some(expanded + &String::from_utf8_lossy(&text[copied..])))
    }

    pub(super) fn expand(&mut self, text: &[u8]) -> Result<String> {
        let expanded = self.substitute(text, false, self.bytes_left)?.ok_or_else(too_large)?;
        self.spend(expanded.len().saturating_sub(text.len()))?;
        Ok(expanded)
    }

    fn expand_location(&self, text: &[u8]) -> Result<Arc<str>> {
        if let Some(Alias::Location(shared)) = self.table.get(ascii(text)) {
            return Ok(shared.clone());
        }
        let expanded = self.substitute(text, true, MAX_LOCATION_BYTES)?;
        Ok(expanded.as_deref().unwrap_or(UNKNOWN_LOCATION).into())
    }
}

pub(super) fn past_limit() -> String {
    let mebibytes = EXPANSION_BYTES >> 20;
    format!("expand past the limit of {mebibytes} MiB plus {EXPANSION_RATIO} times the file")
}

fn too_large() -> Error {
    Error::unsupported(format!("aliases {}", past_limit()))
}

/// Whether `token` would take in a word that follows it at once, as `to` would in `to!t`. Sizes are
/// meant to: `4x!t`.
fn would_run_on(token: &[u8]) -> bool {
    let is_sizes = token.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'x'));
    !is_sizes && lexer::token_end(&[token, b"a"].concat(), 0) > token.len()
}

/// Tells an alias from a dialect's type or attribute, which has a dot or a body.
fn names_alias(token: &[u8], next: Option<&u8>) -> bool {
    matches!(token, [b'#' | b'!', first, ..] if lexer::starts_word(*first))
        && !token.contains(&b'.')
        && next != Some(&b'<')
}

impl<'a> Parser<'a> {
    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (position, sigil) = (self.position(), self.peek());
        let name = self.sigil_name(sigil, "the name of an alias")?;
        self.expect("=")?;
        let start = self.position();
        let alias = if let Some(text) = self.location()? {
            Alias::Location(self.aliases.expand_location(text).map_err(|error| error.at(start))?)
        } else {
            self.deepest = 0;
            let value = if sigil == b'!' { Attribute::Type(self.ty()?) } else { self.attribute()? };
            Alias::Value { value, text: self.expanded_since(start)?, depth: self.deepest }
        };
        match self.aliases.table.insert(name, alias) {
            Some(_) => Err(defined_twice(name).at(position)),
            None => Ok(()),
        }
    }

    /// Takes the use of an alias, if one is next. That of a type gives an [`Attribute::Type`].
    pub(super) fn alias(&mut self) -> Result<Option<Attribute>> {
        let (position, name) = (self.position(), self.peek_token());
        if !names_alias(name, self.text.get(self.at + name.len())) {
            return Ok(None);
        }
        let (value, bytes, depth) = match self.aliases.get(ascii(name)) {
            Ok(Alias::Value { value, text, depth }) => (value.clone(), text.len(), *depth),
            Ok(Alias::Location(text)) => {
                (Attribute::Opaque(format!("loc({text})").into()), text.len(), 1)
            }
            Err(error) => return Err(error.at(position)),
        };
        self.aliases.spend(bytes).map_err(|error| error.at(position))?;
        self.reach(self.depth + depth - 1)?;
        self.seek(self.at + name.len());
        Ok(Some(value))
    }

    /// Takes `loc(...)`, if it is next, and returns the text inside.
    pub(crate) fn location(&mut self) -> Result<Option<&'a [u8]>> {
        self.eat("loc").then(|| self.bracketed("(")).transpose()
    }

    /// The text of the tokens taken since `start`, with aliases expanded.
    pub(super) fn expanded_since(&mut self, start: Position) -> Result<String> {
        self.aliases.expand(self.since(start)).map_err(|error| error.at(start))
    }

    /// Expands locations and verbatim text, which may use aliases from the end of the file.
    pub(super) fn expand_late_aliases(&mut self, ops: &mut [Op]) -> Result<()> {
        for op in ops {
            let position = op.position;
            if let Some(text) = op.location.take() {
                let expanded = self.aliases.expand_location(text.as_bytes());
                let expanded = expanded.map_err(|error| error.at(position))?;
                op.location = Some(expanded).filter(|text| &**text != UNKNOWN_LOCATION);
            }
            if op.name == Op::VERBATIM {
                let text = op.require("text", Attribute::as_str)?;
                let text = self.aliases.expand(text.as_bytes()).map_err(|e| e.at(position))?;
                self.attach_text(op, &text);
            }
            for block in op.regions.iter_mut().flat_map(|region| &mut region.blocks) {
                self.expand_late_aliases(&mut block.ops)?;
            }
        }
        Ok(())
    }
}

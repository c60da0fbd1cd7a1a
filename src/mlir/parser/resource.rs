//! The `{-# ... #-}` sections that hold a model's weights.
//!
//! They come last in a file but are indexed first, so that a constant can point at its blob.

use std::sync::Arc;

use memchr::memchr3;
use rustc_hash::FxHashMap;

use super::{Parser, defined_twice};
use crate::ir::{Bytes, Resource};
use crate::mlir::lexer;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Resources {
    by_name: FxHashMap<Arc<str>, Arc<Resource>>,
    /// The end of each section, by its start.
    section_ends: FxHashMap<usize, usize>,
}

impl Resources {
    /// The resource called `name`, which is elided if the file does not hold it.
    pub(super) fn get(&mut self, name: &str) -> Arc<Resource> {
        if name == Resource::ANONYMOUS && !self.by_name.contains_key(name) {
            return Arc::new(Resource::elided(name.into()));
        }
        let entry = self.by_name.entry(name.into());
        entry.or_insert_with_key(|name| Arc::new(Resource::elided(name.clone()))).clone()
    }
}

impl Parser<'_> {
    /// Finds and reads every section.
    pub(super) fn index_resources(&mut self, bytes: &Bytes) -> Result<()> {
        let mut at = 0;
        while let Some(distance) = memchr3(b'"', b'/', b'{', &self.text[at..]) {
            at += distance;
            at = match &self.text[at..] {
                [b'{', b'-', b'#', ..] => self.section(at, bytes)?,
                [b'/', b'/', ..] => lexer::skip_trivia(self.text, at),
                _ => lexer::token_end(self.text, at),
            };
        }
        Ok(())
    }

    /// Passes over a section if one is next, without touching its pages again.
    pub(super) fn skip_resources(&mut self) -> bool {
        let end = self.resources.section_ends.get(&self.at).copied();
        let end = end.filter(|&end| end <= self.text.len());
        end.map(|end| self.seek(end)).is_some()
    }

    /// Reads the section at `start` and returns its end.
    fn section(&mut self, start: usize, bytes: &Bytes) -> Result<usize> {
        self.seek(start);
        self.entries("{-#", "#-}", |p, group| {
            p.entries("{", "}", |p, owner| {
                p.entries("{", "}", |p, name| match (group, owner) {
                    ("dialect_resources", "builtin") => p.blob(name, bytes),
                    ("dialect_resources", _) => {
                        let message = format!("resources of the dialect `{owner}` cannot be read");
                        Err(Error::unsupported(message).at(p.position()))
                    }
                    _ => p.word().map_or_else(|| p.raw_string().map(drop), |_| Ok(())),
                })
            })
        })?;
        self.resources.section_ends.insert(start, self.end);
        Ok(self.end)
    }

    fn entries(
        &mut self,
        open: &str,
        close: &str,
        mut value: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        let entry = |p: &mut Self| {
            let key = p.key()?;
            p.expect(":")?;
            value(p, &key)
        };
        self.list(open, close, entry).map(drop)
    }

    fn blob(&mut self, name: &str, bytes: &Bytes) -> Result<()> {
        let start = self.position();
        let Some(digits) = self.raw_string()?.strip_prefix(b"0x") else {
            return Err(Error::invalid("a resource must be hex digits after `0x`").at(start));
        };
        let closing_quote = self.end - 1;
        let digits = closing_quote - digits.len()..closing_quote;
        let resource = Resource::new(name.into(), bytes.clone(), digits);
        match self.resources.by_name.insert(name.into(), Arc::new(resource)) {
            Some(_) => Err(defined_twice(name).at(start)),
            None => Ok(()),
        }
    }
}

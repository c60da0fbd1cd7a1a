//! A recursive-descent parser: bytes in, a [`Module`](crate::ir::Module) or an error with a position out.
//!
//! This folder knows the syntax that all dialects share. It hands the rest of each op to the op's
//! [`Syntax`](super::syntax::Syntax), which calls back for operands, types and regions. The parser
//! always rests at the start of a token, and all recursion goes through [`Parser::nested`].

mod affine;
mod alias;
mod attribute;
mod dense;
mod file;
mod op;
mod region;
mod resource;
mod token;
mod types;
mod value;
mod verbatim;

use std::fmt::Display;

pub(super) use affine::SsaInputs;
pub(super) use file::file;
pub(super) use types::element_of;
pub(super) use value::{Argument, Name, Use};

use super::lexer;
use crate::error::Position;
use crate::{Error, Result};

/// How deep regions, attributes, types and parentheses may nest, all counted together. Real
/// programs stay below 20, and an unoptimized build reads this many on a 2 MB stack.
pub(super) const MAX_NESTING: usize = 100;

/// The state of reading one text.
pub(super) struct Parser<'a> {
    text: &'a [u8],
    /// The start of the next token.
    at: usize,
    /// The end of the last token.
    end: usize,
    depth: usize,
    /// The greatest `depth` since the start of the last alias definition.
    deepest: usize,
    aliases: alias::Aliases<'a>,
    resources: resource::Resources,
    values: value::Scope<'a>,
    labels: region::Labels<'a>,
    /// Whether the op being read lies directly in a module.
    in_module: bool,
    /// Set beside an error that blames linsat rather than the text: see [`Self::unreadable`].
    unreadable_at: Option<Position>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            at: lexer::skip_trivia(text, 0),
            end: 0,
            depth: 0,
            deepest: 0,
            aliases: alias::Aliases::for_text(text),
            resources: resource::Resources::default(),
            values: value::Scope::default(),
            labels: region::Labels::default(),
            in_module: true,
            unreadable_at: None,
        }
    }

    /// Runs `read` one level deeper.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING} levels");
            return Err(Error::unsupported(message).at(self.position()));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }
}

fn defined_twice(name: impl Display) -> Error {
    Error::invalid(format!("`{name}` is defined twice"))
}

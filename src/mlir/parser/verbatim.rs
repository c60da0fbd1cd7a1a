//! Keeping as text a top-level op that holds custom syntax which linsat does not know.

use super::Parser;
use super::token::ascii;
use crate::error::Position;
use crate::ir::{Attribute, Builder, Elements, ElementsData, Op, Type};
use crate::mlir::{dialect, lexer};
use crate::{Error, Result};

impl Parser<'_> {
    /// The error for text that may well be valid, but that linsat cannot read. The top-level op
    /// around it becomes an [`Op::VERBATIM`] with this `reason`.
    pub(crate) fn unreadable(&mut self, position: Position, reason: String) -> Error {
        self.unreadable_at = Some(position);
        Error::unsupported(reason).at(position)
    }

    pub(super) fn op_or_verbatim(&mut self, block: &mut Builder) -> Result<()> {
        let start = self.position();
        let Err(error) = self.op(block) else { return Ok(()) };
        let Some(position) = self.unreadable_at.take_if(|_| self.in_module) else {
            return Err(error);
        };
        self.seek(start.0);
        self.result_names()?;
        let is_function = self.eat("func.func");
        let symbol = self.skip_op()?.filter(|_| is_function);
        let text = String::from_utf8_lossy(self.since(start));
        let mut op = Op::new(Op::VERBATIM, [], [])
            .with("text", Attribute::String(text.into()))
            .with("reason", Attribute::String(error.message().into()));
        if let Some(symbol) = symbol {
            op = op.with("sym_name", Attribute::String(symbol.into()));
        }
        op.position = Some(position);
        block.push(op);
        Ok(())
    }

    /// Passes over the rest of an op of unknown syntax, and returns the first symbol in it.
    fn skip_op(&mut self) -> Result<Option<String>> {
        let mut symbol = None;
        loop {
            match self.peek() {
                b'(' => self.bracketed("(").map(drop)?,
                b'[' => self.bracketed("[").map(drop)?,
                b'{' => self.bracketed("{").map(drop)?,
                b'"' => self.raw_string().map(drop)?,
                b'@' if symbol.is_none() => symbol = Some(self.symbol()?),
                _ => self.seek(self.at + self.peek_token().len()),
            }
            if self.at_end() || self.sees("}") || self.sees("{-#") || self.starts_top_level_item() {
                return Ok(symbol);
            }
        }
    }

    /// Whether the next token, which lies outside all brackets, opens an op or an alias.
    fn starts_top_level_item(&self) -> bool {
        let token = self.peek_token();
        let gap = &self.text[self.end..self.at];
        let after_break = gap.contains(&b'\n') || self.text[self.end - 1] == b'}';
        let following = self.text.get(lexer::skip_trivia(self.text, self.at + token.len()));
        match self.peek() {
            b'#' | b'!' => following == Some(&b'='),
            b'%' => after_break && following == Some(&b'='),
            b'"' => token.contains(&b'.') && following == Some(&b'('),
            first if lexer::starts_word(first) => {
                token == b"module"
                    || dialect::lookup(ascii(token)).is_some()
                    || (after_break && token.contains(&b'.'))
            }
            _ => false,
        }
    }

    /// Gives a verbatim op its final text, and the resources that must be printed along with it.
    pub(super) fn attach_text(&mut self, op: &mut Op, text: &str) {
        let mut resources = Vec::new();
        let mut scanner = Parser::new(text.as_bytes());
        while !scanner.at_end() {
            if !scanner.eat("dense_resource") {
                scanner.seek(scanner.at + scanner.peek_token().len());
            } else if let Ok(name) = scanner.expect("<").and_then(|()| scanner.key()) {
                let data = ElementsData::Resource(self.resources.get(&name));
                resources
                    .push(Attribute::Elements(Elements { ty: Type::Opaque("none".into()), data }));
            }
        }
        op.properties.insert("text".into(), Attribute::String(text.into()));
        op.properties.insert("resources".into(), Attribute::Array(resources));
    }
}

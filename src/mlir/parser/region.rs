//! Regions, their blocks, and the labels that branches use.

use std::mem;

use indexmap::IndexMap;

use super::{Argument, Parser, defined_twice};
use crate::error::Position;
use crate::ir::{Block, Builder, Region};
use crate::{Error, Result};

/// The labels of one region in order of first mention, which may come before the block.
#[derive(Default)]
pub(super) struct Labels<'a>(IndexMap<&'a str, Label>);

struct Label {
    first_mention: Position,
    block: Option<usize>,
}

impl Labels<'_> {
    /// Turns each successor from the number of its label into the position of its block.
    fn resolve(self, region: &mut Region) -> Result<()> {
        let block_of = |(name, label): (&str, Label)| {
            let undefined = || Error::invalid(format!("`{name}` is not a block of this region"));
            label.block.ok_or_else(|| undefined().at(label.first_mention))
        };
        let blocks: Vec<_> = self.0.into_iter().map(block_of).collect::<Result<_>>()?;
        let ops = region.blocks.iter_mut().flat_map(|block| &mut block.ops);
        ops.flat_map(|op| &mut op.successors).for_each(|successor| *successor = blocks[*successor]);
        Ok(())
    }
}

impl<'a> Parser<'a> {
    /// `{ ... }`. The op's own syntax may have declared the `arguments` of the entry block.
    pub(crate) fn region(&mut self, arguments: Vec<Argument<'a>>) -> Result<Region> {
        let outer = mem::take(&mut self.labels);
        let blocks = self.nested(|p| p.scoped(|p| p.blocks(arguments)));
        let labels = mem::replace(&mut self.labels, outer);
        let mut region = Region { blocks: blocks? };
        labels.resolve(&mut region)?;
        Ok(region)
    }

    /// `^name`, as the number of the label until its region ends.
    pub(crate) fn successor(&mut self) -> Result<usize> {
        let first_mention = self.position();
        if self.depth == 0 {
            return Err(Error::invalid("a branch must be inside a region").at(first_mention));
        }
        let name = self.sigil_name(b'^', "a block such as `^bb1`")?;
        let entry = self.labels.0.entry(name);
        let number = entry.index();
        entry.or_insert(Label { first_mention, block: None });
        Ok(number)
    }

    fn blocks(&mut self, arguments: Vec<Argument<'a>>) -> Result<Vec<Block>> {
        self.expect("{")?;
        let mut blocks = Vec::new();
        if !arguments.is_empty() && self.peek() == b'^' {
            return Err(self.expected("an op, since the block's arguments are already declared"));
        }
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            blocks.push(self.block(arguments)?);
        }
        while !self.eat("}") {
            let arguments = self.block_header(blocks.len())?;
            blocks.push(self.block(arguments)?);
        }
        Ok(blocks)
    }

    /// `^name(%argument: type):`, which labels the block at `index`.
    fn block_header(&mut self, index: usize) -> Result<Vec<Argument<'a>>> {
        let start = self.position();
        let number = self.successor()?;
        if self.labels.0[number].block.replace(index).is_some() {
            let name = self.labels.0.keys()[number];
            return Err(defined_twice(name).at(start));
        }
        let arguments = if self.sees("(") { self.list("(", ")", Self::argument)? } else { vec![] };
        self.expect(":")?;
        Ok(arguments)
    }

    fn block(&mut self, arguments: Vec<Argument<'a>>) -> Result<Block> {
        let arguments = arguments.into_iter().map(|argument| self.define_argument(argument));
        let arguments = arguments.collect::<Result<_>>()?;
        let mut block = Builder::default();
        while !matches!(self.peek(), b'^' | b'}') {
            if self.at_end() {
                return Err(self.expected("an op or `}`"));
            }
            self.op_or_verbatim(&mut block)?;
        }
        Ok(block.finish(arguments))
    }
}

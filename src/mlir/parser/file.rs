//! The top level of a file: one module, or several parts as `mlir-opt --split-input-file` has them.

use std::mem;

use itertools::Itertools;
use memchr::memmem;

use super::{Parser, defined_twice};
use crate::Result;
use crate::ir::{Attribute, Block, Builder, Bytes, Module, Op};

/// What opens each part but the first, and each dump of a pass manager.
const SPLIT: &str = "\n// -----";

/// Reads the text that `bytes` owns.
///
/// A line of dashes may be a mere comment, so the parts are read apart only if they do not fit
/// together. If that fails too, the reading that came further has the better error.
pub(crate) fn file(bytes: &Bytes) -> Result<Module> {
    let text = bytes.as_bytes();
    read(bytes, &[text.len()]).or_else(|error| {
        let ends = memmem::find_iter(text, SPLIT).chain([text.len()]).collect_vec();
        if ends.len() == 1 {
            return Err(error);
        }
        read(bytes, &ends).map_err(|it| if it.position() > error.position() { it } else { error })
    })
}

/// Reads the parts that end at `ends`. If their symbols clash, each becomes a module of its own.
fn read(bytes: &Bytes, ends: &[usize]) -> Result<Module> {
    let text = bytes.as_bytes();
    let mut parser = Parser::new(text);
    parser.index_resources(bytes)?;
    let mut parts = Vec::new();
    for (&start, &end) in [0].iter().chain(ends).tuple_windows() {
        parser.text = &text[..end];
        parser.seek(start);
        parser.aliases.clear();
        parts.push(parser.isolated(Parser::top_level_ops)?);
    }
    parts.retain(|ops| !ops.is_empty());
    let ops = match check_symbols(parts.iter().flatten()) {
        Ok(()) => parts.into_iter().flatten().collect(),
        Err(_) => parts.into_iter().map(nested_module).collect(),
    };
    Ok(into_module(ops))
}

impl Parser<'_> {
    fn top_level_ops(&mut self) -> Result<Vec<Op>> {
        let mut block = Builder::default();
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                _ if self.skip_resources() => {}
                _ => self.op_or_verbatim(&mut block)?,
            }
        }
        let mut ops = block.finish(Vec::new()).ops;
        self.expand_late_aliases(&mut ops)?;
        check_symbols(&ops).map(|()| ops)
    }
}

fn check_symbols<'a>(ops: impl IntoIterator<Item = &'a Op>) -> Result<()> {
    let named = ops.into_iter().filter_map(|op| Some((op.property("sym_name")?.as_str()?, op)));
    match named.duplicates_by(|(name, _)| *name).next() {
        Some((name, op)) => Err(defined_twice(format_args!("@{name}")).at(op.position)),
        None => Ok(()),
    }
}

fn nested_module(ops: Vec<Op>) -> Op {
    let position = ops.first().and_then(|op| op.position);
    let body = Block { arguments: Vec::new(), ops };
    Op { position, ..Op::new("builtin.module", [], []).with_body(body) }
}

/// The module that `ops` spell out, or else the one that is implied around them.
fn into_module(mut ops: Vec<Op>) -> Module {
    if let [op] = &mut ops[..]
        && op.name == "builtin.module"
        && let [region] = &mut op.regions[..]
        && let [block] = &mut region.blocks[..]
        && block.arguments.is_empty()
    {
        let name = op.properties.remove("sym_name");
        op.discardable.append(&mut op.properties);
        return Module {
            name: name.as_ref().and_then(Attribute::as_str).map(Into::into),
            attributes: mem::take(&mut op.discardable),
            ops: mem::take(&mut block.ops),
        };
    }
    Module { ops, ..Module::default() }
}

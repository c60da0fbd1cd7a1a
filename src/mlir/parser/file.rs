//! The top level of a file: one module, or several parts as `mlir-opt --split-input-file` has them.

use std::slice::from_ref;

use itertools::{Itertools, izip};
use memchr::memmem;

use super::{Parser, defined_twice};
use crate::Result;
use crate::ir::{Attribute, Block, Builder, Bytes, Module, Op};

/// The line that opens each part but the first, and each dump of a pass manager, starts with this.
const SPLIT: &str = "// -----";

/// Reads the text that `bytes` owns.
///
/// A line of dashes may be a mere comment, so the parts are read apart only if they do not fit
/// together. If that fails too, the reading that came further has the better error.
pub(crate) fn file(bytes: &Bytes) -> Result<Module> {
    let text = bytes.as_bytes();
    read(bytes, &[text.len()]).or_else(|error| {
        let starts_line = |&at: &usize| {
            matches!(text[..at].iter().rfind(|byte| !b" \t".contains(byte)), Some(b'\n' | b'\r'))
        };
        let splits = memmem::find_iter(text, SPLIT).filter(starts_line);
        let ends = splits.chain([text.len()]).collect_vec();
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
fn into_module(ops: Vec<Op>) -> Module {
    let is_opened = match &ops[..] {
        [only] => vec![contents(only).is_some()],
        _ => merged(&ops).unwrap_or_else(|| vec![false; ops.len()]),
    };
    let mut module = Module::default();
    for (mut op, is_opened) in izip!(ops, is_opened) {
        if !is_opened {
            module.ops.push(op);
            continue;
        }
        let name = op.properties.remove("sym_name");
        module.name = name.as_ref().and_then(Attribute::as_str).map(Into::into);
        module.attributes.append(&mut op.discardable);
        module.attributes.append(&mut op.properties);
        op.blocks_mut().for_each(|block| module.ops.append(&mut block.ops));
    }
    module
}

/// Which of `ops` become one module: those with no name that are no transform script. `None` if
/// their symbols or their attributes may clash.
fn merged(ops: &[Op]) -> Option<Vec<bool>> {
    let can_merge = |op: &Op| {
        let is_script = op.discardable.keys().any(|key| key.starts_with("transform."));
        contents(op).is_some() && op.properties.is_empty() && !is_script
    };
    let modules = ops.iter().filter(|op| can_merge(op));
    let parts = ops.iter().map(|op| contents(op).filter(|_| can_merge(op)).unwrap_or(from_ref(op)));
    // Text that is kept unread may define any symbol.
    let is_unknown = |op: &Op| op.name == Op::VERBATIM && op.property("sym_name").is_none();
    let is_apart = check_symbols(parts.clone().flatten()).is_ok()
        && parts.filter(|ops| ops.iter().any(is_unknown)).count() <= 1
        && modules.map(|op| &op.discardable).filter(|it| !it.is_empty()).all_equal();
    is_apart.then(|| ops.iter().map(can_merge).collect())
}

/// The ops inside `op`, if it is a module.
fn contents(op: &Op) -> Option<&[Op]> {
    let block = op.blocks().exactly_one().ok().filter(|block| block.arguments.is_empty())?;
    (op.name == "builtin.module" && op.regions.len() == 1).then_some(&block.ops[..])
}

//! The top level of a file: one module, or several parts as `mlir-opt --split-input-file` has them.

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
///
/// Where they spell several, as the parts of a file or a program and its transform script do, those
/// with functions and no name become one, unless their symbols or their attributes clash.
fn into_module(ops: Vec<Op>) -> Module {
    let is_alone = ops.len() == 1;
    let is_function = |op: &Op| op.name == "func.func" || op.name == Op::VERBATIM;
    let opens = |op: &Op| {
        let is_script = op.discardable.keys().any(|key| key.starts_with("transform."));
        let merges =
            |ops: &[Op]| op.properties.is_empty() && !is_script && ops.iter().any(is_function);
        contents(op).is_some_and(|ops| is_alone || merges(ops))
    };
    let opened = ops.iter().map(opens).collect_vec();
    let inner = izip!(&ops, &opened).flat_map(|(op, &opens)| {
        contents(op).filter(|_| opens).unwrap_or(std::slice::from_ref(op))
    });
    let attributes = izip!(&ops, &opened).filter(|it| *it.1).map(|(op, _)| &op.discardable);
    let clashes =
        check_symbols(inner).is_err() || !attributes.filter(|it| !it.is_empty()).all_equal();
    if clashes && !is_alone {
        return Module { ops, ..Module::default() };
    }
    let mut module = Module::default();
    for (mut op, opens) in izip!(ops, opened) {
        if !opens {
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

/// The ops inside `op`, if it is a module.
fn contents(op: &Op) -> Option<&[Op]> {
    let block = op.blocks().exactly_one().ok().filter(|block| block.arguments.is_empty())?;
    (op.name == "builtin.module" && op.regions.len() == 1).then_some(&block.ops[..])
}

//! The `builtin` dialect.

use super::last_block;
use crate::Result;
use crate::ir::{Attribute, Op};
use crate::mlir::parser::Parser;
use crate::mlir::printer::{Printer, Symbol};
use crate::mlir::syntax::Syntax;

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::custom("builtin.module", read_module, write_module)
            .plain("sym_name sym_visibility"),
        Syntax::new(
            "builtin.unrealized_conversion_cast",
            "inputs* -> results*",
            "{ %inputs : !inputs} to !results&attrs",
        ),
    ]
}

fn read_module(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    if p.peek() == b'@' {
        op.properties.insert("sym_name".into(), Attribute::String(p.symbol()?.into()));
    }
    p.keyword_attributes(op)?;
    let mut region = p.region(Vec::new())?;
    last_block(&mut region);
    op.regions.push(region);
    Ok(())
}

fn write_module(p: &mut Printer, op: &Op) -> Option<()> {
    let ([region], [], []) = (&op.regions[..], &op.operands[..], &op.results[..]) else {
        return None;
    };
    (op.successors.is_empty() && region.blocks.len() == 1).then_some(())?;
    if let Some(name) = op.property("sym_name") {
        p.put(" ").put(Symbol(name.as_str()?));
    }
    p.attributes(" attributes ", op, &["sym_name"]).default_dialect("builtin.").region(op, region);
    Some(())
}

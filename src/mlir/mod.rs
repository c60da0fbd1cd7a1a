//! MLIR text to [`ir`](crate::ir), and back.
//!
//! [`parse`] takes custom or generic syntax and gives MLIR 22's generic form either way, with older
//! spellings brought up to date and default properties filled in. It checks syntax, names and that
//! each use of a value agrees with the type written for it. What an op means is left to the
//! verifier. [`print`] writes text that reads back, here or in `mlir-opt`, as the same program.
//!
//! Both take time in proportion to the text, and neither decodes a resource. No input makes the
//! parser panic or overflow its stack. A top-level op with custom syntax that no `dialect` here
//! describes is kept as text, in an [`Op::VERBATIM`](crate::ir::Op::VERBATIM).

mod bytecode;
mod dialect;
mod foreign;
mod lexer;
mod mapping;
mod parser;
mod printer;
mod source;
mod syntax;
#[cfg(test)]
mod tests;

use std::io;

pub(crate) use foreign::unlowered;
pub(crate) use source::Source;

use crate::Result;
use crate::ir::Module;
use printer::Printer;

/// Reads a whole file. An error comes with its file, line and column.
pub(crate) fn parse(source: &Source) -> Result<Module> {
    parser::file(source.bytes()).map_err(|error| source.explain(error))
}

/// Reads a map such as `(d0, d1) -> (d1)`, with or without `affine_map<...>` around it.
#[cfg(test)]
pub(crate) fn parse_affine_map(text: &str) -> Result<crate::ir::AffineMap> {
    let inner = text.strip_prefix("affine_map<").and_then(|rest| rest.strip_suffix('>'));
    let mut parser = parser::Parser::new(inner.unwrap_or(text).as_bytes());
    let map = parser.affine_map()?;
    if parser.at_end() { Ok(map) } else { Err(parser.expected("the end of the map")) }
}

/// Writes `module` in custom syntax, and in generic syntax where an op has no other.
pub(crate) fn print(module: &Module, out: &mut dyn io::Write) -> io::Result<()> {
    Printer::default().file(module, out)
}

/// The text that [`print`] writes. Resources whose file has changed are left out, as if elided.
pub(crate) fn print_to_string(module: &Module) -> String {
    let mut text = Vec::new();
    // Nothing else can fail, and the resources come last.
    let _ = print(module, &mut text);
    // Resources are copied unread, so a damaged one may hold any bytes.
    String::from_utf8(text).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into_owned())
}

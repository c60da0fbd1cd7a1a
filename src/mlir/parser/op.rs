//! What every op has: result names, a name, the generic syntax and a location.

use std::borrow::Cow;
use std::mem;

use super::token::quote;
use super::{Name, Parser, Use};
use crate::error::Position;
use crate::ir::{Builder, Op, Value};
use crate::mlir::dialect;
use crate::{Error, Result};

const ANCIENT: &str = "`func` without its dialect dates from before MLIR 15, and linsat reads little \
                       of the other syntax of that time";

impl<'a> Parser<'a> {
    /// Reads one op into `block`, after any ops that replace parts of an older spelling.
    pub(super) fn op(&mut self, block: &mut Builder) -> Result<()> {
        block.position = Some(self.position());
        let names = self.result_names()?;
        let (is_generic, is_ancient) = (self.peek() == b'"', self.sees("func"));
        let mut op = Op::new(self.op_name()?, [], []);
        op.position = block.position;

        let read = |p: &mut Self, op: &mut Op| match dialect::lookup(&op.name) {
            Some((_, syntax)) if !is_generic => syntax.read(p, op),
            _ => p.generic_op(op),
        };
        let in_module = mem::replace(&mut self.in_module, op.name == "builtin.module");
        let result = match &*op.name {
            "builtin.module" | "func.func" => self.isolated(|p| read(p, &mut op)),
            _ => read(self, &mut op),
        };
        self.in_module = in_module;
        result.map_err(|error| if is_ancient { error.advise(ANCIENT) } else { error })?;

        op.location = self.location()?.map(|text| String::from_utf8_lossy(text).into());
        dialect::complete(&mut op, block)?;
        self.name_results(&mut op, &names)?;
        block.push(op);
        Ok(())
    }

    /// `%a, %b:2 =`, or nothing: each name with the number of results that share it.
    pub(super) fn result_names(&mut self) -> Result<Vec<(Name<'a>, usize)>> {
        if self.peek() != b'%' {
            return Ok(Vec::new());
        }
        let names = self.separated(|p| {
            let name = p.value_name()?;
            let count = if p.eat(":") { p.unsigned_number()?.parse().unwrap_or(0) } else { 1 };
            if count == 0 {
                let position = p.position();
                return Err(Error::invalid("expected a positive number of results").at(position));
            }
            Ok((name, count))
        })?;
        self.expect("=")?;
        Ok(names)
    }

    fn name_results(&mut self, op: &mut Op, names: &[(Name<'a>, usize)]) -> Result<()> {
        let named = names.iter().fold(0_usize, |sum, (_, count)| sum.saturating_add(*count));
        if named != 0 && named != op.results.len() {
            let count = op.results.len();
            return Err(op.invalid(format!("has {count} results, but {named} are named")));
        }
        let mut first = 0;
        for &(name, count) in names {
            let results = &mut op.results[first..first + count];
            results.iter_mut().for_each(|result| *result = name.value(result.ty().clone()));
            self.define(name, results)?;
            first += count;
        }
        Ok(())
    }

    /// The full, current name of the op that starts here. Only one in quotes may be unknown.
    pub(crate) fn op_name(&mut self) -> Result<Cow<'static, str>> {
        let start = self.position();
        if self.peek() == b'"' {
            return match self.string()? {
                name if name.is_empty() || name == Op::VERBATIM => {
                    Err(Error::invalid(format!("an op cannot be called \"{name}\"")).at(start))
                }
                name => Ok(dialect::lookup(&name).map_or(name.into(), |(name, _)| name.into())),
            };
        }
        let word = self.word().ok_or_else(|| self.expected("an op"))?;
        let in_dialect = |owner: &str| dialect::lookup(&format!("{owner}.{word}"));
        let in_default_dialect = || ["func", "builtin"].into_iter().find_map(in_dialect);
        if let Some((name, _)) = dialect::lookup(word).or_else(in_default_dialect) {
            Ok(name.into())
        } else if word.contains('.') {
            Err(self.unknown_op(start, word))
        } else {
            self.seek(start.0);
            let error = self.expected("an op");
            // The ops of the old `std` dialect were written without it.
            let moved = ["arith", "cf", "math", "memref"].into_iter().find_map(in_dialect);
            Err(match moved {
                Some((name, _)) => error.advise(&format!("today that op is called `{name}`")),
                None => error,
            })
        }
    }

    fn unknown_op(&mut self, position: Position, name: &str) -> Error {
        self.unreadable(position, format!("unknown op {}", quote(name.as_bytes())))
    }

    /// `(operands)[successors] <{properties}> (regions) {attributes} : signature`.
    fn generic_op(&mut self, op: &mut Op) -> Result<()> {
        let uses = self.list("(", ")", Self::operand)?;
        if self.sees("[") {
            op.successors = self.list("[", "]", Self::successor)?;
        }
        if self.eat("<") {
            // `mlir-opt` leaves those of a dialect that it does not know as they are in bytecode.
            if !self.sees("{") && !self.sees(">") && dialect::lookup(&op.name).is_none() {
                return Err(self.unknown_op(op.position.unwrap_or(self.position()), &op.name));
            }
            op.properties = self.dictionary()?;
            self.expect(">")?;
        }
        if self.sees("(") {
            op.regions = self.list("(", ")", |p| p.region(Vec::new()))?;
        }
        self.attributes(op)?;
        self.expect(":")?;
        let position = self.position();
        let (inputs, results) = self.signature()?;
        op.operands = Use::of_types(uses, &inputs, position)?;
        op.results = results.into_iter().map(Value::new).collect();
        Ok(())
    }
}

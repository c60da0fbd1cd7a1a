//! A generated program: MLIR text, with just enough structure to perturb it and to reduce it.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use itertools::Itertools;

use crate::data::Domain;
use crate::types::Type;

/// An SSA value. Its number is unique in the program, and text refers to it by that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub(crate) id: usize,
    pub(crate) ty: Type,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.id)
    }
}

/// `%a, %b : A, B`.
pub(crate) fn typed<'a>(values: impl IntoIterator<Item = &'a Value> + Clone) -> String {
    format!("{} : {}", values.clone().into_iter().format(", "), types(values))
}

/// `A, B`.
pub(crate) fn types<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values.into_iter().map(|value| &value.ty).join(", ")
}

/// `%a: A, %b: B`.
pub(crate) fn declared<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values.into_iter().map(|value| format!("{value}: {}", value.ty)).join(", ")
}

/// The numbers of the values that `text` names.
pub(crate) fn mentions(text: &str) -> impl Iterator<Item = usize> {
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    text.split("%v").skip(1).filter_map(number)
}

/// How the floats that an op computes may vary from one correct implementation to another. A number
/// counts the terms that go into one result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rounding {
    #[default]
    Exact,
    /// A maximum or a negation: only the sign of a zero.
    Sign,
    /// A `math` function, whose last bits are free even under `strict`.
    Library(usize),
    Sum(usize),
    /// Distributing it can turn an infinity into a NaN, or the reverse.
    Product(usize),
    /// A convolution. Winograd's algorithm spreads its error to neighbouring results.
    Windows(usize),
}

/// The text of a statement whose region is printed as a function of the values that it captures.
pub(crate) const CALL: &str = "func.call";

#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    pub(crate) results: Vec<Value>,
    /// Up to the first op of its first region.
    pub(crate) text: String,
    pub(crate) regions: Vec<Region>,
    pub(crate) rounding: Rounding,
}

#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) body: Vec<Statement>,
    /// From its closing brace up to the first op of the next region.
    pub(crate) end: String,
}

impl Statement {
    pub(crate) fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub(crate) value: Value,
    pub(crate) domain: Domain,
}

/// It displays as a module with the entry `@main`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// Of every value, by its number.
    pub(crate) types: Vec<Type>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) body: Vec<Statement>,
    pub(crate) results: Vec<Value>,
    /// Whether it may compute what MLIR calls poison, or has an op that upstream cannot run.
    pub(crate) needs_linsat: bool,
}

impl Source {
    pub(crate) fn fresh(&mut self, ty: &Type) -> Value {
        self.types.push(ty.clone());
        self.value(self.types.len() - 1)
    }

    pub(crate) fn value(&self, id: usize) -> Value {
        Value { id, ty: self.types[id].clone() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = || self.arguments.iter().map(|argument| &argument.value);
        let seen = arguments().map(|value| value.id).collect();
        let mut printer = Printer { source: self, seen, callees: String::new() };
        let body = printer.block(&self.body, 1)?;
        let (inputs, results) = (declared(arguments()), types(&self.results));
        write!(f, "{}func.func @main({inputs}) -> ({results}) {{\n{body}", printer.callees)?;
        writeln!(f, "  return {}\n}}", typed(&self.results))
    }
}

struct Printer<'a> {
    source: &'a Source,
    /// The values that have been named so far.
    seen: BTreeSet<usize>,
    callees: String,
}

impl Printer<'_> {
    fn block(&mut self, body: &[Statement], depth: usize) -> Result<String, fmt::Error> {
        let (mut out, indent) = (String::new(), "  ".repeat(depth));
        for statement in body {
            let Statement { results, text, regions, .. } = statement;
            let names = results.iter().join(", ") + if results.is_empty() { "" } else { " = " };
            if text == CALL {
                writeln!(out, "{indent}{names}{}", self.outline(statement)?)?;
            } else {
                writeln!(out, "{indent}{names}{text}")?;
                self.seen.extend(mentions(text));
                for Region { body, end } in regions {
                    writeln!(out, "{}{indent}{end}", self.block(body, depth + 1)?)?;
                    self.seen.extend(mentions(end));
                }
            }
            self.seen.extend(results.iter().map(|value| value.id));
        }
        Ok(out)
    }

    /// Adds the region of `call` to the callees, and returns the op that calls it.
    fn outline(&mut self, call: &Statement) -> Result<String, fmt::Error> {
        let outside = self.seen.clone();
        let body = self.block(&call.regions[0].body, 1)?;
        let captured = mentions(&body).unique().filter(|id| outside.contains(id));
        let captured = captured.map(|id| self.source.value(id)).collect_vec();
        let (name, results) = (format!("@f{}", call.results[0].id), types(&call.results));
        let inputs = declared(&captured);
        writeln!(self.callees, "func.func private {name}({inputs}) -> ({results}) {{\n{body}}}")?;
        let operands = captured.iter().format(", ");
        Ok(format!("{CALL} {name}({operands}) : ({}) -> ({results})", types(&captured)))
    }
}

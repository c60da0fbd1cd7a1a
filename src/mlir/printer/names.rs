//! Choosing a name for each value: its own if it has one, made unique among those in scope.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Attribute, ElementType, Op, Value};
use crate::mlir::lexer;

/// What leaving a scope must take back.
enum Undo {
    Taken(Rc<str>),
    /// A clone of an op may define a value again in an inner scope.
    Bound(Value, Option<Rc<str>>),
}

/// The names in scope, each with its `%`.
#[derive(Default)]
pub(super) struct Names {
    of_value: FxHashMap<Value, Rc<str>>,
    taken: FxHashSet<Rc<str>>,
    log: Vec<Undo>,
    next_number: usize,
    next_argument: usize,
    /// The last suffix given to each name, so that a common name does not search from zero.
    suffixes: FxHashMap<String, usize>,
}

impl Names {
    /// How a use of `value` is written. Broken IR prints too, as that is how it gets debugged.
    pub(super) fn get(&self, value: &Value) -> &str {
        self.of_value.get(value).map_or("%<undefined>", |name| name)
    }

    /// Opens a scope, and returns what [`Self::leave`] needs to close it.
    pub(super) fn enter(&self) -> usize {
        self.log.len()
    }

    pub(super) fn leave(&mut self, scope: usize) {
        for undo in self.log.drain(scope..).rev() {
            match undo {
                Undo::Taken(name) => drop(self.taken.remove(&name)),
                Undo::Bound(value, Some(outer)) => drop(self.of_value.insert(value, outer)),
                Undo::Bound(value, None) => drop(self.of_value.remove(&value)),
            }
        }
    }

    /// Names a block argument, by `hint` if it has no name of its own.
    pub(super) fn define_argument(&mut self, value: &Value, hint: Option<&str>) {
        let name = match value.name().or(hint) {
            Some(name) => self.take(name),
            None => {
                self.next_argument += 1;
                self.take(&format!("arg{}", self.next_argument - 1))
            }
        };
        self.bind(value, name);
    }

    /// Names the results of `op`, and returns what goes before its `=`.
    pub(super) fn define_results(&mut self, op: &Op) -> String {
        let mut heads = Vec::new();
        for group in op.results.chunk_by(|a, b| a.name() == b.name()) {
            let name = match group[0].name().map(str::to_owned).or_else(|| constant_name(op)) {
                Some(name) => self.take(&name),
                None => {
                    self.next_number += 1;
                    format!("%{}", self.next_number - 1).into()
                }
            };
            if let [result] = group {
                heads.push(name.to_string());
                self.bind(result, name);
            } else {
                heads.push(format!("{name}:{}", group.len()));
                for (index, result) in group.iter().enumerate() {
                    self.bind(result, format!("{name}#{index}").into());
                }
            }
        }
        heads.join(", ")
    }

    fn bind(&mut self, value: &Value, name: Rc<str>) {
        let outer = self.of_value.insert(value.clone(), name);
        self.log.push(Undo::Bound(value.clone(), outer));
    }

    /// Reserves a free, well-formed name close to `wanted`. It never clashes with a number.
    fn take(&mut self, wanted: &str) -> Rc<str> {
        let starts_well = wanted.starts_with(|first: char| !first.is_ascii_digit());
        let mut base = String::from(if starts_well { "%" } else { "%_" });
        base.extend(wanted.bytes().map(|b| if lexer::continues_name(b) { b.into() } else { '_' }));
        let mut name: Rc<str> = base.as_str().into();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(base.clone()).and_modify(|n| *n += 1).or_insert(0);
            name = format!("{base}_{suffix}").into();
        }
        self.log.push(Undo::Taken(name.clone()));
        name
    }
}

/// The name that MLIR gives to the result of a constant.
fn constant_name(op: &Op) -> Option<String> {
    if op.name != "arith.constant" {
        return None;
    }
    Some(match op.property("value")? {
        Attribute::Scalar(value) if !value.element().is_float() => match value.element() {
            ElementType::BOOL => (value.bits() == 1).to_string(),
            ElementType::Index => format!("c{value}"),
            element => format!("c{value}_{element}"),
        },
        _ => "cst".to_owned(),
    })
}

//! The names of SSA values: defining them, looking them up and checking their types.
//!
//! A value must be defined earlier in the text than its uses.

use std::mem;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::token::quote;
use crate::error::Position;
use crate::ir::{Mixed, Type, Value};
use crate::{Error, Result};

/// The values in scope, by name and `%`. The results of one op may share a name.
#[derive(Default)]
pub(super) struct Scope<'a> {
    by_name: FxHashMap<&'a str, SmallVec<[Value; 1]>>,
    in_order: Vec<&'a str>,
}

/// A `%name` in the text.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    text: &'a str,
    position: Position,
}

impl<'a> Name<'a> {
    /// A new value of this name. A number is not worth keeping: printing numbers values anew.
    pub(super) fn value(self, ty: Type) -> Value {
        match &self.text[1..] {
            name if name.starts_with(|first: char| first.is_ascii_digit()) => Value::new(ty),
            name => Value::named(ty, name),
        }
    }

    pub(crate) fn with_type(self, ty: Type) -> Argument<'a> {
        Argument { name: self, ty }
    }

    fn error(self, problem: &str) -> Error {
        Error::invalid(format!("{} {problem}", quote(self.text.as_bytes()))).at(self.position)
    }
}

/// An argument of a block that has yet to begin.
pub(crate) struct Argument<'a> {
    name: Name<'a>,
    pub(crate) ty: Type,
}

/// A use of a value, whose written type has yet to be checked.
pub(crate) struct Use<'a> {
    name: Name<'a>,
    pub(crate) value: Value,
}

impl Use<'_> {
    pub(crate) fn of_type(self, written: &Type) -> Result<Value> {
        match self.value.ty() {
            actual if actual == written => Ok(self.value),
            actual => {
                Err(self.name.error(&format!("has type `{actual}`, but is used as `{written}`")))
            }
        }
    }

    /// Checks each of `uses` against its type in a list that starts at `position`.
    pub(crate) fn of_types(
        uses: Vec<Self>,
        types: &[Type],
        position: Position,
    ) -> Result<Vec<Value>> {
        if uses.len() != types.len() {
            let (expected, found) = (uses.len(), types.len());
            let message = format!("expected a type for each of {expected} operands, found {found}");
            return Err(Error::invalid(message).at(position));
        }
        uses.into_iter().zip(types).map(|(operand, ty)| operand.of_type(ty)).collect()
    }
}

impl<'a> Parser<'a> {
    pub(crate) fn value_name(&mut self) -> Result<Name<'a>> {
        let position = self.position();
        Ok(Name { text: self.sigil_name(b'%', "a value such as `%x`")?, position })
    }

    /// `%name: type`.
    pub(crate) fn argument(&mut self) -> Result<Argument<'a>> {
        let name = self.value_name()?;
        self.expect(":")?;
        let argument = name.with_type(self.ty()?);
        self.location()?;
        Ok(argument)
    }

    /// `%name` or `%name#1`.
    pub(crate) fn operand(&mut self) -> Result<Use<'a>> {
        let name = self.value_name()?;
        let result = if self.eat("#") { self.integer()? } else { 0 };
        let values = self.values.by_name.get(name.text);
        let values = values.ok_or_else(|| name.error("is not defined at this point"))?;
        let value = usize::try_from(result).ok().and_then(|result| values.get(result));
        let value = value.ok_or_else(|| name.error(&format!("has no result #{result}")))?;
        Ok(Use { name, value: value.clone() })
    }

    /// Any number of operands, with commas between them.
    pub(crate) fn operands(&mut self) -> Result<Vec<Use<'a>>> {
        if self.peek() == b'%' { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// `%a, %b : f32, i32`.
    pub(crate) fn typed_operands(&mut self) -> Result<Vec<Value>> {
        let uses = self.operands()?;
        let position = self.position();
        let types = if self.eat(":") { self.separated(Self::ty)? } else { Vec::new() };
        Use::of_types(uses, &types, position)
    }

    /// Operands of type `index` between `open` and `close`.
    pub(crate) fn indices(&mut self, open: &str, close: &str) -> Result<Vec<Value>> {
        self.list(open, close, |p| p.operand()?.of_type(&Type::INDEX))
    }

    /// Integers and operands of type `index` between `open` and `close`.
    pub(crate) fn mixed(&mut self, open: &str, close: &str) -> Result<Vec<Mixed>> {
        self.list(open, close, |p| match p.peek() {
            b'%' => p.operand()?.of_type(&Type::INDEX).map(Mixed::Dynamic),
            _ => p.integer().map(Mixed::Static),
        })
    }

    /// `(%argument = %init, ...)`.
    pub(crate) fn assignments(&mut self) -> Result<(Vec<Name<'a>>, Vec<Use<'a>>)> {
        let pairs = self.list("(", ")", |p| {
            let name = p.value_name()?;
            p.expect("=")?;
            Ok((name, p.operand()?))
        })?;
        Ok(pairs.into_iter().unzip())
    }

    pub(super) fn define(&mut self, name: Name<'a>, values: &[Value]) -> Result<()> {
        if self.values.by_name.insert(name.text, values.into()).is_some() {
            return Err(name.error("is defined twice"));
        }
        self.values.in_order.push(name.text);
        Ok(())
    }

    pub(super) fn define_argument(&mut self, Argument { name, ty }: Argument<'a>) -> Result<Value> {
        let value = name.value(ty);
        self.define(name, std::slice::from_ref(&value)).map(|()| value)
    }

    /// Runs `read`, and forgets the values that it defined.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.values.in_order.len();
        let result = read(self);
        for name in self.values.in_order.drain(outer..) {
            self.values.by_name.remove(name);
        }
        result
    }

    /// Runs `read` with no value in scope.
    pub(super) fn isolated<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::take(&mut self.values);
        let result = read(self);
        self.values = outer;
        result
    }
}

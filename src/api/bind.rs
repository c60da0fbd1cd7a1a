//! Turning arguments into constants.

use std::iter;

use itertools::Itertools;

use super::{Options, Program, Signature};
use crate::ir::{Attribute, Builder, Elements, Function, Op, Type, Value};
use crate::{Error, Result, Tensor};

impl Program {
    /// The program whose entry function has constants in the place of some arguments, which are
    /// given by position. It takes the other arguments in their old order.
    ///
    /// Rules then fold what depends on those weights alone, and the back end packs them once. The
    /// tensors are shared, not copied, unless one needs [another type](Signature::conform).
    ///
    /// ```
    /// use linsat::{Options, Program, Tensor};
    ///
    /// let program: Program = "
    ///     func.func @scale(%w: tensor<2xf32>, %x: tensor<2xf32>) -> tensor<2xf32> {
    ///       %y = arith.mulf %w, %x : tensor<2xf32>
    ///       return %y : tensor<2xf32>
    ///     }"
    /// .parse()?;
    /// let options = Options::new();
    /// let bound = program.bind([(0, Tensor::from_f32(&[2], &[2.0, 3.0])?)], &options)?;
    /// let results = bound.interpret(&[Tensor::from_f32(&[2], &[10.0, 10.0])?], &options)?;
    /// assert_eq!(results[0].to_f64(), [20.0, 30.0]);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a position is out of range or given twice, a tensor does not fit its argument, the
    /// argument is a memref, or the program itself calls the entry function.
    pub fn bind(
        &self,
        values: impl IntoIterator<Item = (usize, Tensor)>,
        options: &Options,
    ) -> Result<Self> {
        let (entry, signature) = (self.entry(options)?, self.signature(options)?);
        let values = by_position(values, &signature)?;
        let bound = self.check_uncalled(entry.name).and_then(|()| bound(entry, &values));
        let bound = bound.map_err(|error| self.source.explain(error))?;
        let mut program = self.clone();
        *program.function_mut(entry.name)? = bound;
        Ok(program)
    }

    fn check_uncalled(&self, name: &str) -> Result<()> {
        let is_entry =
            |it: &Attribute| matches!(it, Attribute::Symbol(symbol) if **symbol == *name);
        let uses_entry = |op: &Op| match op.property("text").and_then(Attribute::as_str) {
            Some(text) if op.name == Op::VERBATIM => names_symbol(text, name),
            _ => op.properties.values().any(is_entry),
        };
        let mut user = None;
        for op in &self.module.ops {
            op.walk(&mut |op| user = user.or(uses_entry(op).then_some(op)));
        }
        user.map_or(Ok(()), |op| {
            let message = format!("`@{name}` is used here, so its arguments cannot be bound");
            Err(Error::unsupported(message).at(op.position))
        })
    }
}

/// Whether `text`, which could not be parsed, may refer to the symbol `name`.
fn names_symbol(text: &str, name: &str) -> bool {
    let continues = |next: char| next.is_ascii_alphanumeric() || "_$.".contains(next);
    text.split('@').skip(1).any(|rest| match rest.strip_prefix('"') {
        // An escape could spell any name.
        Some(quoted) => quoted.split('"').next().is_some_and(|it| it == name || it.contains('\\')),
        None => rest.strip_prefix(name).is_some_and(|after| !after.starts_with(continues)),
    })
}

fn by_position(
    values: impl IntoIterator<Item = (usize, Tensor)>,
    signature: &Signature,
) -> Result<Vec<Option<Tensor>>> {
    let mut placed = vec![None; signature.arguments().len()];
    for (at, value) in values {
        let value = signature.conform(at, value)?;
        if placed[at].replace(value).is_some() {
            let name = signature.name();
            return Err(Error::invalid(format!("argument {at} of `@{name}` is bound twice")));
        }
    }
    Ok(placed)
}

/// `function` with each of its arguments for which there is a value defined as that value.
fn bound(function: Function<'_>, values: &[Option<Tensor>]) -> Result<Op> {
    fn unbound<T: Clone>(items: &[T], values: &[Option<Tensor>]) -> Vec<T> {
        let free = iter::zip(items, values).filter(|(_, value)| value.is_none());
        free.map(|(item, _)| item.clone()).collect()
    }
    let ty = Attribute::Signature(unbound(function.inputs, values), function.results.to_vec());
    let mut op = function.op.clone().with("function_type", ty);
    if let Some(Attribute::Array(attributes)) = op.properties.get_mut("arg_attrs") {
        *attributes = unbound(attributes, values);
    }
    let (block, mut b) = (&mut op.regions[0].blocks[0], Builder::at(function.op.position));
    for (argument, value) in iter::zip(&block.arguments, values) {
        value.as_ref().map(|value| define(&mut b, argument, value)).transpose()?;
    }
    let mut head = b.finish(unbound(&block.arguments, values));
    head.ops.append(&mut block.ops);
    *block = head;
    Ok(op)
}

fn define(b: &mut Builder, argument: &Value, value: &Tensor) -> Result<()> {
    let constant = |ty, value| Op::new("arith.constant", [], [ty]).with("value", value);
    let elements = |ty: Type| {
        constant(ty.clone(), Attribute::Elements(Elements { ty, ..Elements::dense(value.clone()) }))
    };
    let op = match argument.ty() {
        ty @ Type::Scalar(_) => constant(ty.clone(), Attribute::Scalar(value.get(0))),
        ty @ Type::Vector(vector) if !vector.scalable.iter().contains(&true) => {
            elements(ty.clone())
        }
        ty if *ty == value.ty() => elements(ty.clone()),
        Type::Tensor(_) => Op::new("tensor.cast", [b.value(elements(value.ty()))], []),
        ty => {
            let message = format!("an argument of type `{ty}` cannot be a constant");
            return Err(Error::unsupported(message).at(b.position));
        }
    };
    b.push(Op { results: vec![argument.clone()], ..op });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_from_a_function_that_is_kept_as_text_counts() {
        let bind = |callee: &str| {
            let text = format!(
                "func.func @f(%x: f32) -> f32 {{ return %x : f32 }}
                func.func private @other(%x: f32) {{ unknown.launch {callee}(%x) with [1] }}"
            );
            let value = Tensor::from_f32(&[], &[1.0])?;
            text.parse::<Program>()?.bind([(0, value)], &Options::new().entry("f"))
        };
        for callee in ["@f", "@\"f\"", "@\"\\66\""] {
            assert!(bind(callee).unwrap_err().message().contains("`@f` is used here"));
        }
        assert!(bind("@f2").is_ok() && bind("@\"g\"").is_ok());
    }
}

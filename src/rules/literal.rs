//! Numbers, scalar ops and element types, as rules spell them.

use std::fmt;

use super::forms::Form;
use crate::Result;
use crate::ir::{Cast, ElementType, FloatPredicate, IntPredicate, Plain, Scalar, ScalarOp};

/// A number that has no type until it meets a tensor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    real: f64,
    /// Its exact value, if it is written as an integer.
    whole: Option<i128>,
}

impl Number {
    pub(super) fn read(form: &Form<'_>) -> Option<Self> {
        let word = form.word()?;
        Some(Self { real: word.parse().ok()?, whole: word.parse().ok() })
    }

    /// The nearest float, or the integer if its type holds it as signed or as unsigned.
    pub(super) fn of_type(self, element: ElementType) -> Option<Scalar> {
        if element.is_float() {
            return Some(Scalar::float(element, self.real));
        }
        let range = -(1 << (element.bits() - 1))..1 << element.bits();
        let whole = self.whole.filter(|whole| range.contains(whole))?;
        Some(Scalar::from_bits(element, whole as u64))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.real.fmt(f)
    }
}

/// The scalar op that `words` start with, as in `addf`, `cmpf ogt` or `extf f64`, and the rest.
pub(super) fn scalar_op<'f, 'a>(
    words: &'f [Form<'a>],
) -> Result<Option<(ScalarOp, &'f [Form<'a>])>> {
    let Some((head, rest)) = words.split_first() else { return Ok(None) };
    let Some(name) = head.word() else { return Ok(None) };
    let names = ["arith", "math"].map(|dialect| format!("{dialect}.{name}"));
    if let Some(op) = names.iter().find_map(|name| Plain::from_name(name)) {
        return Ok(Some((op.into(), rest)));
    }
    let detail = rest.first().and_then(Form::word).unwrap_or_default();
    let (op, what) = match (name, Cast::from_name(&names[0])) {
        ("cmpi", _) => {
            (IntPredicate::from_name(detail).map(ScalarOp::CmpI), "predicate, like `slt`")
        }
        ("cmpf", _) => {
            (FloatPredicate::from_name(detail).map(ScalarOp::CmpF), "predicate, like `olt`")
        }
        (_, Some(cast)) => {
            (element_type(detail).map(|to| ScalarOp::Cast(cast, to)), "result type, like `f32`")
        }
        _ => return Ok(None),
    };
    let op = op.ok_or_else(|| head.error(format!("`{name}` must be followed by its {what}")))?;
    Ok(Some((op, &rest[1..])))
}

pub(super) fn arity(op: ScalarOp) -> usize {
    match op {
        ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _) => op.arity(),
        ScalarOp::CmpI(_) | ScalarOp::CmpF(_) => 2,
        ScalarOp::Cast(..) => 1,
    }
}

fn element_type(name: &str) -> Option<ElementType> {
    use ElementType::*;
    let mut all = [F16, BF16, F32, F64, Index].into_iter().chain((1..=64).map(Int));
    all.find(|element| element.to_string() == name)
}

//! `vector.print`, and numbers as C prints them.

use super::array::for_each_index;
use super::machine::{Datum, Machine, unsupported};
use crate::Result;
use crate::ir::{Attribute, ElementType, Op, Scalar, Tensor};

/// The significant digits of `%g`.
const PRECISION: i32 = 6;

pub(super) fn run(machine: &Machine<'_>, op: &Op) -> Result<()> {
    if let Some(literal) = op.property("stringLiteral") {
        return machine.session.print(literal.as_str().ok_or_else(|| unsupported(op))?.as_bytes());
    }
    let mut text = match op.operands.first().map(|value| machine.datum(value)).transpose()? {
        Some(Datum::Tensor(lanes)) => vector(lanes)?,
        Some(value) => number(value.as_scalar()?),
        None => String::new(),
    };
    text += punctuation(op.require("punctuation", Attribute::as_str)?).unwrap_or_default();
    machine.session.print(text.as_bytes())
}

pub(super) fn punctuation(name: &str) -> Option<&'static str> {
    Some(match name {
        "newline" => "\n",
        "comma" => ", ",
        "open" => "( ",
        "close" => " )",
        _ => return None,
    })
}

fn vector(lanes: &Tensor) -> Result<String> {
    let shape = if lanes.shape().is_empty() { &[1] } else { lanes.shape() };
    let (mut text, mut position) = (String::new(), 0);
    for_each_index(shape, |index| {
        let opened = index.iter().rev().take_while(|&&at| at == 0).count();
        if position > 0 {
            text += &(" )".repeat(opened) + ", ");
        }
        text += &("( ".repeat(opened) + &number(lanes.get(position)));
        position += 1;
        Ok(())
    })?;
    Ok(text + &" )".repeat(shape.len()))
}

/// An `index` is unsigned here.
pub(super) fn number(value: Scalar) -> String {
    match value.element() {
        element if element.is_float() => general(value.to_f64()),
        ElementType::Index => value.bits().to_string(),
        _ => value.to_string(),
    }
}

/// What `%g` makes of `value`.
fn general(value: f64) -> String {
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trim = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{value:.*e}", PRECISION as usize - 1);
    let (digits, exponent) = scientific.split_once('e').expect("`e` formats with an exponent");
    match exponent.parse().expect("an exponent is an integer") {
        exponent @ -4..PRECISION => {
            trim(&format!("{value:.*}", (PRECISION - 1 - exponent) as usize))
        }
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

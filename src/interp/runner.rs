//! The functions of MLIR's runner libraries, which a program declares and does not define.

use std::io::{self, Write};
use std::time::UNIX_EPOCH;

use itertools::Itertools;

use super::array::for_each_index;
use super::buffer::Lifetime;
use super::machine::{Datum, Session};
use super::print;
use super::view::View;
use crate::ir::{ElementType, Function, Scalar, Type};
use crate::{Error, Result};

/// The type that the end of a function's name stands for.
fn element_named(suffix: &str) -> Option<ElementType> {
    Some(match suffix {
        "I8" => ElementType::Int(8),
        "I16" => ElementType::Int(16),
        "I32" => ElementType::I32,
        "I64" => ElementType::I64,
        "U64" | "Ind" => ElementType::Index,
        "F16" => ElementType::F16,
        "BF16" => ElementType::BF16,
        "F32" => ElementType::F32,
        "F64" => ElementType::F64,
        _ => return None,
    })
}

pub(super) fn call(
    session: &Session<'_>,
    function: Function<'_>,
    arguments: Vec<Datum>,
) -> Result<Vec<Datum>> {
    let name = function.name;
    let now = || UNIX_EPOCH.elapsed().unwrap_or_default();
    let text = match (name, &arguments[..], function.results) {
        ("rtclock", [], [Type::Scalar(ElementType::F64)]) => {
            return Ok(vec![Scalar::float(ElementType::F64, now().as_secs_f64()).into()]);
        }
        ("nanoTime", [], &[Type::Scalar(ElementType::I64)]) => {
            return Ok(vec![Scalar::int(ElementType::I64, now().as_nanos() as i64).into()]);
        }
        ("printFlops", [Datum::Scalar(flops)], []) => {
            if !session.is_silent() {
                let written = writeln!(io::stderr(), "{:.6} GFLOPS", flops.to_f64() / 1e9);
                written.map_err(|error| Error::io("cannot print", error))?;
            }
            return Ok(Vec::new());
        }
        (_, _, []) => {
            name.strip_prefix("print").and_then(|what| printed(session, what, &arguments))
        }
        _ => None,
    };
    let unknown = || Error::unsupported(format!("`@{name}` has no body to run"));
    session.print(&text.ok_or_else(unknown)??).map(|()| Vec::new())
}

/// The text of the function whose name is `print` and then `what`, if it takes these `arguments`.
fn printed(session: &Session<'_>, what: &str, arguments: &[Datum]) -> Option<Result<Vec<u8>>> {
    let mut view = match arguments {
        [] => return Some(Ok(print::punctuation(&what.to_lowercase())?.into())),
        [Datum::Scalar(value)] => {
            let element = element_named(what).filter(|it| it.bits() == value.element().bits())?;
            return Some(Ok(print::number(Scalar::from_bits(element, value.bits())).into()));
        }
        [Datum::Tensor(tensor)] => View::sharing(tensor.clone(), Lifetime::Constant),
        [Datum::MemRef(view)] => view.clone(),
        _ => return None,
    };
    let what = what.strip_prefix("Memref")?;
    let (kind, suffix) =
        match (what.strip_prefix("Shape"), what.strip_prefix(&format!("{}d", view.sizes.len()))) {
            (_, Some(suffix)) => ("Memref", suffix),
            (suffix, _) => ("Unranked Memref", suffix.unwrap_or(what)),
        };
    // The name decides what the bytes mean.
    let element = element_named(suffix).filter(|it| it.bytes() == view.element.bytes())?;
    (view.element.number, view.element.lanes) = (element, None);
    let header = format!(
        "{kind} base@ = {:#x} rank = {} offset = {} sizes = [{}] strides = [{}]",
        view.pointer(&session.addresses),
        view.sizes.len(),
        view.offset,
        view.sizes.iter().format(", "),
        view.strides.iter().format(", "),
    );
    Some(match what.starts_with("Shape") {
        true => Ok((header + "\n").into()),
        false => {
            elements(&view).map(|data| [header.as_bytes(), b" data = \n", &data, b"\n"].concat())
        }
    })
}

/// Nested brackets, with a line for each row. An `i8` is a character.
fn elements(view: &View) -> Result<Vec<u8>> {
    let numbers = view.to_tensor()?;
    let rank = view.sizes.len().max(1);
    let (mut text, mut position) = ("[".repeat(rank).into_bytes(), 0);
    for_each_index(&view.sizes, |index| {
        if position > 0 {
            let opened = index.iter().rev().take_while(|&&at| at == 0).count();
            let (close, open, indent) =
                ("]".repeat(opened), "[".repeat(opened), " ".repeat(rank - opened));
            text.extend(
                format!("{close}, {}{indent}{open}", if opened > 0 { "\n" } else { "" }).bytes(),
            );
        }
        match numbers.get(position) {
            value if value.element() == ElementType::Int(8) => text.push(value.bits() as u8),
            value => text.extend(print::number(value).bytes()),
        }
        position += 1;
        Ok(())
    })?;
    text.extend("]".repeat(rank).bytes());
    Ok(text)
}

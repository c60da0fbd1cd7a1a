//! The header that declares an object's plain entry, for C99 and C++.

use itertools::Itertools;

use super::identifier;
use crate::ir::{ElementType, Function, Type};
use crate::llvm::lower::is_plain;
use crate::{Error, Result};

/// The header of an object that exports `function` under `name`.
pub(crate) fn header(function: Function<'_>, name: &str) -> Result<String> {
    if let Some(ty) = function.inputs.iter().chain(function.results).find(|ty| !is_plain(ty)) {
        let message =
            format!("a header cannot declare a `{ty}`, which only MLIR's convention passes");
        return Err(Error::unsupported(message).at(function.op.position));
    }
    let name = identifier(name);
    let values = |types: &[Type], is_result| {
        let value = |(at, ty)| Value::new(ty, at, is_result);
        types.iter().enumerate().map(value).collect_vec()
    };
    let values = [values(function.inputs, false), values(function.results, true)];
    let values = || values.iter().flatten();
    let capitals = name.to_uppercase();
    Ok(format!(
        include_str!("header.h.in"),
        name = name,
        capitals = capitals,
        shapes = values().map(|value| value.constants(&capitals)).join(""),
        parameters = values().map(Value::parameters).join(""),
    ))
}

/// An argument or a result.
struct Value {
    name: String,
    ty: Type,
    is_result: bool,
}

impl Value {
    fn new(ty: &Type, at: usize, is_result: bool) -> Self {
        let name = format!("{}{at}", if is_result { "result" } else { "arg" });
        Self { name, ty: ty.clone(), is_result }
    }

    /// `None` for a scalar.
    fn shape(&self) -> Option<&[Option<u64>]> {
        match &self.ty {
            Type::Tensor(tensor) => Some(&tensor.shape),
            Type::MemRef(memref) => Some(&memref.shape),
            _ => None,
        }
    }

    /// The macros for all that the type fixes of the shape.
    fn constants(&self, prefix: &str) -> String {
        let Some(shape) = self.shape() else { return String::new() };
        let name = self.name.to_uppercase();
        let define = |what: &str, number| format!("#define {prefix}_{name}_{what} {number}\n");
        let size =
            |(axis, size): (usize, &Option<u64>)| Some(define(&format!("SIZE{axis}"), (*size)?));
        let count = shape.iter().try_fold(1, |count: u64, &size| count.checked_mul(size?));
        format!(
            "/* {} */\n{}{}{}\n",
            self.ty,
            define("RANK", shape.len() as u64),
            shape.iter().enumerate().filter_map(size).join(""),
            count.map(|count| define("ELEMENTS", count)).unwrap_or_default(),
        )
    }

    /// One line of the declaration.
    fn parameters(&self) -> String {
        let Self { name, ty, is_result } = self;
        let element = c_type(ty.element().unwrap_or(ElementType::Index));
        let dynamic =
            self.shape().unwrap_or_default().iter().positions(Option::is_none).collect_vec();
        let data = match (is_result, ty) {
            (false, Type::Scalar(_)) => format!("{element} {name}"),
            (false, Type::Tensor(_)) => format!("const {element} *{name}"),
            (true, _) if !dynamic.is_empty() => format!("{element} **{name}"),
            _ => format!("{element} *{name}"),
        };
        let star = if *is_result { "*" } else { "" };
        let sizes =
            dynamic.iter().map(|axis| format!(" int64_t {star}{name}_size{axis},")).join("");
        format!("    {data},{sizes} /* {ty} */\n")
    }
}

/// The type that holds an element. C99 has no floats of 16 bits, so those are their bits.
fn c_type(element: ElementType) -> String {
    let bits = 8 * element.bytes();
    match element {
        ElementType::F32 => "float".to_owned(),
        ElementType::F64 => "double".to_owned(),
        ElementType::BOOL => "bool".to_owned(),
        ElementType::F16 | ElementType::BF16 | ElementType::Unsigned(_) => format!("uint{bits}_t"),
        _ => format!("int{bits}_t"),
    }
}

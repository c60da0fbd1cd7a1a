//! The `func` dialect.

use super::yield_like;
use crate::Result;
use crate::ir::{Attribute, Attributes, Function, Op, Region, Type, Value};
use crate::mlir::parser::Parser;
use crate::mlir::printer::{Printer, Results, Symbol};
use crate::mlir::syntax::{Spelling, Syntax};

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::custom("func.func", read_function, write_function)
            .plain("sym_name sym_visibility function_type arg_attrs res_attrs no_inline"),
        Syntax::new("func.call", "inputs* -> results*", " #callee(%inputs)&attrs : &signature")
            .property("callee", Spelling::Symbol)
            .plain("arg_attrs res_attrs no_inline"),
        Syntax::new("func.constant", "-> result", "&attrs #value : !result")
            .property("value", Spelling::Symbol),
        yield_like("func.return"),
    ]
}

fn read_function(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    if let Some(visibility) = VISIBILITIES.into_iter().find(|keyword| p.eat(keyword)) {
        op.properties.insert("sym_visibility".into(), Attribute::String(visibility.into()));
    }
    op.properties.insert("sym_name".into(), Attribute::String(p.symbol()?.into()));

    let (mut arguments, mut unnamed) = (Vec::new(), 0);
    let inputs = p.list("(", ")", |p| {
        let ty = if unnamed == 0 && (p.peek() == b'%' || !arguments.is_empty()) {
            let argument = p.argument()?;
            let ty = argument.ty.clone();
            arguments.push(argument);
            ty
        } else {
            unnamed += 1;
            p.ty()?
        };
        let attributes = p.dictionary()?;
        p.location()?;
        Ok((ty, attributes))
    })?;
    let results = match p.eat("->") {
        true if p.sees("(") => p.list("(", ")", |p| Ok((p.ty()?, p.dictionary()?)))?,
        true => vec![(p.ty()?, Attributes::new())],
        false => Vec::new(),
    };
    let inputs = keep_attributes(op, "arg_attrs", inputs);
    let results = keep_attributes(op, "res_attrs", results);
    op.properties.insert("function_type".into(), Attribute::Signature(inputs, results));
    p.keyword_attributes(op)?;

    let has_body = p.sees("{");
    let region = if has_body { p.region(arguments)? } else { Region::default() };
    if has_body && region.blocks.is_empty() {
        return Err(op.invalid("has an empty body, which needs at least a `return`"));
    }
    op.regions.push(region);
    Ok(())
}

/// Stores the attributes of some types in the property `name`, if any has some.
fn keep_attributes(op: &mut Op, name: &str, list: Vec<(Type, Attributes)>) -> Vec<Type> {
    let (types, attributes): (_, Vec<_>) = list.into_iter().unzip();
    if attributes.iter().any(|entries| !entries.is_empty()) {
        let dictionaries = attributes.into_iter().map(Attribute::Dictionary).collect();
        op.properties.insert(name.into(), Attribute::Array(dictionaries));
    }
    types
}

fn write_function(p: &mut Printer, op: &Op) -> Option<()> {
    let function = Function::of(op)?;
    let [region] = &op.regions[..] else { return None };
    let entry = region.blocks.first();
    if entry.is_some_and(|entry| !entry.arguments.iter().map(Value::ty).eq(function.inputs)) {
        return None;
    }
    if let Some(visibility) = op.property("sym_visibility") {
        p.put(" ").put(visibility.as_str().filter(|word| VISIBILITIES.contains(word))?);
    }
    p.put(" ").put(Symbol(function.name)).put("(");
    p.separated(function.inputs.iter().enumerate(), |p, (index, ty)| {
        match entry {
            Some(entry) => p.argument(&entry.arguments[index], None),
            None => p.put(ty),
        };
        write_attributes_at(p, op.property("arg_attrs"), index)
    });
    p.put(")");
    if op.property("res_attrs").is_some() {
        p.put(" -> (").separated(function.results.iter().enumerate(), |p, (index, ty)| {
            write_attributes_at(p.put(ty), op.property("res_attrs"), index)
        });
        p.put(")");
    } else if !function.results.is_empty() {
        p.put(" -> ").put(Results(function.results));
    }
    let shown = ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];
    p.attributes(" attributes ", op, &shown);
    if entry.is_some() {
        p.default_dialect("func.").region_after_arguments(op, region);
    }
    Some(())
}

/// Writes the dictionary at `index` of `list`, unless it is empty.
fn write_attributes_at<'p>(
    p: &'p mut Printer,
    list: Option<&Attribute>,
    index: usize,
) -> &'p mut Printer {
    match list.and_then(Attribute::as_array).and_then(|list| list.get(index)) {
        Some(Attribute::Dictionary(entries)) if !entries.is_empty() => {
            p.put(" ").dictionary(entries)
        }
        _ => p,
    }
}

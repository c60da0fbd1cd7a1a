//! The ops of the `bufferization` dialect that join tensors to memrefs.

use super::cast_like;
use crate::Result;
use crate::ir::{Attribute, Op, Type, Value};
use crate::mlir::parser::Parser;
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax};

const FLAGS: [&str; 3] = ["read_only", "restrict", "writable"];

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::custom("bufferization.to_buffer", read_conversion, write_conversion)
            .plain("read_only"),
        Syntax::custom("bufferization.to_tensor", read_conversion, write_conversion)
            .plain("restrict writable"),
        cast_like("bufferization.clone"),
        Syntax::new(
            "bufferization.alloc_tensor",
            "sizes*: index, copy?: result, hint?: index -> result",
            "(%sizes){ copy(%copy)}{ size_hint=%hint}&attrs : !result",
        )
        .plain("memory_space")
        .segmented(),
        Syntax::new("bufferization.dealloc_tensor", "tensor", " %tensor&attrs : !tensor"),
        Syntax::new(
            "bufferization.materialize_in_destination",
            "source, dest -> results*",
            " %source in{ #restrict}{ #writable} %dest&attrs : &signature",
        )
        .property("restrict", Spelling::Flag("restrict"))
        .property("writable", Spelling::Flag("writable")),
    ]
}

/// Before MLIR 20 only the type of the memref was written.
fn read_conversion(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let source = p.operand()?;
    for flag in FLAGS.into_iter().filter(|flag| p.eat(flag)) {
        op.discardable.insert(flag.into(), Attribute::Unit);
    }
    p.attributes(op)?;
    let first = p.expect(":").and_then(|()| p.ty())?;
    let (from, to) = match first.as_memref() {
        Some(memref) if !p.sees("to") => {
            let element = memref.element.as_scalar();
            let element = element.ok_or_else(|| op.invalid("needs a memref of numbers"))?;
            let tensor = Type::tensor(memref.shape.clone(), element);
            if op.name == "bufferization.to_tensor" { (first, tensor) } else { (tensor, first) }
        }
        _ => (first, p.expect("to").and_then(|()| p.ty())?),
    };
    op.operands.push(source.of_type(&from)?);
    op.results.push(Value::new(to));
    Ok(())
}

fn write_conversion(p: &mut Printer, op: &Op) -> Option<()> {
    let ([source], [result]) = (&op.operands[..], &op.results[..]) else { return None };
    p.put(" ").value(source);
    for flag in FLAGS.into_iter().filter(|flag| op.property(flag).is_some()) {
        p.put(" ").put(flag);
    }
    p.attributes(" ", op, &FLAGS).put(" : ").put(source.ty()).put(" to ").put(result.ty());
    Some(())
}

//! The `arith` dialect.

use super::cast_like;
use crate::ir::{Attribute, ElementType, FloatPredicate, IntPredicate, Op, Type, Value};
use crate::mlir::parser::Parser;
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax};
use crate::{Error, Result};

pub(super) const UNARY: &str = "operand: result -> result";
pub(super) const BINARY: &str = "lhs: result, rhs: result -> result";
const CAST: &str = "source -> result";
const COMPARISON: &str = "lhs, rhs: lhs -> result: bool(lhs)";

const FAST_MATH: Spelling = Spelling::Set(
    "arith.fastmath",
    &["none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"],
    ",",
);

const ROUNDING_MODES: [&str; 5] =
    ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];

pub(super) fn with_fastmath(syntax: Syntax) -> Syntax {
    syntax.property("fastmath", FAST_MATH).defaults_to(Attribute::dialect("arith.fastmath", "none"))
}

fn with_overflow(syntax: Syntax) -> Syntax {
    let flags = Spelling::Set("arith.overflow", &["none", "nsw", "nuw"], ", ");
    syntax
        .property("overflowFlags", flags)
        .defaults_to(Attribute::dialect("arith.overflow", "none"))
}

pub(super) fn ops() -> Vec<Syntax> {
    let predicate = |names| Spelling::Numbered(ElementType::I64, names);
    vec![
        Syntax::custom("arith.constant", read_constant, write_constant).plain("value"),
        Syntax::custom("arith.select", read_select, write_select),
        with_fastmath(Syntax::new(
            "arith.negf",
            UNARY,
            " %operand{ fastmath#fastmath}&attrs : !result",
        )),
        with_fastmath(Syntax::new(
            "arith.addf arith.subf arith.mulf arith.divf arith.remf
             arith.maximumf arith.minimumf arith.maxnumf arith.minnumf",
            BINARY,
            " %lhs, %rhs{ fastmath#fastmath}&attrs : !result",
        )),
        with_overflow(Syntax::new(
            "arith.addi arith.subi arith.muli arith.shli",
            BINARY,
            " %lhs, %rhs{ overflow#overflowFlags}&attrs : !result",
        )),
        Syntax::new(
            "arith.divsi arith.divui arith.shrsi arith.shrui",
            BINARY,
            " %lhs, %rhs{ #isExact}&attrs : !result",
        )
        .property("isExact", Spelling::Flag("exact")),
        Syntax::new(
            "arith.remsi arith.remui arith.ceildivsi arith.ceildivui arith.floordivsi
             arith.maxsi arith.maxui arith.minsi arith.minui arith.andi arith.ori arith.xori",
            BINARY,
            " %lhs, %rhs&attrs : !result",
        ),
        Syntax::new(
            "arith.addui_extended",
            "lhs: sum, rhs: sum -> sum, carry",
            " %lhs, %rhs&attrs : !sum, !carry",
        ),
        Syntax::new(
            "arith.mulsi_extended arith.mului_extended",
            "lhs, rhs: lhs -> low: lhs, high: lhs",
            " %lhs, %rhs&attrs : !lhs",
        ),
        Syntax::new("arith.cmpi", COMPARISON, " #predicate, %lhs, %rhs&attrs : !lhs")
            .property("predicate", predicate(IntPredicate::ALL.iter().map(|p| p.name()).collect())),
        with_fastmath(Syntax::new(
            "arith.cmpf",
            COMPARISON,
            " #predicate, %lhs, %rhs{ fastmath#fastmath}&attrs : !lhs",
        ))
        .property("predicate", predicate(FloatPredicate::ALL.iter().map(|p| p.name()).collect())),
        cast_like(
            "arith.extsi arith.extui arith.sitofp arith.uitofp arith.fptosi arith.fptoui
             arith.index_cast arith.index_castui arith.bitcast",
        ),
        with_overflow(Syntax::new(
            "arith.trunci",
            CAST,
            " %source{ overflow#overflowFlags}&attrs : !source to !result",
        )),
        Syntax::new("arith.extf", CAST, " %source{ fastmath#fastmath}&attrs : !source to !result")
            .property("fastmath", FAST_MATH),
        Syntax::new(
            "arith.truncf",
            CAST,
            " %source{ #roundingmode}{ fastmath#fastmath}&attrs : !source to !result",
        )
        .property("roundingmode", Spelling::Numbered(ElementType::I32, ROUNDING_MODES.into()))
        .property("fastmath", FAST_MATH),
    ]
}

fn read_constant(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    p.attributes(op)?;
    let start = p.position();
    let (value, Some(ty)) = p.typed_attribute()? else {
        return Err(Error::invalid("expected a number or `dense<...>`, with its type").at(start));
    };
    op.properties.insert("value".into(), value);
    op.results.push(Value::new(ty));
    Ok(())
}

fn write_constant(p: &mut Printer, op: &Op) -> Option<()> {
    let ([], [result]) = (&op.operands[..], &op.results[..]) else { return None };
    let value = op.property("value")?;
    let gives_the_type = match value {
        Attribute::Scalar(scalar) => result.ty().as_scalar() == Some(scalar.element()),
        Attribute::Elements(elements) => *result.ty() == elements.ty,
        Attribute::Opaque(text) => text.ends_with(&format!(": {}", result.ty())),
        _ => false,
    };
    gives_the_type.then(|| {
        p.attributes(" ", op, &["value"]).put(" ").attribute(value);
    })
}

/// The type of the condition is written first, unless it is `i1`.
fn read_select(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let condition = p.operand()?;
    let on_true = p.expect(",").and_then(|()| p.operand())?;
    let on_false = p.expect(",").and_then(|()| p.operand())?;
    p.attributes(op)?;
    let first = p.expect(":").and_then(|()| p.ty())?;
    let (mask, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::BOOL, first) };
    op.operands = vec![condition.of_type(&mask)?, on_true.of_type(&ty)?, on_false.of_type(&ty)?];
    op.results.push(Value::new(ty));
    Ok(())
}

fn write_select(p: &mut Printer, op: &Op) -> Option<()> {
    let ([condition, choices @ ..], [result]) = (&op.operands[..], &op.results[..]) else {
        return None;
    };
    choices.iter().map(Value::ty).eq([result.ty(); 2]).then_some(())?;
    p.put(" ").values(&op.operands).attributes(" ", op, &[]).put(" : ");
    if *condition.ty() != Type::BOOL {
        p.put(condition.ty()).put(", ");
    }
    p.put(result.ty());
    Some(())
}

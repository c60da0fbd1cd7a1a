//! The `index` dialect. An `index` has 64 bits here, so each op is read as its `arith` twin.

use super::cast_like;
use crate::Result;
use crate::ir::{Attribute, Builder, ElementType, IntPredicate, Op, Scalar};
use crate::mlir::syntax::{Spelling, Syntax};

pub(super) fn ops() -> Vec<Syntax> {
    let ops = [
        Syntax::new(
            "index.add index.sub index.mul index.divs index.divu index.rems index.remu
             index.ceildivs index.ceildivu index.floordivs index.maxs index.maxu index.mins
             index.minu index.shl index.shrs index.shru index.and index.or index.xor",
            "lhs: index, rhs: index -> result: index",
            " %lhs, %rhs&attrs",
        ),
        cast_like("index.casts index.castu"),
        Syntax::new("index.cmp", "a: index, b: index -> result: i1", " #pred(%a, %b)&attrs")
            .property("pred", predicate()),
        Syntax::new("index.constant", "-> result: index", "&attrs #value")
            .property("value", Spelling::Int(ElementType::Index)),
        Syntax::new("index.bool.constant", "-> result: i1", "&attrs #value").plain("value"),
        Syntax::new("index.sizeof", "-> result: index", "&attrs"),
    ];
    ops.into_iter().map(|syntax| syntax.normalize(to_arith)).collect()
}

fn predicate() -> Spelling {
    Spelling::Numbered(ElementType::I64, IntPredicate::ALL.iter().map(|p| p.name()).collect())
}

fn to_arith(op: &mut Op, _: &mut Builder) -> Result<()> {
    op.name = match &op.name["index.".len()..] {
        "casts" => "arith.index_cast".into(),
        "castu" => "arith.index_castui".into(),
        "constant" | "bool.constant" => "arith.constant".into(),
        "sizeof" => {
            op.properties.insert("value".into(), Attribute::Scalar(Scalar::index(64)));
            "arith.constant".into()
        }
        "cmp" => {
            // Generic syntax has `#index<cmp_predicate eq>`.
            let number = op.require("pred", |predicate| match predicate.as_str() {
                Some(text) => Some(IntPredicate::from_name(text.rsplit(' ').next()?)? as i64),
                None => predicate.as_int(),
            })?;
            op.properties.remove("pred");
            op.properties.insert("predicate".into(), Attribute::int(number));
            "arith.cmpi".into()
        }
        name => format!("arith.{name}i").into(),
    };
    Ok(())
}

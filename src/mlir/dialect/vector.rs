//! The `vector` dialect.

use std::sync::Arc;

use super::arith::with_fastmath;
use super::linalg::rank;
use super::{cast_like, last_block, yield_like};
use crate::Result;
use crate::ir::{
    AffineExpr, AffineMap, Attribute, Builder, ElementType, Mixed, Op, Scalar, Type, Value,
    VectorType,
};
use crate::mlir::parser::{Parser, element_of};
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax, are_indices};

/// The most lanes of a vector whose op is spelled out lane by lane in memory but not in the text.
pub(super) const MAX_UNROLLED_LANES: u64 = 1 << 12;

const KIND: Spelling = Spelling::Enum(
    "vector.kind",
    &[
        "add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor",
        "minimumf", "maximumf", "minf", "maxf",
    ],
);

const PUNCTUATION: Spelling =
    Spelling::Enum("vector.punctuation", &["no_punctuation", "newline", "comma", "open", "close"]);

pub(super) fn ops() -> Vec<Syntax> {
    let mut ops = vec![
        Syntax::new("vector.step", "-> result", "&attrs : !result"),
        Syntax::new("vector.vscale", "-> result: index", "&attrs"),
        Syntax::new("vector.create_mask", "sizes*: index -> result", " %sizes&attrs : !result"),
        Syntax::new("vector.constant_mask", "-> result", " #mask_dim_sizes&attrs : !result")
            .property("mask_dim_sizes", Spelling::Ints),
        Syntax::new(
            "vector.mask",
            "mask, passthru? -> results*",
            " %mask{, %passthru}&region&attrs : !mask&arrow",
        )
        .normalize(yield_masked_results),
        yield_like("vector.yield"),
        Syntax::new(
            "vector.print",
            "source?",
            "{ %source : !source}{ str #stringLiteral}{ punctuation #punctuation}\
             {~str #stringLiteral}&attrs",
        )
        .plain("stringLiteral")
        .property("punctuation", PUNCTUATION)
        .defaults_to(Attribute::dialect("vector.punctuation", "newline")),
    ];
    ops.extend(memory_ops());
    ops.extend(rearranging_ops());
    ops.extend(arithmetic_ops());
    ops
}

fn memory_ops() -> Vec<Syntax> {
    let transfer = |syntax: Syntax| {
        let syntax = syntax.plain("permutation_map").defaults_by(minor_identity);
        syntax.plain("in_bounds").defaults_by(nothing_in_bounds).segmented()
    };
    vec![
        Syntax::new(
            "vector.load",
            "base, indices*: index -> result",
            " %base[%indices]&attrs : !base, !result",
        )
        .plain("nontemporal alignment"),
        Syntax::new(
            "vector.store",
            "value, base, indices*: index",
            " %value, %base[%indices]&attrs : !base, !value",
        )
        .plain("nontemporal alignment"),
        Syntax::new(
            "vector.maskedload vector.expandload",
            "base, indices*: index, mask, passthru -> result",
            " %base[%indices], %mask, %passthru&attrs : !base, !mask, !passthru into !result",
        )
        .plain("alignment"),
        Syntax::new(
            "vector.maskedstore vector.compressstore",
            "base, indices*: index, mask, value",
            " %base[%indices], %mask, %value&attrs : !base, !mask, !value",
        )
        .plain("alignment"),
        Syntax::new(
            "vector.gather",
            "base, offsets*: index, indices, mask, passthru -> result",
            " %base[%offsets] [%indices], %mask, %passthru&attrs \
             : !base, !indices, !mask, !passthru into !result",
        )
        .plain("alignment"),
        Syntax::new(
            "vector.scatter",
            "base, offsets*: index, indices, mask, value -> result?",
            " %base[%offsets] [%indices], %mask, %value&attrs \
             : !base, !indices, !mask, !value{ -> !result}",
        )
        .plain("alignment"),
        transfer(Syntax::new(
            "vector.transfer_read",
            "base, indices*: index, padding: element(base), mask? -> result",
            " %base[%indices], %padding{, %mask}&attrs : !base, !result",
        )),
        transfer(Syntax::new(
            "vector.transfer_write",
            "value, base, indices*: index, mask? -> results*: tensors(base)",
            " %value, %base[%indices]{, %mask}&attrs : !value, !base",
        )),
    ]
}

fn rearranging_ops() -> Vec<Syntax> {
    vec![
        cast_like("vector.broadcast vector.bitcast vector.shape_cast vector.type_cast"),
        cast_like("vector.extract_strided_slice").plain("offsets sizes strides"),
        Syntax::new(
            "vector.insert_strided_slice",
            "value, dest -> result: dest",
            " %value, %dest&attrs : !value into !dest",
        )
        .plain("offsets strides"),
        Syntax::custom("vector.extract", read_extract, write_extract).plain("static_position"),
        Syntax::new(
            "vector.scalable.extract",
            "source -> result",
            " %source[#pos]&attrs : !result from !source",
        )
        .property("pos", Spelling::Int(ElementType::I64)),
        Syntax::new(
            "vector.scalable.insert",
            "value, dest -> result: dest",
            " %value, %dest[#pos]&attrs : !value into !dest",
        )
        .property("pos", Spelling::Int(ElementType::I64)),
        Syntax::new(
            "vector.insert",
            "value, dest, position* -> result: dest",
            " %value, %dest #static_position&attrs : !value into !dest",
        )
        .property("static_position", Spelling::Mixed("position")),
        Syntax::new("vector.shuffle", "a, b -> result", " %a, %b #mask&attrs : !a, !b")
            .property("mask", Spelling::Ints)
            .infer(shuffled_type),
        Syntax::new(
            "vector.transpose",
            "source -> result",
            " %source, #permutation&attrs : !source to !result",
        )
        .property("permutation", Spelling::Ints),
        Syntax::new("vector.interleave", "a, b: a -> result", " %a, %b&attrs : !a -> !result"),
        Syntax::new(
            "vector.deinterleave",
            "source -> even, odd: even",
            " %source&attrs : !source -> !even",
        ),
        Syntax::new("vector.to_elements", "source -> lanes*", " %source&attrs : !source")
            .infer(lane_types),
    ]
}

fn arithmetic_ops() -> Vec<Syntax> {
    let adding = |syntax: Syntax| {
        syntax.property("kind", KIND).defaults_to(Attribute::dialect("vector.kind", "add"))
    };
    let combining = [
        with_fastmath(Syntax::new(
            "vector.reduction",
            "source, acc?: result -> result",
            " #kind, %source{, %acc}{ fastmath#fastmath}&attrs : !source into !result",
        ))
        .property("kind", KIND),
        Syntax::new(
            "vector.multi_reduction",
            "source, acc: result -> result",
            " #kind, %source, %acc&attrs #reduction_dims : !source to !result",
        )
        .property("kind", KIND)
        .property("reduction_dims", Spelling::Ints),
        Syntax::new(
            "vector.scan",
            "source, initial -> result: source, total: initial",
            " #kind, %source, %initial&attrs : !source, !initial",
        )
        .property("kind", KIND)
        .plain("inclusive reduction_dim"),
        adding(Syntax::new(
            "vector.contract",
            "lhs, rhs, acc: result -> result",
            "&traits %lhs, %rhs, %acc{~&attrs} : !lhs, !rhs into !result",
        ))
        .plain("indexing_maps")
        .property("iterator_types", Spelling::Strings("vector.iterator_type")),
        adding(Syntax::new(
            "vector.outerproduct",
            "lhs, rhs, acc? -> result",
            " %lhs, %rhs{, %acc}&attrs : !lhs, !rhs",
        ))
        .infer(outer_product_type),
    ];
    let fma = Syntax::new("vector.fma", "a, b: a, c: a -> result: a", " %a, %b, %c&attrs : !a");
    combining.into_iter().map(|syntax| syntax.normalize(rename_kind)).chain([fma]).collect()
}

/// MLIR 18 renamed the two kinds that skip a NaN.
fn rename_kind(op: &mut Op, _: &mut Builder) -> Result<()> {
    let kind = match op.property("kind").and_then(Attribute::as_str) {
        Some("minf") => "minnumf",
        Some("maxf") => "maxnumf",
        _ => return Ok(()),
    };
    op.properties.insert("kind".into(), Attribute::dialect("vector.kind", kind));
    Ok(())
}

/// Before MLIR 18 only the type of the source was written.
fn read_extract(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let source = p.operand()?;
    let position = p.mixed("[", "]")?;
    p.attributes(op)?;
    let first = p.expect(":").and_then(|()| p.ty())?;
    let (from, result) = match first.as_vector() {
        Some(vector) if !p.sees("from") => (first.clone(), vector.inner(position.len())),
        _ => (p.expect("from").and_then(|()| p.ty())?, first),
    };
    let (numbers, dynamic) = Mixed::split(&position);
    op.properties.insert("static_position".into(), numbers);
    op.operands.push(source.of_type(&from)?);
    op.operands.extend(dynamic);
    op.results.push(Value::new(result));
    Ok(())
}

fn write_extract(p: &mut Printer, op: &Op) -> Option<()> {
    let ([source, dynamic @ ..], [result]) = (&op.operands[..], &op.results[..]) else {
        return None;
    };
    let position = op.mixed("static_position", dynamic).ok().filter(|_| are_indices(dynamic))?;
    p.put(" ").value(source).put("[").mixed(&position).put("]");
    p.attributes(" ", op, &["static_position"]);
    p.put(" : ").put(result.ty()).put(" from ").put(source.ty());
    Some(())
}

fn shuffled_type(op: &Op) -> Option<Vec<Type>> {
    let source = op.operands.first()?.ty().as_vector()?;
    let rows = op.property("mask")?.as_ints().filter(|mask| !mask.is_empty())?.len() as u64;
    let shape: Vec<_> = [rows].into_iter().chain(source.shape.iter().skip(1).copied()).collect();
    Some(vec![Type::vector(shape, source.element)])
}

fn lane_types(op: &Op) -> Option<Vec<Type>> {
    let source = op.operands.first()?.ty().as_vector()?;
    let lanes = source.shape.iter().try_fold(1_u64, |lanes, &size| lanes.checked_mul(size))?;
    (lanes <= MAX_UNROLLED_LANES).then(|| vec![source.element.into(); lanes as usize])
}

fn outer_product_type(op: &Op) -> Option<Vec<Type>> {
    let mut product = VectorType::clone(op.operands.first()?.ty().as_vector()?);
    if let Some(rhs) = op.operands.get(1)?.ty().as_vector() {
        product.shape.extend(&rhs.shape);
        product.scalable.extend(&rhs.scalable);
    }
    Some(vec![Type::Vector(Arc::new(product))])
}

/// The map of a transfer along the last axes of its base.
fn minor_identity(op: &Op) -> Option<Attribute> {
    let (vector, base) = match &*op.name {
        "vector.transfer_read" => (op.results.first()?, op.operands.first()?),
        _ => (op.operands.first()?, op.operands.get(1)?),
    };
    let (vector, dims) = (vector.ty().as_vector()?, rank(base.ty())?);
    if dims == 0 && vector.shape == [1] {
        let results = vec![AffineExpr::Constant(0)];
        return Some(Attribute::Map(AffineMap { dims, symbols: 0, results }));
    }
    let element_rank = element_of(base.ty())?.as_vector().map_or(0, |element| element.shape.len());
    let first = dims.checked_sub(vector.shape.len().checked_sub(element_rank)?)?;
    Some(Attribute::Map(AffineMap::projection(dims, first..dims)))
}

fn nothing_in_bounds(op: &Op) -> Option<Attribute> {
    let axes = op.property("permutation_map")?.as_map()?.results.len();
    Some(Attribute::Array(vec![Attribute::Scalar(Scalar::bool(false)); axes]))
}

/// Adds the terminator that passes on the results of the masked op, if it was left out.
fn yield_masked_results(op: &mut Op, _: &mut Builder) -> Result<()> {
    for region in &mut op.regions {
        let block = last_block(region);
        if block.ops.last().is_none_or(|last| last.name != "vector.yield") {
            let results = block.ops.last().map_or(Vec::new(), |masked| masked.results.clone());
            block.ops.push(Op { position: op.position, ..Op::new("vector.yield", results, []) });
        }
    }
    Ok(())
}

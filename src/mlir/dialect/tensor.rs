//! The `tensor` dialect, and the syntax that `memref` shares with it.

use super::cast_like;
use crate::Result;
use crate::ir::{Attribute, Builder, ElementType, Mixed, Op, Plain, Scalar, Type};
use crate::mlir::syntax::{Spelling, Syntax};

/// Declares the properties of an op with the operand groups `offsets`, `sizes` and `strides`.
pub(super) fn with_slice(syntax: Syntax) -> Syntax {
    syntax
        .property("static_offsets", Spelling::Mixed("offsets"))
        .property("static_sizes", Spelling::Mixed("sizes"))
        .property("static_strides", Spelling::Mixed("strides"))
        .segmented()
}

pub(super) fn ops() -> Vec<Syntax> {
    const INSERT_SLICE: &str = " %source into %dest#static_offsets #static_sizes #static_strides\
                                &attrs : !source into !dest";
    vec![
        cast_like("tensor.cast tensor.bitcast"),
        Syntax::new("tensor.empty", "sizes*: index -> result", "(%sizes)&attrs : !result"),
        Syntax::new(
            "tensor.dim memref.dim",
            "source, axis: index -> size: index",
            "&attrs %source, %axis : !source",
        ),
        Syntax::new("tensor.rank memref.rank", "source -> rank: index", " %source&attrs : !source"),
        Syntax::new(
            "tensor.extract",
            "source, indices*: index -> result: element(source)",
            " %source[%indices]&attrs : !source",
        ),
        Syntax::new(
            "tensor.insert",
            "scalar: element(dest), dest, indices*: index -> result: dest",
            " %scalar into %dest[%indices]&attrs : !dest",
        ),
        Syntax::new(
            "tensor.from_elements vector.from_elements",
            "elements*: element(result) -> result",
            "{ %elements}&attrs : !result",
        ),
        Syntax::new(
            "tensor.splat",
            "value: element(result), sizes*: index -> result",
            " %value{[%sizes]}&attrs : !result",
        ),
        Syntax::new(
            "tensor.generate",
            "sizes*: index -> result",
            "{ %sizes}&region&attrs : !result",
        ),
        Syntax::new("tensor.yield", "value", " %value&attrs : !value"),
        Syntax::new("tensor.concat", "inputs* -> result", " dim(#dim) %inputs&attrs : &signature")
            .property("dim", Spelling::Int(ElementType::I64)),
        Syntax::new(
            "tensor.reshape memref.reshape",
            "source, shape -> result",
            " %source(%shape)&attrs : &signature",
        ),
        Syntax::new(
            "tensor.collapse_shape memref.collapse_shape",
            "source -> result",
            " %source #reassociation&attrs : !source into !result",
        )
        .plain("reassociation"),
        Syntax::new(
            "tensor.expand_shape memref.expand_shape",
            "source, sizes* -> result",
            " %source #reassociation{ output_shape #static_output_shape}&attrs \
             : !source into !result",
        )
        .plain("reassociation")
        .property("static_output_shape", Spelling::Mixed("sizes"))
        .normalize(add_output_shape),
        with_slice(Syntax::new(
            "tensor.extract_slice memref.subview",
            "source, offsets*, sizes*, strides* -> result",
            " %source#static_offsets #static_sizes #static_strides&attrs : !source to !result",
        )),
        with_slice(Syntax::new(
            "tensor.insert_slice",
            "source, dest, offsets*, sizes*, strides* -> result: dest",
            INSERT_SLICE,
        )),
        with_slice(Syntax::new(
            "tensor.parallel_insert_slice",
            "source, dest, offsets*, sizes*, strides*",
            INSERT_SLICE,
        )),
        Syntax::new(
            "tensor.pad",
            "source, low*, high* -> result",
            " %source{ #nofold} low#static_low high#static_high&region&attrs : !source to !result",
        )
        .property("nofold", Spelling::Flag("nofold"))
        .property("static_low", Spelling::Mixed("low"))
        .property("static_high", Spelling::Mixed("high"))
        .segmented(),
        Syntax::new(
            "tensor.gather",
            "source, indices -> result",
            " %source[%indices] gather_dims(#gather_dims){ #unique}&attrs : &signature",
        )
        .property("gather_dims", Spelling::Ints)
        .property("unique", Spelling::Flag("unique")),
        Syntax::new(
            "tensor.scatter",
            "source, dest, indices -> result",
            " %source into %dest[%indices] scatter_dims(#scatter_dims){ #unique}&attrs \
             : &signature",
        )
        .property("scatter_dims", Spelling::Ints)
        .property("unique", Spelling::Flag("unique")),
    ]
}

/// Works out the sizes of an `expand_shape` from before MLIR 19, which did not list them.
fn add_output_shape(op: &mut Op, before: &mut Builder) -> Result<()> {
    if op.property("static_output_shape").is_some() {
        return Ok(());
    }
    let missing = || op.invalid("needs an `output_shape`");
    let ([source], [result]) = (&op.operands[..], &op.results[..]) else { return Err(missing()) };
    let (shape, dim) = match result.ty() {
        Type::Tensor(tensor) => (&tensor.shape, "tensor.dim"),
        Type::MemRef(memref) => (&memref.shape, "memref.dim"),
        _ => return Err(missing()),
    };
    let groups: Vec<_> = op.require("reassociation", |groups| {
        groups.as_array()?.iter().map(Attribute::as_ints).collect::<Option<_>>()
    })?;
    let mut sizes = Vec::new();
    for (axis, &size) in (0..).zip(shape) {
        if let Some(size) = size {
            sizes.push(Mixed::Static(size as i64));
            continue;
        }
        // The one dynamic size of a group is what the static ones leave of the source's.
        let group = groups.iter().position(|group| group.contains(&axis)).ok_or_else(missing)?;
        let mut others = groups[group].iter().filter(|&&other| other != axis);
        let known = others.try_fold(1_i64, |product, &other| {
            product.checked_mul((*shape.get(usize::try_from(other).ok()?)?)? as i64)
        });
        let known = before.constant(Scalar::index(known.ok_or_else(missing)?));
        let group = before.constant(Scalar::index(group as i64));
        let whole = before.value(Op::new(dim, [source.clone(), group], [Type::INDEX]));
        sizes.push(Mixed::Dynamic(before.apply(Plain::DivUI, &[whole, known])));
    }
    let (numbers, operands) = Mixed::split(&sizes);
    op.operands.extend(operands);
    op.properties.insert("static_output_shape".into(), numbers);
    Ok(())
}

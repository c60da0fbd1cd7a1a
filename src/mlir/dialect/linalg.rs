//! The `linalg` dialect.

use super::{complete, yield_like};
use crate::Result;
use crate::ir::{AffineMap, Attribute, Block, Builder, ElementType, Op, Region, Type, Value};
use crate::mlir::parser::{Parser, element_of};
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Spelling, Syntax};

const STRUCTURED: &str = "inputs*, outputs* -> results*";

/// The text of a structured op: its operands between `$head` and `$tail`.
macro_rules! ins_outs {
    ($head:literal, $tail:literal) => {
        concat!($head, "{ ins(%inputs : !inputs)}{ outs(%outputs : !outputs)}", $tail)
    };
}

/// The tile and filter sizes of the Winograd transforms, in the order of MLIR's numbering.
const WINOGRAD_SIZES: [&str; 3] = ["F_2_3", "F_4_3", "F_2_5"];

const WINDOWED: &str = "
    linalg.conv_1d_ncw_fcw linalg.conv_1d_nwc_wcf
    linalg.conv_2d_nchw_fchw linalg.conv_2d_nchw_fchw_q linalg.conv_2d_ngchw_fgchw
    linalg.conv_2d_ngchw_gfchw linalg.conv_2d_ngchw_gfchw_q
    linalg.conv_2d_nhwc_fhwc linalg.conv_2d_nhwc_fhwc_q
    linalg.conv_2d_nhwc_hwcf linalg.conv_2d_nhwc_hwcf_q
    linalg.conv_2d_nhwgc_gfhwc linalg.conv_2d_nhwgc_gfhwc_q
    linalg.conv_3d_ncdhw_fcdhw linalg.conv_3d_ndhwc_dhwcf linalg.conv_3d_ndhwc_dhwcf_q
    linalg.depthwise_conv_1d_ncw_cw linalg.depthwise_conv_1d_nwc_wc
    linalg.depthwise_conv_1d_nwc_wcm linalg.depthwise_conv_2d_nchw_chw
    linalg.depthwise_conv_2d_nhwc_hwc linalg.depthwise_conv_2d_nhwc_hwc_q
    linalg.depthwise_conv_2d_nhwc_hwcm linalg.depthwise_conv_2d_nhwc_hwcm_q
    linalg.depthwise_conv_3d_ncdhw_cdhw linalg.depthwise_conv_3d_ndhwc_dhwc
    linalg.depthwise_conv_3d_ndhwc_dhwcm
    linalg.pooling_ncw_max linalg.pooling_ncw_sum linalg.pooling_nchw_max linalg.pooling_nchw_sum
    linalg.pooling_nwc_max linalg.pooling_nwc_min linalg.pooling_nwc_sum
    linalg.pooling_nwc_max_unsigned linalg.pooling_nwc_min_unsigned
    linalg.pooling_nhwc_max linalg.pooling_nhwc_min linalg.pooling_nhwc_sum
    linalg.pooling_nhwc_max_unsigned linalg.pooling_nhwc_min_unsigned
    linalg.pooling_ndhwc_max linalg.pooling_ndhwc_min linalg.pooling_ndhwc_sum";

const WITHOUT_PROPERTIES: &str = "
    linalg.fill linalg.fill_rng_2d
    linalg.abs linalg.ceil linalg.erf linalg.exp linalg.floor linalg.log linalg.negf
    linalg.reciprocal linalg.round linalg.rsqrt linalg.sqrt linalg.square linalg.tanh
    linalg.add linalg.sub linalg.mul linalg.div linalg.div_unsigned linalg.max linalg.min
    linalg.powf linalg.select
    linalg.dot linalg.matvec linalg.vecmat linalg.batch_matvec linalg.batch_vecmat
    linalg.mmt4d linalg.batch_mmt4d linalg.quantized_matmul linalg.quantized_batch_matmul
    linalg.conv_1d linalg.conv_2d linalg.conv_3d";

/// The syntax of ops whose body follows from their name.
pub(super) fn named(names: &'static str) -> Syntax {
    named_with(names, ins_outs!("&attrs", "{~&attrs}&arrow"))
}

fn named_with(names: &'static str, text: &'static str) -> Syntax {
    Syntax::new(names, STRUCTURED, text).segmented().normalize(drop_body)
}

/// An op that takes `indexing_maps`, which MLIR 20 wrote last.
fn contraction(name: &'static str) -> Syntax {
    let text = ins_outs!(
        "{ indexing_maps = #indexing_maps}&attrs",
        "{~&attrs}&arrow{~indexing_maps = #indexing_maps}"
    );
    named_with(name, text).plain("cast indexing_maps")
}

/// `indexing_maps` in which each operand picks some of the `loops`.
pub(super) fn projections(loops: usize, operands: &[&[usize]]) -> Attribute {
    Attribute::maps(operands.iter().map(|dims| AffineMap::projection(loops, dims.iter().copied())))
}

pub(super) fn ops() -> Vec<Syntax> {
    let mut ops = vec![
        Syntax::new(
            "linalg.generic",
            STRUCTURED,
            ins_outs!("&traits", "{~attrs = &attrs}&region&arrow"),
        )
        .plain("indexing_maps doc library_call")
        .property("iterator_types", Spelling::Strings("linalg.iterator_type"))
        .segmented(),
        yield_like("linalg.yield"),
        Syntax::new("linalg.index", "-> result", " #dim&attrs : !result")
            .property("dim", Spelling::Int(ElementType::I64)),
        Syntax::custom("linalg.map", read_with_payload, write_with_payload).normalize(add_init),
        Syntax::custom("linalg.reduce", read_with_payload, write_with_payload).plain("dimensions"),
        Syntax::new(
            "linalg.softmax",
            "input, output -> results*",
            "&attrs dimension(#dimension) ins(%input : !input) outs(%output : !output)&arrow",
        )
        .property("dimension", Spelling::Int(ElementType::I64)),
        Syntax::new(
            "linalg.winograd_filter_transform linalg.winograd_input_transform
             linalg.winograd_output_transform",
            "input, output -> result",
            "&attrs fmr(#fmr) ins(%input : !input) outs(%output : !output) -> !result",
        )
        .property("fmr", Spelling::Numbered(ElementType::I32, WINOGRAD_SIZES.into())),
    ];
    ops.extend(named_ops());
    ops.extend(packing_ops());
    ops
}

fn named_ops() -> [Syntax; 10] {
    const ONE_INPUT: &str = "input, init -> results*: tensors(init)";
    [
        named(WITHOUT_PROPERTIES),
        named(WINDOWED).plain("strides dilations"),
        named("linalg.copy").plain("cast"),
        contraction("linalg.contract"),
        contraction("linalg.matmul").defaults_to(projections(3, &[&[0, 2], &[2, 1], &[0, 1]])),
        contraction("linalg.batch_matmul")
            .defaults_to(projections(4, &[&[0, 1, 3], &[0, 3, 2], &[0, 1, 2]])),
        contraction("linalg.batch_reduce_matmul")
            .defaults_to(projections(4, &[&[0, 1, 3], &[0, 3, 2], &[1, 2]])),
        named_with(
            "linalg.elementwise",
            ins_outs!(" kind=#kind{ indexing_maps = #indexing_maps}&attrs", "{~&attrs}&arrow"),
        )
        .plain("kind indexing_maps")
        .defaults_by(identity_maps),
        Syntax::new(
            "linalg.transpose",
            ONE_INPUT,
            "{~&attrs} ins(%input : !input) outs(%init : !init) permutation = #permutation&attrs",
        )
        .property("permutation", Spelling::Ints)
        .normalize(drop_body),
        Syntax::new(
            "linalg.broadcast",
            ONE_INPUT,
            "{~&attrs} ins(%input : !input) outs(%init : !init) dimensions = #dimensions&attrs",
        )
        .property("dimensions", Spelling::Ints)
        .normalize(drop_body),
    ]
}

fn packing_ops() -> [Syntax; 2] {
    [
        Syntax::new(
            "linalg.pack",
            "source, dest, padding?, tiles* -> results*: tensors(dest)",
            " %source{ padding_value(%padding : !padding)}{ outer_dims_perm = #outer_dims_perm} \
             inner_dims_pos = #inner_dims_pos inner_tiles = #static_inner_tiles \
             into %dest&attrs : !source -> !dest",
        )
        .segmented(),
        Syntax::new(
            "linalg.unpack",
            "source, dest, tiles* -> results*: tensors(dest)",
            " %source{ outer_dims_perm = #outer_dims_perm} \
             inner_dims_pos = #inner_dims_pos inner_tiles = #static_inner_tiles \
             into %dest&attrs : !source -> !dest",
        ),
    ]
    .map(|syntax| {
        syntax
            .property("outer_dims_perm", Spelling::Ints)
            .property("inner_dims_pos", Spelling::Ints)
            .property("static_inner_tiles", Spelling::Mixed("tiles"))
    })
}

/// Forgets what generic syntax spells out about a named op, since the name implies it.
fn drop_body(op: &mut Op, _: &mut Builder) -> Result<()> {
    op.regions.clear();
    op.discardable.remove("linalg.memoized_indexing_maps");
    Ok(())
}

/// The number of axes of a tensor or memref. A scalar has none.
pub(super) fn rank(ty: &Type) -> Option<usize> {
    ty.as_scalar().map(|_| 0).or(ty.sizes().map(<[_]>::len))
}

fn identity_maps(op: &Op) -> Option<Attribute> {
    let identity = Attribute::Map(AffineMap::identity(rank(op.operands.last()?.ty())?));
    Some(Attribute::Array(vec![identity; op.operands.len()]))
}

/// How many operands of `op` are inputs, if its body takes an element of each operand.
pub(crate) fn payload_inputs(op: &Op) -> Option<usize> {
    match &*op.name {
        "linalg.generic" => op.segments().ok().map(|[inputs, _]| inputs.len()),
        "linalg.map" => op.operands.len().checked_sub(1),
        "linalg.reduce" => Some(op.operands.len() / 2),
        _ => None,
    }
}

fn element_argument(operand: &Value) -> Value {
    Value::new(element_of(operand.ty()).unwrap_or_else(|| operand.ty().clone()))
}

/// Before MLIR 22, the body of a `linalg.map` took no element of the init.
fn add_init(op: &mut Op, _: &mut Builder) -> Result<()> {
    if let Some((init, inputs)) = op.operands.split_last()
        && let Some(body) = op.regions.first_mut().and_then(|region| region.blocks.first_mut())
        && body.arguments.len() == inputs.len()
    {
        body.arguments.push(element_argument(init));
    }
    Ok(())
}

/// The operands of the one op in a short form: a map's inputs, or a reduction's init and inputs.
fn payload_operands(op: &Op, arguments: &[Value]) -> Option<Vec<Value>> {
    let (init, inputs) = arguments.split_last()?;
    let init = (op.name == "linalg.reduce").then_some(init);
    Some(init.into_iter().chain(inputs).cloned().collect())
}

/// `linalg.map` and `linalg.reduce`, with a body or with just the name of the op in it.
fn read_with_payload(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let mut payload = None;
    if p.eat("{") {
        let name = p.op_name()?;
        payload = Some(Op { discardable: p.dictionary()?, ..Op::new(name, [], []) });
        p.expect("}")?;
    }
    for keyword in ["ins", "outs"] {
        if keyword == "outs" || p.sees(keyword) {
            p.expect(keyword).and_then(|()| p.expect("("))?;
            let operands = p.typed_operands()?;
            p.expect(")")?;
            if keyword == "outs" {
                let tensors = operands.iter().filter(|init| init.ty().as_memref().is_none());
                op.results = tensors.map(|init| Value::new(init.ty().clone())).collect();
            }
            op.operands.extend(operands);
        }
    }
    if op.name == "linalg.reduce" {
        p.expect("dimensions").and_then(|()| p.expect("="))?;
        let dimensions = Attribute::ints(p.list("[", "]", Parser::integer)?);
        op.properties.insert("dimensions".into(), dimensions);
    }
    p.attributes(op)?;
    let region = match payload {
        Some(payload) => Region { blocks: vec![short_body(op, payload)?] },
        None => {
            let arguments = p.list("(", ")", Parser::argument)?;
            p.region(arguments)?
        }
    };
    op.regions.push(region);
    Ok(())
}

fn short_body(op: &Op, mut payload: Op) -> Result<Block> {
    let arguments: Vec<_> = op.operands.iter().map(element_argument).collect();
    payload.operands =
        payload_operands(op, &arguments).ok_or_else(|| op.invalid("needs an init"))?;
    payload.results.extend(arguments.last().map(|init| Value::new(init.ty().clone())));
    payload.position = op.position;
    let mut body = Builder::default();
    body.position = op.position;
    complete(&mut payload, &mut body)?;
    let results = body.push(payload).to_vec();
    body.push(Op::new("linalg.yield", results, []));
    Ok(body.finish(arguments))
}

fn write_with_payload(p: &mut Printer, op: &Op) -> Option<()> {
    let body = op.body(0).ok().filter(|_| op.regions.len() == 1)?;
    let (inputs, inits) = op.operands.split_at(payload_inputs(op)?);
    let tensors = inits.iter().map(Value::ty).filter(|ty| ty.as_memref().is_none());
    tensors.eq(op.results.iter().map(Value::ty)).then_some(())?;
    for (keyword, operands) in [(" ins(", inputs), (" outs(", inits)] {
        if !operands.is_empty() {
            p.put(keyword).values(operands).put(" : ").types(operands).put(")");
        }
    }
    if op.name == "linalg.reduce" {
        let dimensions = op.property("dimensions")?.as_ints()?;
        p.put(" dimensions = [").separated(dimensions, Printer::put).put("]");
    }
    p.attributes(" ", op, &["dimensions"]).put(" ").arguments(op, body);
    p.region_after_arguments(op, &op.regions[0]);
    Some(())
}

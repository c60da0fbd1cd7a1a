//! Every op without a region, against the `linalg.generic` that upstream makes of it.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Body, Elementwise, Named, Structured};
use crate::ir::{ElementType, Plain, ScalarOp, Value, mlir_opt};
use crate::mlir::{self, Source};

/// A function of one op, whose last operand is its init. `suffix` replaces the result type.
fn function(op: &str, types: &[String], suffix: Option<&str>) -> String {
    let (init, inputs) = types.split_last().unwrap();
    let arguments = types.iter().enumerate().map(|(at, ty)| format!("%a{at}: {ty}")).join(", ");
    let names = (0..inputs.len()).map(|at| format!("%a{at}")).join(", ");
    let operands =
        format!("ins({names} : {}) outs(%a{} : {init})", inputs.join(", "), inputs.len());
    let suffix = suffix.map_or(format!("-> {init}"), str::to_owned);
    format!("({arguments}) -> {init} {{\n%r = {op} {operands} {suffix}\nreturn %r : {init}\n}}")
}

fn tensor(rank: usize, element: &str) -> String {
    format!("tensor<{}{element}>", "?x".repeat(rank))
}

fn fixed_rank_ops() -> Vec<String> {
    let mut functions = Vec::new();
    for named in Named::all() {
        let rank = named.spatial_rank;
        let list = |steps: &[i64]| format!("dense<{:?}> : tensor<{rank}xi64>", &steps[..rank]);
        let (name, strides, dilations) = (named.name, list(&[2, 3, 4]), list(&[5, 6, 7]));
        let op = match rank {
            0 => name.to_owned(),
            _ => format!("{name} {{strides = {strides}, dilations = {dilations}}}"),
        };
        let elements = match named.body {
            Body::MultiplyAdd => &[("i8", "i32"), ("f16", "f32"), ("i1", "i1")][..],
            Body::Pool(Elementwise::MaxUnsigned | Elementwise::MinUnsigned) => &[("i8", "i32")],
            Body::Pool(_) | Body::Quantized => &[("i8", "i32"), ("i8", "f32")],
        };
        for (from, to) in elements {
            let ranks = named.maps(&[], &[]).iter().map(|map| map.results.len()).collect_vec();
            let (&init, inputs) = ranks.split_last().unwrap();
            let input = |&rank| if rank == 0 { "i16".to_owned() } else { tensor(rank, from) };
            let types = inputs.iter().map(input).chain([tensor(init, to)]).collect_vec();
            functions.push(function(&op, &types, None));
        }
    }
    functions
}

fn elementwise_ops() -> Vec<String> {
    let mut functions = Vec::new();
    for &kind in Elementwise::ALL {
        for element in [ElementType::F32, ElementType::I32, ElementType::BOOL] {
            let Some(scalar) = kind.scalar_op(element) else {
                continue;
            };
            let mut types = vec![tensor(2, &element.to_string()); kind.arity() + 1];
            if scalar == Plain::Select {
                types[0] = tensor(2, "i1");
            }
            let general =
                format!("linalg.elementwise kind=#linalg.elementwise_kind<{}>", kind.name());
            let own = format!("linalg.{}", kind.name().trim_end_matches("_signed"));
            functions.push(function(&general, &types, None));
            functions.extend(Structured::includes(&own).then(|| function(&own, &types, None)));
        }
    }
    functions
}

fn other_ops() -> Vec<String> {
    let floats = |ranks: &[usize]| ranks.iter().map(|&rank| tensor(rank, "f32")).collect_vec();
    let maps = "indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k)>, \
                affine_map<(m, n, k) -> (m, n)>]";
    let unsigned = "{cast = #linalg.type_fn<cast_unsigned>}";
    let mixed = [tensor(2, "i8"), tensor(2, "i16"), tensor(2, "f32")];
    let random = ["f64".into(), "f64".into(), "i32".into(), tensor(2, "f32")];
    let mut functions = vec![
        function(&format!("linalg.matmul {maps}"), &floats(&[2, 1, 2]), None),
        function(&format!("linalg.contract {maps}"), &floats(&[2, 1, 2]), None),
        function(&format!("linalg.matmul {unsigned}"), &mixed, None),
        function("linalg.add", &floats(&[0, 2, 2]), None),
        function("linalg.fill", &["f32".into(), tensor(3, "f32")], None),
        function("linalg.fill_rng_2d", &random, None),
        function("linalg.transpose", &floats(&[3, 3]), Some("permutation = [1, 2, 0]")),
        function("linalg.broadcast", &floats(&[2, 4]), Some("dimensions = [0, 2]")),
        function("linalg.reduce { arith.subf }", &floats(&[3, 1]), Some("dimensions = [0, 2]")),
    ];
    let elements = ["i1", "i8", "i32", "f16", "f32"];
    let casts = elements.into_iter().cartesian_product(elements).chain([("index", "i32")]);
    for ((from, to), cast) in casts.cartesian_product(["", unsigned]) {
        let types = [tensor(1, from), tensor(1, to)];
        functions.push(function(&format!("linalg.copy {cast}"), &types, None));
    }
    functions
}

/// The loops, the maps and the yielded expression of the structured op in each function.
fn summaries(text: &str) -> Vec<String> {
    let module = mlir::parse(&Source::new("ops.mlir", text.as_bytes().to_vec()).unwrap()).unwrap();
    let summary = |view: Structured<'_>| {
        let arguments = view.body.arguments.iter().zip(0..);
        let mut terms: HashMap<&Value, _> =
            arguments.map(|(v, at)| (v, format!("%{at}"))).collect();
        let mut yielded = String::new();
        for op in &view.body.ops {
            // Upstream hoists the constants of `fill_rng_2d` and `reciprocal` out of the body.
            let term = |value| terms.get(value).map_or("constant", String::as_str);
            let (scalar, operands) = (ScalarOp::of(op), op.operands.iter().map(term).join(", "));
            yielded = format!("{} {scalar:?} {:?} ({operands})", op.name, op.property("dim"));
            if op.name != "arith.constant" {
                terms.extend(op.results.iter().map(|result| (result, yielded.clone())));
            }
        }
        format!("{:?} {} {yielded}", view.iterators, view.maps.iter().join(" "))
    };
    let ops = module.functions().flat_map(|function| &function.blocks()[0].ops);
    ops.filter_map(|op| Structured::of(op).unwrap()).map(summary).collect()
}

#[test]
fn every_op_has_the_loops_maps_and_body_of_its_generic() {
    let functions = [fixed_rank_ops(), elementwise_ops(), other_ops()].concat();
    let text = functions.iter().zip(0..).map(|(f, at)| format!("func.func @f{at}{f}")).join("\n");
    let ours = summaries(&text);
    assert_eq!(ours.len(), functions.len());
    let Some(upstream) = mlir_opt(&["--linalg-generalize-named-ops"], &text) else { return };
    assert_eq!(upstream.complaints, "");
    let theirs = summaries(&upstream.printed);
    for (function, (ours, theirs)) in functions.iter().zip(ours.iter().zip_eq(&theirs)) {
        assert_eq!(ours, theirs, "{function}");
    }
}

#[test]
fn a_scalar_op_finds_the_named_op_that_applies_just_it() {
    let name = |op: Plain, element| Elementwise::op_applying(op.into(), element);
    assert_eq!(name(Plain::MulF, ElementType::F32), Some("linalg.mul"));
    assert_eq!(name(Plain::DivF, ElementType::F32), Some("linalg.div"));
    assert_eq!(name(Plain::OrI, ElementType::BOOL), Some("linalg.add"));
    assert_eq!(name(Plain::AddI, ElementType::BOOL), None);
    assert_eq!(name(Plain::AddI, ElementType::Index), None);
    assert_eq!(name(Plain::MaxNumF, ElementType::F32), None);
}

//! The checks of the fuzz targets, on what once failed them.

use linsat::{Options, Program, Rules};

use crate::{assert_refused, check, optimized, program};

/// A function of `op`, whose operands are among the arguments.
fn around(op: &str) -> String {
    format!(
        "func.func @f(%f: f32, %wide: i128, %none: tensor<f32>, %ints: tensor<4xi32>,
                      %keys: tensor<4xi128>, %filter: tensor<1x3x3x1xf64>,
                      %tiles: tensor<4x4x1x1xf32>, %i: index) {{
           {op}
           return
         }}"
    )
}

#[test]
fn each_target_takes_a_sample() {
    check::mlir(include_bytes!("../../fuzz/src/sample.mlir"));
    check::rules(b"(rule a :fp fast (mulf ?x 2) (addf ?x ?x))");
    check::costs(include_bytes!("../../examples/roofline.cost"));
    check::data(b"%1=1");
    check::data(b"\x93NUMPY");
    check::data(br#"{"nodes": {"a": {"eclass": 1}}, "root_eclasses": [1]}"#);
}

#[test]
fn custom_syntax_is_printed_only_if_it_reads_back() {
    for op in [
        r#""arith.negf"(%f) <{fastmath = #arith.fastmath<quick>}> : (f32) -> f32"#,
        r#""arith.negf"(%f) <{fastmath = #other.flags<none>}> : (f32) -> f32"#,
        r#""arith.negf"(%f) <{fastmath = #arith.fastmath<nsz,nnan>}> : (f32) -> f32"#,
        r#""affine.apply"(%wide) <{map = affine_map<(i) -> (i)>}> : (i128) -> index"#,
        r#""tensor.extract_slice"(%keys, %f) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>,
             static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 4>,
             static_strides = array<i64: 1>}> : (tensor<4xi128>, f32) -> tensor<4xi128>"#,
        r#""builtin.unrealized_conversion_cast"(%f) : (f32) -> ()"#,
    ] {
        let text = around(op);
        assert!(program(&text).to_string().contains(&op[..12]), "{op}");
        check::mlir(text.as_bytes());
    }
}

#[test]
fn affine_expressions_read_back() {
    for expr in ["i + 9223372036854775808", "i mod -9223372036854775808", "i + (i + 2) + 3"] {
        let text = format!("module attributes {{t.a = affine_map<(i) -> ({expr})>}} {{}}");
        assert_eq!(optimized(&optimized(&text)), optimized(&text));
    }
}

#[test]
fn a_constant_of_equal_elements_prints_as_a_splat() {
    let text = optimized(
        "func.func @f() -> tensor<2xi8> {
           %c = arith.constant dense<[-3, 3]> : tensor<2xi8>
           %y = math.absi %c : tensor<2xi8>
           return %y : tensor<2xi8>
         }",
    );
    assert!(text.contains("dense<3>"), "{text}");
}

#[test]
fn a_string_that_is_not_utf8_keeps_its_bytes() {
    let read = Program::from_bytes("p", b"module attributes {t.a = \"\xff\"} {}".into());
    assert!(read.unwrap().to_string().contains(r#""\FF""#));
}

#[test]
fn what_the_optimizer_cannot_take_is_refused_on_reading() {
    for (op, cause) in [
        ("tensor.dim %none, %i : tensor<f32>", "needs a tensor that has axes"),
        (
            "linalg.softmax dimension(0) ins(%ints : tensor<4xi32>) outs(%ints : tensor<4xi32>)
               -> tensor<4xi32>",
            "expected a tensor of floats",
        ),
        (
            "linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x3x3x1xf64>)
               outs(%tiles : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>",
            "expected tensor<4x4x1x1xf64>",
        ),
        (
            "tm_tensor.sort dimension(0) outs(%keys : tensor<4xi128>) {} -> tensor<4xi128>",
            "found tensor<4xi128>",
        ),
        (r#""arith.negf"(%f)[^next] : (f32) -> f32  "t.end"() : () -> () ^next:"#, "is no branch"),
    ] {
        assert_refused(around(op).parse::<Program>(), cause);
    }
}

#[test]
fn an_unknown_op_is_not_taken_for_one_whose_name_starts_alike() {
    let text = r#"func.func @f(%x: tensor<4x4x1x1x1x1xf32>, %y: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
      %z = "linalg.winograd_other"(%x, %y) <{fmr = 0 : i32}>
        : (tensor<4x4x1x1x1x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
      return %z : tensor<1x2x2x1xf32>
    }"#;
    let (_, report) = program(text).optimize(&Options::new()).unwrap();
    assert!(report.opaque_ops.contains("linalg.winograd_other"));
}

#[test]
fn an_example_that_would_take_long_to_interpret_is_refused() {
    let rule = r#"(rule swap :fp strict (mulf ?x ?y) (mulf ?y ?x) :example "
      !t = tensor<99x99xf32>
      func.func @f(%x: !t) -> !t {
        %y = linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
        return %y : !t
      }")"#;
    let checks = Rules::none().with_text("my.rules", rule).unwrap().check(0, 1);
    assert!(checks[0].failure.as_ref().unwrap().contains("9801 elements, and the limit is"));
}

/// Upstream's verifier lets a size of zero disagree with its loop.
#[test]
fn sizes_that_can_never_agree_leave_a_valid_program() {
    check::mlir(
        br#"func.func @f(%x: tensor<3xi8>, %y: tensor<0xi8>) -> tensor<3xi8> {
          %z = linalg.generic {
            iterator_types = ["parallel"],
            indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
          } ins(%x, %y : tensor<3xi8>, tensor<0xi8>) outs(%x : tensor<3xi8>) {
          ^bb0(%a: i8, %b: i8, %old: i8):
            %c = "t.unknown"(%a, %b) : (i8, i8) -> i8
            linalg.yield %c : i8
          } -> tensor<3xi8>
          return %z : tensor<3xi8>
        }"#,
    );
}

#[test]
fn an_expanded_alias_does_not_join_the_word_before_it() {
    let printed = program("!t = f32\nt.op to!t, !!t, !t.row<4x!t>").to_string();
    assert!(printed.contains("t.op to f32, ! f32, !t.row<4xf32>"), "{printed}");
}

#[test]
fn resources_cannot_hide_in_an_op_that_is_kept_as_text() {
    let text = r#"t.op { dense_resource<w>
      {-# dialect_resources: { builtin: { w: "0x0100000007" } } #-} }"#;
    assert_refused(text.parse::<Program>(), "this `{` is never closed");
}

#[test]
fn an_unknown_op_that_ends_a_function_stays_last() {
    check::mlir(br#"func.func @f() { %x = "t.end"() : () -> tensor<?xf32> }"#);
}

#[test]
fn a_stated_shape_past_the_limit_is_blamed_on_the_file() {
    for (numbers, shape) in [(r#""0x0102""#, "2"), ("", "0"), ("[]", "0")] {
        let ty = format!("tensor<{shape}x1000000000000000xi8>");
        check::mlir(around(&format!("arith.constant dense<{numbers}> : {ty}")).as_bytes());
    }
    let header = "{'descr': '|i1', 'fortran_order': False, 'shape': (1000000000000000,)}\n";
    check::data(&[b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat());
}

#[test]
fn an_op_without_the_dictionary_that_its_syntax_needs_still_prints() {
    check::mlir(
        b"func.func @f(%x: vector<2xi8>) { linalg.generic {} ins(%x : vector<2xi8>) {} return }",
    );
}

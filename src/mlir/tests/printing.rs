//! Printing ops that were built in memory, and the look of the text.

use super::{assert_same_ops, module};
use crate::ir::{Attribute, Builder, ElementType, Elements, Function, Module, Op, Scalar, Tensor};
use crate::ir::{Type, Value};
use crate::mlir::{parse_affine_map, print_to_string};

fn function_of(mut body: Builder, arguments: Vec<Value>) -> Module {
    body.push(Op::new("func.return", [], []));
    Module { ops: vec![Function::build("f", true, body.finish(arguments))], ..Module::default() }
}

#[track_caller]
fn assert_reads_back(built: &Module) -> String {
    let printed = print_to_string(built);
    assert_same_ops(&built.ops, &module(printed.as_str()).ops);
    printed
}

#[test]
fn text_in_the_printed_form_is_left_as_it_is() {
    let text = "\
#map = affine_map<(d0) -> (d0)>
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %cst = arith.constant 5.000000e-01 : f32 loc(\"model.py\":1:2)
    %half = linalg.generic {indexing_maps = [#map], iterator_types = [\"parallel\"]} \
                outs(%x : tensor<4xf32>) {
    ^bb0(%out: f32):
      %0 = arith.mulf %out, %cst : f32
      linalg.yield %0 : f32
    } -> tensor<4xf32>
    return %half : tensor<4xf32>
  }
}
";
    assert_eq!(print_to_string(&module(text)), text);
}

#[test]
fn names_are_well_formed_and_unique() {
    let arguments = ["x", "x", "x_0", "0", "", "a b/é"].map(|name| Value::named(Type::INDEX, name));
    let mut body = Builder::default();
    let constants = [Scalar::index(0), Scalar::index(0), Scalar::int(ElementType::I32, -1)];
    let constants = constants.map(|value| body.constant(value));
    body.push(Op::new("test.use", arguments.iter().chain(&constants).cloned(), []));
    let printed = assert_reads_back(&function_of(body, arguments.into()));
    assert!(
        printed.contains("(%x, %x_0, %x_0_0, %_0, %_, %a_b___, %c0, %c0_0, %c-1_i32)"),
        "{printed}"
    );
}

#[test]
fn a_cloned_op_prints_in_sibling_scopes() {
    let text = "func.func @f(%c: i1) {
        scf.if %c { %x = arith.andi %c, %c : i1  cf.assert %x, \"\" } else {}
        return }";
    let mut cloned = module(text);
    let branch = &mut cloned.ops[0].regions[0].blocks[0].ops[0];
    branch.regions[1] = branch.regions[0].clone();
    let printed = print_to_string(&cloned);
    assert_eq!(printed.matches("cf.assert %x,").count(), 2);
    assert_eq!(print_to_string(&module(printed.as_str())), printed);
}

#[test]
fn an_op_that_custom_syntax_cannot_express_is_generic() {
    let (narrow, wide) = (Value::new(ElementType::I32.into()), Value::new(Type::INDEX));
    let mut body = Builder::default();
    body.push(Op::new("arith.andi", [narrow.clone(), wide.clone()], [Type::INDEX]));
    body.push(Op::new("arith.cmpi", [wide.clone(), wide.clone()], [Type::BOOL]));
    body.push(Op::new("scf.for", [], []));
    let printed = assert_reads_back(&function_of(body, vec![narrow, wide]));
    assert!(
        ["arith.andi", "arith.cmpi", "scf.for"]
            .iter()
            .all(|op| printed.contains(&format!("\"{op}\"")))
    );
}

#[test]
fn floats_keep_every_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    for element in [ElementType::F16, ElementType::BF16, ElementType::F32, ElementType::F64] {
        let edges = [0, 1, 1 << (element.bits() - 1), u64::MAX];
        for bits in edges.into_iter().chain((0..500).map(|_| rng.u64(..))) {
            let value = Attribute::Scalar(Scalar::from_bits(element, bits));
            let built = Module { attributes: [("t.a".into(), value)].into(), ..Module::default() };
            assert_eq!(module(print_to_string(&built)).attributes, built.attributes);
        }
    }
}

#[test]
fn large_constants_are_written_in_hex() {
    let values: Vec<_> = (0..20_000_u16).map(f32::from).collect();
    let value =
        Attribute::Elements(Elements::dense(Tensor::from_f32(&[200, 100], &values).unwrap()));
    let attributes = [("t.a".into(), value.clone()), ("t.b".into(), value)].into();
    let built = Module { attributes, ..Module::default() };
    let printed = print_to_string(&built);
    assert!(printed.contains("dense<\"0x000000000000803F"));
    assert_eq!(module(printed).attributes, built.attributes);
}

#[test]
fn affine_constants_fold_and_move_to_the_right() {
    let map =
        parse_affine_map("(i, j)[n] -> (2 * i * 3, 1 + j - 1, -7 mod 4, -7 ceildiv 2, i - n)");
    assert_eq!(map.unwrap().to_string(), "(d0, d1)[s0] -> (d0 * 6, d1, 1, -3, d0 - s0)");
}

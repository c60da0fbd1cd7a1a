//! Arguments that become constants.

use linsat::{Options, Tensor};

use crate::{parse, ramp, run};

#[test]
fn every_kind_of_argument_can_be_bound() {
    let program = parse(
        "func.func @f(%w: tensor<?xf32> {my.weight}, %x: tensor<?xf32> {my.input}, %s: f32,
                      %v: vector<2xf32>, %u: tensor<2xui8>) -> (tensor<?xf32>, f32, tensor<2xui8>) {
           %y = arith.mulf %w, %x : tensor<?xf32>
           %e = vector.extract %v[1] : f32 from vector<2xf32>
           %t = arith.addf %s, %e : f32
           return %y, %t, %u : tensor<?xf32>, f32, tensor<2xui8> }",
    );
    let bytes = Tensor::from_vec(&[2], vec![3_u8, 200]).unwrap();
    let all = [ramp(&[5]), ramp(&[5]), ramp(&[]), ramp(&[2]), bytes];
    let bound =
        program.bind([4, 0, 3, 2].map(|at| (at, all[at].clone())), &Options::new()).unwrap();
    let expected = program.interpret(&all, &Options::new()).unwrap();
    assert_eq!(run(&bound, &all[1..2]), expected);
    let text = bound.to_string();
    assert!(text.contains("my.input") && !text.contains("my.weight"), "{text}");
    assert_eq!(run(&parse(&text), &all[1..2]), expected);
}

#[test]
fn rules_fold_what_is_bound() {
    let program = parse(
        "!t = tensor<16x16xf32>
         func.func @f(%x: !t, %a: !t, %b: !t) -> !t {
           %zero = arith.constant dense<0.0> : !t
           %xa = linalg.matmul ins(%x, %a : !t, !t) outs(%zero : !t) -> !t
           %y = linalg.matmul ins(%xa, %b : !t, !t) outs(%zero : !t) -> !t
           return %y : !t }",
    );
    let (options, matrix) = (Options::new(), ramp(&[16, 16]));
    let bound = program.bind([(1, matrix.clone()), (2, matrix.clone())], &options).unwrap();
    let products = [&program, &bound].map(|it| it.optimize(&options).unwrap().0.to_string());
    assert_eq!(products.map(|text| text.matches("linalg.matmul").count()), [2, 1]);
    let all = vec![matrix; 3];
    assert_eq!(run(&bound, &all[..1]), run(&program, &all));
}

#[test]
fn what_cannot_be_bound_is_refused_with_its_cause() {
    let program = parse(
        "func.func @main(%x: f32, %m: memref<f32>) { return }
         func.func @again(%x: f32) { func.call @again(%x) : (f32) -> () return }",
    );
    let cases: [(_, &[_], &[_], _); 5] = [
        ("main", &[2], &[], "none is number 2"),
        ("main", &[0, 0], &[], "bound twice"),
        ("main", &[0], &[2], "expected f32"),
        ("main", &[1], &[], "cannot be a constant"),
        ("again", &[0], &[], "`@again` is used here"),
    ];
    for (entry, places, shape, cause) in cases {
        let values = places.iter().map(|&at| (at, ramp(shape)));
        let error = program.bind(values, &Options::new().entry(entry)).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

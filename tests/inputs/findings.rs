//! The checks of the fuzz targets, on what once failed them.

use crate::check;

#[test]
fn each_target_takes_a_sample() {
    check::mlir(include_bytes!("../../fuzz/src/sample.mlir"));
    check::rules(b"(rule a :fp fast (mulf ?x 2) (addf ?x ?x))");
    check::costs(include_bytes!("../../examples/roofline.cost"));
    for input in
        [&b"%1=1"[..], b"\x93NUMPY", br#"{"nodes": {"a": {"eclass": 1}}, "root_eclasses": [1]}"#]
    {
        check::data(input);
    }
}

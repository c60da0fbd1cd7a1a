//! A program stays the same through printing, through upstream's tools, and across spellings.

use super::{assert_same_lines, assert_same_ops, fixture, fixtures, module, upstream};
use crate::ir::{Attribute, Op};
use crate::mlir::print_to_string;

const GENERIC: &str = "--mlir-print-op-generic";

#[test]
fn printed_text_reads_back_as_the_same_program() {
    for text in fixtures("valid") {
        let original = module(text);
        let printed = print_to_string(&original);
        let again = module(printed.as_str());
        assert_same_ops(&original.ops, &again.ops);
        assert_eq!((&original.name, &original.attributes), (&again.name, &again.attributes));
        assert_same_lines(&printed, &print_to_string(&again));
    }
}

#[test]
fn known_ops_are_read_and_written_in_custom_syntax() {
    for text in fixtures("valid") {
        let original = module(text);
        let printed = print_to_string(&original);
        for op in &original.ops {
            op.walk(&mut |op| {
                assert_ne!(op.name, Op::VERBATIM, "{:?}", op.property("reason"));
                let may_be_generic = op.name.starts_with("test.") || op.name.starts_with("affine.");
                assert!(may_be_generic || !printed.contains(&format!("\"{}\"", op.name)), "{op:?}");
            });
        }
    }
}

#[test]
fn generic_syntax_gives_the_same_ops_as_custom_syntax() {
    for text in fixtures("valid") {
        let Some(generic) = upstream(&text, GENERIC) else { return };
        assert_same_ops(&module(text).ops, &module(generic).ops);
    }
}

#[test]
fn upstream_reads_printed_text_as_the_original() {
    for text in fixtures("valid").into_iter().chain([fixture("verbatim.mlir")]) {
        let printed = print_to_string(&module(text.as_str()));
        let Some((before, after)) = upstream(&text, GENERIC).zip(upstream(&printed, GENERIC))
        else {
            return;
        };
        assert_same_lines(&String::from_utf8_lossy(&before), &String::from_utf8_lossy(&after));
    }
}

#[test]
fn older_spellings_become_current_ones() {
    for text in fixtures("obsolete") {
        let mut functions = module(text).ops;
        functions.iter_mut().for_each(|function| drop(function.properties.remove("sym_name")));
        assert_same_ops(&functions[..1], &functions[1..]);
    }
}

#[test]
fn the_scan_of_torch_mlir_is_read_and_written() {
    let scan = "%sums:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<4xi64>) \
                outs(%x, %total : tensor<4xi64>, tensor<i64>) {";
    let original = module(format!(
        "func.func @f(%x: tensor<4xi64>, %total: tensor<i64>) {{ {scan}
         ^bb0(%a: i64, %b: i64): tm_tensor.yield %a : i64 }} -> tensor<4xi64>, tensor<i64>
         return }}"
    ));
    let op = &original.ops[0].body(0).unwrap().ops[0];
    assert_eq!(op.segments().unwrap().map(<[_]>::len), [1, 2]);
    assert_eq!(op.property("dimension"), Some(&Attribute::int(0)));
    assert!(print_to_string(&original).contains(scan));
}

#[test]
fn unknown_custom_syntax_is_kept_as_text() {
    let original = module(fixture("verbatim.mlir"));
    let names: Vec<_> = original.ops.iter().map(|op| &*op.name).collect();
    let (function, text) = ("func.func", Op::VERBATIM);
    assert_eq!(names, [function, text, function, text, text, "builtin.module"]);

    let unknown = &original.ops[1];
    assert_eq!(unknown.require("sym_name", Attribute::as_str).unwrap(), "unknown");
    assert_eq!(unknown.require("reason", Attribute::as_str).unwrap(), "unknown op `tosa.add`");
    assert_eq!(unknown.position.map(|at| at.0), fixture("verbatim.mlir").find("tosa.add"));

    let printed = print_to_string(&original);
    assert!(printed.contains("weights: ") && !printed.contains("unused: "), "{printed}");
    assert_same_lines(&printed, &print_to_string(&module(printed.as_str())));
}

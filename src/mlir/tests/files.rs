//! The ways in which the same program may be saved.

use std::fs;

use super::{assert_same_ops, fixture, module, upstream};
use crate::ErrorKind;
use crate::ir::{Attribute, Elements, Module};
use crate::mlir::mapping::MAPPED_FROM_BYTES;
use crate::mlir::{Source, parse, print, print_to_string};

fn first_constant(module: &Module) -> &Elements {
    match module.ops[0].property("value") {
        Some(Attribute::Elements(elements)) => elements,
        other => panic!("{other:?}"),
    }
}

fn with_resource(digits: &str) -> String {
    format!(
        "// {{-# is no section here\n\
         %w = arith.constant {{t.a = \"{{-#\"}} dense_resource<w> : tensor<1xf32>\n\
         {{-# dialect_resources: {{builtin: {{w: \"0x04000000{digits}\"}}}},\n\
         external_resources: {{mlir_reproducer: {{pipeline: \"cse\", verify_each: true}}}} #-}}"
    )
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let text = fixture("valid/builtin.mlir");
    let marked = format!("\u{feff}{text}");
    let forms: [Vec<u8>; 6] = [
        text.replace('\n', "\r\n").into(),
        [b"// gr\xf6\xdfe\n", text.as_bytes()].concat(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let plain = module(text);
    for form in forms {
        assert_same_ops(&plain.ops, &module(form).ops);
    }
}

#[test]
fn bytecode_and_locations_do_not_matter() {
    let text = fixture("valid/linalg.mlir");
    for flag in ["--emit-bytecode", "--mlir-print-debuginfo"] {
        let Some(saved) = upstream(&text, flag) else { return };
        let saved = module(saved);
        assert_same_ops(&module(text.as_str()).ops, &saved.ops);
        assert!(saved.ops[0].location.as_ref().unwrap().starts_with("\"<stdin>\":"));
    }
}

#[test]
fn a_file_may_be_replaced_and_unless_it_is_mapped_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (folder.path().join("in.mlir"), folder.path().join("out.mlir"));
    let open = |comment_bytes| {
        let text = format!("//{}\n{}", " ".repeat(comment_bytes), with_resource("0000C03F"));
        fs::write(&path, text).unwrap();
        let source = Source::open(&path).unwrap();
        (parse(&source).unwrap(), source)
    };
    let weights = |module| first_constant(module).to_tensor().map(|tensor| tensor.to_f64());

    let (read, _) = open(0);
    let (replaced, _) = open(MAPPED_FROM_BYTES as usize);
    fs::write(&other, "").and_then(|()| fs::rename(&other, &path)).unwrap();
    assert_eq!([&read, &replaced].map(|module| weights(module).unwrap()), [[1.5]; 2]);

    let (truncated, source) = open(MAPPED_FROM_BYTES as usize);
    fs::write(&path, "").unwrap();
    assert!(weights(&truncated).unwrap_err().message().ends_with("changed since it was opened"));
    assert!(print(&truncated, &mut Vec::new()).is_err());
    assert!(first_constant(&module(print_to_string(&truncated))).is_elided());
    assert_eq!(source.explain(truncated.ops[0].invalid("is late")).line_and_column(), None);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_like_a_file() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"func.func private @f()").unwrap();
    drop(writer);
    let source = Source::open(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref()).unwrap();
    assert!(parse(&source).unwrap().function("f").is_some());
}

#[test]
fn a_missing_file_is_named() {
    let error = Source::open("no/such.mlir".as_ref()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.message().starts_with("cannot read no/such.mlir"), "{error}");
}

#[test]
fn resources_are_copied_without_being_decoded() {
    let damaged = module(with_resource("notdigit"));
    assert!(print_to_string(&damaged).contains("w: \"0x04000000notdigit\""));
    assert!(first_constant(&damaged).to_tensor().is_err());
}

#[test]
fn sparse_constants_are_spelled_out_unless_they_are_large() {
    let constant = |text| module(format!("%c = arith.constant {text}")).ops;
    for (sparse, dense) in [
        ("sparse<[[1, 0], [0, 1]], [7, 8]>", "dense<[[0, 8], [7, 0]]>"),
        ("sparse<1, 7>", "dense<[[0, 0], [0, 7]]>"),
        ("sparse<>", "dense<0>"),
    ] {
        let [sparse, dense] = [sparse, dense].map(|text| format!("{text} : tensor<2x2xi8>"));
        assert_same_ops(&constant(sparse), &constant(dense));
    }
    let large = constant("sparse<1, 7> : tensor<4000000000xi8>".into());
    assert!(large[0].require("reason", Attribute::as_str).unwrap().contains("past the limit"));
}

#[test]
fn elided_resources_stay_elided() {
    let elided = module("%w = arith.constant dense_resource<__elided__> : tensor<4xf32>");
    assert!(first_constant(&elided).is_elided());
    let printed = print_to_string(&elided);
    assert!(printed.contains("dense_resource<__elided__>") && !printed.contains("{-#"));
}

#[test]
fn resources_of_one_name_from_two_files_stay_apart() {
    let mut merged = module(with_resource("0000803F"));
    merged.ops.extend(module(with_resource("00000040")).ops);
    let mut again = module(print_to_string(&merged));
    assert_eq!(first_constant(&again).to_tensor().unwrap().to_f64(), [1.0]);
    again.ops.remove(0);
    assert_eq!(first_constant(&again).to_tensor().unwrap().to_f64(), [2.0]);
}

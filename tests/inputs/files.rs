//! However a file was saved, it gives the result of a clean one or a message that names the cause.

use std::fs;
use std::path::Path;
use std::process::Command;

use linsat::{AnyCostModel, EGraph, Options, Program, Result, Rules, Tensor};

use crate::{DOUBLE, assert_refused, optimized, program};

/// Reads a file, and describes what it held.
type Reader = fn(&Path) -> Result<String>;

/// A sample of each format of text, with its reader.
const FORMATS: [(&str, Reader); 4] = [
    (DOUBLE, |path| Ok(Program::open(path)?.to_string())),
    ("; Größe\n\n; Twice.\n(rule a :fp strict (negf (negf ?x)) ?x)\n", |path| {
        Ok(format!("{:?}", Rules::none().with_file(path)?.iter().collect::<Vec<_>>()))
    }),
    ("# Größe\nversion 1\ndefault = 7 # each\n", |path| {
        let options = Options::new().cost_model(AnyCostModel::open(path)?);
        Ok(program(DOUBLE).optimize(&options)?.1.cost_before.to_string())
    }),
    ("{\"nodes\": {\"a\": {\"eclass\": \"A\"}},\n\"root_eclasses\": [\"A\"]}\n", |path| {
        Ok(format!("{:?}", EGraph::open(path)?))
    }),
];

fn read(reader: Reader, contents: impl AsRef<[u8]>) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("given");
    fs::write(&path, contents).unwrap();
    reader(&path)
}

#[test]
fn encodings_and_line_ends_matter_to_no_format() {
    for (text, reader) in FORMATS {
        let windows = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let forms: [Vec<u8>; 8] = [
            text.replace('\n', "\r").into(),
            text.chars().map(|latin_1| latin_1 as u8).collect(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            marked.into(),
            windows.into(),
        ];
        let clean = read(reader, text).unwrap();
        for form in forms {
            assert_eq!(read(reader, &form).unwrap(), clean, "{}", form.escape_ascii());
        }
    }
}

#[test]
fn a_file_of_another_kind_is_named_by_every_reader() {
    let array: Reader = |path| Ok(format!("{:?}", Tensor::read_npy(path)?));
    let mistakes: [(&[u8], &str); 9] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a", "git lfs pull"),
        (b"<!DOCTYPE html>\n<html>", "a web page"),
        (b"\x1f\x8b\x08\0\0\0\0\0", "gzip"),
        (b"PK\x03\x04\x14\0\0\0", "`.npz`"),
        (b"\x08\x08\x12\x07pytorch", "linsat.from_onnx"),
        (b"\x48\0\0\0\0\0\0\0{\"w\":{", "safetensors"),
        (b"\x80\x04\x95", "pickle"),
        (b"\x7fELF\x02\x01\x01\0", "compiled code"),
        (b"\xff\xfe\0\0f\0\0\0", "UTF-32"),
    ];
    for reader in FORMATS.map(|(_, reader)| reader).into_iter().chain([array]) {
        mistakes.iter().for_each(|(file, kind)| assert_refused(read(reader, file), kind));
        assert_refused(reader("no/such/file".as_ref()), "cannot read no/such/file: ");
        assert_refused(reader("tests".as_ref()), "cannot read tests: ");
    }
    for (_, reader) in FORMATS {
        assert_refused(read(reader, b"\x93NUMPY\x01\0"), "given is a NumPy array");
        assert_refused(read(reader, [0; 4096]), "given is binary data");
    }
}

#[test]
fn a_later_version_is_refused_for_that_whatever_follows() {
    let [_, (_, rules), (_, costs), (_, egraph)] = FORMATS;
    assert_refused(read(rules, "(version 2)\n)) \"new"), "needs version 2");
    assert_refused(read(costs, "version 2\n@new"), "reads version 1");
    assert_refused(read(costs, r#"{"format": 2, "rates": []}"#), "its format is 2");
    for rest in [r#""nodes": {}"#, r#""nodes": []"#] {
        let later = format!(r#"{{{rest}, "linsat_format": 2}}"#);
        assert_refused(read(egraph, later), "its linsat_format is 2");
    }
}

#[test]
fn a_message_about_a_long_token_stays_short() {
    let long = "x".repeat(100_000);
    let texts = [
        format!("func.func @f(%a: !t.t<{long}>) {{ return %a : f32 }}"),
        format!("(rule a :fp {long})"),
        format!("version 1\ndefault = {long}"),
        format!(r#"{{"nodes": {{}}, "root_eclasses": ["{long}"]}}"#),
    ];
    for ((_, reader), text) in FORMATS.into_iter().zip(texts) {
        assert_refused(read(reader, text), "x [...] x");
    }
}

#[test]
fn the_parts_of_a_split_file_may_reuse_names() {
    let part = |name: &str, ty: &str| {
        let header = format!("!t = {ty}\nfunc.func @{name}(%x: !t) -> !t");
        format!("{header} {{ return %x : !t }} loc(#l)\n#l = loc(\"{ty}\")\n// -----\n")
    };
    let merged = program(&(part("f", "i8") + &part("g", "f64")));
    let signature = merged.signature(&Options::new().entry("g")).unwrap();
    assert_eq!(signature.arguments()[0].to_string(), "f64");
    assert!(merged.to_string().contains("loc(\"i8\")"));

    let twice = format!("{DOUBLE}// -----\n{DOUBLE}");
    assert_eq!(optimized(&twice).matches("func.func @main").count(), 2);
    assert_refused(program(&twice).signature(&Options::new()), "parts split by `// -----`");
    assert_refused(format!("{twice}oops").parse::<Program>(), "found `oops`");
    assert_refused(DOUBLE.repeat(2).parse::<Program>(), "`@main` is defined twice");
}

#[test]
fn a_line_of_dashes_may_be_a_comment() {
    program("!t = f32\n// -----\nfunc.func @f(%x: !t) {\n// -----\nreturn }");
}

#[test]
fn a_front_end_dialect_gets_the_command_that_converts_it() {
    let function = |ty: &str, op: &str| {
        program(&format!("func.func @main(%x: {ty}) -> {ty} {{ %y = {op} return %y : {ty} }}"))
    };
    let (tensor, torch) = ("tensor<2xf32>", "!torch.vtensor<[2],f32>");
    for (ty, name, command) in [
        (tensor, "tosa.tanh", "`mlir-opt p.mlir --pass-pipeline="),
        (tensor, "stablehlo.tanh", "`stablehlo-opt p.mlir --stablehlo-legalize-to-linalg`"),
        (torch, "torch.aten.tanh", "`torch-mlir-opt p.mlir --torch-backend-to-linalg"),
    ] {
        let generic = |properties| format!("\"{name}\"(%x) {properties} : ({ty}) -> {ty}");
        for op in [format!("{name} %x : {ty}"), generic(""), generic("<[1]>")] {
            let (program, options) = (function(ty, &op), Options::new());
            let x = Tensor::from_f32(&[2], &[0.0; 2]).unwrap();
            assert_refused(program.compile(&options), command);
            assert_refused(program.interpret(&[x], &options), command);
        }
    }
}

#[test]
fn syntax_that_is_too_old_is_called_so() {
    assert_refused("func @f() { %c = constant 1 : i8 }".parse::<Program>(), "before MLIR 15");
    assert_refused(DOUBLE.replace("arith.addf", "addf").parse::<Program>(), "called `arith.addf`");
}

#[test]
fn bytecode_without_a_converter_says_what_to_do() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"ML\xefR\x0d").unwrap();
    let mut linsat = Command::new(env!("CARGO_BIN_EXE_linsat"));
    let output = linsat.arg("opt").arg(file.path()).env("PATH", "").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        message.contains("is MLIR bytecode, which linsat reads through `mlir-opt`"),
        "{message}"
    );
}

#[test]
fn elided_weights_are_not_taken_for_equal() {
    let text = optimized(
        "func.func @f() -> tensor<4xi32> {
           %a = arith.constant dense_resource<__elided__> : tensor<4xi32>
           %b = arith.constant dense_resource<__elided__> : tensor<4xi32>
           %c = arith.subi %a, %b : tensor<4xi32>
           return %c : tensor<4xi32>
         }",
    );
    assert_eq!(text.matches("dense_resource<__elided__>").count(), 2, "{text}");
}

#[test]
fn a_folded_weight_leaves_the_names_that_copied_text_uses() {
    let text = optimized(
        r#"func.func @f() -> tensor<2xf32> {
             %w = arith.constant dense_resource<w> : tensor<2xf32>
             %y = math.absf %w : tensor<2xf32>
             return %y : tensor<2xf32>
           }
           func.func @g() { my.op dense_resource<w_folded> : tensor<1xf32> }
           {-# dialect_resources: {builtin: {
             w: "0x040000000000803F000000C0", w_folded: "0x0400000011223344"}} #-}"#,
    );
    assert!(
        text.contains("0000803F00000040") && text.contains("w_folded: \"0x0400000011"),
        "{text}"
    );
}

#[test]
fn modules_side_by_side_are_read_as_one() {
    let wrapped = |name: &str| format!("module {{ {} }}\n", DOUBLE.replace("main", name));
    let script = "module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield }
    }";
    let parts = format!("{}  // -----\n\u{feff}{}", wrapped("other"), wrapped("main"));
    for text in [wrapped("main") + script, parts] {
        for text in [program(&text).to_string(), text] {
            assert_eq!(program(&text).signature(&Options::new()).unwrap().name(), "main");
        }
    }
    assert!(optimized(&(wrapped("main") + script)).contains("transform.named_sequence"));
    assert_eq!(optimized(&wrapped("main").repeat(2)).matches("func.func @main").count(), 2);
    let seeded = |name| wrapped(name).replacen('{', "{ my.global @seed : i64\n", 1);
    assert_eq!(optimized(&(seeded("a") + &seeded("b"))).matches("module {").count(), 3);
}

#[test]
fn resources_of_another_dialect_are_not_lost_in_silence() {
    let text = format!("{DOUBLE}{{-# dialect_resources: {{mine: {{w: \"0x04000000\"}}}} #-}}");
    assert_refused(text.parse::<Program>(), "resources of the dialect `mine`");
}

#[test]
fn a_tensor_shows_its_numbers_exactly() {
    let integers = Tensor::from_vec(&[1], vec![i64::MAX]).unwrap();
    assert_eq!(format!("{integers:?}"), "tensor<1xi64> [9223372036854775807]");
    let floats = Tensor::from_f32(&[2], &[1e-6, 0.1]).unwrap();
    assert_eq!(format!("{floats:?}"), "tensor<2xf32> [1e-6, 0.1]");
}

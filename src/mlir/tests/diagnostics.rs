//! Bad input gets a message that names its cause and place, and never a crash.

use std::thread;

use super::{fixture, fixtures, module, read};
use crate::mlir::parser::MAX_NESTING;
use crate::mlir::print_to_string;

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = read(text).expect_err(cause).to_string();
    assert!(error.contains(cause) && error.len() < 1000, "{error}");
}

#[test]
fn each_error_has_its_message_and_place() {
    for case in fixture("errors.mlir").split("// -----\n") {
        let mut comments = case.lines().enumerate().filter(|(_, line)| line.starts_with("//"));
        let (line, (indent, message)) =
            comments.find_map(|(at, text)| Some((at, text.split_once("^ ")?))).expect(case);
        let error = read(case).expect_err(case);
        assert!(error.message().contains(message), "expected {message}, found {error}");
        assert_eq!(error.line_and_column(), Some((line, indent.len() + 1)), "{error}");
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_on_a_small_stack() {
    let shapes = [
        ("#a = ", "[", "", "]", ""),
        ("#a = ", "{a = ", "1", "}", ""),
        ("!a = ", "tensor<", "f32", ">", ""),
        ("#a = ", "memref<f32, ", "1", ">", ""),
        ("#a = affine_map<(i) -> (", "(", "i", ")", ")>"),
        ("#a = affine_map<(i) -> (", "-", "i", "", ")>"),
        ("", "module {", "", "}", ""),
        ("", "\"t.op\"() ({", "", "}) : () -> ()", ""),
        ("", "scf.execute_region {", "", "}", ""),
        ("", "scf.forall () in () {", "", "}", ""),
        ("", "func.func @f() {", "return", "}", ""),
    ];
    let check = move || {
        for (head, open, core, close, tail) in shapes {
            let nest = |n| format!("{head}{}{core}{}{tail}", open.repeat(n), close.repeat(n));
            // A level of some shapes counts twice: once as a type and once as an attribute.
            let deepest = (0..=MAX_NESTING).rev().find_map(|depth| read(nest(depth)).ok());
            assert!(print_to_string(&deepest.unwrap()).starts_with("module"));
            module(nest(MAX_NESTING / 2 - 1));
            assert_refused(&nest(10_000), "nesting is deeper than the limit");
        }
    };
    thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn aliases_cannot_hide_depth_or_size() {
    let chain = |step: fn(usize) -> String| (0..200).map(step).collect::<String>();
    let deep = chain(|i| format!("#a{} = [#a{i}]\n", i + 1));
    assert_refused(&format!("#a0 = 1\n{deep}"), "nesting is deeper");
    let wide = chain(|i| format!("#a{} = #t.pair<#a{i}, #a{i}>\n", i + 1));
    assert_refused(&format!("#a0 = 1\n{wide}"), "aliases expand past the limit");

    let calls = chain(|i| format!("#a{} = loc(callsite(#a{i} at #a{i}))\n", i + 1));
    let located = module(format!("#a0 = loc(\"f\":1:1)\n{calls}\"t.op\"() : () -> () loc(#a200)"));
    assert!(print_to_string(&located).len() < 1 << 16);
}

#[test]
fn long_sums_and_high_ranks_are_refused() {
    let sum = |terms| format!("#a = affine_map<(i) -> (i{})>", " + i".repeat(terms));
    module(sum(255));
    assert_refused(&sum(100_000), "deeper than the limit of 256 operators");
    let tensor = |rank| format!("!a = tensor<{}f32>", "1x".repeat(rank));
    module(tensor(32));
    assert_refused(&tensor(33), "33 axes, over the limit of 32");
}

#[test]
fn damaged_files_are_read_or_refused_with_a_place() {
    const STRAY: &[u8] = b"%^#!@\"{}()[]<>,:=-0x?\\\xff";
    let mut texts =
        [fixtures("valid"), fixtures("obsolete"), vec![fixture("verbatim.mlir")]].concat();
    texts.sort();
    let mut rng = fastrand::Rng::with_seed(1);
    for text in texts.iter().cycle().take(600) {
        let mut text = text.clone().into_bytes();
        let at = rng.usize(..text.len());
        match rng.u8(..3) {
            0 => text.truncate(at),
            1 => drop(text.drain(at..text.len().min(at + rng.usize(1..10)))),
            _ => text[at] = STRAY[rng.usize(..STRAY.len())],
        }
        match read(text) {
            Ok(damaged) => assert!(print_to_string(&damaged).starts_with(['#', 'm'])),
            Err(error) => assert!(error.line_and_column().is_some(), "{error}"),
        }
    }
}

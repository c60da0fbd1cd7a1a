//! Tests of reading and printing. Most cases are files in `tests/syntax`.

mod diagnostics;
mod files;
mod printing;
mod round_trip;

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Source, parse};
use crate::Result;
use crate::ir::{Module, Op, Value, mlir_opt};

fn read(text: impl Into<Vec<u8>>) -> Result<Module> {
    parse(&Source::new("test.mlir", text.into())?)
}

fn module(text: impl Into<Vec<u8>>) -> Module {
    read(text).unwrap_or_else(|error| panic!("{error}"))
}

fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax").join(name)
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixture_path(name)).unwrap()
}

/// The text of each file in a folder of fixtures.
fn fixtures(folder: &str) -> Vec<String> {
    let files = fs::read_dir(fixture_path(folder)).unwrap();
    let texts: Vec<_> = files.map(|f| fs::read_to_string(f.unwrap().path()).unwrap()).collect();
    assert!(!texts.is_empty());
    texts
}

/// What upstream's `mlir-opt` makes of `text`, or `None` if it is not installed.
fn upstream(text: &str, flag: &str) -> Option<Vec<u8>> {
    let output = mlir_opt(&["--allow-unregistered-dialect", flag], text)?;
    assert!(output.succeeded, "{}", output.complaints);
    Some(output.bytes)
}

/// All of `ops` but their names and places, a line for each, built without the printer.
fn structure(ops: &[Op]) -> String {
    fn define(values: &[Value], numbers: &mut FxHashMap<Value, usize>, out: &mut String) {
        for value in values {
            numbers.insert(value.clone(), numbers.len());
            write!(out, " {}", value.ty()).unwrap();
        }
        out.push('\n');
    }
    fn describe(ops: &[Op], numbers: &mut FxHashMap<Value, usize>, out: &mut String) {
        for op @ Op { name, properties, discardable, successors, .. } in ops {
            let operands: Vec<_> = op.operands.iter().map(|operand| numbers[operand]).collect();
            write!(out, "{name} {operands:?} {successors:?} {properties:?} {discardable:?}")
                .unwrap();
            define(&op.results, numbers, out);
            for region in &op.regions {
                for block in &region.blocks {
                    out.push('^');
                    define(&block.arguments, numbers, out);
                    describe(&block.ops, numbers, out);
                }
                out.push_str("end of region\n");
            }
        }
    }
    let mut out = String::new();
    describe(ops, &mut FxHashMap::default(), &mut out);
    out
}

/// As `assert_eq`, but shows only the first line that differs.
#[track_caller]
fn assert_same_lines(left: &str, right: &str) {
    left.lines().zip(right.lines()).for_each(|(left, right)| assert_eq!(left, right));
    assert_eq!(left.lines().count(), right.lines().count());
}

#[track_caller]
fn assert_same_ops(left: &[Op], right: &[Op]) {
    assert_same_lines(&structure(left), &structure(right));
}

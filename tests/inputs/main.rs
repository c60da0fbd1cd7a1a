//! Files as users have them, the stated limits, and what fuzzing has found.

#[allow(unreachable_pub, reason = "it is public in the crate of the fuzz targets")]
#[path = "../../fuzz/src/check.rs"]
mod check;
mod files;
mod findings;
mod limits;

use linsat::{Error, Options, Program};

const DOUBLE: &str = "\
// Größe: 2
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = arith.addf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
";

fn program(text: &str) -> Program {
    Program::from_bytes("p.mlir", text.into()).unwrap_or_else(|error| panic!("{error}"))
}

fn optimized(text: &str) -> String {
    program(text).optimize(&Options::new()).unwrap().0.to_string()
}

/// Checks that `result` is a short error that holds `cause`.
#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error with: {cause}")).to_string();
    assert!(message.contains(cause) && message.len() < 2000, "{message}");
}

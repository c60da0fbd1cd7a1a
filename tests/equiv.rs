//! Runs the cases in `tests/equiv/`: two programs on either side of `// =====`.
//!
//! | comment | meaning |
//! | --- | --- |
//! | `// VERDICT: equal` | The answer, in either order of the programs. Or `different`, or `unknown`. |
//! | `// FP: strict` | The mode. By default, relaxed. |
//! | `// USES: rule` | The proof uses this rule. |

mod support;

use std::fs;
use std::process::Command;

use linsat::{Options, Program};
use support::{Case, cases, check_each};

fn check(case: &Case) -> Result<(), String> {
    let (a, b) = case.text.split_once("// =====\n").ok_or("there is no second program")?;
    let [a, b] = [a, b].map(|text| text.parse::<Program>().map_err(|error| error.to_string()));
    let (a, b) = (a?, b?);
    for (first, second) in [(&a, &b), (&b, &a)] {
        let answer = first.equivalence(second, &Options::new().fp(case.fp()));
        let answer = answer.map_err(|error| error.to_string())?;
        let verdict = format!("{:?}", answer.verdict).to_lowercase();
        if case.directives("VERDICT").ne([&verdict[..]])
            || !case.directives("USES").all(|rule| answer.rules.iter().any(|used| used == rule))
        {
            return Err(format!("{answer:?}"));
        }
    }
    Ok(())
}

#[test]
fn each_pair_gets_its_verdict() {
    check_each(&cases("equiv"), check);
}

#[test]
fn the_command_says_which_answer_it_found() {
    let folder = tempfile::tempdir().unwrap();
    let equiv = |other: &str| {
        for (name, op) in [("a.mlir", "arith.addi %x, %y : i32"), ("b.mlir", other)] {
            let text =
                format!("func.func @f(%x: i32, %y: i32) -> i32 {{ %r = {op} return %r : i32 }}");
            fs::write(folder.path().join(name), text).unwrap();
        }
        let output = Command::new(env!("CARGO_BIN_EXE_linsat"))
            .args(["equiv", "a.mlir", "b.mlir", "--counterexample", "input"])
            .current_dir(folder.path())
            .output()
            .unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let proof = "equal: proven in 1 step(s)\n  commute\n";
    assert_eq!(equiv("arith.addi %y, %x : i32"), (Some(0), proof.to_owned()));

    let (status, text) = equiv("\"my.add\"(%x, %y) : (i32, i32) -> i32");
    assert!(status == Some(1) && text.starts_with("no answer"), "{text}");
    assert!(!folder.path().join("input0.npy").exists());

    let (status, text) = equiv("arith.subi %x, %y : i32");
    assert!(status == Some(1) && text.starts_with("different"), "{text}");
    assert!(folder.path().join("input1.npy").exists());
}

/// Counts down by two, and so ends only for an even `%n`. `STEP` is added on the way.
const COUNTDOWN: &str = "func.func @f(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  %step = arith.constant STEP : i64
  %r:2 = scf.while (%i = %n, %sum = %zero) : (i64, i64) -> (i64, i64) {
    %goes_on = arith.cmpi ne, %i, %zero : i64
    scf.condition(%goes_on) %i, %sum : i64, i64
  } do {
  ^bb0(%i: i64, %sum: i64):
    %next = arith.subi %i, %two : i64
    %more = arith.addi %sum, %step : i64
    scf.yield %next, %more : i64, i64
  }
  return %r#1 : i64
}";

fn countdown(step: &str) -> Program {
    COUNTDOWN.replace("STEP", step).parse().unwrap()
}

#[test]
fn an_input_on_which_a_loop_never_ends_does_not_stop_the_search() {
    let answer = countdown("1").equivalence(&countdown("3"), &Options::new()).unwrap();
    let n = answer.counterexample.unwrap().arguments[0].to_f64()[0];
    assert!(n > 0.0 && n % 2.0 == 0.0, "{n}");
}

#[test]
fn verifying_warns_of_an_endless_loop_and_of_a_nested_module() {
    let nested = "module @inner { func.func @g() { return } }";
    let program: Program = (COUNTDOWN.replace("STEP", "1") + nested).parse().unwrap();
    let warnings = program.optimize(&Options::new().verify(true)).unwrap().1.warnings;
    assert!(warnings[0].starts_with("`@g` is not verified"), "{warnings:?}");
    assert!(warnings[1].starts_with("`@f` is not verified"), "{warnings:?}");
}

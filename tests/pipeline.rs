//! `linsat opt` as a stage among upstream's passes, on the programs in `tests/pipeline/`.
//!
//! The tests that need `mlir-opt-22` do nothing where it is not installed. CI installs it.

mod support;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use linsat::{FpMode, Options, Program, Verdict};
use support::agree;

const WHOLE: &str = include_str!("pipeline/whole.mlir");
const DETOUR: &str = include_str!("pipeline/detour.mlir");

fn pipe(program: &str, arguments: &[&str], input: &str) -> Option<Output> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().ok()?;
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    Some(child.wait_with_output().unwrap())
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn upstream(flags: &[&str], input: &str) -> Option<String> {
    pipe("mlir-opt-22", &[&["--allow-unregistered-dialect"], flags].concat(), input).map(printed)
}

fn opt(flags: &[&str], input: &str) -> Output {
    pipe(env!("CARGO_BIN_EXE_linsat"), &[&["opt", "-"], flags].concat(), input).unwrap()
}

fn assert_same_results(before: &str, after: &str) {
    let options = Options::new().entry("main");
    let [before, after] = [before, after].map(|text| text.parse::<Program>().unwrap());
    let arguments = before.signature(&options).unwrap().sample(1, 4).unwrap();
    let [expected, actual] = [before, after].map(|it| it.interpret(&arguments, &options).unwrap());
    agree(&expected, &actual, FpMode::Relaxed).unwrap();
}

#[test]
fn a_whole_program_passes_between_upstream_passes() {
    for flags in [&["--mlir-print-op-generic"][..], &["--linalg-generalize-named-ops", "--cse"]] {
        let Some(input) = upstream(flags, WHOLE) else { return };
        let output = upstream(&[], &printed(opt(&[], &input))).unwrap();
        for kept in ["call @layer", "scf.for ", "scf.if", "scf.forall", "linalg.matmul", "my.trace"]
        {
            assert!(output.contains(kept), "{kept} is lost:\n{output}");
        }
        // Each region, and the code around the unknown op, multiplies by one.
        assert!(!output.contains("mulf") && !output.contains("linalg.mul "), "{output}");
        assert_same_results(WHOLE, &output);
    }
}

#[test]
fn a_whole_program_is_proven_equal_to_its_optimized_form() {
    let (program, options) = (WHOLE.parse::<Program>().unwrap(), Options::new().entry("main"));
    let (optimized, _) = program.optimize(&options).unwrap();
    assert_eq!(program.equivalence(&optimized, &options).unwrap().verdict, Verdict::Equal);
}

#[test]
fn locations_survive_and_a_sum_into_nothing_warns() {
    let output = opt(&[], WHOLE);
    let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(warnings.contains("`linalg.matmul` adds to the unspecified values"), "{warnings}");
    let text = printed(output);
    let product = text.lines().find(|line| line.contains("%product = linalg.matmul"));
    assert!(product.is_some_and(|line| line.contains("loc(\"model.py\":7:3)")), "{text}");
}

#[test]
fn an_op_that_cannot_be_avoided_is_a_negative_answer() {
    for op in ["my.trace", "arith.addf"] {
        let output = opt(&["--forbid", op], WHOLE);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            message.contains(&format!("the rules reach no program without `{op}`")),
            "{message}"
        );
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    }
}

#[test]
fn a_step_that_makes_a_program_worse_leads_to_its_best_form() {
    let program: Program = DETOUR.parse().unwrap();
    let (best, report) = program.optimize(&Options::new()).unwrap();
    assert!(report.cost_after < report.cost_before / 10.0, "{report:?}");
    assert!(!best.to_string().contains("tensor<256x256xf32>"), "{best}");

    // After one round, the e-graph holds the first step, and nothing cheaper than the input.
    let (_, first) = program.optimize(&Options::new().iteration_limit(1)).unwrap();
    assert!(first.rules_applied.contains_key("split-init"), "{first:?}");
    assert_eq!(first.cost_after, first.cost_before);

    let passes = ["--canonicalize", "--linalg-fuse-elementwise-ops", "--canonicalize"];
    if let Some(greedy) = upstream(&passes, DETOUR) {
        assert!(greedy.contains("tensor<256x256xf32>"), "{greedy}");
    }
    assert_same_results(DETOUR, &best.to_string());
}

#[test]
fn folded_resources_stay_resources_and_their_assertions_go_if_they_hold() {
    let program = |scale: &str| {
        let text = format!(
            r#"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{
              %w = arith.constant dense_resource<w> : tensor<2xf32>
              %c0 = arith.constant 0 : index
              %first = tensor.extract %w[%c0] : tensor<2xf32>
              %limit = arith.constant {scale} : f32
              %small = arith.cmpf olt, %first, %limit : f32
              cf.assert %small, "too large"
              %squares = arith.mulf %w, %w : tensor<2xf32>
              %y = arith.addf %x, %squares : tensor<2xf32>
              return %y : tensor<2xf32>
            }}
            {{-# dialect_resources: {{ builtin: {{ w: "0x040000000000004000004040" }} }} #-}}"#
        );
        let program: Program = text.parse().unwrap();
        program.optimize(&Options::new()).unwrap().0.to_string()
    };
    let holds = program("5.0");
    assert!(holds.contains(r#"w_folded: "0x040000000000804000001041""#), "{holds}");
    assert!(!holds.contains("cf.assert"), "{holds}");
    assert!(program("1.0").contains("cf.assert"));
}

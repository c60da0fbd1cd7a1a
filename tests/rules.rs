//! The rule checker, users' rules and `--verify`.

use std::fs;
use std::process::Command;

use linsat::{ErrorKind, FpMode, Options, Program, Rules};
use tempfile::TempDir;

/// Enough to catch each planted fault below.
const TRIALS: usize = 100;

fn load(text: &str) -> Rules {
    Rules::none().with_text("my.rules", text).unwrap_or_else(|error| panic!("{error}"))
}

fn failures(rules: &Rules, trials: usize) -> Vec<String> {
    let checks = rules.check(0, trials).into_iter();
    checks.filter_map(|c| Some(format!("// {} {}\n{}", c.name, c.member, c.failure?))).collect()
}

/// With few trials, since this build is unoptimized. `$CASE` picks one rule or group.
#[test]
fn the_built_in_rules_pass_the_checker() {
    let rules = match std::env::var("CASE") {
        Ok(name) => Rules::built_in().only(&[&name]).unwrap(),
        Err(_) => Rules::built_in(),
    };
    let failures = failures(&rules, 20);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_examples_in_the_guide_load_and_pass() {
    let blocks = include_str!("../rules/README.md").split("```lisp\n").skip(1);
    let text: String = blocks.map(|block| block.split("```").next().unwrap()).collect();
    assert!(load(&text).iter().count() > 5);
    assert_eq!(failures(&load(&text), 30), [""; 0]);
    Rules::built_in().with_text("my.rules", &text).map(drop).unwrap();
}

#[test]
fn planted_faults_are_caught() {
    let planted = [
        // A dropped guard.
        ("strict (map ?f ?a ?b) (map ?f ?b ?a)", "In strict mode"),
        ("strict (mulf ?x ?c) ?x :if (is-splat ?c)", "expected"),
        ("strict (pad ?p (pad ?q ?x ?a) ?b) (pad (padding-sum ?p ?q) ?x ?a)", "expected"),
        ("strict (divsi (view ?v ?a) (view ?v ?a)) (view ?v (divsi ?a ?a))", "`@after` fails"),
        // A wrong attribute.
        ("strict (subf (view ?v ?x) (view ?w ?x)) (subf (view ?w ?x) (view ?w ?x))", "expected"),
        ("strict (contract ?c ?a ?b) (contract (swapped ?c) ?a ?b)", "In strict mode"),
        ("strict (reduce ?r (negf ?x)) (negf (reduce ?r ?x))", "expected"),
        ("strict (cmpi slt ?a ?b) (cmpi ult ?a ?b)", "expected"),
        ("strict (view ?v (view ?w ?x)) (view (compose ?w ?v) ?x)", "In strict mode"),
        ("strict (view ?v ?x) ?x", "ill-typed"),
        // Too strict a mode.
        ("strict (mulf ?x 0) 0", "expected"),
        ("relaxed (mulf ?x 0) 0", "expected NaN"),
        ("strict (addf ?x 0) ?x", "expected 0.0, found -0.0"),
        ("strict (addf (addf ?a ?b) ?c) (addf ?a (addf ?b ?c))", "expected"),
        ("relaxed (divf (exp (subf ?a ?b)) 2) (divf (exp ?a) (mulf (exp ?b) 2))", "expected"),
        // Integers that overflow, and a sum of nothing.
        ("fast (divsi (muli ?x 2) 2) ?x", "In strict mode"),
        ("relaxed (mulf (contract ?c ?a ?b) inf) (contract ?c (mulf ?a inf) ?b)", "expected NaN"),
        // Nothing to test.
        ("strict (negf ?x) ?x :if (equals ?x 1) :if (equals ?x 2)", "never fired"),
        ("strict (negf (negf ?x)) ?x :example \"func\"", "`:example` is invalid"),
        ("strict (negf (negf ?x)) ?x :example \"\"", "does not fire in its `:example`"),
    ];
    let missed = planted.iter().filter_map(|(rule, cause)| {
        let found = failures(&load(&format!("(rule planted :fp {rule})")), TRIALS).concat();
        (!found.contains(cause)).then(|| format!("{rule}\n{found}\n"))
    });
    let missed: String = missed.collect();
    assert!(missed.is_empty(), "{missed}");
}

#[test]
fn each_member_of_a_family_is_checked() {
    let rules = load("(rule swap :fp strict :for (?op addi subi) (?op ?a ?b) (?op ?b ?a))");
    let checks = rules.check(0, 10);
    let passed: Vec<_> = checks.iter().map(|c| (&*c.member, c.failure.is_none())).collect();
    assert_eq!(passed, [("?op = addi", true), ("?op = subi", false)]);
}

#[test]
fn a_counterexample_is_small_valid_and_repeatable() {
    let rules = load("(rule zero :fp relaxed (subf ?x ?x) 0)");
    let found = failures(&rules, TRIALS).concat();
    assert_eq!(found, failures(&rules, TRIALS).concat());
    assert!(found.contains("// %x0 = ") && !found.contains("tensor<"), "{found}");
    let program: Program = found.parse().unwrap();
    assert_eq!(program.signature(&Options::new().entry("after")).unwrap().arguments().len(), 1);
}

/// No generated size is 7, so the counterexample comes from the example.
#[test]
fn an_example_is_tested() {
    let example = "func.func @f(%x: tensor<7xf32>) -> tensor<7xf32> {
        %y = math.absf %x : tensor<7xf32>
        return %y : tensor<7xf32> }";
    let rules = load(&format!("(rule abs :fp strict (absf ?x) ?x :example \"{example}\")"));
    assert!(failures(&rules, TRIALS).concat().contains("tensor<7xf32>"));
}

#[test]
fn attributes_that_do_not_belong_together_are_skipped_and_reported() {
    let program: Program = "func.func @f(%x: tensor<4xf32>) -> tensor<3x2xf32> {
        %a = tensor.extract_slice %x[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
        %b = math.exp %a : tensor<2xf32>
        %e = tensor.empty() : tensor<3x2xf32>
        %c = linalg.broadcast ins(%b : tensor<2xf32>) outs(%e : tensor<3x2xf32>) dimensions = [0]
        return %c : tensor<3x2xf32> }"
        .parse()
        .unwrap();
    let rule = "(rule swapped :fp strict (view ?v (exp (view ?w ?x))) (view (compose ?w ?v) ?x))";
    let (_, report) = program.optimize(&Options::new().rules(load(rule))).unwrap();
    assert!(report.fallbacks.iter().any(|note| note.contains("`swapped` was skipped")));
}

/// Each rule matches and gives the type of `%x`, but computes in another on the way.
#[test]
fn a_mode_restricts_a_rule_whose_floats_lie_between_casts() {
    let round_trip = |ty: &str, between: &str, [there, back]: [&str; 2]| {
        let text = format!(
            "func.func @f(%x: {ty}) -> {ty} {{
               %a = arith.{there} %x : {ty} to {between}
               %y = arith.{back} %a : {between} to {ty}
               return %y : {ty} }}"
        );
        text.parse::<Program>().unwrap()
    };
    let through_f32 = round_trip("i32", "f32", ["sitofp", "fptosi"]);
    let through_f16 = round_trip("f32", "f16", ["truncf", "extf"]);
    let through_i8 = round_trip("i32", "i8", ["trunci", "extsi"]);
    for (program, rule) in [
        (&through_f32, "fast (fptosi i32 (sitofp f32 ?x)) ?x"),
        (&through_f32, "fast (fptosi i32 (map ?cast ?x)) ?x"),
        (&through_f16, "relaxed (extf f32 (truncf f16 ?x)) ?x"),
        (&through_i8, "fast (extsi i32 ?x) (fptosi i32 (sitofp bf16 ?x))"),
    ] {
        let options = Options::new().rules(load(&format!("(rule casts :fp {rule})")));
        let fires = |fp| {
            let (_, report) = program.optimize(&options.clone().fp(fp)).unwrap();
            report.rules_applied.contains_key("casts")
        };
        assert_eq!([FpMode::Relaxed, FpMode::Fast].map(fires), [false, true], "{rule}");
    }
}

/// `exp(xx) / 4`, for a square matrix of `size`.
fn quarter(size: usize) -> String {
    format!(
        "!t = tensor<{size}x{size}xf32>
         func.func @f(%x: !t) -> !t {{
           %zero = arith.constant dense<0.0> : !t
           %four = arith.constant dense<4.0> : !t
           %xx = linalg.matmul ins(%x, %x : !t, !t) outs(%zero : !t) -> !t
           %e = math.exp %xx : !t
           %y = arith.divf %e, %four : !t
           return %y : !t
         }}"
    )
}

/// What `wrong` makes is dearer than the input, until the sound rule after it cuts that down.
const FAULT: &str = "
    (rule wrong :fp strict (divf (exp ?x) 4) (select (cmpf false (tan (tan ?x)) ?x) (exp ?x) ?x))
    (rule never :fp strict (select (cmpf false ?a ?b) ?c ?d) ?d)";

#[test]
fn verify_names_the_wrong_rule_and_not_the_one_that_made_it_pay() {
    let options = Options::new().rules(Rules::built_in().with_text("my.rules", FAULT).unwrap());
    // The second is too large to interpret.
    for size in [8, 280] {
        let program: Program = quarter(size).parse().unwrap();
        let options = options.clone().verify(true);
        for error in [program.optimize(&options).err(), program.compile(&options).err()] {
            let error = error.unwrap();
            assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
            assert!(error.message().contains("makes it wrong is `wrong`"), "{error}");
        }
    }
}

#[test]
fn verify_warns_of_a_function_that_it_cannot_run() {
    let program: Program = r#"func.func @f(%x: f32) -> f32 {
        %y = "my.op"(%x) : (f32) -> f32
        return %y : f32 }"#
        .parse()
        .unwrap();
    let (_, report) = program.optimize(&Options::new().verify(true)).unwrap();
    assert!(report.warnings.concat().contains("`@f` is not verified"), "{:?}", report.warnings);
}

#[test]
fn the_command_line_chooses_lists_checks_and_verifies() {
    let folder = TempDir::new().unwrap();
    let files = [
        ("f.mlir", &*quarter(8)),
        ("bad.rules", FAULT),
        ("good.rules", ";; Exact.\n(rule quarter :fp strict (divf ?x 4) (mulf ?x 0.25))"),
        ("typo.rules", "\n(rule typo :fp strict\n  (negf ?x) ?y)"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let calls = [
        ("opt f.mlir --disable scalars", 0, "div"),
        ("opt f.mlir --disable scalars --rules good.rules --verify", 0, "2.500000e-01"),
        ("opt f.mlir --disable scalars --rules good.rules --disable good", 0, "div"),
        ("opt f.mlir --rules bad.rules --disable wrong --verify", 0, "exp"),
        ("opt f.mlir --rules bad.rules --verify -o out", 1, "`wrong`"),
        ("run f.mlir --rules bad.rules --verify --output out", 1, "`wrong`"),
        ("run f.mlir --verify", 0, "tensor<8x8xf32>"),
        ("opt f.mlir --disable nothing", 2, "no rule or group named `nothing`"),
        ("opt f.mlir --rules absent.rules", 2, "cannot read absent.rules"),
        ("opt f.mlir --rules typo.rules", 2, "typo.rules:3:13: the pattern does not bind `?y`"),
        ("rules check good.rules --trials 5", 0, "1 rule(s) passed 5 trials"),
        ("rules check bad.rules --seed 3 --trials 5", 1, "func.func @after"),
        ("rules check bad.rules --only never --trials 5", 0, "1 rule(s) passed"),
        ("rules list --rules good.rules", 0, "good\n  quarter (strict)\n      Exact.\n"),
        ("rules list --primitives", 0, "(compose view view) -> view"),
    ];
    for (line, status, wanted) in calls {
        let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
        let output = command.args(line.split(' ')).current_dir(&folder).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{text}");
        assert!(text.contains(wanted), "{line}\n{text}");
        assert!(!folder.path().join("out").exists(), "{line}");
    }
}

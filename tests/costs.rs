//! Cost models: what each makes of a program, and what a user's may answer.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use linsat::{AnyCostModel, CostModel, ErrorKind, Operation, Options, Program, Report};

const ROOFLINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/roofline.cost");

/// The product of matrices with these sides, from left to right.
fn chain(sizes: &[u64]) -> Program {
    let ty = |from: usize, to: usize| format!("tensor<{}x{}xf32>", sizes[from], sizes[to]);
    let last = sizes.len() - 1;
    let arguments: Vec<_> = (1..last).map(|at| format!("%m{at}: {}", ty(at, at + 1))).collect();
    let mut text = format!(
        "func.func @f(%p0: {}, {}) -> {} {{\n",
        ty(0, 1),
        arguments.join(", "),
        ty(0, last)
    );
    for at in 1..last {
        let (left, right, out) = (ty(0, at), ty(at, at + 1), ty(0, at + 1));
        writeln!(text, "%z{at} = arith.constant dense<0.0> : {out}").unwrap();
        let inputs = format!("%p{}, %m{at} : {left}, {right}", at - 1);
        writeln!(text, "%p{at} = linalg.matmul ins({inputs}) outs(%z{at} : {out}) -> {out}")
            .unwrap();
    }
    format!("{text}return %p{} : {}\n}}", last - 1, ty(0, last)).parse().unwrap()
}

fn report(program: &Program, model: impl Into<AnyCostModel>) -> Report {
    program.optimize(&Options::new().cost_model(model)).unwrap().1
}

fn named(name: &str) -> AnyCostModel {
    AnyCostModel::named(name).unwrap()
}

struct Closure<F>(F);

impl<F: Fn(&Operation) -> f64 + Send + Sync> CostModel for Closure<F> {
    fn name(&self) -> &str {
        "closure"
    }

    fn cost(&self, op: &Operation) -> f64 {
        self.0(op)
    }
}

/// The fewest multiplications for a chain, by the textbook's dynamic program.
fn fewest_products(sizes: &[u64]) -> u64 {
    let mut best = vec![vec![0; sizes.len()]; sizes.len()];
    for from in (0..sizes.len()).rev() {
        for to in from + 2..sizes.len() {
            let split =
                |at: usize| best[from][at] + best[at][to] + sizes[from] * sizes[at] * sizes[to];
            best[from][to] = (from + 1..to).map(split).min().unwrap();
        }
    }
    best[0][sizes.len() - 1]
}

#[test]
fn flops_gives_a_chain_the_textbook_order_even_where_others_are_close() {
    let mut rng = fastrand::Rng::with_seed(0);
    for sides in [2..6, 2..3000, 4998..5001, 9000..10_000] {
        let sizes: Vec<_> = (0..7).map(|_| rng.u64(sides.clone())).collect();
        let report = report(&chain(&sizes), named("flops"));
        assert_eq!(report.cost_after, 2.0 * fewest_products(&sizes) as f64, "{sizes:?}");
    }
}

#[test]
fn the_counting_models_count() {
    // (AB)C stores 40×50 on the way, and A(BC) 4×2.
    let program = chain(&[40, 4, 50, 2]);
    let costs = |name| {
        let report = report(&program, named(name));
        assert_eq!(report.cost_model, name);
        (report.score_before, report.score_after)
    };
    assert_eq!(costs("ops"), (2.0, 2.0));
    assert_eq!(costs("flops"), (2.0 * (8000.0 + 4000.0), 2.0 * (400.0 + 320.0)));
    let operands = 160.0 + 200.0 + 100.0 + 80.0;
    assert_eq!(costs("bytes"), (4.0 * (operands + 2.0 * 2000.0), 4.0 * (operands + 2.0 * 8.0)));
}

#[test]
fn memory_is_the_peak_of_what_is_stored() {
    let peak = |body: &str| {
        let text =
            format!("func.func @f(%x: T) -> T {{ {body} }}").replace('T', "tensor<64x64xf32>");
        report(&text.parse().unwrap(), named("memory")).score_before
    };
    let tensor = 64.0 * 64.0 * 4.0;
    assert_eq!(
        peak("%a = math.exp %x : T  %b = math.tanh %a : T  %c = math.erf %b : T  return %c : T"),
        tensor
    );
    // Each square dies once the next is made.
    let squares: String = ["x", "a", "b", "c", "d"]
        .array_windows()
        .map(|[x, y]| format!("%{y} = linalg.matmul ins(%{x}, %{x} : T, T) outs(%zero : T) -> T\n"))
        .collect();
    let squares = peak(&format!("%zero = arith.constant dense<0.0> : T\n{squares} return %d : T"));
    assert_eq!(squares, 2.0 * tensor);
}

#[test]
fn the_peak_overrules_the_sum_and_the_rules_lead_to_its_pick() {
    let (mut rng, mut overruled) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..12 {
        let program = chain(&(0..6).map(|_| rng.u64(8..64)).collect::<Vec<_>>());
        let options = Options::new().cost_model(named("memory")).explain(true);
        let (picked, found) = program.optimize(&options).unwrap();
        assert!(found.score_after <= found.score_before && found.cost_after <= found.cost_before);
        assert!(found.lower_bound <= found.cost_after);
        assert_eq!(report(&picked, named("memory")).score_before, found.score_after);
        assert_eq!(
            found.rules_used.is_empty(),
            found.score_after == found.score_before && found.cost_after == found.cost_before
        );
        overruled += found.overruled;
    }
    assert!(overruled > 0);
}

#[test]
fn a_model_may_use_any_unit() {
    let (sizes, flops) = ([300, 20, 200, 10, 500], |op: &Operation| op.flops());
    for unit in [1e-15, 1.0, 1e30] {
        let found =
            report(&chain(&sizes), Closure(move |op: &Operation| unit * flops(op))).cost_after;
        assert!(
            (found / unit / (2.0 * fewest_products(&sizes) as f64) - 1.0).abs() < 1e-5,
            "{unit}"
        );
    }
}

#[test]
fn a_model_is_told_what_each_op_is() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let spy = Closure(move |op: &Operation| {
        let facts = (op.shape(), op.operand_shapes(), op.matmul_sizes(), op.is_constant());
        log.lock().unwrap().push(format!("{} {facts:?}", op.name()));
        1.0
    });
    report(&chain(&[3, 4, 5]), spy);
    let expected = "contract ([3, 5], [[3, 4], [4, 5]], Some([1.0, 3.0, 5.0, 4.0]), false)";
    assert!(seen.lock().unwrap().iter().any(|line| line == expected), "{seen:?}");
}

#[test]
fn senseless_costs_are_errors_and_huge_ones_are_clamped() {
    let program = chain(&[40, 4, 50, 2]);
    for answer in [f64::NAN, -1.0, f64::NEG_INFINITY] {
        let options = Options::new().cost_model(Closure(move |_: &Operation| answer));
        let error = program.optimize(&options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(
            error.message().contains(&format!("`closure` gives {answer} for contract(")),
            "{error}"
        );
    }
    for answer in [0.0, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY] {
        let report = report(&chain(&[4; 7]), Closure(move |_: &Operation| answer));
        assert!(report.cost_after.is_finite() && report.cost_after <= report.cost_before);
    }
    let avoids = |op: &Operation| if op.shape() == [4, 2] { f64::INFINITY } else { op.flops() };
    assert_eq!(report(&program, Closure(avoids)).cost_after, 24_000.0);
}

#[test]
fn a_forbidden_op_outweighs_any_model() {
    let program: Program = "func.func @f(%x: tensor<9000x9000xf32>) -> tensor<9002x9000xf32> {
        %zero = arith.constant 0.0 : f32
        %y = tensor.pad %x low[1, 0] high[1, 0] { ^bb0(%i: index, %j: index): tensor.yield %zero : f32 }
            : tensor<9000x9000xf32> to tensor<9002x9000xf32>
        return %y : tensor<9002x9000xf32> }"
        .parse()
        .unwrap();
    let loves_pads = AnyCostModel::from_formulas("", "version 1\npad = 1\ndefault = inf").unwrap();
    for model in AnyCostModel::built_in().into_iter().chain([loves_pads]) {
        let options = Options::new().cost_model(model).forbid("tensor.pad");
        assert!(!program.optimize(&options).unwrap().0.to_string().contains("tensor.pad"));
    }
}

#[test]
fn the_most_specific_formula_counts() {
    let program: Program = "func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
        %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : tensor<8xf32>
        %a = math.exp %w : tensor<8xf32>
        %b = math.exp %x : tensor<8xf32>
        %c = math.atan2 %a, %b : tensor<8xf32>
        return %c : tensor<8xf32> }"
        .parse()
        .unwrap();
    let cost = |text| {
        let text =
            format!("# Mine.\r\nversion 1\r\nlet size = elements / 8\r\ndefault = size\r\n{text}");
        report(&program, AnyCostModel::from_formulas("mine", &text).unwrap()).cost_before
    };
    assert_eq!(cost(""), 3.0);
    assert_eq!(cost("map = 10"), 30.0);
    assert_eq!(cost("map = 10\nmath.exp = 100"), 210.0);
    assert_eq!(cost("map = 10 + lhs_is_constant\nmath.exp = 100\nconstant = 0"), 111.0);
}

#[test]
fn a_faulty_formula_is_shown_by_line_and_column() {
    let deep = format!("version 1\nmap = {}", "(".repeat(100_000));
    for (text, place, cause) in [
        ("", (1, 1), "starts with `version 1`"),
        ("default = 1", (1, 1), "starts with `version 1`"),
        ("version 2", (1, 9), "version 1 alone"),
        ("version 1\n\n matmul = 1", (3, 2), "one of: contract"),
        ("version 1\nmap 1", (2, 5), "expected `=`"),
        ("version 1\nmap = 1 +  # more", (2, 10), "expected a number"),
        ("version 1\nmap = 1 2", (2, 9), "end of the line"),
        ("version 1\nmap = 1.2.3", (2, 7), "`1.2.3` is no number"),
        ("version 1\nmap = 2 × 3", (2, 9), "end of the line"),
        ("version 1\nmap = max(1)", (2, 12), "`max` takes 2"),
        ("version 1\nmap = (1", (2, 9), "expected `)`"),
        ("version 1\nlet x = x", (2, 9), "`x` is neither"),
        ("version 1\nlet 3 = 1", (2, 5), "expected a name"),
        ("version 1\nlet m = 1", (2, 5), "defined already"),
        ("version 1\nmap = 1\nmap = 2", (3, 1), "a formula already"),
        ("version 1\nmap = 1\n", (2, 8), "no formula for `contract`"),
        (&deep, (2, 71), "too deeply"),
    ] {
        let error = AnyCostModel::from_formulas("mine", text).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(error.line_and_column(), Some(place), "{error}");
    }
}

/// The exit status, standard output and standard error of a call in `folder`, which has the cache.
fn linsat(folder: &Path, line: &str) -> (i32, String, String) {
    let words = line.split(' ').map(|word| if word == "ROOFLINE" { ROOFLINE } else { word });
    let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
    let output =
        command.args(words).current_dir(folder).env("LINSAT_CACHE", "cache").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_command_line_takes_names_and_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("f.mlir"), chain(&[40, 4, 50, 2]).to_string()).unwrap();
    let calibration = r#"{"format": 1, "cpu": "", "seconds_per_cycle": 1, "error_before": 0,
        "error_after": 0, "rates": {"kernel": 1e6}}"#;
    fs::write(folder.join("slow.json"), calibration).unwrap();
    let cost_after = |choice: &str, name: &str| {
        let (_, out, _) =
            linsat(folder, &format!("opt f.mlir -o g.mlir --report - --cost {choice}"));
        let report: serde_json::Value = serde_json::from_str(&out).unwrap();
        assert_eq!(report["cost_model"], name);
        report["cost_after"].as_f64().unwrap()
    };
    assert!(cost_after("ROOFLINE", "roofline") < 1e-6);
    assert!(cost_after("slow.json", "slow") > 100.0 * cost_after("machine", "machine"));

    for (line, cause) in [
        ("opt f.mlir --cost flop", "machine, ops, flops"),
        ("opt f.mlir --cost calibrated", "linsat calibrate"),
        ("run f.mlir --cost none.cost", "none.cost"),
        ("opt f.mlir --cost f.mlir", "f.mlir:1:1"),
        ("costs f.mlir none.mlir", "none.mlir"),
        ("costs f.mlir --svg no/such.svg", "no folder"),
        ("costs f.mlir --svg out --csv ./out", "two outputs"),
        ("costs f.mlir --only --cost slow.json --cost ./slow.json", "have the name `slow`"),
    ] {
        let (status, _, message) = linsat(folder, line);
        assert!(status == 2 && message.contains(cause), "{line}: {message}");
    }
    assert!(!folder.join("cache").exists());
}

/// This reads the clock, but nothing that it asserts depends on a time.
#[test]
fn costs_writes_its_files_and_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("f.mlir"), chain(&[8, 4, 16, 2, 8]).to_string()).unwrap();
    let line = "costs f.mlir --rounds 2 --candidates 3 --cost ROOFLINE --report r.json --csv r.csv --svg r.svg";
    let (status, table, messages) = linsat(folder, line);
    assert_eq!(status, 0, "{messages}");
    let text = |name| fs::read_to_string(folder.join(name)).unwrap();
    let report: serde_json::Value = serde_json::from_str(&text("r.json")).unwrap();
    for name in ["machine", "ops", "flops", "bytes", "memory", "measured", "roofline"] {
        assert!((-1.0..=1.0).contains(&report["models"][name]["spearman"].as_f64().unwrap()));
        assert!(report["models"][name]["regret"].as_f64().unwrap() >= 1.0);
        assert!([&table, &text("r.csv"), &text("r.svg")].iter().all(|it| it.contains(name)));
    }
    let (_, again, messages) = linsat(folder, line);
    assert!(again == table && messages.contains("2 of 2 rounds were in the cache"), "{messages}");
}

//! The explorer: its candidates are right and distinct, and each of its answers can be reproduced.

mod support;

use std::fs;
use std::num::NonZero;
use std::process::{Command, Output};

use itertools::Itertools;
use linsat::{ErrorKind, Exploration, FpMode, Options, Program, Questions, Rules, Tensor};
use serde_json::Value;

const GRAPHS: [&str; 4] = ["matmul_chain", "lora_linear", "pad_reshape_slice", "attention"];

fn path(graph: &str) -> String {
    format!("{}/benches/workloads/graphs/{graph}.mlir", env!("CARGO_MANIFEST_DIR"))
}

fn graph(name: &str) -> Program {
    Program::open(path(name)).unwrap()
}

fn sample(name: &str) -> Program {
    Program::open(format!("{}/tests/page/{name}.mlir", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn brief() -> Questions {
    Questions::new().brief(true)
}

fn report(program: &Program, options: &Options, questions: &Questions) -> Value {
    serde_json::to_value(program.explore(options, questions).unwrap()).unwrap()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

fn first_cost(found: &Exploration) -> Value {
    found.candidates()[0].cost.into()
}

/// `mlir` with each elided weight as an argument after the others, so that it can be run.
fn with_weights_as_arguments(mlir: &str, weights: &[(&str, &str)]) -> Program {
    let arguments = weights.iter().enumerate().map(|(at, (_, ty))| format!(", %weight{at}: {ty}"));
    let header = format!("{}) -> ", arguments.format(""));
    let line = |line: &str| match weight(line) {
        Some((name, ty)) => {
            let at = weights.iter().position(|(other, _)| *other == name).unwrap();
            let result = line.split_once('=').unwrap().0;
            format!("{result}= tensor.cast %weight{at} : {} to {ty}", weights[at].1)
        }
        None if line.contains("func.func") => line.replacen(") -> ", &header, 1),
        None => line.to_owned(),
    };
    mlir.lines().map(line).join("\n").parse().unwrap()
}

/// The name and the type of the resource that `line` makes a constant of.
fn weight(line: &str) -> Option<(&str, &str)> {
    line.split_once("dense_resource<")?.1.split_once("> : ")
}

/// Compiled as written, since the interpreter would take minutes at these sizes.
fn call(program: &Program, arguments: &[Tensor]) -> Vec<Tensor> {
    program.compile(&Options::new().saturate(false)).unwrap().call(arguments).unwrap()
}

fn check_candidates(name: &str) {
    let (text, options) = (fs::read_to_string(path(name)).unwrap(), Options::new());
    let found = report(&graph(name), &options, &brief().candidates(NonZero::new(6).unwrap()));
    let candidates = list(&found, "candidates");
    let texts = candidates.iter().map(|it| it["mlir"].as_str().unwrap()).collect_vec();
    assert!(texts.len() >= 5 && texts.iter().all_unique(), "{} candidates", texts.len());
    assert!(candidates.iter().map(|it| it["cost"].as_f64().unwrap()).is_sorted());

    let (optimized, opt) = graph(name).optimize(&options).unwrap();
    assert_eq!(texts[0], optimized.to_string());
    assert_eq!(candidates[0]["cost"], opt.cost_after);
    let rules = Rules::built_in();
    let mut named = candidates.iter().flat_map(|it| list(it, "rules")).peekable();
    assert!(named.peek().is_some() && named.all(|name| rules.iter().any(|it| it.name == *name)));

    let weights = text.lines().filter_map(weight).collect_vec();
    let input = with_weights_as_arguments(&text, &weights);
    let mut arguments = input.signature(&options).unwrap().sample(1, 1).unwrap();
    // As small as trained weights, or a softmax would magnify every rounding.
    for weight in arguments.iter_mut().rev().take(weights.len()) {
        let values = weight.to_f64().iter().map(|x| (x / 16.0) as f32).collect_vec();
        *weight = Tensor::from_f32(weight.shape(), &values).unwrap();
    }
    let expected = call(&input, &arguments);
    for text in texts {
        support::upstream_accepts(text).unwrap();
        let actual = call(&with_weights_as_arguments(text, &weights), &arguments);
        support::agree(&expected, &actual, FpMode::Relaxed)
            .unwrap_or_else(|e| panic!("{e}\n{text}"));
    }
}

#[test]
fn candidates_are_distinct_valid_and_equal_and_the_first_is_what_opt_picks() {
    std::thread::scope(|scope| {
        GRAPHS.iter().for_each(|name| drop(scope.spawn(|| check_candidates(name))));
    });
}

#[test]
fn a_chain_of_four_has_just_its_five_groupings() {
    let found = graph("matmul_chain").explore(&Options::new(), &brief()).unwrap();
    assert_eq!(found.candidates().len(), 5);
    assert!(found.candidates()[4].rules.is_empty(), "the input is the dearest");
}

#[test]
fn swapped_operands_and_a_moved_transpose_count_once() {
    let program: Program = "
        func.func @f(%a: tensor<8x4xf32>, %b: tensor<8x4xf32>) -> tensor<4x8xf32> {
          %sum = arith.addf %a, %b : tensor<8x4xf32>
          %room = tensor.empty() : tensor<4x8xf32>
          %t = linalg.transpose ins(%sum : tensor<8x4xf32>) outs(%room : tensor<4x8xf32>)
               permutation = [1, 0]
          return %t : tensor<4x8xf32>
        }"
    .parse()
    .unwrap();
    let found = program.explore(&Options::new(), &brief()).unwrap();
    assert!(found.report().enodes > found.report().eclasses);
    assert_eq!(found.candidates().len(), 1);
}

#[test]
fn steps_end_at_the_candidate_and_show_the_climb() {
    let found = report(&graph("lora_linear"), &Options::new(), &Questions::new());
    for candidate in list(&found, "candidates") {
        let last = list(candidate, "steps").last().map_or(&found["input_cost"], |it| &it["cost"]);
        assert_eq!(*last, candidate["cost"]);
    }
    let steps = list(&found["candidates"][0], "steps");
    let climb = steps.iter().find(|step| step["rule"] == "regroup-products").unwrap();
    assert!(climb["cost"].as_f64() > found["input_cost"].as_f64());
    assert!(steps.iter().all(|step| step["rule"].is_string() && step["line"].is_u64()));
}

#[test]
fn a_leap_names_its_rules_and_no_hidden_step_moves_the_cost() {
    let found = report(&sample("leap"), &Options::new(), &Questions::new());
    let (first, mut before) = (&found["candidates"][0], found["input_cost"].as_f64().unwrap());
    let leap = list(first, "steps").iter().find(|step| step["rule"].is_null()).unwrap();
    assert!(list(leap, "rules").contains(&"recognize-contraction".into()), "{leap}");
    assert!(list(leap, "rules").iter().all(|rule| list(first, "rules").contains(rule)));
    assert!(list(&found, "what_if").iter().any(|it| it["name"] == "recognize-contraction"));
    for it in list(&found, "what_if").iter().filter(|it| it["candidate"] == 1) {
        assert!(it["cost"].as_f64() <= first["cost"].as_f64().map(|cost| 1.05 * cost), "{it}");
    }
    for step in list(first, "steps") {
        let after = step["cost"].as_f64().unwrap();
        assert!(step["minor"] == false || (after / before - 1.0).abs() <= 0.001, "{step}");
        before = after;
    }
}

#[test]
fn costs_ascend_from_what_opt_picks_even_where_the_sum_is_overruled() {
    let program = sample("overruled");
    let options = Options::new().cost_model(linsat::AnyCostModel::named("memory").unwrap());
    let (optimized, opt) = program.optimize(&options).unwrap();
    let found = report(&program, &options, &Questions::new());
    let candidates = list(&found, "candidates");
    assert!(opt.overruled > 0 && candidates.len() > 1);
    assert_eq!(candidates[0]["mlir"], optimized.to_string());
    assert!(candidates.iter().map(|it| it["cost"].as_f64().unwrap()).is_sorted());
    let alternatives = list(&found, "values").iter().flat_map(|it| list(it, "alternatives"));
    assert!(alternatives.filter_map(|it| it["cost"].as_f64()).any(|it| it < opt.cost_after));
    assert!(found["fallbacks"].to_string().contains("prefers as a whole"));
}

#[test]
fn pinning_or_forbidding_an_alternative_gives_the_cost_that_was_shown() {
    let (program, options) = (graph("lora_linear"), Options::new());
    let found = report(&program, &options, &Questions::new());
    let cost = |questions: Questions| {
        first_cost(
            &program.explore(&options, &questions.candidates(NonZero::<usize>::MIN)).unwrap(),
        )
    };
    let alternatives = list(&found, "values").iter().flat_map(|it| list(it, "alternatives"));
    let (chosen, others): (Vec<_>, Vec<_>) = alternatives.partition(|it| it["chosen"] == true);
    let choice = |it: &Value| it["choice"].as_str().unwrap().to_owned();
    assert!(others.len() >= 5);
    for it in &others[..5] {
        assert_eq!(cost(brief().pin(choice(it))), it["cost"], "{it}");
    }
    let avoidable =
        chosen.iter().find(|it| it["cost_without"].as_f64() > it["cost"].as_f64()).unwrap();
    assert_eq!(cost(brief().forbid(choice(avoidable))), avoidable["cost_without"]);
    let impossible = program.explore(&options, &brief().forbid("%arg0=1")).unwrap_err();
    assert_eq!(impossible.kind(), ErrorKind::Forbidden);
}

#[test]
fn why_not_tells_each_way_in_which_a_rule_can_fail() {
    let relaxed = Options::new;
    let cases = [
        ("matmul_chain", relaxed(), "regroup-products", "%6", "used", "candidate 1"),
        (
            "matmul_chain",
            relaxed().fp(FpMode::Strict),
            "regroup-products",
            "%6",
            "fp",
            "--fp relaxed",
        ),
        (
            "matmul_chain",
            relaxed().iteration_limit(0),
            "regroup-products",
            "10",
            "limit",
            "stopped",
        ),
        ("matmul_chain", relaxed(), "regroup-products", "%2", "missed", "to be a matmul"),
        (
            "pad_reshape_slice",
            relaxed(),
            "pad-to-insert-slice",
            "%padded",
            "lost",
            "insert_slice(%arg0",
        ),
        ("lora_linear", relaxed(), "regroup-products", "%10", "lost", "= matmul(%arg0, matmul("),
        (
            "lora_linear",
            relaxed(),
            "view-of-splat",
            "%transposed",
            "guard",
            "(is-splat ?x) is false for ?x = %cst_3 : tensor<768x768xf32>",
        ),
    ];
    for (name, options, rule, place, outcome, reason) in cases {
        let found = report(&graph(name), &options, &brief().why_not(rule).at(place));
        let [verdict] = list(&found, "why_not") else { panic!("{}", found["why_not"]) };
        assert_eq!(verdict["outcome"], outcome, "{verdict}");
        assert!(verdict["reason"].as_str().unwrap().contains(reason), "{verdict}");
        if let Some(choice) = verdict["choice"].as_str() {
            let pinned = graph(name).explore(&options, &brief().pin(choice)).unwrap();
            assert_eq!(first_cost(&pinned), verdict["cost"]);
        }
    }
}

#[test]
fn each_what_if_is_what_opt_gives_under_those_options() {
    let program = graph("lora_linear");
    let found = report(&program, &Options::new(), &brief().what_if(true));
    for what_if in list(&found, "what_if") {
        let name = what_if["name"].as_str().unwrap();
        let (options, key) = match what_if["kind"].as_str().unwrap() {
            "fp" => (Options::new().fp(name.parse().unwrap()), "cost"),
            "model" => {
                (Options::new().cost_model(linsat::AnyCostModel::named(name).unwrap()), "own_cost")
            }
            _ => (Options::new().rules(Rules::built_in().without(&[name]).unwrap()), "cost"),
        };
        assert_eq!(what_if[key], program.optimize(&options).unwrap().1.cost_after, "{what_if}");
    }
    let reordering = list(&found, "what_if").iter().find(|it| it["name"] == "swap-operands");
    assert!(reordering.unwrap()["cost"].as_f64() > found["cost_after"].as_f64());
    let kinds = list(&found, "what_if").iter().map(|it| it["kind"].as_str().unwrap()).dedup();
    assert_eq!(kinds.collect_vec(), ["fp", "model", "group", "rule"]);
}

#[test]
fn the_front_holds_a_slower_program_that_needs_less_memory() {
    let found = report(&sample("trade"), &Options::new(), &brief().what_if(true));
    let front = list(&found, "pareto").iter().filter(|it| it["on_front"] == true);
    let front = front.map(|it| (it["cycles"].as_f64(), it["peak_bytes"].as_f64())).collect_vec();
    assert!(matches!(front[..], [a, b] if a.0 < b.0 && a.1 > b.1), "{}", found["pareto"]);
}

/// Loops, calls, dynamic sizes and opaque ops, none of which the graphs have.
#[test]
fn whole_programs_of_every_kind_can_be_explored() {
    support::check_each(&support::cases("roundtrip"), |case| {
        let (program, options) = (case.program(), Options::new().node_limit(300));
        let questions = Questions::new().candidates(NonZero::new(2).unwrap());
        let Ok((optimized, _)) = program.optimize(&options) else { return Ok(()) };
        if program.signature(&options).is_err() || case.text.matches("func.func").count() > 1 {
            return Ok(());
        }
        let found = program.explore(&options, &questions).map_err(|error| error.to_string())?;
        found.write_page(&[], &mut Vec::new()).map_err(|error| error.to_string())?;
        let first = found.program(1).map_err(|error| error.to_string())?.to_string();
        if first == optimized.to_string() {
            Ok(())
        } else {
            Err(format!("{first}\nis not\n{optimized}"))
        }
    });
}

fn explore(file: &str, flags: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
    let Output { status, stdout, stderr } =
        command.args(["explore", file]).args(flags.split_whitespace()).output().unwrap();
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn the_command_line_answers_each_question_or_says_what_is_wrong() {
    let cases = [
        ("", 0, "the input as written"),
        ("--explain --candidate 3", 0, "From the input to candidate 3"),
        ("--at %6", 0, "%6=1"),
        ("--why-not factor-products", 0, "the pattern missed"),
        ("--what-if", 0, "--disable regroup-products"),
        ("--profile", 0, "by modelled time"),
        ("--measure -n 2 --threads 1", 0, "and takes"),
        ("--pin %3=1 --forbid %6=2 --mlir -", 0, "-> tensor<1024x1024xf32>"),
        ("--mlir - --dot -", 2, "only one output"),
        ("--candidate 9", 2, "no candidate 9 among the 5"),
        ("--why-not contractions", 2, "is a group"),
        ("--why-not regroup", 2, "no rule named `regroup`"),
        ("--why-not commute --disable commute", 2, "is disabled"),
        ("--at %nothing", 2, "neither a value nor the line"),
        ("--pin %6", 2, "as in `%3=2`"),
        ("--pin %7=1", 2, "no value is called `%7`"),
        ("--pin %6=9", 2, "alternatives 1 to 3"),
        ("--pin %6=1 --forbid %6=1", 1, "no program without `%6=1`"),
        ("--forbid arith.mulf", 1, "no program without `arith.mulf`"),
    ];
    for (flags, status, words) in cases {
        let (code, text) = explore(&path("matmul_chain"), flags);
        assert!(code == Some(status) && text.contains(words), "{flags}: {code:?}\n{text}");
    }
}

#[test]
fn only_mlir_may_take_the_place_of_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("in.mlir").display().to_string();
    fs::copy(path("matmul_chain"), &file).unwrap();
    for flag in ["-o", "--dot", "--report"] {
        let (code, text) = explore(&file, &format!("{flag} {file}"));
        assert!(code == Some(2) && text.contains("is an input"), "{text}");
    }
    assert_eq!(fs::read(&file).unwrap(), fs::read(path("matmul_chain")).unwrap());
    assert_eq!(explore(&file, &format!("--mlir {file}")).0, Some(0));
}

#[test]
fn a_name_stays_text_in_dot_and_in_the_terminal() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/page/markup.mlir");
    let (_, dot) = explore(file, "--dot -");
    let label =
        r#"label="@</script><!--<img src=x onerror=\"document.title=1\"> &amp;amp; \\N �";"#;
    assert!(dot.contains(label) && dot.contains(" -> "), "{dot}");
    assert!(!explore(file, "").1.contains('\u{1b}'));
}

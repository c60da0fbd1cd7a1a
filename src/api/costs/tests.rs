//! Experiments under a stopwatch that reads no clock.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::api::study::Study;
use crate::lab::clock::{Measured, Native};
use crate::{CostModel, Operation};
use crate::{Emit, Error, ErrorKind, Options, Program, Rules, Tensor};

/// Four matrices, and so five orders, each with flops of its own.
const CHAIN: &str = "
func.func @f(%a: tensor<96x16xf32>, %b: tensor<16x80xf32>, %c: tensor<80x128xf32>,
             %d: tensor<128x32xf32>) -> tensor<96x32xf32> {
  %0 = arith.constant dense<0.0> : tensor<96x80xf32>
  %1 = arith.constant dense<0.0> : tensor<96x128xf32>
  %2 = arith.constant dense<0.0> : tensor<96x32xf32>
  %x = linalg.matmul ins(%a, %b : tensor<96x16xf32>, tensor<16x80xf32>) outs(%0 : tensor<96x80xf32>) -> tensor<96x80xf32>
  %y = linalg.matmul ins(%x, %c : tensor<96x80xf32>, tensor<80x128xf32>) outs(%1 : tensor<96x128xf32>) -> tensor<96x128xf32>
  %z = linalg.matmul ins(%y, %d : tensor<96x128xf32>, tensor<128x32xf32>) outs(%2 : tensor<96x32xf32>) -> tensor<96x32xf32>
  return %z : tensor<96x32xf32>
}";

fn chain() -> Program {
    CHAIN.parse().unwrap()
}

fn options() -> Options {
    Options::new().threads(NonZero::<usize>::MIN)
}

/// A lab in which each program takes what the default model says, until `calls` runs out.
fn lab(options: Options, calls: &Arc<AtomicUsize>) -> Lab {
    let (mut lab, calls) = (Lab::new(options).rounds(4), calls.clone());
    lab.stopwatch = Arc::new(move |planned, _, _| {
        let spent = calls.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |n| n.checked_sub(1));
        spent.map_err(|_| Error::runtime("interrupted"))?;
        Ok(planned.score(&AnyCostModel::default()).unwrap())
    });
    lab
}

fn calls(count: usize) -> Arc<AtomicUsize> {
    Arc::new(AtomicUsize::new(count))
}

fn svg(board: &Scoreboard) -> String {
    let mut bytes = Vec::new();
    board.write_svg(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

struct Contrary;

impl CostModel for Contrary {
    fn name(&self) -> &str {
        "contrary, \"<&>\""
    }

    fn cost(&self, op: &Operation<'_>) -> f64 {
        if op.kind() == "contract" { 1e7 - op.flops().min(9e6) } else { 1e9 }
    }
}

#[test]
fn a_true_model_scores_one_and_a_contrary_one_does_not() {
    let card = lab(options(), &calls(1000)).model(Contrary).score("chain", &chain()).unwrap();
    assert!(card.seconds.len() >= 5 && card.noise.unwrap() < 1e-9, "{card:?}");
    assert_eq!(card.ceiling, Some(1.0));
    let [machine, contrary] = ["machine", Contrary.name()].map(|name| card.model(name).unwrap());
    assert_eq!((machine.spearman, machine.regret), (Some(1.0), 1.0));
    assert!(contrary.spearman.unwrap() < -0.8 && contrary.regret > 3.0, "{contrary:?}");

    let board = Scoreboard::new(vec![card.clone(), card.clone()]);
    let json = serde_json::to_value(&board).unwrap();
    assert_eq!(json["models"]["machine"]["spearman"], 1.0);
    let regret = json["models"][Contrary.name()]["regret"].as_f64().unwrap();
    assert!((regret / contrary.regret - 1.0).abs() < 1e-9);

    let mut csv = Vec::new();
    board.write_csv(&mut csv).unwrap();
    let rows = csv::Reader::from_reader(&csv[..]).into_records().map(Result::unwrap);
    let rows = rows.filter(|row| &row[2] == Contrary.name()).count();
    assert_eq!(rows, 2 * (card.seconds.len() + 1));
    let svg = svg(&board);
    assert!(svg.contains("machine: spearman 1.00") && svg.contains("&lt;&amp;&gt;"));
    assert!(svg.matches("<circle").count() > card.models.len() * rows);
}

#[test]
fn candidates_do_not_depend_on_the_models() {
    let costs = |lab: Lab| lab.candidates(3).score("", &chain()).unwrap().model("flops").cloned();
    let flops = || AnyCostModel::named("flops").unwrap();
    let alone = costs(lab(options(), &calls(1000)).models([flops()])).unwrap().costs;
    let others =
        lab(options().cost_model(Contrary), &calls(1000)).models([Contrary.into(), flops()]);
    assert_eq!(alone, costs(others).unwrap().costs);
    assert_eq!(alone.len(), 3);
}

#[test]
fn an_interrupted_experiment_goes_on_from_its_last_round() {
    let folder = tempfile::tempdir().unwrap();
    let run = |calls: usize, fresh: bool| {
        let lab = lab(options(), &self::calls(calls)).models([]).candidates(3);
        lab.cache(Cache::at(folder.path())).fresh(fresh).score("", &chain())
    };
    assert_eq!(run(8, false).unwrap_err().message(), "interrupted");
    let finished = run(6, false).unwrap();
    assert_eq!(finished.resumed_rounds, 2);
    let again = run(0, false).unwrap();
    assert_eq!((again.resumed_rounds, again.seconds), (4, finished.seconds));
    assert!(run(0, true).is_err());
}

#[test]
fn a_changed_callee_is_timed_again() {
    let folder = tempfile::tempdir().unwrap();
    let resumed = |op: &str| {
        let text = format!(
            "func.func private @g(%x: T) -> T {{ %y = {op} %x : T  return %y : T }}
             func.func @f(%x: T) -> T {{ %y = func.call @g(%x) : (T) -> T  return %y : T }}"
        );
        let program = text.replace('T', "tensor<64xf32>").parse().unwrap();
        let lab = lab(options(), &calls(1000)).models([]).candidates(1);
        lab.cache(Cache::at(folder.path())).score("", &program).unwrap().resumed_rounds
    };
    assert_eq!(["math.exp", "math.exp", "math.tanh"].map(resumed), [0, 4, 0]);
}

#[test]
fn a_file_with_nothing_to_compare_has_no_noise_and_any_name_is_drawn() {
    let lab = lab(options(), &calls(1000)).models([]).candidates(1);
    let alone = lab.score(&format!("\u{1}{}", "long".repeat(10)), &chain()).unwrap();
    let noisy = Scorecard { name: "next".to_owned(), noise: Some(0.1), ..alone.clone() };
    let board = Scoreboard::new(vec![alone, noisy]);
    assert_eq!(board.noise, Some(0.1));

    let svg = svg(&board);
    assert!(!svg.contains('\u{1}'));
    let left = |name| svg.split("<text ").find(|it| it.contains(name)).unwrap().split(' ').next();
    assert_eq!(left("long"), left("next"), "a long name has a row to itself");
}

#[test]
fn a_candidate_with_wrong_results_is_not_timed() {
    let program = "func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
        %y = math.absf %x : tensor<64xf32>
        return %y : tensor<64xf32> }";
    let rules = Rules::none().with_text("", "(rule wrong :fp strict (absf ?x) (negf ?x))").unwrap();
    let error = lab(options().rules(rules), &calls(0)).score("", &program.parse().unwrap());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Mismatch);
}

#[test]
fn the_pick_that_is_timed_has_the_kernels_that_run_compiles() {
    let (program, options) = (chain(), options());
    for model in AnyCostModel::built_in() {
        let dags = Study::as_compiled(&program, &options).and_then(|mut study| {
            let picks = study.picks_under(&model)?;
            Ok(study.body(&picks).dag)
        });
        let options = options.clone().cost_model(model);
        let study = Study::new(&program, &options).unwrap();
        assert_eq!(format!("{:?}", dags.unwrap()), format!("{:?}", study.picks[0]));
        let emit =
            |program: &Program, options| program.emit(Emit::Vector, options).unwrap().0.len();
        let printed = study.program(&study.picks).unwrap();
        assert_eq!(emit(&printed, &options.clone().saturate(false)), emit(&program, &options));
    }
}

#[test]
fn the_measured_model_follows_the_stopwatch_and_asks_it_once() {
    let (folder, asked) = (tempfile::tempdir().unwrap(), calls(0));
    let optimize = || {
        let asked = asked.clone();
        // A machine on which a product takes long unless its result has 96 rows.
        let stopwatch = move |program: &Native, arguments: &[Tensor]| {
            asked.fetch_add(1, Ordering::Relaxed);
            Ok(if program.call(arguments)?[0].shape()[0] == 96 { 1.0 } else { 100.0 })
        };
        let model = Measured::new(&Cache::at(folder.path()), Arc::new(stopwatch)).unwrap();
        chain().optimize(&options().cost_model(model)).unwrap().1
    };
    let report = optimize();
    assert_eq!((&*report.cost_model, report.cost_after), ("measured", 3.0));
    assert!(asked.swap(0, Ordering::Relaxed) > 0);
    assert_eq!((optimize().cost_after, asked.load(Ordering::Relaxed)), (3.0, 0));
}

//! Generated tensor programs, interpreted, optimized and compiled. `README.md` here tells how.

mod campaign;
mod case;
mod check;
mod data;
mod generate;
mod oracle;
mod program;
#[path = "../support/mod.rs"]
mod support;
mod trial;
mod twin;
mod types;
mod upstream;
mod worker;

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, thread};

use campaign::Journal;
use itertools::Itertools;
use linsat::Rules;
use worker::{Request, Worker};

#[test]
fn generated_programs_keep_their_results() {
    let wanted = env::var("SEEDS").ok();
    let (first, end) = wanted.as_deref().unwrap_or("0..100").split_once("..").unwrap();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let jobs = env::var("JOBS").map_or(cores, |jobs| jobs.parse().unwrap());
    let journal = wanted.is_some().then(Journal::open);
    let tally = campaign::run(first.parse().unwrap()..end.parse().unwrap(), jobs, journal.as_ref());

    let rules = Rules::built_in();
    let count = |name| tally.rules.get(name).copied().unwrap_or(0);
    let rarest = rules.iter().map(|rule| (count(rule.name), rule.name)).sorted().dedup().take(24);
    println!("{} programs passed, {} under mlir-runner-22 too", tally.programs, tally.witnessed);
    println!("{} calls failed on every route, as they should", tally.errors);
    println!("{} rules fired; the rarest: {:?}", tally.rules.len(), rarest.format(" "));
    assert!(tally.failures.is_empty(), "{}", tally.failures.join("\n"));
}

#[test]
fn each_fault_stays_mended() {
    support::check_each(&support::cases("differential"), case::replay);
}

#[test]
fn a_wrong_rule_is_caught_and_reduced() {
    let planted = [
        ("strict", "(addf ?x 0.0) ?x"),
        ("relaxed", "(mulf ?x 0.0) 0.0"),
        ("fast", "(negf ?x) (mulf ?x -1.0001)"),
        ("strict", "(divui ?x ?y) ?x"),
    ];
    let mut worker = Worker::default();
    for (fp, sides) in planted {
        let rules = Some(format!("(rule planted :fp {fp} {sides})"));
        let requests =
            (0..3000).map(|seed| Request { seed, edits: Vec::new(), rules: rules.clone() });
        let op = format!("arith.{} ", sides[1..].split(' ').next().unwrap());
        let mut suspects =
            requests.filter(|request| request.trial().source.to_string().contains(&op));
        let caught = suspects.find_map(|request| Some((worker.ask(&request).err()?, request)));
        let (failure, request) = caught.unwrap_or_else(|| panic!("{sides} is not caught"));
        let whole = request.trial().source.to_string();
        let (request, failure) = worker.reduce(request, failure);
        let reduced = request.trial().source.to_string();
        assert!(failure.kind.ends_with(fp), "{failure:?}\n{reduced}");
        assert!(reduced.len() < whole.len() && reduced.lines().count() < 30, "{reduced}");
        assert!(worker.ask(&Request { rules: None, ..request }).is_ok(), "{reduced}");
    }
}

/// The quoted names of ops in the sources under `folder`.
fn quoted_ops(folder: &Path, ops: &mut BTreeSet<String>) {
    const DIALECTS: [&str; 8] =
        ["arith", "math", "tensor", "linalg", "scf", "func", "tm_tensor", "cf"];
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            quoted_ops(&path, ops);
            continue;
        }
        let is_op = |word: &&str| {
            let is_plain =
                word.chars().all(|c| c.is_ascii_lowercase() || "._0123456789".contains(c));
            let (dialect, name) = word.split_once('.').unwrap_or_default();
            is_plain && DIALECTS.contains(&dialect) && !name.is_empty() && !name.ends_with('_')
        };
        ops.extend(fs::read_to_string(path).unwrap().split('"').filter(is_op).map(str::to_owned));
    }
}

#[test]
fn every_op_and_type_is_generated() {
    let mut ops = generate::NAMED.iter().map(|op| format!("linalg.{}", op.name)).collect();
    quoted_ops(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/ir"), &mut ops);
    assert!(ops.contains("linalg.matmul") && ops.contains("math.erf") && ops.len() > 200);
    // Two attributes, a prefix, and the branches between blocks, which cannot carry tensors.
    let others = "arith.overflow linalg.iterator_type arith.cmp cf.br cf.cond_br cf.switch";
    ops.retain(|op| !others.split(' ').contains(&&**op));
    ops.extend(types::ELEMENTS.iter().map(|element| format!("tensor<{element}>")));
    for seed in 0..40_000 {
        let text = generate::generate(seed).to_string();
        for word in text.split([' ', '(', ')', '\n']) {
            ops.remove(word);
        }
        if ops.is_empty() {
            return;
        }
    }
    panic!("never generated: {ops:?}");
}

//! Vector programs, interpreted, compiled, and run by upstream's `mlir-runner-22`.
//!
//! A case in this folder is a program whose `@main` prints the text of its `// PRINTS:` lines.

mod arithmetic;
mod control;
mod generator;
mod lanes;
mod memory;
mod program;
mod reductions;
mod routes;
#[path = "../support/mod.rs"]
mod support;
mod types;
mod values;
mod views;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use program::{Program, module};
use routes::{Route, runner_libraries};

/// How many programs share a module, and so the cost of starting a compiler.
const BATCH: usize = 50;

/// Whether two lines are the same, or are numbers within the tolerance that they open with.
fn agree(expected: &str, actual: &str) -> bool {
    let Some(rest) = expected.strip_prefix('~') else { return expected == actual };
    let tolerance: f64 = rest.split(' ').next().unwrap().parse().unwrap();
    let close = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        // The least `f16` is 6e-8, so near it no error is small in proportion.
        (Ok(x), Ok(y)) if x.is_finite() => (x - y).abs() <= tolerance * x.abs().max(6e-5),
        _ => a == b,
    };
    let [a, b] = [expected, actual].map(|line| line.split([' ', ',']).collect_vec());
    a.len() == b.len() && a.into_iter().zip(b).all(close)
}

fn difference(expected: &str, actual: &str) -> Option<String> {
    let lines = expected.lines().zip_longest(actual.lines()).map(|pair| pair.or("", ""));
    let (at, (expected, actual)) = lines.enumerate().find(|(_, (a, b))| !agree(a, b))?;
    Some(format!("line {at} is\n  {actual}\nbut the interpreter's is\n  {expected}"))
}

fn text(program: &Program, route: Route) -> (u64, &str) {
    let theirs = program.for_upstream.as_ref().ok().filter(|_| route == Route::Upstream);
    (program.seed, theirs.unwrap_or(&program.text))
}

/// What each of `programs` prints. If their module fails, its halves find the ones at fault.
fn outputs(programs: &[&Program], route: Route) -> Vec<Result<String, String>> {
    let printed = route.run(&module(programs.iter().map(|program| text(program, route))));
    match printed.map(|all| all.split("seed ").skip(1).map(|one| Ok(one.to_owned())).collect_vec())
    {
        Ok(each) if each.len() == programs.len() => each,
        other if programs.len() == 1 => vec![Err(other.err().unwrap_or("no output".into()))],
        _ => programs
            .chunks(programs.len().div_ceil(2))
            .flat_map(|half| outputs(half, route))
            .collect(),
    }
}

/// The failures of `programs` on `routes`. The module of each is left in a file.
fn failures(programs: &[Program], routes: &[Route]) -> Vec<String> {
    let expected = outputs(&programs.iter().collect_vec(), Route::Interpreter);
    let mut failures = Vec::new();
    for &route in routes {
        let can_judge =
            |(program, _): &(&Program, _)| route != Route::Upstream || program.for_upstream.is_ok();
        let (programs, expected): (Vec<_>, Vec<_>) =
            programs.iter().zip(&expected).filter(can_judge).unzip();
        for ((program, expected), actual) in
            programs.iter().zip(expected).zip(outputs(&programs, route))
        {
            let problem = match (expected, actual) {
                (Ok(expected), Ok(actual)) => difference(expected, &actual),
                (Err(error), _) => Some(format!("the interpreter fails: {error}")),
                (_, Err(error)) => Some(error),
            };
            let Some(problem) = problem else { continue };
            let name = format!(
                "vector-{}{}.mlir",
                program.seed,
                if route == Route::Upstream { "-upstream" } else { "" }
            );
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            std::fs::write(&path, module([text(program, route)])).unwrap();
            failures.push(format!("{}, {route}: {problem}", path.display()));
        }
    }
    failures
}

/// Compares the interpreter with the route that `choose` gives for each batch of `$SEEDS`.
fn check_random(default: &str, choose: impl Fn(usize) -> Route) -> Vec<Program> {
    let seeds = std::env::var("SEEDS").unwrap_or(default.to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let programs = (first.parse().unwrap()..end.parse().unwrap()).map(Program::new).collect_vec();
    let batches = programs.chunks(BATCH).enumerate();
    let failures = batches.flat_map(|(at, batch)| failures(batch, &[choose(at)])).collect_vec();
    assert!(failures.is_empty(), "{}\n\n{} failures", failures.join("\n\n"), failures.len());
    programs
}

/// `SEEDS=0..10000 cargo test --test vector random -- --nocapture` tries more, here and below.
#[test]
fn random_programs_compile_to_what_the_interpreter_does() {
    let routes = Route::compiled();
    let programs = check_random("0..300", |batch| routes[batch % routes.len()]);
    println!("{} programs agree with compiled code", programs.len());
}

#[test]
fn random_programs_mean_what_they_do_upstream() {
    if runner_libraries().is_none() {
        return eprintln!("skipped: no mlir-runner-22 on PATH");
    }
    let programs = check_random("0..100", |_| Route::Upstream);
    let mut excluded = BTreeMap::<_, usize>::new();
    for reason in programs.iter().filter_map(|program| program.for_upstream.as_ref().err()) {
        *excluded.entry(reason).or_default() += 1;
    }
    println!("{} programs agree with upstream", programs.len() - excluded.values().sum::<usize>());
    excluded.iter().for_each(|(reason, count)| println!("{count} left out: upstream {reason}"));
}

#[test]
fn the_generator_reaches_every_op_with_every_type() {
    let text: String = (0..10_000).map(|seed| Program::new(seed).text).collect();
    let lines = text.lines().collect_vec();
    let on_any_type = "bitcast matrix_multiply flat_transpose load store maskedload maskedstore
        gather scatter expandload compressstore reduction shuffle extract insert extractelement
        insertelement fma splat broadcast type_cast print contract outerproduct multi_reduction scan
        transpose shape_cast extract_strided_slice insert_strided_slice interleave deinterleave
        from_elements to_elements mask transfer_read transfer_write";
    for op in on_any_type.split_whitespace() {
        let name = format!("vector.{op} ");
        let uses = lines.iter().filter(|line| line.contains(&name)).join("\n");
        let types = match op {
            "fma" => "f16 bf16 f32 f64",
            "bitcast" | "matrix_multiply" | "flat_transpose" => "i8 i16 i32 i64 f16 bf16 f32 f64",
            _ => "i8 i16 i32 i64 index f16 bf16 f32 f64",
        };
        for element in types.split(' ') {
            assert!(uses.contains(&format!("x{element}>")), "no {name}on {element}");
        }
    }
    let others = "vector.create_mask vector.constant_mask vector.step vector.vscale vector<f32> ]xf32>
        vector<2x2x2x strided< memref<*x memref<?xvector tensor< memref.subview memref.view
        scf.for scf.if scf.while scf.parallel scf.index_switch cf.switch cf.cond_br affine.for
        affine.if affine.parallel affine.vector_load affine.vector_store <minnumf> <maximumf> <xor>";
    for wanted in others.split_whitespace() {
        assert!(text.contains(wanted), "no {wanted}");
    }
    // Every op of the file that tests their syntax.
    let scalar = include_str!("../syntax/valid/scalar.mlir").split_whitespace();
    for op in scalar.filter(|word| word.starts_with("arith.") || word.starts_with("math.")).unique()
    {
        assert!(text.contains(&format!("{op} ")), "no {op}");
    }
}

#[test]
fn each_case_prints_its_text() {
    let mut routes = vec![Route::Interpreter, Route::Compiled(None)];
    routes.extend(runner_libraries().map(|_| Route::Upstream));
    support::check_each(&support::cases("vector"), |case| {
        let expected = case.directives("PRINTS").collect_vec();
        routes.iter().try_for_each(|route| {
            let printed = route.run(&case.text).map_err(|error| format!("{route}: {error}"))?;
            let without_address =
                |line: &str| line.split(' ').filter(|word| !word.starts_with("0x")).join(" ");
            match printed
                .lines()
                .map(|line| without_address(line.trim()))
                .eq(expected.iter().copied())
            {
                true => Ok(()),
                false => Err(format!("{route} prints\n{printed}")),
            }
        })
    });
}

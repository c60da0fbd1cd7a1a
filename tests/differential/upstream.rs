//! Upstream MLIR as a further witness, where it is installed.
//!
//! `mlir-opt-22` verifies every input and every optimized program. `mlir-runner-22`, which is slow,
//! runs a sample of both, and so checks the interpreter and the printer too.

use std::cell::LazyCell;

use itertools::{Itertools, chain};
use linsat::{ElementType, FpMode, Options, Program, Tensor};

use crate::check::Failure;
use crate::data::{bits, dense, tensor};
use crate::oracle::Oracle;
use crate::program::types;
use crate::support::upstream::{accepts, has_runner, lower, run};
use crate::trial::Trial;
use crate::twin::twin;
use crate::types::{Format, Type};

/// How many trials of a batch run upstream.
const SAMPLE: usize = 2;

/// No folding but what the conversions do, so that little but each op's own lowering is trusted.
/// `--arith-expand` would let `maximumf` take the two zeros for equal.
const PASSES: &str = "--convert-elementwise-to-linalg --linalg-generalize-named-ops
    --one-shot-bufferize=bufferize-function-boundaries --scf-forall-to-for
    --convert-linalg-to-loops --expand-strided-metadata --lower-affine
    --convert-vector-to-llvm --convert-math-to-llvm=approximate-log1p=0 --convert-math-to-libm
    --convert-arith-to-llvm --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";

/// Each trial comes with its optimized programs, the strict one first. Returns how many trials ran
/// upstream, and the objections by the place of their trial.
pub(crate) fn examine(trials: &[(Trial, &[String])]) -> (usize, Vec<(usize, Failure)>) {
    let texts = trials.iter().enumerate().flat_map(|(at, (trial, outputs))| {
        // Upstream does not know torch-mlir's dialect, which linsat never prints.
        let input = Some(trial.source.to_string()).filter(|text| !text.contains("tm_tensor"));
        let outputs = outputs.iter().map(move |text| (at, "output", text.clone()));
        chain!(input.map(|text| (at, "input", text)), outputs)
    });
    let mut objections = refusals(&texts.collect_vec());
    let runnable =
        trials.iter().enumerate().filter(|(_, it)| has_runner() && !it.0.source.needs_linsat);
    let verdicts =
        runnable.filter_map(|(at, (trial, outputs))| Some((at, witness(trial, &outputs[0])?)));
    let verdicts = verdicts.take(SAMPLE).collect_vec();
    objections
        .extend(verdicts.iter().filter_map(|(at, verdict)| Some((*at, verdict.clone().err()?))));
    (verdicts.len(), objections)
}

/// One run verifies all the `texts`. If it fails, its halves find the ones at fault.
fn refusals(texts: &[(usize, &str, String)]) -> Vec<(usize, Failure)> {
    match (accepts(&texts.iter().map(|it| &it.2).join("// -----\n")), texts) {
        (Ok(()), _) => Vec::new(),
        (Err(why), [(at, what, _)]) => {
            vec![(*at, Failure::new(format!("upstream refuses the {what}"), why))]
        }
        _ => texts.chunks(texts.len().div_ceil(2)).flat_map(refusals).collect(),
    }
}

/// Whether upstream computes, from the input and from the strict `output`, what the interpreter
/// does. `None` if it has no lowering for one of them.
fn witness(trial: &Trial, output: &str) -> Option<Result<(), Failure>> {
    let subject = trial.subject();
    // Rough numbers: on hostile ones, upstream's lowerings differ among themselves.
    let arguments = &subject.calls[1];
    let expected =
        subject.text.parse::<Program>().unwrap().interpret(arguments, &Options::new()).ok()?;
    let noisy = LazyCell::new(|| twin(&trial.source, FpMode::Strict).to_string().parse().unwrap());
    let mut oracle = Oracle::new(FpMode::Strict, arguments, &expected);
    let driver = driver(trial, arguments);
    for (what, text) in [("input", &*subject.text), ("output", output)] {
        let text = match text.trim_end().strip_suffix('}').filter(|_| text.contains("module {")) {
            Some(open) => format!("{open}{driver}}}"),
            None => format!("{text}{driver}"),
        };
        let printed = run(&lower(&text, PASSES).ok()?, "drive").ok()?;
        let verdict = read(&printed, &expected).and_then(|it| oracle.admit(&it, || Some(&noisy)));
        if let Err(why) = verdict {
            return Some(Err(Failure::new(
                format!("upstream computes otherwise from the {what}"),
                why,
            )));
        }
    }
    Some(Ok(()))
}

/// A function that calls `@main`, and prints the bits of each element of each result.
fn driver(trial: &Trial, arguments: &[Tensor]) -> String {
    let source = &trial.source;
    let inputs = source.arguments.iter().map(|argument| &argument.value).collect_vec();
    let mut body = String::new();
    for (value, data) in inputs.iter().zip(arguments) {
        let (ty, name) = (&value.ty, value.id);
        let known = ty.with_shape(data.shape().iter().map(|&size| size.into()));
        body += &format!(
            "%c{name} = arith.constant {} : {known}\n",
            dense(ty.element, data.shape(), &bits(data))
        );
        body += &match ty.is_tensor {
            true => format!("{value} = tensor.cast %c{name} : {known} to {ty}\n"),
            false => format!("{value} = tensor.extract %c{name}[] : {known}\n"),
        };
    }
    let (names, count) = (inputs.iter().format(", "), source.results.len());
    let signature = format!("({}) -> ({})", types(inputs.iter().copied()), types(&source.results));
    body += &format!("%r:{count} = func.call @main({names}) : {signature}\n");
    body.extend(source.results.iter().enumerate().map(|(at, value)| printing(at, &value.ty)));
    format!("func.func @drive() {{\n{body}return\n}}\n")
}

/// Loops that print `%r#at`.
fn printing(at: usize, ty: &Type) -> String {
    let (element, width, axes) = (ty.element, ty.element.width(), 0..ty.rank());
    let open = |axis| {
        format!(
            "%a{axis} = arith.constant {axis} : index
             %n{axis} = tensor.dim %r#{at}, %a{axis} : {ty}
             scf.for %i{axis} = %zero to %n{axis} step %one {{\n"
        )
    };
    let indices = axes.clone().map(|axis| format!("%i{axis}")).join(", ");
    let (read, item) = match ty.is_tensor {
        true => (format!("%x = tensor.extract %r#{at}[{indices}] : {ty}"), "%x".to_owned()),
        false => (String::new(), format!("%r#{at}")),
    };
    let cast = if element == ElementType::Index { "index_cast" } else { "bitcast" };
    let widen = if width < 64 { "extui" } else { "bitcast" };
    format!(
        "scf.execute_region {{
         %zero = arith.constant 0 : index
         %one = arith.constant 1 : index
         {}{read}
         %bits = arith.{cast} {item} : {element} to i{width}
         %wide = arith.{widen} %bits : i{width} to i64
         vector.print %wide : i64
         {} scf.yield }}\n",
        axes.map(open).collect::<String>(),
        "}".repeat(ty.rank())
    )
}

/// The `printed` numbers, as tensors of the types of `like`.
fn read(printed: &str, like: &[Tensor]) -> Result<Vec<Tensor>, String> {
    let numbers = printed.lines().map(|line| line.parse::<i64>().unwrap() as u64).collect_vec();
    let counts = like.iter().map(|it| it.shape().iter().product::<usize>()).collect_vec();
    if numbers.len() != counts.iter().sum::<usize>() {
        return Err(format!("the results have {} elements, not {counts:?}", numbers.len()));
    }
    let mut rest = &numbers[..];
    let next = |(like, count): (&Tensor, usize)| {
        tensor(like.element_type(), like.shape(), rest.split_off(..count).unwrap())
    };
    Ok(like.iter().zip(counts).map(next).collect())
}

//! Times each stage of the pipeline on model-sized input: `cargo bench`.
//!
//! The public API runs stages in series, so each benchmark adds one stage to an earlier one.

#![allow(missing_docs, reason = "criterion's macros define undocumented functions")]

use std::fs;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use linsat::{Emit, Options, Program};

/// A model's graph, with a stand-in for each weight that the file leaves out.
fn model(name: &str) -> String {
    let path = format!("{}/benches/workloads/graphs/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    let (mut weights, mut lines) = (Vec::new(), Vec::new());
    for (number, line) in text.lines().take_while(|line| !line.starts_with("{-#")).enumerate() {
        let Some((head, rest)) = line.split_once("dense_resource<") else {
            lines.push(line.to_owned());
            continue;
        };
        let (_, ty) = rest.split_once("> : tensor<").unwrap();
        let count: usize = ty.split('x').filter_map(|size| size.parse::<usize>().ok()).product();
        // The float 2⁻⁷, which keeps activations finite, or the integer zero, which is a valid index.
        let element = if ty.ends_with("f32>") { "0000003C" } else { "0000000000000000" };
        weights.push(format!("w{number}: \"0x08000000{}\"", element.repeat(count)));
        lines.push(format!("{head}dense_resource<w{number}> : tensor<{ty}"));
    }
    format!(
        "{}\n{{-# dialect_resources: {{ builtin: {{ {} }} }} #-}}",
        lines.join("\n"),
        weights.join(", ")
    )
}

fn stages(criterion: &mut Criterion) {
    for name in ["resnet18", "minilm"] {
        let text = model(name);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        let program = Program::open(&file).unwrap();
        let elided = format!("{}/benches/workloads/graphs/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
        let graph = Program::open(elided).unwrap();
        let (all, plain) = (Options::new(), Options::new().saturate(false));
        let function = program.compile(&all).unwrap();
        let arguments = function.signature().sample(0, 128).unwrap();

        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).measurement_time(Duration::from_secs(3));
        let mut time = |stage: &str, work: &dyn Fn()| {
            group.bench_function(stage, |bencher| bencher.iter(work));
        };
        time("parse", &|| drop(Program::open(&file).unwrap()));
        time("print", &|| drop(graph.to_string()));
        time("encode, decode", &|| drop(graph.optimize(&plain).unwrap()));
        time("encode, extract, decode", &|| {
            drop(graph.optimize(&all.clone().iteration_limit(0)).unwrap())
        });
        time("encode, saturate, extract, decode", &|| drop(graph.optimize(&all).unwrap()));
        time("encode, fuse, generate", &|| drop(graph.emit(Emit::Vector, &plain).unwrap()));
        time("encode, fuse, generate, LLVM, pack", &|| drop(program.compile(&plain).unwrap()));
        time("call", &|| drop(function.call(&arguments).unwrap()));
        group.finish();
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);

//! Times each extractor on e-graphs of several shapes: `cargo bench --bench extractors`.

#![allow(missing_docs, reason = "criterion's macros define undocumented functions")]

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use linsat::{BuiltInExtractor, EGraph, EGraphBuilder, ExtractionLimits, Options, Program};

const PATIENCE: Duration = Duration::from_secs(2);

/// linsat's own e-graph: long and narrow, with cycles between layouts.
fn saturated(path: &str) -> EGraph {
    let program = Program::open(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    program.egraph(&Options::new()).unwrap()
}

/// Every grouping of a product of matrices: large classes, and nothing to share.
fn matrix_chain(length: usize, rng: &mut Rng) -> EGraph {
    let sizes: Vec<_> = (0..=length).map(|_| f64::from(rng.u16(8..512))).collect();
    let mut builder = EGraphBuilder::new();
    // `products[first][count - 1]` is the class of `count` matrices.
    let mut products = vec![Vec::new(); length];
    for count in 1..=length {
        for first in 0..=length - count {
            let class = builder.add_class();
            if count == 1 {
                builder.add_node(class, "input", 0.0, []);
            }
            for split in 1..count {
                let halves =
                    [products[first][split - 1], products[first + split][count - split - 1]];
                let cost = sizes[first] * sizes[first + split] * sizes[first + count];
                builder.add_node(class, "matmul", cost, halves);
            }
            products[first].push(class);
        }
    }
    builder.add_root(products[0][length - 1]);
    builder.build().unwrap()
}

/// Weighted set cover: shallow and wide, and all sharing.
fn set_cover(elements: usize, sets: usize, rng: &mut Rng) -> EGraph {
    let mut builder = EGraphBuilder::new();
    let sets: Vec<_> = (0..sets).map(|_| builder.add_class()).collect();
    for &set in &sets {
        builder.add_node(set, "set", f64::from(rng.u8(1..=100)), []);
    }
    for _ in 0..elements {
        let element = builder.add_class();
        for &set in rng.choose_multiple(&sets, 10) {
            builder.add_node(element, "in", 0.0, [set]);
        }
        builder.add_root(element);
    }
    builder.build().unwrap()
}

/// Random edges with cycles, and costs from `least` up.
fn tangle(classes: usize, least: f64, rng: &mut Rng) -> EGraph {
    let mut builder = EGraphBuilder::new();
    let classes: Vec<_> = (0..classes).map(|_| builder.add_class()).collect();
    for (index, &class) in classes.iter().enumerate() {
        for pool in [&classes[..index], &classes[..index], &classes] {
            let children: Vec<_> = rng.choose_multiple(pool.iter().copied(), 2);
            builder.add_node(class, "op", least + 100.0 * rng.f64(), children);
        }
    }
    classes.iter().rev().take(3).for_each(|&root| builder.add_root(root));
    builder.build().unwrap()
}

fn extractors(criterion: &mut Criterion) {
    let rng = &mut Rng::with_seed(0);
    for (name, graph) in [
        ("linear attention", saturated("examples/linear_attention.mlir")),
        ("resnet18", saturated("benches/workloads/graphs/resnet18.mlir")),
        ("minilm", saturated("benches/workloads/graphs/minilm.mlir")),
        ("matrix chain", matrix_chain(16, rng)),
        ("set cover", set_cover(100, 300, rng)),
        ("tangle", tangle(40, 0.0, rng)),
        ("tangle with negative costs", tangle(16, -30.0, rng)),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
        for &extractor in BuiltInExtractor::ALL {
            // The time of a search that never ends would only be that of its limit.
            let trial = graph.extract(extractor, &ExtractionLimits::new().with_time(PATIENCE));
            if trial.is_ok_and(|found| found.lower_bound.is_some() && !found.optimal) {
                eprintln!("{name}/{extractor}: skipped, with no proof after {PATIENCE:?}");
                continue;
            }
            let run = || graph.extract(extractor, &ExtractionLimits::new()).unwrap();
            group.bench_function(extractor.to_string(), |bencher| bencher.iter(run));
        }
    }
}

criterion_group!(benches, extractors);
criterion_main!(benches);

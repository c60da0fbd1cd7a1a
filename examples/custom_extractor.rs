//! An extractor of one's own, compared with linsat's and then used to optimize a program.
//!
//! `cargo run --example custom_extractor [FILE.mlir]`

use linsat::{
    BuiltInExtractor, EGraph, ExtractionLimits, Extractor, ExtractorError, Options, Program,
    Selection,
};

/// Shortens the critical path, as suits a machine with any number of cores.
struct CriticalPath;

impl Extractor for CriticalPath {
    fn name(&self) -> &str {
        "critical-path"
    }

    fn select(&self, graph: &EGraph, _: &ExtractionLimits) -> Result<Selection, ExtractorError> {
        if graph.nodes().any(|node| graph.cost(node) < 0.0) {
            return Err("a cost is negative".into());
        }
        let mut finish = vec![f64::INFINITY; graph.classes().len()];
        let mut chosen = vec![None; graph.classes().len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in graph.nodes() {
                let start = graph.children(node).iter().map(|child| finish[child.index()]);
                let end = start.fold(0.0, f64::max) + graph.cost(node);
                let class = graph.class(node).index();
                // Only a strict gain counts, so the choices never form a cycle.
                if end < finish[class] {
                    (finish[class], chosen[class], changed) = (end, Some(node), true);
                }
            }
        }
        Ok(Selection::new(chosen.into_iter().flatten()))
    }
}

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/linear_attention.mlir");

fn main() -> linsat::Result<()> {
    compare(&Program::open(std::env::args().nth(1).as_deref().unwrap_or(EXAMPLE))?)
}

fn compare(program: &Program) -> linsat::Result<()> {
    let (graph, limits) = (program.egraph(&Options::new())?, ExtractionLimits::new());
    let own = graph.extract(CriticalPath, &limits)?;
    let default = graph.extract(BuiltInExtractor::Anytime, &limits)?;
    println!("// critical-path costs {:.0}, and anytime {:.0}", own.dag_cost, default.dag_cost);

    let (optimized, _) = program.optimize(&Options::new().extractor(CriticalPath))?;
    print!("{optimized}");
    Ok(())
}

#[test]
fn it_runs() -> linsat::Result<()> {
    compare(&Program::open(EXAMPLE)?)
}

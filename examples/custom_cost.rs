//! Optimizes under a cost model of ten lines, and scores it against the clock beside the built-in
//! ones: `cargo run --release --example custom_cost [FILE]`.

use std::env;
use std::num::NonZero;

use linsat::{CostModel, Lab, Operation, Options, Program, Scoreboard};

/// Seconds on a core that does 100 GFLOP/s and streams 30 GB/s.
struct Roofline;

impl CostModel for Roofline {
    fn name(&self) -> &str {
        "roofline"
    }

    fn cost(&self, op: &Operation) -> f64 {
        if op.is_constant() { 0.0 } else { f64::max(op.flops() / 100e9, op.bytes() / 30e9) }
    }
}

fn main() -> linsat::Result<()> {
    score(&match env::args_os().nth(1) {
        Some(path) => Program::open(path)?,
        None => include_str!("linear_attention.mlir").parse()?,
    })
}

fn score(program: &Program) -> linsat::Result<()> {
    let options = Options::new().threads(NonZero::<usize>::MIN);

    let (_, report) = program.optimize(&options.clone().cost_model(Roofline))?;
    println!("predicted: {:.6} s before, {:.6} s after\n", report.cost_before, report.cost_after);

    let card = Lab::new(options).model(Roofline).score("program", program)?;
    print!("{}", Scoreboard::new(vec![card]));
    Ok(())
}

#[test]
fn it_runs() -> linsat::Result<()> {
    let small = "func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
        %y = math.exp %x : tensor<64xf32>
        return %y : tensor<64xf32> }";
    score(&small.parse()?)
}

//! Optimizes a program, prints it, compiles it and calls it: `cargo run --example embed`.

use linsat::{Options, Program};

fn main() -> linsat::Result<()> {
    let program: Program = include_str!("linear_attention.mlir").parse()?;
    let options = Options::new();

    let (optimized, report) = program.optimize(&options)?;
    println!("{optimized}");
    println!("modelled cycles: {:.0} before, {:.0} after", report.cost_before, report.cost_after);

    let attend = program.compile(&options)?;
    let arguments = attend.signature().sample(0, 0)?;
    println!("{:.3?}", attend.call(&arguments)?[0]);
    Ok(())
}

#[test]
fn it_runs() -> linsat::Result<()> {
    main()
}

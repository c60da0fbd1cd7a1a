//! linsat as a library: building programs, binding weights, calling, cancelling, and guards.

mod bind;
mod build;
mod calls;
mod cancel;
mod guards;

use linsat::{Compiled, Options, Program, Tensor};

fn parse(text: &str) -> Program {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn compile(text: &str) -> Compiled {
    parse(text).compile(&Options::new()).unwrap_or_else(|error| panic!("{error}"))
}

/// Small whole numbers, on which sums are exact in any order.
fn ramp(shape: &[usize]) -> Tensor {
    let values = (0..shape.iter().product()).map(|at: usize| (at % 7) as f32 - 2.0);
    Tensor::from_vec(shape, values.collect()).unwrap()
}

/// The results of the interpreter, once compiled code has given the same.
fn run(program: &Program, arguments: &[Tensor]) -> Vec<Tensor> {
    let results = program.interpret(arguments, &Options::new()).unwrap();
    let compiled = program.compile(&Options::new()).unwrap().call(arguments).unwrap();
    let values = |all: &[Tensor]| -> Vec<_> {
        all.iter().map(|it| (it.element_type(), it.shape().to_vec(), it.to_f64())).collect()
    };
    assert_eq!(values(&compiled), values(&results));
    results
}

//! Programs that are built, not read.

use linsat::ElementType::{F32, Int};
use linsat::{Options, ProgramBuilder, Questions, Result, Tensor};

use crate::{ramp, run};

fn floats(shape: &[usize], values: &[f32]) -> Tensor {
    Tensor::from_f32(shape, values).unwrap()
}

#[test]
fn each_op_computes_what_numpy_would() -> Result<()> {
    let mut b = ProgramBuilder::new();
    let column = b.constant(floats(&[2, 1], &[10.0, 20.0]))?;
    let x = b.argument(F32, &[Some(2), None])?;
    let turned = b.transpose(&x, &[1, 0])?;
    let batch = b.reshape(&x, &[3, 1, 2])?;
    let mask = b.mlir("%m = arith.cmpf ogt, %arg0, %arg1 : !arg0", &[&x, &x])?;
    let results = [
        b.elementwise("arith.addf", &[&x, &column])?,
        b.matmul(&x, &turned)?,
        b.matmul(&batch, &column)?,
        b.reduce("arith.maximumf", &x, &[0])?,
        b.reduce("arith.addf", &x, &[1, 0])?,
        b.elementwise("arith.select", &[&mask[0], &x, &column])?,
        turned,
    ];
    let expected = [
        floats(&[2, 3], &[9.0, 12.0, 13.0, 16.0, 25.0, 26.0]),
        floats(&[2, 2], &[14.0, 32.0, 32.0, 77.0]),
        floats(&[3, 1, 1], &[30.0, -50.0, 170.0]),
        floats(&[3], &[-1.0, 5.0, 6.0]),
        floats(&[], &[11.0]),
        floats(&[2, 3], &[10.0, 10.0, 10.0, 20.0, 20.0, 20.0]),
        floats(&[3, 2], &[-1.0, -4.0, 2.0, 5.0, 3.0, 6.0]),
    ];
    let program = b.finish("all", &results.each_ref())?;
    assert_eq!(run(&program, &[floats(&[2, 3], &[-1.0, 2.0, 3.0, -4.0, 5.0, 6.0])]), expected);
    Ok(())
}

#[test]
fn integers_and_scalars_work_too() -> Result<()> {
    let mut b = ProgramBuilder::new();
    let x = b.argument(Int(8), &[Some(1), Some(2)])?;
    let greatest = b.reduce("arith.maxsi", &x, &[0, 1])?;
    let matrix = b.reshape(&greatest, &[1, 1])?;
    let product = b.matmul(&matrix, &x)?;
    let scalar = b.reshape(&matrix, &[])?;
    let square = b.elementwise("arith.muli", &[&scalar, &scalar])?;
    let program = b.finish("an odd name", &[&product, &square])?;
    let results = run(&program, &[Tensor::from_vec(&[1, 2], vec![-5_i8, -3])?]);
    assert_eq!([results[0].to_f64(), results[1].to_f64()], [vec![15.0, 9.0], vec![9.0]]);
    Ok(())
}

#[test]
fn a_built_program_is_optimized_and_explored_as_any_other() -> Result<()> {
    let mut b = ProgramBuilder::new();
    let mut x = b.argument(F32, &[Some(32), Some(16)])?;
    for shape in [[16, 24], [24, 8]] {
        let weights = b.constant(ramp(&shape))?;
        x = b.matmul(&x, &weights)?;
    }
    let program = b.finish("f", &[&x])?;
    assert_eq!(
        program.optimize(&Options::new())?.0.to_string().matches("linalg.matmul").count(),
        1
    );
    let found = program.explore(&Options::new(), &Questions::new())?;
    assert!(found.candidates()[0].rules.contains(&"regroup-products".to_owned()));
    Ok(())
}

#[test]
fn a_mistake_names_its_call_and_adds_nothing() -> Result<()> {
    let mut b = ProgramBuilder::new();
    let (x, n) = (b.argument(F32, &[Some(2), Some(3)])?, b.argument(Int(32), &[Some(3)])?);
    let stranger = ProgramBuilder::new().argument(F32, &[])?;
    let errors = [
        (b.matmul(&x, &x).err(), "matmul(tensor<2x3xf32>, tensor<2x3xf32>): the sizes 3 and 2"),
        (b.matmul(&x, &n).err(), "needs two axes"),
        (b.elementwise("arith.addf", &[&x, &n]).err(), "cannot take (f32, i32)"),
        (b.elementwise("arith.addf", &[]).err(), "cannot take ()"),
        (b.elementwise("add", &[&x, &x]).err(), "`add` is no plain scalar op"),
        (b.elementwise("math.exp", &[&stranger]).err(), "another builder"),
        (b.transpose(&x, &[0, 0]).err(), "each axis once"),
        (b.reduce("arith.subf", &x, &[0]).err(), "is no reduction"),
        (b.reduce("arith.addf", &x, &[2]).err(), "distinct axes"),
        (b.reshape(&x, &[5]).err(), "reshape(tensor<2x3xf32>): "),
        (b.argument(Int(0), &[]).err(), "1 to 64 bits"),
        (b.argument(F32, &[Some(usize::MAX)]).err(), "too large"),
        (b.mlir("%y = math.exp %arg1 : !arg0", &[&x]).err(), "%arg1"),
        (b.mlir("%y = my.op %arg0", &[&x]).err(), "my.op"),
    ];
    for (error, cause) in errors {
        let error = error.expect(cause);
        assert!(error.message().contains(cause), "{error}");
    }
    assert!(!b.finish("f", &[&x])?.to_string().contains(" = "));
    Ok(())
}

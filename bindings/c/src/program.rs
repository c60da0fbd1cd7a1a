//! Reading, optimizing and printing MLIR.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::boundary::{array, c_string, free, guard, json, path, required, text};
use crate::error::Error;
use crate::options::{Options, chosen};
use crate::tensor::Tensor;

/// A module of MLIR. It never changes.
pub struct Program(pub(crate) linsat::Program);

/// Reads `length` bytes of MLIR, which it copies. Errors call that text `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_program_parse(
    name: *const c_char,
    mlir: *const c_char,
    length: usize,
    program: Option<&mut MaybeUninit<Box<Program>>>,
) -> Option<Box<Error>> {
    guard(|| {
        let program = required(program, "program")?;
        // SAFETY: promised by the caller.
        let (name, mlir) = unsafe { (text(name, "name")?, array(mlir.cast(), length, "mlir")?) };
        program.write(Box::new(Program(linsat::Program::from_bytes(name, mlir.to_vec())?)));
        Ok(())
    })
}

/// Reads a file. One of 16 MiB or more is mapped, and must not be rewritten in place while anything
/// that is made from it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_program_open(
    file: *const c_char,
    program: Option<&mut MaybeUninit<Box<Program>>>,
) -> Option<Box<Error>> {
    guard(|| {
        // SAFETY: promised by the caller.
        let (file, program) = (unsafe { path(file, "file") }?, required(program, "program")?);
        program.write(Box::new(Program(linsat::Program::open(file)?)));
        Ok(())
    })
}

/// Gives the program in which the entry's argument at `position` is gone, and is a constant with a
/// copy of `value`. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_program_bind(
    program: Option<&Program>,
    options: Option<&Options>,
    position: usize,
    value: Option<&Tensor>,
    bound: Option<&mut MaybeUninit<Box<Program>>>,
) -> Option<Box<Error>> {
    guard(|| {
        let (Program(program), bound) = (required(program, "program")?, required(bound, "bound")?);
        // SAFETY: promised by the caller.
        let value = unsafe { required(value, "value")?.view() }?.to_tensor()?;
        bound.write(Box::new(Program(program.bind([(position, value)], &chosen(options))?)));
        Ok(())
    })
}

/// Gives the cheapest equal program as text, and a report as JSON: two strings for
/// `linsat_string_free`. `options` and `report` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_optimize(
    program: Option<&Program>,
    options: Option<&Options>,
    mlir: Option<&mut MaybeUninit<*mut c_char>>,
    report: Option<&mut MaybeUninit<*mut c_char>>,
) -> Option<Box<Error>> {
    guard(|| {
        let (Program(program), mlir) = (required(program, "program")?, required(mlir, "mlir")?);
        let (optimized, found) = program.optimize(&chosen(options))?;
        let mut bytes = Vec::new();
        optimized.write(&mut bytes).map_err(|cause| Error::invalid(&cause.to_string()))?;
        mlir.write(c_string(&String::from_utf8_lossy(&bytes)).into_raw());
        if let Some(report) = report {
            report.write(json(&found).into_raw());
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_program_free(program: Option<Box<Program>>) {
    free(program);
}

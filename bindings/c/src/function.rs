//! Compiling a function, asking for its signature, and calling it.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use linsat::{Compiled, ElementType, ValueType};

use crate::boundary::{Result, array, c_string, free, guard, json, required};
use crate::error::Error;
use crate::options::{Options, chosen};
use crate::program::Program;
use crate::tensor::Tensor;

/// A function as native code, with its weights and its threads.
pub struct Function {
    compiled: Compiled,
    name: CString,
    report: CString,
    arguments: Vec<Declared>,
    results: Vec<Declared>,
}

/// What one call returned.
pub struct Results(Vec<linsat::Tensor>);

/// A type, in a form that C can point into.
struct Declared(ElementType, Vec<usize>);

impl Declared {
    fn of(ty: &ValueType) -> Self {
        Self(ty.element_type(), ty.shape().iter().map(|size| size.unwrap_or(usize::MAX)).collect())
    }

    fn to_tensor(&self) -> Result<Tensor> {
        Tensor::new(self.0, &self.1, std::ptr::null())
    }
}

fn nth<T>(all: &[T], position: usize) -> Result<&T> {
    let beyond = || Error::invalid(&format!("position {position} is not below {}", all.len()));
    all.get(position).ok_or_else(beyond)
}

/// Optimizes the entry function and compiles it, which needs a libLLVM. `options` may be null. The
/// function may outlive both `program` and `options`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_compile(
    program: Option<&Program>,
    options: Option<&Options>,
    function: Option<&mut MaybeUninit<Box<Function>>>,
) -> Option<Box<Error>> {
    guard(|| {
        let function = required(function, "function")?;
        let compiled = required(program, "program")?.0.compile(&chosen(options))?;
        let signature = compiled.signature();
        function.write(Box::new(Function {
            name: c_string(signature.name()),
            report: json(compiled.report()),
            arguments: signature.arguments().iter().map(Declared::of).collect(),
            results: signature.results().iter().map(Declared::of).collect(),
            compiled,
        }));
        Ok(())
    })
}

/// Its name, without the `@`. It lasts as long as `function`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_name(function: Option<&Function>) -> *const c_char {
    function.map_or(c"", |function| &function.name).as_ptr()
}

/// What optimizing and compiling it did, as JSON. It lasts as long as `function`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_report(function: Option<&Function>) -> *const c_char {
    function.map_or(c"", |function| &function.report).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_argument_count(function: Option<&Function>) -> usize {
    function.map_or(0, |function| function.arguments.len())
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_result_count(function: Option<&Function>) -> usize {
    function.map_or(0, |function| function.results.len())
}

/// The type of an argument, as a tensor without data. Its shape may hold `LINSAT_DYNAMIC`, and lasts
/// as long as `function`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_argument(
    function: Option<&Function>,
    position: usize,
    argument: Option<&mut MaybeUninit<Tensor>>,
) -> Option<Box<Error>> {
    guard(|| {
        let declared = nth(&required(function, "function")?.arguments, position)?;
        required(argument, "argument")?.write(declared.to_tensor()?);
        Ok(())
    })
}

/// The type of a result, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_result(
    function: Option<&Function>,
    position: usize,
    result: Option<&mut MaybeUninit<Tensor>>,
) -> Option<Box<Error>> {
    guard(|| {
        let declared = nth(&required(function, "function")?.results, position)?;
        required(result, "result")?.write(declared.to_tensor()?);
        Ok(())
    })
}

/// Runs the function on `count` arguments, which it reads where they lie. Any number of threads may
/// do so at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_call(
    function: Option<&Function>,
    arguments: *const Tensor,
    count: usize,
    results: Option<&mut MaybeUninit<Box<Results>>>,
) -> Option<Box<Error>> {
    guard(|| {
        let (function, results) = (required(function, "function")?, required(results, "results")?);
        // SAFETY: promised by the caller.
        let views: Result<Vec<_>> =
            unsafe { array(arguments, count, "arguments")?.iter().map(|it| it.view()).collect() };
        results.write(Box::new(Results(function.compiled.call_borrowed(&views?)?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_function_free(function: Option<Box<Function>>) {
    free(function);
}

/// One result. Its shape and its data last as long as `results`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_results_get(
    results: Option<&Results>,
    position: usize,
    result: Option<&mut MaybeUninit<Tensor>>,
) -> Option<Box<Error>> {
    guard(|| {
        let value = nth(&required(results, "results")?.0, position)?;
        let tensor = Tensor::new(value.element_type(), value.shape(), value.as_bytes().as_ptr())?;
        required(result, "result")?.write(tensor);
        Ok(())
    })
}

/// Results may outlive their function.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_results_free(results: Option<Box<Results>>) {
    free(results);
}

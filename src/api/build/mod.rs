//! Making a program without writing its text.
//!
//! In: arguments, constants and ops, one call at a time. Out: a [`Program`] like any that was read.
//! Each op is verified as it is added, and a call that fails adds nothing. The common [`ops`] are
//! all spelled through [`ProgramBuilder::mlir`], which reaches every other op too.

mod nest;
mod ops;

use std::fmt;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::program::why_unread;
use super::{Options, Program, ValueType};
use crate::ir::{self, Block, Function, Module, Op, Type};
use crate::{ElementType, Error, Result, Tensor, TensorView, mlir};

/// An argument, a constant or a result of an op, in one [`ProgramBuilder`].
#[derive(Clone, Debug)]
pub struct SsaValue {
    value: ir::Value,
    ty: ValueType,
}

impl SsaValue {
    fn new(value: ir::Value) -> Result<Self> {
        Ok(Self { ty: ValueType::of(value.ty())?, value })
    }

    /// Its type.
    pub fn ty(&self) -> &ValueType {
        &self.ty
    }
}

/// Builds a program of one function.
///
/// ```
/// use linsat::{ElementType, Options, ProgramBuilder, Tensor};
///
/// let mut b = ProgramBuilder::new();
/// let x = b.argument(ElementType::F32, &[None, Some(2)])?;
/// let weights = b.constant(Tensor::from_f32(&[2, 2], &[1.0, 2.0, 3.0, -4.0])?)?;
/// let zero = b.constant(Tensor::from_f32(&[], &[0.0])?)?;
/// let product = b.matmul(&x, &weights)?;
/// let y = b.elementwise("arith.maximumf", &[&product, &zero])?;
/// let layer = b.finish("layer", &[&y])?;
///
/// let results = layer.interpret(&[Tensor::from_f32(&[1, 2], &[1.0, 1.0])?], &Options::new())?;
/// assert_eq!(results[0].to_f64(), [4.0, 0.0]);
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Default)]
pub struct ProgramBuilder {
    body: Block,
    /// The constants that are bound once the rest is built, each with its place among the arguments.
    constants: Vec<(usize, Tensor)>,
    defined: FxHashSet<ir::Value>,
}

impl ProgramBuilder {
    /// A function with no arguments and no ops.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tensor as the next argument. A size of `None` is dynamic.
    ///
    /// # Errors
    /// If there is no such type, or a tensor of that shape is too large for any memory.
    pub fn argument(&mut self, element: ElementType, shape: &[Option<usize>]) -> Result<SsaValue> {
        TensorView::new(element, &[0], &[])?;
        Tensor::byte_count(
            element,
            &shape.iter().map(|size| size.unwrap_or(1).max(1)).collect_vec(),
        )?;
        let shape = shape.iter().map(|size| size.map(|size| size as u64)).collect_vec();
        let value = ir::Value::new(Type::tensor(shape, element));
        self.body.arguments.push(value.clone());
        self.defined.insert(value.clone());
        SsaValue::new(value)
    }

    /// Adds a constant, without copying it.
    ///
    /// # Errors
    /// As for [`argument`](Self::argument).
    pub fn constant(&mut self, tensor: Tensor) -> Result<SsaValue> {
        let shape = tensor.shape().iter().copied().map(Some).collect_vec();
        let value = self.argument(tensor.element_type(), &shape)?;
        self.constants.push((self.body.arguments.len() - 1, tensor));
        Ok(value)
    }

    /// Adds any ops, written in MLIR, and returns the results of the last. The text calls the
    /// operands `%arg0`, `%arg1` and so on, and their types `!arg0`, `!arg1` and so on.
    ///
    /// ```
    /// use linsat::{ElementType, ProgramBuilder};
    ///
    /// let mut b = ProgramBuilder::new();
    /// let x = b.argument(ElementType::F32, &[Some(8)])?;
    /// let half = b.mlir("%y = tensor.extract_slice %arg0[0] [4] [2] : !arg0 to tensor<4xf32>", &[&x])?;
    /// assert_eq!(half[0].ty().shape(), [Some(4)]);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the ops are not valid, or an operand is from another builder.
    pub fn mlir(&mut self, text: &str, operands: &[&SsaValue]) -> Result<Vec<SsaValue>> {
        let operands = self.own(operands)?;
        let types = operands.iter().enumerate().map(|(at, it)| format!("!arg{at} = {} ", it.ty()));
        let arguments = (0..operands.len()).map(|at| format!("%arg{at}: !arg{at}")).join(", ");
        let aliases: String = types.collect();
        let text = format!("{aliases}func.func @ops({arguments}) {{\n{text}\nreturn }}");
        let Program { source, module } = Program::from_bytes("<ops>", text.into_bytes())?;
        let Block { arguments, mut ops } = match &module.ops[..] {
            [op] if op.name == Op::VERBATIM => return Err(source.explain(why_unread(op))),
            [op] => op.body(0).map_err(|error| source.explain(error))?.clone(),
            _ => return Err(Error::invalid("the text must hold ops, and not whole functions")),
        };
        ops.pop();
        let results = ops.last().map(|op| op.results.clone()).unwrap_or_default();
        let values = results.iter().cloned().map(SsaValue::new).collect::<Result<_>>()?;
        let renamed: FxHashMap<_, _> = arguments.into_iter().zip(operands).collect();
        ops.iter_mut().for_each(|op| ir::rename(op, &renamed));
        self.body.ops.append(&mut ops);
        self.defined.extend(results);
        Ok(values)
    }

    /// The program whose one function has this name and returns `results`.
    ///
    /// # Errors
    /// If a result is from another builder.
    pub fn finish(mut self, name: &str, results: &[&SsaValue]) -> Result<Program> {
        self.body.ops.push(Op::new("func.return", self.own(results)?, []));
        let module =
            Module { ops: vec![Function::build(name, true, self.body)], ..Module::default() };
        // Messages and the explorer point into a text, so the program gets one, without its weights.
        let text = mlir::print_to_string(&module);
        Program::from_bytes("<built>", text.into_bytes())?.bind(self.constants, &Options::new())
    }

    fn own(&self, values: &[&SsaValue]) -> Result<Vec<ir::Value>> {
        let own = |it: &&SsaValue| self.defined.get(&it.value).cloned();
        let values = values.iter().map(own).collect::<Option<_>>();
        values.ok_or_else(|| Error::invalid("a value is from another builder"))
    }
}

impl fmt::Debug for ProgramBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProgramBuilder").field("ops", &self.body.ops.len()).finish_non_exhaustive()
    }
}

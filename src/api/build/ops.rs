//! The ops that most programs are made of.

use std::iter;

use itertools::Itertools;

use super::nest::{Nest, broadcast};
use super::{ProgramBuilder, SsaValue};
use crate::ir::{Plain, Scalar, ScalarOp, Type};
use crate::term::Reduction;
use crate::{ElementType, Error, Result};

/// The scalar op of this name, and the type that it gives on `elements`.
fn scalar_op(name: &str, elements: &[ElementType]) -> Result<(Plain, ElementType)> {
    let op = Plain::from_name(name).ok_or_else(|| {
        Error::invalid(format!(
            "`{name}` is no plain scalar op, such as `arith.addf` or `math.exp`"
        ))
    })?;
    let result = ScalarOp::from(op).result(elements).ok_or_else(|| {
        Error::invalid(format!("`{name}` cannot take ({})", elements.iter().format(", ")))
    })?;
    Ok((op, result))
}

fn each_axis(x: &SsaValue) -> Vec<(&SsaValue, Vec<Option<usize>>)> {
    vec![(x, (0..x.ty.shape().len()).map(Some).collect())]
}

impl ProgramBuilder {
    /// Applies an op of `arith` or `math`, such as `arith.addf` or `math.exp`, at each position.
    ///
    /// Operands are broadcast as in NumPy, but a dynamic size never is. For comparisons and casts,
    /// use [`mlir`](Self::mlir).
    ///
    /// # Errors
    /// If there is no such op, or the operands do not fit it or each other.
    pub fn elementwise(&mut self, op: &str, operands: &[&SsaValue]) -> Result<SsaValue> {
        self.add("elementwise", operands, || {
            let elements = operands.iter().map(|it| it.ty.element).collect_vec();
            let (_, element) = scalar_op(op, &elements)?;
            let (axes, rank) = broadcast(&operands.iter().map(|it| it.ty.shape()).collect_vec());
            let values = (0..operands.len()).map(|at| format!("%x{at}")).join(", ");
            let types = elements.iter().join(", ");
            let body = format!(
                "%z = \"{op}\"({values}) : ({types}) -> {element} linalg.yield %z : {element}"
            );
            let operands = iter::zip(operands.iter().copied(), axes).collect();
            Nest { operands, result: (0..rank).collect(), element, start: None, body }.text()
        })
    }

    /// Multiplies the matrices in the last two axes. Any axes before those are broadcast.
    ///
    /// # Errors
    /// If an operand has fewer than two axes, or sizes or element types differ.
    pub fn matmul(&mut self, a: &SsaValue, b: &SsaValue) -> Result<SsaValue> {
        self.add("matmul", &[a, b], || {
            let batches = [a, b].map(|it| it.ty.shape().split_last_chunk::<2>().map(|it| it.0));
            let [Some(left), Some(right)] = batches else {
                return Err(Error::invalid("each operand needs two axes"));
            };
            let element = a.ty.element;
            let (multiply, add) = (Plain::multiplication(element).name(), Plain::addition(element).name());
            scalar_op(multiply, &[element, b.ty.element])?;
            let (mut axes, rank) = broadcast(&[left, right]);
            let [row, column, sum] = [0, 1, 2].map(|nth| Some(rank + nth));
            axes[0].extend([row, sum]);
            axes[1].extend([sum, column]);
            let body = format!(
                "%product = {multiply} %x0, %x1 : {element} %sum = {add} %acc, %product : {element} \
                 linalg.yield %sum : {element}"
            );
            let (operands, start) = (iter::zip([a, b], axes).collect(), Some(Scalar::zero(element)));
            Nest { operands, result: (0..rank + 2).collect(), element, start, body }.text()
        })
    }

    /// Reorders axes: axis `i` of the result is axis `permutation[i]` of `x`.
    ///
    /// # Errors
    /// Unless `permutation` has each axis once.
    pub fn transpose(&mut self, x: &SsaValue, permutation: &[usize]) -> Result<SsaValue> {
        self.add("transpose", &[x], || {
            if !permutation.iter().copied().sorted().eq(0..x.ty.shape().len()) {
                return Err(Error::invalid(format!("{permutation:?} must have each axis once")));
            }
            let (element, result) = (x.ty.element, permutation.to_vec());
            let body = format!("linalg.yield %x0 : {element}");
            Nest { operands: each_axis(x), result, element, start: None, body }.text()
        })
    }

    /// Combines the elements along `axes`, which the result lacks, by an op such as `arith.addf` or
    /// `arith.maximumf`.
    ///
    /// # Errors
    /// If the op is no reduction of such elements, or an axis is repeated or out of range.
    pub fn reduce(&mut self, op: &str, x: &SsaValue, axes: &[usize]) -> Result<SsaValue> {
        self.add("reduce", &[x], || {
            let (element, rank) = (x.ty.element, x.ty.shape().len());
            let start = Reduction::start(scalar_op(op, &[element; 2])?.0, element);
            start.ok_or_else(|| Error::invalid(format!("`{op}` is no reduction")))?;
            if !axes.iter().all_unique() || axes.iter().any(|&axis| axis >= rank) {
                return Err(Error::invalid(format!("{axes:?} must be distinct axes")));
            }
            let result = (0..rank).filter(|axis| !axes.contains(axis)).collect();
            let body = format!("%z = {op} %acc, %x0 : {element} linalg.yield %z : {element}");
            Nest { operands: each_axis(x), result, element, start, body }.text()
        })
    }

    /// The same elements in row-major order, in a static shape.
    ///
    /// # Errors
    /// If the number of elements differs. For a dynamic `x` that shows when the program runs.
    pub fn reshape(&mut self, x: &SsaValue, shape: &[usize]) -> Result<SsaValue> {
        self.add("reshape", &[x], || {
            let ty =
                Type::tensor(shape.iter().map(|&n| Some(n as u64)).collect_vec(), x.ty.element);
            let sizes = format!("tensor<{}xi64>", shape.len());
            Ok(format!(
                "%shape = arith.constant dense<{shape:?}> : {sizes}
                 %y = tensor.reshape %arg0(%shape) : (!arg0, {sizes}) -> {ty}"
            ))
        })
    }

    /// Adds the ops that `spell` gives. An error names the `call`, and not text that nobody wrote.
    fn add(
        &mut self,
        call: &str,
        operands: &[&SsaValue],
        spell: impl FnOnce() -> Result<String>,
    ) -> Result<SsaValue> {
        let results = spell().and_then(|text| self.mlir(&text, operands)).map_err(|error| {
            let types = operands.iter().map(|it| &it.ty).format(", ");
            Error::new(error.kind(), format!("{call}({types}): {}", error.message()))
        });
        results?.pop().ok_or_else(|| Error::internal("an op has no result"))
    }
}

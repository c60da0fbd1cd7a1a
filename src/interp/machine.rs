//! The state of one call, and the loop that runs a region's ops.

use rustc_hash::FxHashMap;

use super::{arith, control, linalg, tensor};
use crate::ir::{Block, Function, Mixed, Module, Op, Scalar, Tensor, Type, Value};
use crate::{Error, Result};

/// How deep calls and regions may nest at run time, counted together.
pub(super) const MAX_DEPTH: usize = 4096;

/// What an SSA value holds.
#[derive(Clone, Debug)]
pub(super) enum Datum {
    Scalar(Scalar),
    Tensor(Tensor),
}

impl Datum {
    /// `tensor` as a value of type `ty`, which it conforms to.
    pub(super) fn of_type(ty: &Type, tensor: Tensor) -> Self {
        if ty.as_scalar().is_some() { Self::Scalar(tensor.get(0)) } else { Self::Tensor(tensor) }
    }

    pub(super) fn as_scalar(&self) -> Result<Scalar> {
        match self {
            Self::Scalar(scalar) => Ok(*scalar),
            Self::Tensor(_) => Err(Error::internal("a tensor where a scalar belongs")),
        }
    }

    pub(super) fn into_tensor(self) -> Result<Tensor> {
        match self {
            Self::Scalar(scalar) => Tensor::splat(scalar, &[]),
            Self::Tensor(tensor) => Ok(tensor),
        }
    }
}

impl From<Scalar> for Datum {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<Tensor> for Datum {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

/// One activation of a function.
pub(super) struct Machine<'a> {
    pub(super) module: &'a Module,
    /// The indices of the loops of the innermost structured op, for `linalg.index`.
    pub(super) point: Vec<usize>,
    values: FxHashMap<Value, Datum>,
    depth: usize,
}

impl<'a> Machine<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, point: Vec::new(), values: FxHashMap::default(), depth: 0 }
    }

    pub(super) fn call(&self, function: Function<'_>, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        if function.blocks().is_empty() {
            return Err(Error::unsupported(format!("`@{}` has no body to run", function.name)));
        }
        Self { depth: self.depth, ..Self::new(self.module) }
            .run_region(function.blocks(), arguments)
    }

    /// Runs from the first of `blocks` until one yields or returns, and gives what that passes on.
    pub(super) fn run_region(
        &mut self,
        blocks: &[Block],
        mut arguments: Vec<Datum>,
    ) -> Result<Vec<Datum>> {
        if self.depth == MAX_DEPTH {
            return Err(Error::runtime(format!("calls and regions nest over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let mut block = &blocks[0];
        loop {
            self.bind(&block.arguments, arguments)?;
            let (last, ops) = block.ops.split_last().expect("a verified block has a terminator");
            ops.iter().try_for_each(|op| self.run_op(op))?;
            let (successor, passed) = control::branch(self, last)?;
            arguments = self.data(passed).map_err(|error| error.at(last.position))?;
            let Some(successor) = successor else { break };
            block = &blocks[successor];
        }
        self.depth -= 1;
        Ok(arguments)
    }

    /// Runs an op that is not a terminator, and records its results.
    pub(super) fn run_op(&mut self, op: &Op) -> Result<()> {
        let results = self.results(op).and_then(|results| self.bind(&op.results, results));
        results.map_err(|error| error.at(op.position))
    }

    fn results(&mut self, op: &Op) -> Result<Vec<Datum>> {
        let mut types = op.operands.iter().chain(&op.results).map(Value::ty);
        if let Some(ty) = types.find(|ty| !matches!(ty, Type::Scalar(_) | Type::Tensor(_))) {
            return Err(Error::unsupported(format!("cannot interpret values of type {ty}")));
        }
        match op.name.split_once('.').map_or("", |(dialect, _)| dialect) {
            "arith" | "math" | "affine" | "ub" => arith::run(self, op),
            "func" | "scf" | "cf" => control::run(self, op),
            "linalg" | "tm_tensor" => linalg::run(self, op),
            "tensor" => Ok(vec![tensor::run(self, op)?]),
            _ => Err(unsupported(op)),
        }
    }

    /// Gives each of `values` its datum. This is where a dynamic size meets a static one.
    pub(super) fn bind(&mut self, values: &[Value], data: Vec<Datum>) -> Result<()> {
        for (value, datum) in values.iter().zip(data) {
            if let Datum::Tensor(tensor) = &datum
                && !tensor.conforms_to(value.ty())
            {
                let (expected, found) = (value.ty(), tensor.ty());
                return Err(Error::runtime(format!(
                    "expected the shape of {expected}, found {found}"
                )));
            }
            self.values.insert(value.clone(), datum);
        }
        Ok(())
    }

    pub(super) fn datum(&self, value: &Value) -> Result<&Datum> {
        self.values.get(value).ok_or_else(|| {
            let name = value.name().unwrap_or_default();
            Error::invalid(format!("`%{name}` is used on a path that does not define it"))
        })
    }

    pub(super) fn data(&self, values: &[Value]) -> Result<Vec<Datum>> {
        values.iter().map(|value| self.datum(value).cloned()).collect()
    }

    /// The tensor that `value` holds. A scalar counts as one without axes.
    pub(super) fn tensor(&self, value: &Value) -> Result<Tensor> {
        self.datum(value)?.clone().into_tensor()
    }

    pub(super) fn tensors(&self, values: &[Value]) -> Result<Vec<Tensor>> {
        values.iter().map(|value| self.tensor(value)).collect()
    }

    pub(super) fn scalar(&self, value: &Value) -> Result<Scalar> {
        self.datum(value)?.as_scalar()
    }

    pub(super) fn ints(&self, values: &[Value]) -> Result<Vec<i64>> {
        values.iter().map(|value| Ok(self.scalar(value)?.signed())).collect()
    }

    pub(super) fn resolve(&self, list: &[Mixed]) -> Result<Vec<i64>> {
        let resolve = |item: &Mixed| match item {
            Mixed::Static(number) => Ok(*number),
            Mixed::Dynamic(value) => Ok(self.scalar(value)?.signed()),
        };
        list.iter().map(resolve).collect()
    }
}

/// The error for an op that has no meaning here.
pub(super) fn unsupported(op: &Op) -> Error {
    Error::unsupported(format!("cannot interpret `{}`", op.name)).at(op.position)
}

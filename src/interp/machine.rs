//! The state of one call, and the loop that runs a region's ops.

use std::cell::{Cell, RefCell};
use std::io;

use rustc_hash::FxHashMap;

use super::buffer::Lifetime;
use super::view::View;
use super::{affine, arith, control, linalg, memref, runner, tensor, tm_tensor, vector};
use crate::ir::{Attribute, Block, Function, Mixed, Module, Op, Scalar, Tensor, Type, Value};
use crate::{Error, Result};

/// How deep calls and regions may nest at run time, counted together.
pub(super) const MAX_DEPTH: usize = 4096;

/// What an SSA value holds.
#[derive(Clone, Debug)]
pub(super) enum Datum {
    Scalar(Scalar),
    /// A tensor or a vector.
    Tensor(Tensor),
    MemRef(View),
}

impl Datum {
    /// `tensor` as a value of type `ty`, which it conforms to.
    pub(super) fn of_type(ty: &Type, tensor: Tensor) -> Result<Self> {
        Ok(match ty {
            Type::Scalar(_) => Self::Scalar(tensor.get(0)),
            Type::MemRef(memref) => Self::MemRef(View::holding(memref, &tensor, Lifetime::heap())?),
            _ => Self::Tensor(tensor),
        })
    }

    pub(super) fn as_scalar(&self) -> Result<Scalar> {
        match self {
            Self::Scalar(scalar) => Ok(*scalar),
            _ => Err(Error::invalid("expected a number")),
        }
    }

    /// How many elements it holds of its own.
    fn elements(&self) -> usize {
        if let Self::Tensor(tensor) = self { tensor.len() } else { 0 }
    }

    /// The numbers. Those of a memref are copied.
    pub(super) fn into_tensor(self) -> Result<Tensor> {
        match self {
            Self::Scalar(scalar) => Tensor::splat(scalar, &[]),
            Self::Tensor(tensor) => Ok(tensor),
            Self::MemRef(view) => view.to_tensor(),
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

impl From<View> for Datum {
    fn from(view: View) -> Self {
        Self::MemRef(view)
    }
}

/// Takes the text that a program prints.
pub(crate) type Printer<'a> = &'a (dyn Fn(&[u8]) -> io::Result<()> + Sync);

/// What the functions of one run share.
pub(super) struct Session<'a> {
    pub(super) symbols: FxHashMap<&'a str, &'a Op>,
    /// The globals that have been used so far.
    pub(super) globals: RefCell<FxHashMap<String, View>>,
    /// How many buffers have been given an address.
    pub(super) addresses: Cell<u64>,
    out: Option<Printer<'a>>,
    work: Cell<u64>,
}

impl<'a> Session<'a> {
    pub(super) fn new(module: &'a Module, out: Option<Printer<'a>>, work: u64) -> Self {
        let named = |op: &'a Op| Some((op.property("sym_name").and_then(Attribute::as_str)?, op));
        Self {
            symbols: module.ops.iter().filter_map(named).collect(),
            globals: RefCell::default(),
            addresses: Cell::default(),
            out,
            work: work.into(),
        }
    }

    pub(super) fn work_left(&self) -> u64 {
        self.work.get()
    }

    #[inline]
    pub(super) fn spend(&self, units: usize) -> Result<()> {
        let left = self.work.get().checked_sub(units as u64);
        self.work.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Error::unsupported("the program takes too long to interpret"))
    }

    pub(super) fn is_silent(&self) -> bool {
        self.out.is_none()
    }

    pub(super) fn print(&self, text: &[u8]) -> Result<()> {
        let written = self.out.map_or(Ok(()), |out| out(text));
        written.map_err(|error| Error::io("cannot print", error))
    }
}

/// One activation of a function.
pub(super) struct Machine<'a> {
    pub(super) session: &'a Session<'a>,
    /// How long a `memref.alloca` lives.
    pub(super) frame: Lifetime,
    /// The indices of the loops of the innermost structured op, for `linalg.index`.
    pub(super) point: Vec<usize>,
    values: FxHashMap<Value, Datum>,
    depth: usize,
}

impl<'a> Machine<'a> {
    pub(super) fn new(session: &'a Session<'a>) -> Self {
        Self {
            session,
            frame: Lifetime::stack(),
            point: Vec::new(),
            values: FxHashMap::default(),
            depth: 0,
        }
    }

    pub(super) fn call(&self, function: Function<'_>, arguments: Vec<Datum>) -> Result<Vec<Datum>> {
        if function.blocks().is_empty() {
            return runner::call(self.session, function, arguments);
        }
        let mut callee = Self { depth: self.depth, ..Self::new(self.session) };
        let results = callee.run_region(function.blocks(), arguments);
        callee.frame.end();
        results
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
            self.session.spend(1)?;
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
        let run = |machine: &mut Self| {
            let results = machine.results(op)?;
            machine.session.spend(1 + results.iter().map(Datum::elements).sum::<usize>())?;
            machine.bind(&op.results, results)
        };
        run(self).map_err(|error| error.at(op.position))
    }

    fn results(&mut self, op: &Op) -> Result<Vec<Datum>> {
        expect_known_types(op)?;
        match op.name.split_once('.').map_or("", |(dialect, _)| dialect) {
            "arith" | "math" | "ub" => arith::run(self, op),
            "affine" => affine::run(self, op),
            "memref" | "bufferization" => memref::run(self, op),
            "vector" => vector::run(self, op, None),
            "func" | "scf" | "cf" => control::run(self, op),
            "linalg" => linalg::run(self, op),
            "tm_tensor" => tm_tensor::run(self, op),
            "tensor" => Ok(vec![tensor::run(self, op)?]),
            _ => Err(unsupported(op)),
        }
    }

    /// Gives each of `values` its datum. This is where a dynamic size meets a static one.
    pub(super) fn bind(&mut self, values: &[Value], data: Vec<Datum>) -> Result<()> {
        for (value, datum) in values.iter().zip(data) {
            if let (Datum::Tensor(tensor), expected @ Type::Tensor(_)) = (&datum, value.ty())
                && !tensor.conforms_to(expected)
            {
                let found = tensor.ty();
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

    /// The memref that `value` holds.
    pub(super) fn view(&self, value: &Value) -> Result<&View> {
        match self.datum(value)? {
            Datum::MemRef(view) => Ok(view),
            _ => Err(Error::invalid(format!("expected a memref, found {}", value.ty()))),
        }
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

/// The ops that take an unranked type. The verifier has not checked their types then.
const UNRANKED: [&str; 13] = [
    "tensor.cast",
    "tensor.rank",
    "tensor.dim",
    "memref.cast",
    "memref.rank",
    "memref.dim",
    "memref.dealloc",
    "memref.copy",
    "memref.reshape",
    "memref.reinterpret_cast",
    "memref.extract_aligned_pointer_as_index",
    "bufferization.to_buffer",
    "bufferization.to_tensor",
];

pub(super) fn expect_known_types(op: &Op) -> Result<()> {
    let takes_unranked = || {
        op.name.starts_with("func.") || op.name.starts_with("scf.") || UNRANKED.contains(&&*op.name)
    };
    let is_unknown = |ty: &&Type| ty.element().is_none() && !(ty.is_unranked() && takes_unranked());
    match op.operands.iter().chain(&op.results).map(Value::ty).find(is_unknown) {
        Some(ty) => Err(Error::unsupported(format!("cannot interpret values of type {ty}"))),
        None => Ok(()),
    }
}

/// The error for an op that has no meaning here.
pub(super) fn unsupported(op: &Op) -> Error {
    Error::unsupported(format!("cannot interpret `{}`", op.name)).at(op.position)
}

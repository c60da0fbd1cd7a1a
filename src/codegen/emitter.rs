//! Emitting the ops of one function, with index arithmetic kept symbolic until it is needed.
//!
//! A loop counter is a [`Symbol`] like any dynamic size, so static and dynamic bounds take one path
//! and the offsets of unrolled iterations fold as they are built.

use std::mem;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::error::Position;
use crate::ir::{
    Block, Builder, ElementType, Function, Op, Plain, Scalar, ScalarOp, Type, Value, tidy,
};
use crate::term::{Affine, Dim, Symbol};

/// The symbols of loop counters are numbered from here, clear of those of a body.
const FIRST_COUNTER: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Emitter {
    builder: Builder,
    /// What goes at the top of the function, where every block can see it.
    prologue: Builder,
    constants: FxHashMap<Scalar, Value>,
    /// The value of each symbol in scope.
    pub(super) symbols: FxHashMap<Symbol, Value>,
    counters: u32,
}

/// The value of `affine` at `position`.
pub(super) fn offset(affine: &Affine, position: &[Dim]) -> Dim {
    affine
        .axes()
        .fold(affine.offset.clone(), |sum, axis| sum + &affine.coefficients[axis] * &position[axis])
}

pub(super) fn dim(number: usize) -> Dim {
    (number as i64).into()
}

impl Emitter {
    pub(super) fn push(&mut self, op: Op) -> Vec<Value> {
        self.builder.push(op).to_vec()
    }

    pub(super) fn value(&mut self, op: Op) -> Value {
        self.builder.value(op)
    }

    pub(super) fn apply(&mut self, op: impl Into<ScalarOp>, operands: &[Value]) -> Value {
        self.builder.apply(op, operands)
    }

    pub(super) fn constant(&mut self, value: Scalar) -> Value {
        self.constants.entry(value).or_insert_with(|| self.prologue.constant(value)).clone()
    }

    pub(super) fn index(&mut self, dim: &Dim) -> Value {
        match dim.as_static() {
            Some(number) => self.constant(Scalar::index(number)),
            None => dim.build(&mut self.builder, &|symbol| self.symbols[&symbol].clone()),
        }
    }

    /// A symbol for `value`, an `index` that is not negative.
    pub(super) fn bind(&mut self, value: Value) -> Dim {
        let symbol = Symbol { id: FIRST_COUNTER + self.counters, is_size: true };
        self.counters += 1;
        self.symbols.insert(symbol, value);
        symbol.into()
    }

    /// `dim`, computed once here instead of at each use.
    pub(super) fn pin(&mut self, dim: Dim) -> Dim {
        if dim.as_static().is_some() {
            return dim;
        }
        let value = self.index(&dim);
        self.bind(value)
    }

    pub(super) fn quotient(&mut self, a: &Dim, b: &Dim) -> Dim {
        self.divide([Plain::DivUI, Plain::DivSI], a, b)
    }

    fn remainder(&mut self, a: &Dim, b: &Dim) -> Dim {
        self.divide([Plain::RemUI, Plain::RemSI], a, b)
    }

    /// Both ops give the same for sizes. The unsigned one is cheaper if the divisor is constant. If
    /// it is not, LLVM gives up strength reduction in each loop that uses an unsigned op's result.
    fn divide(&mut self, [unsigned, signed]: [Plain; 2], a: &Dim, b: &Dim) -> Dim {
        let op = if b.as_static().is_some() { unsigned } else { signed };
        let operands = [self.index(a), self.index(b)];
        let value = self.apply(op, &operands);
        self.bind(value)
    }

    /// The position in `shape` of its `flat`-th element in row-major order.
    pub(super) fn unflatten(&mut self, flat: &Dim, shape: &[Dim]) -> Vec<Dim> {
        let mut rest = flat.clone();
        let mut position = vec![Dim::ZERO; shape.len()];
        for (axis, size) in shape.iter().enumerate().rev().filter(|(_, size)| **size != 1) {
            if shape[..axis].iter().all(|size| *size == 1) {
                position[axis] = rest.clone();
            } else {
                position[axis] = self.remainder(&rest, size);
                rest = self.quotient(&rest, size);
            }
        }
        position
    }

    pub(super) fn assert(&mut self, condition: Value, message: &str, position: Option<Position>) {
        self.push(Op { position, ..Op::assert(condition, message) });
    }

    /// `value` in every lane, or as it is if it is a vector already or `width` is `None`.
    pub(super) fn spread(&mut self, value: Value, width: Option<usize>) -> Value {
        match (value.ty().as_scalar(), width) {
            (Some(element), Some(width)) => {
                self.value(Op::new("vector.broadcast", [value], [vector(width, element)]))
            }
            _ => value,
        }
    }

    /// Sends what is emitted to a new block, until [`leave`](Self::leave).
    pub(super) fn enter(&mut self) -> Builder {
        mem::take(&mut self.builder)
    }

    pub(super) fn leave(&mut self, outer: Builder, arguments: Vec<Value>) -> Block {
        let ops = mem::replace(&mut self.builder, outer).into_ops();
        Block { arguments, ops: tidy(ops) }
    }

    /// A loop that carries `inits`. One that runs at most once, provably, leaves no loop behind.
    pub(super) fn fold(
        &mut self,
        (start, end): (&Dim, &Dim),
        step: usize,
        inits: Vec<Value>,
        body: impl FnOnce(&mut Self, Dim, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        match (end - start).as_static() {
            Some(..=0) => return inits,
            Some(length) if length <= step as i64 => return body(self, start.clone(), inits),
            _ => {}
        }
        let bounds = [self.index(start), self.index(end), self.index(&dim(step))];
        let types = inits.iter().map(|init| init.ty().clone()).collect_vec();
        let arguments = [Type::INDEX].iter().chain(&types).cloned().map(Value::new).collect_vec();
        let outer = self.enter();
        let counter = self.bind(arguments[0].clone());
        let results = body(self, counter, arguments[1..].to_vec());
        self.push(Op::new("scf.yield", results, []));
        let block = self.leave(outer, arguments);
        self.push(Op::new("scf.for", bounds.into_iter().chain(inits), types).with_body(block))
    }

    pub(super) fn each(
        &mut self,
        range: (&Dim, &Dim),
        step: usize,
        body: impl FnOnce(&mut Self, Dim),
    ) {
        self.fold(range, step, Vec::new(), |emitter, counter, _| {
            body(emitter, counter);
            Vec::new()
        });
    }

    /// Runs `body` for each number below `count`, on any thread and in any order.
    pub(super) fn parallel(&mut self, count: &Dim, body: impl FnOnce(&mut Self, Dim)) {
        let [start, end, step] = [&Dim::ZERO, count, &Dim::ONE].map(|bound| self.index(bound));
        let task = Value::new(Type::INDEX);
        let outer = self.enter();
        let counter = self.bind(task.clone());
        body(self, counter);
        self.push(Op::new("scf.reduce", [], []));
        let block = self.leave(outer, vec![task]);
        self.push(
            Op::segmented("scf.parallel", &[&[start], &[end], &[step], &[]], []).with_body(block),
        );
    }

    /// The function whose ops, which end in a return, are those emitted.
    pub(super) fn finish(self, name: &str, public: bool, arguments: Vec<Value>) -> Op {
        let ops = [self.prologue, self.builder].map(Builder::into_ops);
        Function::build(name, public, Block { arguments, ops: tidy(ops.into_iter().concat()) })
    }
}

pub(super) fn vector(width: usize, element: ElementType) -> Type {
    Type::vector([width as u64], element)
}

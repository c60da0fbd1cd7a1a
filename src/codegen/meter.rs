//! Making generated kernels count their calls, time and work.

use itertools::Itertools;

use super::Generated;
use super::emitter::{Emitter, dim};
use super::kernel;
use super::memory::{Global, global};
use crate::fuse::{Kernel, Stage};
use crate::ir::{Attribute, Cast, ElementType, Function, Op, Plain, Region, ScalarOp, Type};
use crate::term::Dim;

/// The public function that returns, for each kernel in order, its totals so far of calls,
/// nanoseconds, arithmetic operations and bytes.
pub(crate) const READ_METERS: &str = "linsat.read_meters";
/// How many totals each kernel has.
pub(crate) const METERS: usize = 4;

const CLOCK: &str = "nanoTime";

impl Generated {
    /// Puts a function that measures in the place of each kernel, and adds [`READ_METERS`].
    pub(crate) fn add_meters(&mut self) {
        let length = METERS * self.kernels.len();
        let ty = Type::memref([Some(length as u64)], ElementType::Index);
        let meters: Global = ("linsat.meters".to_owned(), ty);
        let ops = &mut self.module.ops;
        for op in ops.iter_mut() {
            if let Some(name) = Function::of(op).map(|function| function.name.to_owned())
                && self.kernels.contains_key(&name)
            {
                op.properties.insert("sym_name".into(), Attribute::String(inner(&name).into()));
            }
        }
        let kernels = self.kernels.iter().enumerate();
        ops.extend(kernels.map(|(at, (name, kernel))| metered(name, kernel, &meters, METERS * at)));
        if !ops.iter().filter_map(Function::of).any(|function| function.name == CLOCK) {
            let clock = Op::new("func.func", [], [])
                .with("sym_name", Attribute::String(CLOCK.into()))
                .with("sym_visibility", Attribute::String("private".into()))
                .with("function_type", Attribute::Signature(vec![], vec![ElementType::I64.into()]));
            ops.push(Op { regions: vec![Region::default()], ..clock });
        }

        let mut emitter = Emitter::default();
        let totals =
            [emitter.get_global(&meters), emitter.allocate(ElementType::Index, &[dim(length)])];
        emitter.push(Op::new("memref.copy", totals.clone(), []));
        emitter.push(Op::new("func.return", [totals[1].clone()], []));
        ops.push(emitter.finish(READ_METERS, true, Vec::new()));
        ops.push(global(&meters, Attribute::Unit));
    }
}

fn inner(name: &str) -> String {
    format!("{name}.measured")
}

fn metered(name: &str, kernel: &Kernel, meters: &Global, first: usize) -> Op {
    let (mut emitter, arguments) = kernel::enter(kernel);
    let now = || Op::call(CLOCK, [], [ElementType::I64.into()]);
    let start = emitter.value(now());
    emitter.push(Op::call(&inner(name), arguments.clone(), []));
    let times = [emitter.value(now()), start];
    let time = emitter.apply(Plain::SubI, &times);
    let time = emitter.apply(ScalarOp::Cast(Cast::IndexCast, ElementType::Index), &[time]);

    let operations = kernel.stages.iter().map(Stage::operations).sum();
    // A window reaches each element many times, but need fetch it only once.
    let bytes = kernel.reaches().zip(&kernel.parameters).zip(&arguments).map(
        |((reach, element), buffer)| {
            let axis = emitter.index(&Dim::ZERO);
            let length =
                emitter.value(Op::new("memref.dim", [buffer.clone(), axis], [Type::INDEX]));
            reach.minimum(&emitter.bind(length)) * dim(element.bytes())
        },
    );
    let bytes = bytes.sum();
    let amounts = [Dim::ONE, emitter.bind(time), operations, bytes];
    let totals = emitter.get_global(meters);
    for (at, amount) in (first..).zip(amounts.iter().map(|it| emitter.index(it)).collect_vec()) {
        let at = emitter.index(&dim(at));
        let total = emitter.load_scalar(&totals, at.clone(), ElementType::Index);
        let total = emitter.apply(Plain::AddI, &[total, amount]);
        emitter.store_scalar(total, &totals, at);
    }
    emitter.push(Op::new("func.return", [], []));
    emitter.finish(name, false, arguments)
}
